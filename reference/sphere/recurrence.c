/* With x = cos(theta), the textbook recurrence is
 *
 *     lambda(l) = (alpha x - offset) lambda(l - 1) - beta lambda(l - 2).
 *
 * Near a pole its terms almost cancel, and x has lost most of theta's digits. There we use
 * Reinsch's form of it, in v = 1 - x and the difference d(l) = lambda(l) - ratio lambda(l - 1),
 * where `ratio` is the limit of lambda(l) / lambda(l - 1) at the pole:
 *
 *     d(l) = gamma d(l - 1) - alpha v lambda(l - 1),    lambda(l) = ratio lambda(l - 1) + d(l).
 *
 * Both start from a multiple of a power of sin(theta). That can be far too small for a double
 * and still grow to order 1, so a lane's true value is value * 2^(-600 * scale). */
#include "recurrence.h"

#include <math.h>
#include <string.h>

/* A tile multiplies a value by less than 2^400, so a lane that enters one with a scale above 0 and
 * a value of at most 1 stays below 2^-200, and one that enters unscaled never underflows. */
static const double scale_unit = 0x1p-600;

static bool is_polar(const spi_ring_pair *pair) {
    return pair->versine < pair->cosine;
}

ring_block ring_block_at(const spi_sht_problem *problem, int64_t first) {
    const spi_ring_pair *pairs = problem->pairs + first;
    ring_block block = {.first = first, .count = 1, .polar = is_polar(pairs)};
    while (block.count < LANES && first + block.count < problem->pair_count &&
           is_polar(&pairs[block.count]) == block.polar)
        block.count++;
    for (int lane = 0; lane < block.count; lane++) {
        block.argument[lane] = block.polar ? pairs[lane].versine : pairs[lane].cosine;
        /* The m-th power of a sine rounded to a double would be off by m roundings. */
        const long double argument = block.argument[lane];
        block.sine[lane] = sqrtl(block.polar ? argument * (2 - argument) : 1 - argument * argument);
    }
    return block;
}

void recurrence_sectoral(int64_t last, long double *sectoral) {
    long double square = 1 / (4 * M_PIl);
    for (int64_t l = 0; l <= last; l++) {
        sectoral[l] = sqrtl(square);
        square *= (long double)(2 * l + 3) / (2 * l + 2);
    }
}

/* In long double, because a double's square root just above 2 rounds down more often than up, and
 * over thousands of degrees that adds up. */
void recurrence_steps(wigner of, int64_t lmax, recurrence_step *steps) {
    const int64_t high = of.m > of.n ? of.m : of.n;
    const int64_t low = of.m + of.n - high;
    const int64_t first = first_degree(of);
    long double last_alpha = 0;
    for (int64_t l = first + 1; l <= lmax + 1; l++) {
        const long double alpha =
            l * sqrtl((long double)(4 * l * l - 1) / (l * l - high * high) / (l * l - low * low));
        const long double share = alpha / (l * (2 * l - 1));
        const bool starts = l == first + 1;
        steps[l - first - 1] = (recurrence_step){
            .alpha = (double)alpha,
            .offset = l == 1 ? 0 : (double)(alpha * (high * low) / (l * (l - 1))),
            .beta = starts ? 0 : (double)(alpha / last_alpha),
            .ratio = (double)(share * ((l + high) * (l - low))),
            .gamma = starts ? 0 : (double)(share * ((l - 1 - high) * (l - 1 + low)) * l / (l - 1))};
        last_alpha = alpha;
    }
}

typedef struct scaled {
    long double value;
    int64_t scale;
} scaled;

static scaled times(scaled a, scaled b) {
    const scaled product = {a.value * b.value, a.scale + b.scale};
    if (product.value < scale_unit)
        return (scaled){product.value / scale_unit, product.scale + 1};
    return product;
}

static scaled power(long double base, int64_t exponent) {
    scaled result = {1, 0};
    for (scaled square = {base, 0}; exponent > 0; exponent /= 2, square = times(square, square))
        if (exponent % 2)
            result = times(result, square);
    return result;
}

/* With j the larger of m and |n| and k the smaller, d(j, m, n) is
 * sqrt(binomial(2 j, j + k)) / 2^j sin(theta)^(j - k) (1 +- x)^k, with the sign of n, and is
 * negated if m - n is positive and odd. */
void recurrence_start(recurrence *state, const ring_block *block, wigner of,
                      const long double *sectoral, const recurrence_step *steps) {
    *state = (recurrence){.block = block, .step = steps, .hidden = block->count};
    const int64_t j = first_degree(of);
    const int64_t k = of.m + (of.n < 0 ? -of.n : of.n) - j;
    long double factor = of.m > of.n && (of.m - of.n) % 2 ? -sectoral[j] : sectoral[j];
    for (int64_t i = 1; i <= k; i++)
        factor *= sqrtl((long double)(j + 1 - i) / (j + i));
    for (int lane = 0; lane < block->count; lane++) {
        const long double argument = block->argument[lane];
        const long double versine = block->polar ? argument : 1 - argument;
        const scaled start =
            times(power(block->sine[lane], j - k), power(of.n < 0 ? versine : 2 - versine, k));
        state->value[lane] = (double)(factor * start.value);
        state->scale[lane] = start.scale;
    }
}

FOR_EACH_VECTOR_WIDTH
static void advance(recurrence *restrict state, int degrees, tile *restrict next) {
    const double *shown = state->shown;
    double argument[LANES];
    double value[LANES];
    double other[LANES];
    memcpy(argument, state->block->argument, sizeof argument);
    memcpy(value, state->value, sizeof value);
    memcpy(other, state->other, sizeof other);
    if (state->block->polar) {
        for (int i = 0; i < degrees; i++) {
            const recurrence_step step = state->step[i];
            for (int lane = 0; lane < LANES; lane++) {
                next->lambda[i][lane] = shown[lane] * value[lane];
                other[lane] = step.gamma * other[lane] - step.alpha * argument[lane] * value[lane];
                value[lane] = step.ratio * value[lane] + other[lane];
            }
        }
    } else {
        for (int i = 0; i < degrees; i++) {
            const recurrence_step step = state->step[i];
            for (int lane = 0; lane < LANES; lane++) {
                const double last = value[lane];
                next->lambda[i][lane] = shown[lane] * last;
                value[lane] =
                    (step.alpha * argument[lane] - step.offset) * last - step.beta * other[lane];
                other[lane] = last;
            }
        }
    }
    memcpy(state->value, value, sizeof value);
    memcpy(state->other, other, sizeof other);
    state->step += degrees;
}

static void rescale(recurrence *state) {
    state->hidden = 0;
    for (int lane = 0; lane < state->block->count; lane++) {
        if (state->scale[lane] > 0 && fabs(state->value[lane]) > 1) {
            state->value[lane] *= scale_unit;
            state->other[lane] *= scale_unit;
            state->scale[lane]--;
        }
        if (state->scale[lane] > 0)
            state->hidden++;
        else
            state->shown[lane] = 1;
    }
}

bool recurrence_next(recurrence *state, int degrees, tile *next) {
    if (state->hidden > 0)
        rescale(state);
    advance(state, degrees, next);
    return state->hidden < state->block->count;
}
