"""Segger's network: ready for DDP, and for a tile with next to nothing in it."""

from typing import Any

import torch

from geodet.compat._adapters.segger.changing import wraps
from geodet.compat._redirect.replacing import Function
from geodet.compat.segger import models, sharing


def encoder(module: Any) -> None:
    embed, make_hook = module.Positional2dEmbedder.forward, module.SkipGAT._make_hook

    def forward(self: Any, pos: torch.Tensor, batch: torch.Tensor | None = None) -> Any:
        return embed(self, pos, batch) if len(pos) else pos.new_zeros(0, 2 * self.dim).float()

    def _make_hook(self: Any, edge_type: Any) -> Function:
        hook = make_hook(self, edge_type)
        # Segger's hook reads the second row of a layer's result.
        return lambda *given: hook(*given) if len(given[-1]) > 1 else None

    module.Positional2dEmbedder.forward, module.SkipGAT._make_hook = forward, _make_hook


def _try_out(network: Any, data: Any) -> None:
    """On two nodes of each kind, with the slide's widths."""
    device = next(network.parameters()).device  # Lightning's `device` is set before they move
    pair = torch.arange(2, device=device)
    features = {
        kind: torch.zeros((2, *nodes.x.shape[1:]), dtype=nodes.x.dtype, device=device)
        for kind, nodes in data.node_items()
    }
    network(
        features,
        dict.fromkeys(data.edge_types, pair.repeat(2, 1)),
        dict.fromkeys(features, torch.eye(2, device=device)),
        dict.fromkeys(features, torch.zeros_like(pair)),
    )


def lightning_model(module: Any) -> None:
    owner = module.LitISTEncoder

    @wraps(owner)
    def setup(theirs: Function, self: Any, stage: str) -> None:
        theirs(self, stage)
        data = self.trainer.datamodule.data
        models.make_lazy_layers(self, lambda: _try_out(self.model, data))

    @wraps(owner)
    def training_step(theirs: Function, self: Any, batch: Any, batch_idx: int) -> Any:
        loss = theirs(self, batch, batch_idx)
        return models.reaching_all(loss, self) if sharing.place()[1] > 1 else loss

    @wraps(owner)
    def predict_step(theirs: Function, *arguments: Any, **keywords: Any) -> Any:
        with models.repeatably():
            return theirs(*arguments, **keywords)

    def log(self: Any, *arguments: Any, **keywords: Any) -> None:
        """The validation losses are those of all ranks' tiles."""
        super(owner, self).log(*arguments, **{"sync_dist": not self.training} | keywords)

    owner.log = log
