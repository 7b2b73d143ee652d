#include "real.h"
#include "sphere.h"
#include "threads.h"

#include <math.h>

/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), in place. */
static void philox(uint32_t *words, uint64_t seed) {
    uint32_t key[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    for (int round = 0; round < 10; round++) {
        const uint64_t first = (uint64_t)0xD2511F53 * words[0];
        const uint64_t second = (uint64_t)0xCD9E8D57 * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ key[0];
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ key[1];
        words[3] = (uint32_t)first;
        key[0] += 0x9E3779B9;
        key[1] += 0xBB67AE85;
    }
}

static void add_draw(const spi_random *job, int64_t set, int64_t l, int64_t m, double factor,
                     double *parts) {
    uint32_t w[4] = {(uint32_t)l, (uint32_t)m, (uint32_t)set, (uint32_t)(set >> 32)};
    philox(w, job->seed);
    const double u = (w[0] * 0x1p21 + (w[1] >> 11) + 1) * 0x1p-53;
    const double v = (w[2] * 0x1p21 + (w[3] >> 11)) * 0x1p-53;
    const double size = factor * sqrt(-log(u));
    parts[0] += (m == 0 ? M_SQRT2 : 1) * size * cos(2 * M_PI * v);
    parts[1] += m == 0 ? 0 : size * sin(2 * M_PI * v);
}

static void draw_degree(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_random *job = shared;
    const spi_modes *modes = &job->modes;
    const int64_t set = index / (modes->lmax + 1);
    const int64_t l = index % (modes->lmax + 1);
    const int64_t row = set % job->components;
    const double *factors = job->matrices + (l * job->components + row) * job->components;
    for (int64_t m = 0; m <= modes->mmax && (m <= l || modes->layout == GEODET_LAYOUT_DENSE); m++) {
        double parts[2] = {0, 0};
        for (int64_t column = 0; column <= row && m <= l; column++)
            add_draw(job, set - row + column, l, m, factors[column], parts);
        for (int part = 0; part < 2; part++)
            store_real(job->output, job->precision, coefficient_index(modes, set, l, m) + part,
                       parts[part]);
    }
}

geodet_status sphere_random(const spi_random *job, const spi_call *call) {
    const task_loop degrees = {.task = draw_degree,
                               .shared = job,
                               .count = job->batch * (job->modes.lmax + 1),
                               .operations = 200 * (double)(job->batch * job->modes.count),
                               .progress_to = 1};
    return run_tasks(&degrees, call);
}
