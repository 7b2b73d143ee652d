/* The least that a transform must do. docs/internals/benchmark.md states the model. */
#include "sphere.h"

#include <math.h>
#include <stdlib.h>

/* The (l, m) that matter on a ring. Past m = lmax sin(theta), the harmonics die away. */
static double live_modes(const sphere_problem *p, double colatitude) {
    const double last = fmin((double)p->mmax, floor((double)p->lmax * sin(colatitude) + 0.5));
    return (last + 1) * ((double)p->lmax + 1 - last / 2);
}

geodet_status sphere_count_work(const sphere_problem *p, const geodet_grid *grid,
                                case_instance *instance) {
    const int64_t rings = geodet_grid_rings(grid);
    double *colatitudes = allocate_zeroed((size_t)rings, sizeof *colatitudes);
    const geodet_status status = geodet_grid_colatitudes(
        grid, &(geodet_array){colatitudes, GEODET_FLOAT64, GEODET_HOST, 1, {rings}});
    double terms = 0;
    for (int64_t ring = 0; ring < (rings + 1) / 2; ring++)
        terms += live_modes(p, colatitudes[ring]);
    free(colatitudes);

    const int64_t maps = p->batch * sphere_components(p);
    const int64_t passes = sphere_passes(p);
    const int64_t ring_modes = maps * rings * (p->mmax + 1) * 2 * geodet_dtype_bytes(p->precision);
    instance->least =
        (case_work){.bytes = passes * (instance->data_bytes + 2 * ring_modes),
                    .multiply_adds = maps ? (double)passes * terms * (double)(1 + 2 * maps) : 0,
                    .precision = p->precision};
    return status;
}
