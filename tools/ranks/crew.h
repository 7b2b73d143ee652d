/* Starts ranks as threads, as processes, or under mpirun, and lets them talk without the transport
 * that is being tested. */
#ifndef GEODET_TOOLS_CREW_H
#define GEODET_TOOLS_CREW_H

#include <geodet/comm.h>

#include <stdbool.h>

typedef enum crew_transport { CREW_THREADS, CREW_NCCL, CREW_MPI } crew_transport;

typedef struct crew_settings {
    int64_t ranks;
    crew_transport transport;
    bool share_gpu;
    int64_t timeout; /* seconds */
} crew_settings;

/* One rank's view of the crew. */
typedef struct crew crew;

const char *crew_transport_name(crew_transport transport);

/* Dies unless the word names one. */
crew_transport crew_transport_parse(const char *word);

/* Returns on rank 0. The other ranks run `serve`, and then end. It may fork, so it must come before
 * any use of a back end. */
crew *crew_start(const crew_settings *settings, void (*serve)(crew *member));

/* On rank 0, once `serve` is about to return on the others. */
void crew_stop(crew *leader);

int32_t crew_rank(const crew *member);

const crew_settings *crew_settings_of(const crew *member);

/* The rest are collective. They die if a rank has ended, or keeps rank 0 waiting too long. */

/* Gathers `bytes` of every rank on all. */
void crew_share(crew *member, const void *own, void *all, size_t bytes);

/* Gives rank 0's data to all. */
void crew_broadcast(crew *member, void *data, size_t bytes);

/* Makes a communicator of the transport. `device` is this rank's GPU, for NCCL. */
geodet_status crew_connect(crew *member, int32_t device, geodet_comm **comm);

#endif
