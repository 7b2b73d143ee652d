/* On a device with no memory left, each operation succeeds or says so, and afterwards all work. */
#include "memory_use.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

enum { MOST_BLOCKS = 4096 };

/* Room for the arrays of any one case. */
#ifdef ON_STANDIN
#include <standin.h>

enum { RESERVE_BYTES = 4 << 20 };
#else
enum { RESERVE_BYTES = 256 << 20 };
#endif

static geodet_array blocks[MOST_BLOCKS];
static int block_count;
static int lasting_blocks; /* those that stay while a case makes its arrays */

/* In ever smaller pieces, down to the allocator's scraps. */
static void fill_device(void) {
    (void)cudaDeviceSynchronize(); /* that empties the pool of what was freed */
    for (int64_t bytes = (int64_t)1 << 40; bytes >= 8;) {
        EXPECT(block_count < MOST_BLOCKS);
        blocks[block_count] = (geodet_array){NULL, GEODET_BOOL, 0, 1, {bytes}};
        const geodet_status status = geodet_array_allocate(&blocks[block_count]);
        if (status == GEODET_OK) {
            block_count++;
        } else {
            EXPECT_ERROR(status, GEODET_ERROR_MEMORY, "do not fit on cuda:0");
            bytes /= 2;
        }
    }
}

static void free_blocks(int kept) {
    while (block_count > kept)
        geodet_array_free(&blocks[--block_count]);
}

static void fill_the_rest(const library_call *call) {
    if (library_functions[call->function].is_operation)
        fill_device();
}

static void free_the_rest(const library_call *call) {
    if (library_functions[call->function].is_operation)
        free_blocks(lasting_blocks);
}

static int count_refusals(worker *self, exercise_kind kind) {
    int refusals = 0;
    for (int number = 0; number < self->tests->count; number++) {
        const exercise *chosen = &self->tests->exercises[number];
        const geodet_status status = chosen->kind == kind ? worker_try(self, number) : GEODET_OK;
        if (status != GEODET_OK) {
            printf("%s: %s\n", chosen->entry.name, geodet_last_error());
            EXPECT_ERROR(status, GEODET_ERROR_MEMORY, "");
            refusals++;
        }
    }
    return refusals;
}

static void run_out_and_recover(worker *self) {
    geodet_array reserve = {NULL, GEODET_BOOL, 0, 1, {RESERVE_BYTES}};
    EXPECT_OK(geodet_array_allocate(&reserve));
    fill_device();
    lasting_blocks = block_count;
    (void)count_refusals(self, EXERCISE_CALL);
    geodet_array_free(&reserve);
    observer = (struct call_observer){fill_the_rest, free_the_rest};
    EXPECT(count_refusals(self, EXERCISE_CYCLE) >= 6); /* the plans, the indexes and the quadtree */
    observer = (struct call_observer){0};
    free_blocks(0);
    EXPECT(count_refusals(self, EXERCISE_CALL) + count_refusals(self, EXERCISE_CYCLE) == 0);
}

int main(void) {
#ifdef ON_STANDIN
    standin_set_memory_bytes(64 << 20);
#endif
    suite *tests = gpu_suite();
    worker *self = learned_worker(tests, EXERCISE_CYCLE);
    run_out_and_recover(self);
    const memory_use before = memory_use_now();
    run_out_and_recover(self);
    expect_flat_memory(&before);
    worker_destroy(self);
    suite_destroy(tests);
    return 0;
}
