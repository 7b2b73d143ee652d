"""A healpy program has the same results, errors and side effects under `geodet run`."""

import importlib.util
import logging

import numpy as np
import pytest

import geodet
from both_ways import both_ways
from geodet.compat._adapters.healpy import _placement
from geodet.compat.healpy._backend import BACKEND
from healpix_files import make_files

needs_healpy = pytest.mark.skipif(not importlib.util.find_spec("healpy"), reason="needs healpy")


def assert_same(found, expected, name):
    assert type(found) is type(expected), name
    if isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, name)
    elif isinstance(expected, np.ndarray | float):
        assert np.asarray(found).dtype == np.asarray(expected).dtype, name
        assert np.shape(found) == np.shape(expected), name
        np.testing.assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(expected), name)
        found, expected = np.asarray(found), np.asarray(expected)
        peak = abs(expected[abs(expected) < 1e29]).max()
        np.testing.assert_allclose(found, expected, 0, 1e-11 * peak, err_msg=name)
    else:
        assert found == expected, name


@needs_healpy
def test_a_program_does_as_it_did(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # or healpy itself hangs in a fork
    alone, served, calls = both_ways("sky.py", tmp_path, make_files(tmp_path, monkeypatch))
    for name, expected in alone.items():
        assert_same(served[name], expected, name)
        assert name.startswith("left") or not isinstance(expected[0], str), expected[0]
    assert {name: count for name, count in calls.items() if "left" in name} == {
        "healpy.alm2map (left to the package)": 1,
        "healpy.map2alm (left to the package)": 3,
        "healpy.map2alm_spin (left to the package)": 1,
    }
    ours = "alm2cl alm2map alm2map_der1 alm2map_spin anafast map2alm map2alm_spin reorder smoothing"
    assert {f"healpy.{name}" for name in ours.split()} <= set(calls)


@pytest.fixture
def with_a_gpu(monkeypatch):
    monkeypatch.setattr(_placement._GPU, "is_usable", True)


def test_large_maps_go_to_the_gpu_unless_the_user_chose(with_a_gpu, monkeypatch):
    synthesis = _placement.on_best_device(lambda alms, nside: BACKEND.get())
    analysis = _placement.on_best_device(lambda maps, lmax=None: BACKEND.get())
    large = np.empty(12 * 128**2)
    assert [synthesis(0, 64), synthesis(0, nside=128), BACKEND.get()] == [None, "cuda", None]
    assert [analysis(large[:48]), analysis(large), analysis(maps=[large])] == [None, "cuda", "cuda"]
    monkeypatch.setenv("GEODET_BACKEND", "cpu")
    assert analysis(large) is None


def test_a_full_gpu_is_given_up_with_one_warning(with_a_gpu, caplog):
    @_placement.on_best_device
    def synthesis(alms, nside):
        if BACKEND.get():
            raise geodet.OutOfMemoryError("the GPU is full")
        return "on the CPU"

    assert [synthesis(0, 512), synthesis(0, 512)] == ["on the CPU"] * 2
    assert [(one.levelno, "is full" in one.message) for one in caplog.records] == [
        (logging.WARNING, True)
    ]


@needs_healpy
@pytest.mark.gpu
def test_the_gpu_is_found():
    assert _placement._Gpu().choose(12 * 128**2) == "cuda"
