/* The back ends that lie beside the library. Each is loaded when it is first needed. */
#pragma once

#include "error.h"
#include "spi_backend.h"

#include <stdatomic.h>

enum { PLUGIN_NAME_BYTES = 64 };

/* Once opened it never changes, and it is never unloaded. */
typedef struct plugin {
    char name[PLUGIN_NAME_BYTES];
    const spi_backend *backend; /* null if it did not load */
    int32_t devices;
    atomic_bool opened;
    bool usable;
    spi_error problem; /* why it is not usable */
} plugin;

/* Opens the back end of that name, which starts its driver. An unknown or unusable one is an error
 * that lists them all. */
geodet_status plugin_find(const char *name, const plugin **found, spi_error *error);

/* A symbol of the file geodet/NAME.so, which stays loaded. Null, with the cause added to `problem`,
 * if there is none. `if_absent`, which may be null, explains a missing file. */
void *plugin_load_symbol(const char *name, const char *symbol, const char *if_absent,
                         spi_error *problem);

/* Fails unless the back end sees that GPU. */
geodet_status plugin_expect_device(const plugin *gpus, int32_t device, spi_error *error);
