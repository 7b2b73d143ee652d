#include "pixels.h"

#include "../runtime.h"
#include "kernels.h"

static geodet_status reorder(const spi_pixel_move *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "reordering", pixels_reorder(job, call->stream));
}

static geodet_status resize(const spi_pixel_move *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "resizing", pixels_resize(job, call->stream));
}

static geodet_status centres(const spi_directions *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "finding centres", pixels_centres(job, call));
}

static geodet_status locate(const spi_directions *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "locating directions", pixels_locate(job, call->stream));
}

static geodet_status latlon_centres(const spi_directions *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "finding centres", pixels_latlon_centres(job, call->stream));
}

static geodet_status latlon_locate(const spi_directions *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "locating directions", pixels_latlon_locate(job, call->stream));
}

const spi_pixels_table cuda_pixels_table = {reorder, resize,         centres,
                                            locate,  latlon_centres, latlon_locate};
