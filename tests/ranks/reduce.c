/* Reductions over threads give the bits of a serial loop, and move no more than they may. */
#include "team.h"

#include <string.h>

static int32_t device;

static int64_t draw(int64_t choices) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(state >> 33) % choices;
}

static scenario draw_scenario(int32_t ranks) {
    static const int64_t gaps[] = {0, 0, 3, 8};
    static const int64_t scratches[] = {0, 1, 3000, 20000};
    scenario what = {.device = device};
    what.dtype = all_dtypes[draw(DTYPES)];
    what.fill = draw(4) ? GEODET_FILL_SEEDED : GEODET_FILL_SPECIAL;
    what.reduction = (geodet_reduction)(draw(6) % 4);
    what.scratch_bytes = scratches[draw(4)];
    what.count = 1 + draw(ranks);
    what.gap = gaps[draw(4)];
    what.out_gap = gaps[draw(4)];
    what.in_place = draw(3) == 0;
    what.planned = draw(3) == 0;
    what.one_by_one = !what.planned && draw(3) == 0;
    what.checked = draw(5) == 0;
    if (device != GEODET_HOST && draw(4) == 0) {
        what.device = draw(2) ? GEODET_HOST : device;
        what.backend = what.device == GEODET_HOST ? "cuda" : "reference";
    }
    const int64_t first = draw(ranks);
    for (int64_t i = 0; i < what.count; i++) {
        what.roots[i] = (int32_t)((first + ranks - i) % ranks);
        what.sizes[i].rows = draw(14);
        what.sizes[i].columns = draw(2) ? draw(40) : 8 * draw(6);
    }
    return what;
}

static void drawn_scenarios(int32_t ranks, int count) {
    team all = team_create(ranks, 60);
    for (int i = 0; i < count; i++) {
        const scenario what = draw_scenario(ranks);
        team_expect_right(&all, &what);
    }
    team_expect_right(&all, &(scenario){.device = device, .dtype = GEODET_FLOAT32, .count = 0});
    team_destroy(&all);
}

/* `growth` makes each tile so many rows taller than the last. */
static void traffic_is_bounded(int32_t ranks, int64_t count, int64_t growth, int64_t scratch) {
    scenario what = {
        .device = device, .dtype = GEODET_INT32, .scratch_bytes = scratch, .count = count};
    int64_t bytes = 0;
    for (int64_t i = 0; i < count; i++) {
        what.roots[i] = (int32_t)(ranks - 1 - i);
        what.sizes[i] = (extent){31 + i * i * growth, 33};
        bytes += what.sizes[i].rows * 33 * 4;
    }
    team all = team_create(ranks, 60);
    team_expect_right(&all, &what);
    int64_t sent = 0;
    int64_t received = 0;
    for (int32_t rank = 0; rank < ranks; rank++) {
        const geodet_comm_info info = member_info(&all.members[rank]);
        EXPECT_AT_MOST((double)info.bytes_sent, (double)(count == 1 ? 2 * bytes : bytes));
        EXPECT_AT_MOST((double)info.bytes_received, (double)(count == 1 ? 2 * bytes : bytes));
        sent += info.bytes_sent;
        received += info.bytes_received;
    }
    EXPECT(sent == received && sent >= (ranks - 1) * bytes);
    team_destroy(&all);
}

static void reduce_known_values(member *self) {
    const float singles[] = {1e8F, 1, -1e8F, 1};
    const uint16_t shorts[] = {0x4380, 0x3F80, 0x3F80, 0x3F80};
    const bool is_short = *(const geodet_dtype *)self->shared == GEODET_BFLOAT16;
    geodet_array host = test_array(*(const geodet_dtype *)self->shared, GEODET_HOST, 1, 9);
    const size_t size = is_short ? 2 : 4;
    for (size_t i = 0; i < 9; i++)
        memcpy((char *)host.data + i * size,
               is_short ? (const void *)&shorts[self->rank] : &singles[self->rank], size);
    geodet_tile tile = {test_copy_to(device, &host), 9};
    geodet_tile out = {test_copy_to(device, &host), 9};
    const geodet_tile tiles[] = {tile, tile, tile, tile};
    geodet_context *context = test_named_context("auto");
    for (int32_t root = 0; root <= 4; root++) {
        if (root < 4)
            EXPECT_OK(geodet_tile_reduce(context, self->comm, &tile, &out, root, NULL, NULL));
        else
            EXPECT_OK(geodet_multi_root_tile_reduce(context, self->comm, tiles, &out,
                                                    (int32_t[]){0, 1, 2, 3}, 4, NULL, NULL));
        EXPECT_OK(geodet_array_copy(&out.array, &host, NULL));
        for (int i = 0; i < 9 && (root == self->rank || root == 4); i++)
            EXPECT(is_short ? ((uint16_t *)host.data)[i] == 0x4382 : ((float *)host.data)[i] == 1);
        EXPECT_OK(geodet_array_copy(&tile.array, &out.array, NULL));
    }
    geodet_context_destroy(context);
    geodet_array_free(&host);
    geodet_array_free(&tile.array);
    geodet_array_free(&out.array);
}

