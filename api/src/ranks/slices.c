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

static int64_t choose_stretches(const schedule *it, int64_t round) {
    int64_t total = 0;
    it->packed_at[0] = 0;
    for (int64_t i = 0; i < it->count; i++) {
        const int64_t elements = tile_elements(&it->shapes[i]);
        const int64_t step = whole_grains(divide_up(elements, it->rounds));
        const int64_t first = least(round * step, elements);
        it->stretches[i] = (stretch){first, least(step, elements - first)};
        it->packed_at[i + 1] = it->packed_at[i] + step;
        total += it->stretches[i].count;
    }
    return total;
}

/* With one root, the ranks take equal slices. Rounding the root's down keeps what it receives
 * within twice the tile. */
static void share_equally(const schedule *it, int64_t ranks, int64_t total) {
    const int64_t grain = total >= 8 * ranks * GRAIN ? GRAIN : 1;
    const int64_t own = total / ranks / grain * grain;
    const int64_t grains = divide_up(total - own, grain);
    for (int64_t rank = 0, other = 0; rank < ranks; rank++)
        it->room[rank] = rank == it->roots[0]
                             ? own
                             : grain * (grains / (ranks - 1) + (other++ < grains % (ranks - 1)));
}

/* With several, no rank should receive more than the total. A rank that reduces w elements receives
 * (ranks - 1) w, and a root also the rest of its own tile. The shares that this allows add up to
 * more than the total, unless rounding them down takes more. Gives what is then missing. */
static int64_t share_by_traffic(const schedule *it, int64_t ranks, int64_t total, int64_t grain) {
    const int64_t share = total / (ranks - 1);
    for (int64_t rank = 0; rank < ranks; rank++)
        it->room[rank] = share / grain * grain;
    for (int64_t i = 0; i < it->count; i++) {
        const int64_t own = it->stretches[i].count;
        int64_t *room = &it->room[it->roots[i]];
        *room = own <= share || ranks == 2 ? most(*room, own)
                                           : (total - own) / (ranks - 2) / grain * grain;
    }
    for (int64_t rank = 0; rank < ranks && total > 0; rank++)
        total -= it->room[rank];
    return total;
}

static void share_out(const schedule *it, int64_t ranks, int64_t total) {
    if (ranks < 2) {
        it->room[0] = total;
    } else if (it->count == 1) {
        share_equally(it, ranks, total);
    } else if (share_by_traffic(it, ranks, total, GRAIN) > 0) {
        const int64_t missing = most(share_by_traffic(it, ranks, total, 1), 0);
        for (int64_t rank = 0; rank < ranks; rank++)
            it->room[rank] += missing / ranks + (rank < missing % ranks);
    }
}

static slice give(const schedule *it, int64_t tile, int64_t owner, int64_t first) {
    const int64_t count = least(it->room[owner], it->stretches[tile].count - first);
    const slice cut = {tile, owner, {first, count}, it->taken[owner]};
    it->room[owner] -= count;
    it->taken[owner] += whole_grains(count);
    return cut;
}

int64_t schedule_deal(const schedule *it, int64_t round) {
    const int64_t ranks = comm_ranks(it->comm);
    share_out(it, ranks, choose_stretches(it, round));
    for (int64_t rank = 0; rank < ranks; rank++)
        it->taken[rank] = 0;
    /* Each root starts on its own tile, since that result need not travel. */
    for (int64_t i = 0; i < it->count; i++)
        it->slices[i] = give(it, i, it->roots[i], 0);
    int64_t count = it->count;
    for (int64_t i = 0, owner = 0; i < it->count; i++)
        for (int64_t done = it->slices[i].part.count; done < it->stretches[i].count; count++) {
            while (it->room[owner] == 0)
                owner++;
            it->slices[count] = give(it, i, owner, done);
            done += it->slices[count].part.count;
        }
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (it->slices[i].part.count > 0)
            it->slices[kept++] = it->slices[i];
    return kept;
}

/* Sets the workspace that the neediest rank has, so that all choose the same rounds. Gives the most
 * slices that this rank reduces in a round. */
static int64_t rehearse(schedule *it) {
    const int64_t ranks = comm_ranks(it->comm);
    int64_t elements = 0;
    int64_t busiest = 0;
    for (int64_t round = 0; round < it->rounds; round++) {
        const int64_t slices = schedule_deal(it, round);
        int64_t own = 0;
        for (int64_t i = 0; i < slices; i++)
            own += it->slices[i].owner == comm_rank(it->comm);
        busiest = most(busiest, own);
        for (int64_t rank = 0; rank < ranks; rank++)
            elements = most(elements, it->packed_at[it->count] + ranks * it->taken[rank]);
    }
    it->workspace_bytes = elements * geodet_dtype_bytes(it->dtype);
    return busiest;
}

static geodet_status no_memory(spi_error *error) {
    return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for the schedule");
}

geodet_status schedule_fit(schedule *it, int64_t scratch_bytes, spi_error *error) {
    const int64_t ranks = comm_ranks(it->comm);
    const size_t slices = (size_t)(2 * it->count + ranks);
    it->stretches = calloc((size_t)it->count + 1, sizeof *it->stretches);
    it->packed_at = calloc((size_t)it->count + 1, sizeof *it->packed_at);
    it->room = calloc((size_t)ranks, sizeof *it->room);
    it->taken = calloc((size_t)ranks, sizeof *it->taken);
    it->inputs = calloc((size_t)ranks, sizeof *it->inputs);
    it->slices = calloc(slices, sizeof *it->slices);
    it->sends = calloc(slices, sizeof *it->sends);
    if (!it->stretches || !it->packed_at || !it->room || !it->taken || !it->inputs || !it->slices ||
        !it->sends)
        return no_memory(error);
    int64_t total = 0;
    for (int64_t i = 0; i < it->count; i++)
        total += tile_elements(&it->shapes[i]);
    /* The workspace is two to three times a round's elements. */
    const int64_t smallest = most(LEAST_ROUND_PER_RANK * ranks, GRAIN);
    int64_t elements =
        most(least(scratch_bytes / geodet_dtype_bytes(it->dtype) / 2, total), smallest);
    int64_t busiest = 0;
    for (;; elements = most(elements - elements / 8, smallest)) {
        it->rounds = divide_up(total, elements);
        busiest = rehearse(it);
        if (workspace_with_slack(it->workspace_bytes) <= scratch_bytes || elements == smallest)
            break;
    }
    it->receives = calloc(slices + (size_t)(busiest * ranks), sizeof *it->receives);
    return it->receives ? GEODET_OK : no_memory(error);
}

void schedule_release(const schedule *it) {
    free(it->stretches);
    free(it->packed_at);
    free(it->room);
    free(it->taken);
    free(it->inputs);
    free(it->slices);
    free(it->sends);
    free(it->receives);
}
