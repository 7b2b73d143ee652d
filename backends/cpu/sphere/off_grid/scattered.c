/* Between fine maps and directions, a tile at a time, through a copy of what its stencils reach.
 * Tiles that are two apart reach different pixels, so depositing takes four turns and no locks. */
#include "team.h"
#include "tiles.h"

#include <math.h>
#include <string.h>

enum {
    DIRECTIONS_IN_TASK = 8192,
    ROWS_IN_TASK = 16,
    CROWD = 1024,
    SCRATCH_BYTES = 2 * MOST_FOOTPRINTS * FOOTPRINT_NUMBERS * (int)sizeof(double)
};

int64_t sphere_scattered_workspace_bytes(const spi_scattered *job) {
    return tiling_workspace_bytes(job);
}

static void move_numbers(const spi_scattered *job, int64_t at, double *numbers, int64_t count,
                         bool adds) {
    if (adds && job->precision == GEODET_FLOAT64)
        for (int64_t i = 0; i < count; i++)
            ((double *)job->output)[at + i] += numbers[i];
    else if (adds)
        for (int64_t i = 0; i < count; i++)
            ((float *)job->output)[at + i] += (float)numbers[i];
    else if (job->precision == GEODET_FLOAT64)
        memcpy(numbers, (const double *)job->input + at, (size_t)count * sizeof *numbers);
    else
        for (int64_t i = 0; i < count; i++)
            numbers[i] = ((const float *)job->input)[at + i];
}

/* Reads the footprints from the maps, or adds them to those. */
static void move_footprints(const tiling *sorted, int64_t tile, const tile_work *work, bool adds) {
    const spi_scattered *job = sorted->job;
    const int64_t top = tile / sorted->across * TILE;
    const int64_t left = tile % sorted->across * TILE;
    const int64_t rows = least(TILE + job->width - 1, spi_scattered_rows(job) - top);
    const int64_t unwrapped = least(FOOTPRINT, job->longitudes - left);
    for (int64_t map = 0; map < work->maps; map++) {
        for (int64_t row = 0; row < rows; row++) {
            const int64_t ring =
                ((work->first_map + map) * spi_scattered_rows(job) + top + row) * job->longitudes;
            double *numbers = work->footprints + map * FOOTPRINT_NUMBERS + row * FOOTPRINT;
            move_numbers(job, ring + left, numbers, unwrapped, adds);
            move_numbers(job, ring, numbers + unwrapped, FOOTPRINT - unwrapped, adds);
        }
    }
}

/* A crowd at a time, or the roundings of like values would pile up. */
static void sum_footprints(const off_grid_loops *loops, const tile_work *work) {
    const int64_t numbers = work->maps * FOOTPRINT_NUMBERS;
    tile_work crowd = *work;
    for (int64_t done = 0; done < work->count; done += CROWD) {
        crowd.order = work->order + done;
        crowd.readable = work->readable - done;
        crowd.count = least(CROWD, work->count - done);
        crowd.footprints = work->footprints + (done ? numbers : 0);
        memset(crowd.footprints, 0, (size_t)numbers * sizeof(double));
        loops->deposit(&crowd);
        for (int64_t i = 0; done && i < numbers; i++)
            work->footprints[i] += crowd.footprints[i];
    }
}

/* The sorted directions from `first` up to `end`, which are all of that tile. */
static void visit_tile(const tiling *sorted, int64_t tile, int64_t first, int64_t end,
                       bool deposits, void *scratch) {
    tile_work work = {.job = sorted->job,
                      .origin = sorted->origin,
                      .order = sorted->order + first,
                      .count = end - first,
                      .readable = sorted->count - first,
                      .footprints = scratch};
    for (; first < end && work.first_map < sorted->job->batch; work.first_map += MOST_FOOTPRINTS) {
        work.maps = least(MOST_FOOTPRINTS, sorted->job->batch - work.first_map);
        if (deposits)
            sum_footprints(sorted->loops, &work);
        move_footprints(sorted, tile, &work, deposits);
        if (!deposits)
            sorted->loops->sample(&work);
    }
}

