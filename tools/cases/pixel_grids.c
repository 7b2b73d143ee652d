#include "pixel_grids.h"

#include "sphere.h"

#include "support/random.h"

#include <math.h>

geodet_order name_order(name_reader *name) {
    geodet_order order = GEODET_ORDER_RING;
    char word[16];
    int length = 0;
    name->bad |=
        sscanf(name->rest, "/%15[^/]%n", word, &length) != 1 || !sphere_order_parse(word, &order);
    name->rest += length;
    return order;
}

pixel_grid name_pixel_grid(name_reader *name) {
    static const char *const latitudes[] = {"gauss", "lobatto", "equiangular", "midpoint", NULL};
    pixel_grid grid = {.latitudes = take_choice(&name->rest, latitudes)};
    const char *word = name->rest + (*name->rest == '/');
    if (grid.latitudes >= 0) {
        grid.rings = name_number(name, "/");
        grid.longitudes = name_number(name, "x");
    } else if (word > name->rest &&
               reduced_take(&word, &grid.reduced, &grid.rings, &grid.longitudes)) {
        name->rest = word;
    } else {
        grid.nside = name_number(name, "/n");
        grid.order = name_order(name);
    }
    return grid;
}

double pixel_grid_size(const pixel_grid *grid) {
    return 12 * (double)grid->nside * (double)grid->nside +
           (double)(grid->rings * grid->longitudes);
}

geodet_status pixel_grid_create(const pixel_grid *named, geodet_grid **grid) {
    if (named->reduced)
        return reduced_create(named->reduced, named->rings, named->longitudes, grid);
    if (named->latitudes < 0)
        return geodet_grid_create_healpix(named->nside, named->order, grid);
    return geodet_grid_create_latlon((geodet_latitudes)named->latitudes, named->rings,
                                     named->longitudes, grid);
}

void pick_direction(case_arrays *arrays, double *angles) {
    const double colatitudes[] = {0, M_PI, M_PI_2, acos(2.0 / 3), acos(-2.0 / 3), 1e-9, -1, 4, NAN};
    const double longitudes[] = {0,        -1e-20,  M_PI_4, M_PI_2,  M_PI,
                                 2 * M_PI, -M_PI_2, 1e18,   INFINITY};
    angles[0] = M_PI_2 * (1 + random_uniform(&arrays->random));
    angles[1] = 10 * random_uniform(&arrays->random);
    if (arrays->options.special && arrays_pick(arrays, 2))
        angles[0] = colatitudes[arrays_pick(arrays, COUNT_OF(colatitudes))];
    if (arrays->options.special && arrays_pick(arrays, 2))
        angles[1] = longitudes[arrays_pick(arrays, COUNT_OF(longitudes))];
}
