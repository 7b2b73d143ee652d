#include "diff_report.h"

#include "support/cli.h"
#include "support/escape.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const outcome_marks[] = {"pass", "FAIL", "skip"};
static const char *const outcome_names[] = {"passed", "failed", "skipped"};

void diff_settle(diff_result *result, geodet_status status) {
    result->compared = status == GEODET_OK || status == GEODET_ERROR_MISMATCH;
    result->outcome = status == GEODET_OK                  ? DIFF_PASSED
                      : status == GEODET_ERROR_UNSUPPORTED ? DIFF_SKIPPED
                                                           : DIFF_FAILED;
    snprintf(result->message, sizeof result->message, "%s",
             status == GEODET_OK ? "" : geodet_last_error());
}

static const char *verdict_of(const diff_result *result) {
    if (result->verdict)
        return result->verdict;
    return result->compared ? geodet_verdict_name((geodet_verdict)result->report.verdict) : "error";
}

static double share_of_bound(const geodet_report *report) {
    return report->norm_error == 0 ? 0 : report->norm_error / report->norm_bound;
}

static char *replay_command(const diff_result *result) {
    return format_text("%sgeodet diff %s--backend %s --require %s", result->launcher, result->flags,
                       result->backend, result->name);
}

static char *describe_failure(const diff_result *result) {
    const geodet_report *report = &result->report;
    char *findings =
        result->details ? format_text("%s", result->details)
        : !result->compared
            ? format_text("      %s\n", result->message)
            : format_text("      %" PRId64 " of %" PRId64
                          " elements mismatch; L2 error %.3g, bound %.3g\n"
                          "      largest absolute difference %.3g at %" PRId64
                          ", largest relative %.3g at %" PRId64 "\n",
                          report->mismatches, report->elements, report->norm_error,
                          report->norm_bound, report->largest_absolute, report->largest_absolute_at,
                          report->largest_relative, report->largest_relative_at);
    char *replay = replay_command(result);
    char *text = format_text("%s      replay: %s\n", findings, replay);
    free(findings);
    free(replay);
    return text;
}

void diff_print_result(FILE *out, const diff_result *result) {
    fprintf(out, "%s  %s  %-60s ", outcome_marks[result->outcome], result->backend, result->name);
    if (result->outcome == DIFF_PASSED && result->runs) {
        fprintf(out, "%" PRId64 " runs\n", result->runs);
    } else if (result->outcome == DIFF_PASSED && !*result->message &&
               result->report.norm_bound == 0) {
        fputs("same bits\n", out);
    } else if (result->outcome == DIFF_PASSED && !*result->message) {
        fprintf(out, "%6.2f%% of bound\n", 100 * share_of_bound(&result->report));
    } else if (result->outcome != DIFF_FAILED) {
        fprintf(out, "%s\n", result->message);
    } else {
        char *failure = describe_failure(result);
        fprintf(out, "verdict: %s\n%s", verdict_of(result), failure);
        free(failure);
    }
}

void diff_print_absence(FILE *out, const diff_result *result, size_t count) {
    fprintf(out, "%s  %s  %zu case%s cannot run: %s\n", outcome_marks[result->outcome],
            result->backend, count, count == 1 ? "" : "s", result->message);
}

void diff_print_totals(FILE *out, const diff_log *log) {
    const diff_result *worst = NULL;
    int64_t runs = 0;
    for (size_t i = 0; i < log->count; i++) {
        const diff_result *result = &log->results[i];
        runs += result->runs;
        if (result->outcome == DIFF_PASSED &&
            share_of_bound(&result->report) > (worst ? share_of_bound(&worst->report) : 0))
            worst = result;
    }
    if (runs)
        fprintf(out, "%" PRId64 " runs were compared\n", runs);
    if (worst)
        fprintf(out, "nearest to its bound: %s on %s, at %.2f%%\n", worst->name, worst->backend,
                100 * share_of_bound(&worst->report));
    fprintf(out, "%zu passed, %zu failed, %zu skipped\n", log->totals[DIFF_PASSED],
            log->totals[DIFF_FAILED], log->totals[DIFF_SKIPPED]);
}

