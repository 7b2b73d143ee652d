/* Voxels: sort a cloud's points by their cells, and number the runs of equal cells. */
#include "elements.h"
#include "points.h"
#include "real.h"

#include <stdlib.h>

typedef struct grid {
    const spi_voxels *job;
    double *origin; /* of the cloud in hand */
} grid;

static double coordinate(const spi_clouds *clouds, int64_t row, int axis) {
    return load_real(clouds->points, clouds->precision, row * clouds->dims + axis);
}

static double default_origin(const spi_voxels *job, const int64_t *rows, int64_t count, int axis) {
    double least = INFINITY;
    for (int64_t i = 0; i < count; i++)
        least = fmin(least, coordinate(&job->clouds, rows[i], axis));
    return least < -0x1p20 * working(job->clouds.precision, job->size[axis]) ? 0 : least;
}

static double cell_of(const grid *cells, int64_t row, int axis) {
    const spi_clouds *clouds = &cells->job->clouds;
    const geodet_dtype precision = clouds->precision;
    const double along = working(precision, coordinate(clouds, row, axis) - cells->origin[axis]);
    return floor(working(precision, along / working(precision, cells->job->size[axis])));
}

static bool has_cell(const grid *cells, int64_t row) {
    for (int axis = 0; axis < cells->job->clouds.dims; axis++)
        if (!isfinite(cell_of(cells, row, axis)))
            return false;
    return true;
}

static int compare_cells(const void *left, const void *right, void *shared) {
    const grid *cells = shared;
    for (int axis = cells->job->clouds.dims - 1; axis >= 0; axis--) {
        const double a = cell_of(cells, *(const int64_t *)left, axis);
        const double b = cell_of(cells, *(const int64_t *)right, axis);
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

/* Sets the origin, and lists the cloud's rows that have a cell. Returns their number. */
static int64_t list_rows(const grid *cells, int64_t cloud, int64_t *rows) {
    const spi_voxels *job = cells->job;
    const spi_clouds *clouds = &job->clouds;
    int64_t finite = 0;
    for (int64_t row = clouds->offsets[cloud]; row < clouds->offsets[cloud + 1]; row++)
        if (point_is_finite(clouds, row))
            rows[finite++] = row;
    for (int axis = 0; axis < clouds->dims; axis++)
        cells->origin[axis] = job->origin ? working(clouds->precision, job->origin[axis])
                                          : default_origin(job, rows, finite, axis);
    int64_t count = 0;
    for (int64_t i = 0; i < finite; i++)
        if (has_cell(cells, rows[i]))
            rows[count++] = rows[i];
    return count;
}

int64_t points_voxels_workspace_bytes(const spi_clouds *clouds) {
    return clouds->dims * (int64_t)sizeof(double) + clouds->rows * (int64_t)sizeof(int64_t);
}

geodet_status points_voxels(const spi_voxels *job, const spi_call *call) {
    const spi_clouds *clouds = &job->clouds;
    const geodet_dtype dtype = job->label_dtype;
    grid cells = {job, call->workspace};
    int64_t *rows = (int64_t *)(cells.origin + clouds->dims);
    for (int64_t row = 0; row < clouds->rows; row++) {
        element_set_integer(job->labels, dtype, row, -1);
        element_set_integer(job->counts, dtype, row, 0);
    }
    int64_t label = -1;
    job->voxel_offsets[0] = 0;
    for (int64_t cloud = 0; cloud < clouds->count; cloud++) {
        const int64_t count = list_rows(&cells, cloud, rows);
        qsort_r(rows, (size_t)count, sizeof *rows, compare_cells, &cells);
        for (int64_t i = 0; i < count; i++) {
            if (i == 0 || compare_cells(&rows[i - 1], &rows[i], &cells) != 0)
                label++;
            element_set_integer(job->labels, dtype, rows[i], label);
            element_set_integer(job->counts, dtype, label,
                                element_integer(job->counts, dtype, label) + 1);
        }
        job->voxel_offsets[cloud + 1] = label + 1;
    }
    return GEODET_OK;
}
