#include "fft.h"

#include "spi_host.h"

#include <fftw3.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

/* Vector code and timed plans would tie the bits to alignment, processor and load. */
static const unsigned flags = FFTW_ESTIMATE | FFTW_NO_SIMD | FFTW_UNALIGNED;

/* Of all FFTW's functions, only execution is thread-safe. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static void lock_planner(void) {
    pthread_mutex_lock(&planner);
}

static void unlock_planner(void) {
    pthread_mutex_unlock(&planner);
}

/* A child must not inherit a lock held by a thread that it lacks. */
__attribute__((constructor)) static void hold_planner_over_forks(void) {
    pthread_atfork(lock_planner, unlock_planner, unlock_planner);
}

static bool shares_previous(const spi_sht_problem *problem, int64_t pair) {
    return pair > 0 && problem->pairs[pair].length == problem->pairs[pair - 1].length;
}

int64_t longest_ring(const spi_sht_problem *problem) {
    int64_t longest = 1;
    for (int64_t pair = 0; pair < problem->pair_count; pair++)
        if (problem->pairs[pair].length > longest)
            longest = problem->pairs[pair].length;
    return longest;
}

/* Tables of twiddle factors take about 12 bytes a point. */
double ffts_bytes(const spi_sht_problem *problem) {
    double bytes = 0;
    for (int64_t pair = 0; pair < problem->pair_count; pair++)
        if (!shares_previous(problem, pair))
            bytes += 2048 + 12 * (double)problem->pairs[pair].length;
    return bytes;
}

geodet_status ffts_create(const spi_sht_problem *problem, fft **ffts, spi_error *error) {
    const int64_t longest = longest_ring(problem);
    fftw_complex *buffer = calloc(2 * (size_t)longest, sizeof *buffer);
    lock_planner();
    /* FFTW aborts if it runs out. For a large prime, it makes a transform twice as long. */
    bool planned = buffer && spi_host_would_grant(4 * ffts_bytes(problem) + 128 * (double)longest);
    /* This copy of FFTW is private. Forgetting makes a plan independent of those made before it.
     * The first time, it allocates too. */
    if (planned)
        fftw_forget_wisdom();
    for (int64_t pair = 0; planned && pair < problem->pair_count; pair++) {
        const fftw_iodim64 ring = {.n = problem->pairs[pair].length, .is = 1, .os = 1};
        ffts[pair] = shares_previous(problem, pair)
                         ? ffts[pair - 1]
                         : fftw_plan_guru64_dft(1, &ring, 0, NULL, buffer, buffer + longest,
                                                FFTW_FORWARD, flags);
        planned = ffts[pair] != NULL;
    }
    unlock_planner();
    free(buffer);
    if (planned)
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_MEMORY,
                    "FFTW could not plan for rings of up to %" PRId64 " pixels", longest);
}

void ffts_destroy(const spi_sht_problem *problem, fft **ffts) {
    lock_planner();
    for (int64_t pair = 0; pair < problem->pair_count; pair++)
        if (ffts[pair] && !shares_previous(problem, pair))
            fftw_destroy_plan(ffts[pair]);
    unlock_planner();
}

geodet_status fft_create(int64_t length, fft **transform, spi_error *error) {
    const spi_ring_pair ring = {.length = length};
    return ffts_create(&(spi_sht_problem){.pairs = &ring, .pair_count = 1}, transform, error);
}

void fft_destroy(fft *transform) {
    ffts_destroy(&(spi_sht_problem){.pair_count = 1}, &transform);
}

void fft_forward(fft *transform, complex_number *input, complex_number *output) {
    fftw_execute_dft(transform, (fftw_complex *)input, (fftw_complex *)output);
}
