#include "sphere.h"

#include "../runtime.h"
#include "array_kernels.h"
#include "plan.h"
#include "transform.h"

static geodet_status combine(const spi_combination *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "launching an update", sphere_combine(job, call->stream));
}

static geodet_status spectrum(const spi_spectrum *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "launching the spectrum", sphere_spectrum(job, call->stream));
}

static geodet_status filter(const spi_filter *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "launching the filter", sphere_filter(job, call->stream));
}

static geodet_status draw(const spi_random *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "drawing coefficients", sphere_random(job, call->stream));
}

const spi_sphere_table cuda_sphere_table = {
    .widens = false,
    .create = sht_plan_create,
    .destroy = sht_plan_destroy,
    .plan_bytes = sht_plan_bytes,
    .workspace_bytes = sht_workspace_bytes,
    .exchange_size = sht_exchange_size,
    .synthesis = sht_synthesis,
    .adjoint = sht_adjoint,
    .combine = combine,
    .spectrum = spectrum,
    .filter = filter,
    .random = draw,
};
