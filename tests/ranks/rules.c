/* Each rule of ranks.h, on values whose result is known, through geodet_tile_combine. */
#include "team.h"

#include <string.h>

#define SUM GEODET_REDUCTION_SUM
#define MEAN GEODET_REDUCTION_MEAN
#define MIN GEODET_REDUCTION_MIN
#define MAX GEODET_REDUCTION_MAX

static int32_t device;
static geodet_context *context;

/* Reduces the rows of a host array into its first. */
static void reduce_rows(const geodet_array *rows, geodet_reduction reduction) {
    geodet_array there = test_copy_to(device, rows);
    geodet_tile tiles[4];
    for (int64_t i = 0; i < rows->shape[0]; i++)
        tiles[i] = (geodet_tile){test_rows(&there, i, 1), rows->shape[1]};
    EXPECT_OK(geodet_tile_combine(context, tiles, rows->shape[0], &tiles[0], reduction, NULL));
    EXPECT_OK(geodet_array_copy(&there, rows, NULL));
    geodet_array_free(&there);
}

typedef struct rule {
    geodet_dtype dtype;
    geodet_reduction reduction;
    uint64_t result;
    int64_t count;
    uint64_t inputs[4];
} rule;

static const rule rules[] = {
    /* In rank order, 1e8 + 1 - 1e8 + 1 is 1; so is the same with 1e17 in float64. */
    {GEODET_FLOAT32, SUM, 0x3F800000, 4, {0x4CBEBC20, 0x3F800000, 0xCCBEBC20, 0x3F800000}},
    {GEODET_FLOAT64,
     SUM,
     0x3FF0000000000000,
     4,
     {0x4376345785D8A000, 0x3FF0000000000000, 0xC376345785D8A000, 0x3FF0000000000000}},
    /* One rounding: 256 + 1 + 1 + 1 is 260, and 2048 + 1 + 1 + 1 is 2052. */
    {GEODET_BFLOAT16, SUM, 0x4382, 4, {0x4380, 0x3F80, 0x3F80, 0x3F80}},
    {GEODET_FLOAT16, SUM, 0x6802, 4, {0x6800, 0x3C00, 0x3C00, 0x3C00}},
    /* In float32 and no wider: 2^24 + 1 - 2^24 is 0. */
    {GEODET_BFLOAT16, SUM, 0, 3, {0x4B80, 0x3F80, 0xCB80}},
    /* 65504 + 16 is the first to overflow. The mean comes before the rounding. */
    {GEODET_FLOAT16, SUM, 0x7C00, 2, {0x7BFF, 0x4C00}},
    {GEODET_FLOAT16, SUM, 0x7BFF, 2, {0x7BFF, 0x4BFF}},
    {GEODET_FLOAT16, MEAN, 0x7BFF, 3, {0x7BFF, 0x7BFF, 0x7BFF}},
    /* Infinity is no large number. */
    {GEODET_FLOAT16, SUM, 0x7C00, 2, {0x7C00, 0xFBFF}},
    /* The least normal number is twice the middle subnormal. */
    {GEODET_FLOAT16, SUM, 0x0400, 2, {0x0200, 0x0200}},
    {GEODET_FLOAT32, SUM, 2, 2, {1, 1}},
    /* 5 / 3, which 5 * (1 / 3) is not. */
    {GEODET_FLOAT32, MEAN, 0x3FD55555, 3, {0x40A00000, 0, 0}},
    {GEODET_FLOAT64, MEAN, 0x3FFAAAAAAAAAAAAB, 3, {0x4014000000000000, 0, 0}},
    {GEODET_FLOAT32, SUM, 0x80000000, 2, {0x80000000, 0x80000000}},
    {GEODET_INT32, SUM, 0x80000000, 2, {0x7FFFFFFF, 1}},
    {GEODET_INT64, SUM, 0x8000000000000000, 2, {INT64_MAX, 1}},
    {GEODET_INT32, MEAN, 0xFFFFFFFD, 2, {0xFFFFFFF9, 0}},
    {GEODET_INT32, MEAN, 0x7FFFFFFF, 2, {0x7FFFFFFF, 0x7FFFFFFF}},
    {GEODET_INT32, MEAN, 1700000000, 2, {1700000000, 1700000000}},
    {GEODET_INT64, MEAN, INT64_MAX - 1, 3, {INT64_MAX, INT64_MAX, INT64_MAX - 1}},
    {GEODET_INT64, MEAN, 1ULL << 63, 2, {1ULL << 63, 1ULL << 63}},
    {GEODET_INT64, MEAN, (uint64_t)-2, 3, {(uint64_t)-8, 0, 0}},
    {GEODET_INT32, MIN, 0xFFFFFFFE, 3, {1, 0xFFFFFFFE, 0xFFFFFFFF}},
    {GEODET_INT64, MAX, INT64_MAX, 3, {INT64_MAX - 1, INT64_MAX, (uint64_t)-1}},
};

static void expect_rule(rule it) {
    const size_t size = (size_t)geodet_dtype_bytes(it.dtype);
    geodet_array rows = test_array(it.dtype, GEODET_HOST, it.count, 1);
    for (size_t i = 0; i < (size_t)it.count; i++)
        memcpy((char *)rows.data + i * size, &it.inputs[i], size);
    reduce_rows(&rows, it.reduction);
    unsigned long long result = 0;
    memcpy(&result, rows.data, size);
    if (result != it.result)
        test_fail(__FILE__, __LINE__, "%s, reduction %d, from %llx: got %llx, expected %llx",
                  geodet_dtype_name(it.dtype), (int)it.reduction, (unsigned long long)it.inputs[0],
                  result, (unsigned long long)it.result);
    geodet_array_free(&rows);
}