/* Tiles side by side in one matrix, and the output beside them, as PyTorch's test has it. */
static void reduce_neighbours(member *self) {
    enum { SIDE = 32, RANKS = 4, WIDTH = (RANKS + 1) * SIDE };
    matrix all = matrix_create(GEODET_FLOAT32, device, (extent){SIDE, WIDTH}, 0, GEODET_FILL_RANK,
                               0, self->rank);
    geodet_tile tiles[RANKS + 1];
    for (int64_t i = 0; i <= RANKS; i++)
        tiles[i] = (geodet_tile){
            {(float *)all.whole.data + i * SIDE, GEODET_FLOAT32, device, 2, {SIDE, SIDE}}, WIDTH};
    const int written = self->rank % 2 ? self->rank : RANKS;
    geodet_context *context = test_named_context("auto");
    EXPECT_OK(geodet_multi_root_tile_reduce(context, self->comm, tiles, &tiles[written],
                                            (int32_t[]){0, 1, 2, 3}, RANKS, NULL, NULL));
    geodet_array host = test_copy_to(GEODET_HOST, &all.whole);
    for (int i = 0; i < SIDE * WIDTH; i++)
        EXPECT(test_real_at(&host, i) == (i % WIDTH / SIDE == written ? 6 : self->rank));
    geodet_context_destroy(context);
    geodet_array_free(&host);
    geodet_array_free(&all.whole);
}

static void note_progress(void *user, double fraction) {
    double *seen = user;
    EXPECT(fraction > seen[0]);
    seen[0] = fraction;
    seen[1]++;
}

/* A plan outlives its context and communicator, and runs again on other data. */
static void run_plan_alone(member *self) {
    hand first;
    hand_open(&first, self->shared, self->rank);
    geodet_tile_plan *plan = NULL;
    first.tiles[0].array.data = NULL;
    EXPECT_OK(hand_plan(&first, self->comm, &plan));
    hand_close(&first);
    geodet_comm_destroy(self->comm);
    self->comm = NULL;
    for (int64_t gap = 0; gap < 2; gap++) {
        scenario what = *(const scenario *)self->shared;
        what.gap = what.out_gap = gap;
        hand it;
        double seen[2] = {0};
        hand_open(&it, &what, self->rank);
        it.call.progress = note_progress;
        it.call.progress_user = seen;
        EXPECT_OK(geodet_tile_plan_run(plan, it.tiles, &it.out, &it.call));
        EXPECT(seen[0] == 1 && seen[1] > 1);
        hand_expect(&it, self->ranks);
        hand_close(&it);
    }
    geodet_tile_plan_destroy(plan);
}

int main(int argc, char **argv) {
    device = test_device(argc, argv);
    const bool on_host = device == GEODET_HOST;
    for (int32_t ranks = 1; ranks <= 8; ranks++)
        drawn_scenarios(ranks, on_host ? 100 : 20);
    for (int32_t ranks = 2; ranks <= 8 && on_host; ranks++)
        for (int64_t count = 1; count <= ranks; count++)
            for (int variant = 0; variant < 4; variant++)
                traffic_is_bounded(ranks, count, variant % 2 ? 9 : 0, variant / 2 ? 16384 : 0);

    team all = team_create(4, 60);
    team_run(&all, reduce_known_values, &(geodet_dtype){GEODET_FLOAT32});
    team_run(&all, reduce_known_values, &(geodet_dtype){GEODET_BFLOAT16});
    team_run(&all, reduce_neighbours, NULL);
    scenario what = {.device = device,
                     .dtype = GEODET_FLOAT16,
                     .scratch_bytes = 2048,
                     .count = 2,
                     .roots = {3, 1},
                     .sizes = {{40, 50}, {7, 9}}};
    team_run(&all, run_plan_alone, &what);
    team_destroy(&all);

    if (on_host) {
        what.scratch_bytes = 0;
        all = team_create(300, 120);
        team_expect_right(&all, &what);
        team_destroy(&all);
    }
    return 0;
}
