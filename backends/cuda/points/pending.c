/* The slots that have no kernels yet. */
#include "spi_points.h"

#define PENDING(slot, job_type)                                                                    \
    geodet_status points_##slot(const job_type *job, const spi_call *call) {                       \
        (void)job;                                                                                 \
        return SPI_FAIL(call->error, GEODET_ERROR_UNSUPPORTED, "cuda lacks " #slot);               \
    }

PENDING(within_count, spi_within)
PENDING(within_list, spi_within)
PENDING(unit_rows, spi_real_rows)
PENDING(halve_squares, spi_real_rows)
PENDING(voxels, spi_voxels)

int64_t points_voxels_workspace_bytes(const spi_clouds *clouds) {
    (void)clouds;
    return 0;
}
