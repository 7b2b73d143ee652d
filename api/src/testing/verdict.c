/* Judges results that the caller brings. */
#include "compare.h"
#include "numbers.h"
#include "sized.h"

#include <string.h>

static const geodet_comparison default_comparison = {0};

void geodet_comparison_init(geodet_comparison *comparison, size_t size) {
    sized_init(comparison, size, &default_comparison, sizeof default_comparison);
}

typedef struct hearing {
    geodet_comparison given;
    geodet_contract contract;
    number_format format;
    int64_t count; /* of real numbers or integers in a result */
    int64_t parts; /* of them in an element */
    uint8_t *marks;
} hearing;

/* What another order of a reduction may change: ranks * epsilon * sum(|x|), for a sum. */
static long double slack_at(const void *user, int64_t index) {
    const hearing *it = user;
    const geodet_comparison *given = &it->given;
    if (it->format.fraction_bits == 0 || given->reduction > GEODET_REDUCTION_MEAN)
        return 0;
    const int64_t ranks = given->terms->shape[0];
    long double sum = 0;
    for (int64_t rank = 0; rank < ranks; rank++)
        sum += fabsl(number_of(given->terms->data, it->format, rank * it->count + index));
    return ldexpl(given->reduction == GEODET_REDUCTION_SUM ? sum * ranks : sum,
                  -it->format.fraction_bits);
}

static bool same_bits(const hearing *it, const geodet_array *a, const geodet_array *b) {
    return it->count == 0 || !memcmp(a->data, b->data, (size_t)(it->count * it->format.bits / 8));
}

static long double given_floor(const void *user, int64_t item) {
    const double *floors = ((const hearing *)user)->given.norm_floors;
    return floors ? floors[item] : 0;
}

static geodet_report compare_run(const hearing *it, const geodet_array *run) {
    const result_pair pair = {.expected = it->given.expected->data,
                              .actual = run->data,
                              .dtype = run->dtype,
                              .elements = it->count / it->parts,
                              .items = run->ndim ? run->shape[0] : 1,
                              .norm_floor = given_floor,
                              .slack = it->given.terms ? slack_at : NULL,
                              .user = it,
                              .marks = it->marks};
    if (it->contract.norm_bound == 0 || it->count == 0)
        return compare_exact(&pair, it->given.mode == GEODET_MODE_FAST);
    return compare_bounded(&pair, it->contract);
}

/* A result that equals the poison by chance does so in both runs. */
static bool left_poison(const hearing *it) {
    const uint64_t poison = poison_bits(true, it->format);
    for (int64_t i = 0; i < it->count; i++)
        if (bits_at(it->given.second_run->data, it->format, i) == poison &&
            bits_at(it->given.first_run->data, it->format, i) != poison)
            return true;
    return false;
}

static geodet_report judge(const hearing *it) {
    const geodet_comparison *given = &it->given;
    geodet_report report = compare_run(it, given->first_run);
    if (!given->second_run || same_bits(it, given->first_run, given->second_run))
        return report;
    const geodet_report second = compare_run(it, given->second_run);
    if (second.verdict > report.verdict)
        report = second;
    if (report.verdict == GEODET_VERDICT_PASS && given->mode == GEODET_MODE_EXACT)
        report.verdict = GEODET_VERDICT_UNSTABLE;
    if (left_poison(it))
        report.verdict = GEODET_VERDICT_UNWRITTEN;
    return report;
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

static geodet_status check_rule(hearing *it, spi_error *error) {
    const geodet_comparison *given = &it->given;
    SPI_TRY(sized_read(&it->contract, sizeof it->contract, given->contract, "contract", error));
    if (!(it->contract.norm_bound >= 0 && it->contract.element_bound >= 0))
        return FAIL_ARGUMENT(error, "the contract's bounds are %g and %g, expected 0 or more",
                             it->contract.norm_bound, it->contract.element_bound);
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
    hearing it = {.given = default_comparison};
    SPI_TRY(sized_read(&it.given, sizeof it.given, comparison, "comparison", error));
    const geodet_array *expected = it.given.expected;
    SPI_TRY(numbers_check(expected, "expected", &it.count, error));
    const geodet_dtype dtype = expected->dtype;
    it.format = format_of(dtype);
    it.parts = dtype_real(dtype) == dtype ? 1 : 2;
    SPI_TRY(check_rule(&it, error));
    SPI_TRY(expect_like(it.given.first_run, "first_run", dtype, 0, expected, error));
    if (it.given.second_run)
        SPI_TRY(expect_like(it.given.second_run, "second_run", dtype, 0, expected, error));
    if (it.given.terms)
        SPI_TRY(expect_like(it.given.terms, "terms", dtype, 1, expected, error));
    if (it.given.mismatches) {
        SPI_TRY(expect_like(it.given.mismatches, "mismatches", GEODET_BOOL, 0, expected, error));
        it.marks = it.given.mismatches->data;
        if (it.count)
            memset(it.marks, 0, (size_t)(it.count / it.parts));
    }
    const geodet_report ours = judge(&it);
    sized_write(report, &ours, sizeof ours);
    return GEODET_OK;
}

geodet_status geodet_compare(const geodet_comparison *comparison, geodet_report *report) {
    spi_error error;
    return error_publish(__func__, compare(comparison, report, &error), &error);
}
