"""Trains under Lightning, on GPUs if there are any.

python examples/train_lightning.py --devices 2
"""

import argparse

import lightning
import torch
from torch import Tensor
from torch.nn.functional import mse_loss
from torch.utils.data import DataLoader

from sphere_model import BATCH, SphereModel, make_dataset


class SphereTask(lightning.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.model = SphereModel()  # Lightning chooses the device later

    def training_step(self, batch: list[Tensor]) -> Tensor:
        features, maps = batch
        loss = mse_loss(self.model(features), maps)
        if self.trainer.is_last_batch:
            self.print(f"epoch {self.current_epoch} on {self.device}: loss {loss.item():.3e}")
        return loss

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", type=int, default=1, help="on each node")
    parser.add_argument("--nodes", type=int, default=1)
    arguments = parser.parse_args()

    trainer = lightning.Trainer(
        strategy="ddp",
        devices=arguments.devices,
        num_nodes=arguments.nodes,
        max_epochs=8,
        barebones=True,  # no logs, checkpoints or progress bar
    )
    trainer.fit(SphereTask(), DataLoader(make_dataset(64), BATCH, shuffle=True))


if __name__ == "__main__":
    main()
