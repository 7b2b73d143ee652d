"""PyTorch's tile reductions under `geodet run`, and as geodet.compat.symm_mem."""

import json
import subprocess
from pathlib import Path

import pytest
import torch
import torch.distributed as dist

import ranks
import small_programs
from geodet import UnsupportedError
from geodet.compat import symm_mem
from geodet.compat._adapters._symmetric_memory import Place, nvshmem_connects


def test_unchanged_program(device, tmp_path):
    def start(command, env, **options):
        prefix = [small_programs.program(), "run", "--report", tmp_path / env["RANK"]]
        return subprocess.Popen([*prefix, *command], env=env, **options)

    script = Path(__file__).with_name("symm_mem_program.py")
    # Inductor takes most of a minute to build C++ on three ranks.
    backend = "inductor" if device == "cuda" else "aot_eager"
    ranks.launch([script, device, backend], device, 3, start=start)
    for rank in "012":
        report = json.loads((tmp_path / rank).read_text())
        assert (report["symm_mem.tile_reduce"], report["symm_mem.multi_root_tile_reduce"]) == (4, 3)


def by_import(device):
    with ranks.process_group(device) as own:
        symm_mem.set_backend("NVSHMEM")
        tile = symm_mem.empty(2, 3, dtype=torch.int32, device=own).fill_(dist.get_rank() + 2)
        handle = symm_mem.rendezvous(tile, dist.group.WORLD)
        with pytest.raises(UnsupportedError, match="buffer_ptrs needs symmetric memory"):
            _ = handle.buffer_ptrs
        first, second = torch.zeros_like(tile), torch.zeros_like(tile)
        group = dist.group.WORLD.group_name
        symm_mem.tile_reduce(tile, first, 1, group)
        symm_mem.multi_root_tile_reduce([tile, -tile], second, [1, 0], group, "max")
        return first.unique().tolist(), second.unique().tolist()


def test_changed_import(device):
    assert ranks.run(by_import, device) == [([0], [-2]), ([5], [3])]


@pytest.mark.parametrize("name", ["tile_reduce", "multi_root_tile_reduce"])
def test_schemas_are_pytorchs(name):
    theirs = getattr(torch.ops.symm_mem, name, None) or pytest.skip("this PyTorch lacks it")
    ours = getattr(torch.ops.geodet_symm_mem, name)
    assert str(ours.default._schema) == f"geodet_{theirs.default._schema}"


@pytest.mark.parametrize(
    ("hosts", "gpus", "peers", "rdma", "connects"),
    [
        ("aa", "01", True, False, True),
        ("ab", "01", True, True, True),
        ("a", "0", True, True, False),
        ("aa", "00", True, True, False),
        ("aa", "01", False, False, False),
        ("ab", "01", True, False, False),
    ],
)
def test_where_nvshmem_keeps_the_memory(hosts, gpus, peers, rdma, connects):
    places = [Place(host, gpu, peers, rdma) for host, gpu in zip(hosts, gpus, strict=True)]
    assert nvshmem_connects(places) == connects
