"""The threaded passes over large NumPy arrays give what NumPy's own do."""

import threading

import numpy as np
import pytest

from geodet import sphere
from geodet._frameworks import numpy_passes
from geodet.compat import healpy as ours

RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(numpy_passes, "_BYTES_PER_THREAD", 64)
    monkeypatch.setenv("OMP_NUM_THREADS", "5")


@pytest.mark.parametrize("shape", [(1001,), (3, 331), (41, 7), (2, 3, 2, 3, 2)])
def test_parts_cover_an_array_once(shape):
    visits = np.zeros(shape)

    def visit(part):
        visits[part] += 1
        return threading.current_thread()

    threads = numpy_passes.by_parts(visit, visits)
    assert (visits == 1).all()
    assert len(set(threads)) == min(5, max(shape))


def test_one_allowed_thread_is_the_callers(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    threads = numpy_passes.by_parts(lambda _: threading.current_thread(), np.zeros(1000))
    assert threads == [threading.current_thread()]


def test_the_caller_does_the_work_of_threads_that_cannot_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    values = RANDOM.standard_normal(1000).astype(">f4")
    assert np.array_equal(numpy_passes.converted(values, "float64"), values)


def test_an_error_on_another_thread_reaches_the_caller():
    values = np.zeros(1000)
    values[-1] = 1e300
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        numpy_passes.converted(values, "float32")


@pytest.mark.parametrize("dtype", [">f4", ">f8", "i2", "f8"])
def test_conversion(dtype):
    values = (100 * RANDOM.standard_normal((331, 3))).astype(dtype).T
    result = numpy_passes.converted(values, "float64")
    assert result.dtype == np.float64
    assert result.flags.carray
    assert np.array_equal(result, values)
    assert numpy_passes.converted(result, "float64") is result


@pytest.mark.parametrize("axis", [0, -2, -1])
def test_concatenation(axis):
    parts = np.split(RANDOM.standard_normal((3, 5, 101)), [1], axis)
    parts[0] = parts[0].astype(np.float32)
    assert np.array_equal(numpy_passes.concatenate(parts, axis), np.concatenate(parts, axis))


@pytest.mark.parametrize("pixel", [0, 400, 767])
def test_healpy_finds_one_unseen_pixel_in_any_part(pixel):
    maps = RANDOM.standard_normal((3, 768)).astype(">f4")
    maps[2, pixel] = ours.UNSEEN
    seen = maps > -1e30
    expected = sphere.analysis(maps.astype(float), polarised=True, iterations=3, mask=seen)
    assert np.array_equal(ours.map2alm(list(maps)), expected)


def test_a_nan_does_not_hide_an_unseen_pixel():
    maps = RANDOM.standard_normal(768)
    maps[:2] = np.nan, ours.UNSEEN
    result = ours.reorder(np.ma.MaskedArray(maps), inp="RING", out="RING")
    assert np.flatnonzero(result.mask).tolist() == [1]
