/* Voxels. A row's key starts as its cloud. Each round appends as many of its cells as fit in 64
 * bits, from the last axis down, then sorts, and shrinks the keys to the numbers of their runs. One
 * round serves nearly every grid in three dimensions. */
#include "integers.h"
#include "points/method.h"
#include "points/runs.h"
#include "separation.h"
#include "team.h"

enum { PIECE_BITS = 32, MOST_PIECES = 64 };

typedef struct grid {
    const spi_clouds *clouds;
    row_sorter sorter;
    real *size;
    real *origins;         /* for each cloud, unless all share one */
    int64_t origin_stride; /* from one cloud's to the next */
    real *extents;         /* for each part: its least cell of each axis, and then its greatest */
    bool has_outside;      /* a row with no cell, which counts as one of a further cloud */
} grid;

/* Part of a key: an axis's cell less the least, or where they span too much, bits of the cell. */
typedef struct piece {
    int axis;
    int bits;
    int shift; /* of the cell's own bits; -1 for a difference */
} piece;

/* Without a call to the library, which x86-64's first instructions need. A large number is whole.
 */
static inline real round_down(real number) {
    if (!(real_magnitude(number) < 1 / REAL_EPSILON))
        return number;
    const int64_t towards_zero = (int64_t)number;
    return (real)(towards_zero - ((real)towards_zero > number));
}

static inline real quotient_of(const grid *cells, int64_t cloud, int64_t row, int axis) {
    const real origin = cells->origins[cloud * cells->origin_stride + axis];
    return (row_at(cells->clouds, row)[axis] - origin) / cells->size[axis];
}

/* Room for a row's quotients follows an extent, and then a gap, so that threads share no line. */
static int64_t extent_stride(const spi_clouds *clouds) {
    return 3 * (int64_t)clouds->dims + 32;
}

static real *extent_of(const grid *cells, int part) {
    return cells->extents + extent_stride(cells->clouds) * part;
}

static void fill(real *numbers, int64_t count, real value) {
    for (int64_t i = 0; i < count; i++)
        numbers[i] = value;
}

static void lower(real *least, const real *others, int dims) {
    for (int axis = 0; axis < dims; axis++)
        least[axis] = lesser(others[axis], least[axis]);
}

/* A part writes the origin of each cloud that starts in it. What it finds of the cloud that it
 * starts in is kept apart, and merged afterwards. */
static void find_origins(const grid *cells) {
    const spi_clouds *clouds = cells->clouds;
    const row_sorter *sorter = &cells->sorter;
    const int dims = clouds->dims;
    fill(cells->origins, clouds->count * dims, INFINITY);
#pragma omp parallel for num_threads(sorter_threads(sorter))
    for (int part = 0; part < sorter->parts; part++) {
        const int64_t first = sorter_part_start(sorter, part);
        const int64_t end = sorter_part_start(sorter, part + 1);
        const int64_t shared = cloud_of_row(clouds, first, 0);
        fill(extent_of(cells, part), dims, INFINITY);
        for (int64_t row = first, cloud = shared; row < end; row++) {
            cloud = cloud_of_row(clouds, row, cloud);
            if (row_is_finite(row_at(clouds, row), dims))
                lower(cloud == shared ? extent_of(cells, part) : cells->origins + cloud * dims,
                      row_at(clouds, row), dims);
        }
    }
    for (int part = 0; part < sorter->parts; part++)
        lower(cells->origins + cloud_of_row(clouds, sorter_part_start(sorter, part), 0) * dims,
              extent_of(cells, part), dims);
    for (int64_t i = 0; i < clouds->count * dims; i++)
        if (cells->origins[i] < -0x1p20 * cells->size[i % dims])
            cells->origins[i] = 0;
}

/* Returns whether any row has no cell. The extent is of the quotients, before they are rounded. */
static bool survey_part(const grid *cells, int part) {
    const spi_clouds *clouds = cells->clouds;
    const int dims = clouds->dims;
    real *least = extent_of(cells, part);
    real *greatest = least + dims;
    real *quotients = greatest + dims;
    fill(least, dims, INFINITY);
    fill(greatest, dims, -INFINITY);
    bool has_outside = false;
    const int64_t end = sorter_part_start(&cells->sorter, part + 1);
    for (int64_t row = sorter_part_start(&cells->sorter, part), cloud = 0; row < end; row++) {
        cloud = cloud_of_row(clouds, row, cloud);
        bool inside = true;
        for (int axis = 0; axis < dims; axis++) {
            quotients[axis] = quotient_of(cells, cloud, row, axis);
            inside &= real_magnitude(quotients[axis]) <= REAL_MAX;
        }
        for (int axis = 0; inside && axis < dims; axis++) {
            least[axis] = lesser(quotients[axis], least[axis]);
            greatest[axis] = greater(quotients[axis], greatest[axis]);
        }
        has_outside |= !inside;
        cells->sorter.held.keys[row] = (uint64_t)(inside ? cloud : clouds->count);
        cells->sorter.held.rows[row] = (int32_t)row;
    }
    return has_outside;
}

/* Starts the keys, and leaves the extent of all cells in the first part's. */
static void survey(grid *cells) {
    bool has_outside = false;
#pragma omp parallel for reduction(| : has_outside) num_threads(sorter_threads(&cells->sorter))
    for (int part = 0; part < cells->sorter.parts; part++)
        has_outside |= survey_part(cells, part);
    cells->has_outside = has_outside;
    const int dims = cells->clouds->dims;
    for (int at = 0; at < 2 * dims; at++) {
        real end = cells->extents[at];
        for (int part = 1; part < cells->sorter.parts; part++)
            end = (at < dims ? lesser : greater)(extent_of(cells, part)[at], end);
        cells->extents[at] = round_down(end);
    }
}

