"""Tile reductions, and their gradients."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._errors import ArgumentError
from geodet._frameworks.torch_private import base_of
from geodet.ranks._communicators import Communicator, Group, communicator_for, resolve
from geodet.ranks._tile_arguments import (
    Arguments,
    Mode,
    Reduction,
    first_tile,
    own_timeout,
    pack_options,
)


def _run(
    on: Communicator,
    tiles: Sequence[Tensor],
    out: Tensor | None,
    roots: Sequence[int],
    op: str,
    mode: str,
    timeout: float | None,
) -> Tensor:
    with on.sharing_errors(own_timeout(timeout)):
        options = pack_options(op, mode, timeout)
        given = Arguments(tiles, out, roots, on)
        context = context_for(None)
    tasks = given.packed_tiles, given.packed_out, given.packed_roots, len(given.roots)
    c.multi_root_tile_reduce(context, on.handle, *tasks, options, given.call.options())
    on.calls += 1
    if timeout is not None:
        on.wait(timeout)
    return given.finish()


class _Reduce(torch.autograd.Function):
    """The backward pass sends each root's gradient to all ranks, over the group itself."""

    @staticmethod
    def forward(
        ctx: Any,
        function: str,
        group: Group,
        roots: Sequence[int],
        options: tuple[str, str, float | None],
        *tiles: Tensor,
    ) -> Tensor:
        on = communicator_for(group, tiles[0])
        result = _run(on, tiles, None, roots, *options)
        ctx.agreement = function, on.calls, own_timeout(options[2])
        ctx.call = group, tuple(roots), options[0], [tile.shape for tile in tiles]
        if options[0] in ("min", "max"):
            ctx.save_for_backward(result.clone(), *(tile.clone() for tile in tiles))
        return result

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        function, number, timeout = ctx.agreement
        on = communicator_for(ctx.call[0], gradient)
        with on.calling(function):
            on.agree_on_derivative(
                f"the backward pass of call {number}, a tile reduction,", timeout
            )
            return None, None, None, None, *_Reduce._share_gradients(ctx, gradient)

    @staticmethod
    def _share_gradients(ctx: Any, gradient: Tensor) -> list[Tensor]:
        group, roots, op, shapes = ctx.call
        rank, ranks = group.rank(), group.size()

        def from_root(own: Tensor, root: int, shape: torch.Size) -> Tensor:
            shared = (
                own.clone(memory_format=torch.contiguous_format)
                if rank == root
                else own.new_empty(shape)
            )
            dist.broadcast(shared, dist.get_global_rank(group, root), group)
            return shared

        results = []
        for i, (root, shape) in enumerate(zip(roots, shapes, strict=True)):
            share = from_root(gradient, root, shape)
            if op in ("min", "max"):
                tile = ctx.saved_tensors[1 + i]
                holds = (tile == from_root(ctx.saved_tensors[0], root, shape)) | tile.isnan()
                winner = torch.where(holds, rank, ranks).contiguous()
                dist.all_reduce(winner, dist.ReduceOp.MIN, group)
                share = torch.where(winner == rank, share, 0)
            results.append(share / ranks if op == "mean" else share)
        return results


def _expect_writable_with_gradients(out: Tensor) -> None:
    """PyTorch would refuse these only after the reduction, and only on the root."""
    base = base_of(out)
    if base.is_leaf and base.requires_grad:
        raise ArgumentError("out is a leaf that requires a gradient, or a view of one")
    if out.is_inference():
        raise ArgumentError("out is an inference tensor, but a tile requires a gradient")


def _reduce_tiles(
    function: str,
    tiles: Sequence[Tensor],
    out: Tensor | None,
    roots: Sequence[int],
    group: Group,
    options: tuple[str, str, float | None],
) -> Tensor:
    on = communicator_for(group, first_tile(tiles))
    with on.calling(function):
        tracked = (
            torch.is_grad_enabled()
            and isinstance(tiles, Sequence)
            and any(getattr(tensor, "requires_grad", False) for tensor in (*tiles, out))
        )
        if not tracked:
            return _run(on, tiles, out, roots, *options)
        with on.sharing_errors(own_timeout(options[2])):
            checked = Arguments(tiles, out, roots, on)
            if checked.out is not None:
                own = checked.tiles[checked.roots.index(on.rank)]
                given, expected = ((tuple(x.shape), x.dtype, x.device) for x in (checked.out, own))
                if given != expected:
                    raise ArgumentError(f"out is {given}, expected {expected} like its tile")
                _expect_writable_with_gradients(checked.out)
        result: Tensor = _Reduce.apply(function, resolve(group), roots, options, *tiles)
        return result if out is None or checked.out is None else out.copy_(result)


def multi_root_tile_reduce(
    tiles: Sequence[Tensor],
    out: Tensor | None,
    roots: Sequence[int],
    group: Group = None,
    *,
    op: Reduction = "sum",
    mode: Mode = "exact",
    timeout: float | None = None,
) -> Tensor:
    """Reduces `tiles[i]` of every rank into `out` on rank `roots[i]`.

    A root gets its result. Any other rank leaves `out` alone, and gets an empty tensor. To
    backpropagate, every rank must use what it got in its loss. Each root's gradient is then
    broadcast over the group. For min and max, it goes to the lowest rank that held the value.

    Args:
        tiles: This rank's tiles, which are matrices or windows of matrices.
        out: Where a root writes its result, which may be its own tile. None makes a new tensor.
        roots: The rank in the group that receives each tile. No rank may come twice.
        group: A `torch.distributed` group. By default it is the whole world.
        op: "sum", "mean", "min" or "max".
        mode: "exact", or over NCCL "fast", which lets NCCL choose the order.
        timeout: How many seconds to wait for the other ranks. If given, it waits for the GPU too.
    """
    return _reduce_tiles("multi_root_tile_reduce", tiles, out, roots, group, (op, mode, timeout))


def tile_reduce(
    tile: Tensor,
    out: Tensor | None,
    root: int,
    group: Group = None,
    *,
    op: Reduction = "sum",
    mode: Mode = "exact",
    timeout: float | None = None,
) -> Tensor:
    """Reduces one tile of every rank into `out` on one rank.

    A root gets its result. Any other rank leaves `out` alone, and gets an empty tensor. To
    backpropagate, every rank must use what it got in its loss. Each root's gradient is then
    broadcast over the group. For min and max, it goes to the lowest rank that held the value.

    Args:
        tile: This rank's tile, which is a matrix or a window of one.
        out: Where a root writes its result, which may be its own tile. None makes a new tensor.
        root: The rank in the group that receives the result.
        group: A `torch.distributed` group. By default it is the whole world.
        op: "sum", "mean", "min" or "max".
        mode: "exact", or over NCCL "fast", which lets NCCL choose the order.
        timeout: How many seconds to wait for the other ranks. If given, it waits for the GPU too.
    """
    return _reduce_tiles("tile_reduce", [tile], out, [root], group, (op, mode, timeout))
