"""Checks a kernel for one of the sphere's operations."""

import inspect
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from geodet import sphere
from geodet._abi import c
from geodet._errors import ArgumentError
from geodet._frameworks.choice import framework_of
from geodet._ops.call import host_descriptor
from geodet._ops.framework import Array
from geodet._ops.grids import as_grid
from geodet.testing import _cases, _judge

_GUARD = 256  # elements on each side of an output


def _filled(shape: tuple[int, ...], dtype: Any, how: int, name: str = "", rank: int = 0) -> Array:
    array = np.empty(shape, dtype)
    _judge.fill(host_descriptor(array), how, name, rank)
    return array


def _copy_to_host(array: Array) -> Array:
    return np.array(framework_of(array).download(array), order="C")


class _Problem:
    """A case's inputs, and the call of geodet.sphere that it stands for."""

    def __init__(self, case: str, parts: re.Match[str]) -> None:
        self.operation = parts["operation"]
        self.is_spectrum = self.operation in ("power", "cross")
        for_analysis = any(parts[name] for name in ("iterations", "ring_weights", "mask"))
        self.grid: list[Any] = [int(parts["nside"])] if parts["nside"] else []
        self.grid += [as_grid(parts["grid"])] if parts["grid"] else []
        misfit = (self.grid or parts["spin"]) if self.is_spectrum else not self.grid
        if misfit or (for_analysis and self.operation != "analysis"):
            raise ArgumentError(f"the parts of {case!r} do not fit its operation; see cases()")
        self.lmax, spin = int(parts["lmax"]), int(parts["spin"] or 0)
        self.batch = (int(parts["batch"]), 2) if spin else (int(parts["batch"]),)
        self.map_shape = as_grid(self.grid[0]).shape if self.grid else ()
        self.precision = f"float{parts['bits']}"
        self.options: dict[str, Any] = {"lmax": self.lmax}
        for given, key, value in (
            (parts["mmax"], "mmax", int(parts["mmax"] or 0)),
            (spin, "spin", spin),
            (parts["dense"], "layout", "dense"),
            (self.operation == "analysis", "iterations", int(parts["iterations"] or 0)),
            (parts["ring_weights"], "weights", "ring"),
            (parts["no_phase"], "condon_shortley", False),
        ):
            if given:
                self.options[key] = value
        self.inputs = [self._input(case, which) for which in range(1 + (self.operation == "cross"))]
        self.masks = {}
        if parts["mask"]:
            shape = self.map_shape if parts["mask"] == "mask" else self.batch + self.map_shape
            self.masks["mask"] = _filled(shape, float, _judge.SEEDED, case, 2) >= -0.5

    def _degrees_and_orders(self) -> Array:
        mmax = self.options.get("mmax", self.lmax)
        degrees, orders = grid = np.indices((self.lmax + 1, mmax + 1))
        return grid if "layout" in self.options else grid.T[(degrees >= orders).T].T

    def _input(self, case: str, which: int) -> Array:
        """Where `geodet diff` has NaN, to show that we never read there, this has 0."""
        if self.operation in ("adjoint", "analysis"):
            values = _filled(self.batch + self.map_shape, self.precision, _judge.SEEDED, case)
        else:
            degrees, orders = self._degrees_and_orders()
            dtype = np.result_type(self.precision, np.complex64)
            values = _filled(self.batch + orders.shape, dtype, _judge.SEEDED, case, which)
            values.imag[..., orders == 0] = 0
            values[..., (orders > degrees) | (degrees < self.options.get("spin", 0))] = 0
        for item in range(self.batch[0]):
            values[item] *= 16.0 ** -(item % 3)
        return values

    def expected(self) -> Array:
        function = getattr(sphere, "spectrum" if self.is_spectrum else self.operation)
        return function(*self.inputs, *self.grid, **self.options, **self.masks, backend="reference")

    def contract(self) -> c.Contract:
        contract = c.Contract.new()
        kind = c.OPERATION["spectrum" if self.is_spectrum else self.operation]
        c.contract_describe(kind, c.DTYPE[self.precision], self.lmax, contract)
        return contract

    def norm_floors(self) -> Array:
        """The input's norm times the operator's, as in geodet_contract."""
        squares = [
            abs(given * self.masks.get("mask", 1)).astype(float) ** 2 for given in self.inputs
        ]
        if self.is_spectrum:
            degrees = self._degrees_and_orders()[0].ravel()
            a, b = (
                np.array([np.bincount(degrees, item.ravel()) for item in sets])
                for sets in (squares[0], squares[-1])
            )
            weights = (2.0 * np.arange(self.lmax + 1) + 1) ** -2
            return np.sqrt((a * b).reshape(-1, self.lmax + 1) @ weights)
        density = math.prod(self.map_shape) / (4 * math.pi)
        gain = 1 / density if self.operation == "analysis" else density
        return np.sqrt(gain * squares[0].sum(axis=tuple(range(1, squares[0].ndim))))


