"""Segger's geometry on a Xenium slide, under Lightning, on GPUs if there are any.

python examples/segment_xenium.py FOLDER --devices 2 --output assignment

The slide is cut into tiles, and the ranks share them out. Each tile gets its transcript graph and
its candidate cells, and each transcript takes its best one. A score by distance stands where Segger
has a trained network. It writes OUTPUT.parquet and OUTPUT.png.
"""

import argparse
import math
from pathlib import Path
from typing import Any, NamedTuple

import lightning
import torch
import torch.distributed as dist
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

import outputs
import xenium
from geodet import points, polygons, segments

NEIGHBOURS = 5
NEIGHBOUR_DISTANCE = 5.0
MARGIN = 20.0  # above that distance, so that a tile sees all its transcripts' neighbours
GROWTH = 0.05  # of the radius of a disc with the cell's area


class Tile(NamedTuple):
    rows: Tensor
    """Its transcripts' rows in the slide, with those of its margin."""
    own: Tensor
    """False in the margin."""
    positions: Tensor
    edges: Tensor
    candidates: tuple[Tensor, Tensor]
    """Pairs of a transcript and a cell."""
    centroids: Tensor
    """Of each pair's cell, as are the areas."""
    areas: Tensor


def cut_into_tiles(positions: Tensor, tile_size: int) -> tuple[Tensor, Tensor, list[Tensor]]:
    """On the host: the rectangles, each transcript's tile, and each tile's rows with its margin."""
    leaves, labels, interior = polygons.quadtree(positions, tile_size, margin=MARGIN)
    # Only a transcript near the edge of its tile can lie in the margin of another.
    inner, rim = interior.nonzero()[:, 0], (~interior).nonzero()[:, 0]
    corners = leaves[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)
    near, tiles = polygons.join(positions[rim], corners, range(0, len(corners) + 1, 4), grow=MARGIN)
    rows, tiles = torch.cat([inner, rim[near]]), torch.cat([labels[inner], tiles])
    # In the slide's order within a tile, so that ties between neighbours fall as they would there.
    rows = rows[(tiles * len(positions) + rows).argsort()]
    sizes = tiles.bincount(minlength=len(leaves)).tolist()
    return leaves.cpu(), labels.cpu(), list(torch.split(rows.cpu(), sizes))


class SlideTiles(Dataset[Tile]):
    """Some of a slide's tiles, each built on the device when it is asked for."""

    def __init__(self, data: "SlideData", numbers: range, device: torch.device) -> None:
        self.data, self.numbers, self.device = data, numbers, device
        vertices = torch.from_numpy(data.slide.vertices).to(device)
        offsets = data.slide.ring_offsets
        self.areas, self.centroids, _ = polygons.measure(vertices, offsets)
        growth = GROWTH * (self.areas / math.pi).sqrt()
        self.cells = polygons.Index(vertices, offsets, grow=growth)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int) -> Tile:
        number = self.numbers[index]
        rows = self.data.members[number]
        positions = self.data.positions[rows].to(self.device)
        transcripts, cells = self.cells.join(positions)
        return Tile(
            rows.to(self.device),
            (self.data.labels[rows] == number).to(self.device),
            positions,
            points.graph(positions, NEIGHBOURS, max_distance=NEIGHBOUR_DISTANCE),
            (transcripts, cells),
            self.centroids[cells],
            self.areas[cells],
        )


class SlideData(lightning.LightningDataModule):
    def __init__(self, slide: xenium.Slide, tile_size: int) -> None:
        super().__init__()
        self.allow_zero_length_dataloader_with_multiple_devices = True  # fewer tiles than ranks
        self.slide = slide
        self.positions = torch.from_numpy(slide.transcripts)
        # Lightning has not chosen this rank's GPU yet, so this is the first one on every rank.
        early = self.positions.to("cuda" if torch.cuda.is_available() else "cpu")
        self.leaves, self.labels, self.members = cut_into_tiles(early, tile_size)
        print(f"cut {len(self.leaves)} tiles on {early.device}")

    def predict_dataloader(self) -> DataLoader[Tile]:
        assert self.trainer is not None
        rank, device = self.trainer.global_rank, self.trainer.strategy.root_device
        numbers = range(rank, len(self.leaves), self.trainer.world_size)
        print(f"rank {rank} takes {len(numbers)} tiles on {device}")
        return DataLoader(SlideTiles(self, numbers, device), batch_size=None)


