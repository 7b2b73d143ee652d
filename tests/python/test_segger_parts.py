"""The steps that geodet does for Segger, against Shapely, SciPy and scikit-learn."""

# ruff: noqa: E402
import pytest

for package in ("geopandas", "sklearn", "sknetwork"):
    pytest.importorskip(package)

import geopandas
import networkx
import numpy as np
import shapely
import torch
from scipy import sparse, spatial
from sklearn import datasets, metrics, neighbors
from threadpoolctl import threadpool_limits

from geodet.compat.segger import clusters, components, graphs, joins, tiles
from plane_cases import hard_points, stars, xenium


@pytest.fixture(autouse=True)
def several_chunks(monkeypatch):
    monkeypatch.setattr(joins, "CHUNK_ROWS", 777)
    monkeypatch.setattr(clusters, "_CHUNK_EDGES", 777)
    monkeypatch.setattr(components, "_CHUNK_ROWS", 77)


@pytest.fixture(params=["made-up", "xenium"])
def slide(request):
    """Transcripts in float32, and outlines."""
    if request.param == "xenium":
        spots, vertices, offsets = xenium()
        return spots, np.array(
            [shapely.Polygon(ring) for ring in np.split(vertices, offsets[1:-1])]
        )
    random = np.random.default_rng(0)
    outlines = shapely.polygons(stars(random, 40, 11, 100))
    return random.uniform(0, 100, (4000, 2)).astype(np.float32), outlines


def pairs_by_shapely(spots, outlines, predicate):
    return np.nonzero(getattr(shapely, f"{predicate}_xy")(outlines, spots[:, :1], spots[:, 1:]))


@pytest.mark.parametrize("predicate", ["contains", "intersects"])
def test_join(slide, predicate, device):
    outlines = slide[1]
    spots = hard_points(np.random.default_rng(1), shapely.get_coordinates(outlines), 2000)
    expected = pairs_by_shapely(spots, outlines, predicate)
    assert len(expected[0]) > 100
    rings = [torch.tensor(shapely.get_coordinates(outline)) for outline in outlines]
    for points, polygons in [
        (spots, geopandas.GeoDataFrame(geometry=outlines)),
        (
            torch.tensor(spots, device=device),
            torch.nested.nested_tensor(rings, layout=torch.jagged),
        ),
        (geopandas.GeoSeries(shapely.points(spots)), list(outlines)),
        (list(shapely.points(spots)), outlines),
    ]:
        assert np.array_equal(joins.join(points, polygons, predicate, device), expected)


def test_candidates_are_those_of_geopandas_buffers(slide, device):
    spots, outlines = slide[0], geopandas.GeoSeries([*slide[1], shapely.Polygon()])
    grown = outlines.buffer(np.sqrt(outlines.area / np.pi) * 0.05).to_numpy()
    assert shapely.equals_exact(joins.grown(outlines, 0.05), grown).all()
    cells = np.arange(len(outlines))[::-1] * 2
    rows, owners = pairs_by_shapely(spots, grown, "contains")
    found = graphs.candidates(spots, outlines, cells, 0.05, device)
    assert found.dtype == torch.int32 and np.array_equal(found, [rows, cells[owners]])
    assert len(rows) > len(pairs_by_shapely(spots, slide[1], "contains")[0])


@pytest.mark.parametrize("own_queries", [False, True])
def test_transcript_graph(slide, own_queries, device):
    spots = slide[0]
    queries = shapely.get_coordinates(shapely.centroid(slide[1])) if own_queries else None
    asked = spots if queries is None else queries
    distances, table = spatial.KDTree(spots).query(asked, 5, distance_upper_bound=2)
    found = np.isfinite(distances)
    assert 0.1 < found.mean() < 1
    sources, targets = graphs.nearest(spots, 5, 2, queries, device).numpy()
    assert np.array_equal(sources, np.nonzero(found)[0])
    lengths = np.sqrt(np.square(asked[sources].astype(float) - spots[targets]).sum(1))
    assert np.array_equal(lengths, distances[found])
    # Equal distances may come in either order.
    tied = (distances[:, :, None] == distances[:, None]).sum(2) > 1
    tied[:, -1] = distances[:, -1] == spatial.KDTree(spots).query(asked, 6)[0][:, -1]
    tied[:, -1] |= distances[:, -1] == distances[:, -2]
    assert np.array_equal(targets[~tied[found]], table[found & ~tied])


@pytest.mark.parametrize("size", [150, 50_000])
def test_tiles(slide, size, device):
    spots = slide[0]
    boxes = tiles.quadtree(torch.tensor(spots), size, device)
    least, greatest = np.split(shapely.bounds(boxes), 2, 1)
    holds = ((spots[:, None] >= least) & (spots[:, None] < greatest)).all(2)
    assert (holds.sum(1) == 1).all() and holds.sum(0).max() <= size and len(boxes) >= 4
    assert shapely.union_all(boxes).area == pytest.approx(shapely.area(boxes).sum())

    labels = tiles.label(torch.tensor(spots), boxes, True, device)
    assert np.array_equal(
        labels, shapely.intersects_xy(boxes, spots[:, :1], spots[:, 1:]).argmax(1)
    )
    inside = tiles.label(torch.tensor(spots), tiles.interiors(boxes, 1.5), False, device) >= 0
    from_edge = shapely.distance(shapely.boundary(boxes[labels]), shapely.points(spots))
    assert np.array_equal(inside, from_edge > 1.5) and 0 < inside.sum() < len(spots)


