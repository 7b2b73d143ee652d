"""Gives one of torch-harmonics' classes geodet's transform, and spares it its Legendre table.

The table takes seconds and gigabytes, so it is made only when something reads it. Since the reader
may also change it, that module is then left to torch-harmonics. Reading adds no buffer: one rank
may do it alone, and DDP needs the same buffers on all.
"""

import copy
import functools
from concurrent.futures import ThreadPoolExecutor
from types import FunctionType
from typing import Any, NoReturn

import torch
from torch import Tensor

from geodet._errors import ArgumentError, MismatchError, UnsupportedError
from geodet._frameworks.entry import eager_entry, give_own_code
from geodet.compat._adapters.torch_harmonics._forward import Kind, Transform
from geodet.compat._redirect.replacing import leaving
from geodet.compat._redirect.tally import count, count_left

_TRANSFORM = "_geodet_transform"
_READ_TABLE = "_geodet_table"
_ARGUMENTS = "_geodet_arguments"
# An empty buffer, which follows `to` and `float` as the table would.
_PLACE = "_geodet_place"


class _TableReached(Exception):
    pass


def _stop(*_: object, **__: object) -> NoReturn:
    raise _TableReached


def _up_to_table(init: FunctionType) -> FunctionType:
    """The real constructor sets every size and attribute before it asks for the table."""
    names = init.__globals__ | {"_precompute_legpoly": _stop, "_precompute_dlegpoly": _stop}
    return FunctionType(init.__code__, names, None, init.__defaults__, init.__closure__)


def leave(real: Any, name: str) -> None:
    real.forward = leaving(name, real.forward)


def take_over(real: Any, name: str, kind: Kind) -> None:
    if "__getattr__" in vars(real):  # as after a reload of the package
        return
    real_init, real_forward, sized_init = real.__init__, real.forward, _up_to_table(real.__init__)
    table = ("dpct" if kind.vector else "pct") if kind.inverse else "weights"

    def lacks_buffer(self: Any) -> bool:
        return _PLACE in self._buffers and not (table in self._buffers or table in self._parameters)

    def is_ours(self: Any) -> bool:
        read = self.__dict__.get(_READ_TABLE)
        # Ranks that took different paths would hang, so there only a change counts.
        return lacks_buffer(self) and (read is None or (kind.distributed and not read._version))

    def make_twin(self: Any) -> Any:
        twin, (arguments, keywords) = real.__new__(real), vars(self)[_ARGUMENTS]
        place = self._buffers[_PLACE]

        def make() -> Any:
            real_init(twin, *arguments, **keywords)
            return twin.to(place.device, place.dtype)

        # A new thread is outside of any trace, inference mode or default device.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(make).result()

    def current_table(self: Any) -> Tensor:
        read, place = vars(self).get(_READ_TABLE), self._buffers[_PLACE]
        if read is None:
            read = make_twin(self)._buffers[table].data  # whose count of changes starts at 0
        with torch.inference_mode(False):
            moved: Tensor = read.to(place)
            return moved.add_(0) if read._version and not moved._version else moved

    @eager_entry
    def read_table(self: Any) -> Tensor:
        vars(self)[_READ_TABLE] = read = current_table(self)
        return read

    def expect_assignment(self: Any, attribute: str) -> None:
        if attribute == table and "_buffers" in self.__dict__ and lacks_buffer(self):
            vars(self).pop(_READ_TABLE, None)
            self._buffers[table] = None
            self._non_persistent_buffers_set.add(table)

    def give_transform(self: Any, place: Tensor) -> None:
        vars(self)[_TRANSFORM] = Transform(self, kind)  # not among the model's modules
        self.register_buffer(_PLACE, place, persistent=False)

    @functools.wraps(real_init)
    def __init__(self: Any, *arguments: Any, **keywords: Any) -> None:
        try:
            sized_init(self, *arguments, **keywords)
            return
        except _TableReached:
            vars(self)[_ARGUMENTS] = arguments, keywords
        try:
            give_transform(self, torch.empty(0, dtype=torch.float64))
        except (ArgumentError, AttributeError):
            del vars(self)[_ARGUMENTS]
            real_init(self, *arguments, **keywords)

    @functools.wraps(real_forward)
    def forward(self: Any, x: Tensor) -> Any:
        if is_ours(self) and torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call]
            self = make_twin(self)  # so that the trace can be saved, and loads without geodet
        elif is_ours(self) and self._geodet_transform.takes(x, self):
            try:
                result = self._geodet_transform.forward(x)
            except MismatchError:
                count(f"{name} (failed its check)")
                raise
            except (ArgumentError, UnsupportedError):
                if kind.distributed:  # the other ranks have gone on
                    raise
            else:
                count(name)
                return result
        count_left(name)
        return real_forward(self, x)

    def __getattr__(self: Any, attribute: str) -> Any:
        if attribute == table and "_buffers" in self.__dict__ and lacks_buffer(self):
            return read_table(self)
        return super(real, self).__getattr__(attribute)

    def __setattr__(self: Any, attribute: str, value: Any) -> None:
        expect_assignment(self, attribute)
        super(real, self).__setattr__(attribute, value)

    def __delattr__(self: Any, attribute: str) -> None:
        expect_assignment(self, attribute)
        super(real, self).__delattr__(attribute)

    def register_buffer(self: Any, name: str, tensor: Any, persistent: bool = True) -> None:
        expect_assignment(self, name)
        super(real, self).register_buffer(name, tensor, persistent)

    def __getstate__(self: Any) -> dict[str, Any]:
        """As without geodet, so that a saved model loads anywhere."""
        state: dict[str, Any] = super(real, self).__getstate__()
        if state.pop(_TRANSFORM, None) is not None:
            buffers = state["_buffers"] = self._buffers.copy()
            unsaved = state["_non_persistent_buffers_set"] = set(self._non_persistent_buffers_set)
            state.pop(_READ_TABLE, None)
            if lacks_buffer(self):
                buffers[table] = current_table(self)
                unsaved.add(table)
            if not is_ours(self):
                del state[_ARGUMENTS]
            del buffers[_PLACE]
            unsaved.discard(_PLACE)
        return state

    def __setstate__(self: Any, state: dict[str, Any]) -> None:
        super(real, self).__setstate__(state)
        if _ARGUMENTS in state and table in self._buffers:
            self._buffers = self._buffers.copy()
            give_transform(self, self._buffers.pop(table).new_empty(0))

    def __deepcopy__(self: Any, copied: dict[int, Any]) -> Any:
        twin = copied[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(super(real, self).__getstate__(), copied))
        return twin

    def __prepare_scriptable__(self: Any) -> Any:
        """TorchScript reads the real source, which needs the table."""
        if type(self).forward is not forward:
            return self
        scriptable: Any = type(type(self).__name__, (type(self),), {"forward": real_forward})
        twin = scriptable.__new__(scriptable)
        vars(twin).update(self.__getstate__())
        vars(twin).pop(_ARGUMENTS, None)
        return twin

    give_own_code(forward, f"{real.__name__}_forward")
    real.__init__, real.forward = __init__, forward
    saving = __getstate__, __setstate__, __deepcopy__, __prepare_scriptable__
    for method in (__getattr__, __setattr__, __delattr__, register_buffer, *saving):
        setattr(real, method.__name__, method)
