// What turns a Euclidean search into one by the cosine. A thread takes a row.
#include "rows.cuh"

namespace {

template <typename Real>
__global__ void make_unit_rows(spi_real_rows job) {
    if (item_number() >= job.rows)
        return;
    const Real *row = row_of<Real>(job.input, job.dims, int(item_number()));
    Real largest = 0;
    for (int axis = 0; axis < job.dims; axis++)
        largest = fmax(largest, fmax(row[axis], -row[axis]));
    Real sum = 0;
    for (int axis = 0; axis < job.dims; axis++)
        sum = add_square(sum, over(row[axis], largest));
    const Real length = sqrt(sum);
    Real *unit = static_cast<Real *>(job.output) + item_number() * job.dims;
    for (int axis = 0; axis < job.dims; axis++)
        unit[axis] = over(over(row[axis], largest), length);
}

template <typename Real>
__global__ void halve_squares(spi_real_rows job) {
    if (item_number() >= job.rows)
        return;
    Real &number = static_cast<Real *>(job.output)[item_number()];
    number = times(times(number, number), Real(0.5));
}

} // namespace

geodet_status points_unit_rows(const spi_real_rows *job, const spi_call *call) {
    const auto kernel =
        job->precision == GEODET_FLOAT64 ? make_unit_rows<double> : make_unit_rows<float>;
    return on_device(call, "scaling rows to unit length", [&](cudaStream_t stream) {
        return launch_items(kernel, job->rows, stream, *job);
    });
}

geodet_status points_halve_squares(const spi_real_rows *job, const spi_call *call) {
    const auto kernel =
        job->precision == GEODET_FLOAT64 ? halve_squares<double> : halve_squares<float>;
    return on_device(call, "finding cosine distances", [&](cudaStream_t stream) {
        return launch_items(kernel, job->rows, stream, *job);
    });
}
