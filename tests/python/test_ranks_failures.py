"""A rank that is stopped or gone gives the others an error in time, and a new group then works."""

import os
import signal
import time

import pytest
import torch
import torch.distributed as dist

import geodet
import geodet.ranks
import ranks

TIMEOUT = 2
ABORTING = 6  # NCCL's abort is given five seconds


def total(own, group=None):
    tile = torch.full((64, 64), dist.get_rank() + 1.0, device=own)
    result = geodet.ranks.tile_reduce(tile, None, 0, group, timeout=60)
    return result[0, 0].item() if result.numel() else None


def expect_failure(call):
    start = time.monotonic()
    with pytest.raises(geodet.TransportError):
        call()
    assert time.monotonic() - start < TIMEOUT + ABORTING


def lose_a_rank(device):
    with ranks.process_group(device) as own:
        rank, tile = dist.get_rank(), torch.ones(64, 64, device=own)
        store = dist.distributed_c10d._get_default_store()
        first, second, survivors = dist.new_group(), dist.new_group(), dist.new_group([0, 1])
        totals = [total(own, first)]
        plan = geodet.ranks.TilePlan([tile], [0], second, timeout=TIMEOUT)
        plan([tile])
        geodet.ranks.wait(second, timeout=60)

        # Rank 1 never calls. A spread transform has no timeout but its communicator's.
        pair = dist.new_group([0, 1], backend="gloo")
        if rank < 2:
            geodet.ranks.connect(pair, timeout=TIMEOUT)
        if rank == 0:
            transform = geodet.ranks.SpreadTransform(2, pair)
            expect_failure(lambda: transform.adjoint(torch.ones(len(transform.pixels()))))
            store.set("alone", "")
        store.wait(["alone"])

        def call():
            geodet.ranks.tile_reduce(tile, None, 0, first, timeout=TIMEOUT)

        # Rank 2 is stopped before an eager call, and goes on when the others have given up.
        if rank == 2:
            store.set("stopped", str(os.getpid()))
            os.kill(os.getpid(), signal.SIGSTOP)
        expect_failure(call)
        if rank == 0:
            store.wait(["rank 1 gave up"])
            os.kill(int(store.get("stopped")), signal.SIGCONT)
        store.set(f"rank {rank} gave up", "")
        with pytest.raises(geodet.TransportError, match="aborted"):
            call()
        store.wait(["rank 2 gave up"])
        if device == "cuda":
            geodet.ranks.close(first)
        totals.append(total(own, first if device == "cuda" else None))

        # Then it vanishes between a plan's agreement and its exchange.
        store.set(f"rank {rank} is ready", "")
        store.wait([f"rank {other} is ready" for other in range(3)])
        if rank == 2:
            ranks.vanish(totals)
        expect_failure(lambda: (plan([tile]), geodet.ranks.wait(second, timeout=TIMEOUT)))
        totals.append(total(own, survivors))
        store.set(f"rank {rank} is done", "")
        store.wait(["rank 0 is done", "rank 1 is done"])
        ranks.vanish(totals)  # PyTorch's own groups could not end cleanly


def test_losing_a_rank(device):
    assert ranks.run(lose_a_rank, device, 3) == [[6, 6, 3], [None] * 3, [None] * 2]
