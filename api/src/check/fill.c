/* Inputs for differential tests. */
#include "numbers.h"
#include "runtime/hash.h"

#include <geodet/check.h>

#include <string.h>

static const uint64_t STEP = 0x9e3779b97f4a7c15U;

/* SplitMix64's finaliser, which keeps 0. */
static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static uint64_t seed_of(const char *name, int32_t rank) {
    return hash_text(name) ^ mix((uint64_t)rank);
}

/* Truncates, and flushes what would be subnormal. The value must not overflow. */
static uint64_t encode(double value, number_format format) {
    if (format.fraction_bits == 0)
        return (uint64_t)value;
    uint64_t wide = 0;
    memcpy(&wide, &value, sizeof wide);
    const uint64_t sign = wide >> 63 ? format_sign(format) : 0;
    const uint64_t size = wide << 1 >> 1;
    const uint64_t shift = (uint64_t)(1023 - format_bias(format));
    return size >> 52 <= shift ? sign
                               : sign | (size - (shift << 52)) >> (52 - format.fraction_bits);
}

static uint64_t seeded(uint64_t random, number_format format) {
    if (format.fraction_bits == 0)
        return random;
    return encode((double)(int64_t)(random >> 11) * 0x1p-52 - 1, format);
}

static uint64_t special(uint64_t random, number_format format) {
    const uint64_t sign = format_sign(format);
    const uint64_t choice = random >> 2 & 7;
    if (format.fraction_bits == 0) {
        const uint64_t sizes[] = {0, 1, sign - 1, sign};
        return random & 2 ? -sizes[choice % 4] : sizes[choice % 4];
    }
    const uint64_t normal = (uint64_t)1 << format.fraction_bits;
    const uint64_t infinity = sign - normal;
    const uint64_t payload = (random >> 8 & (normal - 1)) | 1;
    const uint64_t sizes[] = {0, 0, 1, payload, normal, infinity - 1, infinity, infinity | payload};
    return (random & 2 ? sign : 0) | sizes[choice];
}

static uint64_t random_at(uint64_t seed, int64_t index) {
    return mix(seed + (uint64_t)(index + 1) * STEP);
}

static uint64_t number_at(geodet_fill fill, uint64_t seed, int64_t index, number_format format) {
    const uint64_t random = random_at(seed, index);
    /* By position alone, so that special values meet each other at any number of ranks. */
    if (fill == GEODET_FILL_SPECIAL && mix((uint64_t)index * STEP) & 1)
        return special(random, format);
    return seeded(random, format);
}

/* Benchmarks fill billions of these, and a constant format makes that several times as fast. */
static bool fill_seeded_reals(const geodet_array *array, int64_t count, uint64_t seed) {
    const geodet_dtype real = dtype_real(array->dtype);
    for (int64_t i = 0; real == GEODET_FLOAT32 && i < count; i++)
        ((uint32_t *)array->data)[i] =
            (uint32_t)seeded(random_at(seed, i), (number_format){32, 23});
    for (int64_t i = 0; real == GEODET_FLOAT64 && i < count; i++)
        ((uint64_t *)array->data)[i] = seeded(random_at(seed, i), (number_format){64, 52});
    return real == GEODET_FLOAT32 || real == GEODET_FLOAT64;
}

static geodet_status fill_array(const geodet_array *array, geodet_fill fill, const char *name,
                                int32_t rank, spi_error *error) {
    int64_t count = 0;
    SPI_TRY(numbers_check(array, "array", &count, error));
    REQUIRE(name);
    if ((unsigned)fill > GEODET_FILL_SECOND_POISON)
        return FAIL_ARGUMENT(error, "fill is %d, expected a geodet_fill", (int)fill);
    if (rank < 0 || rank > UINT16_MAX)
        return FAIL_ARGUMENT(error, "rank is %d, expected 0 to %d", rank, UINT16_MAX);
    const number_format format = format_of(array->dtype);
    const uint64_t seed = seed_of(name, rank);
    if (fill == GEODET_FILL_SEEDED && fill_seeded_reals(array, count, seed))
        return GEODET_OK;
    const uint64_t constant = fill == GEODET_FILL_RANK
                                  ? encode(rank, format)
                                  : poison_bits(fill == GEODET_FILL_SECOND_POISON, format);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits =
            fill >= GEODET_FILL_RANK ? constant : number_at(fill, seed, i, format);
        if (format.bits == 16)
            ((uint16_t *)array->data)[i] = (uint16_t)bits;
        else if (format.bits == 32)
            ((uint32_t *)array->data)[i] = (uint32_t)bits;
        else
            ((uint64_t *)array->data)[i] = bits;
    }
    return GEODET_OK;
}

geodet_status geodet_array_fill(const geodet_array *array, geodet_fill fill, const char *name,
                                int32_t rank) {
    RETURN_PUBLISHED(fill_array, array, fill, name, rank);
}
