/* Between the caller's arrays, which go field by field, and vectors across the fields. */
#include "lanes.h"

#include <string.h>

#define ZIP_2(i) (i), (i) + LANES
#define ZIP_4(i) ZIP_2(i), ZIP_2((i) + 1)
#define ZIP_8(i) ZIP_4(i), ZIP_4((i) + 2)
#define ZIP_16(i) ZIP_8(i), ZIP_8((i) + 4)
#if LANES == 16
#define ZIP_FROM ZIP_16
#elif LANES == 8
#define ZIP_FROM ZIP_8
#else
#define ZIP_FROM ZIP_4
#endif

/* Elements of a and b in turn, from the given one of each. */
#ifdef __clang__
#define ZIP(a, b, first) __builtin_shufflevector(a, b, ZIP_FROM(first))
#else
#if LANE_BITS == 32
typedef int32_t indices __attribute__((vector_size(VECTOR_BYTES)));
#else
typedef int64_t indices __attribute__((vector_size(VECTOR_BYTES)));
#endif
#define ZIP(a, b, first) __builtin_shuffle(a, b, (indices){ZIP_FROM(first)})
#endif

INLINE void transpose(lane *rows) {
    UNROLLED for (int round = 0; round < __builtin_ctz(LANES); round++) {
        lane zipped[LANES];
        UNROLLED for (int64_t i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = ZIP(rows[i], rows[i + LANES / 2], 0);
            zipped[2 * i + 1] = ZIP(rows[i], rows[i + LANES / 2], LANES / 2);
        }
        UNROLLED for (int i = 0; i < LANES; i++) rows[i] = zipped[i];
    }
}

/* In squares, of which the last may overlap the one before. */
void lanes_read(const field_group *group, strip from, lane *to, int step) {
    const real *source = (const real *)group->job->input + from.first;
    const int fields = group->fields;
    if (from.count < LANES) {
        for (int64_t i = 0; i < from.count; i++)
            for (int field = 0; field < LANES; field++)
                to[i * step][field] = field < fields ? source[field * from.pitch + i] : 0;
        return;
    }
    for (int64_t next = 0; next < from.count; next += LANES) {
        const int64_t at = least(next, from.count - LANES);
        lane square[LANES];
        UNROLLED for (int field = 0; field < LANES; field++) {
            lane row = {0};
            if (field < fields)
                memcpy(&row, source + field * from.pitch + at, sizeof row);
            square[field] = row;
        }
        transpose(square);
        UNROLLED for (int i = 0; i < LANES; i++) to[(at + i) * step] = square[i];
    }
}

void lanes_write(const field_group *group, strip to, const lane *from, int step) {
    real *target = (real *)group->job->output + to.first;
    const int fields = group->fields;
    if (to.count < LANES) {
        for (int field = 0; field < fields; field++)
            for (int64_t i = 0; i < to.count; i++)
                target[field * to.pitch + i] = from[i * step][field];
        return;
    }
    for (int64_t next = 0; next < to.count; next += LANES) {
        const int64_t at = least(next, to.count - LANES);
        lane square[LANES];
        UNROLLED for (int i = 0; i < LANES; i++) square[i] = from[(at + i) * step];
        transpose(square);
        UNROLLED for (int field = 0; field < LANES; field++) {
            const lane row = square[field];
            if (field < fields)
                memcpy(target + field * to.pitch + at, &row, sizeof row);
        }
    }
}
