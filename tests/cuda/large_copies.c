/* Large copies of pageable memory, which go in pieces through pinned buffers. */
#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef ON_STANDIN
#include <sched.h>
#include <standin.h>
#include <unistd.h>
#else
enum { STANDIN_DEVICES = 1 };
#endif

enum { MIB = 1 << 20, LARGE = 8 * MIB + 1, GUARD_BYTES = 4099, UNWRITTEN = 0xa5 };
enum { CALLERS = 10 }; /* more than there are buffers */

/* The result starts at an odd address, between guards. */
typedef struct trip {
    geodet_array source;
    geodet_array on_gpu;
    geodet_array result;
    unsigned char *guarded;
    size_t bytes;
} trip;

static trip trip_create(int32_t device, size_t bytes, uint64_t seed) {
    trip made = {.on_gpu = test_array(GEODET_BOOL, device, 1, (int64_t)bytes),
                 .source = test_array(GEODET_BOOL, GEODET_HOST, 1, (int64_t)bytes),
                 .guarded = malloc(bytes + 2 * (size_t)GUARD_BYTES),
                 .bytes = bytes};
    EXPECT(made.guarded);
    memset(made.guarded, UNWRITTEN, bytes + 2 * (size_t)GUARD_BYTES);
    made.result = made.source;
    made.result.data = made.guarded + GUARD_BYTES;
    for (size_t at = 0; at < bytes; at += sizeof seed) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const size_t left = bytes - at;
        memcpy((char *)made.source.data + at, &seed, left < sizeof seed ? left : sizeof seed);
    }
    return made;
}

static void trip_destroy(trip *self) {
    geodet_array_free(&self->source);
    geodet_array_free(&self->on_gpu);
    free(self->guarded);
}

static bool is_unwritten(const unsigned char *data, size_t bytes) {
    return data[0] == UNWRITTEN && memcmp(data, data + 1, bytes - 1) == 0;
}

static void expect_round_trip(int32_t device, size_t bytes, uint64_t seed, void *stream) {
    trip self = trip_create(device, bytes, seed);
    EXPECT_OK(geodet_array_copy(&self.source, &self.on_gpu, stream));
    EXPECT_OK(geodet_array_copy(&self.on_gpu, &self.result, stream));
    EXPECT(memcmp(self.result.data, self.source.data, bytes) == 0);
    EXPECT(is_unwritten(self.guarded, GUARD_BYTES));
    EXPECT(is_unwritten(self.guarded + GUARD_BYTES + bytes, GUARD_BYTES));
    trip_destroy(&self);
}

static void allow_threads(const char *count) {
    EXPECT(setenv("OMP_NUM_THREADS", count, 1) == 0);
}

static void test_odd_sizes(void) {
    const size_t sizes[] = {LARGE - 2, LARGE - 1, LARGE, 13 * MIB - 7, 64 << 20, 80 * MIB + 3};
    const char *const threads[] = {"2", "5", "1000"};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        allow_threads(threads[i % 3]);
        expect_round_trip((int32_t)(i % STANDIN_DEVICES), sizes[i], i, NULL);
    }
}

static void *copy_repeatedly(void *argument) {
    const size_t caller = *(const size_t *)argument;
    const int32_t device = (int32_t)(caller % STANDIN_DEVICES);
    void *stream = NULL;
    EXPECT_OK(geodet_stream_create(device, &stream));
    for (size_t round = 0; round < 3; round++)
        expect_round_trip(device, LARGE + 12345 * caller, 100 * caller + round, stream);
    geodet_stream_destroy(device, stream);
    return NULL;
}

