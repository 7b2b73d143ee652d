"""Checks a tile reduction on a torch.distributed group. PyTorch is imported only when it runs."""

import dataclasses
from collections.abc import Callable
from typing import Any, Literal

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import HOST
from geodet._checks import choose
from geodet._ops.call import descriptor
from geodet._ops.framework import Array
from geodet.testing import _cases, _judge

_DTYPES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "i32": "int32",
    "i64": "int64",
}


def _packed(tensor: Array) -> c.Array:
    dtype = str(tensor.dtype).removeprefix("torch.")
    return descriptor(tensor.data_ptr(), dtype, HOST, tensor.shape)


def _packed_tile(tensor: Array) -> c.Tile:
    return c.Tile(_packed(tensor), tensor.shape[1])


class _Trial:
    """One rank's part in a case. Its tensors are on the host."""

    def __init__(self, case: str, rank: int, ranks: int) -> None:
        import torch

        parts = _cases.parse(_cases.TILES, case, "ranks/tile/sum/f32/128x128/all/in2048")
        self.case, self.rank, self.ranks = case, rank, ranks
        self.op = parts["op"]
        self.like = torch.empty(0, dtype=getattr(torch, _DTYPES[parts["dtype"]]), device="cpu")
        self.bits = getattr(torch, f"int{8 * self.like.element_size()}")
        self.shape = (int(parts["rows"]), int(parts["columns"]))
        self.side = int(parts["matrix"] or 0)
        self.margin = 0 if self.side else 1
        fills = {"rankfill": _judge.RANK, "special": _judge.SPECIAL}
        self.fill = fills.get(parts["fill"], _judge.SEEDED)
        self.roots = {
            "all": list(range(ranks)),
            "half": list(range(max(ranks // 2, 1))),
            "reversed": list(reversed(range(ranks))),
            "first": [0],
            "last": [ranks - 1],
        }[parts["roots"]]
        self.own = self.roots.index(rank) if rank in self.roots else None

    def window(self, tile: int) -> tuple[slice, slice]:
        """As in PyTorch's test, two tiles side by side."""
        rows, columns = self.shape
        top, left = self.margin + tile // 2 * rows, self.margin + tile % 2 * columns
        return slice(top, top + rows), slice(left, left + columns)

    def filled(self, shape: tuple[int, ...], how: int, name: str = "", rank: int = 0) -> Array:
        tensor = self.like.new_empty(shape)
        _judge.fill(_packed(tensor), how, name, rank)
        return tensor

    def tile(self, index: int, rank: int) -> Array:
        return self.filled(self.shape, self.fill, f"{self.case}#{index}", rank)

    def matrix(self, margins: int, how: int, rank: int = 0) -> Array:
        rows = (len(self.roots) + 1) // 2 * self.shape[0] + 2 * self.margin
        columns = 2 * self.shape[1] + margins * self.margin
        row = self.filled((1, max(columns, self.side)), how, rank=rank)
        return row.repeat(max(rows, self.side), 1)

    def matrices(self, run: int) -> tuple[Array, Array]:
        """PyTorch's fills are for the first run. Poison then tells unwritten from wrong."""
        if self.fill == _judge.RANK and run == 0:
            return self.matrix(2, _judge.RANK, self.rank), self.matrix(5, _judge.RANK)
        source = self.matrix(2, _judge.POISONS[1 - run])
        for index in range(len(self.roots)):
            source[self.window(index)] = self.tile(index, self.rank)
        return source, self.matrix(5, _judge.POISONS[run])

    def judge(self, outputs: list[Array], mode: int) -> _judge.Report:
        if self.own is None:
            return _judge.Report(self.case)
        terms = self.like.new_empty((self.ranks, *self.shape))
        for rank in range(self.ranks):
            terms[rank] = self.tile(self.own, rank)
        expected = self.like.new_empty(self.shape)
        tiles = (c.Tile * self.ranks)(*map(_packed_tile, terms))
        reduction = c.REDUCTION[self.op]
        context = context_for("reference")
        c.tile_combine(context, tiles, self.ranks, _packed_tile(expected), reduction, None)
        rows, columns = window = self.window(self.own)
        runs = [matrix[window].contiguous() for matrix in outputs]
        report = _judge.compare(
            self.case,
            self.shape,
            _packed(expected),
            [_packed(run) for run in runs],
            terms=_packed(terms),
            reduction=reduction,
            mode=mode,
        )

        def in_matrix(at: tuple[int, ...] | None) -> tuple[int, ...] | None:
            return at and (at[0] + rows.start, at[1] + columns.start)

        return dataclasses.replace(
            report,
            largest_absolute_at=in_matrix(report.largest_absolute_at),
            largest_relative_at=in_matrix(report.largest_relative_at),
        )


def check_collective(
    collective: Callable[..., object],
    case: str,
    group: Any = None,
    *,
    device: Any = "cpu",
    mode: Literal["exact", "fast"] = "exact",
    empty: Callable[..., Array] | None = None,
) -> _judge.Report:
    """Runs your tile reduction twice on a case, and checks its result. Call it on every rank.

    All ranks return the same `Report`, or raise the same `CheckError`. If one rank raises something
    else, the others raise a `TransportError` that quotes it.

    Args:
        collective: It is called as `collective(tiles, out, roots)`. A reduction other than the sum
            comes as the keyword `op`.
        case: A name from `cases`.
        group: A `torch.distributed` group. By default it is the whole world.
        device: Where the tiles are made.
        mode: "exact" demands the bits of rank order, and "fast" allows any order of summation.
        empty: Allocates the matrices in place of `torch.empty`, for a collective that needs
            symmetric memory. PyTorch's own `tile_reduce` does, and has not been run through this
            check for lack of hardware with SHARP.
    """
    __tracebackhide__ = True
    import torch
    import torch.distributed as dist

    from geodet.testing._lockstep import lockstep

    def synchronize() -> None:
        if torch.device(device).type == "cuda":
            torch.cuda.synchronize(device)

    with lockstep(group):
        mode_code = choose("mode", mode, c.MODE)
        trial = _Trial(case, dist.get_rank(group), dist.get_world_size(group))

    # Each block ends in a barrier, which a collective that reaches into other ranks' memory needs.
    outputs, strays, input_changed = [], 0, False
    for run in range(len(_judge.POISONS)):
        with lockstep(group):
            before = trial.matrices(run)
            source, out = (
                (empty or torch.empty)(*matrix.shape, dtype=matrix.dtype, device=device).copy_(
                    matrix
                )
                for matrix in before
            )
            tiles = [source[trial.window(index)] for index in range(len(trial.roots))]
            keywords = {} if trial.op == "sum" else {"op": trial.op}
            synchronize()
        with lockstep(group, communicates=True):
            collective(tiles, out[trial.window(trial.own or 0)], list(trial.roots), **keywords)
        with lockstep(group):  # only now is it sure that no kernel waits for a rank that raised
            synchronize()
        with lockstep(group):
            outputs.append(out.to("cpu", copy=True))
            input_changed |= not torch.equal(
                source.cpu().view(trial.bits), before[0].view(trial.bits)
            )
            written = outputs[-1].view(trial.bits) != before[1].view(trial.bits)
            if trial.own is not None:
                written[trial.window(trial.own)] = False
            strays = max(strays, int(written.count_nonzero()))

    with lockstep(group):
        report = _judge.with_trespass(trial.judge(outputs, mode_code), strays, input_changed)
    own = dataclasses.replace(report, elements=outputs[0].numel(), rank=trial.rank, tile=trial.own)
    reports: list[Any] = [None] * trial.ranks
    dist.all_gather_object(reports, own, group)
    return _judge.passed(max(reports, key=lambda found: _judge.VERDICTS.index(found.verdict)))
