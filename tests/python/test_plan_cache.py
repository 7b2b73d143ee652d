import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import geodet
from geodet import sphere
from geodet._abi.plans import PlanCache
from geodet._ops import transforms
from sphere_cases import random_maps


class Plan:
    def __init__(self, size=1):
        self.bytes = size


def add(cache, key, size=1, device=0, capturing=False):
    return weakref.ref(cache.get(device, key, lambda: Plan(size), capturing))


def test_each_device_keeps_its_most_recently_used():
    cache = PlanCache()
    cache.most_plans = 2
    elsewhere, a, b = add(cache, "a", device=1), add(cache, "a"), add(cache, "b")
    assert add(cache, "a")() is a()
    c = add(cache, "c")
    assert [plan() is not None for plan in (elsewhere, a, b, c)] == [True, True, False, True]


def test_the_size_is_bounded_but_the_latest_stays():
    cache = PlanCache()
    cache.most_bytes = 10
    small, huge = add(cache, "small", 6), add(cache, "huge", 50)
    assert small() is None
    assert huge() is not None


def test_a_captured_plan_is_never_evicted():
    cache = PlanCache()
    cache.most_plans = 1
    captured = add(cache, "a")
    assert add(cache, "a", capturing=True)() is captured()
    other = add(cache, "b")
    cache.trim(spare_newest=False, everything=True)
    assert other() is None
    assert add(cache, "a")() is captured()


def test_threads_that_ask_at_once_share_one_plan():
    cache, gate, made = PlanCache(), threading.Barrier(4), []

    def make():
        threading.Event().wait(0.05)
        made.append(Plan())
        return made[-1]

    def ask(_):
        gate.wait()
        return cache.get(0, "a", make, False)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(ask, range(4))) == set(made)
    assert len(made) == 1


@pytest.fixture
def one_plan():
    geodet.set_plan_limits(count=1)
    yield
    geodet.set_plan_limits(count=32)


def test_eviction_does_not_disturb_running_calls(one_plan):
    maps = random_maps(16)
    expected = [sphere.analysis(maps, lmax=lmax) for lmax in range(30, 34)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda i: sphere.analysis(maps, lmax=30 + i % 4), range(80)))
    for i, result in enumerate(results):
        np.testing.assert_array_equal(result, expected[i % 4])


def test_clear_plans_frees_them():
    def count():
        return sum(type(item) is transforms.Plan for item in gc.get_objects())

    geodet.clear_plans()
    before = count()
    sphere.analysis(random_maps(2))
    assert count() == before + 1
    geodet.clear_plans()
    assert count() == before
