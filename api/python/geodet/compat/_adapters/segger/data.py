"""Segger's data module: checks before it loads, and each rank's share of the tiles."""

import importlib
from pathlib import Path
from typing import Any

import torch

from geodet.compat._adapters.segger.changing import replaces, wraps
from geodet.compat._redirect.replacing import Function
from geodet.compat.segger import SetupError, launch, sharing, slides, tables, tiles


class _PredictionTiles:
    """The graph of each tile with its margin.

    The slide stays on the host. Segger moves all of it to the GPU, which RMM lets it overfill.
    """

    def __init__(self, data: Any, boxes: Any, margin: float) -> None:
        self._data, self._count = data, len(boxes)
        self._windows = {
            kind: tiles.Windows(nodes.pos, boxes, margin, launch.own_device())
            for kind, nodes in data.node_items()
        }
        self._edges = {kind: tiles.Edges(edges.edge_index) for kind, edges in data.edge_items()}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> Any:
        tile, rows = type(self._data)(), {}
        for kind, windows in self._windows.items():
            rows[kind], tile[kind].predict_mask = windows[number]
            for name, values in self._data[kind].items():
                tile[kind][name] = values[rows[kind]]
        for kind, edges in self._edges.items():
            tile[kind].edge_index = edges.between(rows[kind[0]], rows[kind[2]])
        return tile


def _check_slide(folder: Path) -> None:
    try:
        importlib.import_module("segger.io").get_preprocessor(folder)
    except ValueError:
        slides.check_files(folder)
        raise
    slides.check_files(folder, required=False)


def _expect_same_slide(self: Any) -> None:
    boxes = torch.tensor(self.tiling.tiles.bounds.to_numpy())
    sizes = torch.tensor([edges.num_edges for edges in self.data.edge_stores])
    clusters = [nodes.cluster for nodes in self.data.node_stores]
    sharing.expect_same("tiles, graphs or clusters", [boxes, sizes, *clusters])


def _split_tiles(self: Any) -> None:
    """As rank 0 drew them. Segger's samplers refuse a tile with no edge."""
    edges = torch.stack(list(self.fit_dataset.partition.edge_sizes.values())).sum(0)
    order = sharing.from_first(torch.cat([self.train_indices, self.val_indices]))
    order = order[edges[order] > 0]
    if edges.max() > self.edges_per_batch:
        raise SetupError(
            f"a tile has {edges.max()} edges and a batch holds {self.edges_per_batch}; raise "
            "--max-edges-per-batch or lower --max-nodes-per-tile"
        )
    trained = max(int(self.training_fraction * len(order)), 1)
    self.train_indices, self.val_indices = order[:trained], order[trained:]


def data_module(module: Any) -> None:
    owner = module.ISTDataModule
    collate = importlib.import_module("torch_geometric.data").Batch.from_data_list

    @wraps(owner)
    def load(theirs: Function, self: Any) -> None:
        if self.prediction_graph_mode == "uniform":
            raise SetupError(
                "Segger's uniform prediction mode fails with or without geodet; use cell or nucleus"
            )
        launch.layout(torch.cuda.device_count())
        launch.own_device()
        _check_slide(Path(self.input_directory))
        if not launch.is_first():
            self.debug_dir = None
        with tables.with_plain_paths():
            theirs(self)

    @wraps(owner)
    def setup(theirs: Function, self: Any, stage: str) -> None:
        _expect_same_slide(self)
        if stage == "predict":
            margin = self.tiling_margin_prediction
            self.predict_dataset = _PredictionTiles(self.data, self.tiling.tiles, margin)
            return
        theirs(self, stage)
        if stage == "fit":
            _split_tiles(self)

    def shared(self: Any, numbers: torch.Tensor, shuffle: bool) -> Any:
        # As a list, since random.shuffle repeats some elements of a tensor and loses others.
        packed = module.PartitionSampler(
            self.fit_dataset, self.edges_per_batch, "edge", numbers.tolist(), shuffle
        )
        batches = sharing.evened(sharing.from_first(list(packed)), sharing.place()[1])
        return sharing.loader(self.fit_dataset, batches, collate, self.num_workers)

    @replaces(owner)
    def train_dataloader(self: Any) -> Any:
        return shared(self, self.train_indices, shuffle=True)

    @replaces(owner)
    def val_dataloader(self: Any) -> Any:
        return shared(self, self.val_indices, shuffle=False)

    @replaces(owner)
    def predict_dataloader(self: Any) -> Any:
        # One tile at a time, since the last bits of a result depend on the rest of its batch.
        batches = [[number] for number in range(len(self.predict_dataset))]
        return sharing.loader(self.predict_dataset, batches, collate, self.num_workers)
