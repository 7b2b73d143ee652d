/* Which coefficients a set holds, and where. */
#pragma once

#include "runtime/array.h"
#include "spi_sphere.h"

/* Checks the caller's choice, in which an mmax of -1 means lmax. */
geodet_status modes_choose(int64_t lmax, int64_t mmax, geodet_layout layout, spi_modes *modes,
                           spi_error *error);

/* The same for a struct of the caller's. */
geodet_status modes_read(const geodet_modes *given, spi_modes *modes, spi_error *error);

/* Reads the caller's options, for a spectrum of shape [..., lmax + 1]. */
geodet_status modes_of_spectrum(const geodet_array *spectrum, const char *name,
                                const geodet_spectrum_options *given, spi_modes *modes,
                                spi_error *error);

/* The batch of an array of such sets, once its shape is checked. */
geodet_status modes_batch(const spi_modes *modes, const geodet_array *sets, const char *name,
                          shape *batch, spi_error *error);

/* The shape of a batch of sets. */
shape modes_shape(const spi_modes *modes, shape batch);

/* The sum of |a(l, m)|^2 over the stored m of set `item`, on the host. It leaves out what is never
 * read, and what is not finite. */
long double modes_degree_square(const spi_modes *modes, const void *sets, geodet_dtype precision,
                                int64_t item, int64_t l);
