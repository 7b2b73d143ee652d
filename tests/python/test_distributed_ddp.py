"""DistributedDataParallel and DataParallel give the gradients of one process."""

import pytest
import torch
import torch.distributed as dist
from torch.nn.parallel import DataParallel, DistributedDataParallel

import ranks
import training


def train_with_ddp(device):
    model = training.make_model()
    assert not torch.cuda.is_initialized()
    with ranks.process_group(device) as own:
        share = slice(dist.get_rank(), None, training.RANKS)
        steps = training.train(DistributedDataParallel(model.to(own)), own, share)
        return dist.get_backend(), steps


def test_ddp_equals_one_process(device):
    backends, results = zip(*ranks.run(train_with_ddp, device, training.RANKS), strict=True)
    assert set(backends) == {"nccl" if device == "cuda" else "gloo"}
    training.assert_equal_to_one_process(results, device)


def train_with_data_parallel(device):
    model = training.make_model()
    batches = []
    model.sht.register_forward_pre_hook(lambda _, inputs: batches.append(len(inputs[0])))
    device_ids = [0, 1] if torch.cuda.device_count() > 1 else [0, 0]
    return training.train(DataParallel(model.to(device), device_ids), device), batches


@pytest.mark.gpu
def test_data_parallel_equals_one_process():
    # In a new process, the replicas' threads are the first to ask for the plans.
    [(steps, batches)] = ranks.run(train_with_data_parallel, "cuda", 1)
    assert batches == [training.BATCH] * 2 * training.STEPS
    training.assert_equal_to_one_process([steps], "cuda")
