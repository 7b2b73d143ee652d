/* Labels, counts and pairs, by chunks of points. */
#include "pairs.h"
#include "search.h"
#include "team.h"

#include <stdlib.h>

enum { CHUNK = 8 * BATCH };

static int compare_narrow(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static int compare_wide(const void *a, const void *b) {
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

/* Those of one level are in order already. */
static void sort_polygons(const spi_pairs *pairs, int64_t first, int64_t end) {
    int64_t at = first + 1;
    while (at < end && integer_at(pairs->second, pairs->dtype, at - 1) <
                           integer_at(pairs->second, pairs->dtype, at))
        at++;
    if (at >= end)
        return;
    const bool wide = pairs->dtype == GEODET_INT64;
    const size_t size = wide ? sizeof(int64_t) : sizeof(int32_t);
    qsort((char *)pairs->second + (size_t)first * size, (size_t)(end - first), size,
          wide ? compare_wide : compare_narrow);
}

/* Lowers `wrong` to any row whose pairs do not fill its place exactly. */
static void finish_batch(batch *points, int64_t *wrong) {
    const spi_pairs *pairs = &points->job->pairs;
    batch_search(points);
    for (int slot = 0; slot < points->size; slot++) {
        const int64_t row = points->rows[slot];
        if (points->goal == FIND_LOWEST)
            store_integer(pairs->first, pairs->dtype, row,
                          points->found[slot] ? points->lowest[slot] : -1);
        else if (points->goal == FIND_COUNT)
            pairs->offsets[row + 1] = points->found[slot];
        else if (points->found[slot] == pairs->offsets[row + 1] - pairs->offsets[row])
            sort_polygons(pairs, pairs->offsets[row], pairs->offsets[row + 1]);
        else if (row < *wrong)
            *wrong = row;
    }
    points->size = 0;
}

static geodet_status search_all(const spi_join *job, search_goal goal, const spi_call *call) {
    const int64_t rows = job->points.rows;
    const int64_t *offsets = job->pairs.offsets;
    const grid index = job->structure ? grid_in(&job->polygons, job->structure) : (grid){0};
    int64_t wrong = rows;
    double reported = 0;
#pragma omp parallel for schedule(monotonic                                                        \
                                  : dynamic) reduction(min                                         \
                                                       : wrong) num_threads(team_size(rows))
    for (int64_t first = 0; first < rows; first += CHUNK) {
        team_report(call, first, rows, &reported);
        batch points = {.job = job, .grid = job->structure ? &index : NULL, .goal = goal};
        for (int64_t row = first; row < first + CHUNK && row < rows; row++) {
            points.rows[points.size] = row;
            points.size += goal != FIND_ALL || offsets[row] != offsets[row + 1];
            if (points.size == BATCH)
                finish_batch(&points, &wrong);
        }
        finish_batch(&points, &wrong);
    }
    return offsets_report(&job->pairs, rows, wrong, call);
}

geodet_status polygons_label(const spi_join *job, const spi_call *call) {
    return search_all(job, FIND_LOWEST, call);
}

geodet_status polygons_count(const spi_join *job, const spi_call *call) {
    SPI_TRY(search_all(job, FIND_COUNT, call));
    offsets_accumulate(job->pairs.offsets, job->points.rows);
    return GEODET_OK;
}

geodet_status polygons_list(const spi_join *job, const spi_call *call) {
    SPI_TRY(offsets_expect_places(&job->pairs, job->points.rows, call));
    return search_all(job, FIND_ALL, call);
}

int64_t polygons_count_workspace_bytes(int64_t points) {
    (void)points;
    return 0;
}
