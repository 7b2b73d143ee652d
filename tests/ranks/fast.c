/* The fast mode, over a transport that reduces in another order. */
#include "mailbox.h"
#include "team.h"

#include <stdatomic.h>
#include <string.h>

enum { RANKS = 5 };

static atomic_bool order_showed;

static void stay_within_bound(member *self) {
    hand it;
    hand_open(&it, self->shared, self->rank);
    EXPECT_OK(hand_reduce(&it, self->comm));
    EXPECT(it.report.verdict == GEODET_VERDICT_PASS && (it.report.elements > 0) == (it.own >= 0));
    if (it.report.largest_absolute > 0)
        order_showed = true;
    hand_close(&it);
}

static void disagree_on_mode(member *self) {
    hand it;
    hand_open(&it, self->shared, self->rank);
    it.options.mode = self->rank == 1 ? GEODET_MODE_EXACT : GEODET_MODE_FAST;
    member_note(self, hand_reduce(&it, self->comm));
    hand_expect(&it, 0);
    hand_close(&it);
}

static void try_all(int32_t link_device, int32_t device) {
    team all = team_create_empty(RANKS);
    for (int32_t rank = 0; rank < RANKS; rank++)
        EXPECT_OK(geodet_comm_create_from_mpi(mailbox_handle(rank, RANKS, link_device), NULL,
                                              &all.members[rank].comm));
    EXPECT(member_info(&all.members[0]).has_fast_mode);
    scenario what = {.device = device,
                     .mode = GEODET_MODE_FAST,
                     .count = 2,
                     .roots = {4, 1},
                     .sizes = {{9, 37}, {3, 8}}};
    for (int i = 0; i < 4 * DTYPES; i++) {
        what.dtype = all_dtypes[i / 4];
        what.reduction = (geodet_reduction)(i % 4);
        what.gap = what.out_gap = (i + i / 4) % 2;
        what.in_place = i % 3 == 0;
        what.planned = i % 5 == 0;
        what.scratch_bytes = i % 7 < 3 ? 1024 : 0;
        /* Small whole numbers add up the same in any order. */
        const bool rounds = what.reduction <= GEODET_REDUCTION_MEAN && what.dtype < GEODET_INT32;
        what.fill = rounds ? GEODET_FILL_RANK : GEODET_FILL_SPECIAL;
        what.checked = false;
        const int64_t sent = member_info(&all.members[0]).bytes_sent;
        team_expect_right(&all, &what);
        what.fill = GEODET_FILL_SEEDED;
        what.checked = true;
        team_run(&all, stay_within_bound, &what);
        /* Only an integer mean, whose sum the transport would wrap, goes by messages. */
        EXPECT((member_info(&all.members[0]).bytes_sent > sent) ==
               (what.reduction == GEODET_REDUCTION_MEAN && what.dtype >= GEODET_INT32));
    }
    team_run(&all, disagree_on_mode, &what);
    team_expect_same(&all, GEODET_ERROR_ARGUMENT, "mode is fast on rank 0, but exact on rank 1");
    team_destroy(&all);
}

int main(void) {
    const char *version = NULL;
    EXPECT_OK(geodet_transport_describe("mpi", &version));
    EXPECT(strcmp(version, "backwards") == 0);
    for (int32_t link_device = GEODET_HOST; link_device <= 0; link_device++)
        for (int32_t device = GEODET_HOST; device <= 0; device++)
            try_all(link_device, device);
    EXPECT(order_showed);
    return 0;
}
