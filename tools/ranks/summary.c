#include "summary.h"

#include "support/cli.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_DESCRIBED = 8 };

static bool exceeds_traffic(const rank_finding *found) {
    return found->traffic_target && found->traffic > found->traffic_target;
}

const char *finding_verdict(const rank_finding *found) {
    if (found->status != GEODET_OK)
        return "error";
    if (found->report.verdict != GEODET_VERDICT_PASS)
        return geodet_verdict_name((geodet_verdict)found->report.verdict);
    return exceeds_traffic(found) ? "traffic" : NULL;
}

/* A rank's own error outweighs those that it then causes on the others. */
static int64_t gravity(const rank_finding *found) {
    const int64_t error = 2 * (int64_t)GEODET_VERDICT_OVERRUN + 2;
    if (found->status != GEODET_OK)
        return error + (found->status != GEODET_ERROR_TRANSPORT);
    return 2 * found->report.verdict + exceeds_traffic(found);
}

static void put_difference(FILE *out, const char *title, double size, int64_t at,
                           const rank_finding *found) {
    if (at >= 0)
        fprintf(out, "%s %.3g at [%" PRId64 ", %" PRId64 "]", title, size, at / found->columns,
                at % found->columns);
}

static void describe(FILE *out, const rank_finding *found, int32_t rank) {
    const geodet_report *report = &found->report;
    fprintf(out, "      rank %d", rank);
    if (found->status != GEODET_OK) {
        fprintf(out, ": %s\n", found->message);
        return;
    }
    if (found->tile != NO_TILE)
        fprintf(out, ", tile %" PRId64, found->tile);
    fprintf(out, ": %s; %" PRId64 " of %" PRId64 " elements mismatch", finding_verdict(found),
            report->mismatches, report->elements);
    if (report->norm_bound > 0)
        fprintf(out, "; L2 error %.3g, bound %.3g", report->norm_error, report->norm_bound);
    put_difference(out, "\n        largest absolute difference", report->largest_absolute,
                   report->largest_absolute_at, found);
    put_difference(out, ", largest relative", report->largest_relative, report->largest_relative_at,
                   found);
    if (*found->message)
        fprintf(out, "\n        %s", found->message);
    if (exceeds_traffic(found))
        fprintf(out, "\n        it sent or received %" PRId64 " bytes, and the target is %" PRId64,
                found->traffic, found->traffic_target);
    fputc('\n', out);
}

static char *describe_all(const rank_finding *findings, int32_t ranks, const diff_result *result) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        die("out of memory");
    int failed = 0;
    for (int32_t i = 0; i < ranks; i++) {
        const int32_t rank = (result->rank + i) % ranks;
        if (finding_verdict(&findings[rank]) && failed++ < MOST_DESCRIBED)
            describe(out, &findings[rank], rank);
    }
    if (failed > MOST_DESCRIBED)
        fprintf(out, "      and %d more ranks\n", failed - MOST_DESCRIBED);
    if (failed == 0)
        fprintf(out, "      all ranks together: L2 error %.3g, bound %.3g\n",
                result->report.norm_error, result->report.norm_bound);
    if (fclose(out) != 0)
        die("out of memory");
    return text;
}

static void describe_pass(const rank_finding *any, int64_t traffic, diff_result *result) {
    const size_t room = sizeof result->message;
    if (any->traffic_target && traffic)
        snprintf(result->message, room, "same bits; traffic %.0f%% of target",
                 100 * (double)traffic / (double)any->traffic_target);
    else if (!any->exact && result->report.norm_bound == 0)
        snprintf(result->message, room, "within the bound");
}

void summarise_ranks(const rank_finding *findings, int32_t ranks, diff_result *result) {
    const rank_finding *worst = findings;
    double norm_error = 0;
    int64_t traffic = 0;
    for (const rank_finding *found = findings; found < findings + ranks; found++) {
        worst = gravity(found) > gravity(worst) ? found : worst;
        traffic = found->traffic > traffic ? found->traffic : traffic;
        /* Each is the error of one share over the norm of the whole. */
        norm_error = hypot(norm_error, found->report.norm_error);
    }
    result->rank = (int32_t)(worst - findings);
    result->tile = worst->tile;
    result->report = worst->report;
    result->report.norm_error = norm_error;
    result->inapplicable = worst->inapplicable;
    result->compared = worst->status == GEODET_OK && !worst->inapplicable;
    result->verdict = finding_verdict(worst);
    if (!result->verdict && norm_error > worst->report.norm_bound)
        result->verdict = geodet_verdict_name(GEODET_VERDICT_ROUNDING);
    snprintf(result->message, sizeof result->message, "%s", worst->message);
    if (worst->inapplicable || worst->status == GEODET_ERROR_UNSUPPORTED) {
        result->outcome = DIFF_SKIPPED;
    } else if (result->verdict) {
        result->outcome = DIFF_FAILED;
        result->details = describe_all(findings, ranks, result);
        if (!*result->message)
            snprintf(result->message, sizeof result->message, "rank %d has verdict %s",
                     result->rank, result->verdict);
    } else {
        result->outcome = DIFF_PASSED;
        describe_pass(worst, traffic, result);
    }
}
