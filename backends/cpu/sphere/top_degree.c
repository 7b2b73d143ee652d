#include "top_degree.h"

#include "spi_host.h"
#include "team.h"

#include <math.h>

enum { PAIRS_IN_TASK = 8 }; /* a cache line of each row */

/* One sign of the spin on one pair, from `start` down to `end`. */
typedef struct descent {
    double *f;
    int64_t start;
    int64_t end;
} descent;

/* Miller's method: the start is so far out that its error has died away where f matters. */
static void descend(const top_degree *top, int64_t pair, double spin, descent run) {
    const double per_order = 2 * top->latitudes->cotangent[pair];
    const double offset = 2 * spin * top->latitudes->cosecant[pair];
    double above = run.f[run.start + 1] = 0;
    double here = run.f[run.start] = 1;
    for (int64_t m = run.start; m > run.end; m--) {
        const double inverse = top->inverse_links[m];
        const double below =
            ((double)m * per_order + offset) * inverse * here - top->links[m + 1] * inverse * above;
        above = here;
        here = run.f[m - 1] = below;
        if (fabs(here) > 0x1p300) {
            for (int64_t done = m - 1; done <= run.start + 1; done++)
                run.f[done] *= 0x1p-300;
            above = run.f[m];
            here = run.f[m - 1];
        }
    }
}

static double sum_of_squares(const double *f, int64_t first, int64_t last) {
    double sum = 0;
    for (int64_t m = first; m <= last; m++)
        sum += f[m] * f[m];
    return sum;
}

static double sign_of(int64_t power) {
    return power % 2 ? -1 : 1;
}

/* What a side's run becomes: `factor` times itself from `centre` up, and below that `other_factor`
 * times (-1)^m other[-m]. */
typedef struct joined_runs {
    descent own;
    descent other;
    int64_t centre;
    double factor;
    double other_factor;
} joined_runs;

static double value_at(const joined_runs *runs, int64_t m) {
    if (m > runs->own.start || -m > runs->own.start)
        return 0;
    return m >= runs->centre ? runs->factor * runs->own.f[m]
                             : runs->other_factor * sign_of(m) * runs->other.f[-m];
}

static void write_side(const top_degree *top, const joined_runs *runs, double *column) {
    for (int64_t m = -1; m <= top->listed; m++)
        column[(m + 1) * top->pitch] = value_at(runs, m);
    for (int64_t m = top->listed; m <= top->level->mmax; m += SPAN) {
        const int64_t row = top_degree_seed_row(top, m);
        const int64_t last = top_degree_span_end(top, m);
        column[row * top->pitch] = value_at(runs, last + 1);
        column[(row + 1) * top->pitch] = value_at(runs, last);
    }
}

static int64_t run_length(const top_degree *top) {
    return top->level->lmax + top->problem->spin + 3;
}

/* Past the centre of its oscillating orders a run is unstable near the pole. But there it is the
 * other sign's run at -m, so the two meet at the centre. The squares sum to (2 L + 1) / (4 pi). */
static void fill_pair(const top_degree *top, int64_t pair, double *table, double *room) {
    const int64_t spin = top->problem->spin;
    const int64_t centre = llround((double)spin * top->latitudes->cosine[pair]);
    const int64_t start = top_degree_span_end(top, top->level->reach[pair]);
    const descent negated = {room + spin + 1, start, centre};
    const descent plain = {negated.f + run_length(top), start, -centre - 1};
    descend(top, pair, (double)spin, plain);
    if (spin)
        descend(top, pair, (double)-spin, negated);
    const descent first = spin ? negated : plain;
    const double *f = first.f + centre;
    const double *mirrored = plain.f - centre;
    const double ratio = sign_of(centre) * (f[0] * mirrored[0] - f[1] * mirrored[-1]) /
                         sum_of_squares(mirrored, -1, 0);
    const double factor = sqrt((double)(2 * top->level->lmax + 1) / (4 * M_PI) /
                               (sum_of_squares(first.f, centre, start) +
                                ratio * ratio * sum_of_squares(plain.f, 1 - centre, start)));
    write_side(top, &(joined_runs){first, plain, centre, factor, factor * ratio}, table + pair);
    if (spin)
        write_side(
            top,
            &(joined_runs){plain, first, -centre, factor * fabs(ratio), copysign(factor, ratio)},
            table + top->rows * top->pitch + pair);
}