static void put_text_member(FILE *out, const char *key, const char *text) {
    fprintf(out, ", \"%s\": ", key);
    put_json_string(out, text);
}

static void put_number_member(FILE *out, const char *key, double number) {
    fprintf(out, ", \"%s\": ", key);
    put_json_number(out, number);
}

static void put_json_result(FILE *out, const diff_result *result) {
    const geodet_report *report = &result->report;
    fprintf(out, "{\"status\": \"%s\"", outcome_names[result->outcome]);
    put_text_member(out, "backend", result->backend);
    put_text_member(out, "name", result->name);
    put_number_member(out, "seconds", result->seconds);
    if (result->runs)
        fprintf(out, ", \"runs\": %" PRId64, result->runs);
    if (result->compared) {
        put_text_member(out, "verdict", verdict_of(result));
        put_number_member(out, "share_of_bound", share_of_bound(report));
        put_number_member(out, "norm_error", report->norm_error);
        put_number_member(out, "norm_bound", report->norm_bound);
        put_number_member(out, "largest_absolute", report->largest_absolute);
        put_number_member(out, "largest_relative", report->largest_relative);
        fprintf(out,
                ", \"largest_absolute_at\": %" PRId64 ", \"largest_relative_at\": %" PRId64
                ", \"mismatches\": %" PRId64 ", \"elements\": %" PRId64,
                report->largest_absolute_at, report->largest_relative_at, report->mismatches,
                report->elements);
    }
    if (result->details) {
        fprintf(out, ", \"rank\": %" PRId32 ", \"tile\": %" PRId64, result->rank, result->tile);
        put_text_member(out, "details", result->details);
    }
    if (result->outcome != DIFF_PASSED) {
        char *replay = replay_command(result);
        put_text_member(out, "message", result->message);
        put_text_member(out, "replay", replay);
        free(replay);
    }
    fputc('}', out);
}

void diff_write_json(FILE *out, const diff_log *log) {
    fputs("{\n  \"cases\": [", out);
    for (size_t i = 0; i < log->count; i++) {
        fputs(i ? ",\n    " : "\n    ", out);
        put_json_result(out, &log->results[i]);
    }
    fprintf(out, "\n  ],\n  \"passed\": %zu, \"failed\": %zu, \"skipped\": %zu\n}\n",
            log->totals[DIFF_PASSED], log->totals[DIFF_FAILED], log->totals[DIFF_SKIPPED]);
}

static void put_attribute(FILE *out, const char *key, const char *text) {
    fprintf(out, " %s=\"", key);
    put_xml_text(out, text);
    fputc('"', out);
}

static void put_junit_result(FILE *out, const diff_result *result) {
    fputs("    <testcase", out);
    put_attribute(out, "classname", result->backend);
    put_attribute(out, "name", result->name);
    fprintf(out, " time=\"%.6f\">", result->seconds);
    if (result->outcome == DIFF_SKIPPED) {
        fputs("<skipped", out);
        put_attribute(out, "message", result->message);
        fputs("/>", out);
    } else if (result->outcome == DIFF_FAILED) {
        char *failure = describe_failure(result);
        fputs("<failure", out);
        put_attribute(out, "type", verdict_of(result));
        put_attribute(out, "message", result->message);
        fputc('>', out);
        put_xml_text(out, failure);
        fputs("</failure>", out);
        free(failure);
    }
    fputs("</testcase>\n", out);
}

void diff_write_junit(FILE *out, const diff_log *log) {
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"geodet diff\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
            "skipped=\"%zu\">\n",
            log->count, log->totals[DIFF_FAILED], log->totals[DIFF_SKIPPED]);
    for (size_t i = 0; i < log->count; i++)
        put_junit_result(out, &log->results[i]);
    fputs("  </testsuite>\n</testsuites>\n", out);
}
