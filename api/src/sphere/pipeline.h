/* An operation that is a sequence of others, with the arrays that pass between them. */
#pragma once

#include "filter.h"
#include "plan.h"
#include "runtime/array.h"

enum { MOST_PIPELINE_ARRAYS = 14 };

typedef struct pipeline {
    const geodet_sht *plan;
    place home;       /* where the plan's arrays are, with the caller's stream */
    geodet_call call; /* for each step */
    geodet_report *wanted;
    geodet_report latest;
    int64_t worst_verdict;
    int count;
    geodet_array arrays[MOST_PIPELINE_ARRAYS];
    spi_error error;
} pipeline;

/* `run` starts zeroed. pipeline_close follows, whether or not this succeeds. */
geodet_status pipeline_open(pipeline *run, const geodet_sht *plan, const geodet_call *call);

/* Frees the arrays, and ends the public function. */
geodet_status pipeline_close(pipeline *run, const char *function, geodet_status status);

/* A new array, on the host or where the plan's are. */
geodet_status pipeline_array(pipeline *run, bool on_host, geodet_dtype dtype, const shape *of,
                             const geodet_array **array);

/* New sets of the plan's modes. */
geodet_status pipeline_sets(pipeline *run, const geodet_sht *plan, shape batch,
                            const geodet_array **sets);

/* Checks that the caller's array holds the plan's maps, or its sets, and gives their batch. */
geodet_status pipeline_expect_maps(pipeline *run, const geodet_sht *plan, const geodet_array *maps,
                                   const char *name, shape *batch);
geodet_status pipeline_expect_sets(pipeline *run, const geodet_array *sets, const char *name,
                                   shape batch);

/* Takes the status of a public function that was given `run->call`. */
geodet_status pipeline_done(pipeline *run, geodet_status status);

/* A filter that keeps the plan's modes and changes nothing, for the caller to adjust and run. */
spi_filter pipeline_identity(const pipeline *run);
geodet_status pipeline_filter(pipeline *run, spi_filter job, filter_arrays arrays);

/* `b` may be null, and `spectra` may be float64. */
geodet_status pipeline_cross_spectra(pipeline *run, const geodet_array *a, const geodet_array *b,
                                     const geodet_array *spectra);

/* Between the host and either place. It waits. */
geodet_status pipeline_copy(pipeline *run, const geodet_array *source,
                            const geodet_array *destination);
