/* Whatever else the process has done with FFTW, a back end gives the same bits. Each history
 * gets a process of its own, in which the back end is loaded afterwards. */
#include "problem.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NSIDE = 48, MAP_BYTES = 12 * NSIDE * NSIDE * (int)sizeof(double) };

static const char *backend = "reference";

static void nothing(void) {}

static void load_impostor(void) {
    EXPECT(dlopen(IMPOSTOR, RTLD_NOW | RTLD_GLOBAL));
}

static void gather_wisdom(void) {
    enum { FORWARD = -1, MEASURE = 0, DESTROY_INPUT = 1, UNALIGNED = 1 << 1, NO_SIMD = 1 << 17 };
    void *library = dlopen(SHARED_FFTW, RTLD_NOW | RTLD_GLOBAL);
    EXPECT(library);
    void *symbol = dlsym(library, "fftw_plan_dft_1d");
    EXPECT(symbol);
    void *(*plan)(int length, void *input, void *output, int sign, unsigned flags) = NULL;
    memcpy(&plan, &symbol, sizeof plan);
    /* Wisdom serves only a plan with like flags. */
    const unsigned flags = MEASURE | (strcmp(backend, "cpu") ? UNALIGNED | NO_SIMD : DESTROY_INPUT);
    static double input[8 * NSIDE];
    static double output[8 * NSIDE];
    for (int length = 4; length <= 4 * NSIDE; length += 4)
        EXPECT(plan(length, input, output, FORWARD, flags));
}

static void plan_another_size(void) {
    geodet_sht_destroy(test_plan(backend, GEODET_HOST, 301, NULL));
}

static void synthesise_after(void (*history)(void), char *shared) {
    memset(shared, 0, MAP_BYTES);
    const pid_t child = fork();
    if (child == 0) {
        history();
        const geodet_sht_options options = test_sht_options(-1, GEODET_FLOAT64);
        const test_problem it = test_problem_create(backend, GEODET_HOST, NSIDE, &options, 1);
        EXPECT_OK(test_problem_run(&it, GEODET_OPERATION_SYNTHESIS, NULL));
        memcpy(shared, it.map_out.data, MAP_BYTES);
        _exit(EXIT_SUCCESS);
    }
    EXPECT(test_wait_for(child) == 0);
}

int main(int count, char **arguments) {
    if (count > 1)
        backend = arguments[1];
    char *expected = mmap(NULL, 2 * (size_t)MAP_BYTES, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(expected != MAP_FAILED);
    char *actual = expected + MAP_BYTES;
    synthesise_after(nothing, expected);
    synthesise_after(load_impostor, actual);
    EXPECT(memcmp(expected, actual, MAP_BYTES) == 0);
    synthesise_after(plan_another_size, actual);
    EXPECT(memcmp(expected, actual, MAP_BYTES) == 0);
    if (access(SHARED_FFTW, F_OK) != 0)
        test_skip("there is no shared FFTW to gather wisdom with");
    synthesise_after(gather_wisdom, actual);
    EXPECT(memcmp(expected, actual, MAP_BYTES) == 0);
    return 0;
}
