#include "pairs.h"

#include "elements.h"
#include "threads.h"

#include <inttypes.h>

typedef struct listing {
    pairing pairing;
    int64_t *wrong; /* the first item whose offsets are */
} listing;

static geodet_status for_each_item(void (*task)(const void *, int64_t, void *), const void *shared,
                                   const pairing *relation, const spi_call *call) {
    const task_loop loop = {.task = task,
                            .shared = shared,
                            .count = relation->items,
                            .operations = relation->operations * (double)relation->items,
                            .progress_to = 1};
    return run_tasks(&loop, call);
}

static void label_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const pairing *relation = shared;
    int64_t label = -1;
    for (int64_t candidate = 0; candidate < relation->candidates && label < 0; candidate++)
        label = relation->partner(relation->job, item, candidate);
    element_set_integer(relation->pairs.first, relation->pairs.dtype, item, label);
}

static void count_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const pairing *relation = shared;
    int64_t count = 0;
    for (int64_t candidate = 0; candidate < relation->candidates; candidate++)
        count += relation->partner(relation->job, item, candidate) >= 0;
    relation->pairs.offsets[item + 1] = count;
}

/* False unless the item's pairs fill its place exactly. */
static bool fill_place(const pairing *relation, int64_t item) {
    const spi_pairs *pairs = &relation->pairs;
    int64_t at = pairs->offsets[item];
    const int64_t end = pairs->offsets[item + 1];
    if (at < 0 || end < at || end > pairs->total || (item == 0 && at != 0) ||
        (item == relation->items - 1 && end != pairs->total))
        return false;
    if (at == end && relation->trusts_empty)
        return true;
    for (int64_t candidate = 0; candidate < relation->candidates; candidate++) {
        const int64_t partner = relation->partner(relation->job, item, candidate);
        if (partner < 0)
            continue;
        if (at == end)
            return false;
        element_set_integer(pairs->first, pairs->dtype, at, item);
        element_set_integer(pairs->second, pairs->dtype, at++, partner);
    }
    return at == end;
}

static void list_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const listing *list = shared;
    if (fill_place(&list->pairing, item))
        return;
#pragma omp critical(reference_pairs)
    *list->wrong = item < *list->wrong ? item : *list->wrong;
}

geodet_status pairs_label(const pairing *relation, const spi_call *call) {
    return for_each_item(label_one, relation, relation, call);
}

geodet_status pairs_count(const pairing *relation, const spi_call *call) {
    SPI_TRY(for_each_item(count_one, relation, relation, call));
    int64_t *offsets = relation->pairs.offsets;
    offsets[0] = 0;
    for (int64_t item = 0; item < relation->items; item++)
        offsets[item + 1] += offsets[item];
    return GEODET_OK;
}

geodet_status pairs_list(const pairing *relation, const spi_call *call) {
    int64_t wrong = relation->items;
    SPI_TRY(for_each_item(list_one, &(listing){*relation, &wrong}, relation, call));
    if (wrong == relation->items)
        return GEODET_OK;
    return SPI_FAIL(call->error, GEODET_ERROR_ARGUMENT,
                    "offsets give row %" PRId64 " the pairs from %" PRId64 " to %" PRId64
                    " of %" PRId64 ", expected what counting the same input gives",
                    wrong, relation->pairs.offsets[wrong], relation->pairs.offsets[wrong + 1],
                    relation->pairs.total);
}
