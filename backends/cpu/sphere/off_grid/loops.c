#include "loops.h"

#define NAME(path) off_grid_##path
#define ADDRESS(path) &off_grid_##path

extern const off_grid_loops FOR_EACH_PATH(NAME);

geodet_status off_grid_choose(const off_grid_loops **loops, spi_error *error) {
    static const off_grid_loops *const by_path[PATH_COUNT] = {FOR_EACH_PATH(ADDRESS)};
    cpu_path path = PATH_PORTABLE;
    SPI_TRY(cpu_path_choose(&path, error));
    *loops = by_path[path];
    return GEODET_OK;
}
