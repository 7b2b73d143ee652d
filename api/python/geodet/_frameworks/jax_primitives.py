"""Two primitives, which serve every description: a call, and the tangent of a call.

JAX gets a gradient by transposing a tangent. The second primitive computes with the description's
`jvp` and transposes to its `backward`, so both modes do the arithmetic that PyTorch does.
"""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from geodet._abi import c
from geodet._errors import BY_STATUS, UnsupportedError
from geodet._frameworks import jax_in_memory, jax_lowering, jax_shards
from geodet._frameworks.jax_signatures import Signature
from geodet._frameworks.jax_versions import enable_x64, vary, varying_axes
from geodet._ops.framework import Array, Framework
from geodet._ops.operation import Saved

_FAILURE = re.compile(r"GEODET_(ERROR_[A-Z]+): (.*)")


def _as_arrays(operands: Iterable[Any]) -> tuple[Array, ...]:
    """JAX hands a rule the NumPy arrays and numbers that its caller gave."""
    return tuple(x if isinstance(x, jax.Array) else jnp.asarray(x) for x in operands)


def _as_type(array: Array, aval: Any) -> Array:
    if array.dtype != aval.dtype:
        array = jax.lax.convert_element_type(array, aval.dtype)
    return vary(jax_shards.with_sharding(array, aval.sharding), varying_axes(aval))


def _zeros(aval: Any) -> Array:
    return _as_type(jnp.zeros(aval.shape, aval.dtype), aval)


def _has_tangents(aval: Any) -> bool:
    return bool(jnp.issubdtype(aval.dtype, jnp.inexact))


def _no_tangent(array: Array) -> Any:
    return ad.Zero(jax.typeof(array).to_tangent_aval())


def _is_zero(tangent: Any) -> bool:
    return type(tangent) is ad.Zero


def _conjugate(array: Array) -> Array:
    """JAX's gradient of a complex number is the conjugate of the descriptions'."""
    return jnp.conj(array) if jnp.iscomplexobj(array) else array


class _Derivative:
    """Of one call, by the operands that are `needed`. It reads the arrays that are `kept`."""

    def __init__(
        self, signature: Signature, avals: Sequence[Any], needed: Collection[str], result: Any
    ) -> None:
        self.signature, self.result, operation = signature, result, signature.operation
        self.avals = dict(zip(signature.names, avals, strict=True))
        self.needed = [name for name in self.avals if name in needed]
        self.kept = [x for x in operation.keeps if x in self.avals or x not in operation.names]
        self._identity = signature, tuple(avals), tuple(self.needed), result

    def __hash__(self) -> int:
        return hash(self._identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Derivative) and self._identity == other._identity

    def __repr__(self) -> str:
        return f"{self.signature!r} by {self.needed}"

    def _saved(self, framework: Framework, kept: dict[str, Array]) -> Saved:
        return Saved(
            settings=self.signature.settings,
            needed=self.needed,
            shapes={name: aval.shape for name, aval in self.avals.items()},
            dtypes={name: framework.dtype(aval) for name, aval in self.avals.items()},
            **dict.fromkeys(self.signature.operation.keeps) | kept,
        )

    def forward(self, framework: Framework, *operands: Array) -> Array:
        """From the kept arrays, and then the tangents of the needed ones."""
        operation = self.signature.operation
        operands = _as_arrays(operands)
        kept = dict(zip(self.kept, operands, strict=False))
        given = dict(zip(self.needed, operands[len(self.kept) :], strict=True))
        tangents = [
            given[name] if name in given else _zeros(aval) if _has_tangents(aval) else None
            for name, aval in self.avals.items()
        ]
        saved = self._saved(framework, kept)
        change = operation.jvp(framework, saved, *self.signature.spread(tangents))
        return _as_type(change, self.result)

    def backward(self, framework: Framework, kept: dict[str, Array], cotangent: Any) -> list[Any]:
        """The cotangents of the needed arrays."""
        if _is_zero(cotangent):
            return [None] * len(self.needed)
        saved = self._saved(framework, dict(zip(kept, _as_arrays(kept.values()), strict=True)))
        found = self.signature.operation.backward(framework, saved, _conjugate(cotangent))
        return [
            None if found.get(name) is None else _as_type(_conjugate(found[name]), self.avals[name])
            for name in self.needed
        ]


