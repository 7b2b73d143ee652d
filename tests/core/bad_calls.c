/* Wrong arrays and call options: each is named, nothing is written, and the next call works. */
#include "problem.h"

#include <pthread.h>
#include <string.h>

#define EXPECT_REFUSED(call, words) EXPECT_ERROR(call, GEODET_ERROR_ARGUMENT, words)

static test_problem it;

static geodet_status adjoint_of(geodet_array map) {
    return geodet_sht_adjoint(it.plan, &map, &it.sets_out, NULL);
}

static void descriptors(void) {
    void *data = it.map.data;
    const geodet_dtype real = GEODET_FLOAT64;
    EXPECT_REFUSED(adjoint_of((geodet_array){data, GEODET_FLOAT32, GEODET_HOST, 2, {2, 48}}),
                   "geodet_sht_adjoint: map has dtype float32, expected float64");
    EXPECT_REFUSED(adjoint_of((geodet_array){data, (geodet_dtype)0, GEODET_HOST, 2, {2, 48}}),
                   "map has dtype 0");
    EXPECT_REFUSED(adjoint_of((geodet_array){data, real, GEODET_HOST, 2, {2, 47}}),
                   "map has shape [2, 47], expected [2, 48]");
    EXPECT_REFUSED(adjoint_of((geodet_array){data, real, GEODET_HOST, 1, {48}}),
                   "coefficients has shape [2, 21], expected [21]");
    EXPECT_REFUSED(adjoint_of((geodet_array){data, real, GEODET_HOST, 0, {0}}),
                   "map has shape [], expected [48]");
    EXPECT_REFUSED(adjoint_of((geodet_array){data, real, GEODET_HOST, 7, {0}}), "ndim 7");
    EXPECT_REFUSED(adjoint_of((geodet_array){data, real, GEODET_HOST, -1, {0}}), "ndim -1");
    EXPECT_REFUSED(adjoint_of((geodet_array){data, real, GEODET_HOST, 2, {-2, 48}}), "negative");
    EXPECT_REFUSED(adjoint_of((geodet_array){data, real, -2, 2, {2, 48}}), "device -2");
    EXPECT_REFUSED(adjoint_of((geodet_array){NULL, real, GEODET_HOST, 2, {2, 48}}), "null data");
    EXPECT_REFUSED(adjoint_of((geodet_array){(char *)data + 4, real, GEODET_HOST, 2, {2, 48}}),
                   "aligned to 8 bytes");
    EXPECT_REFUSED(adjoint_of((geodet_array){it.sets_out.data, real, GEODET_HOST, 2, {2, 48}}),
                   "coefficients overlaps map");
    EXPECT_REFUSED(geodet_sht_adjoint(it.plan, &it.map, &it.map_out, NULL),
                   "coefficients has dtype float64, expected complex128");
    EXPECT_REFUSED(geodet_sht_adjoint(NULL, &it.map, &it.sets_out, NULL), "plan is null");
    EXPECT_REFUSED(geodet_sht_synthesis(it.plan, NULL, &it.map_out, NULL), "coefficients is null");
    EXPECT_REFUSED(geodet_sht_synthesis(it.plan, &it.sets, NULL, NULL), "map is null");
}

static void analysis_options(void) {
    uint8_t keep[96] = {0};
    geodet_array mask = {keep, GEODET_BOOL, GEODET_HOST, 1, {96}};
    EXPECT_REFUSED(test_analyse(it.plan, &it.map, &it.sets_out, 0, &mask, NULL),
                   "mask has shape [96], expected [48]");
    mask = (geodet_array){keep, GEODET_BOOL, GEODET_HOST, 2, {1, 48}};
    EXPECT_REFUSED(test_analyse(it.plan, &it.map, &it.sets_out, 0, &mask, NULL),
                   "mask has shape [1, 48], expected [2, 48]");
    mask = (geodet_array){(char *)it.sets_out.data + 671, GEODET_BOOL, GEODET_HOST, 1, {48}};
    EXPECT_REFUSED(test_analyse(it.plan, &it.map, &it.sets_out, 0, &mask, NULL), "overlaps mask");
    EXPECT_REFUSED(test_analyse(it.plan, &it.map, &it.sets_out, 0, &it.map, NULL),
                   "mask has dtype float64, expected bool");
    EXPECT_REFUSED(test_analyse(it.plan, &it.map, &it.sets_out, -2, NULL, NULL),
                   "iterations is -2");
}

