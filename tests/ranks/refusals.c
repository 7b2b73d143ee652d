/* A mistake on one rank is the same error on all. Nothing is written, and the next call works. */
#include "team.h"

#include <math.h>
#include <string.h>

enum { RANKS = 5, CULPRIT = 3 };

static scenario base = {.dtype = GEODET_FLOAT32,
                        .count = 2,
                        .roots = {CULPRIT, 0},
                        .sizes = {{4, 6}, {4, 6}},
                        .gap = 2};

#define MISTAKES(X)                                                                                \
    X(it->tiles[1].array.shape[0] = 6;                                                             \
      it->tiles[1].array.shape[1] = it->tiles[1].row_stride = 4,                                   \
      "the ranks disagree: the number of rows of tiles[1] is 4 on rank 0, but 6 on rank 3")        \
    X(it->tiles[1].array.shape[1] = 5, "columns of tiles[1] is 6 on rank 0, but 5 on rank 3")      \
    X(it->tiles[0].array.dtype = it->tiles[1].array.dtype = it->out.array.dtype = GEODET_INT32,    \
      "dtype is float32 on rank 0, but int32 on rank 3")                                           \
    X(it->roots[1] = 1, "roots[1] is 0 on rank 0, but 1 on rank 3")                                \
    X(it->count = 1, "count is 2 on rank 0, but 1 on rank 3")                                      \
    X(it->options.reduction = GEODET_REDUCTION_MAX, "reduction is sum on rank 0, but max on")      \
    X(it->options.scratch_bytes = 999, "scratch_bytes is 67108864 on rank 0, but 999 on rank 3")   \
    X(it->call.report = &it->report, "the call is not checked on rank 0, but checked on rank 3")   \
    X(it->roots[1] = RANKS, "rank 3: roots[1] is 5, expected 0 to 4")                              \
    X(it->roots[1] = -1, "rank 3: roots[1] is -1")                                                 \
    X(it->roots[1] = CULPRIT, "rank 3: roots[1] is 3, as roots[0] is")                             \
    X(it->count = RANKS + 1, "rank 3: count is 6")                                                 \
    X(it->count = -1, "rank 3: count is -1")                                                       \
    X(it->context = NULL, "rank 3: context is null")                                               \
    X(it->tiles[1].array.data = NULL, "rank 3: tiles[1] has null data")                            \
    X(it->tiles[1].array.data = (char *)it->tiles[1].array.data + 1, "aligned to 4 bytes")         \
    X(it->tiles[1].array.ndim = 1, "rank 3: tiles[1] has ndim 1, expected 2")                      \
    X(it->tiles[1].array.shape[0] = -4, "no negative length")                                      \
    X(it->tiles[1].array.dtype = GEODET_INT32, "tiles[1] has dtype int32, expected float32")       \
    X(it->tiles[0].array.dtype = GEODET_COMPLEX64, "expected a real or integer one")               \
    X(it->tiles[1].array.device = 7, "rank 3: tiles[1] is on cuda:7")                              \
    X(it->tiles[0].row_stride = 5, "rank 3: tiles[0] has row_stride 5, expected at least 6")       \
    X(it->tiles[0].row_stride = INT64_MAX / 8, "overflow 64 bits")                                 \
    X(it->out.array.shape[1] = 5, "rank 3: out has shape [4, 5], expected [4, 6]")                 \
    X(it->out.array.dtype = GEODET_INT32, "rank 3: out has dtype int32")                           \
    X(it->out = it->tiles[1], "rank 3: out overlaps tiles[1]")                                     \
    X(it->out = it->tiles[0]; it->out.row_stride--, "without being that very tile")                \
    X(it->out = it->tiles[1] = it->tiles[0], "rank 3: out overlaps tiles[1]")                      \
    X(it->options.reduction = (geodet_reduction)4, "rank 3: reduction is 4")                       \
    X(it->options.mode = (geodet_mode)2, "rank 3: mode is 2")                                      \
    X(it->options.timeout = NAN, "rank 3: timeout is nan")                                         \
    X(it->options.scratch_bytes = -1, "rank 3: scratch_bytes is -1")                               \
    X(it->options.size = 0, "rank 3: options->size is 0")                                          \
    X(it->call.size = 3, "rank 3: call->size is 3")                                                \
    X(it->call.workspace = it->tiles[1].array.data;                                                \
      it->call.workspace_bytes = 4, "rank 3: workspace overlaps tiles[1]")                         \
    X(it->call.workspace = it->inputs[1].whole.data;                                               \
      it->call.workspace_bytes = 4, "rank 3: workspace has 4 bytes, expected at least")

#define WORDS(change, words) words,
static const char *const messages[] = {MISTAKES(WORDS)};

static void make_mistake(hand *it, int which) {
#define APPLY(change, words)                                                                       \
    if (which-- == 0) {                                                                            \
        change;                                                                                    \
        return;                                                                                    \
    }
    MISTAKES(APPLY)
}

static void err(member *self) {
    hand it;
    hand_open(&it, &base, self->rank);
    hand wrong = it;
    if (self->rank == CULPRIT)
        make_mistake(&wrong, *(const int *)self->shared);
    member_note(self, hand_reduce(&wrong, self->comm));
    hand_expect(&it, 0);
    hand_close(&it);
}

static void omit_output(member *self) {
    hand it;
    hand_open(&it, &base, self->rank);
    member_note(self, geodet_tile_reduce(it.context, self->comm, it.tiles, NULL, 2, NULL, NULL));
    hand_close(&it);
}