class Primitives:
    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        self._compiled = functools.lru_cache(1024)(self._compile)
        self.call, self._tangent = call, tangent = Primitive("geodet"), Primitive("geodet_tangent")
        call.multiple_results = True
        call.def_impl(self._run)
        call.def_abstract_eval(self._results)
        ad.primitive_jvps[call] = self._jvp
        ad.primitive_transposes[call] = self._transpose
        batching.primitive_batchers[call] = self._batch
        mlir.register_lowering(call, jax_lowering.refuse)
        for platform in ("cpu", "cuda"):
            lower = functools.partial(jax_lowering.lower, framework, platform)
            mlir.register_lowering(call, lower, platform=platform)

        tangent.def_impl(self._forward)
        tangent.def_abstract_eval(lambda *_, derivative: derivative.result)
        ad.primitive_jvps[tangent] = self._tangent_jvp
        ad.primitive_transposes[tangent] = self._tangent_transpose
        batching.primitive_batchers[tangent] = self._tangent_batch
        mlir.register_lowering(tangent, mlir.lower_fun(self._forward, multiple_results=False))

    def _compile(self, signature: Signature) -> tuple[Callable[..., Any], set[Any]]:
        """With the operands' types for which it has run."""

        def geodet(*operands: Array) -> Any:
            return self.call.bind(*operands, signature=signature)

        return jax.jit(geodet), set()

    def _run(self, *operands: Array, signature: Signature) -> Any:
        """Outside jax.jit. A failure is then geodet's own exception."""
        operands = _as_arrays(operands)
        if signature.operation.waits and all(len(x.devices()) == 1 for x in operands):
            *arrays, settings = signature.arguments(operands)
            return jax_in_memory.compute(signature.operation, arrays, settings)
        program, proven = self._compiled(signature)
        types = tuple((operand.shape, operand.dtype) for operand in operands)
        try:
            with jax.disable_jit(False):
                outputs = program(*operands)
            # JAX reports a failure only to one who waits. A GPU is left to run ahead once the
            # library has accepted these types, unless it reads values too.
            on_host = next(iter(outputs[0].devices())).platform == "cpu"
            if on_host or types not in proven or signature.has_values_checked:
                outputs[0].block_until_ready()
                proven.add(types)
        except (jax.errors.JaxRuntimeError, ValueError) as error:
            if not (failure := _FAILURE.search(str(error))):
                raise
            raise BY_STATUS[c.STATUS[failure[1].lower().replace("_", "-")]](failure[2]) from None
        return outputs

    def _results(self, *avals: Any, signature: Signature) -> list[Any]:
        results = signature.operation.results(self._framework, *signature.arguments(avals))
        with enable_x64(signature.wide):
            return [
                avals[0].update(
                    shape=tuple(shape),
                    dtype=jax.dtypes.canonicalize_dtype(jnp.dtype(dtype)),
                    weak_type=False,
                    sharding=jax_shards.result_sharding(avals, len(shape)),
                )
                for shape, dtype in results
            ]

    def _batch(
        self, operands: Sequence[Array], axes: Sequence[Any], *, signature: Signature
    ) -> Any:
        operands = _as_arrays(operands)
        first, along = next(
            pair for pair in zip(operands, axes, strict=True) if pair[1] is not None
        )
        found, axis = signature.operation.batch(
            self._framework,
            first.shape[along],
            signature.spread(axes),
            *signature.arguments(operands),
        )
        outputs = found if isinstance(found, tuple) else (found,)
        return [jax_shards.mapped_like(x, axis, first, along) for x in outputs], [axis] * len(
            outputs
        )

    def _jvp(
        self, operands: Sequence[Array], tangents: Sequence[Any], *, signature: Signature
    ) -> Any:
        operation, outputs = signature.operation, self.call.bind(*operands, signature=signature)
        changes = [_no_tangent(output) for output in outputs]
        given = {
            name: tangent
            for name, operand, tangent in zip(signature.names, operands, tangents, strict=True)
            if _has_tangents(operand) and not _is_zero(tangent)
        }
        if not (given and operation.differentiable and _has_tangents(outputs[0])):
            return outputs, changes
        if len(given) == 1 and given.keys() <= operation.keeps_only_for.keys():
            # Its own gradient does not read that array, so it is linear in it.
            moved = dict(zip(signature.names, operands, strict=True)) | given
            changes[0] = self.call.bind(*moved.values(), signature=signature)[0]
        else:
            avals = [jax.typeof(operand) for operand in operands]
            derivative = _Derivative(signature, avals, given, changes[0].aval)
            arrays = dict(zip(operation.outputs, outputs, strict=True))
            arrays |= zip(signature.names, operands, strict=True)
            kept = [arrays[name] for name in derivative.kept]
            changes[0] = self._tangent.bind(*kept, *given.values(), derivative=derivative)
        return outputs, changes

    def _transpose(self, cotangents: Sequence[Any], *operands: Any, signature: Signature) -> Any:
        """JAX asks only for operands in which the caller holds it to be linear."""
        operation = signature.operation
        given = dict(zip(signature.names, operands, strict=True))
        linear = [name for name, operand in given.items() if ad.is_undefined_primal(operand)]
        avals = [x.aval if name in linear else jax.typeof(x) for name, x in given.items()]
        derivative = _Derivative(signature, avals, linear, None)
        if not operation.differentiable or set(derivative.kept) - given.keys():
            raise UnsupportedError(
                f"{operation.name} is not linear in {' and '.join(linear)}, so it has no transpose"
            )
        unread = {x for x, user in operation.keeps_only_for.items() if user not in linear}
        # A linear function's gradient does not read its argument. Any other must not look right.
        kept = {
            x: _zeros(given[x].aval) + jnp.nan if x in linear else given[x]
            for x in derivative.kept
            if x not in unread
        }
        found = derivative.backward(self._framework, kept, cotangents[0])
        return [dict(zip(linear, found, strict=True)).get(name) for name in given]

    def _forward(self, *operands: Array, derivative: _Derivative) -> Array:
        return derivative.forward(self._framework, *operands)

    def _tangent_transpose(self, cotangent: Any, *operands: Any, derivative: _Derivative) -> Any:
        kept, tangents = operands[: len(derivative.kept)], operands[len(derivative.kept) :]
        found = derivative.backward(
            self._framework, dict(zip(derivative.kept, kept, strict=True)), cotangent
        )
        pairs = zip(tangents, found, strict=True)
        return [None] * len(kept) + [y if ad.is_undefined_primal(x) else None for x, y in pairs]

    def _tangent_jvp(
        self, operands: Sequence[Array], tangents: Sequence[Any], *, derivative: _Derivative
    ) -> Any:
        moving = [place for place, tangent in enumerate(tangents) if not _is_zero(tangent)]

        def forward(*moved: Array) -> Array:
            given = dict(enumerate(operands)) | dict(zip(moving, moved, strict=True))
            return self._forward(*given.values(), derivative=derivative)

        return jax.jvp(forward, [operands[at] for at in moving], [tangents[at] for at in moving])

    def _tangent_batch(
        self, operands: Sequence[Array], axes: Sequence[Any], *, derivative: _Derivative
    ) -> Any:
        forward = functools.partial(self._forward, derivative=derivative)
        return jax.vmap(forward, tuple(axes))(*operands), 0
