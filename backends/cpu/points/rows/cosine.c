/* The two steps around a search that turn its distance into the cosine's. */
#include "separation.h"
#include "team.h"

enum { NUMBERS_WORTH_A_POINT = 16 };

static void make_unit(const real *given, real *unit, int dims) {
    real greatest = 0;
#pragma omp simd reduction(max : greatest)
    for (int axis = 0; axis < dims; axis++)
        greatest = greater(real_magnitude(given[axis]), greatest);
#pragma omp simd
    for (int axis = 0; axis < dims; axis++)
        unit[axis] = given[axis] / greatest;
    real sum = 0;
    for (int axis = 0; axis < dims; axis++)
        sum += unit[axis] * unit[axis];
    const real length = real_root(sum);
#pragma omp simd
    for (int axis = 0; axis < dims; axis++)
        unit[axis] /= length;
}

DECLARE_TYPED(points_unit_rows);
geodet_status TYPED(points_unit_rows)(const spi_real_rows *job, const spi_call *call) {
    (void)call;
    const int64_t numbers = job->rows * job->dims;
#pragma omp parallel for num_threads(team_size(numbers / NUMBERS_WORTH_A_POINT))
    for (int64_t first = 0; first < numbers; first += job->dims)
        make_unit((const real *)job->input + first, (real *)job->output + first, job->dims);
    return GEODET_OK;
}

DECLARE_TYPED(points_halve_squares);
geodet_status TYPED(points_halve_squares)(const spi_real_rows *job, const spi_call *call) {
    (void)call;
    const real *chords = job->input;
    real *halves = job->output;
#pragma omp parallel for simd num_threads(team_size(job->rows / NUMBERS_WORTH_A_POINT))
    for (int64_t i = 0; i < job->rows; i++)
        halves[i] = chords[i] * chords[i] / 2;
    return GEODET_OK;
}

#if DEFINES_SLOTS
geodet_status points_unit_rows(const spi_real_rows *job, const spi_call *call) {
    return FOR_PRECISION(job, points_unit_rows)(job, call);
}

geodet_status points_halve_squares(const spi_real_rows *job, const spi_call *call) {
    return FOR_PRECISION(job, points_halve_squares)(job, call);
}
#endif