typedef struct filling {
    const top_degree *top;
    double *table;
} filling;

static void fill_pairs(const void *shared, int64_t index, void *scratch) {
    const filling *job = shared;
    const int64_t end = least((index + 1) * PAIRS_IN_TASK, job->top->problem->pair_count);
    const int64_t rows = job->top->table_bytes / job->top->pitch / (int64_t)sizeof(double);
    for (int64_t row = 0; end % PAIRS_IN_TASK && row < rows; row++) /* vectors read the padding */
        memset(job->table + row * job->top->pitch + end, 0,
               (size_t)(job->top->pitch - end) * sizeof(double));
    for (int64_t pair = index * PAIRS_IN_TASK; pair < end; pair++)
        fill_pair(job->top, pair, job->table, scratch);
}

geodet_status top_degree_fill(const top_degree *top, double *table, const spi_call *call) {
    if (top->level->lmax < top->problem->spin) {
        memset(table, 0, (size_t)top->table_bytes);
        return GEODET_OK;
    }
    const team_loop pairs = {.task = fill_pairs,
                             .shared = &(filling){top, table},
                             .count = top->pitch / PAIRS_IN_TASK,
                             .points = top->pitch * top->level->lmax / 32,
                             .scratch_bytes = 2 * run_length(top) * (int64_t)sizeof(double)};
    return team_run(&pairs, call);
}

static void lay_out(top_degree *top, bool keeps, carver *memory) {
    top->links = carve(memory, run_length(top), sizeof(double));
    top->inverse_links = carve(memory, run_length(top), sizeof(double));
    top->kept = keeps ? carve(memory, top->table_bytes, 1) : NULL;
}

geodet_status top_degree_create(const spi_sht_problem *problem, const latitude_tables *latitudes,
                                const degree_level *level, int64_t budget, top_degree *top,
                                spi_error *error) {
    *top = (top_degree){.problem = problem,
                        .latitudes = latitudes,
                        .level = level,
                        .listed = padded(problem->spin + 1, SPAN),
                        .pitch = padded(problem->pair_count, PAIRS_IN_TASK)};
    top->rows = top_degree_seed_row(top, greatest(level->mmax, top->listed)) + 2;
    top->table_bytes = (problem->spin ? 2 : 1) * top->rows * top->pitch * (int64_t)sizeof(double);
    const bool keeps = top->table_bytes <= budget;
    carver sizes = {0};
    lay_out(top, keeps, &sizes);
    top->bytes = sizes.used;
    SPI_TRY(spi_host_admit((double)top->bytes, 0, "making the plan", error));
    top->memory = aligned_alloc(WIDEST_VECTOR, (size_t)top->bytes);
    if (!top->memory)
        return no_room_for_tables(error);
    lay_out(top, keeps, &(carver){top->memory, 0});
    top->links += problem->spin + 1;
    top->inverse_links += problem->spin + 1;
    for (int64_t m = -problem->spin - 1; m <= level->lmax + 1; m++) {
        top->links[m] = sqrt((double)greatest((level->lmax + m) * (level->lmax - m + 1), 0));
        top->inverse_links[m] = top->links[m] > 0 ? 1 / top->links[m] : 0;
    }
    return keeps ? top_degree_fill(top, top->kept, &(spi_call){.error = error}) : GEODET_OK;
}

void top_degree_destroy(top_degree *top) {
    free(top->memory);
}
