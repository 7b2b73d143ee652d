#include "commands.h"
#include "speeds.h"
#include "support/escape.h"
#include "support/progress.h"

#include "cases/cases.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CALLS = 10, FEWEST_TIMINGS = 3, MOST_TIMINGS = 9, NAME_WIDTH = 42 };

static const double WARM_UP_SECONDS = 0.1; /* lets an idle GPU raise its clock */
static const double TIMING_SECONDS = 0.5;  /* what one timing should not exceed */
static const double CASE_SECONDS = 2;      /* likewise, all of them */
static const double SLOWEST_REFERENCE_COST = 10;

typedef struct bench_result {
    case_instance instance;
    double seconds[MOST_TIMINGS]; /* of one call, in rising order */
    case_work least;
    double copy_seconds;       /* for the least traffic */
    double arithmetic_seconds; /* for the least multiply-adds */
    int timings;
    int calls;
    const char *skipped;
    char error[512];
} bench_result;

static geodet_status time_calls(const test_case *entry, const target *where,
                                const case_instance *instance, int calls, double *seconds) {
    const double start = seconds_now();
    geodet_status status = GEODET_OK;
    for (int call = 0; call < calls && status == GEODET_OK; call++)
        status = entry->family->run(instance);
    if (status == GEODET_OK)
        status = geodet_stream_synchronize(where->device, where->stream);
    *seconds = (seconds_now() - start) / calls;
    return status;
}

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

static geodet_status measure(const test_case *entry, const target *where, bench_result *result) {
    case_instance *instance = &result->instance;
    geodet_status status = GEODET_OK;
    double call_seconds = 0;
    /* The first call may load kernels, so it says nothing of how slow a GPU is. */
    if (where->device != GEODET_HOST)
        status = time_calls(entry, where, instance, 1, &call_seconds);
    instance->call.progress = progress_update;
    for (const double end = seconds_now() + WARM_UP_SECONDS;
         status == GEODET_OK && seconds_now() < end;)
        status = time_calls(entry, where, instance, 1, &call_seconds);
    instance->call.progress = NULL;

    result->calls = (int)fmax(1, fmin(MOST_CALLS, TIMING_SECONDS / call_seconds));
    const double affordable = CASE_SECONDS / (result->calls * call_seconds);
    /* An odd count has a middle. */
    result->timings = (int)fmax(FEWEST_TIMINGS, fmin(MOST_TIMINGS, affordable)) | 1;
    progress_begin("timing %s", entry->name);
    for (int i = 0; i < result->timings && status == GEODET_OK; i++) {
        status = time_calls(entry, where, instance, result->calls, &result->seconds[i]);
        progress_update(NULL, (i + 1.0) / result->timings);
    }
    qsort(result->seconds, (size_t)result->timings, sizeof(double), compare_doubles);
    return status;
}

static geodet_status measure_floor(const target *where, bench_result *result) {
    const case_instance *instance = &result->instance;
    const case_work least =
        instance->streams ? (case_work){.bytes = instance->data_bytes} : instance->least;
    result->least = least;
    if (least.multiply_adds > 0)
        result->arithmetic_seconds = least.multiply_adds / arithmetic_rate(where, least.precision);
    return least.bytes > 0 ? time_copy(where, least.bytes, &result->copy_seconds) : GEODET_OK;
}

static bench_result run_case(const test_case *entry, const target *where) {
    bench_result result = {0};
    if (!strcmp(where->name, "reference") && entry->cost > SLOWEST_REFERENCE_COST &&
        !entry->named) {
        result.skipped = "slow on the host; name it in full to run it";
        return result;
    }
    progress_begin("warming up %s", entry->name);
    if (entry->family->prepare(entry->name, where, &result.instance) != GEODET_OK ||
        measure(entry, where, &result) != GEODET_OK || measure_floor(where, &result) != GEODET_OK)
        snprintf(result.error, sizeof result.error, "%s", geodet_last_error());
    if (!entry->named && target_lacks_family(where, result.error)) {
        result.skipped = "the back end lacks this family";
        *result.error = '\0';
    }
    entry->family->release(&result.instance);
    progress_end();
    return result;
}

static double workspace_ratio(const case_instance *instance) {
    return instance->data_bytes ? (double)instance->workspace_bytes / (double)instance->data_bytes
                                : 0;
}

static double median_seconds(const bench_result *result) {
    return result->seconds[result->timings / 2];
}

/* 0 if the case has none. */
static double floor_seconds(const bench_result *result) {
    return fmax(result->copy_seconds, result->arithmetic_seconds);
}

static const char *floor_limit(const bench_result *result) {
    return result->copy_seconds >= result->arithmetic_seconds ? "memory" : "arithmetic";
}

static void print_row(const test_case *entry, const bench_result *result) {
    const case_instance *instance = &result->instance;
    printf("%-*s ", NAME_WIDTH, entry->name);
    if (result->skipped || *result->error) {
        printf("%s: %s\n", result->skipped ? "skipped" : "FAILED",
               result->skipped ? result->skipped : result->error);
        return;
    }
    printf("%11.4f %9.1f %9.1f %9.1f %9.2f", 1e3 * median_seconds(result),
           1e3 * instance->plan_seconds, 1e-6 * (double)instance->plan_bytes,
           1e-6 * (double)instance->workspace_bytes, workspace_ratio(instance));
    if (floor_seconds(result) > 0)
        printf(" %9.4f %6.1f%%  %s", 1e3 * floor_seconds(result),
               100 * floor_seconds(result) / median_seconds(result), floor_limit(result));
    putchar('\n');
}

