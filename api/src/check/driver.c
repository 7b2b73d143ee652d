#include "driver.h"

#include "comm/comm.h"
#include "numbers.h"
#include "runtime/call.h"
#include "runtime/sized.h"
#include "runtime/sizes.h"

#include <string.h>

enum { LONGEST_GAP = 64, PIECE_BYTES = 16 << 20 };

static const poison poisons[CHECK_RUNS] = {(poison)FIRST_POISON, (poison)SECOND_POISON};

typedef struct trial {
    const check_job *job;
    place host;
    guarded workspace;
    void *piece;          /* on the host: a part of any one copy, with its gaps */
    const char *changed;  /* the name of an input that was written to */
    const char *touched;  /* of an array that is neither input nor output, likewise */
    const char *overrun;  /* of what was written around */
    const char *reported; /* of the output that the report is of */
} trial;

static int64_t element_bytes(const check_array *array) {
    return geodet_dtype_bytes(array->dtype);
}

/* A copy keeps its alignment and that of its rows, so that a kernel takes the same path. */
static geodet_status make_copy(const check_job *job, check_array *array) {
    const int64_t gap = array->given.row_stride - array->given.columns;
    array->copy = tile_packed(&array->given, NULL);
    array->copy.row_stride += gap ? (gap - 1) % LONGEST_GAP + 1 : 0;
    /* An array from the host may lack the alignment that a GPU needs. */
    const bool at_work = array->home->call.device == job->work->call.device;
    SPI_TRY(guarded_allocate(job->work, tile_span(&array->copy) * element_bytes(array),
                             at_work ? array->given.data : NULL, array->name, job->queued,
                             &array->memory));
    array->copy.data = array->memory.data;
    return GEODET_OK;
}

static geodet_status make_host_arrays(const place *host, check_array *array) {
    const int64_t bytes = tile_elements(&array->given) * element_bytes(array);
    if (array->is_output) {
        SPI_TRY(place_allocate(host, bytes, array->name, &array->expected));
        for (int run = 0; run < CHECK_RUNS; run++)
            SPI_TRY(place_allocate(host, bytes, array->name, &array->results[run]));
    }
    if (!array->is_input)
        return GEODET_OK;
    if (array->home->call.device == GEODET_HOST && tile_is_contiguous(&array->given)) {
        array->input = array->given.data;
        return GEODET_OK;
    }
    SPI_TRY(place_allocate(host, bytes, array->name, &array->input));
    const spi_tile packed = tile_packed(&array->given, array->input);
    return tile_copy(host, &packed, array->home, &array->given, element_bytes(array));
}

static geodet_status prepare(trial *state) {
    const check_job *job = state->job;
    int64_t longest = 0;
    for (check_array *array = job->arrays; array < job->arrays + job->count; array++) {
        SPI_TRY(make_copy(job, array));
        SPI_TRY(make_host_arrays(&state->host, array));
        longest = most(longest, array->memory.bytes);
    }
    SPI_TRY(place_allocate(&state->host, least(longest, PIECE_BYTES), "a copy", &state->piece));
    return guarded_allocate(job->work, job->workspace_bytes, NULL, "workspace", job->queued,
                            &state->workspace);
}

static void release(const trial *state) {
    const check_job *job = state->job;
    void (*release_block)(const place *, void *) =
        job->queued ? place_release_queued : place_release;
    for (const check_array *array = job->arrays; array < job->arrays + job->count; array++) {
        release_block(job->work, array->memory.block);
        if (array->input != array->given.data)
            place_release(&state->host, array->input);
        place_release(&state->host, array->expected);
        for (int run = 0; run < CHECK_RUNS; run++)
            place_release(&state->host, array->results[run]);
    }
    release_block(job->work, state->workspace.block);
    place_release(&state->host, state->piece);
}

/* The piece holds the copy's bytes from `first` up to `end`. It is taken a row or a gap at a time.
 */
static void inspect_piece(trial *state, const check_array *array, int run, int64_t first,
                          int64_t end) {
    const int64_t width = array->copy.columns * element_bytes(array);
    const int64_t pitch = array->copy.row_stride * element_bytes(array);
    for (int64_t at = first; at < end;) {
        const char *seen = (const char *)state->piece + (at - first);
        const bool in_row = at % pitch < width;
        const int64_t bytes = least((in_row ? width : pitch) - at % pitch, end - at);
        const int64_t packed_at = at / pitch * width + at % pitch;
        if (in_row && array->is_output) {
            memcpy((char *)array->results[run] + packed_at, seen, (size_t)bytes);
        } else if (in_row && array->is_input) {
            if (memcmp((const char *)array->input + packed_at, seen, (size_t)bytes) != 0)
                state->changed = array->name;
        } else if (!holds_poison(seen, bytes, poisons[run], at)) {
            *(in_row ? &state->touched : &state->overrun) = array->name;
        }
        at += bytes;
    }
}

