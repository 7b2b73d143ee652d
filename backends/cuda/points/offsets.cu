// Offsets and starts come to the device as 32-bit numbers. Those that the host has not seen are
// checked on the way, and if they are wrong, harmless ones take their place.
#include "common/numbers.cuh"
#include "kernels.h"

namespace {

constexpr int THREADS = 256;
constexpr int UPLOADED = 896; // fits in the 4 KB of a kernel's arguments

struct UploadJob {
    int32_t *destination;
    int count;
    int32_t numbers[UPLOADED];
};

__global__ void upload(const __grid_constant__ UploadJob job) {
    for (int i = int(threadIdx.x); i < job.count; i += THREADS)
        job.destination[i] = job.numbers[i];
}

struct AdoptJob {
    spi_unread unread;
    int32_t *destination;
    int64_t clouds;
    int64_t rows;
    spi_fault *faults;
};

// One block.
__global__ void adopt_offsets(AdoptJob job) {
    const auto offset = [&](int64_t i) {
        return read_number(job.unread.numbers, job.unread.dtype, i);
    };
    bool wrong = false;
    for (int64_t i = threadIdx.x; i <= job.clouds; i += THREADS) {
        const bool rises = i == 0 ? offset(i) == 0 : offset(i) >= offset(i - 1);
        if (rises && (i < job.clouds || offset(i) == job.rows))
            continue;
        record_fault(job.faults, SPI_FAULT_OFFSET, i, offset(i), job.rows);
        wrong = true;
    }
    wrong = __syncthreads_or(wrong);
    for (int64_t i = threadIdx.x; i <= job.clouds; i += THREADS)
        job.destination[i] = int32_t(!wrong ? offset(i) : i < job.clouds ? 0 : job.rows);
}

// One block. If anything is wrong, no cloud is sampled.
__global__ void check_samples(sample_lists job) {
    bool wrong = false;
    for (int64_t i = threadIdx.x; i < job.clouds; i += THREADS) {
        const int rows = job.offsets[i + 1] - job.offsets[i];
        const int samples = job.sample_offsets[i + 1] - job.sample_offsets[i];
        const spi_unread &unread = job.unread_starts;
        const int64_t start = unread.numbers   ? read_number(unread.numbers, unread.dtype, i)
                              : job.has_starts ? job.starts[i]
                                               : job.offsets[i];
        job.starts[i] = int32_t(start);
        if (samples > rows)
            record_fault(job.faults, SPI_FAULT_SAMPLES, i, samples, rows);
        else if (samples > 0 && (start < job.offsets[i] || start >= job.offsets[i + 1]))
            record_fault(job.faults, SPI_FAULT_START, i, start, rows);
        else
            continue;
        wrong = true;
    }
    if (__syncthreads_or(wrong))
        for (int64_t i = threadIdx.x; i <= job.clouds; i += THREADS)
            job.sample_offsets[i] = 0;
}

} // namespace

cudaError_t points_upload(const int64_t *numbers, int64_t count, int32_t *destination,
                          cudaStream_t stream) {
    for (int64_t done = 0; done < count; done += UPLOADED) {
        UploadJob job = {destination + done, int(smaller(count - done, UPLOADED)), {}};
        for (int i = 0; i < job.count; i++)
            job.numbers[i] = int32_t(larger(smaller(numbers[done + i], INT_MAX), INT_MIN));
        RETURN_IF_FAILED(launch(upload, 1, THREADS, stream, job));
    }
    return cudaSuccess;
}

cudaError_t points_bring_offsets(const spi_clouds *given, int32_t *destination,
                                 const spi_call *call) {
    if (given->offsets)
        return points_upload(given->offsets, given->count + 1, destination, stream_of(call));
    return launch(
        adopt_offsets, 1, THREADS, stream_of(call),
        AdoptJob{given->unread_offsets, destination, given->count, given->rows, call->faults});
}

cudaError_t points_check_samples(const sample_lists *lists, cudaStream_t stream) {
    return launch(check_samples, 1, THREADS, stream, *lists);
}
