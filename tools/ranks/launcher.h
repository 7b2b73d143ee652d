/* Starts ranks as threads, as processes, or under mpirun, and lets them talk without the transport
 * that is being tested. */
#pragma once

#include <geodet/comm.h>

#include <stdbool.h>

typedef enum launch_transport { LAUNCH_THREADS, LAUNCH_NCCL, LAUNCH_MPI } launch_transport;

typedef struct launch_settings {
    int64_t ranks;
    launch_transport transport;
    bool share_gpu;
    int64_t timeout; /* seconds */
} launch_settings;

/* One rank's end of the launch. */
typedef struct launcher launcher;

const char *launch_transport_name(launch_transport transport);

/* Dies unless the word names one. */
launch_transport launch_transport_parse(const char *word);

/* Returns on rank 0. The other ranks run `serve`, and then end. It may fork, so it must come before
 * any use of a back end. */
launcher *launcher_start(const launch_settings *settings, void (*serve)(launcher *member));

/* On rank 0, once `serve` is about to return on the others. */
void launcher_stop(launcher *leader);

int32_t launcher_rank(const launcher *member);

const launch_settings *launch_settings_of(const launcher *member);

/* The rest are collective. They die if a rank has ended, or keeps rank 0 waiting too long. */

/* Gathers `bytes` of every rank on all. */
void launcher_share(launcher *member, const void *own, void *all, size_t bytes);

/* Gives rank 0's data to all. */
void launcher_broadcast(launcher *member, void *data, size_t bytes);

/* Makes a communicator of the transport. `device` is this rank's GPU, for NCCL. */
geodet_status launcher_connect(launcher *member, int32_t device, geodet_comm **comm);
