"""One rank of a program that was written for PyTorch's tile reductions, and never names geodet."""

import functools
import sys

import pytest
import torch
import torch.distributed as dist

import ranks

assert "geodet" not in sys.modules
HELD = torch.ops.symm_mem.tile_reduce  # with no import of its module
WINDOW, OTHER = (slice(2, 7), slice(3, 12)), (slice(8, 13), slice(1, 10))


def matrix(rank, dtype, device):
    generator = torch.Generator().manual_seed(rank)
    return (torch.randn(16, 16, generator=generator) * 30**rank).to(device, dtype)


def total(dtype, device):
    terms = [matrix(rank, dtype, device).float() for rank in range(dist.get_world_size())]
    return functools.reduce(torch.add, terms).to(dtype)


def reductions(source, out, group):
    torch.ops.symm_mem.tile_reduce(source[WINDOW], out[WINDOW], 1, group)
    tiles = [source[WINDOW], source[OTHER]]
    torch.ops.symm_mem.multi_root_tile_reduce(tiles, out[OTHER], [2, 0], group, reduce_op="sum")


def read_on_one_rank(source, group, is_root):
    out = torch.zeros_like(source)
    HELD(source, out, 0, group)
    return out if is_root else source + 1


def main(device, backend):
    import torch.distributed._symmetric_memory as symm_mem

    rank, group = dist.get_rank(), dist.group.WORLD.group_name
    symm_mem.set_backend("NVSHMEM")
    compiled = torch.compile(reductions, fullgraph=True, backend=backend)
    for function, dtype in (
        (reductions, torch.float32),
        (reductions, torch.bfloat16),
        (compiled, torch.float32),
    ):
        source = symm_mem.empty(16, 16, dtype=dtype, device=device)
        out = symm_mem.empty((16, 16), dtype=dtype, device=device).fill_(7)
        source.copy_(matrix(rank, dtype, device))
        handle = symm_mem.rendezvous(source, group)
        assert (handle.rank, handle.world_size) == (rank, 3)
        handle.barrier()
        function(source, out, group)
        expected = torch.full_like(out, 7)
        target, origin = [(OTHER, OTHER), (WINDOW, WINDOW), (OTHER, WINDOW)][rank]
        expected[target] = total(dtype, device)[origin]
        assert torch.equal(out, expected) and torch.equal(source, matrix(rank, dtype, device))

    kept = torch.compile(read_on_one_rank, fullgraph=True, backend=backend)
    expected = source + 1 if rank else total(torch.float32, device)
    assert torch.equal(kept(source, group, rank == 0), expected)

    with pytest.raises(ValueError, match="a root is 3, but the group has 3 ranks"):
        HELD(source, out, 3, group)
    with pytest.raises(ValueError, match="group is 'other', expected a process group's name"):
        HELD(source, out, 0, "other")


if __name__ == "__main__":
    with ranks.process_group(sys.argv[1]) as own:
        main(own, sys.argv[2])
