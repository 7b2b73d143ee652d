/* Checking clouds and their offsets, and choosing where they run. */
#ifndef GEODET_SRC_POINTS_CLOUDS_H
#define GEODET_SRC_POINTS_CLOUDS_H

#include "operation.h"
#include "spi_points.h"

/* Host copies of offsets, which free themselves together. */
enum { MOST_NUMBER_LISTS = 3 };

typedef struct number_lists {
    void *stream; /* the caller's */
    int count;
    int64_t *lists[MOST_NUMBER_LISTS];
} number_lists;

geodet_status number_lists_open(const geodet_call *call, number_lists *lists, spi_error *error);
void number_lists_free(number_lists *lists);

/* A new list of `count` numbers, read from an int32 or int64 array of that length if there is one.
 */
geodet_status number_lists_add(number_lists *lists, const geodet_array *array, const char *name,
                               int64_t count, int64_t **list, spi_error *error);

/* Offsets that divide `rows` of `what`; null makes one part. `parts` is -1 for any, and is set. */
geodet_status offsets_read(number_lists *lists, const geodet_array *offsets, const char *name,
                           int64_t rows, const char *what, int64_t *parts, int64_t **list,
                           spi_error *error);

/* `like` is null for the points, and is them for the queries. */
geodet_status clouds_read(number_lists *lists, const geodet_clouds *given, const spi_clouds *like,
                          spi_clouds *clouds, spi_error *error);

geodet_status index_expect_dtype(const geodet_array *index, const char *name, spi_error *error);

/* Fails if the back end lacks the family. */
geodet_status points_choose(const geodet_context *context, int32_t device, engine *chosen,
                            spi_error *error);

static inline const spi_points_table *points_of(const engine *on) {
    return on->plugin->backend->points;
}

/* A call that builds its own structure has it first in its workspace. */
int64_t points_structure_bytes(const engine *on, const spi_clouds *clouds);
spi_call points_after_structure(const engine *on, const spi_clouds *clouds, const spi_call *call);

#endif
