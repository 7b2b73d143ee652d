"""Fields at random directions, and rotations, beside ducc0's."""

import functools
from types import ModuleType

import numpy as np

from geodet import sphere

from .contest import (
    FLOAT32_BOUND,
    Array,
    Rival,
    Work,
    float64_bound,
    noise,
    on_device,
    on_host,
    relative_l2,
    threads,
)

EULER_ANGLES = 0.3, 1.0, 2.0


def _sets(device: str, lmax: int, components: int, bits: int) -> Array:
    power = on_device(np.ones(lmax + 1, f"float{bits}"), device)
    return sphere.random_coefficients(power, seed=0, batch=components)


def evaluation(
    device: str, way: str, lmax: int, spin: int | None, count: int, bits: int, digits: int | None
) -> Work:
    uniform = np.random.default_rng(0).random((count, 2))
    places = np.stack([np.arccos(2 * uniform[:, 0] - 1), 2 * np.pi * uniform[:, 1]], 1)
    spin, components = spin or 0, 2 if spin else 1
    tolerance = 10.0**-digits if digits else None
    bound = 2 * tolerance if tolerance else FLOAT32_BOUND if bits == 32 else float64_bound(lmax)
    forward = way == "evaluate"
    given = (
        _sets(device, lmax, components, bits)
        if forward
        else noise((components, count), bits, device)
    )
    run = functools.partial(
        sphere.evaluate if forward else sphere.evaluate_adjoint,
        given,
        on_device(places, device),
        lmax=lmax,
        spin=spin,
        tolerance=tolerance,
    )

    def ducc0(peer: ModuleType) -> Rival:
        transform = functools.partial(
            peer.sht.synthesis_general if forward else peer.sht.adjoint_synthesis_general,
            **{"alm" if forward else "map": on_host(given)},
            loc=places,
            lmax=lmax,
            spin=spin,
            epsilon=max(bound / 2, 3e-13),  # it takes no less
            nthreads=threads(),
        )
        return Rival(transform, lambda ours, theirs: [relative_l2(ours, theirs, bound)])

    return Work(run, {"ducc0": ducc0})


def rotation(device: str, lmax: int) -> Work:
    sets = _sets(device, lmax, 1, 64)[0]

    def ducc0(peer: ModuleType) -> Rival:
        return Rival(
            functools.partial(
                peer.sht.rotate_alm, on_host(sets), lmax, *EULER_ANGLES, nthreads=threads()
            ),
            lambda ours, theirs: [relative_l2(ours, theirs, float64_bound(lmax))],
        )

    return Work(lambda: sphere.rotate(sets, *EULER_ANGLES), {"ducc0": ducc0})
