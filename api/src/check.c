/* Check mode: the back end runs twice in guarded memory, and the reference runs once. */
#include "call.h"
#include "compare.h"
#include "guarded.h"
#include "ranks/comm.h"
#include "sized.h"

#include <string.h>

enum { RUNS = 2, STEPS = RUNS + 1, WORKSPACE = MOST_OPERANDS };

/* One for each run: a computed NaN may equal one of them by chance, but hardly both. */
static const poison poisons[RUNS] = {0x7FF5A5A5, 0xFFF3C3C3};

typedef struct trial {
    const operation *op;
    const route *via;
    void *host[MOST_OPERANDS];         /* the reference's output and inputs */
    void *owned[MOST_OPERANDS];        /* those of them that are not the caller's own */
    void *results[MOST_OUTPUTS][RUNS]; /* on the host */
    guarded copies[MOST_OPERANDS + 1]; /* the back end's operands, and its workspace */
    const char *changed;               /* the name of an input that was written to */
    const char *overrun;               /* the name of what was written around */
    int worst;                         /* the output that the report is of */
} trial;

static geodet_status prepare(trial *it) {
    const operation *op = it->op;
    const route *via = it->via;
    for (int i = 0; i < op->count; i++) {
        const operand *each = &op->operands[i];
        const geodet_array *array = each->array;
        /* An array from the host may lack the alignment that a GPU needs. */
        const void *like = array->device == via->work.call.device ? array->data : NULL;
        SPI_TRY(guarded_allocate(&via->work, each->bytes, like, each->name, &it->copies[i]));
        it->host[i] = array->data;
        if (!operation_writes(op, i) && array->device == GEODET_HOST)
            continue;
        SPI_TRY(place_allocate(&via->host, each->bytes, each->name, &it->owned[i]));
        it->host[i] = it->owned[i];
        if (!operation_writes(op, i))
            SPI_TRY(place_copy(&via->host, it->host[i], &via->home, array->data, each->bytes));
    }
    for (int i = 0; operation_writes(op, i); i++)
        for (int run = 0; run < RUNS; run++)
            SPI_TRY(place_allocate(&via->host, op->operands[i].bytes, op->operands[i].name,
                                   &it->results[i][run]));
    return guarded_allocate(&via->work, op->runner.workspace_bytes, NULL, "workspace",
                            &it->copies[WORKSPACE]);
}

static void release(trial *it) {
    for (int i = 0; i < MOST_OPERANDS; i++)
        place_release(&it->via->host, it->owned[i]);
    for (int i = 0; i < MOST_OUTPUTS; i++)
        for (int run = 0; run < RUNS; run++)
            place_release(&it->via->host, it->results[i][run]);
    for (int i = 0; i <= WORKSPACE; i++)
        place_release(&it->via->work, it->copies[i].block);
}

static geodet_status inspect_memory(trial *it, poison fill) {
    const place *work = &it->via->work;
    bool good = true;
    SPI_TRY(guarded_is_intact(work, &it->copies[WORKSPACE], fill, &good));
    if (!good)
        it->overrun = "workspace";
    for (int i = 0; i < it->op->count; i++) {
        SPI_TRY(guarded_is_intact(work, &it->copies[i], fill, &good));
        if (!good)
            it->overrun = it->op->operands[i].name;
        if (operation_writes(it->op, i))
            continue;
        SPI_TRY(guarded_holds(work, &it->copies[i], it->host[i], &good));
        if (!good)
            it->changed = it->op->operands[i].name;
    }
    return GEODET_OK;
}

static geodet_status run_backend(trial *it, int run) {
    const operation *op = it->op;
    const place *host = &it->via->host;
    const place *work = &it->via->work;
    void *data[MOST_OPERANDS] = {0};
    for (int i = 0; i < op->count; i++) {
        data[i] = it->copies[i].data;
        SPI_TRY(guarded_poison(work, &it->copies[i], poisons[run]));
        if (!operation_writes(op, i))
            SPI_TRY(place_copy(work, data[i], host, it->host[i], op->operands[i].bytes));
    }
    SPI_TRY(guarded_poison(work, &it->copies[WORKSPACE], poisons[run]));
    progress_step step;
    spi_call call = call_step(&work->call, run, STEPS, &step);
    call.workspace = it->copies[WORKSPACE].data;
    SPI_TRY(op->methods->run(op, &op->runner, data, &call));
    SPI_TRY(operation_report_faults(op, work));
    for (int i = 0; operation_writes(op, i); i++)
        SPI_TRY(place_copy(host, it->results[i][run], work, data[i], op->operands[i].bytes));
    return inspect_memory(it, poisons[run]);
}