/* The first piece of the axis. It has no bits if all cells are one, or there are none. */
static piece first_piece(const grid *cells, int axis) {
    if (axis < 0)
        return (piece){.axis = axis};
    const double span = (double)cells->extents[cells->clouds->dims + axis] - cells->extents[axis];
    if (span < 0x1p32)
        return (piece){axis, span > 0 ? bit_width((uint64_t)span) : 0, -1};
    return (piece){axis, PIECE_BITS, REAL_BITS - PIECE_BITS};
}

static piece next_piece(const grid *cells, piece last) {
    return last.shift > 0 ? (piece){last.axis, PIECE_BITS, 0} : first_piece(cells, last.axis - 1);
}

static inline uint64_t bits_of(const grid *cells, int64_t cloud, int64_t row, piece part) {
    const real cell = round_down(quotient_of(cells, cloud, row, part.axis));
    if (part.shift < 0)
        return (uint64_t)(int64_t)((double)cell - cells->extents[part.axis]);
    return (uint32_t)(ordered_bits(cell) >> part.shift);
}

/* Rows whose key is `outside` have no cell, and get zeros. */
static void append(const grid *cells, const piece *pieces, int count, uint64_t outside) {
    const row_sorter *sorter = &cells->sorter;
#pragma omp parallel for num_threads(sorter_threads(sorter))
    for (int part = 0; part < sorter->parts; part++) {
        const int64_t end = sorter_part_start(sorter, part + 1);
        for (int64_t i = sorter_part_start(sorter, part), cloud = 0; i < end; i++) {
            const int64_t row = sorter->held.rows[i];
            cloud = cloud_of_row(cells->clouds, row, cloud);
            uint64_t key = sorter->held.keys[i];
            const bool inside = key != outside;
            for (const piece *next = pieces; next < pieces + count; next++)
                key = key << next->bits | (inside ? bits_of(cells, cloud, row, *next) : 0);
            sorter->held.keys[i] = key;
        }
    }
}

/* Returns the number of voxels. */
static int64_t number_voxels(grid *cells) {
    int64_t voxels = cells->clouds->count;
    piece next = first_piece(cells, cells->clouds->dims - 1);
    do {
        piece pieces[MOST_PIECES];
        int count = 0;
        int bits = bit_width((uint64_t)(voxels + cells->has_outside - 1));
        for (; next.axis >= 0 && bits + next.bits <= 64; next = next_piece(cells, next)) {
            bits += next.bits;
            if (next.bits > 0)
                pieces[count++] = next;
        }
        append(cells, pieces, count, (uint64_t)voxels);
        voxels = sorter_number_runs(&cells->sorter, bits) - cells->has_outside;
        /* Once each row is alone, no further axis can change the order. */
    } while (next.axis >= 0 && voxels < cells->sorter.spare.rows[voxels]);
    return voxels;
}

static void store_voxels(const spi_voxels *job, const row_sorter *sorter, int64_t voxels) {
    const int32_t *rows = sorter->held.rows;
    const int32_t *starts = sorter->spare.rows;
#pragma omp parallel for num_threads(sorter_threads(sorter))
    for (int64_t i = 0; i < sorter->count; i++) {
        const int64_t label = (int64_t)sorter->held.keys[i];
        store_integer(job->labels, job->label_dtype, rows[i], label < voxels ? label : -1);
        store_integer(job->counts, job->label_dtype, i, i < voxels ? starts[i + 1] - starts[i] : 0);
    }
    for (int64_t cloud = 0, low = 0; cloud <= job->clouds.count; cloud++) {
        const int64_t rows_before = cloud > 0 ? rows_of(&job->clouds, cloud - 1) : 0;
        for (int64_t high = low + rows_before < voxels ? low + rows_before : voxels; low < high;) {
            const int64_t middle = (low + high) / 2;
            if (rows[starts[middle]] < job->clouds.offsets[cloud])
                low = middle + 1;
            else
                high = middle;
        }
        job->voxel_offsets[cloud] = low;
    }
}

DECLARE_TYPED(points_voxels_workspace_bytes);
int64_t TYPED(points_voxels_workspace_bytes)(const spi_clouds *clouds) {
    const int64_t reals =
        (1 + clouds->count) * clouds->dims + sorter_parts(clouds->rows) * extent_stride(clouds);
    return sorter_bytes(clouds->rows) + reals * (int64_t)sizeof(real);
}

DECLARE_TYPED(points_voxels);
geodet_status TYPED(points_voxels)(const spi_voxels *job, const spi_call *call) {
    const spi_clouds *clouds = &job->clouds;
    const int dims = clouds->dims;
    grid cells = {.clouds = clouds,
                  .sorter = sorter_in(call->workspace, clouds->rows),
                  .size = (real *)((char *)call->workspace + sorter_bytes(clouds->rows)),
                  .origin_stride = job->origin ? 0 : dims};
    cells.origins = cells.size + dims;
    cells.extents = cells.origins + clouds->count * dims;
    for (int axis = 0; axis < dims; axis++) {
        cells.size[axis] = (real)job->size[axis];
        cells.origins[axis] = job->origin ? (real)job->origin[axis] : 0;
    }
    if (!job->origin)
        find_origins(&cells);
    survey(&cells);
    store_voxels(job, &cells.sorter, number_voxels(&cells));
    return GEODET_OK;
}

#if DEFINES_SLOTS
int64_t points_voxels_workspace_bytes(const spi_clouds *clouds) {
    return FOR_PRECISION(clouds, points_voxels_workspace_bytes)(clouds);
}

geodet_status points_voxels(const spi_voxels *job, const spi_call *call) {
    return FOR_PRECISION(&job->clouds, points_voxels)(job, call);
}
#endif
