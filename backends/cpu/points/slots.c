/* The slots that search and sample: each chooses a method, and does what all methods share. */
#include "method.h"
#include "pairs.h"

typedef const point_method *by_precision[2];

#define DECLARE_METHOD(name)                                                                       \
    extern const point_method name##_float32, name##_float64;                                      \
    static const by_precision name = {&name##_float32, &name##_float64}

DECLARE_METHOD(tree_method_3);
DECLARE_METHOD(tree_method_7);
DECLARE_METHOD(tree_method_11);
DECLARE_METHOD(scan_method);

enum { MOST_TREE_AXES = 11 };

/* The first with enough axes, or else the last. */
static const point_method *tree_for(const spi_clouds *clouds) {
    const int dims = clouds->dims;
    return (dims <= 3   ? tree_method_3
            : dims <= 7 ? tree_method_7
                        : tree_method_11)[clouds->precision == GEODET_FLOAT64];
}

static const point_method *scan_for(const spi_clouds *clouds) {
    return scan_method[clouds->precision == GEODET_FLOAT64];
}

/* From 4 dimensions on, about the rows of a cloud at which a tree overtakes the scan. It does so
 * sooner among points on surfaces, and later in normal noise. */
static const double TREE_ROWS[MOST_TREE_AXES - 3] = {8e2, 24e2, 7e3, 2e4, 6e4, 15e4, 3e5, 5e5};

static const point_method *method_for(const spi_clouds *clouds) {
    if (clouds->dims <= 3)
        return tree_for(clouds);
    if (clouds->dims > MOST_TREE_AXES)
        return scan_for(clouds);
    double pairs = 0;
    for (int64_t cloud = 0; cloud < clouds->count; cloud++)
        pairs += (double)rows_of(clouds, cloud) * (double)rows_of(clouds, cloud);
    return pairs > (double)clouds->rows * TREE_ROWS[clouds->dims - 4] ? tree_for(clouds)
                                                                      : scan_for(clouds);
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* Sizes cannot depend on the offsets, so they serve either method. */
int64_t points_structure_bytes(const spi_clouds *clouds) {
    return larger(tree_for(clouds)->structure_bytes(clouds),
                  clouds->dims > 3 ? scan_for(clouds)->structure_bytes(clouds) : 0);
}

int64_t points_workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    return larger(tree_for(clouds)->workspace_bytes(clouds, query_rows),
                  clouds->dims > 3 ? scan_for(clouds)->workspace_bytes(clouds, query_rows) : 0);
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
    const row_listing listing = {search, job->offsets, longest, &wrong};
    SPI_TRY(method_for(&search->clouds)->list(&listing, call));
    return offsets_report(&pairs, queries, wrong, call);
}
