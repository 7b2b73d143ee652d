/* One call of any family: some inputs, an output, and a function that runs it. */
#pragma once

#include "runtime/array.h"
#include "runtime/context.h"
#include "runtime/place.h"

#include <geodet/check.h>

/* The outputs are the first operands, and the inputs follow. Most operations have one. */
enum { OUTPUT = 0, FIRST_INPUT = 1, MOST_OPERANDS = 6 };

typedef struct operand {
    const char *name;
    const geodet_array *array;
    int64_t bytes;
} operand;

/* An engine that is ready for one operation. */
typedef struct runner {
    engine engine;
    const void *plan; /* the back end's, if the family has plans */
    int64_t workspace_bytes;
} runner;

typedef struct operation operation;

/* `data` holds a pointer for each operand, to it or to a copy of it. */
typedef struct operation_methods {
    /* The data is on the runner's device. */
    geodet_status (*run)(const operation *op, const runner *on, void *const *data,
                         const spi_call *call);
    /* Completes a runner that holds only the reference's engine. It may be null. */
    geodet_status (*prepare_reference)(const operation *op, runner *reference, spi_error *error);
    /* The least that an item's norm counts as (see geodet_contract). The data is on the host. Null
     * if the contract is exact. */
    long double (*norm_floor)(const operation *op, void *const *data, int64_t item);
    /* For a collective call, else null. Takes the status of this rank's checks, and gives that of
     * all. `waits` says that the run will be followed by a synchronisation. */
    geodet_status (*agree)(const operation *op, geodet_status own, bool checked, bool waits,
                           spi_error *error);
} operation_methods;

struct operation {
    const operation_methods *methods;
    const void *arguments; /* the family's own */
    geodet_context *context;
    geodet_comm *comm; /* of a collective call, else null */
    runner runner;
    int32_t device; /* where the arrays are expected */
    int count;
    int more_outputs;    /* after the first; empty if it is, and only if the contract is exact */
    bool records_faults; /* its kernels read indices or offsets that the core cannot see */
    operand operands[MOST_OPERANDS];
    int64_t items; /* the batch; each has an equal share of the output */
    geodet_operation kind;
    int64_t extent;   /* what the contract's bound grows with */
    double tolerance; /* the caller's, which replaces a lower bound */
};

static inline bool operation_writes(const operation *op, int operand_index) {
    return operand_index <= op->more_outputs;
}

/* Checks a descriptor and makes it the next operand. */
geodet_status operation_add(operation *op, const char *name, const geodet_array *array,
                            spi_error *error);

/* Rounds up, so that the next part of a workspace is aligned too. */
int64_t workspace_part(int64_t bytes);

/* What to ask the caller for, so that `bytes` fit at any alignment. */
int64_t workspace_with_slack(int64_t bytes);

/* The places of a call that copies its operands. */
typedef struct route {
    place host;
    place home; /* the arrays' GPU with the caller's stream, or the host if no array is on one */
    place work; /* where the back end runs; it carries the call's progress */
} route;

static inline const place *route_to(const route *via, const operand *each) {
    return each->array->device == GEODET_HOST ? &via->host : &via->home;
}

/* Runs on operands that are all at `work`, and allocates the workspace if `work` has none. */
geodet_status operation_run_at(const operation *op, const runner *on, void *const *data,
                               const place *work);

/* Waits for the work, and fails if a kernel has met a bad value. */
geodet_status operation_report_faults(const operation *op, const place *work);
