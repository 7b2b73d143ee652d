/* Check mode: the back end runs twice in guarded memory, and the reference runs once. */
#pragma once

#include "compare.h"
#include "guarded.h"
#include "runtime/strided.h"

#include <geodet/comm.h>

enum { CHECK_RUNS = 2 };

/* One of a call's arrays. A contiguous one is a single row. */
typedef struct check_array {
    const char *name;
    spi_tile given;
    const place *home;
    geodet_dtype dtype;
    bool is_input; /* it may be both, or neither, and then it must stay untouched */
    bool is_output;

    /* These start zeroed, and the driver sets them. All but the copy are on the host, and packed.
     */
    spi_tile copy; /* where the back end runs */
    guarded memory;
    void *input;
    void *expected; /* for the reference to write */
    void *results[CHECK_RUNS];
} check_array;

typedef struct check_job check_job;

struct check_job {
    const char *backend;
    const place *work;
    int64_t workspace_bytes;
    bool queued; /* memory is in stream order, whose release never waits behind a stuck exchange */
    check_array *arrays;
    int64_t count;
    comparison_rule rule;
    geodet_comm *comm;      /* whose ranks share the verdict; may be null */
    const double *deadline; /* null for the communicator's */

    /* On the copies. `at` has the workspace. */
    geodet_status (*run_backend)(const check_job *job, const place *at);
    /* From the arrays' `input` to their `expected`. */
    geodet_status (*run_reference)(const check_job *job, const place *host);
    /* Adds to a failure's message where its largest differences are. */
    void (*locate)(const check_job *job, const geodet_report *report, spi_error *error);
    void *user;
};

/* Writes the outputs only after a pass. A mismatch is the same error on all ranks, and aborts
 * nothing. `report` may be null, and is of the output with the worst verdict. */
geodet_status check_run(const check_job *job, geodet_report *report);
