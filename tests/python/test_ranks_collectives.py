"""geodet.ranks over gloo and NCCL. Starting ranks is slow, so each launch runs many checks."""

import contextlib
import copy
import ctypes
import gc
import itertools
import signal
import sys
import time

import pytest
import torch
import torch.distributed as dist

import geodet
import ranks
from geodet import sphere
from geodet._abi import c
from geodet.ranks import SpreadTransform, TilePlan, close, multi_root_tile_reduce, tile_reduce, wait

RANKS = 3
COMBINE = {"sum": torch.add, "mean": torch.add, "min": torch.minimum, "max": torch.maximum}


def matrix(rank, dtype=torch.float32, seed=0):
    values = torch.randn(12, 20, generator=torch.Generator().manual_seed(10 * seed + rank))
    return (values * 100).to(dtype)


def serial(tiles, op):
    total, *rest = (tile.float() if tile.element_size() == 2 else tile for tile in tiles)
    for tile in rest:
        total = COMBINE[op](total, tile)
    if op == "mean":
        total = torch.div(
            total, RANKS, rounding_mode=None if total.is_floating_point() else "trunc"
        )
    return total.to(tiles[0].dtype)


def windows(whole):
    return [whole[:5, :7], whole[3:, 8:]]


def check_values(own, rank):
    roots = [2, 0]
    for dtype in (
        torch.float32,
        torch.float64,
        torch.bfloat16,
        torch.float16,
        torch.int32,
        torch.int64,
    ):
        for op in COMBINE:
            source, out = (
                matrix(rank, dtype).to(own),
                torch.full((12, 20), 7, dtype=dtype, device=own),
            )
            expected = out.cpu().clone()
            index = roots.index(rank) if rank in roots else 0
            result = multi_root_tile_reduce(windows(source), windows(out)[index], roots, op=op)
            if rank in roots:
                everyones = [windows(matrix(other, dtype))[index] for other in range(RANKS)]
                windows(expected)[index].copy_(serial(everyones, op))
            assert torch.equal(out.cpu(), expected), (dtype, op)
            assert result.shape == (windows(out)[index].shape if rank in roots else (0, 0))

    everyones = [matrix(other) for other in range(RANKS)]
    transposed = matrix(rank).to(own).T
    tile_reduce(transposed, transposed, 1, timeout=60)
    assert torch.equal(transposed.T.cpu(), serial(everyones, "sum") if rank == 1 else matrix(rank))

    pair = dist.new_group([1, 2])
    if rank > 0:
        result = tile_reduce(matrix(rank).to(own), None, 1, pair)
        assert torch.equal(result.cpu(), matrix(1) + matrix(2) if rank == 2 else torch.empty(0, 0))


def check_gradients(own, rank):
    roots = [2, 0]
    for op in COMBINE:
        # Rounded, so that ranks tie.
        leaves = [(matrix(other) / 100).round().requires_grad_() for other in range(RANKS)]
        stacked = torch.stack(leaves)
        whole = getattr(stacked, op)(0)
        whole = whole.values if op in ("min", "max") else whole  # these pick the first of a tie
        sum(
            (root + 1) * it.square().sum() for root, it in zip(roots, windows(whole), strict=True)
        ).backward()

        source = leaves[rank].detach().to(own).requires_grad_()
        out = torch.zeros_like(windows(source)[1]) if rank == 0 else None
        result = multi_root_tile_reduce(windows(source), out, roots, op=op)
        ((rank + 1) * result.square().sum()).backward()
        torch.testing.assert_close(source.grad.cpu(), leaves[rank].grad)