def test_a_margin_is_halved_until_each_tile_has_an_interior():
    with pytest.warns(UserWarning, match="using 2.5"):
        inner = tiles.interiors([shapely.box(0, 0, 100, 100), shapely.box(100, 0, 110, 10)], 20)
    assert shapely.bounds(inner).tolist() == [[2.5, 2.5, 97.5, 97.5], [102.5, 2.5, 107.5, 7.5]]


@pytest.mark.parametrize("margin", [0, 7.3])
@pytest.mark.parametrize("shuffled", [False, True])
def test_windows_and_their_edges(slide, margin, shuffled, device):
    spots = torch.tensor(slide[0])
    boxes = tiles.quadtree(spots, 500)
    edges = graphs.nearest(spots, 4, 5)
    if shuffled:
        edges = edges[:, torch.randperm(edges.shape[1])].int()
    matrix = sparse.csr_matrix((np.ones(edges.shape[1]), edges.numpy()))
    windows, cutter, predicted = tiles.Windows(spots, boxes, margin, device), tiles.Edges(edges), []
    for number, box in enumerate(boxes):
        rows, in_tile = windows[number]
        outer = shapely.box(*np.float32(box.buffer(margin, join_style="mitre").bounds))
        assert np.array_equal(rows, np.flatnonzero(shapely.intersects_xy(outer, slide[0])))
        assert np.array_equal(in_tile, shapely.intersects_xy(box, slide[0][rows]))
        expected = matrix[rows.numpy()][:, rows[::2].numpy()].nonzero()
        found = cutter.between(rows, rows[::2].contiguous())
        assert sorted(found.T.tolist()) == sorted(np.transpose(expected).tolist())
        assert (
            cutter.between(rows, rows[:0]).shape == cutter.between(rows[:0], rows).shape == (2, 0)
        )
        predicted += rows[in_tile].tolist()
    assert set(predicted) == set(range(len(spots)))


@pytest.mark.parametrize(("cells", "genes"), [(400, 60), (400, 9), (7, 60)])
def test_components_of_sparse_counts(cells, genes):
    random = np.random.default_rng(2)
    counts = random.poisson(random.gamma(0.5, size=genes), (cells + 50, genes)).astype(np.float32)
    model = components.PCA(16, 0, "covariance_eigh").fit(sparse.csr_matrix(counts[:cells]))
    scores = model.transform(sparse.csr_matrix(counts))
    assert scores.shape == (cells + 50, 16) and scores.dtype == np.float32
    centred = counts - counts[:cells].mean(0, dtype=float)
    rank = min(16, genes, cells - 1)
    expected = centred @ np.linalg.svd(centred[:cells], full_matrices=False)[2][:rank].T
    signs = np.sign((expected * scores[:, :rank]).sum(0))
    np.testing.assert_allclose(scores[:, :rank] * signs, expected, atol=1e-5)
    assert not scores[:, rank:].any()


def test_components_do_not_depend_on_the_threads():
    rows, results = np.random.default_rng(3).random((600, 600)), []
    for threads in 1, 2:
        with threadpool_limits(threads):
            results.append(components.PCA(128).fit_transform(rows))
    assert np.array_equal(*results)


def blobs(sizes, spread=1.0):
    rows, labels = datasets.make_blobs(sizes, 128, cluster_std=spread, random_state=0)
    return rows.astype(np.float32), labels


def test_neighbours_and_jaccard_weights(device):
    rows, _ = blobs([200, 100])
    table = clusters.neighbours(rows, 10, device)
    expected = neighbors.NearestNeighbors(n_neighbors=10).fit(rows.astype(float))
    assert np.array_equal(table, expected.kneighbors(rows.astype(float))[1])
    linked = expected.kneighbors_graph(rows.astype(float)).toarray() > 0
    linked |= linked.T
    weights = (1 - spatial.distance.cdist(linked, linked, "jaccard")) * linked
    np.testing.assert_allclose(clusters.jaccard(table).toarray(), weights, atol=1e-15)


def test_louvain_is_as_good_as_networkxs_and_follows_its_seed():
    graph = clusters.jaccard(clusters.neighbours(np.random.default_rng(4).random((1000, 4)), 10))
    peer = networkx.from_scipy_sparse_array(graph)
    labels = clusters.louvain(graph, 2, 0)
    ours = [set(np.flatnonzero(labels == label)) for label in set(labels)]
    theirs = networkx.community.louvain_communities(peer, resolution=2, seed=0)
    ours, theirs = (networkx.community.modularity(peer, x, resolution=2) for x in (ours, theirs))
    assert ours > theirs - 0.01
    assert np.array_equal(labels, clusters.louvain(graph, 2, 0))
    assert not np.array_equal(labels, clusters.louvain(graph, 2, 1))


def test_phenograph_finds_planted_clusters_and_drops_small_ones(device):
    rows, planted = blobs([60, 80, 30, 70, 50, 55, 65, 75])
    labels = clusters.phenograph(rows, 20, min_size=30, device=device)
    assert metrics.adjusted_rand_score(labels, planted) == 1
    assert np.array_equal(labels, np.array([4, 0, -1, 2, 6, 5, 3, 1])[planted])


@pytest.mark.parametrize("rows", [np.eye(2), np.eye(3), np.zeros((40, 8))])
def test_phenograph_of_few_or_equal_rows(rows):
    labels = clusters.phenograph(rows, 10, 2)
    assert labels.shape == (len(rows),) and labels.min() == 0
    assert (np.diff(np.bincount(labels)) <= 0).all()