def _takes_out(kernel: Callable[..., Array]) -> bool:
    try:
        return "out" in inspect.signature(kernel).parameters
    except ValueError:  # a compiled function may have no signature
        return False


def _run(
    kernel: Callable[..., Array],
    problem: _Problem,
    expected: Array,
    poison: int,
    convert: Callable[[Array], Array],
) -> tuple[Array, int, bool]:
    """Gives the result, the elements written around it, and whether an input changed."""
    inputs = [convert(given.copy()) for given in problem.inputs]
    masks = {name: convert(mask.copy()) for name, mask in problem.masks.items()}
    strays = 0
    if _takes_out(kernel):
        before = _filled((expected.size + 2 * _GUARD,), expected.dtype, poison)
        block = convert(before.copy())
        out = block[_GUARD:-_GUARD].reshape(expected.shape)
        kernel(*inputs, *problem.grid, **problem.options, **masks, out=out)
        after = _copy_to_host(block)
        result = after[_GUARD:-_GUARD].reshape(expected.shape)
        changed = (after.view(np.uint8) != before.view(np.uint8)).reshape(after.size, -1).any(1)
        strays = int(changed[:_GUARD].sum() + changed[-_GUARD:].sum())
    else:
        result = _copy_to_host(kernel(*inputs, *problem.grid, **problem.options, **masks))
    if (result.shape, result.dtype) != (expected.shape, expected.dtype):
        raise ArgumentError(
            f"the kernel gave {result.dtype} of shape {result.shape}, "
            f"expected {expected.dtype} of shape {expected.shape}"
        )
    pairs = zip([*inputs, *masks.values()], [*problem.inputs, *problem.masks.values()], strict=True)
    return result, strays, any(_copy_to_host(a).tobytes() != b.tobytes() for a, b in pairs)


def check_kernel(
    kernel: Callable[..., Array], case: str, *, convert: Callable[[Array], Array] = np.asarray
) -> _judge.Report:
    """Runs your transform or spectrum twice on a case, and checks it against the contract.

    It returns a `Report`, or raises `CheckError`. Where `geodet diff` puts NaN in places that are
    never read, these inputs have 0.

    Args:
        kernel: It is called as the function of `geodet.sphere` would be, with the input, a
            transform's grid, `lmax`, an analysis's `iterations`, and any other keywords that the
            case names. HEALPix in RING order comes as its nside. If it has a parameter `out`, it
            writes there, which also shows unwritten elements and overruns.
        case: A name from `cases`.
        convert: Turns a NumPy array into the kind that the kernel takes, such as `cupy.asarray` or
            `lambda a: torch.tensor(a, device="cuda")`.
    """
    __tracebackhide__ = True
    parts = _cases.parse(_cases.TRANSFORM, case, "sphere/synthesis/n8/l16/b2/f32")
    problem = _Problem(case, parts)
    expected = problem.expected()
    results, strays, changed = zip(
        *(_run(kernel, problem, expected, poison, convert) for poison in _judge.POISONS),
        strict=True,
    )
    report = _judge.compare(
        case,
        expected.shape,
        host_descriptor(expected),
        [host_descriptor(result) for result in results],
        contract=problem.contract(),
        norm_floors=problem.norm_floors(),
    )
    return _judge.passed(_judge.with_trespass(report, max(strays), any(changed)))
