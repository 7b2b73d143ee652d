/* The reference with one deliberate fault, which GEODET_TEST_FAULT names afresh for each call. */
#include "faults.h"
#include "wrapping.h"

#include <float.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const spi_sphere_table *reference;

typedef struct faulty_plan {
    void *inner;
    spi_sht_problem problem;
} faulty_plan;

/* Real numbers. */
typedef struct span {
    char *data;
    int64_t count;
    geodet_dtype precision;
} span;

static geodet_status check_fault(spi_error *error) {
    static const char *const faults[] = {
        "none",     "dropped-ring",  "flipped-sign", "unwritten",         "overrun",
        "rounding", "input-changed", "unstable",     "workspace-overrun", "last-rank"};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (fault_is(faults[i]))
            return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_ARGUMENT, "GEODET_TEST_FAULT names no fault");
}

static int64_t real_bytes(span of) {
    return of.precision == GEODET_FLOAT32 ? 4 : 8;
}

static char *address(span of, int64_t index) {
    return of.data + index * real_bytes(of);
}

static void multiply(span values, double factor) {
    for (int64_t i = 0; i < values.count; i++) {
        if (values.precision == GEODET_FLOAT32)
            *(float *)address(values, i) *= (float)factor;
        else
            *(double *)address(values, i) *= factor;
    }
}

/* What the output's last number held before the call. */
typedef struct remnant {
    char bytes[sizeof(double)];
} remnant;

static remnant remember(span output) {
    remnant last = {{0}};
    memcpy(last.bytes, address(output, output.count - 1), (size_t)real_bytes(output));
    return last;
}

static void skip_last(span output, const remnant *last) {
    if (fault_is("unwritten"))
        memcpy(address(output, output.count - 1), last->bytes, (size_t)real_bytes(output));
}

static void spoil(span input, span output, const remnant *last) {
    static _Atomic int calls;
    const bool single = output.precision == GEODET_FLOAT32;
    if (fault_is("flipped-sign"))
        multiply(output, -1);
    if (fault_is("rounding"))
        multiply(output, single ? 1 + 1e-4 : 1 + 1e-9);
    skip_last(output, last);
    if (fault_is("overrun"))
        memset(address(output, output.count), 0, (size_t)real_bytes(output));
    if (fault_is("input-changed"))
        input.data[0] = (char)(input.data[0] + 1);
    if (fault_is("unstable") && atomic_fetch_add(&calls, 1) % 2)
        multiply(output, 1 + 4 * (single ? FLT_EPSILON : DBL_EPSILON));
}

/* The equator, which every grid has. */
static void drop_ring(const spi_sht_problem *problem, span maps) {
    const spi_ring_pair *ring = &problem->pairs[problem->pair_count - 1];
    for (int64_t start = 0; start < maps.count; start += problem->pixels)
        memset(address(maps, start + ring->north), 0, (size_t)(ring->length * real_bytes(maps)));
}

static int64_t workspace_bytes(const void *plan, int64_t batch) {
    return reference->workspace_bytes(((const faulty_plan *)plan)->inner, batch);
}

static void spoil_workspace(const void *plan, const spi_transform *job, const spi_call *call) {
    if (fault_is("workspace-overrun"))
        ((char *)call->workspace)[workspace_bytes(plan, job->batch)] = 0;
}

static geodet_status synthesis(const void *plan, const spi_transform *job, const spi_call *call) {
    const faulty_plan *it = plan;
    const span sets = {(char *)job->input, 2 * job->batch * it->problem.modes.count,
                       job->precision};
    const span maps = {job->output, job->batch * it->problem.pixels, job->precision};
    const remnant last = remember(maps);
    SPI_TRY(check_fault(call->error));
    SPI_TRY(reference->synthesis(it->inner, job, call));
    if (fault_is("dropped-ring"))
        drop_ring(&it->problem, maps);
    const spi_spread *spread = &it->problem.spread;
    if (fault_is("last-rank") && spread->rank > 0 && spread->rank == spread->ranks - 1)
        multiply(maps, -1);
    spoil(sets, maps, &last);
    spoil_workspace(plan, job, call);
    return GEODET_OK;
}

static geodet_status adjoint(const void *plan, const spi_transform *job, const spi_call *call) {
    const faulty_plan *it = plan;
    const span maps = {(char *)job->input, job->batch * it->problem.pixels, job->precision};
    const span sets = {job->output, 2 * job->batch * it->problem.modes.count, job->precision};
    const remnant last = remember(sets);
    SPI_TRY(check_fault(call->error));
    const size_t bytes = (size_t)(maps.count * real_bytes(maps));
    const span copy = {malloc(bytes), maps.count, maps.precision};
    if (!copy.data)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "no memory for a copy of the maps");
    memcpy(copy.data, maps.data, bytes);
    if (fault_is("dropped-ring"))
        drop_ring(&it->problem, copy);
    spi_transform on_copy = *job;
    on_copy.input = copy.data;
    const geodet_status status = reference->adjoint(it->inner, &on_copy, call);
    free(copy.data);
    spoil(maps, sets, &last);
    spoil_workspace(plan, job, call);
    return status;
}

static geodet_status spectrum(const spi_spectrum *job, const spi_call *call) {
    const span sets = {(char *)job->a, 2 * job->batch * job->modes.count, job->precision};
    const span spectra = {job->output, job->batch * (job->modes.lmax + 1), job->precision};
    const remnant last = remember(spectra);
    SPI_TRY(check_fault(call->error));
    SPI_TRY(reference->spectrum(job, call));
    spoil(sets, spectra, &last);
    return GEODET_OK;
}

static geodet_status combine(const spi_combination *job, const spi_call *call) {
    const span output = {job->output, job->count, job->precision};
    const remnant last = remember(output);
    SPI_TRY(reference->combine(job, call));
    skip_last(output, &last);
    return GEODET_OK;
}

static geodet_status create(const spi_sht_problem *problem, void **plan, const spi_call *call) {
    void *inner = NULL;
    SPI_TRY(reference->create(problem, &inner, call));
    faulty_plan *made = malloc(sizeof *made);
    if (!made) {
        reference->destroy(inner);
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "no memory for a plan");
    }
    *made = (faulty_plan){inner, *problem};
    *plan = made;
    return GEODET_OK;
}

static void destroy(void *plan) {
    reference->destroy(((faulty_plan *)plan)->inner);
    free(plan);
}

static int64_t plan_bytes(const void *plan) {
    return reference->plan_bytes(((const faulty_plan *)plan)->inner);
}

const spi_backend *geodet_backend_entry(void) {
    static spi_sphere_table sphere;
    static spi_backend backend = {
        .version = SPI_VERSION, .description = "the reference, with a fault", .sphere = &sphere};
    const spi_backend *right = load_reference_backend();
    if (!right)
        return NULL;
    reference = right->sphere;
    sphere = *reference;
    sphere.widens = false; /* so that a float32 analysis takes the same steps as on a GPU */
    sphere.create = create;
    sphere.destroy = destroy;
    sphere.plan_bytes = plan_bytes;
    sphere.workspace_bytes = workspace_bytes;
    sphere.synthesis = synthesis;
    sphere.adjoint = adjoint;
    sphere.combine = combine;
    sphere.spectrum = spectrum;
    backend.ranks = faulty_ranks_table(right->ranks);
    backend.points = faulty_points_table(right->points);
    return &backend;
}
