/* The MPI transport under mpirun, on 2 ranks: what `geodet diff` cannot reach. The argument is the
 * plug-in's file. */
#include "spi_transport.h"
#include "support.h"

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1 << 20, PERIOD = 3 * MIB, PERIODS = 683 /* just over 2 GiB */ };

static const spi_transport *transport;
static spi_error error;
static int rank;

static geodet_status try_open(double timeout, spi_link *link) {
    const spi_link_request request = {.mpi_comm = MPI_Comm_c2f(MPI_COMM_WORLD), .timeout = timeout};
    return transport->open(&request, link, &error);
}

static spi_link open_link(void) {
    spi_link link;
    EXPECT(try_open(60, &link) == GEODET_OK);
    return link;
}

/* Rank 0 sends, and rank 1 receives. */
static geodet_status pass(const spi_link *link, void *data, int64_t bytes, double timeout) {
    const geodet_message message = {data, bytes, 1 - rank};
    const geodet_exchange exchange = {&message, rank == 0, &message, rank == 1, NULL, timeout};
    return link->table->exchange(link->state, &exchange, &error);
}

static char *map(void *at, size_t bytes, int flags, int file) {
    char *memory = mmap(at, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
    EXPECT(memory != MAP_FAILED);
    return memory;
}

/* All periods but the last are one piece of memory, so that the message takes little. */
static void passes_more_than_2_gib(void) {
    const size_t repeated = (size_t)PERIOD * PERIODS;
    char *data = map(NULL, repeated + PERIOD, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    const int file = memfd_create("period", 0);
    EXPECT(file >= 0 && ftruncate(file, PERIOD) == 0);
    for (size_t at = 0; at < repeated; at += PERIOD)
        map(data + at, PERIOD, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file);
    for (int i = 0; rank == 0 && i < PERIOD; i++) {
        data[i] = (char)(i % 101);
        data[repeated + (size_t)i] = (char)(i % 103 + 1);
    }
    const spi_link link = open_link();
    EXPECT(pass(&link, data, (int64_t)repeated + PERIOD - 1, 300) == GEODET_OK);
    for (int i = 0; i < PERIOD - 1; i++)
        EXPECT(data[i] == i % 101 && data[repeated + (size_t)i] == i % 103 + 1);
    EXPECT(rank == 0 || data[repeated + PERIOD - 1] == 0);
    link.table->destroy(link.state, 60);
    munmap(data, repeated + PERIOD);
    close(file);
}

static double thread_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

/* One rank gives up and unmaps its message. Only then does the other come to the exchange. */
static void survives_a_late_peer(int early) {
    const spi_link link = open_link();
    char *data = map(NULL, PERIOD, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (rank == early) {
        const double start = spi_seconds();
        const double used = thread_seconds();
        EXPECT(pass(&link, data, PERIOD, 0.5) == GEODET_ERROR_TIMEOUT);
        EXPECT(spi_seconds() - start >= 0.5);
        EXPECT_AT_MOST(spi_seconds() - start, 5);
        EXPECT_AT_MOST(thread_seconds() - used, 0.15);
        link.table->abort(link.state);
        link.table->destroy(link.state, 60);
        munmap(data, PERIOD);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != early) {
        EXPECT(pass(&link, data, PERIOD, 60) == GEODET_ERROR_TRANSPORT);
        EXPECT(strstr(error.message, early ? "rank 1 aborted" : "rank 0 aborted"));
        link.table->destroy(link.state, 60);
        munmap(data, PERIOD);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void *abort_soon(void *argument) {
    const spi_link *link = argument;
    usleep(50000);
    link->table->abort(link->state);
    return NULL;
}

/* Both ranks wait to receive, and a thread that may not call MPI aborts one. */
static void aborts_during_a_call(void) {
    spi_link link = open_link();
    char byte = 0;
    const geodet_message message = {&byte, 1, 1 - rank};
    const geodet_exchange exchange = {.receives = &message, .receive_count = 1, .timeout = 60};
    const bool aborts = rank == 0;
    pthread_t thread;
    EXPECT(!aborts || pthread_create(&thread, NULL, abort_soon, &link) == 0);
    EXPECT(link.table->exchange(link.state, &exchange, &error) == GEODET_ERROR_TRANSPORT);
    EXPECT(!aborts || pthread_join(thread, NULL) == 0);
    link.table->destroy(link.state, 60);
}

/* The caller's communicator has MPI's default handler, which would end the job. */
static void returns_errors(int64_t sent, int64_t expected) {
    const spi_link link = open_link();
    char data[16] = "";
    const geodet_status status = pass(&link, data, rank == 0 ? sent : expected, 60);
    EXPECT(rank == 0 || status == GEODET_ERROR_TRANSPORT);
    link.table->destroy(link.state, 60);
}

static void reduces_in_pieces(void) {
    static int32_t values[MIB + 1];
    for (int i = 0; i <= MIB; i++)
        values[i] = rank ? i : INT32_MAX;
    const spi_link link = open_link();
    const spi_native_reduction job = {values,       rank ? values : NULL, MIB + 1,
                                      GEODET_INT32, GEODET_REDUCTION_SUM, 1};
    EXPECT(link.table->reduce(link.state, &job, NULL, 60, &error) == GEODET_OK);
    for (int i = 1; rank == 1 && i <= MIB; i++)
        EXPECT(values[i] == INT32_MIN + (i - 1));
    link.table->destroy(link.state, 60);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    void *plugin = dlopen(argv[1], RTLD_NOW);
    EXPECT(plugin);
    const spi_transport *(*entry)(void) = NULL;
    *(void **)&entry = dlsym(plugin, "geodet_transport_entry");
    transport = entry();
    geodet_comm *comm = NULL;
    EXPECT_ERROR(geodet_comm_create_from_mpi(0, NULL, &comm), GEODET_ERROR_TRANSPORT,
                 "not initialised");
    int level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    EXPECT_ERROR(geodet_comm_create_from_mpi(MPI_Comm_c2f(MPI_COMM_NULL), NULL, &comm),
                 GEODET_ERROR_ARGUMENT, "intracommunicator");

    survives_a_late_peer(0);
    survives_a_late_peer(1);
    aborts_during_a_call();
    returns_errors(16, 8);
    returns_errors(8, 16);
    /* After all those failures, new links work. */
    reduces_in_pieces();
    passes_more_than_2_gib();

    EXPECT_OK(geodet_comm_create_from_mpi(MPI_Comm_c2f(MPI_COMM_WORLD), NULL, &comm));
    spi_link alone;
    EXPECT(rank == 1 || try_open(0.1, &alone) == GEODET_ERROR_TIMEOUT);
    MPI_Finalize();
    geodet_comm_destroy(comm);
    return 0;
}
