/* Structs that start with their own size, which may be more or less than this library's. */
#pragma once

#include "error.h"

/* Fills the caller's `size` bytes from our `known` bytes of defaults, then with zeros. */
void sized_init(void *theirs, size_t size, const void *defaults, size_t known);

/* Lays the caller's struct, which may be null, over `ours`, which holds the defaults. */
geodet_status sized_read(void *ours, size_t known, const void *theirs, const char *name,
                         spi_error *error);

/* Fails if the struct is null, or its size cannot be that of any version. */
geodet_status sized_check(const void *theirs, const char *name, spi_error *error);

/* Fills in the fields that both sides know, of a struct that passed sized_check. */
void sized_write(void *theirs, const void *ours, size_t known);