/* The last tile that starts no later than `position`. */
static int64_t tile_at(const tiling *sorted, int64_t position) {
    int64_t low = 0;
    for (int64_t high = sorted->tiles; low < high;) {
        const int64_t middle = (low + high + 1) / 2;
        if (sorted->starts[middle] <= position)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static void sample_directions(const void *shared, int64_t index, void *scratch) {
    const tiling *sorted = shared;
    const spi_scattered *job = sorted->job;
    int64_t first = index * DIRECTIONS_IN_TASK;
    const int64_t end = least(first + DIRECTIONS_IN_TASK, sorted->count);
    for (int64_t tile = tile_at(sorted, first); first < end && tile < sorted->tiles; tile++) {
        const int64_t next = least(end, sorted->starts[tile + 1]);
        visit_tile(sorted, tile, first, next, false, scratch);
        first = next;
    }
    for (; first < end; first++)
        for (int64_t map = 0; map < job->batch; map++)
            set_real(job->output, job->precision,
                     map * job->count + sorted->origin + sorted->order[first], NAN);
}

geodet_status sphere_sample(const spi_scattered *job, const spi_call *call) {
    for (int64_t origin = 0; origin < job->count; origin += SLAB) {
        tiling sorted;
        SPI_TRY(tiling_sort(job, origin, &sorted, call));
        const team_loop runs = {.task = sample_directions,
                                .shared = &sorted,
                                .count = (sorted.count - 1) / DIRECTIONS_IN_TASK + 1,
                                .points = sorted.count,
                                .scratch_bytes = SCRATCH_BYTES,
                                .done_before = (double)origin / (double)job->count,
                                .done_after = (double)(origin + sorted.count) / (double)job->count};
        SPI_TRY(team_run(&runs, call));
    }
    return GEODET_OK;
}

typedef struct turn {
    tiling sorted;
    int64_t down, right; /* 0 or 1: the first tile */
} turn;

static void deposit_tile(const void *shared, int64_t index, void *scratch) {
    const turn *own = shared;
    const tiling *sorted = &own->sorted;
    const int64_t across = sorted->across / 2;
    const int64_t tile =
        (2 * (index / across) + own->down) * sorted->across + 2 * (index % across) + own->right;
    visit_tile(sorted, tile, sorted->starts[tile], sorted->starts[tile + 1], true, scratch);
}

static void clear_rows(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_scattered *job = shared;
    const int64_t bytes = (int64_t)job->longitudes * (job->precision == GEODET_FLOAT64 ? 8 : 4);
    const int64_t first = index * ROWS_IN_TASK;
    const int64_t rows = least(ROWS_IN_TASK, job->batch * spi_scattered_rows(job) - first);
    memset((char *)job->output + first * bytes, 0, (size_t)(rows * bytes));
}

geodet_status sphere_deposit(const spi_scattered *job, const spi_call *call) {
    const int64_t rows = job->batch * spi_scattered_rows(job);
    const team_loop clearing = {.task = clear_rows,
                                .shared = job,
                                .count = (rows - 1) / ROWS_IN_TASK + 1,
                                .points = rows * job->longitudes / 64};
    SPI_TRY(team_run(&clearing, call));
    for (int64_t origin = 0; origin < job->count; origin += SLAB) {
        turn own;
        SPI_TRY(tiling_sort(job, origin, &own.sorted, call));
        const double before = (double)origin / (double)job->count;
        const double quarter = (double)own.sorted.count / (double)job->count / 4;
        for (int colour = 0; colour < 4; colour++) {
            own.down = colour / 2;
            own.right = colour % 2;
            const int64_t tile_rows = (own.sorted.tiles / own.sorted.across + 1 - own.down) / 2;
            const team_loop tiles = {.task = deposit_tile,
                                     .shared = &own,
                                     .count = tile_rows * (own.sorted.across / 2),
                                     .points = own.sorted.count,
                                     .scratch_bytes = SCRATCH_BYTES,
                                     .done_before = before + colour * quarter,
                                     .done_after = before + (colour + 1) * quarter};
            SPI_TRY(team_run(&tiles, call));
        }
    }
    return GEODET_OK;
}
