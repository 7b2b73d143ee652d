#include "filter.h"

#include "team.h"

enum { SAMPLE_ROWS = 15, NUMBERS_WORTH_A_POINT = 32 };

/* Far below float32's greatest, so that no sum of products overflows. */
static const double GREATEST_NORM = 0x1p100;

double TYPED(filter_place_row)(const filter *bounds, int64_t cloud, const real *row, int dims,
                               float factor, float *to, int stride) {
    const real *centre = bounds->centres + cloud * dims;
    const double scale = bounds->frames[cloud].scale;
    double norm = 0;
#pragma omp simd reduction(+ : norm)
    for (int axis = 0; axis < dims; axis++) {
        const float placed = (float)((row[axis] - centre[axis]) * scale);
        to[(int64_t)axis * stride] = factor * placed;
        norm += (double)placed * placed;
    }
    if (norm <= GREATEST_NORM)
        return norm;
    for (int axis = 0; axis < dims; axis++)
        to[(int64_t)axis * stride] = 0;
    return row_is_finite(row, dims) ? INFINITY : NAN;
}

/* With no branch that depends on the numbers. */
static real median_of(const real *numbers, int count) {
    real sorted[SAMPLE_ROWS] = {0};
    for (int i = 0; i < count; i++) {
        real next = numbers[i];
        for (int at = 0; at < i; at++) {
            const real old = sorted[at];
            sorted[at] = lesser(old, next);
            next = greater(old, next);
        }
        sorted[i] = next;
    }
    return sorted[count / 2];
}

/* Any frame gives true bounds, and they are tight if it fits most rows. So it comes from medians of
 * a few, which outliers do not move. */
static void choose_frame(const spi_clouds *clouds, const filter *bounds, int64_t cloud) {
    const int dims = clouds->dims;
    const int64_t rows = rows_of(clouds, cloud);
    const int64_t tries = rows < SAMPLE_ROWS ? rows : SAMPLE_ROWS;
    const real *sample[SAMPLE_ROWS];
    int count = 0;
    for (int64_t i = 0; i < tries; i++) {
        sample[count] = row_at(clouds, clouds->offsets[cloud] + i * rows / tries);
        count += row_is_finite(sample[count], dims);
    }
    real spreads[SAMPLE_ROWS] = {0};
    for (int axis = 0; axis < dims; axis++) {
        real column[SAMPLE_ROWS];
        for (int i = 0; i < count; i++)
            column[i] = sample[i][axis];
        const real centre = median_of(column, count);
        bounds->centres[cloud * dims + axis] = centre;
        for (int i = 0; i < count; i++)
            spreads[i] = greater(real_magnitude(column[i] - centre), spreads[i]);
    }
    const double spread = median_of(spreads, count);
    bounds->frames[cloud].scale =
        spread > 0 ? ldexp(1, -ilogb(fmin(fmax(spread, 0x1p-400), 0x1p400))) : 1;
}

static void pack_panel(const spi_clouds *clouds, const filter *bounds, int64_t number) {
    const int dims = clouds->dims;
    const double margin = filter_margin(dims);
    float *panel = bounds->panels + number * filter_panel_floats(dims);
    if ((number + 1) * PANEL_ROWS > clouds->rows)
        memset(panel, 0, (size_t)filter_panel_floats(dims) * sizeof *panel);
    int64_t cloud = 0;
    for (int slot = 0; slot < PANEL_ROWS; slot++) {
        const int64_t row = number * PANEL_ROWS + slot;
        double norm = NAN;
        if (row < clouds->rows) {
            cloud = cloud_of_row(clouds, row, cloud);
            norm = TYPED(filter_place_row)(bounds, cloud, row_at(clouds, row), dims, 1,
                                           panel + slot, PANEL_ROWS);
        }
        panel[(int64_t)dims * PANEL_ROWS + slot] =
            isinf(norm) ? -INFINITY : (float)((1 - margin) * norm);
        bounds->widths[row] = (float)(2 * margin * norm);
    }
}

static void complete_frame(const spi_clouds *clouds, const filter *bounds, int64_t cloud) {
    float widest = 0;
    int64_t finite = 0;
    for (int64_t row = clouds->offsets[cloud]; row < clouds->offsets[cloud + 1]; row++) {
        widest = bounds->widths[row] > widest ? bounds->widths[row] : widest;
        finite += !isnan(bounds->widths[row]);
    }
    bounds->frames[cloud].greatest_norm = widest / (2 * filter_margin(clouds->dims));
    bounds->frames[cloud].finite_rows = finite;
}

geodet_status TYPED(scan_build)(const spi_clouds *clouds, void *structure, const spi_call *call) {
    (void)call;
    const filter bounds = filter_in(clouds, structure);
#pragma omp parallel num_threads(team_size(clouds->rows * clouds->dims / NUMBERS_WORTH_A_POINT))
    {
#pragma omp for
        for (int64_t cloud = 0; cloud < clouds->count; cloud++)
            choose_frame(clouds, &bounds, cloud);
#pragma omp for
        for (int64_t panel = 0; panel < panels_for(clouds->rows); panel++)
            pack_panel(clouds, &bounds, panel);
#pragma omp for
        for (int64_t cloud = 0; cloud < clouds->count; cloud++)
            complete_frame(clouds, &bounds, cloud);
    }
    return GEODET_OK;
}
