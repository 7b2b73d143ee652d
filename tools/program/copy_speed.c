#include "copy_speed.h"

#include "cases/buffer.h"
#include "cli.h"

#include <math.h>

enum { COPIES = 10 };

/* The first two copies, one each way, bring the pages in. */
static geodet_status fastest_copy(const target *where, const case_buffer *pair, int64_t bytes,
                                  double *seconds) {
    geodet_array arrays[2] = {pair[0].array, pair[1].array};
    arrays[0].shape[0] = arrays[1].shape[0] = bytes;
    *seconds = INFINITY;
    for (int i = -2; i < COPIES; i++) {
        const double start = seconds_now();
        TRY(geodet_array_copy(&arrays[i & 1], &arrays[!(i & 1)], where->stream));
        if (i >= 0)
            *seconds = fmin(*seconds, seconds_now() - start);
    }
    return GEODET_OK;
}

/* Each copy waits for the device. Left in, that wait would flatter what it is compared with. */
static geodet_status measure(const target *where, case_buffer *pair, int64_t bytes,
                             double *seconds) {
    const geodet_array shape = {NULL, GEODET_BOOL, where->device, 1, {bytes}};
    double waiting = 0;
    TRY(buffer_allocate(&pair[0], shape, false));
    TRY(buffer_allocate(&pair[1], shape, false));
    TRY(fastest_copy(where, pair, bytes, seconds));
    TRY(fastest_copy(where, pair, 1, &waiting));
    *seconds = fmax(0, *seconds - waiting);
    return GEODET_OK;
}

geodet_status time_copy(const target *where, int64_t traffic, double *seconds) {
    case_buffer pair[2] = {0};
    const geodet_status status = measure(where, pair, (traffic + 1) / 2, seconds);
    buffer_free(&pair[0]);
    buffer_free(&pair[1]);
    return status;
}
