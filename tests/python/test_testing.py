"""geodet.testing passes right kernels and collectives, and gives wrong ones their verdicts."""

import functools
import itertools
import pickle
import sys
import time

import numpy as np
import pytest
import torch
import torch.distributed as dist

import geodet
import geodet.ranks
import ranks
from geodet import sphere, testing

SYNTHESIS = "sphere/synthesis/n8/l16/b3/f64"
PYTORCH = "ranks/tile/sum/f32/128x128/all/in2048/rankfill"


def outcome(check, *arguments, **options):
    try:
        return check(*arguments, **options)
    except testing.CheckError as error:
        return error.report


def test_cases():
    assert SYNTHESIS in testing.cases("sphere/synthesis", size="small")
    assert len(testing.cases("/in2048")) == 3 * 3 * 2 * 2
    assert testing.cases("*/f32/128x128/all/*fill") == [PYTORCH]
    with pytest.raises(geodet.ArgumentError, match="no case"):
        testing.cases("/gradient")
    for case in (SYNTHESIS + "/gradient", SYNTHESIS + "/mask", "sphere/power/n8/l4/b1/f32"):
        with pytest.raises(geodet.ArgumentError, match=r"see cases\(\)"):
            testing.check_kernel(sphere.synthesis, case)


def test_our_functions_pass_every_case(device):
    for case in testing.cases("sphere/", size="small"):
        kernel = getattr(sphere, case.split("/")[1], sphere.spectrum)
        report = testing.check_kernel(
            kernel, case, convert=functools.partial(torch.tensor, device=device)
        )
        assert report.norm_error <= report.norm_bound


def test_a_spin_kernel_with_the_wrong_sign_of_u_is_caught():
    def kernel(coefficients, grid, lmax, spin):
        return sphere.synthesis(coefficients, grid, spin=spin) * np.array([1, -1])[:, None, None]

    (case,) = testing.cases("sphere/synthesis/gauss9x18/l*/s2/b1/f64", size="small")
    with pytest.raises(testing.CheckError, match="gross; 162 of 324"):
        testing.check_kernel(kernel, case)


def test_healpy_passes():
    import healpy  # not at the top, where every rank would pay for it

    def kernel(coefficients, nside, lmax):
        return np.stack([healpy.alm2map(it, nside, lmax) for it in coefficients])

    report = testing.check_kernel(kernel, SYNTHESIS)
    assert 0 < report.norm_error < report.norm_bound == 1e-15 * (16 + 64)
    assert (report.elements, report.mismatches) == (3 * 768, 0)


@pytest.mark.gpu
def test_cupy_passes():
    cupy = pytest.importorskip("cupy")
    assert testing.check_kernel(sphere.synthesis, SYNTHESIS, convert=cupy.asarray).elements


def in_single_precision(coefficients, nside, lmax):
    return sphere.synthesis(coefficients.astype(np.complex64), nside).astype(float)


def without_the_phase(coefficients, nside, lmax):
    return sphere.synthesis(coefficients, nside, condon_shortley=False)


def scribbling(coefficients, nside, lmax):
    maps = sphere.synthesis(coefficients, nside)
    coefficients[0, 0] = 0
    return maps


def wavering(coefficients, nside, lmax, calls=itertools.count()):  # noqa: B008
    return sphere.synthesis(coefficients, nside) * (1 + 2.0**-52 * (next(calls) % 2))


def into_out(coefficients, nside, lmax, out):
    out[:] = sphere.synthesis(coefficients, nside)


def short_of_a_pixel(coefficients, nside, lmax, out):
    out[:, :-1] = sphere.synthesis(coefficients, nside)[:, :-1]


def past_the_end(coefficients, nside, lmax, out):
    into_out(coefficients, nside, lmax, out)
    np.lib.stride_tricks.as_strided(out.ravel(), (out.size + 1,))[-1] = 0


@pytest.mark.parametrize(
    ("kernel", "verdict"),
    [
        (into_out, "pass"),
        (wavering, "unstable"),
        (in_single_precision, "rounding"),
        (without_the_phase, "gross"),
        (short_of_a_pixel, "unwritten"),
        (scribbling, "input-changed"),
        (past_the_end, "overrun"),
    ],
)
def test_kernel_verdicts(kernel, verdict):
    assert outcome(testing.check_kernel, kernel, SYNTHESIS).verdict == verdict


