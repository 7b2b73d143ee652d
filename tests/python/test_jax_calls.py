"""What JAX's arrays meet besides derivatives: sizes, other arrays, errors, plans and processes."""

import ctypes
import gc
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

import geodet
from geodet import points, polygons, segments, sphere
from jax_cases import ENDS, GROUPS, MASK, assert_close, enable_x64, jax, leaves, real, sets

pytestmark = pytest.mark.usefixtures("jax_platform")
jnp = jax.numpy
CLOUD, MAPS, SETS = (
    real(7, 3).astype("float32"),
    real(2, 48).astype("float32"),
    sets(10).astype("complex64"),
)


def assert_same(found, expected):
    assert all(isinstance(part, jax.Array) for part in leaves(found))
    narrowed = [np.asarray(x, jax.dtypes.canonicalize_dtype(x.dtype)) for x in leaves(expected)]
    assert [x.dtype for x in leaves(found)] == [x.dtype for x in narrowed]
    assert_close(found, narrowed, 0)


EXACT = {
    "locate": (lambda a: sphere.locate(a, 4), np.array([[np.pi, 1], [0.3, 2], [4, 0]], "float32")),
    "reorder": (lambda m: sphere.reorder(m, "ring", "nest"), np.arange(48, dtype="uint8")),
    "dense knn": (lambda p: points.knn(p, 3), np.stack([CLOUD, -2 * CLOUD])),
    "whole coordinates": (lambda p: points.knn(p, 2), np.arange(10).reshape(5, 2) ** 2),
    "traced offsets": (lambda o: points.knn(CLOUD, 2, offsets=o), np.array(ENDS)),
    "counts": (lambda p: points.farthest(p, np.array([2, 3]), offsets=[0, 3, 7]), CLOUD),
    "traced start": (
        lambda s: points.farthest(np.stack([CLOUD] * 2), 3, start=s),
        np.array([4, 1]),
    ),
    "traced queries": (lambda q: points.knn(CLOUD, 2, queries=q), 2 * CLOUD),
    "traced groups": (lambda g: segments.min(CLOUD, g, 4, allow_missing=True), GROUPS),
    "counted groups": (lambda v: segments.sum(v, abs(GROUPS).astype("uint8")), CLOUD),
    "no rows": (lambda v: segments.sum(v, offsets=[0, 0]), CLOUD[:0]),
    "subnormal": (lambda v: segments.sum(v, offsets=[0, 50000]), np.full(50000, 1e-44, "float32")),
}


@pytest.mark.parametrize("name", EXACT)
def test_exact_results_are_those_of_numpy(name):
    function, array = EXACT[name]
    for run in function, jax.jit(function):
        assert_same(run(jnp.asarray(array)), function(array))


SIZED = {
    "within": lambda p: points.within(p, 1.5, offsets=ENDS),
    "voxels": lambda p: points.voxels(p, 1.0, return_offsets=True),
    "graph": lambda p: points.graph(p, 3, max_distance=1.5),
}


@pytest.mark.parametrize("name", SIZED)
def test_a_size_from_the_data_works_eagerly_and_says_so_under_jit(name):
    function, cloud = SIZED[name], jnp.asarray(CLOUD)
    assert_same(function(cloud), function(CLOUD))
    with enable_x64(True):
        assert_same(function(cloud), function(CLOUD))
    with pytest.raises(geodet.UnsupportedError, match=r"depends on the data.*jax\.jit"):
        jax.jit(function)(cloud)


def test_pairs_have_gradients():
    def loss(p):
        return points.within(p, 1.5)[2].sum()

    assert_close(jax.grad(loss)(CLOUD), torch.func.grad(loss)(torch.tensor(CLOUD)), 1e-6)


def test_an_index_is_built_eagerly_and_outlives_its_program():
    index, expected = points.Index(jnp.asarray(CLOUD)), points.knn(CLOUD, 2, queries=CLOUD + 1)
    assert_same(pickle.loads(pickle.dumps(index)).knn(2, queries=CLOUD + 1), expected)
    held = [index]
    search = jax.jit(lambda q: held[0].knn(2, queries=q)).lower(CLOUD).compile()
    del index, held[0]
    jax.clear_caches()
    gc.collect()
    assert_same(search(CLOUD + 1), expected)
    with pytest.raises(geodet.UnsupportedError, match="index cannot be built"):
        jax.jit(lambda p: points.Index(p).knn(2))(CLOUD)


