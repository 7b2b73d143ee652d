#include "modes.h"

#include "runtime/sized.h"

#include <math.h>

enum { LARGEST_LMAX = (1 << 24) - 1 };

int64_t geodet_coefficient_count(int64_t lmax, int64_t mmax, geodet_layout layout) {
    if (mmax < 0 || mmax > lmax || lmax > LARGEST_LMAX)
        return -1;
    if (layout == GEODET_LAYOUT_DENSE)
        return (lmax + 1) * (mmax + 1);
    return layout == GEODET_LAYOUT_PACKED ? (mmax + 1) * (2 * lmax + 2 - mmax) / 2 : -1;
}

geodet_status modes_choose(int64_t lmax, int64_t mmax, geodet_layout layout, spi_modes *modes,
                           spi_error *error) {
    if (layout != GEODET_LAYOUT_PACKED && layout != GEODET_LAYOUT_DENSE)
        return FAIL_ARGUMENT(error, "layout is %d, expected a geodet_layout", (int)layout);
    if (lmax < 0)
        return FAIL_ARGUMENT(error, "lmax is %" PRId64 ", expected 0 or more", lmax);
    if (mmax < -1 || mmax > lmax)
        return FAIL_ARGUMENT(error, "mmax is %" PRId64 ", expected 0 to lmax, which is %" PRId64,
                             mmax, lmax);
    if (lmax > LARGEST_LMAX)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY,
                        "lmax is %" PRId64 ", but no more than %d can fit", lmax, LARGEST_LMAX);
    if (mmax == -1)
        mmax = lmax;
    *modes = (spi_modes){
        lmax, mmax, geodet_coefficient_count(lmax, mmax, layout), layout, (int32_t)mmax + 1, 0, 1};
    return GEODET_OK;
}

static const geodet_spectrum_options default_options = {.mmax = -1};

void geodet_spectrum_options_init(geodet_spectrum_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

geodet_status modes_read(const geodet_modes *given, spi_modes *modes, spi_error *error) {
    if (given->reserved != 0)
        return FAIL_ARGUMENT(error, "reserved is %d, expected 0", given->reserved);
    return modes_choose(given->lmax, given->mmax, given->layout, modes, error);
}

geodet_status modes_of_spectrum(const geodet_array *spectrum, const char *name,
                                const geodet_spectrum_options *given, spi_modes *modes,
                                spi_error *error) {
    geodet_spectrum_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    if (options.reserved != 0)
        return FAIL_ARGUMENT(error, "reserved is %d, expected 0", options.reserved);
    SPI_TRY(dtype_expect_precision(spectrum->dtype, name, error));
    if (spectrum->ndim == 0 || spectrum->shape[spectrum->ndim - 1] == 0)
        return FAIL_ARGUMENT(error, "%s has no degrees, expected shape [..., lmax + 1]", name);
    return modes_choose(spectrum->shape[spectrum->ndim - 1] - 1, options.mmax, options.layout,
                        modes, error);
}

geodet_status modes_batch(const spi_modes *modes, const geodet_array *sets, const char *name,
                          shape *batch, spi_error *error) {
    if (dtype_real(sets->dtype) == sets->dtype)
        return FAIL_ARGUMENT(error, "%s has dtype %s, expected complex64 or complex128", name,
                             geodet_dtype_name(sets->dtype));
    *batch = array_leading(sets, modes->layout == GEODET_LAYOUT_DENSE ? 2 : 1);
    const shape whole = modes_shape(modes, *batch);
    return array_expect_shape(sets, name, &whole, error);
}

shape modes_shape(const spi_modes *modes, shape batch) {
    if (modes->layout == GEODET_LAYOUT_PACKED)
        return shape_with(batch, modes->count);
    return shape_with(shape_with(batch, modes->lmax + 1), modes->orders);
}

long double modes_degree_square(const spi_modes *modes, const void *sets, geodet_dtype precision,
                                int64_t item, int64_t l) {
    long double sum = 0;
    int64_t column = 0; /* where the order starts, if packed */
    for (int64_t order = 0, m = modes->first_order; m <= l && order < modes->orders;
         order++, m += modes->order_step) {
        const int64_t index =
            item * modes->count +
            (modes->layout == GEODET_LAYOUT_DENSE ? l * modes->orders + order : column + l - m);
        column += modes->lmax + 1 - m;
        for (int part = 0; part < (m == 0 ? 1 : 2); part++) {
            const double value = real_at(sets, precision, 2 * index + part);
            if (isfinite(value))
                sum += (long double)value * value;
        }
    }
    return sum;
}
