/* A wrong back end fails its check with the right verdict, and a right one passes. */
#include "problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NSIDE = 8, LMAX = 16, BATCH = 2 };

static geodet_report report;

static test_problem make(geodet_dtype precision) {
    const geodet_sht_options options = test_sht_options(LMAX, precision);
    return test_problem_create("faulty", GEODET_HOST, NSIDE, &options, BATCH);
}

static geodet_call reporting(const char *fault) {
    setenv("GEODET_TEST_FAULT", fault, 1);
    geodet_report_init(&report, sizeof report);
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.report = &report;
    return call;
}

static void expect_verdict(const char *fault, const char *verdict, geodet_dtype precision) {
    char words[64];
    (void)snprintf(words, sizeof words, "with verdict %s", verdict);
    setenv("GEODET_CHECK", "1", 1);
    test_problem it = make(precision);
    test_problem untouched = make(precision);
    setenv("GEODET_CHECK", "", 1);
    EXPECT_OK(geodet_array_copy(&it.map, &it.map_out, NULL));
    EXPECT_OK(geodet_array_copy(&it.sets, &it.sets_out, NULL));
    const geodet_call call = reporting(fault);
    for (int i = GEODET_OPERATION_SYNTHESIS; i <= GEODET_OPERATION_ANALYSIS; i++) {
        EXPECT_ERROR(test_problem_run(&it, (geodet_operation)i, NULL), GEODET_ERROR_MISMATCH,
                     words);
        EXPECT_ERROR(test_problem_run(&it, (geodet_operation)i, &call), GEODET_ERROR_MISMATCH,
                     words);
        EXPECT(strcmp(geodet_verdict_name((geodet_verdict)report.verdict), verdict) == 0);
    }
    EXPECT(test_same_bits(&it.map, &untouched.map) && test_same_bits(&it.map_out, &it.map));
    EXPECT(test_same_bits(&it.sets, &untouched.sets) && test_same_bits(&it.sets_out, &it.sets));
    test_problem_destroy(&untouched);
    test_problem_destroy(&it);
}

static void a_pass_gives_the_result(geodet_dtype precision) {
    test_problem it = make(precision);
    const geodet_call call = reporting("none");
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ANALYSIS, &call));
    EXPECT(report.verdict == GEODET_VERDICT_PASS && report.mismatches == 0);
    EXPECT(report.elements == BATCH * it.info.coefficients);
    geodet_contract contract;
    geodet_contract_init(&contract, sizeof contract);
    EXPECT_OK(geodet_contract_describe(GEODET_OPERATION_ANALYSIS, precision, LMAX, &contract));
    EXPECT(contract.norm_bound == (precision == GEODET_FLOAT32 ? 5e-6 : 1e-15 * (LMAX + 64)));
    EXPECT(contract.element_bound == 300 * contract.norm_bound);
    EXPECT(report.norm_bound == contract.norm_bound);
    /* Only the reference itself keeps a float32 analysis in float64 between its steps. */
    EXPECT((report.norm_error > 0) == (precision == GEODET_FLOAT32));
    EXPECT((report.largest_absolute_at >= 0) == (precision == GEODET_FLOAT32));
    EXPECT_OK(geodet_sht_analysis(it.plan, &it.map, &it.sets, NULL, NULL));
    EXPECT(test_same_bits(&it.sets, &it.sets_out));
    test_problem_destroy(&it);
}

static void the_report_locates_the_fault(void) {
    const int64_t ring = 4 * (int64_t)NSIDE;
    test_problem it = make(GEODET_FLOAT64);
    (void)reporting("none");
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
    const int64_t equator = (it.info.pixels - ring) / 2;
    int64_t largest = equator;
    for (int64_t i = 0; i < BATCH * ring; i++) {
        const int64_t at = i / ring * it.info.pixels + equator + i % ring;
        if (fabs(test_real_at(&it.map_out, at)) > fabs(test_real_at(&it.map_out, largest)))
            largest = at;
    }
    const geodet_call call = reporting("dropped-ring");
    EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, &call), GEODET_ERROR_MISMATCH,
                 "gross: 64 of 1536 elements of map mismatch; largest absolute difference");
    EXPECT(report.mismatches == BATCH * ring && report.largest_absolute_at == largest);
    EXPECT(report.largest_absolute == fabs(test_real_at(&it.map_out, largest)));
    EXPECT(report.largest_relative == 1 && report.largest_relative_at == equator);
    test_problem_destroy(&it);
}