def check_errors(own, rank):
    tile, out = matrix(rank).to(own), torch.zeros(12, 20, device=own)
    odd = rank == 1
    leaf = tile.clone().requires_grad_()
    with torch.inference_mode():
        frozen = torch.zeros_like(out)
    calls = {
        "disagree": lambda: tile_reduce(tile.reshape(20, 12) if odd else tile, out, 0),
        "float64": lambda: tile_reduce(tile.double() if odd else tile, out, 0),
        "root": lambda: tile_reduce(tile, out, 2 if odd else 0),
        "rank 1: a root is 3": lambda: tile_reduce(tile, out, 3 if odd else 0),
        "rank 1: op is 'prod'": lambda: tile_reduce(tile, out, 0, op="prod" if odd else "sum"),
        "rank 1: tile 0 is a str": lambda: tile_reduce("tile" if odd else tile, out, 0),
        "rank 0: out": lambda: tile_reduce(tile, out[1:], 0),
        "rank 0: out is a leaf": lambda: tile_reduce(leaf[1:], leaf[1:], 0),
        "rank 0: out is an inference": lambda: tile_reduce(leaf, frozen, 0),
        "rank 0: tiles is a Tensor": lambda: multi_root_tile_reduce(leaf[None], None, [0]),
    }
    for words, call in calls.items():
        with pytest.raises(geodet.ArgumentError, match=f"^(multi_root_)?tile_reduce: .*{words}"):
            call()
    assert not out.any()
    if own.type == "cpu":
        with pytest.raises(geodet.Error, match="fast"):
            tile_reduce(tile, out, 0, mode="fast")


def check_plan(own, rank):
    source = matrix(rank).to(own)
    plan = TilePlan([source], [1])
    for seed in (1, 2):
        result = plan([matrix(rank, seed=seed).to(own)])
        wait(timeout=60)
        if rank == 1:
            assert torch.equal(
                result.cpu(), serial([matrix(it, seed=seed) for it in range(RANKS)], "sum")
            )


def check_spread(own, rank):
    torch.manual_seed(0)
    maps = torch.randn(5, 12 * 6 * 6, dtype=torch.float64)
    keep = torch.rand(432) > 0.2
    close = {"rtol": 0, "atol": 0} if own.type == "cpu" else {"rtol": 0, "atol": 1e-12}
    for layout in ("packed", "dense"):
        options = {"lmax": 13, "mmax": 10, "layout": layout}
        transform = copy.deepcopy(SpreadTransform(6, weights="ring", **options))
        pixels, modes = transform.pixels(), transform.coefficients()
        assert sorted(torch.cat([transform.pixels(it) for it in range(RANKS)])) == list(range(432))

        whole = maps.clone().requires_grad_()
        sets = sphere.analysis(whole, mask=keep, iterations=2, weights="ring", **options)
        back = sphere.synthesis(sets, 6, **options)
        back.square().sum().backward()

        share = maps[:, pixels].to(own).requires_grad_()
        own_sets = transform.analysis(share, mask=keep[pixels].to(own), iterations=2)
        own_back = transform.synthesis(own_sets)
        own_back.square().sum().backward()
        torch.testing.assert_close(own_sets.cpu(), sets[..., modes], **close)
        torch.testing.assert_close(own_back.cpu(), back[:, pixels], **close)
        torch.testing.assert_close(share.grad.cpu(), whole.grad[:, pixels], **close)

    with pytest.raises(geodet.ArgumentError, match="rank 2: the input has shape"):
        transform.adjoint(maps.to(own) if rank == 2 else share)
    with pytest.raises(geodet.ArgumentError, match="batch"):
        transform.adjoint(share[rank:])


def check_backward_agreement(own, rank):
    transform = SpreadTransform(4, lmax=4)
    maps = torch.ones(2, len(transform.pixels()), device=own, requires_grad=True)
    tile = matrix(rank).to(own).requires_grad_()
    for call in lambda i: transform.adjoint(maps[i]).real, lambda i: tile_reduce(tile, None, 0):
        losses = [call(i).sum() for i in range(2)]
        with pytest.raises(geodet.ArgumentError, match=r"disagree.*backward pass.*backward pass"):
            losses[rank == 1].backward()
    assert maps.grad is None and tile.grad is None

    # Only the root runs the backward pass, and the others go on to their next call.
    loss = tile_reduce(tile, None, 0).sum()
    with pytest.raises(geodet.ArgumentError, match=r"^tile_reduce: .*backward pass.* on rank 0"):
        loss.backward() if rank == 0 else tile_reduce(tile, None, 0)
    number = torch.full((12, 20), rank + 7.0, device=own)
    dist.broadcast(number, 0)
    assert (number == 7).all()
    tile_reduce(tile, None, 0).sum().backward()
    assert (tile.grad == 1).all()


