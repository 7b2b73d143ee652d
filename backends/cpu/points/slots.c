/* The slots that search and sample: each chooses a method, and does what all methods share. */
#include "method.h"
#include "pairs.h"

extern const point_method tree_method_3_float32, tree_method_3_float64;
extern const point_method scan_method_float32, scan_method_float64;

static const point_method *method_for(const spi_clouds *clouds) {
    const bool narrow = clouds->precision == GEODET_FLOAT32;
    if (clouds->dims <= 3)
        return narrow ? &tree_method_3_float32 : &tree_method_3_float64;
    return narrow ? &scan_method_float32 : &scan_method_float64;
}

int64_t points_structure_bytes(const spi_clouds *clouds) {
    return method_for(clouds)->structure_bytes(clouds);
}

int64_t points_workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    return method_for(clouds)->workspace_bytes(clouds, query_rows);
}

geodet_status points_build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    return method_for(clouds)->build(clouds, structure, call);
}

geodet_status points_farthest(const spi_sampling *job, void *structure, const spi_call *call) {
    return method_for(&job->clouds)->farthest(job, structure, call);
}

geodet_status points_search(const spi_search *job, const spi_call *call) {
    const point_method *method = method_for(&job->clouds);
    if (!job->by_row)
        return method->find_nearest(job, call);
    return method->list(&(row_listing){.search = job, .most_wanted = most_neighbours(job)}, call);
}

geodet_status points_within_count(const spi_within *job, const spi_call *call) {
    SPI_TRY(method_for(&job->search.clouds)->count(&job->search, job->offsets + 1, call));
    offsets_accumulate(job->offsets, queries_of(&job->search)->rows);
    return GEODET_OK;
}

geodet_status points_within_list(const spi_within *job, const spi_call *call) {
    const spi_search *search = &job->search;
    const spi_pairs pairs = {.offsets = job->offsets, .total = job->total};
    const int64_t queries = queries_of(search)->rows;
    SPI_TRY(offsets_expect_places(&pairs, queries, call));
    const int64_t most = most_neighbours(search);
    int64_t longest = 0;
    for (int64_t query = 0; query < queries; query++) {
        const int64_t places = job->offsets[query + 1] - job->offsets[query];
        if (places > most)
            return offsets_report(&pairs, queries, query, call);
        longest = places > longest ? places : longest;
    }
    int64_t wrong = queries;
    const row_listing listing = {search, job->offsets, longest < most ? longest + 1 : most, &wrong};
    SPI_TRY(method_for(&search->clouds)->list(&listing, call));
    return offsets_report(&pairs, queries, wrong, call);
}
