/* Checking clouds and their offsets, and choosing where they run. */
#pragma once

#include "dispatch/run.h"
#include "runtime/number_lists.h"
#include "spi_points.h"

/* Sets `unread`, and reads nothing, if the array is beside points on a GPU whose stream is being
 * captured. Otherwise as number_lists_add. */
geodet_status numbers_read(number_lists *lists, const geodet_array *array, const char *name,
                           int64_t count, int32_t device, int64_t **list, spi_unread *unread,
                           spi_error *error);

/* Sets the offsets and rows of `parts`, for the array `divided`, which is called `what`. Null makes
 * one part. The count is -1 for any, and is set. */
geodet_status offsets_read(number_lists *lists, const geodet_array *offsets, const char *name,
                           const geodet_array *divided, const char *what, spi_clouds *parts,
                           spi_error *error);

/* `like` is null for the points, and is them for the queries. */
geodet_status clouds_read(number_lists *lists, const geodet_clouds *given, const spi_clouds *like,
                          spi_clouds *clouds, spi_error *error);

/* A call that builds its own structure has it first in its workspace. */
int64_t points_structure_part(const engine *on, const spi_clouds *clouds);
spi_call points_after_structure(const engine *on, const spi_clouds *clouds, const spi_call *call);

/* What a caller says of its clouds when it asks for the size of a workspace. */
typedef struct cloud_sizes {
    geodet_dtype precision;
    int64_t clouds;
    int64_t rows;
    int64_t query_rows;
    int64_t dims;
} cloud_sizes;

/* Checks them, and gives clouds that serve only for sizes. */
geodet_status clouds_of_sizes(const cloud_sizes *sizes, spi_clouds *clouds, spi_error *error);

/* Writes the one offset of a result with no parts, which a back end's own slot is spared. */
geodet_status zero_offset_write(const engine *on, int64_t *offset, const spi_call *call);
int64_t zero_offset_workspace_bytes(const engine *on);