static void ask_for_fast_mode(member *self) {
    hand it;
    hand_open(&it, &base, self->rank);
    it.options.mode = self->rank >= 2 ? GEODET_MODE_FAST : GEODET_MODE_EXACT;
    member_note(self, hand_reduce(&it, self->comm));
    hand_expect(&it, 0);
    hand_close(&it);
}

static void plan_differently(member *self) {
    hand it;
    hand_open(&it, &base, self->rank);
    geodet_tile_plan *plan = NULL;
    if (self->rank == 0 && self->shared)
        member_note(self, hand_plan(&it, self->comm, NULL));
    it.roots[1] = self->rank == 4;
    if (self->rank != 0 || !self->shared)
        member_note(self, hand_plan(&it, self->comm, &plan));
    EXPECT(!plan);
    hand_close(&it);
}

static void call_something_else(member *self) {
    hand it;
    hand_open(&it, &base, self->rank);
    geodet_tile_plan *plan = NULL;
    EXPECT_ERROR(self->rank == 1 ? hand_plan(&it, self->comm, &plan) : hand_reduce(&it, self->comm),
                 GEODET_ERROR_ARGUMENT,
                 "the operation is geodet_multi_root_tile_reduce on rank 0, but "
                 "geodet_tile_plan_create on rank 1");
    hand_close(&it);
}

/* The difference lies past the first batch of terms that the ranks compare. */
static void differ_in_the_last_of_many(member *self) {
    enum { MANY = 40 };
    geodet_tile tiles[MANY];
    int32_t roots[MANY];
    for (int32_t i = 0; i < MANY; i++) {
        tiles[i] = (geodet_tile){{NULL, GEODET_INT64, GEODET_HOST, 2, {2, 2}}, 2};
        roots[i] = i;
    }
    tiles[MANY - 1].array.shape[1] += self->rank == 37;
    geodet_context *context = test_named_context("auto");
    geodet_tile_plan *plan = NULL;
    member_note(
        self, geodet_tile_plan_create(context, self->comm, tiles, roots, MANY, NULL, NULL, &plan));
    geodet_context_destroy(context);
}

static void bad_communicators(void) {
    geodet_comm *comm = NULL;
    const char *version = NULL;
    const geodet_comm_options negative = {sizeof negative, -2};
    geodet_transport transport;
    geodet_transport_init(&transport, sizeof transport);
    const geodet_status bad = GEODET_ERROR_ARGUMENT;
    EXPECT_ERROR(geodet_comm_create_threads(0, NULL, &comm), bad, "ranks is 0");
    EXPECT_ERROR(geodet_comm_create_threads(1, &negative, &comm), bad, "timeout is -2");
    EXPECT_ERROR(geodet_comm_create(&transport, NULL, &comm), bad, "exchange is null");
    EXPECT_ERROR(geodet_comm_create_nccl(&(geodet_nccl_id){""}, 2, 2, 0, NULL, &comm), bad,
                 "rank is 2, expected 0 to 1");
    EXPECT_ERROR(geodet_comm_create_from_nccl(NULL, NULL, &comm), bad, "nccl_comm is null");
    EXPECT_ERROR(geodet_tile_reduce(NULL, NULL, NULL, NULL, 0, NULL, NULL), bad, "comm is null");
    EXPECT_ERROR(geodet_transport_describe("../cuda", &version), GEODET_ERROR_BACKEND,
                 "the choices are nccl, mpi");
    EXPECT(!comm);
}

static void name_steps(member *self) {
    EXPECT_OK(geodet_comm_agree(self->comm, "step 1", -1));
    member_note(self,
                geodet_comm_agree(self->comm, self->rank == CULPRIT ? self->shared : "step 2", -1));
}

int main(int argc, char **argv) {
    base.device = test_device(argc, argv);
    team all = team_create(RANKS, 60);
    for (int i = 0; i < (int)(sizeof messages / sizeof *messages); i++) {
        team_run(&all, err, &i);
        team_expect_same(&all, GEODET_ERROR_ARGUMENT, messages[i]);
    }
    team_run(&all, omit_output, NULL);
    team_expect_same(&all, GEODET_ERROR_ARGUMENT, "geodet_tile_reduce: rank 2: out is null");
    team_run(&all, ask_for_fast_mode, NULL);
    team_expect_same(&all, GEODET_ERROR_UNSUPPORTED, "rank 2: mode is fast, but this transport");
    team_run(&all, plan_differently, NULL);
    team_expect_same(&all, GEODET_ERROR_ARGUMENT, "roots[1] is 0 on rank 0, but 1 on rank 4");
    team_run(&all, plan_differently, &all);
    team_expect_same(&all, GEODET_ERROR_ARGUMENT, "rank 0: plan is null");
    team_run(&all, name_steps, "step 3");
    team_expect_same(&all, GEODET_ERROR_ARGUMENT, "is step 2 on rank 0, but step 3 on rank 3");
    team_run(&all, name_steps, NULL);
    team_expect_same(&all, GEODET_ERROR_ARGUMENT, "rank 3: step is null");
    team_run(&all, call_something_else, NULL);
    EXPECT(member_info(&all.members[0]).bytes_sent == 0);
    team_expect_right(&all, &base);
    team_destroy(&all);

    all = team_create(41, 60);
    team_run(&all, differ_in_the_last_of_many, NULL);
    team_expect_same(&all, GEODET_ERROR_ARGUMENT, "tiles[39] is 2 on rank 0, but 3 on rank 37");
    team_destroy(&all);
    bad_communicators();
    return 0;
}