static void spectra(void) {
    geodet_context *context = test_named_context("auto");
    geodet_array out = {it.map_out.data, GEODET_FLOAT64, GEODET_HOST, 2, {2, 5}};
    EXPECT_REFUSED(geodet_spectrum(context, &it.sets, NULL, &out, NULL, NULL),
                   "a has shape [2, 21], expected [2, 15]");
    out.shape[1] = 0;
    EXPECT_REFUSED(geodet_spectrum(context, &it.sets, NULL, &out, NULL, NULL), "no degrees");
    out.shape[1] = 6;
    EXPECT_REFUSED(geodet_spectrum(context, &it.sets, &it.map, &out, NULL, NULL),
                   "b has dtype float64, expected complex128");
    EXPECT_REFUSED(geodet_spectrum(context, &it.sets, NULL, &it.sets_out, NULL, NULL),
                   "spectrum is complex128, expected float32 or float64");
    EXPECT_REFUSED(geodet_spectrum(context, NULL, NULL, &out, NULL, NULL), "a is null");
    EXPECT_REFUSED(geodet_spectrum(NULL, &it.sets, NULL, &out, NULL, NULL), "context is null");
    geodet_spectrum_options options;
    geodet_spectrum_options_init(&options, sizeof options);
    options.mmax = 6;
    EXPECT_REFUSED(geodet_spectrum(context, &it.sets, NULL, &out, &options, NULL), "mmax is 6");
    options.reserved = 1;
    EXPECT_REFUSED(geodet_spectrum(context, &it.sets, NULL, &out, &options, NULL), "reserved");
    geodet_context_destroy(context);
}

static void copies(void) {
    const geodet_array row = test_rows(&it.map_out, 0, 1);
    EXPECT_REFUSED(geodet_array_copy(&it.map, &row, NULL), "destination has shape [1, 48]");
    EXPECT_REFUSED(geodet_array_copy(&it.map, &it.sets_out, NULL), "destination has dtype");
    EXPECT_REFUSED(geodet_array_copy(&it.map, &it.map, NULL), "overlaps");
    EXPECT_REFUSED(geodet_array_allocate(NULL), "array is null");
    EXPECT_REFUSED(geodet_stream_create(GEODET_HOST, NULL), "stream is null");
    EXPECT_REFUSED(geodet_stream_synchronize(-2, NULL), "device is -2");
}

static void empty_batches_are_legal(void) {
    geodet_array map = {NULL, GEODET_FLOAT64, GEODET_HOST, 3, {5, 0, 48}};
    const geodet_array sets = {NULL, GEODET_COMPLEX128, GEODET_HOST, 3, {5, 0, 21}};
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    report.elements = 7;
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.report = &report;
    EXPECT_OK(geodet_sht_analysis(it.plan, &map, &sets, NULL, &call));
    EXPECT(report.verdict == GEODET_VERDICT_PASS && report.elements == 0);
    EXPECT_OK(geodet_sht_synthesis(it.plan, &sets, &map, NULL));
    EXPECT_OK(geodet_array_allocate(&map));
    EXPECT_OK(geodet_array_copy(&map, &map, NULL));
    geodet_array_free(&map);
}

static void *fail_elsewhere(void *unused) {
    EXPECT(strcmp(geodet_last_error(), "") == 0);
    EXPECT_REFUSED(geodet_healpix_nside(13, &(int64_t){0}), "13 pixels");
    return unused;
}

static void errors_belong_to_their_thread(void) {
    EXPECT_REFUSED(geodet_array_allocate(NULL), "array is null");
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, fail_elsewhere, NULL) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
    EXPECT(strcmp(geodet_last_error(), "geodet_array_allocate: array is null") == 0);
}

int main(void) {
    const geodet_sht_options options = test_sht_options(5, GEODET_FLOAT64);
    it = test_problem_create("auto", GEODET_HOST, 2, &options, 2);
    EXPECT_OK(geodet_array_copy(&it.map, &it.map_out, NULL));
    EXPECT_OK(geodet_array_copy(&it.sets, &it.sets_out, NULL));
    descriptors();
    analysis_options();
    spectra();
    copies();
    empty_batches_are_legal();
    errors_belong_to_their_thread();
    EXPECT(test_same_bits(&it.map, &it.map_out) && test_same_bits(&it.sets, &it.sets_out));

    const geodet_array map = {it.map.data, GEODET_FLOAT64, GEODET_HOST, 4, {1, 2, 1, 48}};
    const geodet_array sets = {it.sets.data, GEODET_COMPLEX128, GEODET_HOST, 4, {1, 2, 1, 21}};
    EXPECT_OK(geodet_sht_adjoint(it.plan, &map, &sets, NULL));
    EXPECT_OK(adjoint_of(it.map));
    EXPECT(test_same_bits(&it.sets, &it.sets_out));
    test_problem_destroy(&it);
    return 0;
}