class NearestCell(lightning.LightningModule):
    """Prefers the cell that is nearest, for its size, to the mean of a transcript's neighbours."""

    def predict_step(self, tile: Tile) -> tuple[Tensor, Tensor, Tensor]:
        count = len(tile.rows)
        transcripts, cells = tile.candidates
        centres = segments.mean(tile.positions[tile.edges[1]], tile.edges[0], count)
        x, y = (centres[transcripts] - tile.centroids).unbind(1)
        _, best = segments.max(-(x * x + y * y) / tile.areas, transcripts, count)
        # With no candidate, the best pair is -1, which picks the -1 at the end.
        chosen = torch.cat([cells, cells.new_full((1,), -1)])[best]
        totals = torch.stack([tile.own[tile.edges[0]].sum(), tile.own[transcripts].sum()])
        return tile.rows[tile.own], chosen[tile.own], totals


def merge(results: Any, transcripts: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Each transcript is one rank's own, and -1 on the others. A rank may have had no tile."""
    cells = torch.full((transcripts,), -1, device=device)
    totals = torch.zeros(2, dtype=torch.int64, device=device)
    for rows, chosen, counts in results or []:
        cells[rows.to(device)] = chosen.to(device)
        totals += counts.to(device)
    dist.all_reduce(cells, dist.ReduceOp.MAX)
    dist.all_reduce(totals)
    return cells.cpu(), totals.cpu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with Xenium's Parquet or CSV files")
    parser.add_argument("--outlines", choices=["nucleus", "cell"], default="nucleus")
    parser.add_argument("--delimiter", default=",", help="between the fields of CSV files")
    parser.add_argument("--decimal", default=".", help="the decimal mark in CSV files")
    parser.add_argument("--tile-size", type=int, default=50_000, help="most transcripts in a tile")
    parser.add_argument("--output", default="assignment", help="without a suffix")
    parser.add_argument("--devices", type=int, default=1, help="on each node")
    parser.add_argument("--nodes", type=int, default=1)
    parser.add_argument("--force", action="store_true", help="replace output files that exist")
    arguments = parser.parse_args()
    table, picture = (Path(f"{arguments.output}.{it}") for it in ("parquet", "png"))
    for path in table, picture:
        outputs.check(path, arguments.force)

    try:
        dialect = xenium.Dialect(arguments.delimiter, arguments.decimal)
        slide = xenium.read_slide(arguments.folder, arguments.outlines, dialect)
    except (FileNotFoundError, xenium.SlideError) as error:
        raise SystemExit(str(error)) from None
    if not len(slide.transcripts):
        raise SystemExit(f"{arguments.folder}: the table of transcripts has no rows")
    data = SlideData(slide, arguments.tile_size)
    trainer = lightning.Trainer(
        strategy="ddp",
        devices=arguments.devices,
        num_nodes=arguments.nodes,
        use_distributed_sampler=False,  # the data module shares the tiles out
        barebones=True,  # no logs, checkpoints or progress bar
    )
    results = trainer.predict(NearestCell(), data)
    cells, totals = merge(results, len(slide.transcripts), trainer.strategy.root_device)
    if trainer.is_global_zero:
        edges, candidates = totals.tolist()
        assigned, over = int((cells >= 0).sum()), dist.get_backend()
        print(f"{edges} edges, {candidates} candidates, {assigned} assigned, over {over}")
        with outputs.draft_of(table, arguments.force) as draft:
            xenium.write_assignment(draft, slide, cells.numpy())
        with outputs.draft_of(picture, arguments.force) as draft:
            xenium.draw(draft, slide, data.leaves.numpy(), cells.numpy())


if __name__ == "__main__":
    main()