def test_a_failure_says_where():
    def kernel(coefficients, nside, lmax):
        maps = sphere.synthesis(coefficients, nside)
        maps[1, 700] += 2
        return maps

    words = r"gross; 1 of 2304 elements mismatch.* absolute difference 2 at \[1, 700\]"
    with pytest.raises(AssertionError, match=words) as caught:
        testing.check_kernel(kernel, SYNTHESIS)
    assert pickle.loads(pickle.dumps(caught.value)).report == caught.value.report
    with pytest.raises(
        geodet.ArgumentError, match=r"float32 of shape \(3, 768\), expected float64"
    ):
        testing.check_kernel(lambda *_, lmax: np.zeros((3, 768), np.float32), SYNTHESIS)


def gathered_sum(tiles, out, roots, fault=None):
    rank = dist.get_rank()
    for index, (tile, root) in enumerate(zip(tiles, roots, strict=True)):
        terms = [tile.new_empty(tile.shape) for _ in range(dist.get_world_size())]
        dist.all_gather(terms, tile.contiguous())
        if fault != "each hop":
            terms = [it.float() for it in terms]
        if rank == root and (fault, index) != ("unwritten", 2):
            out.copy_(functools.reduce(torch.add, terms[fault == "no rank 0" :]))
    if fault == "touch" and rank not in roots:
        out[0, 0] = 0
    if fault == "scribble" and rank == 1:
        tiles[0].zero_()


def expect_failure_on_all_ranks(own, case, *, stuck):
    """Rank 1 raises after its part in the collective, or before, which leaves the others in it."""

    def collective(*arguments):
        if dist.get_rank() != 1 or not stuck:
            gathered_sum(*arguments)
        if dist.get_rank() == 1:
            raise LookupError("a bug")

    start = time.monotonic()
    kind = LookupError if dist.get_rank() == 1 else geodet.TransportError
    with pytest.raises(kind, match=r"^(rank 1 raised LookupError\(')?a bug"):
        testing.check_collective(collective, case, device=own)
    assert time.monotonic() - start < 20


def check_collectives(device):
    varied = "ranks/tile/sum/bf16/33x47/half"
    with ranks.process_group(device) as own:
        check = functools.partial(outcome, testing.check_collective, device=own)
        expect_failure_on_all_ranks(own, varied, stuck=False)
        reports = {
            fault: check(functools.partial(gathered_sum, fault=fault), varied)
            for fault in (None, "each hop", "no rank 0", "touch", "scribble")
        }
        for fault in ("each hop", "no rank 0"):
            collective = functools.partial(gathered_sum, fault=fault)
            reports[f"{fault}, fast"] = check(collective, varied, mode="fast")
        reports["unwritten"] = check(functools.partial(gathered_sum, fault="unwritten"), PYTORCH)
        ours = [PYTORCH, *testing.cases("/tile/mean/"), *testing.cases("/sum/f32/0x8")]
        verdicts = {check(geodet.ranks.multi_root_tile_reduce, case).verdict for case in ours}
        geodet.ranks.close()
        if device == "cpu":  # it ends the group
            expect_failure_on_all_ranks(own, varied, stuck=True)
    assert "geodet.torch" not in sys.modules, "it doubles the time that a rank takes to start"
    return reports, verdicts


def test_collective_verdicts(device):
    results = ranks.run(check_collectives, device, 4)
    assert all(it == results[0] for it in results)
    reports, ours = results[0]
    assert ours == {"pass"}
    assert {fault: (it.verdict, it.rank) for fault, it in reports.items()} == {
        None: ("pass", 0),
        "each hop": ("rounding", 0),
        "each hop, fast": ("pass", 0),
        "no rank 0": ("gross", 0),
        "no rank 0, fast": ("gross", 0),
        "touch": ("overrun", 2),
        "scribble": ("input-changed", 1),
        "unwritten": ("unwritten", 2),
    }
    assert str(reports["unwritten"]).startswith(
        f"{PYTORCH}, rank 2, tile 2: unwritten; 16384 of 4194304 elements mismatch; "
        "largest absolute difference 6 at [128, 0]"
    )