def test_reports_and_wide_results_arrive_narrowed():
    for run in (lambda f: f), jax.jit:
        fit = run(lambda m: sphere.least_squares(m, lmax=3, iterations=2))(jnp.asarray(MAPS))
        assert_close(fit, sphere.least_squares(MAPS, lmax=3, iterations=2), 1e-5)
    assert_close(sphere.pixel_centres(2, jnp.arange(48)), sphere.pixel_centres(2), 1e-7)
    huge = 1e25 * MAPS
    found = sphere.residual(jnp.asarray(huge), sphere.analysis(huge, lmax=3))
    assert_close(found, sphere.residual(huge, sphere.analysis(huge, lmax=3)), 1e-5)


def test_numpy_arrays_may_come_first():
    smoothed = jax.jit(lambda w: sphere.smooth(MAPS.astype(">f4"), fwhm=w, mask=MASK))(0.3)
    assert_close(smoothed, sphere.smooth(MAPS, fwhm=0.3, mask=MASK), 1e-5)


def test_half_precision():
    values = jnp.asarray(CLOUD, jnp.bfloat16)
    expected = segments.mean(torch.tensor(CLOUD).bfloat16(), offsets=ENDS)
    found = segments.mean(values, offsets=ENDS)
    assert found.dtype == jnp.bfloat16
    assert_close(found.astype("float32"), expected.float(), 0)


