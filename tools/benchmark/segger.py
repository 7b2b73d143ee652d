"""Times each step that Segger takes before training, on a slide that it first makes up if need be.

python -m tools.benchmark.segger FOLDER [--transcripts N] [--cells N] [--genes N]
"""

import argparse
import functools
import importlib
import multiprocessing
import re
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

import geodet.compat

from .slides import make_slide

OURS, THEIRS = "geodet.compat.segger.", "segger.data."
# A step's time leaves out that of the steps inside it.
STEPS = [
    ("checking the slide", OURS + "slides", "check_files"),
    ("checking the slide", OURS + "slides", "check_cells"),
    ("checking the slide", OURS + "slides", "check_positions"),
    ("checking the slide", OURS + "slides", "check_candidates"),
    ("reading the slide", THEIRS + "data_module", "ISTDataModule.load"),
    ("counts and correlations", THEIRS + "data_module", "setup_anndata"),
    ("PCA", OURS + "components", "PCA.fit"),
    ("PCA", OURS + "components", "PCA.transform"),
    ("PCA", OURS + "components", "PCA.fit_transform"),
    ("neighbours of cells and genes", OURS + "clusters", "neighbours"),
    ("Jaccard weights", OURS + "clusters", "jaccard"),
    ("Louvain", OURS + "clusters", "phenograph"),
    ("tables of nodes", THEIRS + "data_module", "setup_heterodata"),
    ("transcript graph", OURS + "graphs", "nearest"),
    ("growing outlines", OURS + "joins", "grown"),
    ("candidate cells", OURS + "graphs", "candidates"),
    ("quadtree", OURS + "tiles", "quadtree"),
    ("tile labels and masks", OURS + "tiles", "label"),
    ("tile labels and masks", OURS + "tiles", "interiors"),
    ("sorting the graph by tile", THEIRS + "data_module", "ISTDataModule.setup"),
]


@dataclass
class Cost:
    ours: bool
    seconds: float = 0
    host_bytes: int = 0
    gpu_bytes: int = 0


class Meter:
    """Charges the time, and the process's peak memory, to the innermost step that is running."""

    def __init__(self) -> None:
        self.costs: dict[str, Cost] = {}
        self._running: list[Cost] = []
        self._since = time.perf_counter()

    def _settle(self) -> None:
        gpu_bytes = 0
        if torch.cuda.is_available():
            torch.cuda.synchronize()
            gpu_bytes = torch.cuda.max_memory_allocated()
            torch.cuda.reset_peak_memory_stats()
        (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        Path("/proc/self/clear_refs").write_text("5")  # starts a new peak
        now = time.perf_counter()
        for cost in self._running[-1:]:
            cost.seconds += now - self._since
            cost.host_bytes = max(cost.host_bytes, 1024 * int(peak))
            cost.gpu_bytes = max(cost.gpu_bytes, gpu_bytes)
        self._since = now

    def watch(self, step: str, module: str, path: str) -> None:
        *outer, name = path.split(".")
        owner = functools.reduce(getattr, outer, importlib.import_module(module))
        function = getattr(owner, name)
        cost = self.costs.setdefault(step, Cost(module.startswith(OURS)))

        def timed(*arguments: Any, **keywords: Any) -> Any:
            self._settle()
            self._running.append(cost)
            result = function(*arguments, **keywords)
            self._settle()
            self._running.pop()
            return result

        setattr(owner, name, timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--transcripts", type=int, default=40_000_000)
    parser.add_argument("--cells", type=int, default=200_000)
    parser.add_argument("--genes", type=int, default=500)
    given = parser.parse_args()
    if not given.folder.exists():
        # In another process, so that its memory is not counted.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(make_slide, (given.folder, given.transcripts, given.cells, given.genes))

    warnings.simplefilter("ignore")
    geodet.compat.enable()
    meter = Meter()
    for step in STEPS:
        meter.watch(*step)
    slide = importlib.import_module("segger.data").ISTDataModule(given.folder)
    slide.setup("fit")

    print(
        f"{slide.data['tx'].num_nodes:,} transcripts, {slide.ad.n_obs:,} cells in "
        f"{slide.ad.obs['phenograph_cluster'].nunique()} clusters, {slide.ad.n_vars} genes, "
        f"{slide.data.num_edges:,} edges, {len(slide.tiling.tiles)} tiles\n\n"
        "| step | whose | s | host, GB | GPU, GB |\n| --- | --- | ---: | ---: | ---: |"
    )
    for name, cost in meter.costs.items():
        print(
            f"| {name} | {'geodet' if cost.ours else 'Segger'} | {cost.seconds:.2f} "
            f"| {cost.host_bytes / 1e9:.1f} | {cost.gpu_bytes / 1e9:.2f} |"
        )
    for whose, ours in ("geodet", True), ("Segger", False):
        seconds = sum(cost.seconds for cost in meter.costs.values() if cost.ours == ours)
        print(f"| all | {whose} | {seconds:.2f} | | |")


if __name__ == "__main__":
    main()