static void print_json_floor(const bench_result *result) {
    printf("\"floor\": {\"ms\": %.6g, \"share\": %.6g, \"limit\": \"%s\", \"bytes\": %" PRId64
           ", \"copy_ms\": %.6g, \"multiply_adds\": %.0f, \"arithmetic_ms\": %.6g}, ",
           1e3 * floor_seconds(result), floor_seconds(result) / median_seconds(result),
           floor_limit(result), result->least.bytes, 1e3 * result->copy_seconds,
           result->least.multiply_adds, 1e3 * result->arithmetic_seconds);
}

static void print_json_row(const test_case *entry, const bench_result *result, bool first) {
    const case_instance *instance = &result->instance;
    printf("%s\n    {\"name\": \"%s\", ", first ? "" : ",", entry->name);
    if (result->skipped || *result->error) {
        printf("\"status\": \"%s\", \"message\": ", result->skipped ? "skipped" : "failed");
        put_json_string(stdout, result->skipped ? result->skipped : result->error);
        putchar('}');
        return;
    }
    if (floor_seconds(result) > 0)
        print_json_floor(result);
    printf("\"status\": \"timed\", \"ms\": %.6g, \"fastest_ms\": %.6g, \"slowest_ms\": %.6g, "
           "\"timings\": %d, \"calls\": %d, \"plan_ms\": %.6g, \"plan_bytes\": %" PRId64
           ", \"workspace_bytes\": %" PRId64 ", \"data_bytes\": %" PRId64
           ", \"workspace_ratio\": %.6g}",
           1e3 * median_seconds(result), 1e3 * result->seconds[0],
           1e3 * result->seconds[result->timings - 1], result->timings, result->calls,
           1e3 * instance->plan_seconds, instance->plan_bytes, instance->workspace_bytes,
           instance->data_bytes, workspace_ratio(instance));
}

static void print_heading(const target *where, bool json) {
    if (!json) {
        printf("# geodet %s, back end %s on %s\n", geodet_version(), where->name,
               where->hardware.name);
        printf("%-*s %11s %9s %9s %9s %9s %9s %7s  %s\n", NAME_WIDTH, "# case", "ms", "plan ms",
               "plan MB", "work MB", "work/data", "floor ms", "share", "limit");
        return;
    }
    printf("{\n  \"version\": \"%s\",\n  \"backend\": ", geodet_version());
    put_json_string(stdout, where->name);
    printf(",\n  \"device\": ");
    put_json_string(stdout, where->hardware.name);
    printf(",\n  \"cases\": [");
}

static void time_cases(const case_list *list, const char *backend, bool json) {
    target where = target_find(requested_backend(backend));
    target_start(&where, CHECK_NEVER);
    print_heading(&where, json);
    size_t failed = 0;
    size_t skipped = 0;
    for (size_t i = 0; i < list->count; i++) {
        flush_stdout();
        const bench_result result = run_case(&list->cases[i], &where);
        failed += *result.error != '\0';
        skipped += result.skipped != NULL;
        if (json)
            print_json_row(&list->cases[i], &result, i == 0);
        else
            print_row(&list->cases[i], &result);
    }
    if (json)
        printf("\n  ]\n}\n");
    flush_stdout();
    target_stop(&where);
    if (failed)
        die("%zu of %zu cases failed", failed, list->count);
    if (skipped == list->count)
        die("no case ran");
}

int bench_command(int argc, char **argv) {
    const char *backend = NULL;
    bool all = false;
    bool list = false;
    bool json = false;
    const cli_option options[] = {
        {"backend", "NAME", "time this one (default: GEODET_BACKEND, else the best)",
         .text = &backend},
        {"all", NULL, "choose among all of diff's cases, not only the benchmarks", .flag = &all},
        {"list", NULL, "print the cases' names and run nothing", .flag = &list},
        {"json", NULL, "print JSON", .flag = &json},
    };
    const cli_syntax syntax = {
        "[OPTION]... [FILTER]...",
        "Times a back end, with the data on its device and a workspace given. Each time\n"
        "is the median of nine timings of ten calls in a row, or of fewer if it is slow.\n"
        "work/data is the workspace over the input plus the output. The floor is the time\n"
        "of the least traffic or the least arithmetic, whichever is longer, and the share\n"
        "is the floor over the time.\n\n"
        "A FILTER is a substring or a glob, or a complete name such as\n"
        "sphere/synthesis/n64/l128/b256/f32, which need not be in the table.",
        options, COUNT_OF(options), INT_MAX};
    const cli_operands filters = cli_parse(&syntax, argc, argv);
    const case_list selected = cases_select(filters, all ? CASES_LOCAL : CASES_TIMED);
    if (list)
        case_list_print(&selected, json);
    else
        time_cases(&selected, backend, json);
    free(selected.cases);
    return EXIT_SUCCESS;
}
