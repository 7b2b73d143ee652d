"""tools/benchmark, on tiny rows."""

import json
import sys
import time
import types
from xml.etree import ElementTree

import numpy as np
import pytest

from geodet import sphere
from geodet.compat import cuhpx, pointops, torch_harmonics
from tools.benchmark import healpix_rows, point_rows, shtns, table
from tools.benchmark.__main__ import main

ONE = "sphere/analysis/n4/b2/f64"
TINY = [
    *(
        f"sphere/{way}/{size}"
        for way in ("analysis", "synthesis")
        for size in ("n4/b2/f32", "n4/s2/b1/f64", "n4/l11/iqu/b2/f64", "n4/b1/f64/numpy")
    ),
    *(f"sphere/analysis/n4/l11{field}/b2/f64/i3" for field in ("", "/s1", "/iqu")),
    *("sphere/analysis/n4/l11/b1/f32/idefault", "sphere/synthesis/gauss8x16/s1/b2/f32"),
    *(
        f"weather/{way}/{size}"
        for way in ("analysis", "synthesis")
        for size in ("equiangular9x16/b2", "gauss8x16/s1/b2")
    ),
    *("reorder/ring/nest/n4/b2", "points/knn/2x64/k4", "points/farthest/2x64"),
    *("points/gather/9x4/c3", "points/gradient/9x4/c3", "slide/knn/500", "slide/join/500"),
    *(
        "points/knn/2x64/k4/d20",
        "points/farthest/1x64/cube",
        "sums/unsorted/50x3/g7",
        "sums/csr/9x3/g7",
    ),
    *(
        f"directions/{it}"
        for it in ("evaluate/l9/s2/q50/f64", "adjoint/l9/q50/f32/t3", "rotate/l9")
    ),
]


def run(capsys, *arguments):
    status = main(["--json", "--seconds", "0", *arguments])
    return status, json.loads(capsys.readouterr().out)


def outcomes(report):
    return {(it["name"], it["status"]) for row in report["rows"] for it in row["peers"]}


def test_every_kind_of_row(capsys, monkeypatch, device):
    # The compatibility layers stand in for the peers that need compiling.
    for module in cuhpx, pointops, torch_harmonics:
        monkeypatch.setitem(sys.modules, module.__name__.rpartition(".")[2], module)
    for name in "almond", "fpsample", "jztree":
        monkeypatch.setitem(sys.modules, name, None)
    installed = ("ducc0", "healpy", "scipy", "shapely", "sklearn") if device == "cpu" else ()
    for name in installed:
        pytest.importorskip(name)
    status, report = run(capsys, "--device", device, *TINY)
    assert status == 0
    timed = {name for name, outcome in outcomes(report) if outcome == "timed"}
    assert timed >= {"cuhpx", "torch_harmonics", "torch", *(installed or ["pointops"])}
    assert {(name, "skipped") for name in ("almond", "fpsample", "shtns")} <= outcomes(report)
    first = next(peer for peer in report["rows"][0]["peers"] if peer["name"] == "cuhpx")
    assert first["ratio"] == first["ms"] / first["geodet_ms"] > 0
    assert all(table.maker(name, device) for name in table.rows_of(table.NAMES, device))


def listed(capsys, *arguments):
    assert main(["--list", "--device", "cuda", *arguments]) == 0
    return capsys.readouterr().out.split()


def test_tables_are_chosen_by_name_and_the_defaults_come_first(capsys):
    tables = [listed(capsys, "--table", name) for name in table.NAMES]
    assert listed(capsys) == [row for rows in tables for row in rows]
    assert all("/l6143/" in row or "/l1535/" in row for row in tables[0])
    assert listed(capsys, "--table", "weather", "synthesis*/s1/") == [
        "weather/synthesis/gauss180x360/s1/b64"
    ]


@pytest.mark.parametrize(("suffix", "iterations"), [("", 0), ("/i3", 3), ("/idefault", None)])
def test_a_name_sets_the_iterations(suffix, iterations):
    work = table.maker(f"sphere/analysis/n4/l11/b1/f64{suffix}", "cpu")()
    maps = np.random.default_rng(0).standard_normal((1, 192))
    assert np.array_equal(work.run(), sphere.analysis(maps, iterations=iterations))


def altered_ducc0(monkeypatch, method, change):
    """`change` takes the results of one method."""
    ducc0 = pytest.importorskip("ducc0")

    def adjoint(**options):
        result = ducc0.sht.adjoint_synthesis(**options)
        return change(result) if options["theta_interpol"] == method else result

    peer = types.ModuleType("ducc0")
    peer.healpix, peer.sht = ducc0.healpix, types.SimpleNamespace(adjoint_synthesis=adjoint)
    monkeypatch.setitem(sys.modules, "ducc0", peer)


@pytest.mark.parametrize(("slow", "chosen"), [(True, "off"), (False, "on")])
def test_ducc0_gets_its_faster_method(capsys, monkeypatch, slow, chosen):
    altered_ducc0(monkeypatch, slow, lambda result: time.sleep(0.3) or result)
    (peer,) = run(capsys, "--peer", "ducc0", ONE)[1]["rows"][0]["peers"]
    assert peer["method"] == f"theta_interpol {chosen}"


