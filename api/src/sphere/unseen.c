#include "unseen.h"

#include "runtime/array.h"

#include <math.h>

#define UNSEEN (-1.6375e30)
#define UNSEEN_IN_BFLOAT16 (-0x1.4ap100)

bool unseen_may_be_in(double sum) {
    return !(fabs(sum) < 1e6);
}

/* A float32 file holds it rounded. */
static bool is_unseen(double value) {
    return fabs(value - UNSEEN) <= 1e-5 * -UNSEEN || value == UNSEEN_IN_BFLOAT16;
}

static int64_t elements_of(const geodet_array *array) {
    const shape whole = array_leading(array, 0);
    return shape_count(&whole);
}

bool unseen_may_be_among(const geodet_array *sums) {
    const int64_t elements = elements_of(sums);
    bool any = false;
    for (int64_t i = 0; i < elements; i++)
        any |= unseen_may_be_in(real_at(sums->data, sums->dtype, i));
    return any;
}

geodet_status unseen_refuse(const geodet_array *maps, const geodet_array *mask, const char *remedy,
                            spi_error *error) {
    const int64_t elements = elements_of(maps);
    int64_t count = 0;
    int64_t first = 0;
    for (int64_t i = 0; i < elements; i++) {
        if (!is_unseen(real_at(maps->data, maps->dtype, i)) ||
            (mask && !((const uint8_t *)mask->data)[i % elements_of(mask)]))
            continue;
        first = count++ ? first : i;
    }
    if (count == 0)
        return GEODET_OK;
    const int64_t pixels = maps->shape[maps->ndim - 1];
    return FAIL_ARGUMENT(error,
                         "pixel %" PRId64 " of map %" PRId64 " is UNSEEN (-1.6375e30), of %" PRId64
                         " such; %s",
                         first % pixels, first / pixels, count, remedy);
}

void unseen_spoil(const geodet_array *result) {
    const geodet_dtype precision = dtype_real(result->dtype);
    const int64_t reals = elements_of(result) * (precision == result->dtype ? 1 : 2);
    for (int64_t i = 0; i < reals; i++)
        set_real(result->data, precision, i, NAN);
}
