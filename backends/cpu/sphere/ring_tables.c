#include "ring_tables.h"

#include "spi_host.h"
#include "team.h"

static ring_constants place_constants(const ring_method *method, carver *memory) {
    ring_constants constants;
    constants.fine = carve(memory, FINE_ROOTS, sizeof(phasor));
    constants.coarse = carve(memory, method->length / FINE_ROOTS + 1, sizeof(phasor));
    constants.chirp = carve(memory, method->section, sizeof(phasor));
    constants.kernel = carve(memory, method->section ? method->fft->length : 0, sizeof(phasor));
    return constants;
}

static ring_constants build_constants(const ring_method *method, char *room, phasor *work) {
    const ring_constants constants = place_constants(method, &(carver){room, 0});
    const int64_t n = method->length;
    for (int64_t k = 0; k < FINE_ROOTS; k++)
        constants.fine[k] = root_of_unity(k, 2 * n);
    for (int64_t k = 0; k <= n / FINE_ROOTS; k++)
        constants.coarse[k] = root_of_unity(k * FINE_ROOTS, 2 * n);
    const int64_t r = method->section;
    if (r == 0)
        return constants;
    const int64_t length = method->fft->length;
    memset(work, 0, (size_t)length * sizeof *work);
    for (int64_t k = 0; k < r; k++) {
        /* (r - k)^2 is k^2 + r^2, modulo 2 r. */
        const double sign = r % 2 ? -1 : 1;
        constants.chirp[k] = 2 * k <= r ? root_of_unity(k * k, 2 * r)
                                        : (phasor){sign * constants.chirp[r - k].re,
                                                   sign * constants.chirp[r - k].im};
        work[k] = (phasor){constants.chirp[k].re / (double)length,
                           -constants.chirp[k].im / (double)length};
        work[k ? length - k : 0] = work[k];
    }
    fft_execute(method->fft, work, constants.kernel);
    return constants;
}

ring_constants ring_constants_of(const ring_method *method, char *room, phasor *work) {
    return method->kept ? place_constants(method, &(carver){method->kept, 0})
                        : build_constants(method, room, work);
}

/* The least power of two times 1, 3 or 5 that is at least `length`. */
static int64_t good_length(int64_t length) {
    int64_t best = INT64_MAX;
    for (int64_t odd = 1; odd <= 5; odd += 2) {
        int64_t candidate = odd;
        while (candidate < length)
            candidate *= 2;
        best = least(best, candidate);
    }
    return best;
}

/* Only a length that many rings have is worth a plan of its own. */
static geodet_status choose_method(int64_t n, bool common, ring_tables *tables, ring_method *method,
                                   spi_error *error) {
    const bool direct = good_length(n) == n || (common && fft_is_smooth(n));
    *method = (ring_method){.length = n, .section = direct ? 0 : n % 4 ? n : n / 4};
    const int64_t length = direct ? n : good_length(2 * method->section - 1);
    tables->longest = greatest(tables->longest, greatest(n, length));
    return fft_find(&tables->ffts, length, &method->fft, error);
}

static bool repeats(const ring_method *methods, int64_t pair) {
    return pair > 0 && methods[pair].length == methods[pair - 1].length;
}

/* Gives room to the rings that fit in the budget, and returns their bytes. */
static int64_t share_budget(ring_tables *tables, int64_t count, int64_t budget) {
    int64_t used = 0;
    for (int64_t pair = 0; pair < count; pair++) {
        ring_method *method = &tables->methods[pair];
        carver size = {0};
        place_constants(method, &size);
        tables->constant_bytes = greatest(tables->constant_bytes, size.used);
        if (repeats(tables->methods, pair)) {
            method->kept = method[-1].kept;
        } else if (used + size.used <= budget) {
            method->kept = tables->memory ? tables->memory + used : NULL;
            used += size.used;
        }
    }
    return used;
}

static void keep_constants(const void *shared, int64_t pair, void *scratch) {
    const ring_method *methods = shared;
    if (methods[pair].kept && !repeats(methods, pair))
        build_constants(&methods[pair], methods[pair].kept, scratch);
}

geodet_status ring_tables_create(const spi_sht_problem *problem, ring_tables *tables,
                                 spi_error *error) {
    const int64_t *band = problem->spread.first_pairs + problem->spread.rank;
    const int64_t count = band[1] - band[0];
    const int64_t equator = problem->pairs[problem->pair_count - 1].length;
    tables->methods = calloc((size_t)count, sizeof *tables->methods);
    if (!tables->methods)
        return no_room_for_tables(error);
    for (int64_t pair = 0; pair < count; pair++) {
        const int64_t n = problem->pairs[band[0] + pair].length;
        SPI_TRY(choose_method(n, n == equator, tables, &tables->methods[pair], error));
    }
    const int64_t kept = share_budget(tables, count, problem->table_bytes);
    tables->bytes = kept + tables->ffts.bytes + count * (int64_t)sizeof *tables->methods;
    if (kept == 0)
        return GEODET_OK;
    SPI_TRY(spi_host_admit((double)kept, 0, "making the plan", error));
    tables->memory = aligned_alloc(WIDEST_VECTOR, (size_t)kept);
    if (!tables->memory)
        return no_room_for_tables(error);
    share_budget(tables, count, problem->table_bytes);
    const team_loop rings = {.task = keep_constants,
                             .shared = tables->methods,
                             .count = count,
                             .points = kept / 256,
                             .scratch_bytes = tables->longest * (int64_t)sizeof(phasor)};
    return team_run(&rings, &(spi_call){.error = error});
}

void ring_tables_destroy(ring_tables *tables) {
    fft_release(&tables->ffts);
    free(tables->memory);
    free(tables->methods);
}
