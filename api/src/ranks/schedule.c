/* A round of the exact mode: pack, send each slice to its owner, combine there in rank order, send
 * the results to the roots, and unpack. */
#include "schedule.h"

typedef struct turn {
    const schedule *plan;
    const spi_tile *tiles;
    const spi_tile *out;
    const place *at;
    double deadline;
    int64_t rank;
    int64_t ranks;
    int64_t size; /* of an element */
    int64_t slice_count;
} turn;

/* The workspace holds the round's stretch of each tile, then one slot for each rank. */
static char *packed(const turn *it, int64_t tile) {
    return (char *)it->at->call.workspace + it->plan->packed_at[tile] * it->size;
}

/* Where a rank's copy of a slice of this rank's arrives. Its own slot takes the results. */
static char *slot(const turn *it, int64_t rank, const slice *cut) {
    const int64_t width = it->plan->taken[it->rank];
    return packed(it, it->plan->count) + (rank * width + cut->offset) * it->size;
}

/* A slice in `tile` itself if that is contiguous, else in the packed stretch. */
static char *locate(const turn *it, const spi_tile *tile, const slice *cut) {
    if (!tile_is_contiguous(tile))
        return packed(it, cut->tile) + cut->part.first * it->size;
    const int64_t first = it->plan->stretches[cut->tile].first + cut->part.first;
    return (char *)tile->data + first * it->size;
}

static geodet_status repack(const turn *it, const spi_tile *tile, int64_t index, direction way) {
    const schedule *plan = it->plan;
    if (tile_is_contiguous(tile))
        return GEODET_OK;
    return tile_move(plan->backend->copy, (spi_tile_move){.dtype = plan->dtype}, tile,
                     plan->stretches[index], way, packed(it, index), plan->dtype, &it->at->call);
}

static geodet_status scatter(const turn *it) {
    const schedule *plan = it->plan;
    int64_t sends = 0;
    int64_t receives = 0;
    for (const slice *cut = plan->slices; cut < plan->slices + it->slice_count; cut++) {
        const int64_t bytes = cut->part.count * it->size;
        if (cut->owner != it->rank) {
            char *own = locate(it, &it->tiles[cut->tile], cut);
            plan->sends[sends++] = (geodet_message){own, bytes, cut->owner};
            continue;
        }
        for (int64_t peer = 0; peer < it->ranks; peer++)
            if (peer != it->rank)
                plan->receives[receives++] = (geodet_message){slot(it, peer, cut), bytes, peer};
    }
    return comm_exchange(plan->comm, plan->sends, sends, plan->receives, receives, it->at,
                         it->deadline);
}

static geodet_status combine(const turn *it, const slice *cut) {
    const schedule *plan = it->plan;
    const spi_tile row = {NULL, 1, cut->part.count, cut->part.count};
    for (int64_t rank = 0; rank < it->ranks; rank++)
        plan->inputs[rank] = tile_packed(&row, slot(it, rank, cut));
    plan->inputs[it->rank].data = locate(it, &it->tiles[cut->tile], cut);
    const bool is_root = plan->roots[cut->tile] == it->rank;
    char *result = is_root ? locate(it, it->out, cut) : slot(it, it->rank, cut);
    const spi_tile_combination job = {.inputs = plan->inputs,
                                      .count = it->ranks,
                                      .output = tile_packed(&row, result),
                                      .dtype = plan->dtype,
                                      .reduction = plan->reduction};
    return plan->backend->combine(&job, &it->at->call);
}

static geodet_status gather(const turn *it) {
    const schedule *plan = it->plan;
    int64_t sends = 0;
    int64_t receives = 0;
    for (const slice *cut = plan->slices; cut < plan->slices + it->slice_count; cut++) {
        const int64_t bytes = cut->part.count * it->size;
        const int64_t root = plan->roots[cut->tile];
        if (cut->owner == it->rank && root != it->rank)
            plan->sends[sends++] = (geodet_message){slot(it, it->rank, cut), bytes, root};
        if (cut->owner != it->rank && root == it->rank)
            plan->receives[receives++] =
                (geodet_message){locate(it, it->out, cut), bytes, cut->owner};
    }
    return comm_exchange(plan->comm, plan->sends, sends, plan->receives, receives, it->at,
                         it->deadline);
}

static geodet_status run_round(const turn *it) {
    const schedule *plan = it->plan;
    for (int64_t i = 0; i < plan->count; i++)
        SPI_TRY(repack(it, &it->tiles[i], i, TO_FLAT));
    SPI_TRY(scatter(it));
    for (int64_t i = 0; i < it->slice_count; i++)
        if (plan->slices[i].owner == it->rank)
            SPI_TRY(combine(it, &plan->slices[i]));
    SPI_TRY(gather(it));
    for (int64_t i = 0; i < plan->count; i++)
        if (plan->roots[i] == it->rank)
            SPI_TRY(repack(it, it->out, i, FROM_FLAT));
    return GEODET_OK;
}

geodet_status schedule_run(const schedule *plan, const spi_tile *tiles, const spi_tile *out,
                           const place *at, double deadline) {
    turn it = {.plan = plan,
               .tiles = tiles,
               .out = out,
               .at = at,
               .deadline = deadline,
               .rank = comm_rank(plan->comm),
               .ranks = comm_ranks(plan->comm),
               .size = geodet_dtype_bytes(plan->dtype)};
    for (int64_t index = 0; index < plan->rounds; index++) {
        it.slice_count = schedule_deal(plan, index);
        SPI_TRY(run_round(&it));
        if (at->call.progress)
            at->call.progress(at->call.progress_user, (double)(index + 1) / (double)plan->rounds);
    }
    return GEODET_OK;
}