def check_interrupts(own, rank):
    """Ctrl-C as the library calls back into Python, at each exchange of a reduction in turn."""
    tile = torch.full((8, 8), rank + 1.0)
    for chosen in itertools.count():
        exchanges = itertools.count()

        def interrupt(frame, event, _, exchanges=exchanges, chosen=chosen):
            if event == "call" and frame.f_code.co_name == "exchange" and next(exchanges) == chosen:
                signal.raise_signal(signal.SIGINT)

        result = None
        sys.setprofile(interrupt if rank == 1 else None)
        with contextlib.suppress(KeyboardInterrupt):
            result = tile_reduce(tile, None, 0, timeout=20)
        sys.setprofile(None)
        interrupted = torch.tensor(int(next(exchanges) > chosen))
        assert (result is None) == bool(interrupted)
        assert rank != 0 or (result == RANKS * (RANKS + 1) / 2).all()
        dist.broadcast(interrupted, 1)
        if not interrupted:
            break
    assert chosen > 2 and signal.getsignal(signal.SIGINT) is signal.default_int_handler


def everything(device):
    with ranks.process_group(device, nccl=None) as own:  # PyTorch picks it, and names none
        checks = [check_values, check_gradients, check_errors, check_plan, check_spread]
        checks += [check_backward_agreement]
        if device == "cpu":
            signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
            checks += [check_interrupts]
        else:
            checks += [check_beside_ddp, check_graph, check_the_callers_nccl]
        for it in checks:
            print(it.__name__)
            it(own, dist.get_rank())
    return len(checks)


def check_beside_ddp(own, rank):
    """On a side stream behind a slow producer, while DDP reduces its gradients."""
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(20, 4).to(own))
    stream = torch.cuda.Stream()
    for seed in range(2):
        source, late = matrix(rank, seed=seed).to(own), torch.zeros(12, 20, device=own)
        model.zero_grad()
        stream.wait_stream(torch.cuda.current_stream())
        model(source).sum().backward()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(100_000_000)
            exact = tile_reduce(late.copy_(source), None, 0)
            fast = tile_reduce(late, None, 0, mode="fast")
            wait(timeout=60)
        expected = serial([matrix(it, seed=seed) for it in range(RANKS)], "sum")
        torch.testing.assert_close(
            model.module.weight.grad[0].cpu(), expected.sum(0) / RANKS, rtol=1e-4, atol=1e-3
        )
        if rank == 0:
            assert torch.equal(exact.cpu(), expected)
            torch.testing.assert_close(fast.cpu(), expected, rtol=0, atol=2e-4)


def check_graph(own, rank):
    source, out = matrix(rank).to(own), torch.zeros(5, 7, device=own)
    plan, transform = TilePlan(windows(source)[:1], [0]), SpreadTransform(4)
    share = torch.randn(len(transform.pixels()), device=own)

    def step():
        plan(windows(source)[:1], out)
        return transform.adjoint(share)

    step()
    wait(timeout=60)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        sets = step()
    for seed in (1, 2):
        source.copy_(matrix(rank, seed=seed))
        share.normal_()
        graph.replay()
        wait(timeout=60)
        expected = serial([windows(matrix(it, seed=seed))[0] for it in range(RANKS)], "sum")
        assert torch.equal(out.cpu(), expected if rank == 0 else torch.zeros(5, 7))
        assert torch.equal(sets, transform.adjoint(share))
    # NCCL would wait for the graph until the communicator's deadline.
    start = time.monotonic()
    plan = transform = None
    close()
    gc.collect()
    assert time.monotonic() - start < 30


def check_the_callers_nccl(own, rank):
    """The C interface splits the caller's communicator, which survives an abort of ours."""
    theirs = dist.group.WORLD._get_backend(own)._comm_ptr()
    ours = ctypes.c_void_p()
    c.comm_create_from_nccl(theirs, None, ours)
    with pytest.raises(geodet.ArgumentError, match="rank 0: from 0"):
        c.comm_refuse(ours, f"from {rank}".encode(), 60)
    dist.barrier(device_ids=[own.index])
    c.comm_abort(ours)
    c.comm_destroy(ours)
    total = torch.ones(1, device=own)
    dist.all_reduce(total)
    assert total.item() == RANKS


def test_collectives(device):
    assert ranks.run(everything, device, RANKS) == [9 if device == "cuda" else 7] * RANKS


def test_without_a_group():
    with pytest.raises(geodet.ArgumentError, match="init_process_group"):
        tile_reduce(torch.ones(2, 2), None, 0)
