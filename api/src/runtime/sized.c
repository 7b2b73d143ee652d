#include "sized.h"

#include <string.h>

/* Far above any real struct, so that a size that was never set is not followed through memory. */
enum { LARGEST_SIZE = 4096 };

static size_t size_of(const void *theirs) {
    return *(const size_t *)theirs;
}

static void copy_fields(void *to, const void *from, size_t size, size_t known) {
    memcpy((char *)to + sizeof size, (const char *)from + sizeof size,
           (size < known ? size : known) - sizeof size);
}

void sized_init(void *theirs, size_t size, const void *defaults, size_t known) {
    if (!theirs || size < sizeof size)
        return;
    memset(theirs, 0, size);
    memcpy(theirs, &size, sizeof size);
    copy_fields(theirs, defaults, size, known);
}

geodet_status sized_check(const void *theirs, const char *name, spi_error *error) {
    if (!theirs)
        return FAIL_ARGUMENT(error, "%s is null", name);
    const size_t size = size_of(theirs);
    if (size == 0 || size % sizeof size != 0 || size > LARGEST_SIZE)
        return FAIL_ARGUMENT(error,
                             "%s->size is %zu, expected the struct's size; "
                             "fill it with its _init function",
                             name, size);
    return GEODET_OK;
}

geodet_status sized_read(void *ours, size_t known, const void *theirs, const char *name,
                         spi_error *error) {
    if (!theirs)
        return GEODET_OK;
    SPI_TRY(sized_check(theirs, name, error));
    for (size_t at = known; at < size_of(theirs); at++)
        if (((const char *)theirs)[at] != 0)
            return FAIL_ARGUMENT(error,
                                 "%s sets a field at byte %zu, but geodet %s knows only %zu bytes",
                                 name, at, geodet_version(), known);
    copy_fields(ours, theirs, size_of(theirs), known);
    return GEODET_OK;
}

void sized_write(void *theirs, const void *ours, size_t known) {
    copy_fields(theirs, ours, size_of(theirs), known);
}