static geodet_status run_reference(const trial *it) {
    const operation *op = it->op;
    place host = it->via->host;
    runner reference = {0};
    SPI_TRY(engine_reference(&reference.engine, host.call.error));
    if (op->methods->prepare_reference)
        SPI_TRY(op->methods->prepare_reference(op, &reference, host.call.error));
    host.call.progress = it->via->work.call.progress;
    host.call.progress_user = it->via->work.call.progress_user;
    progress_step step;
    host.call = call_step(&host.call, RUNS, STEPS, &step);
    return operation_run_at(op, &reference, it->host, &host);
}

/* An element may be shorter than a poison, and then holds a part of it. */
static bool left_poison(const trial *it, int output) {
    const operand *written = &it->op->operands[output];
    const size_t element = (size_t)geodet_dtype_bytes(written->array->dtype);
    const size_t step = element < sizeof(poison) ? element : sizeof(poison);
    for (size_t at = 0; at < (size_t)written->bytes; at += step) {
        bool left = true;
        for (int run = 0; run < RUNS && left; run++)
            left = !memcmp((char *)it->results[output][run] + at,
                           (const char *)&poisons[run] + at % sizeof(poison), step);
        if (left)
            return true;
    }
    return false;
}

static geodet_report judge_output(const trial *it, int output) {
    void *const *results = it->results[output];
    geodet_report report = compare_output(it->op, it->host, output, results[0]);
    if (memcmp(results[0], results[1], (size_t)it->op->operands[output].bytes) != 0) {
        const geodet_report second = compare_output(it->op, it->host, output, results[1]);
        if (second.verdict > report.verdict)
            report = second;
        if (report.verdict == GEODET_VERDICT_PASS)
            report.verdict = GEODET_VERDICT_UNSTABLE;
        if (left_poison(it, output))
            report.verdict = GEODET_VERDICT_UNWRITTEN;
    }
    return report;
}

/* The report is of the output with the worst verdict. */
static geodet_report judge(trial *it) {
    geodet_report report = judge_output(it, OUTPUT);
    for (int i = OUTPUT + 1; operation_writes(it->op, i); i++) {
        const geodet_report other = judge_output(it, i);
        if (other.verdict > report.verdict) {
            report = other;
            it->worst = i;
        }
    }
    if (it->changed)
        report.verdict = GEODET_VERDICT_INPUT_CHANGED;
    if (it->overrun)
        report.verdict = GEODET_VERDICT_OVERRUN;
    return report;
}

static void explain(const trial *it, const geodet_report *report, spi_error *error) {
    error->message[0] = '\0';
    error_append(error, "back end \"%s\" failed its check with verdict %s",
                 it->op->runner.engine.plugin->name,
                 geodet_verdict_name((geodet_verdict)report->verdict));
    if (it->overrun)
        error_append(error, " (it wrote outside %s)", it->overrun);
    else if (it->changed)
        error_append(error, " (it wrote to %s)", it->changed);
    else if (report->verdict == GEODET_VERDICT_UNSTABLE)
        error_append(error, " (two runs gave different bits)");
    error_append(error, ": %" PRId64 " of %" PRId64 " elements of %s mismatch", report->mismatches,
                 report->elements, it->op->operands[it->worst].name);
    if (report->largest_absolute_at >= 0)
        error_append(error, "; largest absolute difference %.3g at %" PRId64,
                     report->largest_absolute, report->largest_absolute_at);
    if (report->largest_relative_at >= 0)
        error_append(error, "; largest relative difference %.3g at %" PRId64,
                     report->largest_relative, report->largest_relative_at);
    error_append(error, "; norm error %.3g, bound %.3g", report->norm_error, report->norm_bound);
}

static geodet_status run_trial(trial *it, geodet_report *given) {
    SPI_TRY(prepare(it));
    for (int run = 0; run < RUNS; run++)
        SPI_TRY(run_backend(it, run));
    SPI_TRY(run_reference(it));
    const geodet_report report = judge(it);
    if (given)
        sized_write(given, &report, sizeof report);
    const bool passed = report.verdict == GEODET_VERDICT_PASS;
    if (!passed)
        explain(it, &report, it->via->work.call.error);
    SPI_TRY(comm_share_verdict(it->op->comm, passed, NULL, it->via->work.call.error));
    for (int i = 0; operation_writes(it->op, i); i++) {
        const operand *output = &it->op->operands[i];
        SPI_TRY(place_copy(route_to(it->via, output), output->array->data, &it->via->work,
                           it->copies[i].data, output->bytes));
    }
    return GEODET_OK;
}

geodet_status operation_run_checked(const operation *op, const route *via, geodet_report *report) {
    trial it = {.op = op, .via = via};
    const geodet_status status = run_trial(&it, report);
    if (status == GEODET_ERROR_MEMORY)
        error_prefix(via->work.call.error, "check mode");
    release(&it);
    return status;
}
