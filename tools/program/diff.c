#include "cases/diff_report.h"
#include "commands.h"
#include "contention.h"
#include "formats.h"
#include "output.h"
#include "support/progress.h"

#include "cases/cases.h"
#include "ranks/session.h"
#include "ranks/summary.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_RANKS = 1024, MOST_STREAMS = 256, DEFAULT_TIMEOUT = 120, DEFAULT_SECONDS = 10 };

typedef struct diff_settings {
    const char *backend;
    const char *size;
    const char *junit;
    bool require;
    bool list;
    bool json;
    bool force;
    const char *transport;
    const char *picture;
    launch_settings launch;         /* of 0 ranks without --ranks */
    contention_settings contention; /* of 0 streams without --streams */
} diff_settings;

/* What --ranks adds to a run. */
typedef struct rank_run {
    rank_session *session; /* null without it */
    output_file picture;   /* open until the first failure is drawn */
    char launcher[32];
    char flags[64]; /* --streams is here too */
} rank_run;

static case_list within_size(const case_list *list, case_size limit) {
    case_list kept = {allocate_zeroed(list->count, sizeof *list->cases), 0};
    for (size_t i = 0; i < list->count; i++)
        if (list->cases[i].named || list->cases[i].size <= limit)
            kept.cases[kept.count++] = list->cases[i];
    return kept;
}

static void check_case(const test_case *entry, const target *where, diff_result *result) {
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
    diff_settle(result, status);
    entry->family->release(&instance);
}

static void check_across_ranks(const test_case *entry, int32_t ranks, rank_run *across,
                               diff_result *result) {
    const rank_finding *findings = session_check(across->session, entry);
    summarise_ranks(findings, ranks, result);
    if (result->outcome == DIFF_FAILED && result->compared && across->picture.stream) {
        draw_mismatches(across->picture.stream, findings, ranks, result);
        output_commit(&across->picture);
        across->picture.stream = NULL;
    }
}

static void start_ranks(const diff_settings *settings, rank_run *across) {
    const launch_settings *asked = &settings->launch;
    if (settings->picture)
        output_open(&across->picture, settings->picture, settings->force);
    if (asked->transport == LAUNCH_MPI)
        snprintf(across->launcher, sizeof across->launcher, "mpirun -n %d ", (int)asked->ranks);
    snprintf(across->flags, sizeof across->flags, "--ranks %d --transport %s %s", (int)asked->ranks,
             launch_transport_name(asked->transport), asked->share_gpu ? "--share-gpu " : "");
    across->session = session_start(asked);
}

