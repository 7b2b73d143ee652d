/* How much the host can hold. Linux grants memory that it lacks and kills the process that touches
 * it, and FFTW aborts when it is refused, so a large request is weighed before it is made. */
#pragma once

#include "spi_error.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* `limit`, or less if a line of the file is `label` and then a smaller number of `unit` bytes. */
static inline double spi_host_lower(double limit, const char *path, const char *label,
                                    double unit) {
    FILE *file = fopen(path, "re");
    if (!file)
        return limit;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *end = NULL;
        const double bytes = unit * strtod(line + strlen(label), &end);
        if (end != line + strlen(label) && bytes < limit)
            limit = bytes;
    }
    (void)fclose(file);
    return limit;
}

/* `limit`, or less if the process's control group, or one above it, has a lower one. `controller`
 * is as /proc/self/cgroup writes it. */
static inline double spi_host_lower_by_group(double limit, const char *controller, const char *root,
                                             const char *setting) {
    char line[1024];
    char group[sizeof line] = "";
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && fgets(line, sizeof line, file)) {
        const char *found = strstr(line, controller);
        if (found)
            (void)sscanf(found + strlen(controller), "%1023[^\n]", group);
    }
    if (file)
        (void)fclose(file);
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * sizeof line];
        (void)snprintf(path, sizeof path, "%s%s/%s", root, group, setting);
        limit = spi_host_lower(limit, path, "", 1);
    }
    return limit;
}

/* The machine's memory, or a lower limit of the container, the batch job or the process. */
static inline double spi_host_capacity(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bytes = spi_host_lower_by_group(bytes, "0::", "/sys/fs/cgroup", "memory.max");
    bytes = spi_host_lower_by_group(bytes, ":memory:", "/sys/fs/cgroup/memory",
                                    "memory.limit_in_bytes");
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && (double)limit.rlim_cur < bytes)
        bytes = (double)limit.rlim_cur;
    return bytes;
}

/* Fails unless `bytes` more fit. `held` is what the caller has been granted already: the kernel
 * counts it as free until it is touched. */
static inline geodet_status spi_host_admit(double bytes, double held, const char *purpose,
                                           spi_error *error) {
    if (bytes < 32e6) /* reading the limits would cost more than the allocation */
        return GEODET_OK;
    const double room =
        spi_host_lower(spi_host_capacity() - held, "/proc/meminfo", "MemAvailable:", 1024);
    if (bytes <= room)
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_MEMORY, "%s needs %.0f bytes, but the host has %.0f free",
                    purpose, bytes, room > 0 ? room : 0);
}

/* Whether the allocator would be granted so much now, and a margin for its own growth. This is what
 * a cap on the address space decides, and it touches no page. */
static inline bool spi_host_would_grant(double bytes) {
    const size_t asked = (size_t)bytes + (2 << 20);
    void *block = mmap(NULL, asked, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block != MAP_FAILED && munmap(block, asked) == 0;
}
