#include "host.h"

#include "error.h"
#include "spi_host.h"

#include <stdatomic.h>
#include <sys/mman.h>

/* Each block starts with its size, so that its release can be taken off `held`. */
enum { HEADER_BYTES = SPI_WORKSPACE_ALIGNMENT };

static _Atomic int64_t held;

static geodet_status count(int32_t *devices, spi_error *error) {
    (void)error;
    *devices = 0;
    return GEODET_OK;
}

static void name_processor(char *name, size_t size) {
    (void)snprintf(name, size, "host");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char *value = strstr(line, ": ");
        if (value && strstr(line, "model name") == line) {
            (void)snprintf(name, size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
            break;
        }
    }
    (void)fclose(file);
}

static geodet_status describe(int32_t device, geodet_device_info *info, spi_error *error) {
    (void)device;
    (void)error;
    name_processor(info->name, sizeof info->name);
    info->memory_bytes = (int64_t)spi_host_capacity();
    return GEODET_OK;
}

static int32_t current(void) {
    return GEODET_HOST;
}

/* Only the CUDA driver could tell a wrong pointer, and host work must not start it. */
static geodet_status check_pointer(const void *data, const spi_call *call) {
    (void)data;
    (void)call;
    return GEODET_OK;
}

/* Page faults are otherwise a fifth of a large transform's time. */
static void prefer_huge_pages(char *block, int64_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    const int64_t skipped = (int64_t)((0 - (uintptr_t)block) % HUGE_PAGE);
    if (bytes - skipped >= HUGE_PAGE)
        (void)madvise(block + skipped, (size_t)(bytes - skipped) / HUGE_PAGE * HUGE_PAGE,
                      MADV_HUGEPAGE);
}

static geodet_status allocate(int64_t bytes, void **data, const spi_call *call) {
    SPI_TRY(spi_host_admit((double)bytes, (double)atomic_load(&held), "it", call->error));
    void *block = NULL;
    if (posix_memalign(&block, SPI_WORKSPACE_ALIGNMENT, (size_t)bytes + HEADER_BYTES) != 0)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY,
                        "it needs %" PRId64 " bytes, which the host refused", bytes);
    prefer_huge_pages(block, bytes);
    *(int64_t *)block = bytes;
    atomic_fetch_add(&held, bytes);
    *data = (char *)block + HEADER_BYTES;
    return GEODET_OK;
}

static void release(void *data, const spi_call *call) {
    (void)call;
    void *block = (char *)data - HEADER_BYTES;
    atomic_fetch_sub(&held, *(int64_t *)block);
    free(block);
}

static geodet_status copy(void *destination, const void *source, int64_t bytes,
                          const spi_call *call) {
    (void)call;
    memcpy(destination, source, (size_t)bytes);
    return GEODET_OK;
}

static geodet_status copy_rows(const spi_rows *rows, const spi_call *call) {
    (void)call;
    for (int64_t row = 0; row < rows->count; row++)
        memcpy((char *)rows->destination + row * rows->destination_pitch,
               (const char *)rows->source + row * rows->source_pitch, (size_t)rows->width);
    return GEODET_OK;
}

static geodet_status stream_create(void **stream, const spi_call *call) {
    (void)call;
    *stream = NULL;
    return GEODET_OK;
}

static void stream_destroy(const spi_call *call) {
    (void)call;
}

static geodet_status synchronize(const spi_call *call) {
    (void)call;
    return GEODET_OK;
}

static geodet_status is_idle(bool *idle, const spi_call *call) {
    (void)call;
    *idle = true;
    return GEODET_OK;
}

static geodet_status is_capturing(bool *capturing, const spi_call *call) {
    (void)call;
    *capturing = false;
    return GEODET_OK;
}

const spi_device_table host_device = {
    .count = count,
    .describe = describe,
    .current = current,
    .check_pointer = check_pointer,
    .allocate = allocate,
    .release = release,
    .allocate_queued = allocate,
    .release_queued = release,
    .copy = copy,
    .copy_rows = copy_rows,
    .copy_queued = copy,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .synchronize = synchronize,
    .is_idle = is_idle,
    .is_capturing = is_capturing,
};
