/* Cutting tiles into rounds and slices, to bound scratch memory and each rank's traffic. */
#include "dispatch/operation.h"
#include "schedule.h"

#include <stdlib.h>

enum {
    GRAIN = 8, /* elements; slices that start on one are aligned to 16 bytes in every dtype */
    LEAST_ROUND_PER_RANK = 16
};

static int64_t whole_grains(int64_t elements) {
    return divide_up(elements, GRAIN) * GRAIN;
}

static int64_t choose_stretches(const schedule *plan, int64_t round) {
    int64_t total = 0;
    plan->packed_at[0] = 0;
    for (int64_t i = 0; i < plan->count; i++) {
        const int64_t elements = tile_elements(&plan->shapes[i]);
        const int64_t step = whole_grains(divide_up(elements, plan->rounds));
        const int64_t first = least(round * step, elements);
        plan->stretches[i] = (stretch){first, least(step, elements - first)};
        plan->packed_at[i + 1] = plan->packed_at[i] + step;
        total += plan->stretches[i].count;
    }
    return total;
}

/* With one root, the ranks take equal slices. Rounding the root's down keeps what it receives
 * within twice the tile. */
static void share_equally(const schedule *plan, int64_t ranks, int64_t total) {
    const int64_t grain = total >= 8 * ranks * GRAIN ? GRAIN : 1;
    const int64_t own = total / ranks / grain * grain;
    const int64_t grains = divide_up(total - own, grain);
    for (int64_t rank = 0, other = 0; rank < ranks; rank++)
        plan->room[rank] = rank == plan->roots[0]
                               ? own
                               : grain * (grains / (ranks - 1) + (other++ < grains % (ranks - 1)));
}

/* With several, no rank should receive more than the total. A rank that reduces w elements receives
 * (ranks - 1) w, and a root also the rest of its own tile. The shares that this allows add up to
 * more than the total, unless rounding them down takes more. Gives what is then missing. */
static int64_t share_by_traffic(const schedule *plan, int64_t ranks, int64_t total, int64_t grain) {
    const int64_t share = total / (ranks - 1);
    for (int64_t rank = 0; rank < ranks; rank++)
        plan->room[rank] = share / grain * grain;
    for (int64_t i = 0; i < plan->count; i++) {
        const int64_t own = plan->stretches[i].count;
        int64_t *room = &plan->room[plan->roots[i]];
        *room = own <= share || ranks == 2 ? most(*room, own)
                                           : (total - own) / (ranks - 2) / grain * grain;
    }
    for (int64_t rank = 0; rank < ranks && total > 0; rank++)
        total -= plan->room[rank];
    return total;
}

static void share_out(const schedule *plan, int64_t ranks, int64_t total) {
    if (ranks < 2) {
        plan->room[0] = total;
    } else if (plan->count == 1) {
        share_equally(plan, ranks, total);
    } else if (share_by_traffic(plan, ranks, total, GRAIN) > 0) {
        const int64_t missing = most(share_by_traffic(plan, ranks, total, 1), 0);
        for (int64_t rank = 0; rank < ranks; rank++)
            plan->room[rank] += missing / ranks + (rank < missing % ranks);
    }
}

static slice give(const schedule *plan, int64_t tile, int64_t owner, int64_t first) {
    const int64_t count = least(plan->room[owner], plan->stretches[tile].count - first);
    const slice cut = {tile, owner, {first, count}, plan->taken[owner]};
    plan->room[owner] -= count;
    plan->taken[owner] += whole_grains(count);
    return cut;
}

int64_t schedule_deal(const schedule *plan, int64_t round) {
    const int64_t ranks = comm_ranks(plan->comm);
    share_out(plan, ranks, choose_stretches(plan, round));
    for (int64_t rank = 0; rank < ranks; rank++)
        plan->taken[rank] = 0;
    /* Each root starts on its own tile, since that result need not travel. */
    for (int64_t i = 0; i < plan->count; i++)
        plan->slices[i] = give(plan, i, plan->roots[i], 0);
    int64_t count = plan->count;
    for (int64_t i = 0, owner = 0; i < plan->count; i++)
        for (int64_t done = plan->slices[i].part.count; done < plan->stretches[i].count; count++) {
            while (plan->room[owner] == 0)
                owner++;
            plan->slices[count] = give(plan, i, owner, done);
            done += plan->slices[count].part.count;
        }
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (plan->slices[i].part.count > 0)
            plan->slices[kept++] = plan->slices[i];
    return kept;
}

/* Sets the workspace that the neediest rank has, so that all choose the same rounds. Gives the most
 * slices that this rank reduces in a round. */
static int64_t rehearse(schedule *plan) {
    const int64_t ranks = comm_ranks(plan->comm);
    int64_t elements = 0;
    int64_t busiest = 0;
    for (int64_t round = 0; round < plan->rounds; round++) {
        const int64_t slices = schedule_deal(plan, round);
        int64_t own = 0;
        for (int64_t i = 0; i < slices; i++)
            own += plan->slices[i].owner == comm_rank(plan->comm);
        busiest = most(busiest, own);
        for (int64_t rank = 0; rank < ranks; rank++)
            elements = most(elements, plan->packed_at[plan->count] + ranks * plan->taken[rank]);
    }
    plan->workspace_bytes = elements * geodet_dtype_bytes(plan->dtype);
    return busiest;
}

static geodet_status no_memory(spi_error *error) {
    return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for the schedule");
}

geodet_status schedule_fit(schedule *plan, int64_t scratch_bytes, spi_error *error) {
    const int64_t ranks = comm_ranks(plan->comm);
    const size_t slices = (size_t)(2 * plan->count + ranks);
    plan->stretches = calloc((size_t)plan->count + 1, sizeof *plan->stretches);
    plan->packed_at = calloc((size_t)plan->count + 1, sizeof *plan->packed_at);
    plan->room = calloc((size_t)ranks, sizeof *plan->room);
    plan->taken = calloc((size_t)ranks, sizeof *plan->taken);
    plan->inputs = calloc((size_t)ranks, sizeof *plan->inputs);
    plan->slices = calloc(slices, sizeof *plan->slices);
    plan->sends = calloc(slices, sizeof *plan->sends);
    if (!plan->stretches || !plan->packed_at || !plan->room || !plan->taken || !plan->inputs ||
        !plan->slices || !plan->sends)
        return no_memory(error);
    int64_t total = 0;
    for (int64_t i = 0; i < plan->count; i++)
        total += tile_elements(&plan->shapes[i]);
    /* The workspace is two to three times a round's elements. */
    const int64_t smallest = most(LEAST_ROUND_PER_RANK * ranks, GRAIN);
    int64_t elements =
        most(least(scratch_bytes / geodet_dtype_bytes(plan->dtype) / 2, total), smallest);
    int64_t busiest = 0;
    for (;; elements = most(elements - elements / 8, smallest)) {
        plan->rounds = divide_up(total, elements);
        busiest = rehearse(plan);
        if (workspace_with_slack(plan->workspace_bytes) <= scratch_bytes || elements == smallest)
            break;
    }
    plan->receives = calloc(slices + (size_t)(busiest * ranks), sizeof *plan->receives);
    return plan->receives ? GEODET_OK : no_memory(error);
}

void schedule_release(const schedule *plan) {
    free(plan->stretches);
    free(plan->packed_at);
    free(plan->room);
    free(plan->taken);
    free(plan->inputs);
    free(plan->slices);
    free(plan->sends);
    free(plan->receives);
}
