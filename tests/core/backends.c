/* Finding, listing and choosing back ends, in a directory where most are broken. */
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void expect_listed(int64_t index, const char *name, const char *problem) {
    geodet_backend_info info;
    geodet_backend_info_init(&info, sizeof info);
    EXPECT_OK(geodet_backend_describe(index, &info));
    EXPECT(strcmp(info.name, name) == 0 && info.devices == 0);
    EXPECT(problem ? info.problem && strstr(info.problem, problem) : !info.problem);
    EXPECT((info.description[0] != '\0') == !problem);
}

static geodet_status choose(const char *backend, int64_t check_every) {
    geodet_context_options options;
    geodet_context_options_init(&options, sizeof options);
    options.backend = backend;
    options.check_every = check_every;
    geodet_context *context = NULL;
    const geodet_status status = geodet_context_create(&options, &context);
    EXPECT((context != NULL) == (status == GEODET_OK));
    geodet_context_destroy(context);
    return status;
}

static void bad_names(void) {
    const char *const cases[][2] = {
        {"fast", "unknown back end \"fast\"; the choices are auto, reference, cuda (unusable: "
                 "geodet was built without a CUDA toolkit), cpu, empty, future (unusable:"},
        {"cuda", "back end \"cuda\" is unusable: geodet was built without a CUDA toolkit; the "
                 "choices are auto, reference, cpu, empty"},
        {"cuda:1", "built without a CUDA toolkit"},
        {"junk", "it did not load"},
        {"", "unknown back end \"\""},
        {"../geodet/reference", "unknown back end"},
        {"reference:0", "takes no device number"},
        {"auto:0", "takes no device number"},
        {"cuda:", "expected a device number"},
        {"cuda:-1", "expected a device number"},
        {"cuda:1x", "expected a device number"},
        {"cuda:4294967296", "expected a device number"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        EXPECT_ERROR(choose(cases[i][0], -1), GEODET_ERROR_BACKEND, cases[i][1]);
    char long_name[3000] = "";
    memset(long_name, 'x', sizeof long_name - 1);
    EXPECT_ERROR(choose(long_name, -1), GEODET_ERROR_BACKEND, "the choices are auto");
}

static void variables(void) {
    setenv("GEODET_BACKEND", "fast", 1);
    EXPECT_ERROR(choose(NULL, -1), GEODET_ERROR_BACKEND, "GEODET_BACKEND: unknown back end");
    EXPECT_OK(choose("auto", -1));
    setenv("GEODET_BACKEND", "", 1);
    EXPECT_OK(choose(NULL, -1));
    const char *const bad[] = {"yes", "-1", "1.5", " 1", "1 ", "99999999999999999999"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        setenv("GEODET_CHECK", bad[i], 1);
        EXPECT_ERROR(choose(NULL, -1), GEODET_ERROR_ARGUMENT, "GEODET_CHECK is \"");
        EXPECT_OK(choose(NULL, 0));
    }
    setenv("GEODET_CHECK", "", 1);
    EXPECT_OK(choose(NULL, -1));
    EXPECT_ERROR(choose(NULL, -2), GEODET_ERROR_ARGUMENT, "check_every is -2");
}

static void nothing_falls_back(void) {
    geodet_grid *grid = NULL;
    geodet_sht *plan = NULL;
    EXPECT_OK(geodet_grid_create_healpix(1, GEODET_ORDER_RING, &grid));
    setenv("GEODET_BACKEND", "empty", 1);
    geodet_context *context = test_named_context(NULL);
    EXPECT_ERROR(geodet_sht_create(context, grid, GEODET_HOST, NULL, NULL, &plan),
                 GEODET_ERROR_UNSUPPORTED, "\"empty\" has no operations on the sphere");
    float number = 1;
    const geodet_tile tile = {{&number, GEODET_FLOAT32, GEODET_HOST, 2, {1, 1}}, 1};
    EXPECT_ERROR(geodet_tile_combine(context, &tile, 1, &tile, GEODET_REDUCTION_SUM, NULL),
                 GEODET_ERROR_UNSUPPORTED, "\"empty\" has no operations on tiles");
    geodet_context_destroy(context);
    context = test_named_context("auto");
    EXPECT_ERROR(geodet_sht_create(context, grid, 0, NULL, NULL, &plan), GEODET_ERROR_BACKEND,
                 "without a CUDA toolkit");
    geodet_array array = {NULL, GEODET_FLOAT32, 0, 1, {4}};
    EXPECT_ERROR(geodet_array_allocate(&array), GEODET_ERROR_BACKEND, "without a CUDA toolkit");
    geodet_context_destroy(context);
    geodet_grid_destroy(grid);
}

int main(void) {
    EXPECT(chdir("/") == 0); /* the library was found by a relative path */
    EXPECT(geodet_backend_count() == 8);
    expect_listed(0, "reference", NULL);
    expect_listed(1, "cuda", "built without a CUDA toolkit");
    expect_listed(2, "cpu", NULL);
    expect_listed(3, "empty", NULL);
    expect_listed(4, "future", "has interface version");
    expect_listed(5, "junk", "junk.so");
    expect_listed(6, "partial0", "leaves the slot segments.softmax empty");
    expect_listed(7, "partial1", "leaves the slot device.count empty");
    geodet_backend_info info;
    geodet_backend_info_init(&info, sizeof info);
    EXPECT_ERROR(geodet_backend_describe(8, &info), GEODET_ERROR_ARGUMENT, "expected 0 to 7");
    bad_names();
    variables();
    nothing_falls_back();
    return 0;
}