static void test_callers_at_once(void) {
    pthread_t threads[CALLERS];
    size_t numbers[CALLERS];
    for (size_t i = 0; i < CALLERS; i++) {
        numbers[i] = i;
        EXPECT(pthread_create(&threads[i], NULL, copy_repeatedly, &numbers[i]) == 0);
    }
    for (size_t i = 0; i < CALLERS; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
}

#ifdef ON_STANDIN
static bool goes_in_pieces(size_t bytes) {
    const long before = standin_registered_copies();
    expect_round_trip(0, bytes, bytes, NULL);
    return standin_registered_copies() > before;
}

static void test_when_pieces_are_used(void) {
    EXPECT(!goes_in_pieces(MIB) && standin_registrations() == 0);
    EXPECT(goes_in_pieces(LARGE) && goes_in_pieces(LARGE + 1) && standin_registrations() == 1);
    standin_unregister_all();
    EXPECT(goes_in_pieces(LARGE) && standin_registrations() == 2);
    allow_threads("1");
    EXPECT(!goes_in_pieces(LARGE));

    cpu_set_t all;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    EXPECT(unsetenv("OMP_NUM_THREADS") == 0 && sched_getaffinity(0, sizeof all, &all) == 0);
    EXPECT(goes_in_pieces(LARGE) == (CPU_COUNT(&all) > 1));
    EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
    EXPECT(!goes_in_pieces(LARGE));
    EXPECT(sched_setaffinity(0, sizeof all, &all) == 0);
}

/* Fails each CUDA call of the copy in turn. */
static void test_failures(bool uploads) {
    trip self = trip_create(0, LARGE, 7);
    const geodet_array *from = uploads ? &self.source : &self.on_gpu;
    const geodet_array *to = uploads ? &self.on_gpu : &self.result;
    EXPECT_OK(geodet_array_copy(&self.source, &self.on_gpu, NULL));
    standin_fail_call(0);
    EXPECT_OK(geodet_array_copy(from, to, NULL));
    const long calls = standin_calls();
    const long registrations = standin_registrations();
    int waits = 0;
    for (long doomed = 1; doomed <= calls; doomed++) {
        memset(to->data, UNWRITTEN, self.bytes);
        standin_fail_call(doomed);
        EXPECT_ERROR(geodet_array_copy(from, to, NULL), GEODET_ERROR_DEVICE, "stand-in");
        EXPECT(!standin_has_late_copy());
        /* The first wait is where a kernel's failure shows. */
        if (waits == 0)
            EXPECT(is_unwritten(to->data, self.bytes));
        waits += strcmp(standin_call_name(doomed), "cudaStreamSynchronize") == 0;
        EXPECT_OK(geodet_array_copy(from, to, NULL));
        EXPECT(memcmp(to->data, self.source.data, self.bytes) == 0);
    }
    EXPECT(waits >= 4 && standin_registrations() == registrations);
    trip_destroy(&self);
}

static void test_refusal_to_pin(void) {
    trip self = trip_create(0, LARGE, 8);
    standin_unregister_all();
    standin_fail_call(0);
    EXPECT_OK(geodet_array_copy(&self.source, &self.on_gpu, NULL));
    long pinning = 1;
    while (strcmp(standin_call_name(pinning), "cudaHostRegister") != 0)
        pinning++;
    standin_unregister_all();
    memset(self.on_gpu.data, UNWRITTEN, self.bytes);
    const long pieces = standin_registered_copies();
    standin_fail_call(pinning);
    EXPECT_OK(geodet_array_copy(&self.source, &self.on_gpu, NULL));
    EXPECT(standin_registered_copies() == pieces);
    EXPECT(memcmp(self.on_gpu.data, self.source.data, self.bytes) == 0);
    EXPECT(goes_in_pieces(LARGE));
    trip_destroy(&self);
}

/* CUDA itself refuses such a child. The stand-in shows that it would not touch a lost buffer. */
static void test_fork(void) {
    const pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        standin_unregister_all();
        _exit(goes_in_pieces(LARGE) ? 0 : 1);
    }
    EXPECT(test_wait_for(child) == 0);
}

/* A call on host arrays allocates once, and keeps nothing. */
static void test_one_allocation(void) {
    const geodet_sht_options options = test_sht_options(8, GEODET_FLOAT64);
    geodet_sht *plan = test_plan("cuda", GEODET_HOST, 4, &options);
    geodet_array sets = test_random_array(GEODET_COMPLEX128, GEODET_HOST, 1, 9 * 10 / 2, 1);
    geodet_array maps = test_array(GEODET_FLOAT64, GEODET_HOST, 1, 192);
    const long live = standin_allocations();
    const long made = standin_allocations_made();
    EXPECT_OK(geodet_sht_synthesis(plan, &sets, &maps, NULL));
    EXPECT(standin_allocations() == live && standin_allocations_made() == made + 1);
    geodet_array_free(&sets);
    geodet_array_free(&maps);
    geodet_sht_destroy(plan);
}
#endif

int main(void) {
    test_require_gpu(0);
#ifdef ON_STANDIN
    allow_threads("3");
    test_when_pieces_are_used();
    allow_threads("3");
    test_failures(true);
    test_failures(false);
    test_refusal_to_pin();
    test_fork();
    test_one_allocation();
#endif
    test_odd_sizes();
    test_callers_at_once();
    return 0;
}
