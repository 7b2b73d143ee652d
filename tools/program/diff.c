#include "commands.h"
#include "diff_report.h"
#include "output.h"
#include "progress.h"

#include "cases/cases.h"

#include <limits.h>
#include <stdlib.h>

typedef struct diff_settings {
    const char *backend;
    const char *size;
    const char *junit;
    bool require;
    bool list;
    bool json;
} diff_settings;

static case_list within_size(const case_list *list, case_size limit) {
    case_list kept = {allocate_zeroed(list->count, sizeof *list->cases), 0};
    for (size_t i = 0; i < list->count; i++)
        if (list->cases[i].named || list->cases[i].size <= limit)
            kept.cases[kept.count++] = list->cases[i];
    return kept;
}

static void check_case(const test_case *entry, const target *where, diff_result *result) {
    const double start = seconds_now();
    geodet_report_init(&result->report, sizeof result->report);
    case_instance instance;
    geodet_status status = entry->family->prepare(entry->name, where, &instance);
    if (status == GEODET_OK) {
        instance.call.report = &result->report;
        instance.call.progress = progress_update;
        status = entry->family->run(&instance);
    }
    if (status == GEODET_OK)
        status = geodet_stream_synchronize(where->device, where->stream);
    result->compared = status == GEODET_OK || status == GEODET_ERROR_MISMATCH;
    result->outcome = status == GEODET_OK                  ? DIFF_PASSED
                      : status == GEODET_ERROR_UNSUPPORTED ? DIFF_SKIPPED
                                                           : DIFF_FAILED;
    if (status != GEODET_OK)
        snprintf(result->message, sizeof result->message, "%s", geodet_last_error());
    entry->family->release(&instance);
    result->seconds = seconds_now() - start;
}

static void check_cases(const case_list *list, target *where, const diff_settings *settings,
                        diff_log *log) {
    const bool usable = !*where->problem;
    if (usable)
        target_start(where, CHECK_NEVER);
    for (size_t i = 0; i < list->count; i++) {
        const test_case *entry = &list->cases[i];
        diff_result *result = &log->results[log->count++];
        *result = (diff_result){where->name, entry->name, .outcome = DIFF_SKIPPED};
        snprintf(result->message, sizeof result->message, "%s", where->problem);
        if (usable) {
            progress_begin("%zu/%zu %s", i + 1, list->count, entry->name);
            check_case(entry, where, result);
            progress_end();
        }
        if (result->outcome == DIFF_SKIPPED && settings->require)
            result->outcome = DIFF_FAILED;
        log->totals[result->outcome]++;
        if (!settings->json && usable)
            diff_print_result(stdout, result);
        else if (!settings->json && i == 0)
            diff_print_absence(stdout, result, list->count);
        flush_stdout();
    }
    if (usable)
        target_stop(where);
}

/* Large cases take minutes on the host, so there they must be asked for. */
static case_size size_limit(const diff_settings *settings, const target *where) {
    if (settings->size)
        return case_size_parse(settings->size);
    return where->device == GEODET_HOST && !*where->problem ? CASE_MEDIUM : CASE_LARGE;
}

static int check_backends(const case_list *selected, const diff_settings *settings) {
    const char *only = requested_backend(settings->backend);
    const size_t backends = only ? 1 : (size_t)geodet_backend_count();
    output_file junit = {0};
    if (settings->junit)
        output_open(&junit, settings->junit, true);

    /* The results point into these. */
    target *targets = allocate_zeroed(backends, sizeof *targets);
    case_list *lists = allocate_zeroed(backends, sizeof *lists);
    diff_log log = {.results = allocate_zeroed(backends * selected->count, sizeof *log.results)};
    for (size_t i = 0; i < backends; i++) {
        targets[i] = target_find(only ? only : backend_at((int64_t)i).name);
        lists[i] = within_size(selected, size_limit(settings, &targets[i]));
        check_cases(&lists[i], &targets[i], settings, &log);
        if (!settings->size && lists[i].count < selected->count)
            fprintf(settings->json ? stderr : stdout,
                    "note  %s  %zu large cases left out; --size large runs them\n", targets[i].name,
                    selected->count - lists[i].count);
    }

    if (settings->junit) {
        diff_write_junit(junit.stream, &log);
        output_commit(&junit);
    }
    (settings->json ? diff_write_json : diff_print_totals)(stdout, &log);
    flush_stdout();
    /* Only when the caller named a missing device is a run of nothing but skips a success. */
    const bool ran = log.totals[DIFF_PASSED] + log.totals[DIFF_FAILED] > 0;
    if (!ran && !(only && *targets[0].problem && log.count > 0))
        die("no case ran");
    for (size_t i = 0; i < backends; i++)
        free(lists[i].cases);
    free(lists);
    free(targets);
    free(log.results);
    return log.totals[DIFF_FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int list_cases(const case_list *selected, const diff_settings *settings) {
    const case_list list =
        within_size(selected, settings->size ? case_size_parse(settings->size) : CASE_LARGE);
    if (list.count == 0)
        die("no case matches at this size");
    case_list_print(&list, settings->json);
    free(list.cases);
    return EXIT_SUCCESS;
}

int diff_command(int argc, char **argv) {
    diff_settings settings = {0};
    const cli_option options[] = {
        {"backend", "NAME", "check this one (default: GEODET_BACKEND, else all)",
         .text = &settings.backend},
        {"size", "SIZE",
         "leave out cases above small, medium or large\n"
         "(default: large on a GPU, medium on the host)",
         .text = &settings.size},
        {"require", NULL, "count a missing device as a failure", .flag = &settings.require},
        {"list", NULL, "print the cases' names and run nothing", .flag = &settings.list},
        {"junit", "FILE", "also write JUnit XML, replacing FILE", .text = &settings.junit},
        {"json", NULL, "print JSON", .flag = &settings.json},
    };
    const cli_syntax syntax = {
        "[OPTION]... [FILTER]...",
        "Checks back ends against the reference. Each case runs twice, with poisoned\n"
        "outputs between guard bands. Exits with 0 only if none fails.\n\n"
        "A FILTER is a substring or a glob, or a complete name such as\n"
        "sphere/synthesis/n64/l128/b256/f32, which need not be in the table.",
        options, COUNT_OF(options), INT_MAX};
    const case_list selected = cases_select(cli_parse(&syntax, argc, argv), false);
    const int status = (settings.list ? list_cases : check_backends)(&selected, &settings);
    free(selected.cases);
    return status;
}
