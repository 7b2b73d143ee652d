/* cuFFT by the definition of the transform. Like the real one, a plan belongs to one device and
 * holds one stream and one work area, which it writes to. */
#include <cufft.h>
#include <standin.h>

#include <complex.h>
#include <math.h>
#include <stdlib.h>

struct standin_fft {
    int device;
    bool allocates;
    long length;
    long count;
    cudaStream_t stream;
    double complex *work; /* the roots of unity, then one input */
};

cufftResult cufftCreate(cufftHandle *plan) {
    STANDIN_MAY_FAIL(CUFFT_INTERNAL_ERROR);
    *plan = malloc(sizeof **plan);
    if (!*plan)
        return CUFFT_ALLOC_FAILED;
    **plan = (struct standin_fft){.device = standin_device(), .allocates = true};
    return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) {
    standin_require(plan->device == standin_device(), "a cuFFT plan is destroyed on its device");
    free(plan);
    return CUFFT_SUCCESS;
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int automatic) {
    STANDIN_MAY_FAIL(CUFFT_INTERNAL_ERROR);
    plan->allocates = automatic;
    return CUFFT_SUCCESS;
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int *length, int *in_shape, int in_stride,
                              int in_distance, int *out_shape, int out_stride, int out_distance,
                              cufftType type, int count, size_t *work_bytes) {
    STANDIN_MAY_FAIL(CUFFT_INTERNAL_ERROR);
    (void)type;
    standin_require(!plan->allocates, "a cuFFT plan owns no work area");
    standin_require(rank == 1 && !in_shape && !out_shape && in_stride == 1 && out_stride == 1 &&
                        in_distance == *length && out_distance == *length,
                    "transforms are contiguous");
    size_t available = 0;
    size_t total = 0;
    (void)cudaMemGetInfo(&available, &total);
    if (available < 8 * (size_t)*length)
        return CUFFT_INTERNAL_ERROR; /* as the real one may when its tables do not fit */
    plan->length = *length;
    plan->count = count;
    *work_bytes = 2 * (size_t)*length * sizeof(double complex);
    return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
    STANDIN_MAY_FAIL(CUFFT_INTERNAL_ERROR);
    plan->stream = stream;
    return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *work) {
    STANDIN_MAY_FAIL(CUFFT_INTERNAL_ERROR);
    plan->work = work;
    return CUFFT_SUCCESS;
}

static cufftResult execute(cufftHandle plan, void *input, void *output, int sign, bool is_double) {
    STANDIN_MAY_FAIL(CUFFT_INTERNAL_ERROR);
    const int device = standin_stream_device(plan->stream);
    standin_require(plan->device == device && standin_pointer_device(input) == device &&
                        standin_pointer_device(plan->work) == device,
                    "cuFFT runs on the device of its plan and memory");
    const long n = plan->length;
    for (long j = 0; j < n; j++)
        plan->work[j] =
            (double complex)cexpl(2 * M_PIl * I * (long double)(sign * j) / (long double)n);
    for (long start = 0; start < plan->count * n; start += n) {
        for (long j = 0; j < n; j++)
            plan->work[n + j] = is_double ? ((double complex *)input)[start + j]
                                          : ((float complex *)input)[start + j];
        bool is_zero = true; /* as the unused part of a chunk is */
        for (long j = 0; j < n; j++)
            is_zero &= plan->work[n + j] == 0;
        for (long k = 0; k < n; k++) {
            double complex sum = 0;
            for (long j = 0, turn = 0; j < n && !is_zero; j++, turn += turn + k < n ? k : k - n)
                sum += plan->work[n + j] * plan->work[turn];
            if (is_double)
                ((double complex *)output)[start + k] = sum;
            else
                ((float complex *)output)[start + k] = (float complex)sum;
        }
    }
    return CUFFT_SUCCESS;
}

cufftResult cufftExecC2C(cufftHandle plan, void *input, void *output, int sign) {
    return execute(plan, input, output, sign, false);
}

cufftResult cufftExecZ2Z(cufftHandle plan, void *input, void *output, int sign) {
    return execute(plan, input, output, sign, true);
}