static void nans_and_zeros(geodet_dtype dtype, uint64_t infinity, uint64_t nan) {
    const uint64_t sign = (uint64_t)1 << (8 * geodet_dtype_bytes(dtype) - 1);
    const uint64_t odd_nans[] = {infinity + 1, sign | (infinity + 1), sign | nan, sign - 1};
    for (geodet_reduction how = SUM; how <= MAX; how++)
        for (int i = 0; i < 4; i++) {
            expect_rule((rule){dtype, how, nan, 1, {odd_nans[i]}});
            for (int at = 0; at < 3; at++) {
                rule it = {dtype, how, nan, 3, {1, sign | 2, 3}};
                it.inputs[at] = odd_nans[i];
                expect_rule(it);
            }
        }
    expect_rule((rule){dtype, SUM, nan, 2, {infinity, sign | infinity}});
    expect_rule((rule){dtype, MIN, sign | infinity, 3, {infinity, sign | infinity, sign | 1}});
    expect_rule((rule){dtype, MAX, infinity, 3, {1, infinity, sign | infinity}});
    expect_rule((rule){dtype, MAX, sign | 1, 2, {sign | 2, sign | 1}});
    for (int first = 0; first < 2; first++) {
        expect_rule((rule){dtype, MIN, sign, 2, {first ? sign : 0, first ? 0 : sign}});
        expect_rule((rule){dtype, MAX, 0, 2, {first ? sign : 0, first ? 0 : sign}});
    }
}

/* Means of every value up to `last` and the next: halfway goes to the even one, and a third of the
 * way to the nearer. */
static void rounding_is_to_nearest_even(geodet_dtype dtype, int64_t last) {
    for (int64_t sign = 0; sign <= 0x8000; sign += 0x8000)
        for (int64_t thirds = 0; thirds < 3; thirds++) {
            const int64_t count = thirds ? 3 : 2;
            geodet_array rows = test_array(dtype, GEODET_HOST, count, last);
            uint16_t *bits = rows.data;
            for (int64_t row = 0; row < count; row++)
                for (int64_t i = 0; i < last; i++)
                    bits[row * last + i] = (uint16_t)(sign + i + (row < (thirds ? thirds : 1)));
            reduce_rows(&rows, MEAN);
            for (int64_t i = 0; i < last; i++)
                EXPECT(bits[i] == sign + i + (thirds ? thirds - 1 : i % 2));
            geodet_array_free(&rows);
        }
}

static void contracts(void) {
    geodet_contract it;
    geodet_contract_init(&it, sizeof it);
    EXPECT_OK(
        geodet_contract_describe(GEODET_OPERATION_FAST_TILE_REDUCTION, GEODET_FLOAT16, 8, &it));
    EXPECT(it.element_bound == 0x1p-7);
    EXPECT_OK(geodet_contract_describe(GEODET_OPERATION_TILE_REDUCTION, GEODET_BFLOAT16, 8, &it));
    EXPECT(it.element_bound == 0 && it.norm_bound == 0);
    EXPECT_ERROR(geodet_contract_describe(GEODET_OPERATION_TILE_REDUCTION, GEODET_BOOL, 8, &it),
                 GEODET_ERROR_ARGUMENT, "real or integer");
}

static bool share_an_element(int start, int stride, int other_start, int other_stride) {
    for (int i = 0; i < 6; i++)
        for (int j = 0; j < 6; j++)
            if (start + i / 2 * stride + i % 2 == other_start + j / 2 * other_stride + j % 2)
                return true;
    return false;
}

/* Windows of 3 x 2, at every distance and several strides. */
static void overlap_is_by_element(void) {
    matrix all = matrix_create(GEODET_INT32, device, (extent){1, 64}, 0, GEODET_FILL_SEEDED, 0, 0);
    int32_t *data = all.whole.data;
    for (int stride = 2; stride < 8; stride++)
        for (int other = 2; other < 8; other++)
            for (int start = 0; start < 40; start++) {
                const geodet_tile tile = {{data + 20, GEODET_INT32, device, 2, {3, 2}}, stride};
                const geodet_tile out = {{data + start, GEODET_INT32, device, 2, {3, 2}}, other};
                const geodet_status status =
                    geodet_tile_combine(context, &tile, 1, &out, SUM, NULL);
                if (share_an_element(20, stride, start, other) && (start != 20 || stride != other))
                    EXPECT_ERROR(status, GEODET_ERROR_ARGUMENT, "out overlaps tiles[0]");
                else
                    EXPECT_OK(status);
            }
    geodet_array_free(&all.whole);
}

int main(int argc, char **argv) {
    device = test_device(argc, argv);
    context = test_named_context("auto");
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        expect_rule(rules[i]);
    nans_and_zeros(GEODET_FLOAT16, 0x7C00, 0x7E00);
    nans_and_zeros(GEODET_BFLOAT16, 0x7F80, 0x7FC0);
    nans_and_zeros(GEODET_FLOAT32, 0x7F800000, 0x7FC00000);
    nans_and_zeros(GEODET_FLOAT64, 0x7FF0000000000000, 0x7FF8000000000000);
    rounding_is_to_nearest_even(GEODET_FLOAT16, 0x7BFF);
    rounding_is_to_nearest_even(GEODET_BFLOAT16, 0x7E7F); /* three of the next would overflow */
    contracts();
    overlap_is_by_element();
    geodet_context_destroy(context);
    return 0;
}
