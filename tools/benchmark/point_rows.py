"""Point clouds and slides, and their peers."""

import importlib
from types import ModuleType

import numpy as np

from geodet import points, polygons

from .contest import (
    Array,
    Check,
    Rival,
    Unsuited,
    Work,
    expect_device,
    identical,
    noise,
    on_device,
    on_host,
    relative_l2,
    threads,
    torch,
)

CORNERS = 13
CDIST_ELEMENTS = 1 << 29  # in one chunk of distances


def _room(count: int) -> Array:
    """Noisy points on the six sides of an 8 x 6 x 3 room, and on a table top."""
    random = np.random.default_rng(0)
    half = np.array([4, 3, 1.5])
    xyz = random.uniform(-half, half, (count, 3))
    side = random.integers(7, size=count)
    for wall in range(6):
        xyz[side == wall, wall // 2] = (-1) ** wall * half[wall // 2]
    xyz[side == 6] = xyz[side == 6] * [0.25, 0.25, 0] - [0, 0, 0.75]
    return (xyz + random.uniform(-0.01, 0.01, xyz.shape)).astype(np.float32)


def _cube(count: int) -> Array:
    return np.random.default_rng(0).random((count, 3), np.float32)


def _slide_side(count: int) -> float:
    return float(6000 * np.sqrt(count / 1e7))


def _slide_points(count: int) -> Array:
    return np.random.default_rng(0).random((count, 2), np.float32) * np.float32(_slide_side(count))


def _same_distances(ours: Array, theirs: Array, limit: float = np.inf) -> list[Check]:
    """Rows may differ on a tie, and a neighbour may round to either side of the limit."""
    a, b = (np.minimum(on_host(it[1]), limit) for it in (ours, theirs))
    worst = float(np.abs(a - b).max() / a.max())
    return [Check("largest error in a distance, over the longest", worst, 1e-5)]


def _kd_tree(clouds: list[Array], k: int, limit: float) -> Rival:
    from scipy.spatial import cKDTree

    def run() -> Array:
        options = {"distance_upper_bound": limit, "workers": threads()}
        return [cKDTree(it).query(it, k, **options)[0].reshape(-1, k) for it in clouds]

    return Rival(run, lambda a, b: _same_distances(a, (None, np.concatenate(b)), limit))


def knn(device: str, clouds: int, size: int, k: int) -> Work:
    xyz = on_device(_room(clouds * size), device)
    offsets = list(range(0, clouds * size + 1, size))

    def pointops(peer: ModuleType) -> Rival:
        expect_device(device, "cuda")
        if k > 128 or size > 10**6:
            raise Unsuited("its lists hold 128, and it compares every pair")
        ends = on_device(np.array(offsets[1:], np.int32), device)
        return Rival(lambda: peer.knn_query(k, xyz, ends), _same_distances)

    def scipy(_: ModuleType) -> Rival:
        expect_device(device, "cpu")
        return _kd_tree(np.split(xyz, clouds), k, np.inf)

    def jztree(peer: ModuleType) -> Rival:
        expect_device(device, "cuda")
        if clouds > 1:
            raise Unsuited("it searches one cloud")
        jax = importlib.import_module("jax")
        theirs = jax.device_put(on_host(xyz))
        return Rival(
            lambda: jax.block_until_ready(peer.knn.knn.jit(theirs, k=k)),
            lambda a, b: _same_distances(a, b[::-1]),
        )

    return Work(
        lambda: points.knn(xyz, k, offsets=offsets, index_dtype="int32"),
        {"jztree": jztree, "pointops": pointops, "scipy": scipy},
    )


def _same_squares(ours: Array, theirs: list[Array]) -> list[Check]:
    """A peer that takes products is accurate in the square, and not in a short distance."""
    a = on_host(ours[1]) ** 2
    b = np.concatenate([on_host(part) for part in theirs], -2).reshape(a.shape) ** 2
    worst = float(np.abs(a - b).max() / a.max())
    return [Check("largest error in a squared distance, over the largest", worst, 1e-4)]


def knn_of_features(device: str, clouds: int, size: int, k: int, dimensions: int) -> Work:
    """Rows of normal noise, in which no tree can prune."""
    rows = noise((clouds * size, dimensions), 32, device)
    offsets = list(range(0, clouds * size + 1, size))

    def cdist(peer: ModuleType) -> Rival:
        batch = peer.as_tensor(rows).view(clouds, size, dimensions)
        chunks = batch.split(max(1, CDIST_ELEMENTS // (clouds * size)), 1)
        return Rival(
            lambda: [peer.cdist(chunk, batch).topk(k, largest=False)[0] for chunk in chunks],
            _same_squares,
        )

    def sklearn(_: ModuleType) -> Rival:
        expect_device(device, "cpu")
        search = importlib.import_module("sklearn.neighbors").NearestNeighbors(
            n_neighbors=k, n_jobs=threads()
        )
        return Rival(
            lambda: [search.fit(cloud).kneighbors(cloud)[0] for cloud in np.split(rows, clouds)],
            _same_squares,
        )

    return Work(
        lambda: points.knn(rows, k, offsets=offsets, index_dtype="int32"),
        {"torch": cdist, "sklearn": sklearn},
    )


def farthest(device: str, clouds: int, size: int, cube: str | None) -> Work:
    """A quarter of each cloud."""
    xyz = on_device((_cube if cube else _room)(clouds * size), device)
    offsets, count = list(range(0, clouds * size + 1, size)), size // 4

    def compare(theirs: Array) -> list[Check]:
        """A peer picks its own start, and its rounding can decide a near tie the other way."""
        ours = points.farthest(xyz, count, offsets=offsets, start=theirs[::count])
        return [Check("share of samples", float(np.mean(~np.isin(on_host(ours), theirs))), 0.01)]

    def pointops(peer: ModuleType) -> Rival:
        expect_device(device, "cuda")
        numbers = np.arange(1, clouds + 1, dtype=np.int32)
        ends, taken = on_device(numbers * size, device), on_device(numbers * count, device)
        return Rival(
            lambda: peer.farthest_point_sampling(xyz, ends, taken), lambda _, b: compare(on_host(b))
        )

    def fpsample(peer: ModuleType) -> Rival:
        expect_device(device, "cpu")
        height = 9 if size > 100_000 else 7 if size > 10_000 else 3

        def run() -> Array:
            sample = peer.bucket_fps_kdline_sampling
            return [sample(it, count, height, 0) for it in np.split(xyz, clouds)]

        firsts = np.array(offsets[:-1])[:, None]
        return Rival(run, lambda _, b: compare((np.array(b, np.int64) + firsts).ravel()))

    return Work(
        lambda: points.farthest(xyz, count, offsets=offsets, index_dtype="int32"),
        {"pointops": pointops, "fpsample": fpsample},
    )


def gather(device: str, way: str, rows: int, k: int, channels: int) -> Work:
    random = np.random.default_rng(0)
    features = torch().as_tensor(random.random((rows, channels), np.float32), device=device)
    index = torch().as_tensor(random.integers(rows, size=(rows, k)), device=device)
    if way == "gather":
        indexing = Rival(lambda: features[index], identical)
        return Work(lambda: points.group(features, index), {"torch": lambda _: indexing})

    features.requires_grad_()
    upstream = torch().rand(rows, k, channels, device=device)

    def gradient(gathered: Array) -> Array:
        return torch().autograd.grad(gathered, features, upstream, retain_graph=True)[0]

    def indexing_gradient(_: ModuleType) -> Rival:
        theirs = features[index]
        return Rival(lambda: gradient(theirs), lambda a, b: [relative_l2(a, b, 1e-6)])

    ours = points.group(features, index)
    return Work(lambda: gradient(ours), {"torch": indexing_gradient})


def slide_knn(device: str, count: int) -> Work:
    xy = on_device(_slide_points(count), device)

    def scipy(_: ModuleType) -> Rival:
        expect_device(device, "cpu")
        return _kd_tree([xy], 5, 5)

    return Work(lambda: points.knn(xy, 5, max_distance=5), {"scipy": scipy})


def slide_join(device: str, count: int) -> Work:
    random, cells = np.random.default_rng(1), max(1, count // 100)
    turns = np.linspace(0, 2 * np.pi, CORNERS, endpoint=False)
    spokes = random.uniform(3, 7, (cells, CORNERS, 1)) * np.stack([np.cos(turns), np.sin(turns)], 1)
    rings = (random.uniform(0, _slide_side(count), (cells, 1, 2)) + spokes).astype(np.float32)
    xy, vertices, offsets = (
        on_device(it, device)
        for it in (_slide_points(count), rings.reshape(-1, 2), np.arange(cells + 1) * CORNERS)
    )

    def shapely(peer: ModuleType) -> Rival:
        expect_device(device, "cpu")
        outlines, spots = peer.polygons(rings), peer.points(xy)
        return Rival(
            lambda: peer.STRtree(outlines).query(spots, predicate="within"),
            lambda a, b: identical(a, b[:, np.lexsort(b[::-1])]),
        )

    return Work(lambda: polygons.join(xy, vertices, offsets), {"shapely": shapely})
