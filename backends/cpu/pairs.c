#include "pairs.h"

#include "team.h"

enum { BLOCKS = 256, ITEMS_WORTH_A_POINT = 32 };

void offsets_accumulate(int64_t *offsets, int64_t items) {
    int64_t *counts = offsets + 1;
    int64_t starts[BLOCKS + 1] = {0};
    offsets[0] = 0;
#pragma omp parallel num_threads(team_size(items / ITEMS_WORTH_A_POINT))
    {
#pragma omp for
        for (int64_t block = 0; block < BLOCKS; block++) {
            int64_t sum = 0;
            for (int64_t i = items * block / BLOCKS; i < items * (block + 1) / BLOCKS; i++)
                sum += counts[i];
            starts[block + 1] = sum;
        }
#pragma omp single
        for (int block = 0; block < BLOCKS; block++)
            starts[block + 1] += starts[block];
#pragma omp for
        for (int64_t block = 0; block < BLOCKS; block++) {
            int64_t sum = starts[block];
            for (int64_t i = items * block / BLOCKS; i < items * (block + 1) / BLOCKS; i++)
                counts[i] = sum += counts[i];
        }
    }
}

geodet_status offsets_expect_places(const spi_pairs *pairs, int64_t items, const spi_call *call) {
    const int64_t *offsets = pairs->offsets;
    int64_t wrong = offsets[0] != 0 ? 0 : offsets[items] != pairs->total ? items - 1 : items;
#pragma omp parallel for reduction(min : wrong) num_threads(team_size(items / ITEMS_WORTH_A_POINT))
    for (int64_t item = 0; item < items; item++)
        if ((offsets[item + 1] < offsets[item] || offsets[item + 1] > pairs->total) && item < wrong)
            wrong = item;
    return offsets_report(pairs, items, wrong, call);
}

geodet_status offsets_report(const spi_pairs *pairs, int64_t items, int64_t wrong,
                             const spi_call *call) {
    if (wrong >= items)
        return GEODET_OK;
    return SPI_FAIL(call->error, GEODET_ERROR_ARGUMENT,
                    "offsets give row %lld the pairs from %lld to %lld of %lld, expected what "
                    "counting the same input gives",
                    (long long)wrong, (long long)pairs->offsets[wrong],
                    (long long)pairs->offsets[wrong + 1], (long long)pairs->total);
}