@pytest.mark.parametrize("wrong", [False, True])
def test_both_of_its_methods_must_agree(capsys, monkeypatch, wrong):
    altered_ducc0(monkeypatch, wrong, np.negative)
    status, report = run(capsys, "--peer", "ducc0", ONE)
    assert (status, outcomes(report)) == (1, {("ducc0", "disagrees")})


def test_almond_is_given_its_shapes_and_precision(capsys, monkeypatch):
    class Plan:
        def __init__(self, nside, lmax, spin):
            self.nside, self.options = nside, {"lmax": lmax, "spin": spin}

        def synthesis_device_batch(self, sets):
            assert (sets.ndim, sets.dtype) == (3 if self.options["spin"] else 2, complex)
            return sphere.synthesis(sets, self.nside, **self.options)

        def adjoint_device_batch(self, maps):
            assert (maps.ndim, maps.dtype) == (3 if self.options["spin"] else 2, float)
            return sphere.adjoint(maps, **self.options)

    peer = types.ModuleType("almond")
    peer.SynthesisPlan, peer.as_cupy = Plan, np.asarray
    monkeypatch.setitem(sys.modules, "almond", peer)
    monkeypatch.setattr(healpix_rows, "expect_device", lambda *_: None)
    rows = [f"sphere/{it}" for it in ("synthesis/n4/b3/f32", "analysis/n4/l11/iqu/b2/f64/i3")]
    status, report = run(capsys, "--peer", "almond", *rows)
    assert (status, outcomes(report)) == (0, {("almond", "timed")})


def test_jztree_returns_distances_first_and_takes_one_cloud(capsys, monkeypatch):
    def search(cloud, k):
        squared = ((cloud[:, None] - cloud) ** 2).sum(-1)
        return np.sqrt(np.sort(squared)[:, :k]), np.argsort(squared)[:, :k]

    peer, jax = types.ModuleType("jztree"), types.ModuleType("jax")
    peer.knn = types.SimpleNamespace(knn=types.SimpleNamespace(jit=search))
    jax.device_put = jax.block_until_ready = lambda arrays: arrays
    monkeypatch.setitem(sys.modules, "jztree", peer)
    monkeypatch.setitem(sys.modules, "jax", jax)
    monkeypatch.setattr(point_rows, "expect_device", lambda *_: None)
    report = run(capsys, "--peer", "jztree", "points/knn/1x64/k4", "points/knn/2x64/k4")[1]
    assert [row["peers"][0]["status"] for row in report["rows"]] == ["timed", "skipped"]


def test_chunks_of_cdist_are_joined_in_the_order_of_rows(capsys, monkeypatch):
    monkeypatch.setattr(point_rows, "CDIST_ELEMENTS", 2000)
    status, report = run(capsys, "--peer", "torch", "points/knn/2x64/k4/d20")
    assert (status, outcomes(report)) == (0, {("torch", "timed")})


def test_shtns_agrees(capsys):
    try:
        shtns.load("cpu")
    except OSError as error:
        pytest.skip(str(error))
    sizes = "gauss32x64/b1/f64", "gauss32x64/s1/b2/f64"
    status, report = run(
        capsys, *(f"sphere/{way}/{size}" for size in sizes for way in ("analysis", "synthesis"))
    )
    assert (status, outcomes(report)) == (0, {("shtns", "timed")})


@pytest.mark.parametrize("factor", [1 + 1e-11, np.nan])
def test_a_peer_that_disagrees_is_not_timed(capsys, monkeypatch, tmp_path, factor):
    healpy, _ = pytest.importorskip("healpy"), pytest.importorskip("ducc0")
    right = healpy.map2alm
    monkeypatch.setattr(healpy, "map2alm", lambda *args, **named: factor * right(*args, **named))
    status, report = run(capsys, "--peer", "ducc0", "--peer", "healpy", ONE)
    assert status == 1
    assert outcomes(report) == {("ducc0", "timed"), ("healpy", "disagrees")}
    assert not {"ms", "ratio"} & report["rows"][0]["peers"][1].keys()

    (tmp_path / "run.json").write_text(json.dumps(report | {"hardware": "<a> & b"}))
    assert main(["--chart", str(tmp_path / "run.json")]) == 0
    svg = ElementTree.fromstring(capsys.readouterr().out)
    assert len(svg.findall("{*}rect[@x]")) == 1
    assert all(it in "".join(svg.itertext()) for it in ("disagrees", "<a> & b"))


def test_the_loose_bound_on_cuhpx_hides_no_error_in_scale(capsys, monkeypatch):
    peer = types.ModuleType("cuhpx")
    peer.iSHT = lambda *sizes: lambda x: 1.001 * cuhpx.iSHT(*sizes)(x)
    monkeypatch.setitem(sys.modules, "cuhpx", peer)
    status, report = run(capsys, "--peer", "cuhpx", ONE, "sphere/synthesis/n4/b2/f64")
    assert status == 1
    assert [row["peers"][0]["status"] for row in report["rows"]] == ["failed", "disagrees"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "no row matches 'nothing'"),
        (["sphere/synthesis/n4/b1/f64/i3"], "no row matches"),
        (["--table", "numpy"], "no row matches"),
        (["--chart", __file__], "is not what --json"),
    ],
)
def test_bad_arguments(capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert message in capsys.readouterr().err
