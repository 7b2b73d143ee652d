/* Judges results that the caller brings. */
#include "compare.h"
#include "numbers.h"
#include "runtime/sized.h"

#include <string.h>

static const geodet_comparison default_comparison = {0};

void geodet_comparison_init(geodet_comparison *comparison, size_t size) {
    sized_init(comparison, size, &default_comparison, sizeof default_comparison);
}

static long double given_floor(const void *floors, int64_t item) {
    return floors ? ((const double *)floors)[item] : 0;
}

/* `stacked` axes come before those of `expected`. */
static geodet_status expect_like(const geodet_array *array, const char *name, geodet_dtype dtype,
                                 int64_t stacked, const geodet_array *expected, spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(array, name, &bytes, error));
    if (array->device != GEODET_HOST)
        return FAIL_ARGUMENT(error, "%s is on cuda:%d, expected the host", name, array->device);
    SPI_TRY(array_expect_dtype(array, name, dtype, error));
    shape wanted = {0};
    if (stacked)
        wanted = shape_with(wanted, array->ndim ? array->shape[0] : 1);
    for (int64_t axis = 0; axis < expected->ndim; axis++)
        wanted = shape_with(wanted, expected->shape[axis]);
    return array_expect_shape(array, name, &wanted, error);
}

static geodet_status check_rule(const geodet_comparison *given, geodet_contract *contract,
                                spi_error *error) {
    SPI_TRY(sized_read(contract, sizeof *contract, given->contract, "contract", error));
    if (!(contract->norm_bound >= 0 && contract->element_bound >= 0))
        return FAIL_ARGUMENT(error, "the contract's bounds are %g and %g, expected 0 or more",
                             contract->norm_bound, contract->element_bound);
    if (given->contract)
        SPI_TRY(dtype_expect_precision(dtype_real(given->expected->dtype), "expected", error));
    if (given->contract && given->terms)
        return FAIL_ARGUMENT(error, "there is both a contract and terms, expected one at most");
    if ((unsigned)given->reduction > GEODET_REDUCTION_MAX)
        return FAIL_ARGUMENT(error, "reduction is %d, expected a geodet_reduction",
                             (int)given->reduction);
    if ((unsigned)given->mode > (given->terms ? GEODET_MODE_FAST : GEODET_MODE_EXACT))
        return FAIL_ARGUMENT(error,
                             "mode is %d, expected the exact one, or the fast one with terms",
                             (int)given->mode);
    return GEODET_OK;
}

static geodet_status compare(const geodet_comparison *comparison, geodet_report *report,
                             spi_error *error) {
    REQUIRE(comparison);
    SPI_TRY(sized_check(report, "report", error));
    geodet_comparison given = default_comparison;
    SPI_TRY(sized_read(&given, sizeof given, comparison, "comparison", error));
    const geodet_array *expected = given.expected;
    int64_t numbers = 0;
    SPI_TRY(numbers_check(expected, "expected", &numbers, error));
    const geodet_dtype dtype = expected->dtype;
    comparison_rule rule = {.items = expected->ndim ? expected->shape[0] : 1,
                            .norm_floor = given_floor,
                            .user = given.norm_floors,
                            .terms = given.terms,
                            .reduction = given.reduction,
                            .forgives_rounding = given.mode == GEODET_MODE_FAST};
    SPI_TRY(check_rule(&given, &rule.contract, error));
    SPI_TRY(expect_like(given.first_run, "first_run", dtype, 0, expected, error));
    if (given.second_run)
        SPI_TRY(expect_like(given.second_run, "second_run", dtype, 0, expected, error));
    if (given.terms)
        SPI_TRY(expect_like(given.terms, "terms", dtype, 1, expected, error));
    result_pair pair = {expected->data, given.first_run->data,
                        dtype,          dtype_real(dtype) == dtype ? numbers : numbers / 2,
                        &rule,          NULL};
    if (given.mismatches) {
        SPI_TRY(expect_like(given.mismatches, "mismatches", GEODET_BOOL, 0, expected, error));
        pair.marks = given.mismatches->data;
        if (pair.elements)
            memset(pair.marks, 0, (size_t)pair.elements);
    }
    const geodet_report ours = compare_runs(pair, given.second_run ? given.second_run->data : NULL);
    sized_write(report, &ours, sizeof ours);
    return GEODET_OK;
}

geodet_status geodet_compare(const geodet_comparison *comparison, geodet_report *report) {
    RETURN_PUBLISHED(compare, comparison, report);
}
