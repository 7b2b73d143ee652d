/* Where the core runs a call, and what it copies, allocates and waits for, on mock GPUs. */
#include "mock_gpu/mock_stream.h"
#include "problem.h"

#include <stdio.h>
#include <string.h>

enum { NSIDE = 4, LMAX = 9, BATCH = 2 };

static test_problem make(const char *backend, int32_t device) {
    const geodet_sht_options options = test_sht_options(LMAX, GEODET_FLOAT64);
    return test_problem_create(backend, device, NSIDE, &options, BATCH);
}

static geodet_call call_on(mock_stream *stream) {
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.stream = stream;
    return call;
}

static bool gpu_plugin_is_loaded(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    EXPECT(maps);
    char line[4096];
    bool found = false;
    while (fgets(line, sizeof line, maps))
        found = found || strstr(line, "geodet/cuda.so");
    (void)fclose(maps);
    return found;
}

static geodet_array spectra_of(const char *backend, const test_problem *it,
                               const geodet_call *call) {
    geodet_context *context = test_named_context(backend);
    const geodet_array spectra = test_array(GEODET_FLOAT64, it->sets.device, BATCH, LMAX + 1);
    EXPECT_OK(geodet_spectrum(context, &it->sets, &it->sets_out, &spectra, NULL, call));
    geodet_context_destroy(context);
    return spectra;
}

/* Leaves the results in the problem, and returns their cross spectra. */
static geodet_array run_all(const char *backend, const test_problem *it, const geodet_call *call) {
    geodet_array mask = test_random_array(GEODET_BOOL, it->map.device, BATCH, it->info.pixels, 3);
    EXPECT_OK(test_problem_run(it, GEODET_OPERATION_SYNTHESIS, call));
    EXPECT_OK(test_analyse(it->plan, &it->map, &it->sets_out, 2, &mask, call));
    geodet_array_free(&mask);
    return spectra_of(backend, it, call);
}

static void runs_on(const char *backend, int32_t device, const char *expected_name, bool checked) {
    /* The mock GPUs compute as the reference does. */
    const char *model = strcmp(expected_name, "cpu") == 0 ? "cpu" : "reference";
    test_problem expected = make(model, GEODET_HOST);
    geodet_array expected_spectra = run_all(model, &expected, NULL);
    test_problem it = make(backend, device);
    EXPECT(strcmp(it.info.backend, expected_name) == 0);
    mock_stream stream = {.device = device};
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    geodet_call call = call_on(&stream);
    call.report = checked ? &report : NULL;
    geodet_array spectra = run_all(backend, &it, &call);
    EXPECT(test_same_bits(&it.map_out, &expected.map_out));
    EXPECT(test_same_bits(&it.sets_out, &expected.sets_out));
    EXPECT(test_same_bits(&spectra, &expected_spectra));

    const bool copies = it.info.device != device;
    int64_t bytes = -1;
    EXPECT_OK(geodet_sht_workspace_bytes(it.plan, BATCH, NULL, &bytes));
    EXPECT((bytes == 0) == copies);
    if (device != GEODET_HOST) {
        EXPECT(stream.transforms == (copies ? 0 : checked ? 12 : 6));
        EXPECT((stream.waits > 0) == (copies || checked));
        stream.capturing = true;
        if (copies || checked)
            EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_ADJOINT, &call),
                         GEODET_ERROR_CAPTURE, "being captured");
        else
            EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, &call));
    }
    geodet_array_free(&spectra);
    geodet_array_free(&expected_spectra);
    test_problem_destroy(&it);
    test_problem_destroy(&expected);
}

static void with_a_workspace_nothing_is_allocated(void) {
    test_problem it = make("auto", 0);
    geodet_analysis_options options;
    geodet_analysis_options_init(&options, sizeof options);
    mock_stream stream = {.device = 0, .capturing = true};
    geodet_call call = call_on(&stream);
    EXPECT_OK(geodet_sht_workspace_bytes(it.plan, BATCH, &options, &call.workspace_bytes));
    geodet_array memory = test_array(GEODET_BOOL, 0, 1, call.workspace_bytes + 1);
    call.workspace = (char *)memory.data + 1;
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ANALYSIS, &call));
    EXPECT(stream.transforms == 13 && stream.allocations == 0 && stream.waits == 0);

    geodet_array elsewhere = test_copy_to(1, &memory);
    call.workspace = elsewhere.data;
    EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_ANALYSIS, &call), GEODET_ERROR_ARGUMENT,
                 "geodet_sht_analysis: workspace: it is on device 1");
    geodet_array_free(&elsewhere);
    geodet_array_free(&memory);
    test_problem_destroy(&it);
}

