/* Nearest neighbours. A query keeps a shortlist by the bounds alone, and measures only what is left
 * of it at the end. If the bounds cannot shorten it, as among ties or in a tight cluster far from
 * the centre, the query measures each row that passes from then on. */
#include "sweep.h"

enum { MEASURED_AT_ONCE = 8, MOST_BISECTIONS = 20 };

typedef struct shortlist {
    nearest found;
    bool measures; /* the shortlist has failed, and stays empty */
    int64_t count;
    float *scores;
    float *uppers; /* with the widths added */
    int32_t *rows;
} shortlist;

/* It is shortened once it holds so many, which one panel can overshoot. */
static int64_t full_length(int64_t k) {
    return 2 * k + PANEL_ROWS;
}

static int64_t shortlist_room(int64_t k) {
    return full_length(k) + PANEL_ROWS;
}

static int64_t count_up_to(const float *numbers, int64_t count, float limit) {
    uint32_t up_to = 0;
#pragma omp simd reduction(+ : up_to)
    for (int64_t i = 0; i < count; i++)
        up_to += numbers[i] <= limit;
    return up_to;
}

/* A number that at least k of them are up to, and few more; infinite if there is none. */
static float bound_of_least(const float *numbers, int64_t count, int64_t k) {
    float low = INFINITY;
    float high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int64_t i = 0; i < count; i++) {
        low = numbers[i] < low ? numbers[i] : low;
        high = numbers[i] > high ? numbers[i] : high;
    }
    int64_t under = count_up_to(numbers, count, high);
    if (under < k)
        return INFINITY;
    for (int step = 0; step < MOST_BISECTIONS && under > k + k / 8; step++) {
        const float middle = (low + high) / 2;
        const int64_t up_to = count_up_to(numbers, count, middle);
        low = up_to < k ? middle : low;
        high = up_to < k ? high : middle;
        under = up_to < k ? under : up_to;
    }
    return high;
}

static void lower_cut(asker *query, float cut) {
    *query->cut = cut < *query->cut ? cut : *query->cut;
}

/* Drops the rows whose lower bound is above k upper bounds. */
static void shorten(asker *query) {
    shortlist *list = query->state;
    const float upper = bound_of_least(list->uppers, list->count, list->found.capacity);
    lower_cut(query, (float)(upper + (query->above - query->below)));
    const float cut = *query->cut;
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        const float score = list->scores[i];
        list->scores[kept] = score;
        list->uppers[kept] = list->uppers[i];
        list->rows[kept] = list->rows[i];
        kept += score <= cut;
    }
    list->count = kept;
}

static inline void offer(nearest *found, real squared, int64_t row) {
    const ranking rank = ranking_of(squared, (int32_t)row);
    if (rank < found->bound)
        nearest_add(found, rank);
}

/* Several sums at a time, since each has to wait for its last addition. */
static void measure_shortlist(const sweep *pass, asker *query) {
    shortlist *list = query->state;
    const spi_search *job = pass->client->search;
    const real *from = row_at(queries_of(job), query->row);
    for (int64_t first = 0; first < list->count; first += MEASURED_AT_ONCE) {
        const int64_t rest = list->count - first;
        const real *rows[MEASURED_AT_ONCE];
        for (int i = 0; i < MEASURED_AT_ONCE; i++)
            rows[i] = row_at(&job->clouds, list->rows[first + (i < rest ? i : 0)]);
        real sums[MEASURED_AT_ONCE] = {0};
        for (int axis = 0; axis < job->clouds.dims; axis++) {
#pragma GCC unroll 8
            for (int i = 0; i < MEASURED_AT_ONCE; i++)
                sums[i] += (rows[i][axis] - from[axis]) * (rows[i][axis] - from[axis]);
        }
        for (int i = 0; i < MEASURED_AT_ONCE && i < rest; i++)
            offer(&list->found, sums[i], list->rows[first + i]);
    }
    list->count = 0;
    nearest_sort(&list->found);
}

static void begin(const sweep *pass, asker *query) {
    const spi_search *job = pass->client->search;
    const int64_t k = most_neighbours(job);
    const real limit = (real)job->squared_limit;
    shortlist *list = query->state;
    ranking *ranks = (ranking *)(list + 1);
    float *scores = (float *)((char *)ranks + nearest_bytes(k));
    *list = (shortlist){.found = nearest_begin(ranks, k, ranking_of(limit, INT32_MAX), true),
                        .scores = scores,
                        .uppers = scores + shortlist_room(k),
                        .rows = (int32_t *)(scores + 2 * shortlist_room(k))};
    *query->cut = cut_for(pass, query, limit);
}

/* Later rows lose ties, so nothing can enter a list of zeros. */
static void follow_bound(const sweep *pass, asker *query) {
    const real squared = ranking_squared(((const shortlist *)query->state)->found.bound);
    if (squared == 0)
        *query->cut = NAN;
    else
        lower_cut(query, cut_for(pass, query, squared));
}

static void take_measured(sweep *pass, asker *query, uint32_t passed) {
    nearest *found = &((shortlist *)query->state)->found;
    _Alignas(64) real squared[PANEL_ROWS];
    TYPED(sweep_measure)(pass, query, passed, squared);
    for (; passed; passed &= passed - 1)
        offer(found, squared[__builtin_ctz(passed)], pass->first_row + __builtin_ctz(passed));
    follow_bound(pass, query);
}

static void take(sweep *pass, asker *query, uint32_t passed, const float *scores) {
    shortlist *list = query->state;
    passed = without_self(pass, query, passed);
    if (list->measures) {
        take_measured(pass, query, passed);
        return;
    }
    const float *widths = pass->bounds.widths + pass->first_row;
    int64_t count = list->count;
    for (; passed; passed &= passed - 1, count++) {
        const int slot = __builtin_ctz(passed);
        list->scores[count] = scores[slot];
        list->uppers[count] = scores[slot] + widths[slot];
        list->rows[count] = (int32_t)(pass->first_row + slot);
    }
    list->count = count;
    const int64_t k = list->found.capacity;
    if (count < full_length(k))
        return;
    shorten(query);
    list->measures = list->count > (k + full_length(k)) / 2;
    if (list->measures) {
        measure_shortlist(pass, query);
        follow_bound(pass, query);
    }
}

static void end(const sweep *pass, asker *query) {
    shorten(query);
    measure_shortlist(pass, query);
    store_nearest(pass->client->search, pass->cloud, query->row,
                  ((shortlist *)query->state)->found);
}

geodet_status TYPED(scan_find_nearest)(const spi_search *job, const spi_call *call) {
    const int64_t k = most_neighbours(job);
    const int64_t bytes = (int64_t)sizeof(shortlist) + nearest_bytes(k) +
                          shortlist_room(k) * (int64_t)(2 * sizeof(float) + sizeof(int32_t));
    return TYPED(sweep_run)(&(sweep_client){job, NULL, bytes, begin, take, end}, call);
}
