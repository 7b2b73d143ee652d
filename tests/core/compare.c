/* geodet_array_fill and geodet_compare, on numbers whose verdicts are known. */
#include "support.h"

#include <math.h>

enum { COUNT = 4096 };

static geodet_array row(void *data, geodet_dtype dtype, int64_t length) {
    return (geodet_array){data, dtype, GEODET_HOST, 1, {length}};
}

static void fills(void) {
    static float a[COUNT];
    static float b[COUNT];
    const geodet_array first = row(a, GEODET_FLOAT32, COUNT);
    const geodet_array second = row(b, GEODET_FLOAT32, COUNT);
    EXPECT_OK(geodet_array_fill(&first, GEODET_FILL_SEEDED, "case", 0));
    EXPECT_OK(geodet_array_fill(&second, GEODET_FILL_SEEDED, "case", 1));
    for (int i = 1; i < COUNT; i++)
        EXPECT(a[i] >= -1 && a[i] < 1 && a[i] != b[i] && a[i] != a[i - 1]);

    EXPECT_OK(geodet_array_fill(&first, GEODET_FILL_SPECIAL, "case", 0));
    const int kinds[] = {FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL};
    for (int kind = 0; kind < 10; kind++) {
        int found = 0;
        for (int i = 0; i < COUNT; i++)
            found += fpclassify(a[i]) == kinds[kind / 2] && (signbit(a[i]) != 0) == kind % 2;
        EXPECT(found > COUNT / 100);
    }

    uint16_t bits = 0;
    const geodet_array half = row(&bits, GEODET_FLOAT16, 1);
    const geodet_array brain = row(&bits, GEODET_BFLOAT16, 1);
    EXPECT_OK(geodet_array_fill(&half, GEODET_FILL_RANK, "", 3));
    EXPECT(bits == 0x4200);
    EXPECT_OK(geodet_array_fill(&brain, GEODET_FILL_RANK, "", 3));
    EXPECT(bits == 0x4040);
    EXPECT_ERROR(geodet_array_fill(&half, (geodet_fill)9, "", 0), GEODET_ERROR_ARGUMENT, "fill");
    EXPECT_ERROR(geodet_array_fill(&half, GEODET_FILL_RANK, "", -1), GEODET_ERROR_ARGUMENT, "rank");
    EXPECT_ERROR(geodet_array_fill(NULL, GEODET_FILL_RANK, "", 0), GEODET_ERROR_ARGUMENT, "array");
}

/* In bfloat16, 256 + 1 + 1 + 1 rounds once to 260. The slack is 4 * 2^-7 * 259, just over 8. */
static geodet_report judge_sum(uint16_t first, uint16_t second, geodet_mode mode) {
    uint16_t terms[] = {0x4380, 0x3F80, 0x3F80, 0x3F80};
    uint16_t sums[] = {0x4382, first, second};
    const geodet_array stack = {terms, GEODET_BFLOAT16, GEODET_HOST, 2, {4, 1}};
    geodet_array results[3];
    for (int i = 0; i < 3; i++)
        results[i] = row(&sums[i], GEODET_BFLOAT16, 1);
    const geodet_comparison comparison = {sizeof comparison, &results[0],     &results[1],
                                          &results[2],       .terms = &stack, .mode = mode};
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    EXPECT_OK(geodet_compare(&comparison, &report));
    return report;
}

static void verdicts(void) {
    EXPECT(judge_sum(0x4382, 0x4382, GEODET_MODE_EXACT).verdict == GEODET_VERDICT_PASS);
    const geodet_report hops = judge_sum(0x4380, 0x4380, GEODET_MODE_EXACT);
    EXPECT(hops.verdict == GEODET_VERDICT_ROUNDING && hops.largest_absolute == 4);
    EXPECT(judge_sum(0x4382, 0x4386, GEODET_MODE_FAST).verdict == GEODET_VERDICT_PASS);
    EXPECT(judge_sum(0x4382, 0x4387, GEODET_MODE_FAST).verdict == GEODET_VERDICT_GROSS);
    EXPECT(judge_sum(0x7FC0, 0x7FC0, GEODET_MODE_FAST).verdict == GEODET_VERDICT_GROSS);
    EXPECT(judge_sum(0, 0xFFF3, GEODET_MODE_EXACT).verdict == GEODET_VERDICT_UNWRITTEN);
}

static void a_nan_with_other_bits(geodet_mode mode, geodet_verdict verdict) {
    uint16_t nans[] = {0x7FC0, 0xFFC1};
    const geodet_array terms = {nans, GEODET_BFLOAT16, GEODET_HOST, 2, {2, 1}};
    const geodet_array expected = row(&nans[0], GEODET_BFLOAT16, 1);
    const geodet_array run = row(&nans[1], GEODET_BFLOAT16, 1);
    const geodet_comparison comparison = {sizeof comparison, &expected, &run, .terms = &terms,
                                          .mode = mode};
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    EXPECT_OK(geodet_compare(&comparison, &report));
    EXPECT(report.verdict == verdict);
}

static void integers_and_refusals(void) {
    int64_t values[] = {INT64_MAX, INT64_MAX - 1};
    const geodet_array expected = row(values, GEODET_INT64, 1);
    geodet_array run = row(values + 1, GEODET_INT64, 1);
    geodet_comparison comparison;
    geodet_comparison_init(&comparison, sizeof comparison);
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    comparison.expected = &expected;
    EXPECT_ERROR(geodet_compare(&comparison, &report), GEODET_ERROR_ARGUMENT, "first_run");
    comparison.first_run = &run;
    EXPECT_OK(geodet_compare(&comparison, &report));
    EXPECT(report.verdict == GEODET_VERDICT_GROSS && report.largest_absolute == 1);

    comparison.mode = GEODET_MODE_FAST;
    EXPECT_ERROR(geodet_compare(&comparison, &report), GEODET_ERROR_ARGUMENT, "mode");
    comparison.terms = &expected;
    EXPECT_ERROR(geodet_compare(&comparison, &report), GEODET_ERROR_ARGUMENT, "terms");
    run.shape[0] = 0;
    EXPECT_ERROR(geodet_compare(&comparison, &report), GEODET_ERROR_ARGUMENT, "first_run");
}

int main(void) {
    fills();
    verdicts();
    a_nan_with_other_bits(GEODET_MODE_EXACT, GEODET_VERDICT_ROUNDING);
    a_nan_with_other_bits(GEODET_MODE_FAST, GEODET_VERDICT_PASS);
    integers_and_refusals();
    return 0;
}
