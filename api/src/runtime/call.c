#include "call.h"

#include "sized.h"

static const geodet_call default_call = {0};

void geodet_call_init(geodet_call *call, size_t size) {
    sized_init(call, size, &default_call, sizeof default_call);
}

geodet_status call_read(const geodet_call *given, geodet_call *call, spi_error *error) {
    *call = default_call;
    SPI_TRY(sized_read(call, sizeof *call, given, "call", error));
    if (call->workspace_bytes < 0)
        return FAIL_ARGUMENT(error, "workspace_bytes is %" PRId64 ", expected 0 or more",
                             call->workspace_bytes);
    if (!call->workspace && call->workspace_bytes > 0)
        return FAIL_ARGUMENT(error, "workspace is null, but workspace_bytes is %" PRId64,
                             call->workspace_bytes);
    return call->report ? sized_check(call->report, "report", error) : GEODET_OK;
}

void progress_meter_tell(void *user, double fraction) {
    progress_meter *meter = user;
    if (meter->progress && fraction > meter->last && fraction <= 1) {
        meter->last = fraction;
        meter->progress(meter->user, fraction);
    }
}

static void tell_step(void *user, double fraction) {
    const progress_step *step = user;
    step->progress(step->user, (step->index + fraction) / step->count);
}

spi_call call_step(const spi_call *whole, double index, double count, progress_step *step) {
    *step = (progress_step){whole->progress, whole->progress_user, index, count};
    spi_call call = *whole;
    call.progress = whole->progress ? tell_step : NULL;
    call.progress_user = step;
    return call;
}
