#include "launcher.h"

#include "mpi_module.h"

#include "support/cli.h"
#include "support/installed.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct launcher {
    launch_settings settings;
    int32_t rank;
    void (*serve)(launcher *member);
    /* Under mpirun. */
    const mpi_module *mpi;
    int32_t world;
    /* Otherwise rank 0 has an array of all members, and a pair of sockets joins it to each. */
    int leader_end;
    int own_end;
    pthread_t thread;
    pid_t process;
};

static const char *const transport_names[] = {"threads", "nccl", "mpi"};

const char *launch_transport_name(launch_transport transport) {
    return transport_names[transport];
}

launch_transport launch_transport_parse(const char *word) {
    for (size_t i = 0; i < COUNT_OF(transport_names); i++)
        if (!strcmp(word, transport_names[i]))
            return (launch_transport)i;
    die_of_usage("--transport takes threads, nccl or mpi, not '%s'", word);
}

int32_t launcher_rank(const launcher *member) {
    return member->rank;
}

const launch_settings *launch_settings_of(const launcher *member) {
    return &member->settings;
}

/* Long enough for a rank to reach the communicator's own deadline, and report that. */
static int64_t patience(const launcher *member) {
    return 2 * member->settings.timeout + 5;
}

static void transfer(int end, int32_t peer, bool sends, char *data, size_t bytes) {
    while (bytes > 0) {
        const ssize_t moved = sends ? send(end, data, bytes, MSG_NOSIGNAL) : read(end, data, bytes);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            die("rank %d %s", peer, moved < 0 && errno == EAGAIN ? "does not answer" : "has ended");
        data += moved;
        bytes -= (size_t)moved;
    }
}

void launcher_share(launcher *member, const void *own, void *all, size_t bytes) {
    const int32_t ranks = (int32_t)member->settings.ranks;
    if (member->mpi) {
        const double timeout = member->rank ? INFINITY : (double)patience(member);
        if (!member->mpi->share(own, all, (int)bytes, timeout))
            die("a rank does not answer");
        return;
    }
    memcpy(all, own, bytes);
    if (member->rank > 0) {
        transfer(member->own_end, 0, true, all, bytes);
        transfer(member->own_end, 0, false, all, (size_t)ranks * bytes);
        return;
    }
    for (int32_t rank = 1; rank < ranks; rank++)
        transfer(member[rank].leader_end, rank, false, (char *)all + (size_t)rank * bytes, bytes);
    for (int32_t rank = 1; rank < ranks; rank++)
        transfer(member[rank].leader_end, rank, true, all, (size_t)ranks * bytes);
}

void launcher_broadcast(launcher *member, void *data, size_t bytes) {
    void *all = allocate_zeroed((size_t)member->settings.ranks, bytes);
    launcher_share(member, data, all, bytes);
    memcpy(data, all, bytes);
    free(all);
}

geodet_status launcher_connect(launcher *member, int32_t device, geodet_comm **comm) {
    const int32_t ranks = (int32_t)member->settings.ranks;
    geodet_comm_options options;
    geodet_comm_options_init(&options, sizeof options);
    options.timeout = (double)member->settings.timeout;
    if (member->settings.transport == LAUNCH_MPI)
        return geodet_comm_create_from_mpi(member->world, &options, comm);
    if (member->settings.transport == LAUNCH_NCCL) {
        geodet_nccl_id id = {{0}};
        if (member->rank == 0)
            require_ok(geodet_nccl_id_create(&id));
        launcher_broadcast(member, &id, sizeof id);
        return geodet_comm_create_nccl(&id, member->rank, ranks, device, &options, comm);
    }
    geodet_comm **comms = allocate_zeroed((size_t)ranks, sizeof(geodet_comm *));
    if (member->rank == 0)
        require_ok(geodet_comm_create_threads(ranks, &options, comms));
    launcher_broadcast(member, comms, (size_t)ranks * sizeof(geodet_comm *));
    *comm = comms[member->rank];
    free(comms);
    return GEODET_OK;
}

