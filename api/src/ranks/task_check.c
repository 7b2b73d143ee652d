/* Check mode for tiles: the back end and the schedule run twice in guarded memory. */
#include "guarded.h"
#include "numbers.h"
#include "sized.h"
#include "verdict.h"

#include <stdlib.h>
#include <string.h>

enum { RUNS = 2, LONGEST_GAP = 64 };

/* Those that geodet_compare knows, so that it finds what is unwritten. */
static const poison poisons[RUNS] = {(poison)FIRST_POISON, (poison)SECOND_POISON};

/* The lists have an entry for each tile, then the output. `memory` has the workspace too. */
typedef struct trial {
    const tile_task *task;
    place host;
    int64_t size;
    spi_tile *inputs; /* packed, on the host */
    spi_tile *copies; /* where the back end runs */
    guarded *memory;
    int64_t result; /* which copy is the output: in place, it is a tile's */
    expectation expected;
    void *results[RUNS];
    void *seen; /* on the host: any one copy, with its gaps */
    tile_label changed;
    tile_label overrun;
} trial;

static tile_label name_of(const trial *it, int64_t index) {
    if (index > it->task->count)
        return (tile_label){"the workspace"};
    return index == it->task->count ? (tile_label){"out"} : tile_name(index);
}

/* A copy keeps its alignment and that of its rows, so that a kernel takes the same path. */
static geodet_status make_copy(trial *it, int64_t index, const spi_tile *of) {
    const tile_task *task = it->task;
    const int64_t gap = of->row_stride - of->columns;
    spi_tile *copy = &it->copies[index];
    *copy = tile_packed(of, NULL);
    copy->row_stride += gap ? (gap - 1) % LONGEST_GAP + 1 : 0;
    SPI_TRY(guarded_allocate_queued(&task->work, tile_span(copy) * it->size, of->data,
                                    name_of(it, index).text, &it->memory[index]));
    copy->data = it->memory[index].data;
    return GEODET_OK;
}

static geodet_status prepare(trial *it) {
    const tile_task *task = it->task;
    const int64_t count = task->count;
    int64_t longest = 0;
    it->result = count;
    for (int64_t i = 0; i <= count; i++) {
        SPI_TRY(make_copy(it, i, i < count ? &task->tiles[i] : &task->out));
        longest = most(longest, it->memory[i].bytes);
    }
    for (int64_t i = 0; i < count; i++) {
        const spi_tile *tile = &task->tiles[i];
        it->inputs[i] = tile_packed(tile, NULL);
        SPI_TRY(place_allocate(&it->host, tile_elements(tile) * it->size, tile_name(i).text,
                               &it->inputs[i].data));
        SPI_TRY(tile_copy(&it->host, &it->inputs[i], &task->home, tile, it->size));
        if (task->out_for >= 0 && tile_elements(tile) > 0 && tiles_are_same(tile, &task->out))
            it->result = i;
    }
    const int64_t elements = task->out_for >= 0 ? tile_elements(&task->out) : 0;
    for (int run = 0; run < RUNS; run++)
        SPI_TRY(place_allocate(&it->host, elements * it->size, "out", &it->results[run]));
    SPI_TRY(place_allocate(&it->host, longest, "a tile", &it->seen));
    SPI_TRY(guarded_allocate_queued(&task->work, task_workspace_bytes(task), NULL, "workspace",
                                    &it->memory[count + 1]));
    return task_finish(task, &task->work);
}

static void release(trial *it) {
    for (int64_t i = 0; it->inputs && i < it->task->count; i++)
        place_release(&it->host, it->inputs[i].data);
    for (int64_t i = 0; it->memory && i < it->task->count + 2; i++)
        place_release_queued(&it->task->work, it->memory[i].block);
    for (int run = 0; run < RUNS; run++)
        place_release(&it->host, it->results[run]);
    place_release(&it->host, it->expected.terms.data);
    place_release(&it->host, it->expected.values.data);
    place_release(&it->host, it->seen);
    free(it->inputs);
    free(it->copies);
    free(it->memory);
}

static bool holds_poison(const char *data, int64_t from, int64_t to, poison fill) {
    for (int64_t at = from; at < to; at++)
        if (data[at] != ((const char *)&fill)[at % (int64_t)sizeof fill])
            return false;
    return true;
}

static geodet_status inspect_copy(trial *it, int64_t index, int run) {
    const tile_task *task = it->task;
    const spi_tile *copy = &it->copies[index];
    const guarded *memory = &it->memory[index];
    const char *seen = it->seen;
    const bool is_result = index == it->result && task->out_for >= 0;
    const int64_t width = copy->columns * it->size;
    const int64_t pitch = copy->row_stride * it->size;
    SPI_TRY(place_copy(&it->host, it->seen, &task->work, memory->data, memory->bytes));
    for (int64_t row = 0; row * pitch < memory->bytes; row++) {
        const int64_t start = row * pitch;
        const int64_t guarded_from = is_result || index < task->count ? start + width : start;
        if (!holds_poison(seen, guarded_from, least(start + pitch, memory->bytes), poisons[run]))
            it->overrun = name_of(it, index);
        if (is_result)
            memcpy((char *)it->results[run] + row * width, seen + start, (size_t)width);
        else if (index < task->count && memcmp((char *)it->inputs[index].data + row * width,
                                               seen + start, (size_t)width) != 0)
            it->changed = name_of(it, index);
    }
    return GEODET_OK;
}

