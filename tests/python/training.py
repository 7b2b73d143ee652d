"""Two steps of training the examples' model, to be compared across ways of splitting the batch."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import mse_loss

from sphere_model import BATCH, SphereModel, make_dataset

RANKS = 2
STEPS = 2  # DDP rebuilds its buckets after the first
# A gradient passes through four float32 transforms, and each is allowed 5e-6.
BOUND = 2e-5


@dataclass
class Step:
    device: str
    loss: float
    gradients: list[np.ndarray]


def make_model():
    torch.manual_seed(1)
    return SphereModel()


def make_optimizer(model):
    # The loss is a mean over 12,288 pixels, so a smaller rate would hardly move the weights.
    return torch.optim.SGD(model.parameters(), lr=1000.0)


def joined_dataset():
    return make_dataset(RANKS * BATCH)


def record(model, loss):
    gradients = [parameter.grad.cpu().numpy().copy() for parameter in model.parameters()]
    return Step(loss.device.type, loss.item(), gradients)


def train(model, device, samples=slice(None)):
    features, maps = (tensor.to(device) for tensor in joined_dataset()[samples])
    optimizer = make_optimizer(model)
    steps = []
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = mse_loss(model(features), maps)
        loss.backward()
        steps.append(record(model, loss))
        optimizer.step()
    return steps


def assert_equal_to_one_process(results, device):
    """`results` has the steps of each rank."""
    expected = train(make_model().to(device), device)
    for wanted, *steps in zip(expected, *results, strict=True):
        losses = [step.loss for step in steps]
        assert len(set(losses)) == len(losses), "the ranks had the same samples"
        np.testing.assert_allclose(np.mean(losses), wanted.loss, rtol=BOUND)
        for step in steps:
            assert step.device == device
            for actual, gradient in zip(step.gradients, wanted.gradients, strict=True):
                assert np.linalg.norm(actual - gradient) < BOUND * np.linalg.norm(gradient)