static const mpi_module *load_mpi(void) {
    char *path = installed_path("program/mpi.so");
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const mpi_module *mpi = module ? dlsym(module, "geodet_mpi_module") : NULL;
    if (!mpi)
        die("cannot start MPI: %s", dlerror());
    free(path);
    return mpi;
}

static void join_mpi(launcher *member) {
    int32_t ranks = 0;
    member->mpi = load_mpi();
    member->mpi->start(&member->rank, &ranks, &member->world);
    const int wanted = (int)member->settings.ranks;
    if (ranks == wanted && member->rank == 0)
        return;
    if (ranks == wanted)
        member->serve(member);
    member->mpi->stop();
    if (member->rank == 0)
        die_of_usage("--ranks is %d, but MPI has %d; run this under mpirun -n %d", wanted, ranks,
                     wanted);
    exit(EXIT_SUCCESS);
}

/* NCCL lets ranks share a GPU only if it takes them to be on different hosts. They then talk over
 * sockets, which these settings keep on loopback. */
static void pose_as_own_host(int32_t rank) {
    static const char *const settings[][2] = {
        {"NCCL_SOCKET_IFNAME", "=lo"}, {"NCCL_SOCKET_FAMILY", "AF_INET"}, {"NCCL_NET", "Socket"},
        {"NCCL_NET_PLUGIN", "none"},   {"NCCL_IB_DISABLE", "1"},          {"NCCL_RAS_ENABLE", "0"},
        {"NCCL_MNNVL_ENABLE", "0"},    {"NCCL_NVLS_ENABLE", "0"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], true);
    char host[32];
    snprintf(host, sizeof host, "rank%d", rank);
    setenv("NCCL_HOSTID", host, true);
}

static void start_process(launcher *member) {
    member->process = fork();
    if (member->process < 0)
        die("cannot start rank %d: %s", member->rank, strerror(errno));
    if (member->process > 0) {
        close(member->own_end);
        return;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int32_t back = 0; back < member->rank; back++)
        close(member[-back].leader_end);
    if (member->settings.share_gpu)
        pose_as_own_host(member->rank);
    member->serve(member);
    exit(EXIT_SUCCESS);
}

static void *run_thread(void *argument) {
    launcher *member = argument;
    member->serve(member);
    return NULL;
}

static void start_member(launcher *member) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        die("cannot start rank %d: %s", member->rank, strerror(errno));
    member->leader_end = ends[0];
    member->own_end = ends[1];
    const struct timeval limit = {.tv_sec = patience(member)};
    setsockopt(member->leader_end, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(member->leader_end, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (member->settings.transport == LAUNCH_NCCL)
        start_process(member);
    else if ((errno = pthread_create(&member->thread, NULL, run_thread, member)) != 0)
        die("cannot start rank %d: %s", member->rank, strerror(errno));
}

launcher *launcher_start(const launch_settings *settings, void (*serve)(launcher *member)) {
    launcher *members = allocate_zeroed((size_t)settings->ranks, sizeof *members);
    for (int32_t rank = 0; rank < settings->ranks; rank++)
        members[rank] = (launcher){*settings, rank, .serve = serve};
    if (settings->transport == LAUNCH_MPI) {
        join_mpi(members);
        return members;
    }
    flush_stdout();
    for (int32_t rank = 1; rank < settings->ranks; rank++)
        start_member(&members[rank]);
    if (settings->share_gpu)
        pose_as_own_host(0);
    return members;
}

static void end_member(const launcher *member) {
    int status = 0;
    if (member->settings.transport == LAUNCH_THREADS) {
        pthread_join(member->thread, NULL);
        close(member->own_end);
    } else if (waitpid(member->process, &status, 0) > 0 && status != 0) {
        die("rank %d failed as it ended", member->rank);
    }
    close(member->leader_end);
}

void launcher_stop(launcher *leader) {
    if (leader->mpi)
        leader->mpi->stop();
    for (int32_t rank = 1; !leader->mpi && rank < leader->settings.ranks; rank++)
        end_member(&leader[rank]);
    free(leader);
}
