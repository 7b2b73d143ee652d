/* `geodet diff --streams`: cases from several threads at once, each on a stream of its own. */
#pragma once

#include "cases/diff_report.h"

#include "cases/cases.h"

typedef struct contention_settings {
    int64_t streams;
    int64_t seconds;
} contention_settings;

/* Completes the result of each case that a thread reached, and counts its runs there. It stops at
 * the first failure, which may have killed the device's context. `where` is started. */
void contend(const case_list *list, const target *where, contention_settings settings,
             diff_result *results);
