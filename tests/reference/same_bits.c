/* The reference's bits depend on no thread count, batch split, alignment or vector width. */
#include "problem.h"

#include <dirent.h>
#include <pthread.h>
#include <string.h>

void omp_set_num_threads(int count);

enum { NSIDE = 37, LMAX = 100, BATCH = 11 };

static test_problem make(const char *backend, geodet_dtype precision) {
    const geodet_sht_options options = test_sht_options(LMAX, precision);
    return test_problem_create(backend, GEODET_HOST, NSIDE, &options, BATCH);
}

/* An analysis with iterations runs both transforms. */
static void run(const test_problem *it) {
    memset(it->map_out.data, 0, (size_t)test_array_bytes(&it->map_out));
    memset(it->sets_out.data, 0, (size_t)test_array_bytes(&it->sets_out));
    EXPECT_OK(test_problem_run(it, GEODET_OPERATION_SYNTHESIS, NULL));
    EXPECT_OK(test_analyse(it->plan, &it->map, &it->sets_out, 1, NULL, NULL));
}

static void expect_same(const test_problem *a, const test_problem *b) {
    EXPECT(test_same_bits(&a->map_out, &b->map_out));
    EXPECT(test_same_bits(&a->sets_out, &b->sets_out));
}

static int living_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    EXPECT(tasks);
    int count = 0;
    for (const struct dirent *entry = readdir(tasks); entry; entry = readdir(tasks))
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void with_threads(const test_problem *expected, const test_problem *it, int threads) {
    omp_set_num_threads(threads);
    run(it);
    EXPECT(living_threads() >= threads);
    expect_same(expected, it);
    omp_set_num_threads(1);
}

static test_problem part_of(const test_problem *whole, int64_t first, int64_t rows) {
    test_problem part = *whole;
    part.map = test_rows(&whole->map, first, rows);
    part.sets = test_rows(&whole->sets, first, rows);
    part.map_out = test_rows(&whole->map_out, first, rows);
    part.sets_out = test_rows(&whole->sets_out, first, rows);
    return part;
}

static void *run_part(void *part) {
    run(part);
    return NULL;
}

/* The parts also run at once, on one plan. */
static void with_split(const test_problem *expected, const test_problem *it, int64_t rows) {
    test_problem parts[BATCH];
    pthread_t threads[BATCH];
    int count = 0;
    for (int64_t first = 0; first < BATCH; first += rows, count++) {
        parts[count] = part_of(it, first, first + rows <= BATCH ? rows : BATCH - first);
        EXPECT(pthread_create(&threads[count], NULL, run_part, &parts[count]) == 0);
    }
    while (count > 0)
        EXPECT(pthread_join(threads[--count], NULL) == 0);
    expect_same(expected, it);
}

static void with_offset(const test_problem *expected, int64_t offset) {
    test_problem moved = part_of(expected, 0, 1);
    const test_problem original = moved;
    geodet_array *arrays[] = {&moved.map, &moved.sets, &moved.map_out, &moved.sets_out};
    geodet_array blocks[4];
    for (int i = 0; i < 4; i++) {
        const int64_t bytes = test_array_bytes(arrays[i]);
        blocks[i] = test_array(GEODET_BOOL, GEODET_HOST, 1, offset + bytes);
        arrays[i]->data = memcpy((char *)blocks[i].data + offset, arrays[i]->data, (size_t)bytes);
    }
    run(&moved);
    expect_same(&original, &moved);
    for (int i = 0; i < 4; i++)
        geodet_array_free(&blocks[i]);
}

static void in_precision(geodet_dtype precision) {
    test_problem expected = make("reference", precision);
    test_problem it = make("reference", precision);
    omp_set_num_threads(1);
    run(&expected);
    with_threads(&expected, &it, 2);
    with_threads(&expected, &it, 7);
    with_split(&expected, &it, 1);
    with_split(&expected, &it, 3);
    with_split(&expected, &it, 9);
    for (int64_t offset = 0; offset < 64; offset += geodet_dtype_bytes(precision))
        with_offset(&expected, offset);
    test_problem narrow = make("narrow", precision);
    run(&narrow);
    expect_same(&expected, &narrow);
    test_problem_destroy(&narrow);
    test_problem_destroy(&it);
    test_problem_destroy(&expected);
}

int main(void) {
    in_precision(GEODET_FLOAT64);
    in_precision(GEODET_FLOAT32);
    return 0;
}
