"""Agreement with Shapely, whose geometries are also taken as they are."""

import numpy as np
import pytest

import geodet
from geodet import polygons
from plane_cases import hard_points, square, stars

shapely = pytest.importorskip("shapely")
on_the_host = pytest.mark.parametrize("backend", ["reference", "cpu"])


def shapes(shift):
    """Plain, with holes, in several parts with an island, touching, and empty."""
    outlines = stars(np.random.default_rng(0), 12, 11, 25)
    plain = shapely.polygons(outlines)
    holed = [shapely.Polygon(it[::-1], [it.mean(0) + (it - it.mean(0)) / 4]) for it in outlines[:4]]
    lake = shapely.Polygon(square(0, 0, 20, 20), [square(2, 2, 18, 18)])
    parts = shapely.MultiPolygon([shapely.box(5, 5, 9, 9), lake, shapely.box(20, 20, 24, 27)])
    touching = shapely.Polygon(square(0, 0, 8, 8), [[[0, 0], [5, 2], [2, 5]]])
    found = np.array([*plain, shapely.Polygon(), *holed, parts, None, touching], object)
    found = shapely.transform(found, lambda xy: xy + shift)
    assert shapely.is_valid(found[shapely.is_geometry(found)]).all()
    return found


@on_the_host
@pytest.mark.parametrize("shift", [0, 5e6, 1e12])
@pytest.mark.parametrize("predicate", ["contains", "intersects"])
def test_hard_points(backend, shift, predicate):
    geometries = shapes(shift)
    spots = hard_points(np.random.default_rng(1), shapely.get_coordinates(geometries), 2500)
    matches = getattr(shapely, f"{predicate}_xy")(geometries, spots[:, :1], spots[:, 1:])
    pairs = polygons.join(spots, geometries, predicate=predicate, backend=backend)
    assert len(pairs[0]) > 2500 and np.array_equal(pairs, np.nonzero(matches))


@on_the_host
def test_growth_follows_distance(backend):
    random = np.random.default_rng(2)
    geometries = shapes(0)
    spots, grow = random.uniform(-8, 33, (2000, 2)), random.uniform(0.01, 2, len(geometries))
    distance = shapely.distance(shapely.points(spots)[:, None], geometries)
    pairs = polygons.join(spots, *polygons.from_shapely(geometries), grow=grow, backend=backend)
    assert np.array_equal(pairs, np.nonzero(distance < grow))
    assert (distance[pairs] > 0).sum() > 300


@on_the_host
def test_an_outline_of_100000_vertices(backend):
    random = np.random.default_rng(3)
    turn = np.arange(100_000) * 2 * np.pi / 100_000
    radius = 5 + np.sin(9 * turn) + random.uniform(0, 0.01, turn.size)
    vertices = radius[:, None] * np.stack([np.cos(turn), np.sin(turn)], 1)
    coast = shapely.Polygon(vertices)
    shapely.prepare(coast)
    count = 150 if backend == "reference" else 20_000
    spots = np.concatenate(
        [hard_points(random, vertices, count), random.uniform(-6, 6, (count, 2))]
    )
    labels = polygons.label(spots, coast, backend=backend)
    assert np.array_equal(labels == 0, shapely.contains_xy(coast, spots))


@on_the_host
def test_measures(backend):
    geometries = shapes(5e6)
    areas, centroids, boxes = polygons.measure(list(geometries), backend=backend)
    real = shapely.area(geometries) > 0
    expected = shapely.get_coordinates(shapely.centroid(geometries[real]))
    np.testing.assert_allclose(areas, np.nan_to_num(shapely.area(geometries)), rtol=1e-13)
    np.testing.assert_allclose(centroids[real], expected, rtol=1e-15)
    np.testing.assert_array_equal(boxes, shapely.bounds(geometries))
    assert (~real).sum() == 2 and np.isnan(centroids[~real]).all()


def test_other_geometries_are_named():
    box = shapely.box(0, 0, 1, 1)
    with pytest.raises(geodet.ArgumentError, match="geometry 1 is a LineString"):
        polygons.Index([box, shapely.LineString([[0, 0], [1, 1]])])
    with pytest.raises(geodet.ArgumentError, match="geometry 2 is a str"):
        polygons.from_shapely([box, None, "POINT (0 0)"])
    with pytest.raises(geodet.ArgumentError, match="offsets were given with Shapely"):
        polygons.measure([box], [0, 5])
    assert len(polygons.Index([])) == 0 and len(polygons.Index(shapely.MultiPolygon())) == 1


def test_the_polygons_of_a_collection_count():
    spiked = shapely.make_valid(shapely.Polygon([(0, 0), (2, 0), (2, 2), (5, 5), (2, 2), (0, 2)]))
    inner = shapely.GeometryCollection([shapely.box(1, 0, 3, 2), shapely.Point(4, 4)])
    overlapping = shapely.GeometryCollection([shapely.box(0, 0, 2, 2), inner])
    given = np.array([spiked, overlapping, shapely.GeometryCollection([shapely.Point(1, 1)])])
    assert polygons.measure(given).areas.tolist() == [4, 6, 0]
    pairs = polygons.join([[1.5, 1], [2.5, 1], [4, 4]], given, predicate="intersects")
    assert np.array_equal(pairs, [[0, 0, 1], [0, 1, 1]])
    assert all(kept.geom_type == "GeometryCollection" for kept in given)


@pytest.mark.parametrize("kind", ["series", "frame"])
def test_geopandas_gives_rows_whatever_its_index(kind):
    geopandas = pytest.importorskip("geopandas")

    def table(geometries):
        series = geopandas.GeoSeries(geometries, [f"row{n % 7}" for n in range(len(geometries))])
        if kind == "series":
            return series
        return geopandas.GeoDataFrame({"size": 1, "outline": series}, geometry="outline")

    geometries = shapes(0)
    spots = np.random.default_rng(4).uniform(0, 25, (500, 2))
    spots[[3, 9]] = np.nan
    points = shapely.points(spots)
    points[3], points[9] = None, shapely.Point()
    outlines, points = table(geometries), table(points)
    expected = np.nonzero(shapely.contains_xy(geometries, spots[:, :1], spots[:, 1:]))
    assert np.array_equal(polygons.join(spots, outlines), expected)
    assert np.array_equal(polygons.join(points, outlines), expected)
    assert np.array_equal(polygons.join(points.geometry.values, outlines), expected)
    assert np.array_equal(polygons.join(list(points.geometry), outlines), expected)
    assert polygons.count(points, outlines) == len(expected[0]) > 500
    index = polygons.Index(outlines)
    assert np.array_equal(np.hstack(list(index.join_chunks(points, chunk_rows=99))), expected)
    assert np.array_equal(index.label(points), polygons.label(spots, geometries))
    assert np.allclose(polygons.measure(outlines).areas, outlines.area.fillna(0))
    grow = outlines.area.fillna(0) / 100
    assert polygons.count(points, outlines, grow=grow) > len(expected[0])
    assert np.array_equal(polygons.quadtree(points, 50).labels, polygons.quadtree(spots, 50).labels)
    with pytest.raises(geodet.ArgumentError, match="a Polygon in row 0, expected a Point"):
        polygons.join(outlines, outlines)
    with pytest.raises(geodet.ArgumentError, match="no active geometry column"):
        polygons.measure(geopandas.GeoDataFrame({"size": [1]}))
