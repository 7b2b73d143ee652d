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

/* For each family: FAMILY_of, an engine's table, and FAMILY_choose, which fails if it has none. */
#define FAMILY_ACCESS(family, words)                                                               \
    static inline const spi_##family##_table *family##_of(const engine *on) {                      \
        return on->plugin->backend->family;                                                        \
    }                                                                                              \
    static inline geodet_status family##_choose(const geodet_context *context, int32_t device,     \
                                                engine *chosen, spi_error *error) {                \
        SPI_TRY(context_choose(context, device, chosen, error));                                   \
        return engine_expect_family(chosen, family##_of(chosen), words, error);                    \
    }

FAMILY_ACCESS(sphere, "the sphere")
FAMILY_ACCESS(pixels, "pixels")
FAMILY_ACCESS(ranks, "tiles")
FAMILY_ACCESS(points, "points")
FAMILY_ACCESS(grouping, "grouping")
FAMILY_ACCESS(segments, "segments")
FAMILY_ACCESS(polygons, "polygons")

/* Where the engine runs, on the default stream. */
static inline place engine_place(const engine *on, spi_error *error) {
    return (place){on->table, {.device = on->device, .error = error}};
}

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
