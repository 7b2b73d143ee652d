#pragma once

#include "dispatch/run.h"
#include "sphere/grid.h"

static inline const spi_pixels_table *pixels_of(const engine *on) {
    return on->plugin->backend->pixels;
}

/* Fails if the back end lacks the family. */
static inline geodet_status pixels_choose(const geodet_context *context, int32_t device,
                                          engine *chosen, spi_error *error) {
    SPI_TRY(context_choose(context, device, chosen, error));
    return engine_expect_family(chosen, pixels_of(chosen), "pixels", error);
}
