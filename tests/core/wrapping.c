#include "wrapping.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

const spi_backend *load_reference_backend(void) {
    static const char file[] = "reference.so";
    Dl_info self;
    if (!dladdr(file, &self))
        return NULL;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s/%s",
                   (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname, file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "geodet_backend_entry") : NULL;
    if (!symbol)
        return NULL;
    const spi_backend *(*entry)(void) = NULL;
    memcpy(&entry, &symbol, sizeof entry);
    return entry();
}

const spi_sphere_table *load_reference(void) {
    const spi_backend *backend = load_reference_backend();
    return backend ? backend->sphere : NULL;
}
