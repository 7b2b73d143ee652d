"""A small Point Transformer that labels each point, and scenes to train it on."""

import torch
from torch import Tensor, nn

from geodet import points
from geodet.torch import PointBatch

NEIGHBOURS = 8
CLASSES = 2


def perceptron(inputs: int, outputs: int) -> nn.Module:
    # Batch normalisation would make a cloud's result depend on which others share its replica.
    return nn.Sequential(
        nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.GELU(), nn.Linear(outputs, outputs)
    )


class Attention(nn.Module):
    """Vector attention over each point's neighbours. Four channels share a weight."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, 3 * channels)
        self.encode = perceptron(3, channels)
        self.weigh = perceptron(channels, channels // 4)

    def forward(self, cloud: Tensor, features: Tensor, index: Tensor) -> Tensor:
        query, key, value = self.project(features).chunk(3, dim=1)
        positions = self.encode(points.subtract(cloud, cloud, index))
        scores = self.weigh(points.subtract(query, key, index) + positions)
        weights = scores.masked_fill(index[..., None] < 0, -torch.inf).softmax(dim=1)
        change: Tensor = points.aggregate(value, weights, index, positions=positions)
        return features + change


class PointTransformer(nn.Module):
    """Attention on the points, then on the farthest quarter of them, and back."""

    def __init__(self, channels: int = 16) -> None:
        super().__init__()
        self.embed = perceptron(3, channels)
        self.fine = Attention(channels)
        self.down = perceptron(3 + channels, 2 * channels)
        self.coarse = Attention(2 * channels)
        self.up = perceptron(2 * channels, channels)
        self.classify = nn.Linear(channels, CLASSES)

    def forward(self, batch: PointBatch) -> Tensor:
        cloud, offsets = batch.points, batch.offsets
        tree = points.Index(cloud, offsets=offsets)  # searched twice
        features = self.fine(cloud, self.embed(batch.colours), tree.knn(NEIGHBOURS)[0])

        counts = (offsets.diff() + 3) // 4
        few = cloud[points.farthest(cloud, counts, offsets=offsets)]
        few_offsets = nn.functional.pad(counts.cumsum(0), (1, 0))
        index, _ = tree.knn(NEIGHBOURS, queries=few, query_offsets=few_offsets)
        pooled = self.down(points.group(features, index, points=cloud, queries=few)).amax(dim=1)
        pooled = self.coarse(few, pooled, points.knn(few, NEIGHBOURS, offsets=few_offsets)[0])

        spread = points.interpolate(
            self.up(pooled), few, cloud, offsets=few_offsets, query_offsets=offsets
        )
        logits: Tensor = self.classify(features + spread)
        return logits


def make_scene(seed: int) -> PointBatch:
    """A ball above a floor. The colours are noisy, so a label needs the neighbours too."""
    generator = torch.Generator().manual_seed(seed)
    rows = int(torch.randint(200, 400, (), generator=generator))
    labels = torch.randint(CLASSES, (rows,), generator=generator)
    noise = torch.randn(rows, 6, generator=generator)
    floor = noise[:, :3] * torch.tensor([1, 1, 0.01])
    ball = 0.5 * nn.functional.normalize(noise[:, :3]) + torch.tensor([0, 0, 1])
    cloud = torch.where(labels[:, None] == 1, ball, floor)
    return PointBatch(cloud, colours=0.5 * labels[:, None] + noise[:, 3:], labels=labels)
