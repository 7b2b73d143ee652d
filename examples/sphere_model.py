"""The model that both examples train, and its data."""

import torch
from torch import Tensor, nn
from torch.utils.data import TensorDataset

from geodet.compat.cuhpx import SHTCUDA, iSHTCUDA  # with cuHPX: from cuhpx import ...

NSIDE = 32
PIXELS = 12 * NSIDE**2
FEATURES = 16
BATCH = 8


class SphereModel(nn.Module):
    """Turns features into a HEALPix map, and keeps its degrees up to 2 nside."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Linear(FEATURES, PIXELS)
        self.sht = SHTCUDA(NSIDE, lmax=2 * NSIDE + 1, mmax=2 * NSIDE + 1)
        self.isht = iSHTCUDA(NSIDE, lmax=2 * NSIDE + 1, mmax=2 * NSIDE + 1)

    def forward(self, features: Tensor) -> Tensor:
        maps: Tensor = self.isht(self.sht(self.linear(features)))
        return maps


def make_dataset(samples: int) -> TensorDataset:
    """Random features, and the maps that a model with other weights makes of them."""
    torch.manual_seed(0)  # the same data on every rank
    features = torch.randn(samples, FEATURES)
    with torch.no_grad():
        return TensorDataset(features, SphereModel()(features))