static void every_third_call(void) {
    setenv("GEODET_CHECK", "3", 1);
    test_problem it = make(GEODET_FLOAT64);
    setenv("GEODET_CHECK", "", 1);
    (void)reporting("flipped-sign");
    for (int number = 1; number <= 7; number++)
        EXPECT(test_problem_run(&it, GEODET_OPERATION_ADJOINT, NULL) ==
               (number % 3 ? GEODET_OK : GEODET_ERROR_MISMATCH));
    test_problem_destroy(&it);
}

static void values_that_are_not_finite(void) {
    test_problem it = make(GEODET_FLOAT64);
    ((double *)it.map.data)[5] = NAN;
    memset((double *)it.map.data + 6, 0xFF, sizeof(double));
    ((double *)it.sets.data)[40] = INFINITY;
    for (int i = GEODET_OPERATION_SYNTHESIS; i <= GEODET_OPERATION_ANALYSIS; i++) {
        geodet_call call = reporting("none");
        EXPECT_OK(test_problem_run(&it, (geodet_operation)i, &call));
        call = reporting("flipped-sign"); /* the batch's other item is still compared */
        EXPECT_ERROR(test_problem_run(&it, (geodet_operation)i, &call), GEODET_ERROR_MISMATCH,
                     "gross");
    }
    test_problem_destroy(&it);
}

/* The input's norm sets a floor under the bound, so what is never read must not count. */
static void hidden_values_excuse_nothing(void) {
    test_problem it = make(GEODET_FLOAT64);
    geodet_array mask = test_random_array(GEODET_BOOL, GEODET_HOST, BATCH, it.info.pixels, 3);
    for (int64_t i = 0; i < BATCH * it.info.pixels; i++)
        if (!((uint8_t *)mask.data)[i])
            ((double *)it.map.data)[i] = -1.6375e30;
    for (int64_t set = 0; set < BATCH; set++)
        ((double *)it.sets.data)[2 * set * it.info.coefficients + 1] = 1e30;
    const geodet_call call = reporting("rounding");
    EXPECT_ERROR(test_analyse(it.plan, &it.map, &it.sets_out, 0, &mask, &call),
                 GEODET_ERROR_MISMATCH, "rounding");
    EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, &call), GEODET_ERROR_MISMATCH,
                 "rounding");
    geodet_array_free(&mask);
    test_problem_destroy(&it);
}

/* A map that is all but odd about the equator has almost no monopole, so even its sign is within
 * the bound. */
static void a_result_may_cancel(void) {
    const geodet_sht_options options = test_sht_options(0, GEODET_FLOAT64);
    test_problem it = test_problem_create("faulty", GEODET_HOST, 1, &options, 1);
    const double values[12] = {1, 1, 1, 1, 1e-15, 0, 0, 0, -1, -1, -1, -1};
    memcpy(it.map.data, values, sizeof values);
    const geodet_call call = reporting("flipped-sign");
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, &call));
    EXPECT(report.largest_relative == 2 && report.norm_error > 0);
    test_problem_destroy(&it);
}

static void spectra_are_checked(void) {
    test_problem it = make(GEODET_FLOAT32);
    geodet_context *context = test_named_context("faulty");
    geodet_array spectra = test_array(GEODET_FLOAT32, GEODET_HOST, BATCH, LMAX + 1);
    geodet_call call = reporting("none");
    EXPECT_OK(geodet_spectrum(context, &it.sets, NULL, &spectra, NULL, &call));
    call = reporting("rounding");
    EXPECT_ERROR(geodet_spectrum(context, &it.sets, NULL, &spectra, NULL, &call),
                 GEODET_ERROR_MISMATCH, "geodet_spectrum: back end \"faulty\" failed");
    EXPECT(report.verdict == GEODET_VERDICT_ROUNDING);
    geodet_array_free(&spectra);
    geodet_context_destroy(context);
    test_problem_destroy(&it);
}

int main(void) {
    const char *const faults[][2] = {{"dropped-ring", "gross"},          {"flipped-sign", "gross"},
                                     {"unwritten", "unwritten"},         {"overrun", "overrun"},
                                     {"workspace-overrun", "overrun"},   {"rounding", "rounding"},
                                     {"input-changed", "input-changed"}, {"unstable", "unstable"}};
    for (geodet_dtype precision = GEODET_FLOAT32; precision <= GEODET_FLOAT64; precision++) {
        a_pass_gives_the_result(precision);
        for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
            expect_verdict(faults[i][0], faults[i][1], precision);
    }
    the_report_locates_the_fault();
    every_third_call();
    values_that_are_not_finite();
    hidden_values_excuse_nothing();
    a_result_may_cancel();
    spectra_are_checked();
    return 0;
}
