#include "hardware.h"

#include "runtime.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

static geodet_status read_attribute(enum cudaDeviceAttr attribute, int32_t device, int *value,
                                    spi_error *error) {
    return cuda_status(cudaDeviceGetAttribute(value, attribute, device), "reading the GPU", error);
}

/* Leaves `value` alone if the variable is unset or empty. */
static geodet_status read_variable(const char *name, int largest, int *value, spi_error *error) {
    const char *text = getenv(name);
    if (!text || !*text)
        return GEODET_OK;
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number > largest)
        return SPI_FAIL(error, GEODET_ERROR_ARGUMENT,
                        "%s: expected a whole number from 0 to %d, got \"%.100s\"", name, largest,
                        text);
    *value = (int)number;
    return GEODET_OK;
}

geodet_status cuda_read_hardware(int32_t device, cuda_hardware *hardware, spi_error *error) {
    int major = 0;
    int minor = 0;
    SPI_TRY(read_attribute(cudaDevAttrComputeCapabilityMajor, device, &major, error));
    SPI_TRY(read_attribute(cudaDevAttrComputeCapabilityMinor, device, &minor, error));
    if (major * 10 + minor < 75)
        return SPI_FAIL(error, GEODET_ERROR_BACKEND,
                        "cuda:%d has compute capability %d.%d; expected 7.5 or more", device, major,
                        minor);

    int float64_slowdown = 0;
    SPI_TRY(read_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device, &float64_slowdown,
                           error));
    SPI_TRY(
        read_attribute(cudaDevAttrMultiProcessorCount, device, &hardware->multiprocessors, error));
    SPI_TRY(read_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device,
                           &hardware->shared_capacity, error));

    int slow_float64 = float64_slowdown > 4;
    SPI_TRY(read_variable("GEODET_CUDA_SLOW_FLOAT64", 1, &slow_float64, error));
    hardware->slow_float64 = slow_float64;

    int kinds = major >= 8 && !slow_float64 ? 2 : 1;
    SPI_TRY(read_variable("GEODET_CUDA_TENSOR_CORES", 2, &kinds, error));
    hardware->float16_cores = kinds >= 1;
    hardware->float64_cores = kinds >= 2;

    int shared_kb = INT_MAX / 1024;
    SPI_TRY(read_variable("GEODET_CUDA_SHARED_KB", INT_MAX / 1024, &shared_kb, error));
    hardware->shared_bytes =
        shared_kb * 1024 < hardware->shared_capacity ? shared_kb * 1024 : hardware->shared_capacity;
    return GEODET_OK;
}

geodet_status cuda_read_rates(int32_t device, geodet_device_info *info, spi_error *error) {
    int multiprocessors = 0;
    int kilohertz = 0;
    int float64_slowdown = 0;
    SPI_TRY(read_attribute(cudaDevAttrMultiProcessorCount, device, &multiprocessors, error));
    SPI_TRY(read_attribute(cudaDevAttrClockRate, device, &kilohertz, error));
    SPI_TRY(read_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device, &float64_slowdown,
                           error));
    /* CUDA has no attribute for a multiprocessor's float32 lanes. They doubled with 8.6. */
    const int lanes = info->compute_major * 10 + info->compute_minor <= 80 ? 64 : 128;
    info->float32_rate = 1e3 * kilohertz * multiprocessors * lanes;
    info->float64_rate = info->float32_rate / float64_slowdown;
    return GEODET_OK;
}
