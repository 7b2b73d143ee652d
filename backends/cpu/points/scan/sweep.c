#include "sweep.h"

#include "team.h"

enum {
    MOST_TILES = 20,
    TILE_CACHE_BYTES = 256 << 10, /* a block's tiles stay in the second cache */
    STATE_BYTES = 4 << 20,
    TASKS_FOR_A_THREAD = 4,
    PAIRS_WORTH_A_PANEL = 12, /* measured one by one, they cost about as much as making it */
    ALIGNMENT = 64
};

typedef struct sweep_plan {
    const sweep_client *client;
    scan_kernels kernels;
    int64_t block; /* queries */
} sweep_plan;

void TYPED(sweep_measure)(sweep *pass, const asker *query, uint32_t slots, real *squared) {
    const spi_search *job = pass->client->search;
    const spi_clouds *clouds = &job->clouds;
    const real *from = row_at(queries_of(job), query->row);
    if (pass->measured <= PAIRS_WORTH_A_PANEL) {
        pass->measured += __builtin_popcount(slots);
        if (pass->measured > PAIRS_WORTH_A_PANEL)
            fill_panel(clouds, pass->first_row / PANEL_ROWS, pass->exact_panel);
    }
    if (pass->measured > PAIRS_WORTH_A_PANEL) {
        pass->kernels.exact->measure(pass->exact_panel, from, clouds->dims, squared);
        return;
    }
    for (; slots; slots &= slots - 1) {
        const int slot = __builtin_ctz(slots);
        squared[slot] = plain_squared(from, row_at(clouds, pass->first_row + slot), clouds->dims);
    }
}

static int64_t aligned(int64_t bytes) {
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static int64_t tiles_bytes(const spi_search *job, int64_t queries) {
    return aligned(queries * job->clouds.dims * (int64_t)sizeof(float));
}

/* `column` is the query's place in its tile. */
static void begin_query(const sweep *pass, asker *query, float *column) {
    const spi_search *job = pass->client->search;
    const int dims = job->clouds.dims;
    const double norm =
        TYPED(filter_place_row)(&pass->bounds, pass->cloud, row_at(queries_of(job), query->row),
                                dims, -2, column, TILE_QUERIES);
    const double slack = filter_slack(&pass->bounds.frames[pass->cloud]);
    query->below = isinf(norm) ? -INFINITY : (1 - filter_margin(dims)) * norm - slack;
    query->above = (1 + filter_margin(dims)) * norm + slack;
    pass->client->begin(pass, query);
    if (isnan(norm) || job->squared_limit < 0)
        *query->cut = NAN;
}

static bool any_is_open(const float *cuts) {
    bool open = false;
    for (int i = 0; i < TILE_QUERIES; i++)
        open |= !isnan(cuts[i]);
    return open;
}

static void pass_panels(sweep *pass, asker *askers, const float *tiles, int count) {
    const spi_clouds *clouds = &pass->client->search->clouds;
    const int dims = clouds->dims;
    uint32_t open_tiles = 0;
    for (int first = 0; first < count; first += TILE_QUERIES)
        open_tiles |= (uint32_t)any_is_open(askers[first].cut) << first / TILE_QUERIES;
    const int64_t end = panels_for(clouds->offsets[pass->cloud + 1]);
    for (int64_t number = clouds->offsets[pass->cloud] / PANEL_ROWS; number < end && open_tiles;
         number++) {
        const float *panel = pass->bounds.panels + number * filter_panel_floats(dims);
        const uint32_t own = slots_of_cloud(clouds, pass->cloud, number);
        pass->first_row = number * PANEL_ROWS;
        pass->measured = 0;
        for (uint32_t rest = open_tiles; rest; rest &= rest - 1) {
            const int64_t first = (int64_t)__builtin_ctz(rest) * TILE_QUERIES;
            const float *cuts = askers[first].cut;
            tile_scores tile;
            uint32_t lucky =
                pass->kernels.score_tile(panel, tiles + first * dims, dims, cuts, &tile);
            if (!lucky)
                continue;
            for (; lucky; lucky &= lucky - 1) {
                const int i = __builtin_ctz(lucky);
                pass->client->take(pass, &askers[first + i], tile.passed[i] & own, tile.scores[i]);
            }
            if (!any_is_open(cuts))
                open_tiles &= ~(rest & -rest);
        }
    }
}

static void run_block(const void *shared, int64_t number, void *scratch) {
    const sweep_plan *plan = shared;
    const sweep_client *client = plan->client;
    const spi_search *job = client->search;
    const row_group group = group_at(queries_of(job), number, plan->block);
    if (group.rows <= 0)
        return;
    sweep pass = {client, plan->kernels, filter_in(&job->clouds, job->structure), group.cloud,
                  .exact_panel = scratch};
    float *tiles = (float *)((char *)scratch + panel_bytes(job->clouds.dims));
    char *states = (char *)tiles + tiles_bytes(job, plan->block);
    asker askers[MOST_TILES * TILE_QUERIES];
    float cuts[MOST_TILES * TILE_QUERIES];
    for (int64_t i = group.rows; i % TILE_QUERIES != 0; i++)
        cuts[i] = NAN;
    const int64_t whole = group.rows - group.rows % TILE_QUERIES;
    if (whole < group.rows)
        memset(tiles + whole * job->clouds.dims, 0,
               (size_t)job->clouds.dims * TILE_QUERIES * sizeof *tiles);
    for (int64_t i = 0; i < group.rows; i++) {
        const int64_t column = i % TILE_QUERIES;
        askers[i] = (asker){.row = group.first + i,
                            .cut = &cuts[i],
                            .state = states + i * aligned(client->state_bytes)};
        begin_query(&pass, &askers[i], tiles + (i - column) * job->clouds.dims + column);
    }
    if (rows_of(&job->clouds, group.cloud) > 0)
        pass_panels(&pass, askers, tiles, (int)group.rows);
    for (int64_t i = 0; i < group.rows; i++)
        client->end(&pass, &askers[i]);
}

/* As many queries as the caches and the threads allow: each block reads all its cloud. */
static int64_t block_for(const sweep_client *client, int threads) {
    const spi_search *job = client->search;
    const int64_t limits[] = {TILE_CACHE_BYTES / tiles_bytes(job, 1),
                              STATE_BYTES / client->state_bytes,
                              queries_of(job)->rows / threads / TASKS_FOR_A_THREAD};
    int64_t tiles = MOST_TILES;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        tiles = limits[i] / TILE_QUERIES < tiles ? limits[i] / TILE_QUERIES : tiles;
    return (tiles > 1 ? tiles : 1) * TILE_QUERIES;
}

geodet_status TYPED(sweep_run)(const sweep_client *client, const spi_call *call) {
    const spi_search *job = client->search;
    const int64_t queries = queries_of(job)->rows;
    const int64_t each =
        job->clouds.rows / job->clouds.count * job->clouds.dims / OPERATIONS_WORTH_A_POINT;
    const int64_t points = queries * (1 + (each < INT32_MAX ? each : INT32_MAX));
    sweep_plan plan = {.client = client, .block = block_for(client, team_size(points))};
    SPI_TRY(TYPED(scan_choose_kernels)(&plan.kernels, call->error));
    const int64_t states = plan.block < queries ? plan.block : queries;
    const team_loop loop = {.task = run_block,
                            .shared = &plan,
                            .count = all_groups(queries_of(job), plan.block),
                            .points = points,
                            .scratch_bytes = panel_bytes(job->clouds.dims) +
                                             tiles_bytes(job, plan.block) +
                                             states * aligned(client->state_bytes),
                            .done_after = 1};
    return team_run(&loop, call);
}
