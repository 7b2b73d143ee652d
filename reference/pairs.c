#include "pairs.h"

#include "elements.h"
#include "threads.h"

#include <inttypes.h>

typedef struct listing {
    pairing pairing;
    int64_t *wrong; /* the first item whose offsets are */
} listing;

static geodet_status for_each_item(void (*task)(const void *, int64_t, void *), const void *shared,
                                   const pairing *it, const spi_call *call) {
    const task_loop loop = {.task = task,
                            .shared = shared,
                            .count = it->items,
                            .operations = it->operations * (double)it->items,
                            .progress_to = 1};
    return run_tasks(&loop, call);
}

static void label_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const pairing *it = shared;
    int64_t label = -1;
    for (int64_t candidate = 0; candidate < it->candidates && label < 0; candidate++)
        label = it->partner(it->job, item, candidate);
    store_row(it->pairs.first, it->pairs.dtype, item, label);
}

static void count_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const pairing *it = shared;
    int64_t count = 0;
    for (int64_t candidate = 0; candidate < it->candidates; candidate++)
        count += it->partner(it->job, item, candidate) >= 0;
    it->pairs.offsets[item + 1] = count;
}

/* False unless the item's pairs fill its place exactly. */
static bool fill_place(const pairing *it, int64_t item) {
    const spi_pairs *pairs = &it->pairs;
    int64_t at = pairs->offsets[item];
    const int64_t end = pairs->offsets[item + 1];
    if (at < 0 || end < at || end > pairs->total || (item == 0 && at != 0) ||
        (item == it->items - 1 && end != pairs->total))
        return false;
    if (at == end && it->trusts_empty)
        return true;
    for (int64_t candidate = 0; candidate < it->candidates; candidate++) {
        const int64_t partner = it->partner(it->job, item, candidate);
        if (partner < 0)
            continue;
        if (at == end)
            return false;
        store_row(pairs->first, pairs->dtype, at, item);
        store_row(pairs->second, pairs->dtype, at++, partner);
    }
    return at == end;
}

static void list_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const listing *it = shared;
    if (fill_place(&it->pairing, item))
        return;
#pragma omp critical(reference_pairs)
    *it->wrong = item < *it->wrong ? item : *it->wrong;
}

geodet_status pairs_label(const pairing *it, const spi_call *call) {
    return for_each_item(label_one, it, it, call);
}

geodet_status pairs_count(const pairing *it, const spi_call *call) {
    SPI_TRY(for_each_item(count_one, it, it, call));
    int64_t *offsets = it->pairs.offsets;
    offsets[0] = 0;
    for (int64_t item = 0; item < it->items; item++)
        offsets[item + 1] += offsets[item];
    return GEODET_OK;
}

geodet_status pairs_list(const pairing *it, const spi_call *call) {
    int64_t wrong = it->items;
    SPI_TRY(for_each_item(list_one, &(listing){*it, &wrong}, it, call));
    if (wrong == it->items)
        return GEODET_OK;
    return SPI_FAIL(call->error, GEODET_ERROR_ARGUMENT,
                    "offsets give row %" PRId64 " the pairs from %" PRId64 " to %" PRId64
                    " of %" PRId64 ", expected what counting the same input gives",
                    wrong, it->pairs.offsets[wrong], it->pairs.offsets[wrong + 1], it->pairs.total);
}
