"""PointBatch, and a Point Transformer under DataParallel and DistributedDataParallel."""

import itertools
import pickle
import re
from pathlib import Path

import pytest
import torch
from torch.nn.parallel import DistributedDataParallel
from torch.testing import assert_close

import geodet
import ranks
import train_points
from geodet.compat import point_transformer
from geodet.torch import DataParallel, PointBatch
from point_model import PointTransformer

gpu = pytest.mark.gpu


def two_replicas():
    return [0, 1] if torch.cuda.device_count() > 1 else [0, 0]


def batch_of(*sizes):
    rows = torch.arange(sum(sizes))
    return PointBatch(torch.rand(len(rows), 3), [0, *itertools.accumulate(sizes)], rows=rows)


def test_scatter_cuts_between_clouds():
    batch = PointBatch.from_ends(torch.rand(6, 3), torch.tensor([4, 6]), rows=torch.arange(6))
    parallel = DataParallel(torch.nn.Identity())
    parallel.dim = 0  # PyTorch sets none without a GPU
    inputs, options = parallel.scatter(
        ([batch],), {"kind": torch.tensor([7, 9]), "k": 3}, ["cpu"] * 3
    )
    parts = [it[0][0] for it in inputs]
    assert [(len(it.points), it.ends.tolist()) for it in parts] == [(4, [4]), (2, [2])]
    assert [(it["kind"].tolist(), it["k"]) for it in options] == [([7], 3), ([9], 3)]
    assert_close(parallel.gather(parts, -1).points, batch.points)
    with pytest.raises(geodet.ArgumentError, match="length 6, but the batch has 2 clouds"):
        parallel.scatter((batch, batch.rows), {}, ["cpu"] * 2)


def test_every_split_keeps_the_clouds_and_leaves_no_part_idle():
    for sizes in itertools.product([0, 1, 9], repeat=4):
        batch = batch_of(*sizes)
        for count in (1, 2, 3, 5):
            parts = batch.split(count)
            assert len(parts) == max(min(count, 4 - sizes.count(0)), 1)
            assert all(len(it.points) for it in parts) or not any(sizes)
            joined = PointBatch.cat(parts)
            assert_close((joined.offsets, joined.rows), (batch.offsets, batch.rows))
    assert batch_of(10, 1, 1, 4, 3).cuts(2) == [0, 1, 5]
    assert batch_of(1, 1, 4, 3, 10).cuts(2) == [0, 4, 5]


def test_a_batch_travels_and_refuses_what_does_not_fit():
    batch = batch_of(2, 3)
    loader = torch.utils.data.DataLoader([batch, batch], 2, collate_fn=PointBatch.cat)
    [loaded] = pickle.loads(pickle.dumps(list(loader)))
    assert loaded.offsets.tolist() == [0, 2, 5, 7, 10]
    assert batch.replace(rows=-batch.rows).rows.tolist() == [0, -1, -2, -3, -4]
    calls = {
        "ends at 4, but points has 5 rows": lambda: PointBatch(batch.points, [0, 4]),
        "falls from 3 to 2": lambda: PointBatch(batch.points, [0, 3, 2, 5]),
        "use from_ends": lambda: PointBatch(batch.points, [2, 5]),
        r"labels has shape \(2,\)": lambda: batch.replace(labels=torch.ones(2)),
        "cannot be called 'ends'": lambda: batch.replace(ends=batch.rows),
        "expected one set": lambda: PointBatch.cat([batch, PointBatch(batch.points)]),
        "rise from 0 to 2": lambda: batch.split([0, 3]),
    }
    for words, call in calls.items():
        with pytest.raises(geodet.ArgumentError, match=words):
            call()
    with pytest.raises(AttributeError, match="use replace"):
        batch.rows = batch.rows


def gradients(wrap, device):
    torch.manual_seed(0)
    model = PointTransformer().double().to(device)
    [batch] = train_points.make_batches(1)
    batch = batch.replace(points=batch.points.double(), colours=batch.colours.double())
    train_points.backpropagate(wrap(model), batch, torch.device(device))
    return {name: it.grad.cpu() for name, it in model.named_parameters()}


def assert_of_one_process(found):
    expected = gradients(lambda model: model, "cpu")
    assert_close(found, expected, rtol=1e-9, atol=1e-12)
    assert expected["embed.0.weight"].abs().max() > 1e-4


def gradients_under_ddp(device):
    with ranks.process_group(device) as own:
        return gradients(DistributedDataParallel, own)


def test_ddp_equals_one_process(device):
    for found in ranks.run(gradients_under_ddp, device):
        assert_of_one_process(found)


@gpu
def test_data_parallel_equals_one_process():
    clouds = []

    def wrap(model):
        model.register_forward_pre_hook(lambda _, inputs: clouds.append(len(inputs[0])))
        return DataParallel(model, two_replicas())

    assert_of_one_process(gradients(wrap, "cuda"))
    assert clouds == [2, 2]


class Grouper(torch.nn.Module):
    def forward(self, xyz, offset=None):
        if isinstance(xyz, PointBatch):
            xyz, offset = xyz.points, xyz.ends
        return point_transformer.queryandgroup(2, xyz, xyz, xyz, None, offset, offset)


@gpu
def test_plain_data_parallel_names_the_cure_and_the_cure_works():
    xyz, offset = torch.rand(6, 3, device="cuda"), torch.tensor([4, 6], device="cuda").int()
    with pytest.raises(geodet.ArgumentError, match=r"ends at 4, but points has 3 rows.*PointBatch"):
        torch.nn.DataParallel(Grouper(), two_replicas())(xyz, offset)
    cured = DataParallel(Grouper(), two_replicas())(PointBatch.from_ends(xyz, offset))
    assert_close(cured, Grouper()(xyz, offset))


def test_the_example_trains(device):
    command = [Path(train_points.__file__)]
    if device == "cuda":
        [output] = ranks.launch([*command, "--devices", *two_replicas()], device, 1)
    else:
        output, _ = ranks.launch(command, device)
    losses = [float(it) for it in re.findall(rf"step \d+ on {device}\S* loss (\S+)", output)]
    assert len(losses) == 8 and losses[-1] < losses[0] / 3, output