static geodet_status run_backend(trial *it, int run) {
    const tile_task *task = it->task;
    const int64_t count = task->count;
    for (int64_t i = 0; i < count + 2; i++)
        SPI_TRY(guarded_poison(&task->work, &it->memory[i], poisons[run]));
    for (int64_t i = 0; i < count; i++)
        SPI_TRY(tile_copy(&task->work, &it->copies[i], &it->host, &it->inputs[i], it->size));
    progress_step step;
    place at = {task->work.table, call_step(&task->work.call, run, RUNS, &step)};
    at.call.workspace = it->memory[count + 1].data;
    SPI_TRY(task_run_on(task, it->copies, &it->copies[it->result], &at));
    SPI_TRY(task_finish(task, &at));
    for (int64_t i = 0; i < count + 2; i++) {
        bool intact = true;
        SPI_TRY(guarded_is_intact(&task->work, &it->memory[i], poisons[run], &intact));
        if (!intact)
            it->overrun = name_of(it, i);
        if (i <= count)
            SPI_TRY(inspect_copy(it, i, run));
    }
    return GEODET_OK;
}

static geodet_status judge(const trial *it, geodet_report *report) {
    SPI_TRY(verdict_compare(it->task, &it->expected, it->results[0], it->results[1], report));
    if (it->changed.text[0])
        report->verdict = GEODET_VERDICT_INPUT_CHANGED;
    if (it->overrun.text[0])
        report->verdict = GEODET_VERDICT_OVERRUN;
    return GEODET_OK;
}

static void explain(const trial *it, const geodet_report *report, spi_error *error) {
    const tile_task *task = it->task;
    error->message[0] = '\0';
    error_append(error, "back end \"%s\" failed its check with verdict %s",
                 task->engine.plugin->name, geodet_verdict_name((geodet_verdict)report->verdict));
    if (task->out_for < 0 && strcmp(it->overrun.text, "out") == 0)
        error_append(error, " (it wrote to out on a rank that is no root)");
    else if (it->overrun.text[0])
        error_append(error, " (it wrote outside %s)", it->overrun.text);
    else if (it->changed.text[0])
        error_append(error, " (it wrote to %s)", it->changed.text);
    if (report->elements == 0)
        return;
    error_append(error, ": %" PRId64 " of %" PRId64 " elements of out mismatch", report->mismatches,
                 report->elements);
    if (task->across)
        error_append(error, ", in tile %" PRId64, task->out_for);
    if (report->largest_absolute_at >= 0)
        error_append(error,
                     "; largest absolute difference %.3g at row %" PRId64 ", column %" PRId64,
                     report->largest_absolute, report->largest_absolute_at / task->out.columns,
                     report->largest_absolute_at % task->out.columns);
    if (report->largest_relative_at >= 0)
        error_append(error, "; largest relative difference %.3g", report->largest_relative);
}

static geodet_status run_trial(trial *it, spi_error *error) {
    const tile_task *task = it->task;
    if (!it->inputs || !it->copies || !it->memory)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a list of tiles");
    SPI_TRY(prepare(it));
    SPI_TRY(verdict_expect(task, it->inputs, &it->expected));
    for (int run = 0; run < RUNS; run++)
        SPI_TRY(run_backend(it, run));
    geodet_report report;
    SPI_TRY(judge(it, &report));
    if (task->call.report)
        sized_write(task->call.report, &report, sizeof report);
    const bool passed = report.verdict == GEODET_VERDICT_PASS;
    if (!passed)
        explain(it, &report, error);
    geodet_comm *comm = task->across ? task->across->comm : NULL;
    SPI_TRY(comm_share_verdict(comm, passed, &task->deadline, error));
    if (task->out_for < 0)
        return GEODET_OK;
    return tile_copy(&task->home, &task->out, &task->work, &it->copies[it->result], it->size);
}

geodet_status task_run_checked(const tile_task *task) {
    spi_error *error = task->home.call.error;
    const size_t entries = (size_t)task->count + 2;
    trial it = {.task = task,
                .host = place_host(error),
                .size = geodet_dtype_bytes(task->kind.dtype),
                .inputs = calloc(entries, sizeof(spi_tile)),
                .copies = calloc(entries, sizeof(spi_tile)),
                .memory = calloc(entries, sizeof(guarded))};
    const geodet_status status = run_trial(&it, error);
    if (status == GEODET_ERROR_MEMORY)
        error_prefix(error, "check mode");
    release(&it);
    return status;
}