static void arrays_in_other_places(void) {
    test_problem gpu = make("auto", 0);
    test_problem host = make("cuda:0", GEODET_HOST);
    test_problem other = make("cuda", 1);
    EXPECT_ERROR(geodet_sht_adjoint(gpu.plan, &host.map, &gpu.sets_out, NULL),
                 GEODET_ERROR_ARGUMENT, "map is on the host, expected cuda:0: \"auto\" copies");
    EXPECT_ERROR(geodet_sht_adjoint(host.plan, &other.map, &gpu.sets_out, NULL),
                 GEODET_ERROR_ARGUMENT, "share one GPU");
    geodet_array mislabelled = host.map;
    mislabelled.device = 0;
    EXPECT_ERROR(geodet_sht_adjoint(gpu.plan, &mislabelled, &gpu.sets_out, NULL),
                 GEODET_ERROR_ARGUMENT, "map: it is on device -1");
    EXPECT_ERROR(geodet_array_copy(&mislabelled, &host.map_out, NULL), GEODET_ERROR_ARGUMENT,
                 "source: it is on device -1");
    geodet_array half_aligned = test_rows(&gpu.sets, 0, 1);
    half_aligned.data = (char *)half_aligned.data + 8;
    EXPECT_ERROR(geodet_sht_synthesis(gpu.plan, &half_aligned, &gpu.map_out, NULL),
                 GEODET_ERROR_ARGUMENT, "aligned to 16 bytes");

    EXPECT_OK(geodet_sht_adjoint(host.plan, &host.map, &gpu.sets_out, NULL));
    EXPECT_OK(geodet_sht_adjoint(host.plan, &other.map, &host.sets_out, NULL));
    EXPECT(test_same_bits(&gpu.sets_out, &host.sets_out));
    test_problem_destroy(&other);
    test_problem_destroy(&host);
    test_problem_destroy(&gpu);
}

static void a_check_keeps_the_alignment(void) {
    test_problem it = make("auto", 0);
    const geodet_array sets = test_rows(&it.sets, 0, 1);
    geodet_array map = test_rows(&it.map_out, 0, 1);
    map.data = (char *)map.data + 24;
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    mock_stream stream = {.device = 0};
    geodet_call call = call_on(&stream);
    call.report = &report;
    EXPECT_OK(geodet_sht_synthesis(it.plan, &sets, &map, &call));
    EXPECT(stream.last_output != map.data && (uintptr_t)stream.last_output % 256 == 24);
    test_problem_destroy(&it);
}

static void refusals(void) {
    geodet_context *context = test_named_context("auto");
    geodet_grid *grid = NULL;
    geodet_sht *plan = NULL;
    EXPECT_OK(geodet_grid_create_healpix(512, GEODET_ORDER_RING, &grid));
    mock_stream stream = {.device = 0, .capturing = true};
    const geodet_call call = call_on(&stream);
    EXPECT_ERROR(geodet_sht_create(context, grid, 0, NULL, &call, &plan), GEODET_ERROR_CAPTURE,
                 "making a plan");
    EXPECT_ERROR(geodet_stream_synchronize(0, &stream), GEODET_ERROR_CAPTURE, "captured");
    EXPECT_ERROR(geodet_sht_create(context, grid, 2, NULL, NULL, &plan), GEODET_ERROR_BACKEND,
                 "no device cuda:2; that back end sees 2");
    EXPECT_ERROR(geodet_sht_create(context, grid, 0, NULL, NULL, &plan), GEODET_ERROR_MEMORY,
                 "cuda:0 has 16777216");
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);

    /* The mock reports a leak at exit if a failure halfway leaves anything behind. */
    const geodet_sht_options options = test_sht_options(400, GEODET_FLOAT64);
    test_problem it = test_problem_create("cuda", GEODET_HOST, 256, &options, 1);
    EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_ANALYSIS, NULL), GEODET_ERROR_MEMORY,
                 "workspace: the mock is full");
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    geodet_call checked = call_on(NULL);
    checked.report = &report;
    EXPECT_ERROR(test_problem_run(&it, GEODET_OPERATION_ANALYSIS, &checked), GEODET_ERROR_MEMORY,
                 "check mode: workspace");
    EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_ADJOINT, NULL));
    test_problem_destroy(&it);
}

static void streams_and_descriptions(void) {
    void *stream = NULL;
    EXPECT_OK(geodet_stream_create(1, &stream));
    EXPECT_OK(geodet_stream_synchronize(1, stream));
    EXPECT(((mock_stream *)stream)->device == 1 && ((mock_stream *)stream)->waits == 1);
    geodet_stream_destroy(1, stream);
    geodet_device_info info;
    geodet_device_info_init(&info, sizeof info);
    EXPECT_OK(geodet_device_describe(1, &info));
    EXPECT(strcmp(info.name, "mock 1") == 0);
}

int main(void) {
    runs_on("auto", GEODET_HOST, "cpu", true);
    EXPECT(!gpu_plugin_is_loaded());
    for (int checked = 0; checked < 2; checked++) {
        runs_on("auto", 0, "cuda:0", checked);
        runs_on("auto", 1, "cuda:1", checked);
        runs_on("cuda", 0, "cuda:0", checked);
        runs_on("cuda", GEODET_HOST, "cuda:1", checked);
        runs_on("cuda:0", GEODET_HOST, "cuda:0", checked);
        runs_on("cuda:0", 1, "cuda:0", checked);
        runs_on("reference", 1, "reference", checked);
    }
    EXPECT(gpu_plugin_is_loaded());
    with_a_workspace_nothing_is_allocated();
    arrays_in_other_places();
    a_check_keeps_the_alignment();
    refusals();
    streams_and_descriptions();
    return 0;
}
