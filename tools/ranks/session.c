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

static void connect_site(rank_session *session) {
    geodet_comm_destroy(session->site.comm);
    if (launcher_connect(session->member, session->site.where.device, &session->site.comm) !=
        GEODET_OK)
        die("rank %d: %s", session->site.rank, geodet_last_error());
}

/* A back end without a device's number gives each rank a GPU in turn. */
static void open_site(rank_session *session, const char *backend) {
    rank_site *site = &session->site;
    close_site(site);
    site->where = target_find(backend);
    if (site->where.device != GEODET_HOST && !strchr(backend, ':') &&
        !session->settings.share_gpu) {
        char *numbered = format_text("%s:%d", backend, site->rank % gpu_count());
        site->where = target_find(numbered);
        free(numbered);
    }
    site->reference = target_find("reference");
    target_start(&site->where, CHECK_NEVER);
    target_start(&site->reference, CHECK_NEVER);
    connect_site(session);
}

static void check_case(rank_session *session, const char *name) {
    const test_case entry = case_named(name);
    rank_finding found = {.tile = NO_TILE};
    geodet_report_init(&found.report, sizeof found.report);
    found.status = entry.family->check_rank(name, &session->site, &found);
    if (found.status != GEODET_OK)
        snprintf(found.message, sizeof found.message, "%s", geodet_last_error());
    /* The others may be waiting for this rank. What a back end lacks, it lacks on all. */
    if (found.status != GEODET_OK && found.status != GEODET_ERROR_UNSUPPORTED)
        geodet_comm_abort(session->site.comm);
    found.aborted = site_comm_info(&session->site).aborted;
    launcher_share(session->member, &found, session->findings, sizeof found);
    for (int32_t rank = 0; rank < session->site.ranks; rank++) {
        if (session->findings[rank].aborted) {
            connect_site(session);
            return;
        }
    }
}

/* All ranks carry out rank 0's order. False once it is to stop. */
static bool obey(rank_session *session, order_kind kind, const char *name) {
    order given = {.kind = kind};
    snprintf(given.name, sizeof given.name, "%s", name);
    launcher_broadcast(session->member, &given, sizeof given);
    if (given.kind == ORDER_OPEN)
        open_site(session, given.name);
    else if (given.kind == ORDER_CHECK)
        check_case(session, given.name);
    else
        close_site(&session->site);
    return given.kind != ORDER_STOP;
}

static rank_session *create(launcher *member, const launch_settings *settings) {
    rank_session *session = allocate_zeroed(1, sizeof *session);
    session->member = member;
    session->settings = *settings;
    session->site.rank = member ? launcher_rank(member) : 0;
    session->site.ranks = (int32_t)settings->ranks;
    session->findings = allocate_zeroed((size_t)settings->ranks, sizeof *session->findings);
    return session;
}

static void destroy(rank_session *session) {
    free(session->findings);
    free(session);
}

static void serve(launcher *member) {
    rank_session *session = create(member, launch_settings_of(member));
    while (obey(session, ORDER_STOP, "")) {
    }
    destroy(session);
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
