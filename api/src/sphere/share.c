/* Orders are dealt out in turn, since the work of each falls with m. Ring pairs go in bands of
 * about equal area, which keeps neighbouring pixels on one rank. */
#include "share.h"

/* The pixels of so many rings from each pole, with the equator counted twice. */
static int64_t cap_pixels(const geodet_grid *grid, int64_t rings) {
    return grid_pixels_before(grid, rings) +
           (geodet_grid_pixels(grid) - grid_pixels_before(grid, grid->rings - rings));
}

/* The first northern ring of rank `next`, which leaves every rank at least one. */
static int64_t band_start(const geodet_grid *grid, int64_t previous, int32_t next, int32_t ranks) {
    const int64_t count = grid_northern_rings(grid);
    if (next == ranks)
        return count;
    const long double wanted = (long double)geodet_grid_pixels(grid) / 2 * next / ranks;
    int64_t low = previous + 1;
    int64_t high = count - (ranks - next);
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (((long double)cap_pixels(grid, middle) + cap_pixels(grid, middle + 1)) / 4 < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void share_orders(int32_t rank, int32_t ranks, spi_modes *modes) {
    const int64_t orders = (modes->mmax - rank) / ranks + 1;
    modes->orders = (int32_t)orders;
    modes->first_order = rank;
    modes->order_step = ranks;
    modes->count = orders * (modes->lmax + 1);
    if (modes->layout == GEODET_LAYOUT_PACKED)
        modes->count -= orders * rank + ranks * (orders * (orders - 1) / 2);
}

geodet_status share_problem(const geodet_grid *grid, int32_t rank, int32_t ranks,
                            spi_sht_problem *problem, int64_t *first_pairs, geodet_sht_share *share,
                            spi_error *error) {
    if (ranks < 1 || rank < 0 || rank >= ranks)
        return FAIL_ARGUMENT(error, "rank is %d, expected 0 or more, and below %d", rank, ranks);
    if (ranks > 1 && grid->order != GEODET_ORDER_RING)
        return FAIL_ARGUMENT(error,
                             "the grid is not in RING order, whose bands the ranks share out");
    if (ranks > grid_northern_rings(grid) || ranks > problem->modes.mmax + 1)
        return FAIL_ARGUMENT(error,
                             "there are %d ranks, but only %" PRId64 " ring pairs and %" PRId64
                             " orders to share out",
                             ranks, grid_northern_rings(grid), problem->modes.mmax + 1);
    share_orders(rank, ranks, &problem->modes);
    int64_t band[2] = {0};
    int64_t start = 0;
    for (int32_t other = 0; other <= ranks; other++) {
        start = other == 0 ? 0 : band_start(grid, start, other, ranks);
        if (first_pairs)
            first_pairs[other] = grid_pairs_before(grid, start);
        if (other == rank || other == rank + 1)
            band[other - rank] = start;
    }
    const int64_t first = grid_pixels_before(grid, band[0]);
    const bool has_equator = rank == ranks - 1 && grid->rings % 2;
    const int64_t south_first = grid_pixels_before(grid, grid->rings - band[1] + has_equator);
    const int64_t south_end = grid_pixels_before(grid, grid->rings - band[0]);

    *share = (geodet_sht_share){.north_first = first,
                                .north_pixels = grid_pixels_before(grid, band[1]) - first,
                                .south_first = south_first,
                                .south_pixels = south_end - south_first,
                                .first_order = rank,
                                .order_step = ranks,
                                .orders = problem->modes.orders,
                                .coefficients = problem->modes.count};
    problem->pixels = share->north_pixels + share->south_pixels;
    problem->spread = (spi_spread){rank, ranks, first_pairs};
    return GEODET_OK;
}

void share_pairs(const spi_sht_problem *problem, const geodet_sht_share *share,
                 spi_ring_pair *pairs) {
    const int64_t *band = problem->spread.first_pairs + problem->spread.rank;
    for (spi_ring_pair *pair = pairs + band[0]; pair < pairs + band[1]; pair++) {
        if (pair->north >= 0)
            pair->north -= share->north_first;
        if (pair->south >= 0)
            pair->south += share->north_pixels - share->south_first;
    }
}