static geodet_status inspect_bands(trial *state, const guarded *memory, const char *name, int run) {
    bool intact = true;
    SPI_TRY(guarded_is_intact(state->job->work, memory, poisons[run], &intact));
    if (!intact)
        state->overrun = name;
    return GEODET_OK;
}

static geodet_status inspect(trial *state, const check_array *array, int run) {
    const guarded *memory = &array->memory;
    for (int64_t first = 0; first < memory->bytes; first += PIECE_BYTES) {
        const int64_t end = least(first + PIECE_BYTES, memory->bytes);
        SPI_TRY(place_copy(&state->host, state->piece, state->job->work, memory->data + first,
                           end - first));
        inspect_piece(state, array, run, first, end);
    }
    return inspect_bands(state, memory, array->name, run);
}

static geodet_status run_backend(trial *state, int run) {
    const check_job *job = state->job;
    for (const check_array *array = job->arrays; array < job->arrays + job->count; array++) {
        const spi_tile packed = tile_packed(&array->given, array->input);
        SPI_TRY(guarded_poison(job->work, &array->memory, poisons[run]));
        if (array->is_input)
            SPI_TRY(
                tile_copy(job->work, &array->copy, &state->host, &packed, element_bytes(array)));
    }
    SPI_TRY(guarded_poison(job->work, &state->workspace, poisons[run]));
    progress_step step;
    place at = {job->work->table, call_step(&job->work->call, run, CHECK_RUNS + 1, &step)};
    at.call.workspace = state->workspace.data;
    SPI_TRY(job->run_backend(job, &at));
    SPI_TRY(inspect_bands(state, &state->workspace, "workspace", run));
    for (int64_t i = 0; i < job->count; i++)
        SPI_TRY(inspect(state, &job->arrays[i], run));
    return GEODET_OK;
}

static geodet_status run_reference(const trial *state) {
    place host = state->host;
    host.call.progress = state->job->work->call.progress;
    host.call.progress_user = state->job->work->call.progress_user;
    progress_step step;
    host.call = call_step(&host.call, CHECK_RUNS, CHECK_RUNS + 1, &step);
    return state->job->run_reference(state->job, &host);
}

static geodet_report judge(trial *state) {
    const check_job *job = state->job;
    geodet_report worst = blank_report;
    for (const check_array *array = job->arrays; array < job->arrays + job->count; array++) {
        if (!array->is_output)
            continue;
        const result_pair first = {array->expected, array->results[0],
                                   array->dtype,    tile_elements(&array->given),
                                   &job->rule,      NULL};
        const geodet_report report = compare_runs(first, array->results[1]);
        if (!state->reported || report.verdict > worst.verdict) {
            worst = report;
            state->reported = array->name;
        }
    }
    if (state->changed)
        worst.verdict = GEODET_VERDICT_INPUT_CHANGED;
    if (state->overrun || state->touched)
        worst.verdict = GEODET_VERDICT_OVERRUN;
    return worst;
}

static void explain(const trial *state, const geodet_report *report, spi_error *error) {
    error->message[0] = '\0';
    error_append(error, "back end \"%s\" failed its check with verdict %s", state->job->backend,
                 geodet_verdict_name((geodet_verdict)report->verdict));
    if (state->overrun && !state->touched)
        error_append(error, " (it wrote outside %s)", state->overrun);
    else if (state->touched || state->changed)
        error_append(error, " (it wrote to %s)", state->touched ? state->touched : state->changed);
    else if (report->verdict == GEODET_VERDICT_UNSTABLE)
        error_append(error, " (two runs gave different bits)");
    if (report->elements == 0)
        return;
    error_append(error, ": %" PRId64 " of %" PRId64 " elements of %s mismatch", report->mismatches,
                 report->elements, state->reported);
    state->job->locate(state->job, report, error);
}

static geodet_status run_trial(trial *state, geodet_report *wanted, spi_error *error) {
    const check_job *job = state->job;
    SPI_TRY(prepare(state));
    for (int run = 0; run < CHECK_RUNS; run++)
        SPI_TRY(run_backend(state, run));
    SPI_TRY(run_reference(state));
    const geodet_report report = judge(state);
    if (wanted)
        sized_write(wanted, &report, sizeof report);
    const bool passed = report.verdict == GEODET_VERDICT_PASS;
    if (!passed)
        explain(state, &report, error);
    SPI_TRY(comm_share_verdict(job->comm, passed, job->deadline, error));
    for (const check_array *array = job->arrays; array < job->arrays + job->count; array++)
        if (array->is_output)
            SPI_TRY(tile_copy(array->home, &array->given, job->work, &array->copy,
                              element_bytes(array)));
    return GEODET_OK;
}

geodet_status check_run(const check_job *job, geodet_report *report) {
    spi_error *error = job->work->call.error;
    trial state = {.job = job, .host = place_host(error)};
    const geodet_status status = run_trial(&state, report, error);
    if (status == GEODET_ERROR_MEMORY)
        error_prefix(error, "check mode");
    release(&state);
    return status;
}
