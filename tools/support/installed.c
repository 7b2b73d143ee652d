#include "installed.h"

#include "cli.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

char *installed_path(const char *name) {
    Dl_info core;
    char *library = dladdr(geodet_version(), &core) ? realpath(core.dli_fname, NULL) : NULL;
    if (!library)
        die("cannot find the library's folder");
    char *path =
        format_text("%.*s/geodet/%s", (int)(strrchr(library, '/') - library), library, name);
    free(library);
    return path;
}
