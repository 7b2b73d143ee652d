#include "support.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

void test_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "%s:%d: failed: ", file, line);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void test_skip(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(EXIT_SKIPPED);
}

void test_require_gpu(int64_t bytes) {
    geodet_device_info info = {.size = sizeof info};
    if (geodet_device_describe(0, &info) != GEODET_OK)
        test_skip(geodet_last_error());
    if (info.memory_bytes < bytes)
        test_skip("the GPU has too little memory");
}

int test_wait_for(pid_t child) {
    int status = 0;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int64_t test_process_bytes(int column) {
    char line[256];
    FILE *file = fopen("/proc/self/statm", "re");
    EXPECT(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    char *rest = NULL;
    const int64_t mapped = strtoll(line, &rest, 10);
    return (column ? strtoll(rest, NULL, 10) : mapped) * sysconf(_SC_PAGESIZE);
}

void test_expect_status(const char *file, int line, geodet_status actual, geodet_status expected,
                        const char *words) {
    if (actual != expected || !strstr(geodet_last_error(), words))
        test_fail(file, line, "expected %s \"%s\", got %s \"%s\"", geodet_status_name(expected),
                  words, geodet_status_name(actual), geodet_last_error());
}

void test_expect_at_most(const char *file, int line, double value, double bound) {
    if (!(value <= bound))
        test_fail(file, line, "%.17g is not at most %.17g", value, bound);
}

geodet_array test_array(geodet_dtype dtype, int32_t device, int64_t batch, int64_t length) {
    geodet_array array = {.dtype = dtype, .device = device, .ndim = 2, .shape = {batch, length}};
    EXPECT_OK(geodet_array_allocate(&array));
    return array;
}

static double next_uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

geodet_array test_random_array(geodet_dtype dtype, int32_t device, int64_t batch, int64_t length,
                               uint64_t seed) {
    geodet_array host = test_array(dtype, GEODET_HOST, batch, length);
    const bool is_complex = dtype == GEODET_COMPLEX64 || dtype == GEODET_COMPLEX128;
    for (int64_t i = 0; i < batch * length * (is_complex ? 2 : 1); i++) {
        const double value = next_uniform(&seed);
        if (dtype == GEODET_BOOL)
            ((uint8_t *)host.data)[i] = value > -0.5;
        else if (dtype == GEODET_FLOAT32 || dtype == GEODET_COMPLEX64)
            ((float *)host.data)[i] = (float)value;
        else
            ((double *)host.data)[i] = value;
    }
    const geodet_array array = test_copy_to(device, &host);
    geodet_array_free(&host);
    return array;
}

geodet_array test_copy_to(int32_t device, const geodet_array *source) {
    geodet_array copy = *source;
    copy.device = device;
    EXPECT_OK(geodet_array_allocate(&copy));
    EXPECT_OK(geodet_array_copy(source, &copy, NULL));
    return copy;
}

int64_t test_array_bytes(const geodet_array *array) {
    int64_t bytes = geodet_dtype_bytes(array->dtype);
    for (int64_t axis = 0; axis < array->ndim; axis++)
        bytes *= array->shape[axis];
    return bytes;
}

bool test_same_bits(const geodet_array *a, const geodet_array *b) {
    geodet_array host_a = test_copy_to(GEODET_HOST, a);
    geodet_array host_b = test_copy_to(GEODET_HOST, b);
    const bool same = test_array_bytes(a) == test_array_bytes(b) &&
                      memcmp(host_a.data, host_b.data, (size_t)test_array_bytes(a)) == 0;
    geodet_array_free(&host_a);
    geodet_array_free(&host_b);
    return same;
}

geodet_array test_rows(const geodet_array *array, int64_t row, int64_t rows) {
    geodet_array view = *array;
    view.data = (char *)array->data + row * array->shape[1] * geodet_dtype_bytes(array->dtype);
    view.shape[0] = rows;
    return view;
}

static bool is_single(const geodet_array *array) {
    return array->dtype == GEODET_FLOAT32 || array->dtype == GEODET_COMPLEX64;
}

static int64_t count_reals(const geodet_array *array) {
    return test_array_bytes(array) / (is_single(array) ? 4 : 8);
}

double test_real_at(const geodet_array *array, int64_t index) {
    return is_single(array) ? ((const float *)array->data)[index]
                            : ((const double *)array->data)[index];
}

double test_relative_distance(const geodet_array *a, const geodet_array *b) {
    EXPECT(count_reals(a) == count_reals(b));
    double error = 0;
    double norm = 0;
    for (int64_t i = 0; i < count_reals(a); i++) {
        error += pow(test_real_at(a, i) - test_real_at(b, i), 2);
        norm += pow(test_real_at(b, i), 2);
    }
    return sqrt(error / norm);
}

geodet_sht_options test_sht_options(int64_t lmax, geodet_dtype precision) {
    geodet_sht_options options;
    geodet_sht_options_init(&options, sizeof options);
    options.lmax = lmax;
    options.precision = precision;
    return options;
}

geodet_context *test_gpu_context(void) {
    const geodet_context_options choice = {sizeof choice, "cuda:0", 0};
    geodet_context *context = NULL;
    if (geodet_context_create(&choice, &context) != GEODET_OK)
        test_skip(geodet_last_error());
    return context;
}

geodet_context *test_named_context(const char *backend) {
    geodet_context_options choice;
    geodet_context_options_init(&choice, sizeof choice);
    choice.backend = backend;
    geodet_context *context = NULL;
    EXPECT_OK(geodet_context_create(&choice, &context));
    return context;
}

geodet_sht_info test_plan_info(const geodet_sht *plan) {
    geodet_sht_info info;
    geodet_sht_info_init(&info, sizeof info);
    EXPECT_OK(geodet_sht_describe(plan, &info));
    return info;
}

geodet_status test_try_plan(const char *backend, int32_t device, int64_t nside, geodet_order order,
                            const geodet_sht_options *options, const geodet_call *call) {
    const geodet_context_options choice = {sizeof choice, backend, -1};
    geodet_context *context = NULL;
    geodet_grid *grid = NULL;
    geodet_sht *plan = NULL;
    EXPECT_OK(geodet_grid_create_healpix(nside, order, &grid));
    geodet_status status = geodet_context_create(&choice, &context);
    if (status == GEODET_OK)
        status = geodet_sht_create(context, grid, device, options, call, &plan);
    EXPECT((plan != NULL) == (status == GEODET_OK));
    geodet_sht_destroy(plan);
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    return status;
}

geodet_sht *test_plan(const char *backend, int32_t device, int64_t nside,
                      const geodet_sht_options *options) {
    return test_plan_in_order(backend, device, nside, GEODET_ORDER_RING, options);
}

geodet_sht *test_plan_in_order(const char *backend, int32_t device, int64_t nside,
                               geodet_order order, const geodet_sht_options *options) {
    geodet_context *context = test_named_context(backend);
    geodet_grid *grid = NULL;
    geodet_sht *plan = NULL;
    EXPECT_OK(geodet_grid_create_healpix(nside, order, &grid));
    EXPECT_OK(geodet_sht_create(context, grid, device, options, NULL, &plan));
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    return plan;
}
