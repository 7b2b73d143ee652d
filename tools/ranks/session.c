#include "session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum order_kind { ORDER_OPEN, ORDER_CHECK, ORDER_STOP } order_kind;

typedef struct order {
    order_kind kind;
    char name[CASE_NAME_BYTES]; /* of a back end or a case */
} order;

struct rank_session {
    launcher *member; /* null if the transport cannot be used here */
    launch_settings settings;
    rank_site site;
    rank_finding *findings;
};

static void close_site(rank_site *site) {
    geodet_comm_destroy(site->comm);
    site->comm = NULL;
    arena *arenas[] = {&site->input, &site->mask, &site->output, &site->workspace};
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        arena_free(arenas[i]);
    if (site->where.context)
        target_stop(&site->where);
    if (site->reference.context)
        target_stop(&site->reference);
}

static void connect_site(rank_session *it) {
    geodet_comm_destroy(it->site.comm);
    if (launcher_connect(it->member, it->site.where.device, &it->site.comm) != GEODET_OK)
        die("rank %d: %s", it->site.rank, geodet_last_error());
}

/* A back end without a device's number gives each rank a GPU in turn. */
static void open_site(rank_session *it, const char *backend) {
    rank_site *site = &it->site;
    close_site(site);
    site->where = target_find(backend);
    if (site->where.device != GEODET_HOST && !strchr(backend, ':') && !it->settings.share_gpu) {
        char *numbered = format_text("%s:%d", backend, site->rank % gpu_count());
        site->where = target_find(numbered);
        free(numbered);
    }
    site->reference = target_find("reference");
    target_start(&site->where, CHECK_NEVER);
    target_start(&site->reference, CHECK_NEVER);
    connect_site(it);
}

static void check_case(rank_session *it, const char *name) {
    const test_case entry = case_named(name);
    rank_finding found = {.tile = NO_TILE};
    geodet_report_init(&found.report, sizeof found.report);
    found.status = entry.family->check_rank(name, &it->site, &found);
    if (found.status != GEODET_OK)
        snprintf(found.message, sizeof found.message, "%s", geodet_last_error());
    /* The others may be waiting for this rank. What a back end lacks, it lacks on all. */
    if (found.status != GEODET_OK && found.status != GEODET_ERROR_UNSUPPORTED)
        geodet_comm_abort(it->site.comm);
    found.aborted = site_comm_info(&it->site).aborted;
    launcher_share(it->member, &found, it->findings, sizeof found);
    for (int32_t rank = 0; rank < it->site.ranks; rank++) {
        if (it->findings[rank].aborted) {
            connect_site(it);
            return;
        }
    }
}

/* All ranks carry out rank 0's order. False once it is to stop. */
static bool obey(rank_session *it, order_kind kind, const char *name) {
    order given = {.kind = kind};
    snprintf(given.name, sizeof given.name, "%s", name);
    launcher_broadcast(it->member, &given, sizeof given);
    if (given.kind == ORDER_OPEN)
        open_site(it, given.name);
    else if (given.kind == ORDER_CHECK)
        check_case(it, given.name);
    else
        close_site(&it->site);
    return given.kind != ORDER_STOP;
}

static rank_session *create(launcher *member, const launch_settings *settings) {
    rank_session *it = allocate_zeroed(1, sizeof *it);
    it->member = member;
    it->settings = *settings;
    it->site.rank = member ? launcher_rank(member) : 0;
    it->site.ranks = (int32_t)settings->ranks;
    it->findings = allocate_zeroed((size_t)settings->ranks, sizeof *it->findings);
    return it;
}

static void destroy(rank_session *it) {
    free(it->findings);
    free(it);
}

static void serve(launcher *member) {
    rank_session *it = create(member, launch_settings_of(member));
    while (obey(it, ORDER_STOP, "")) {
    }
    destroy(it);
}

rank_session *session_start(const launch_settings *settings) {
    const char *reason = NULL;
    const bool lacks_mpi =
        settings->transport == LAUNCH_MPI && !transport_is_usable("mpi", &reason);
    return create(lacks_mpi ? NULL : launcher_start(settings, serve), settings);
}

void session_open(rank_session *session, target *where) {
    const launch_settings *settings = &session->settings;
    const bool nccl = settings->transport == LAUNCH_NCCL;
    const int32_t gpus = nccl && !strchr(where->name, ':') ? gpu_count() : 1;
    const size_t room = sizeof where->problem;
    const char *reason = NULL;
    if (*where->problem)
        return;
    if (!transport_is_usable(launch_transport_name(settings->transport), &reason))
        snprintf(where->problem, room, "%s", reason);
    else if (nccl && where->device == GEODET_HOST)
        snprintf(where->problem, room, "NCCL needs a back end that runs on GPUs");
    else if (nccl && !settings->share_gpu && gpus < settings->ranks)
        snprintf(where->problem, room,
                 "NCCL needs a GPU for each of %d ranks, and has %d; --share-gpu puts all on one",
                 (int)settings->ranks, gpus);
    else
        obey(session, ORDER_OPEN, where->name);
}

const rank_finding *session_check(rank_session *session, const test_case *entry) {
    obey(session, ORDER_CHECK, entry->name);
    return session->findings;
}

void session_stop(rank_session *session) {
    if (session->member) {
        obey(session, ORDER_STOP, "");
        launcher_stop(session->member);
    }
    destroy(session);
}
