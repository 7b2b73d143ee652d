/* A call's options, and its progress. */
#pragma once

#include "spi_call.h"

/* Checks the caller's options, which may be null, and completes them with the defaults. */
geodet_status call_read(const geodet_call *given, geodet_call *call, spi_error *error);

/* Passes a fraction on to the caller only if it is above the last. */
typedef struct progress_meter {
    geodet_progress *progress;
    void *user;
    double last;
} progress_meter;

geodet_progress progress_meter_tell;

/* One of several equal steps of a call. */
typedef struct progress_step {
    geodet_progress *progress;
    void *user;
    double index;
    double count;
} progress_step;

/* A copy of `whole` whose progress counts as step `index` of `count`. It points to `step`. */
spi_call call_step(const spi_call *whole, double index, double count, progress_step *step);
