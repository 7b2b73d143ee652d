/* Counting neighbours, and listing them in row order. */
#include "points/slot_bits.h"
#include "sweep.h"

typedef struct counting {
    reach within;
    int64_t *counts;
} counting;

typedef struct listing {
    reach within;
    const row_listing *rows;
} listing;

/* A query that has all its cloud in reach, by the two norms alone, takes its count at once. */
static void begin_count(const sweep *pass, asker *query) {
    const spi_search *search = pass->client->search;
    const counting *job = pass->client->job;
    const frame *cloud = &pass->bounds.frames[pass->cloud];
    const double farthest = sqrt(query->above) + sqrt(cloud->greatest_norm + filter_slack(cloud));
    const bool has_all = (1 + filter_margin(search->clouds.dims)) * farthest * farthest <=
                         in_frame(pass, job->within.surely);
    *(int64_t *)query->state = has_all ? cloud->finite_rows - !search->include_self : 0;
    *query->cut = has_all ? NAN : cut_for(pass, query, job->within.possibly);
}

static void take_count(sweep *pass, asker *query, uint32_t passed, const float *scores) {
    const reach within = ((const counting *)pass->client->job)->within;
    const float *widths = pass->bounds.widths + pass->first_row;
    const float surely = (float)(in_frame(pass, within.surely) - query->above);
    uint32_t sure = 0;
#pragma omp simd reduction(| : sure)
    for (int slot = 0; slot < PANEL_ROWS; slot++)
        sure |= SLOT_BITS[slot] & -(uint32_t)(scores[slot] + widths[slot] <= surely);
    passed = without_self(pass, query, passed);
    int64_t *count = query->state;
    *count += __builtin_popcount(passed & sure);
    uint32_t doubtful = passed & ~sure;
    _Alignas(64) real squared[PANEL_ROWS];
    if (doubtful)
        TYPED(sweep_measure)(pass, query, doubtful, squared);
    for (; doubtful; doubtful &= doubtful - 1) {
        const int slot = __builtin_ctz(doubtful);
        *count += squared[slot] <= within.possibly &&
                  is_neighbour(pass->client->search, within, query->row, pass->first_row + slot,
                               squared[slot]);
    }
    if (*count >= pass->client->search->k)
        *query->cut = NAN;
}

static void end_count(const sweep *pass, asker *query) {
    const int64_t count = *(const int64_t *)query->state;
    const int64_t limit = pass->client->search->k;
    ((const counting *)pass->client->job)->counts[query->row] = count < limit ? count : limit;
}

geodet_status TYPED(scan_count)(const spi_search *job, int64_t *counts, const spi_call *call) {
    counting shared = {.within = TYPED(reach_of)(job)};
    shared.counts = counts;
    const sweep_client client = {job, &shared, sizeof(int64_t), begin_count, take_count, end_count};
    return TYPED(sweep_run)(&client, call);
}

static void begin_list(const sweep *pass, asker *query) {
    const listing *job = pass->client->job;
    *(row_cursor *)query->state = cursor_begin(job->rows, query->row);
    *query->cut = cut_for(pass, query, job->within.possibly);
}

static void take_list(sweep *pass, asker *query, uint32_t passed, const float *scores) {
    (void)scores;
    const reach within = ((const listing *)pass->client->job)->within;
    _Alignas(64) real squared[PANEL_ROWS];
    TYPED(sweep_measure)(pass, query, passed, squared);
    for (; passed; passed &= passed - 1) {
        const int slot = __builtin_ctz(passed);
        if (squared[slot] <= within.possibly &&
            !cursor_offer(pass->client->search, within, query->state,
                          (int32_t)(pass->first_row + slot), squared[slot])) {
            *query->cut = NAN;
            return;
        }
    }
}

static void end_list(const sweep *pass, asker *query) {
    TYPED(cursor_finish)(((const listing *)pass->client->job)->rows, query->state);
}

geodet_status TYPED(scan_list)(const row_listing *job, const spi_call *call) {
    const listing shared = {TYPED(reach_of)(job->search), job};
    const sweep_client client = {job->search, &shared,   sizeof(row_cursor),
                                 begin_list,  take_list, end_list};
    return TYPED(sweep_run)(&client, call);
}
