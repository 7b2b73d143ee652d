/* The choice of a back end, and the count of calls between checks. */
#pragma once

#include "fault_log.h"
#include "plugin.h"

/* A back end on the device where it runs. */
typedef struct engine {
    const plugin *plugin;
    const spi_device_table *table;
    int32_t device;
} engine;

/* The engine for arrays on `device`. */
geodet_status context_choose(const geodet_context *context, int32_t device, engine *chosen,
                             spi_error *error);

/* Fails, in the words that callers look for, if the engine's `table` for a family is null. */
geodet_status engine_expect_family(const engine *on, const void *table, const char *family,
                                   spi_error *error);

geodet_status engine_reference(engine *reference, spi_error *error);

/* Whether the choice is "auto", which never copies an array. */
bool context_is_automatic(const geodet_context *context);

/* N, if every Nth call is checked; else 0. */
int64_t context_check_every(const geodet_context *context);

/* Counts a call, and says whether it is one to check. */
bool context_check_is_due(geodet_context *context);

fault_log *context_faults(geodet_context *context);

/* Keeps the context until one more geodet_context_destroy. */
geodet_context *context_retain(geodet_context *context);
