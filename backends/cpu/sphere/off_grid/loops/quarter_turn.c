/* Each lane has one column k of Wigner's matrix at a right angle, and runs down it from m = l. It
 * starts from any size, and the column's norm, which is 1, gives the scale at the end. */
#include "vectors.h"

#include <math.h>

enum { VECTORS = LANES > 4 ? 4 : 2, ORDERS = VECTORS * LANES };

typedef int64_t mask __attribute__((vector_size(VECTOR_BYTES)));

/* Even vectors have even k. */
typedef struct columns {
    vector k, value, before, norm;
    vector sums[2];
} columns;

INLINE void shrink_large(columns *own) {
    const vector one = (vector){0} + 1;
    const mask large = own->norm > 0x1p200;
    const vector scale = (vector)((large & (mask)(one * 0x1p-100)) | (~large & (mask)one));
    own->value *= scale;
    own->before *= scale;
    own->norm *= scale * scale;
    own->sums[0] *= scale;
    own->sums[1] *= scale;
}

INLINE int64_t order_of(int64_t first, int v, int lane) {
    return first + 2 * ((int64_t)(v / 2) * LANES + lane) + v % 2;
}

void OF_PATH(quarter_turn)(const rotation_step *steps, int64_t l, double (*sums)[2]) {
    for (int64_t first = 0; first <= l; first += ORDERS) {
        columns all[VECTORS] = {0};
        UNROLLED
        for (int v = 0; v < VECTORS; v++) {
            vector k = {0};
            for (int lane = 0; lane < LANES; lane++)
                k[lane] = (double)least(order_of(first, v, lane), l);
            all[v].k = k;
            all[v].value += (l + v) % 2 ? -1 : 1;
        }
        for (const rotation_step *step = steps; step <= steps + l; step += ROTATION_STEPS) {
            UNROLLED
            for (int s = 0; s < ROTATION_STEPS; s++) {
                UNROLLED
                for (int v = 0; v < VECTORS; v++) {
                    columns *own = &all[v];
                    const vector value = own->value;
                    own->sums[(s + v) % 2] += value * step[s].parts[(s + v) % 2];
                    own->norm += value * value;
                    own->value = own->k * step[s].gain * value - step[s].loss * own->before;
                    own->before = value;
                }
            }
            UNROLLED
            for (int v = 0; v < VECTORS; v++)
                shrink_large(&all[v]);
        }
        UNROLLED
        for (int v = 0; v < VECTORS; v++) {
            const columns own = all[v];
            for (int lane = 0; lane < LANES; lane++)
                for (int part = 0; part < 2; part++)
                    sums[order_of(first, v, lane)][part] =
                        own.sums[part][lane] * sqrt(2 / own.norm[lane]);
        }
    }
}