static void check_cases(const case_list *list, target *where, const diff_settings *settings,
                        rank_run *across, diff_log *log) {
    if (across->session)
        session_open(across->session, where);
    const bool usable = !*where->problem;
    if (usable && !across->session)
        target_start(where, CHECK_NEVER);
    diff_result *const results = log->results + log->count;
    for (size_t i = 0; i < list->count; i++) {
        results[i] = (diff_result){where->name, list->cases[i].name, .outcome = DIFF_SKIPPED,
                                   .launcher = across->launcher, .flags = across->flags};
        snprintf(results[i].message, sizeof results[i].message, "%s", where->problem);
    }
    const bool contends = usable && settings->contention.streams && list->count;
    if (contends)
        contend(list, where, settings->contention, results);
    size_t lacking = 0;
    for (size_t i = 0; i < list->count; i++) {
        const test_case *entry = &list->cases[i];
        if (contends && results[i].runs == 0)
            continue;
        diff_result *result = &log->results[log->count++];
        *result = results[i];
        if (usable && !contends) {
            progress_begin("%zu/%zu %s", i + 1, list->count, entry->name);
            const double start = seconds_now();
            if (across->session)
                check_across_ranks(entry, (int32_t)settings->launch.ranks, across, result);
            else
                check_case(entry, where, result);
            result->seconds = seconds_now() - start;
            progress_end();
        }
        /* Only a back end that was asked for by name must answer for every family. */
        if (result->outcome == DIFF_SKIPPED && !requested_backend(settings->backend) &&
            target_lacks_family(where, result->message)) {
            log->count--;
            lacking++;
            continue;
        }
        if (result->outcome == DIFF_SKIPPED && settings->require && !result->inapplicable)
            result->outcome = DIFF_FAILED;
        log->totals[result->outcome]++;
        if (!settings->json && usable)
            diff_print_result(stdout, result);
        else if (!settings->json && i == 0)
            diff_print_absence(stdout, result, list->count);
        flush_stdout();
    }
    if (lacking)
        fprintf(settings->json ? stderr : stdout,
                "note  %s  %zu case%s left out, of families that it lacks\n", where->name, lacking,
                lacking == 1 ? "" : "s");
    if (where->context)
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
        output_open(&junit, settings->junit, settings->force);
    rank_run across = {0};
    if (settings->launch.ranks)
        start_ranks(settings, &across);
    if (settings->contention.streams)
        snprintf(across.flags, sizeof across.flags, "--streams %d --seconds %d ",
                 (int)settings->contention.streams, (int)settings->contention.seconds);

    /* The results point into these. */
    target *targets = allocate_zeroed(backends, sizeof *targets);
    case_list *lists = allocate_zeroed(backends, sizeof *lists);
    diff_log log = {.results = allocate_zeroed(backends * selected->count, sizeof *log.results)};
    for (size_t i = 0; i < backends; i++) {
        targets[i] = target_find(only ? only : backend_at((int64_t)i).name);
        lists[i] = within_size(selected, size_limit(settings, &targets[i]));
        check_cases(&lists[i], &targets[i], settings, &across, &log);
        if (!settings->size && lists[i].count < selected->count)
            fprintf(settings->json ? stderr : stdout,
                    "note  %s  %zu large cases left out; --size large runs them\n", targets[i].name,
                    selected->count - lists[i].count);
    }
    if (across.session)
        session_stop(across.session);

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
    for (size_t i = 0; i < log.count; i++)
        free(log.results[i].details);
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

static void settle_ranks(diff_settings *settings) {
    launch_settings *asked = &settings->launch;
    if (!asked->ranks &&
        (settings->transport || settings->picture || asked->share_gpu || asked->timeout))
        die_of_usage("--transport, --share-gpu, --timeout and --picture need --ranks");
    if (settings->transport)
        asked->transport = launch_transport_parse(settings->transport);
    if (asked->share_gpu && asked->transport != LAUNCH_NCCL)
        die_of_usage("--share-gpu needs --transport nccl");
    require_format(settings->picture, FORMAT_SVG);
    if (settings->picture && settings->junit && same_file(settings->picture, settings->junit))
        die_of_usage("--junit and --picture name the same file");
    if (!asked->timeout)
        asked->timeout = DEFAULT_TIMEOUT;
}

static void settle_streams(diff_settings *settings) {
    contention_settings *asked = &settings->contention;
    if (asked->seconds && !asked->streams)
        die_of_usage("--seconds needs --streams");
    if (asked->streams && settings->launch.ranks)
        die_of_usage("--streams and --ranks cannot be combined");
    if (!asked->seconds)
        asked->seconds = DEFAULT_SECONDS;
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
        {"junit", "FILE", "also write JUnit XML", .text = &settings.junit},
        {"json", NULL, "print JSON", .flag = &settings.json},
        {"streams", "N", "run cases from N threads at once, each on its own stream",
         .number = &settings.contention.streams, .least = 1, .most = MOST_STREAMS},
        {"seconds", "S", "how long --streams runs on each back end (default 10)",
         .number = &settings.contention.seconds, .least = 1, .most = INT32_MAX},
        {"ranks", "N", "run the cases that span ranks, on N of them",
         .number = &settings.launch.ranks, .least = 1, .most = MOST_RANKS},
        {"transport", "NAME",
         "threads (default); nccl, which starts a process for\n"
         "each rank; or mpi, when run under mpirun -n N",
         .text = &settings.transport},
        {"share-gpu", NULL, "put all of NCCL's ranks on one GPU, over loopback",
         .flag = &settings.launch.share_gpu},
        {"timeout", "SECONDS", "how long a rank waits for the others (default 120)",
         .number = &settings.launch.timeout, .least = 1, .most = INT32_MAX / 4},
        {"picture", "FILE", "draw the first case that mismatches as SVG",
         .text = &settings.picture},
        {"force", NULL, "replace output files that exist", .flag = &settings.force},
    };
    const cli_syntax syntax = {
        "[OPTION]... [FILTER]...",
        "Checks back ends against the reference. Each case runs twice, with poisoned\n"
        "outputs between guard bands. Exits with 0 only if none fails.\n\n"
        "A FILTER is a substring or a glob, or a complete name such as\n"
        "sphere/synthesis/n64/l128/b256/f32, which need not be in the table.",
        options, COUNT_OF(options), INT_MAX};
    const cli_operands filters = cli_parse(&syntax, argc, argv);
    settle_ranks(&settings);
    settle_streams(&settings);
    const case_list selected =
        cases_select(filters, settings.launch.ranks ? CASES_ACROSS_RANKS : CASES_LOCAL);
    const int status = (settings.list ? list_cases : check_backends)(&selected, &settings);
    free(selected.cases);
    return status;
}
