#include "pairs.h"

#include "elements.h"
#include "threads.h"

#include <inttypes.h>

typedef struct listing {
    const pair_lists *lists;
    int64_t *wrong; /* the first item whose offsets are */
} listing;

static geodet_status for_each_item(void (*task)(const void *, int64_t, void *), const void *shared,
                                   int64_t items, double operations, const spi_call *call) {
    const task_loop loop = {.task = task,
                            .shared = shared,
                            .count = items,
                            .operations = operations * (double)items,
                            .progress_to = 1};
    return run_tasks(&loop, call);
}

static void count_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const pair_lists *lists = shared;
    lists->offsets[item + 1] = lists->list(lists->job, item, 0, 0);
}

geodet_status pair_lists_count(const pair_lists *lists, const spi_call *call) {
    SPI_TRY(for_each_item(count_one, lists, lists->items, lists->operations, call));
    lists->offsets[0] = 0;
    for (int64_t item = 0; item < lists->items; item++)
        lists->offsets[item + 1] += lists->offsets[item];
    return GEODET_OK;
}

/* False unless the item's pairs fill its place exactly. */
static bool fill_place(const pair_lists *lists, int64_t item) {
    const int64_t at = lists->offsets[item];
    const int64_t end = lists->offsets[item + 1];
    if (at < 0 || end < at || end > lists->total || (item == 0 && at != 0) ||
        (item == lists->items - 1 && end != lists->total))
        return false;
    if (at == end && lists->trusts_empty)
        return true;
    return lists->list(lists->job, item, at, end - at) == end - at;
}

static void fill_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const listing *filling = shared;
    if (fill_place(filling->lists, item))
        return;
#pragma omp critical(reference_pairs)
    *filling->wrong = item < *filling->wrong ? item : *filling->wrong;
}

geodet_status pair_lists_fill(const pair_lists *lists, const spi_call *call) {
    int64_t wrong = lists->items;
    SPI_TRY(
        for_each_item(fill_one, &(listing){lists, &wrong}, lists->items, lists->operations, call));
    if (wrong == lists->items)
        return GEODET_OK;
    return SPI_FAIL(call->error, GEODET_ERROR_ARGUMENT,
                    "offsets give row %" PRId64 " the pairs from %" PRId64 " to %" PRId64
                    " of %" PRId64 ", expected what counting the same input gives",
                    wrong, lists->offsets[wrong], lists->offsets[wrong + 1], lists->total);
}

static void label_one(const void *shared, int64_t item, void *scratch) {
    (void)scratch;
    const pairing *relation = shared;
    int64_t label = -1;
    for (int64_t candidate = 0; candidate < relation->candidates && label < 0; candidate++)
        label = relation->partner(relation->job, item, candidate);
    element_set_integer(relation->pairs.first, relation->pairs.dtype, item, label);
}

geodet_status pairs_label(const pairing *relation, const spi_call *call) {
    return for_each_item(label_one, relation, relation->items, relation->operations, call);
}

static int64_t list_partners(const void *job, int64_t item, int64_t at, int64_t room) {
    const pairing *relation = job;
    const spi_pairs *pairs = &relation->pairs;
    int64_t count = 0;
    for (int64_t candidate = 0; candidate < relation->candidates; candidate++) {
        const int64_t partner = relation->partner(relation->job, item, candidate);
        if (partner >= 0 && count < room) {
            element_set_integer(pairs->first, pairs->dtype, at + count, item);
            element_set_integer(pairs->second, pairs->dtype, at + count, partner);
        }
        count += partner >= 0;
    }
    return count;
}

static pair_lists lists_of(const pairing *relation) {
    return (pair_lists){.list = list_partners,
                        .job = relation,
                        .items = relation->items,
                        .operations = relation->operations,
                        .trusts_empty = relation->trusts_empty,
                        .offsets = relation->pairs.offsets,
                        .total = relation->pairs.total};
}

geodet_status pairs_count(const pairing *relation, const spi_call *call) {
    const pair_lists lists = lists_of(relation);
    return pair_lists_count(&lists, call);
}

geodet_status pairs_list(const pairing *relation, const spi_call *call) {
    const pair_lists lists = lists_of(relation);
    return pair_lists_fill(&lists, call);
}
