/* Usage: BACKEND. FFTW aborts when it is refused memory. Under every cap on the address space, from
 * too little to enough, long rings must instead give an error or work. */
#include "support.h"

#include <sys/resource.h>
#include <unistd.h>

enum { STEP_BYTES = 1 << 20, MOST_STEPS = 200 };

typedef struct problem {
    geodet_context *context;
    geodet_grid *grid;
    geodet_sht_options options;
    geodet_sht *plan;
    geodet_array sets, map;
} problem;

static geodet_status plan(problem *task) {
    return geodet_sht_create(task->context, task->grid, GEODET_HOST, &task->options, NULL,
                             &task->plan);
}

static geodet_status transform(problem *task) {
    return geodet_sht_synthesis(task->plan, &task->sets, &task->map, NULL);
}

static void sweep(geodet_status (*step)(problem *), problem *task, rlim_t step_bytes) {
    for (rlim_t room = step_bytes; room < MOST_STEPS * step_bytes; room += step_bytes) {
        const pid_t child = fork();
        if (child == 0) {
            const rlim_t cap = (rlim_t)test_process_bytes(0) + room;
            EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}) == 0);
            _exit((int)step(task));
        }
        const int status = test_wait_for(child);
        if (status < 0)
            test_fail(__FILE__, __LINE__, "it crashed with %lu bytes of room", room);
        if (status == GEODET_OK) {
            EXPECT(room > step_bytes);
            return;
        }
        EXPECT(status == GEODET_ERROR_MEMORY);
    }
    test_fail(__FILE__, __LINE__, "no cap was high enough");
}

int main(int argc, char **argv) {
    /* A power of two, a prime after a smooth number, another prime, and twice a prime. */
    static const int64_t lengths[] = {1 << 17, 147457, 131101, 2L * 65543};
    EXPECT(argc == 2);
    problem task = {test_named_context(argv[1]), .options = test_sht_options(0, GEODET_FLOAT64)};
    task.sets = test_random_array(GEODET_COMPLEX128, GEODET_HOST, 1, 1, 1);
    /* FFTW makes its planner on first use. */
    EXPECT_OK(geodet_grid_create_latlon(GEODET_LATITUDES_GAUSS, 1, 16, &task.grid));
    sweep(plan, &task, STEP_BYTES / 64);
    geodet_grid_destroy(task.grid);
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        EXPECT_OK(geodet_grid_create_latlon(GEODET_LATITUDES_GAUSS, 1, lengths[i], &task.grid));
        task.map = test_array(GEODET_FLOAT64, GEODET_HOST, 1, lengths[i]);
        sweep(plan, &task, STEP_BYTES);
        EXPECT_OK(plan(&task));
        sweep(transform, &task, STEP_BYTES);
        geodet_sht_destroy(task.plan);
        geodet_array_free(&task.map);
        geodet_grid_destroy(task.grid);
    }
    geodet_array_free(&task.sets);
    geodet_context_destroy(task.context);
    return 0;
}
