#include "path.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool is_usable(cpu_path path) {
#ifdef CPU_X86_PATHS
    if (path == PATH_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    if (path == PATH_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    return path == PATH_PORTABLE;
}

geodet_status cpu_path_choose(cpu_path *path, spi_error *error) {
    static const char *const names[PATH_COUNT] = {"portable", "avx2", "avx512"};
    const char *wanted = getenv("GEODET_CPU_PATH");
    char choices[64] = "";
    for (int choice = PATH_COUNT - 1; choice >= 0; choice--) {
        *path = (cpu_path)choice;
        if (!is_usable(*path))
            continue;
        if (!wanted || !*wanted || strcmp(wanted, names[choice]) == 0)
            return GEODET_OK;
        const size_t used = strlen(choices);
        (void)snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "",
                       names[choice]);
    }
    return SPI_FAIL(error, GEODET_ERROR_BACKEND,
                    "GEODET_CPU_PATH is \"%.200s\", expected one that this processor can run: %s",
                    wanted, choices);
}
