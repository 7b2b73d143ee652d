/* A rank that fails after agreeing, or never calls, gives the others an error in time. */
#include "team.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

enum { RANKS = 5, CULPRIT = 2 };

/* The culprit reduces a slice in each of many rounds, so every rank needs it to the end. */
static scenario base = {.dtype = GEODET_FLOAT64,
                        .scratch_bytes = 4096,
                        .count = 1,
                        .roots = {1},
                        .sizes = {{50, 40}},
                        .gap = 1};

static const double deadline = 0.3;
static const double lateness = 5; /* for a busy machine */

typedef enum fate { ABSENT, ABORTS, LEAVES, BAD_RUN, ABORTS_MIDWAY, STALLS, FATES } fate;

static pthread_barrier_t together;

static bool is_silent(fate it) {
    return it == ABSENT || it == STALLS;
}

static void meet_fate(void *user, double fraction) {
    member *self = user;
    const fate it = *(const fate *)self->shared;
    if (fraction < 0.3 || self->status != GEODET_OK)
        return;
    self->status = GEODET_ERROR_TRANSPORT;
    if (it == ABORTS_MIDWAY)
        geodet_comm_abort(self->comm);
    else
        pthread_barrier_wait(&together);
}

static void be_culprit(member *self, hand *it, geodet_tile_plan *plan) {
    const fate what = *(const fate *)self->shared;
    if (what == ABORTS) {
        geodet_comm_abort(self->comm);
    } else if (what == LEAVES) {
        geodet_comm_destroy(self->comm);
        self->comm = NULL;
    } else if (what == BAD_RUN) {
        it->tiles[0].array.shape[0]--;
        EXPECT_ERROR(geodet_tile_plan_run(plan, it->tiles, &it->out, &it->call),
                     GEODET_ERROR_ARGUMENT, "tiles[0] has shape [49, 40], expected [50, 40]");
        EXPECT(member_info(self).aborted);
    } else if (what == ABORTS_MIDWAY || what == STALLS) {
        it->call.progress = meet_fate;
        it->call.progress_user = self;
        EXPECT(hand_reduce(it, self->comm) == GEODET_ERROR_TRANSPORT);
    }
}

static void suffer(member *self) {
    const fate what = *(const fate *)self->shared;
    hand it;
    hand_open(&it, &base, self->rank);
    geodet_tile_plan *plan = NULL;
    if (what == BAD_RUN)
        EXPECT_OK(hand_plan(&it, self->comm, &plan));
    pthread_barrier_wait(&together);
    if (self->rank == CULPRIT) {
        be_culprit(self, &it, plan);
    } else {
        /* With no deadline, only news of the failure can end the call. */
        it.options.timeout = is_silent(what) ? deadline : INFINITY;
        const double start = test_seconds();
        member_note(self, plan ? geodet_tile_plan_run(plan, it.tiles, &it.out, &it.call)
                               : hand_reduce(&it, self->comm));
        EXPECT_AT_MOST(test_seconds() - start, deadline + lateness);
        EXPECT(self->status == GEODET_ERROR_TRANSPORT ||
               (self->status == GEODET_ERROR_TIMEOUT && test_seconds() - start >= deadline));
        EXPECT(member_info(self).aborted);
        EXPECT_ERROR(hand_reduce(&it, self->comm), GEODET_ERROR_TRANSPORT, "is aborted");
        EXPECT_ERROR(geodet_comm_wait(self->comm, NULL, -1), GEODET_ERROR_TRANSPORT, "is aborted");
        if (what == STALLS)
            pthread_barrier_wait(&together);
    }
    geodet_tile_plan_destroy(plan);
    hand_close(&it);
}

static void abort_from_outside(member *self) {
    const team *all = self->shared;
    if (self->rank == CULPRIT) {
        usleep(50000);
        geodet_comm_abort(all->members[0].comm);
        return;
    }
    hand it;
    hand_open(&it, &base, self->rank);
    EXPECT_ERROR(hand_reduce(&it, self->comm), GEODET_ERROR_TRANSPORT, "aborted");
    hand_close(&it);
}

int main(int argc, char **argv) {
    base.device = test_device(argc, argv);
    team all = team_create(RANKS, INFINITY);
    team_expect_right(&all, &base); /* a GPU's first call is slower than the deadline */
    team_run(&all, abort_from_outside, &all);
    team_destroy(&all);
    EXPECT(pthread_barrier_init(&together, NULL, RANKS) == 0);
    for (fate what = ABSENT; what < FATES; what++) {
        all = team_create(RANKS, INFINITY);
        team_run(&all, suffer, &what);
        bool timed_out = false;
        for (int rank = 0; rank < RANKS; rank++)
            timed_out |= all.members[rank].status == GEODET_ERROR_TIMEOUT;
        EXPECT(timed_out == is_silent(what));
        team_destroy(&all);

        all = team_create(RANKS, 60);
        team_expect_right(&all, &base);
        team_destroy(&all);
    }
    return 0;
}
