/* Which instructions run, of those that some folders are compiled for. */
#pragma once

#include "spi_error.h"

typedef enum cpu_path { PATH_PORTABLE, PATH_AVX2, PATH_AVX512, PATH_COUNT } cpu_path;

/* The one that GEODET_CPU_PATH names, or the best that can run. */
geodet_status cpu_path_choose(cpu_path *path, spi_error *error);

/* The entries of a table by path: EACH applied to the name of each that is built. */
#ifdef CPU_X86_PATHS
#define FOR_EACH_PATH(EACH) EACH(portable), EACH(avx2), EACH(avx512)
#else
#define FOR_EACH_PATH(EACH) EACH(portable)
#endif
