/* Assertions and arrays for the C tests. A failed assertion ends the test program. */
#ifndef GEODET_TEST_SUPPORT_H
#define GEODET_TEST_SUPPORT_H

#include <geodet/geodet.h>

#include <stdbool.h>
#include <sys/types.h>

#define EXPECT(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, "%s", #condition))
#define EXPECT_OK(call) test_expect_status(__FILE__, __LINE__, (call), GEODET_OK, "")
/* The message must contain `words`. */
#define EXPECT_ERROR(call, status, words)                                                          \
    test_expect_status(__FILE__, __LINE__, (call), (status), (words))
#define EXPECT_AT_MOST(value, bound) test_expect_at_most(__FILE__, __LINE__, (value), (bound))

_Noreturn void test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void test_skip(const char *reason);
/* Skips the test unless GPU 0, or its stand-in, is there with that much memory. */
void test_require_gpu(int64_t bytes);
/* Waits for a forked child, and gives its exit status; -1 if a signal ended it. */
int test_wait_for(pid_t child);
/* The column of /proc/self/statm, in bytes: 0 is what is mapped, and 1 what is resident. */
int64_t test_process_bytes(int column);
void test_expect_status(const char *file, int line, geodet_status actual, geodet_status expected,
                        const char *words);
void test_expect_at_most(const char *file, int line, double value, double bound);

/* New, unwritten, of shape [batch, length]. */
geodet_array test_array(geodet_dtype dtype, int32_t device, int64_t batch, int64_t length);
/* The same, filled with numbers in [-1, 1), or with bools that are mostly true. */
geodet_array test_random_array(geodet_dtype dtype, int32_t device, int64_t batch, int64_t length,
                               uint64_t seed);
geodet_array test_copy_to(int32_t device, const geodet_array *source);
int64_t test_array_bytes(const geodet_array *array);
/* The arrays may be on any devices. */
bool test_same_bits(const geodet_array *a, const geodet_array *b);

/* Row `row` of an array of shape [batch, length], and the `rows - 1` after it. Not a copy. */
geodet_array test_rows(const geodet_array *array, int64_t row, int64_t rows);
/* Real number `index` of a host array, real or complex. */
double test_real_at(const geodet_array *array, int64_t index);
/* |a - b| / |b| in the L2 norm, for host arrays of any precisions. */
double test_relative_distance(const geodet_array *a, const geodet_array *b);

/* The default options, but for lmax and the precision. */
geodet_sht_options test_sht_options(int64_t lmax, geodet_dtype precision);
geodet_context *test_named_context(const char *backend);

/* On the first GPU. Skips the test if that cannot start. */
geodet_context *test_gpu_context(void);

geodet_sht_info test_plan_info(const geodet_sht *plan);

/* What making a context and a HEALPix plan gives. Options and the call may be null. */
geodet_status test_try_plan(const char *backend, int32_t device, int64_t nside, geodet_order order,
                            const geodet_sht_options *options, const geodet_call *call);

/* A RING plan whose context and grid are already destroyed. Options may be null. */
geodet_sht *test_plan(const char *backend, int32_t device, int64_t nside,
                      const geodet_sht_options *options);
geodet_sht *test_plan_in_order(const char *backend, int32_t device, int64_t nside,
                               geodet_order order, const geodet_sht_options *options);

#endif
