"""That package's signatures, in the Python that TorchScript takes. Operators do the work."""

import torch
from torch import Tensor

import geodet.compat.torch_cluster._operators  # noqa: F401


def knn(
    x: Tensor,
    y: Tensor,
    k: int,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """`[2, edges]`: each row of `y`, and below it its k nearest rows of `x`, nearest first.

    `batch_x` and `batch_y` are sorted, and give each row's cloud, which is below `batch_size`.
    `num_workers` is not read.
    """
    # PyTorch Geometric passes batch_size only if this docstring has that word.
    edges: Tensor = torch.ops.geodet_cluster.knn(x, y, batch_x, batch_y, batch_size, k, cosine)
    return edges


def knn_graph(
    x: Tensor,
    k: int,
    batch: Tensor | None = None,
    loop: bool = False,
    flow: str = "source_to_target",
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """The edges between each row and its k nearest. By default the neighbours come first.

    Without `loop`, it finds k + 1 and drops the row itself. A row that has more than k earlier
    copies is not among those, and keeps them all.
    """
    edges: Tensor = torch.ops.geodet_cluster.knn_graph(x, batch, batch_size, k, loop, flow, cosine)
    return edges


def radius(
    x: Tensor,
    y: Tensor,
    r: float,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    batch_size: int | None = None,
    ignore_same_index: bool = False,
) -> Tensor:
    """Gives edges `[2, edges]` from each row of `y` to rows of `x` that are nearer than `r`.

    Each takes the first `max_num_neighbors`, in row order. `batch_x` and `batch_y` are sorted, and
    give each row's cloud, which is below `batch_size`. `num_workers` is not read.
    """
    edges: Tensor = torch.ops.geodet_cluster.radius(
        x, y, batch_x, batch_y, batch_size, r, max_num_neighbors, ignore_same_index
    )
    return edges


def radius_graph(
    x: Tensor,
    r: float,
    batch: Tensor | None = None,
    loop: bool = False,
    max_num_neighbors: int = 32,
    flow: str = "source_to_target",
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """Gives the edges between each row of `x` and rows of its cloud that are nearer than `r`.

    It has torch_cluster's arguments. By default the neighbours come first, and `loop` lets a row be
    its own neighbour.
    """
    edges: Tensor = torch.ops.geodet_cluster.radius_graph(
        x, batch, batch_size, r, max_num_neighbors, loop, flow
    )
    return edges


def fps(
    src: Tensor,
    batch: Tensor | None = None,
    ratio: Tensor | float | None = None,
    random_start: bool = True,
    batch_size: int | None = None,
    ptr: Tensor | list[int] | None = None,
) -> Tensor:
    """The rows of each cloud's farthest points: its size times `ratio`, rounded up.

    `ratio` is 0.5 by default, and may have a number for each cloud. `ptr` holds offsets, and
    overrides `batch`.
    """
    if isinstance(ratio, Tensor):
        share = ratio
    else:
        dtype = src.dtype if src.is_floating_point() else torch.float32
        share = torch.tensor(0.5 if ratio is None else ratio, dtype=dtype, device="cpu")
    offsets: Tensor | None = None
    if isinstance(ptr, Tensor):
        offsets = ptr
    elif ptr is not None:
        offsets = torch.tensor(ptr, device="cpu")
    rows: Tensor = torch.ops.geodet_cluster.fps(
        src, batch, batch_size, offsets, share, random_start
    )
    return rows


def nearest(
    x: Tensor, y: Tensor, batch_x: Tensor | None = None, batch_y: Tensor | None = None
) -> Tensor:
    """For each row of `x`, the nearest row of `y` in its cloud. Both must have the same clouds."""
    rows: Tensor = torch.ops.geodet_cluster.nearest(x, y, batch_x, batch_y)
    return rows


def grid_cluster(
    pos: Tensor, size: Tensor, start: Tensor | None = None, end: Tensor | None = None
) -> Tensor:
    """Each point's cell in the grid from `start` to `end`, which default to the points' bounds.

    All cells are numbered, empty or not, and the first axis runs fastest.
    """
    cells: Tensor = torch.ops.geodet_cluster.grid(pos, size, start, end)
    return cells
