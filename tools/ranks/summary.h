/* The ranks' findings on one case, as one result and as a picture. */
#pragma once

#include "cases/diff_report.h"
#include "cases/finding.h"

/* Null if the rank did well. */
const char *finding_verdict(const rank_finding *found);

/* Fills in all but the result's names and time. */
void summarise_ranks(const rank_finding *findings, int32_t ranks, diff_result *result);

/* SVG: each rank's output, with its window and what was wrong. */
void draw_mismatches(FILE *out, const rank_finding *findings, int32_t ranks,
                     const diff_result *result);
