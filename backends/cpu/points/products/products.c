#include "products.h"

#ifdef __SSE__
#include <immintrin.h>
#endif

#define UNROLLED _Pragma("GCC unroll 16")
#define OF_PATH(path) SCORER_OF(path)

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));

/* Two vectors for each of so many queries leave a few registers free. */
enum { LANES = VECTOR_BYTES / 4, QUERIES_AT_ONCE = VECTOR_BYTES == 64 ? 12 : 6 };

static inline uint32_t lanes_up_to(floats scores, float cut) {
#if VECTOR_BYTES == 64
    return _mm512_cmp_ps_mask(scores, _mm512_set1_ps(cut), _CMP_LE_OQ);
#elif VECTOR_BYTES == 32
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(scores, _mm256_set1_ps(cut), _CMP_LE_OQ));
#elif defined __SSE__
    return (uint32_t)_mm_movemask_ps(_mm_cmple_ps(scores, _mm_set1_ps(cut)));
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (uint32_t)(scores[lane] <= cut) << lane;
    return bits;
#endif
}

uint32_t OF_PATH(PATH)(const float *panel, const float *tile, int dims, const float *cuts,
                       tile_scores *result) {
    uint32_t any = 0;
    for (int first = 0; first < TILE_QUERIES; first += QUERIES_AT_ONCE) {
        for (int slot = 0; slot < PANEL_ROWS; slot += 2 * LANES) {
            const floats *rows = (const floats *)(panel + slot);
            const floats *starts = rows + (int64_t)dims * (PANEL_ROWS / LANES);
            floats sums[QUERIES_AT_ONCE][2];
            UNROLLED for (int query = 0; query < QUERIES_AT_ONCE; query++) {
                sums[query][0] = starts[0];
                sums[query][1] = starts[1];
            }
            for (const float *factors = tile + first; rows < starts;
                 rows += PANEL_ROWS / LANES, factors += TILE_QUERIES) {
                UNROLLED for (int query = 0; query < QUERIES_AT_ONCE; query++) {
                    sums[query][0] += rows[0] * factors[query];
                    sums[query][1] += rows[1] * factors[query];
                }
            }
            UNROLLED for (int query = 0; query < QUERIES_AT_ONCE; query++) {
                const int at = first + query;
                floats *scores = (floats *)&result->scores[at][slot];
                scores[0] = sums[query][0];
                scores[1] = sums[query][1];
                const uint32_t passed = lanes_up_to(sums[query][0], cuts[at]) |
                                        lanes_up_to(sums[query][1], cuts[at]) << LANES;
                result->passed[at] = (slot > 0 ? result->passed[at] : 0) | passed << slot;
                any |= (uint32_t)(passed != 0) << at;
            }
        }
    }
    return any;
}