REFUSED = {
    "give count": lambda x: jax.jit(segments.sum)(x, GROUPS),
    "k is traced by JAX": lambda x: jax.jit(points.knn)(x, 2),
    "seed is traced": lambda x: jax.jit(lambda s: sphere.random_sky(abs(x[0]), 1, seed=s))(1),
    "groups holds 4294967296": lambda x: segments.sum(x, np.full(7, 2**32), 1),
    "too many pixels for int32": lambda x: sphere.locate(x[:, :2], 2**14),
    "groups is a PyTorch array": lambda x: segments.sum(x, torch.tensor(GROUPS), 4),
    "list of JAX arrays": lambda x: points.knn([x[0], x[1]], 1),
    "quadtrees do not take JAX arrays": lambda x: polygons.quadtree(x[:, :2], 4),
    "joins and quadtrees": lambda x: polygons.join(x[:, :2], CLOUD[:3, :2], [0, 3]),
    "queries has dtype": jax.jit(lambda p: points.knn(p, 1, queries=p > 0)),
    "nonesuch": jax.jit(lambda p: points.knn(p, 1, backend="nonesuch")),
    "offsets": lambda x: [points.knn(x, 1, offsets=jnp.array([0, end])) for end in (7, 9)],
    "centres": lambda x: points.subtract(x, x, np.zeros((2, 1), int)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_errors_are_geodets_own(cause):
    with pytest.raises(geodet.Error, match=cause):
        REFUSED[cause](jnp.asarray(CLOUD))


def test_a_failure_in_a_compiled_program_has_its_cause_and_harms_no_later_run():
    search = jax.jit(lambda o: points.knn(CLOUD, 1, offsets=o))
    with pytest.raises(
        (jax.errors.JaxRuntimeError, ValueError), match=r"GEODET_ERROR_ARGUMENT.*offsets"
    ):
        jax.block_until_ready(search(np.array([0, 9])))
    assert_same(search(np.array([0, 7])), points.knn(CLOUD, 1))


def test_the_variables_choose_the_context(monkeypatch):
    a = jnp.asarray(SETS)
    expected = sphere.synthesis(a, 2)
    monkeypatch.setenv("GEODET_CHECK", "1")
    assert_same(sphere.synthesis(a, 2), expected)
    monkeypatch.setenv("GEODET_CHECK", "often")
    with pytest.raises(geodet.Error, match="GEODET_CHECK"):
        sphere.synthesis(a, 2)
    monkeypatch.delenv("GEODET_CHECK")
    monkeypatch.setenv("GEODET_BACKEND", "reference")
    assert_same(sphere.synthesis(a, 2), sphere.synthesis(SETS, 2))


def test_a_program_is_one_custom_call():
    text = jax.jit(lambda a: sphere.synthesis(a, 2)).lower(SETS).compile().as_text()
    assert re.findall(r'custom_call_target="(\w+)"', text) == ["geodet"]
    assert " copy(" not in text


def test_programs_outlive_their_plans_on_any_thread():
    programs = {n: jax.jit(lambda a, n=n: sphere.synthesis(a, n)) for n in (1, 2, 3)}
    a = jnp.asarray(SETS)
    expected = {n: np.asarray(program(a)) for n, program in programs.items()}

    def run(n):
        for step in range(20):
            assert_same(programs[n](a), expected[n])
            if step % 7 == 0:
                geodet.clear_plans()

    geodet.set_plan_limits(count=1)
    try:
        with ThreadPoolExecutor(3) as threads:
            list(threads.map(run, programs))
    finally:
        geodet.set_plan_limits(count=32)


@pytest.mark.parametrize("jax_platform", ["cpu"], indirect=True)
def test_clear_plans_frees_those_of_programs():
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "mallinfo2"):
        pytest.skip("it reads glibc's counts of the host's memory")
    libc.mallinfo2.restype = type(
        "Info", (ctypes.Structure,), {"_fields_": [("n", ctypes.c_size_t * 10)]}
    )

    def freed():
        before = libc.mallinfo2().n
        geodet.clear_plans()
        after = libc.mallinfo2().n
        return sum(before[at] - after[at] for at in (4, 7))  # mapped, and in the heap

    a = np.ones(sphere.coefficient_count(200), "complex64")
    geodet.clear_plans()
    sphere.synthesis(a, 100)
    size = freed()
    assert size > 100_000
    program = jax.jit(lambda x: sphere.synthesis(x, 100))
    for _ in "shared with the compilation", "made again by the handler":
        result = program(a).block_until_ready()
        assert freed() == pytest.approx(size, rel=0.3)
        del result


def test_calls_keep_their_order_among_the_work_of_xla():
    def step(maps, _):
        return sphere.reorder(jnp.roll(maps, 1) + 1, "ring", "nest"), None

    maps = expected = np.arange(12 * 128**2, dtype="int32")
    for _ in range(20):
        expected = sphere.reorder(np.roll(expected, 1) + 1, "ring", "nest")
    program = jax.jit(lambda x: jax.lax.scan(step, x, length=20)[0])
    for _ in range(3):
        assert_same(program(maps), expected)


OTHER_PROCESS = """
import sys, numpy as np, geodet
assert "jax" not in sys.modules
import jax, jax.export
a = np.ones(10, "complex64")
jax.eval_shape(geodet.sphere.spectrum, a)  # which registers the handler
exported = jax.export.deserialize(bytearray(open("exported", "rb").read()))
try:
    exported.call(a).block_until_ready()
except Exception as error:
    print(error)
hits = []
jax.monitoring.register_event_listener(lambda event, **_: hits.append("cache_hits" in event))
found = jax.jit(lambda x: geodet.sphere.synthesis(x, 5))(a)
print("hits", sum(hits), np.allclose(found, geodet.sphere.synthesis(a, 5), atol=1e-5))
"""


def test_another_process_gets_the_right_result_or_an_error(tmp_path, jax_platform):
    pytest.importorskip("flatbuffers")
    pytest.importorskip("jax.export")
    function, a = jax.jit(lambda x: sphere.synthesis(x, 6)), np.ones(10, "complex64")
    with pytest.raises(ValueError, match="geodet"):
        jax.export.export(function)(a)
    unchecked = [jax.export.DisabledSafetyCheck.custom_call("geodet")]
    platforms = ["cpu" if jax_platform == "cpu" else "cuda"]
    exported = jax.export.export(function, platforms=platforms, disabled_checks=unchecked)(a)
    (tmp_path / "exported").write_bytes(exported.serialize())
    variables = {
        "JAX_PLATFORMS": platforms[0],
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path / "cache"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    command = [sys.executable, "-c", OTHER_PROCESS]
    for hits in 0, 1:
        printed = subprocess.check_output(
            command, cwd=tmp_path, env=os.environ | variables, text=True
        )
        assert "compiled by another process" in printed
        assert f"hits {hits} True" in printed


def test_the_manual():
    page = (Path(__file__).parents[2] / "docs/jax.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    assert examples
    for code in examples:
        exec(code, {})
