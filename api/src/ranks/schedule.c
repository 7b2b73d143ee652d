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
static char *packed(const turn *pass, int64_t tile) {
    return (char *)pass->at->call.workspace + pass->plan->packed_at[tile] * pass->size;
}

/* Where a rank's copy of a slice of this rank's arrives. Its own slot takes the results. */
static char *slot(const turn *pass, int64_t rank, const slice *cut) {
    const int64_t width = pass->plan->taken[pass->rank];
    return packed(pass, pass->plan->count) + (rank * width + cut->offset) * pass->size;
}

/* A slice in `tile` itself if that is contiguous, else in the packed stretch. */
static char *locate(const turn *pass, const spi_tile *tile, const slice *cut) {
    if (!tile_is_contiguous(tile))
        return packed(pass, cut->tile) + cut->part.first * pass->size;
    const int64_t first = pass->plan->stretches[cut->tile].first + cut->part.first;
    return (char *)tile->data + first * pass->size;
}

static geodet_status repack(const turn *pass, const spi_tile *tile, int64_t index, direction way) {
    const schedule *plan = pass->plan;
    if (tile_is_contiguous(tile))
        return GEODET_OK;
    return tile_move(plan->backend->copy, (spi_tile_move){.dtype = plan->dtype}, tile,
                     plan->stretches[index], way, packed(pass, index), plan->dtype,
                     &pass->at->call);
}

static geodet_status scatter(const turn *pass) {
    const schedule *plan = pass->plan;
    int64_t sends = 0;
    int64_t receives = 0;
    for (const slice *cut = plan->slices; cut < plan->slices + pass->slice_count; cut++) {
        const int64_t bytes = cut->part.count * pass->size;
        if (cut->owner != pass->rank) {
            char *own = locate(pass, &pass->tiles[cut->tile], cut);
            plan->sends[sends++] = (geodet_message){own, bytes, cut->owner};
            continue;
        }
        for (int64_t peer = 0; peer < pass->ranks; peer++)
            if (peer != pass->rank)
                plan->receives[receives++] = (geodet_message){slot(pass, peer, cut), bytes, peer};
    }
    return comm_exchange(plan->comm, plan->sends, sends, plan->receives, receives, pass->at,
                         pass->deadline);
}

static geodet_status combine(const turn *pass, const slice *cut) {
    const schedule *plan = pass->plan;
    const spi_tile row = {NULL, 1, cut->part.count, cut->part.count};
    for (int64_t rank = 0; rank < pass->ranks; rank++)
        plan->inputs[rank] = tile_packed(&row, slot(pass, rank, cut));
    plan->inputs[pass->rank].data = locate(pass, &pass->tiles[cut->tile], cut);
    const bool is_root = plan->roots[cut->tile] == pass->rank;
    char *result = is_root ? locate(pass, pass->out, cut) : slot(pass, pass->rank, cut);
    const spi_tile_combination job = {.inputs = plan->inputs,
                                      .count = pass->ranks,
                                      .output = tile_packed(&row, result),
                                      .dtype = plan->dtype,
                                      .reduction = plan->reduction};
    return plan->backend->combine(&job, &pass->at->call);
}

static geodet_status gather(const turn *pass) {
    const schedule *plan = pass->plan;
    int64_t sends = 0;
    int64_t receives = 0;
    for (const slice *cut = plan->slices; cut < plan->slices + pass->slice_count; cut++) {
        const int64_t bytes = cut->part.count * pass->size;
        const int64_t root = plan->roots[cut->tile];
        if (cut->owner == pass->rank && root != pass->rank)
            plan->sends[sends++] = (geodet_message){slot(pass, pass->rank, cut), bytes, root};
        if (cut->owner != pass->rank && root == pass->rank)
            plan->receives[receives++] =
                (geodet_message){locate(pass, pass->out, cut), bytes, cut->owner};
    }
    return comm_exchange(plan->comm, plan->sends, sends, plan->receives, receives, pass->at,
                         pass->deadline);
}

static geodet_status run_round(const turn *pass) {
    const schedule *plan = pass->plan;
    for (int64_t i = 0; i < plan->count; i++)
        SPI_TRY(repack(pass, &pass->tiles[i], i, TO_FLAT));
    SPI_TRY(scatter(pass));
    for (int64_t i = 0; i < pass->slice_count; i++)
        if (plan->slices[i].owner == pass->rank)
            SPI_TRY(combine(pass, &plan->slices[i]));
    SPI_TRY(gather(pass));
    for (int64_t i = 0; i < plan->count; i++)
        if (plan->roots[i] == pass->rank)
            SPI_TRY(repack(pass, pass->out, i, FROM_FLAT));
    return GEODET_OK;
}

geodet_status schedule_run(const schedule *plan, const spi_tile *tiles, const spi_tile *out,
                           const place *at, double deadline) {
    turn pass = {.plan = plan,
                 .tiles = tiles,
                 .out = out,
                 .at = at,
                 .deadline = deadline,
                 .rank = comm_rank(plan->comm),
                 .ranks = comm_ranks(plan->comm),
                 .size = geodet_dtype_bytes(plan->dtype)};
    for (int64_t index = 0; index < plan->rounds; index++) {
        pass.slice_count = schedule_deal(plan, index);
        SPI_TRY(run_round(&pass));
        if (at->call.progress)
            at->call.progress(at->call.progress_user, (double)(index + 1) / (double)plan->rounds);
    }
    return GEODET_OK;
}
