"""Counts calls for `geodet run`, in mapped files, so that no way of exiting loses them."""

import mmap
import os
import struct
import tempfile
import threading

_ENTRY = struct.Struct("=Q120s")  # tally_entry, in tools/run/tally.h
_CALLS = struct.Struct("=Q")


class _Tally:
    def __init__(self) -> None:
        self.folder = os.environ.get("GEODET_RUN_TALLY")
        self.restart()

    def restart(self) -> None:
        self._lock = threading.Lock()
        self._places: dict[str, tuple[mmap.mmap, int]] = {}
        self._free: list[tuple[mmap.mmap, int]] = []

    def _new_page(self) -> mmap.mmap:
        descriptor, _ = tempfile.mkstemp(dir=self.folder)
        with open(descriptor, "r+b") as file:
            file.write(bytes(mmap.PAGESIZE))  # a hole in a full disk would end in SIGBUS
            file.flush()
            return mmap.mmap(descriptor, mmap.PAGESIZE)

    def add(self, name: str) -> None:
        with self._lock:
            if name not in self._places:
                if not self._free:
                    try:
                        page = self._new_page()
                    except FileNotFoundError:  # on another machine, or after the command has ended
                        self.folder = None
                        return
                    self._free = [(page, at) for at in range(0, len(page), _ENTRY.size)]
                self._places[name] = page, at = self._free.pop()
                _ENTRY.pack_into(page, at, 0, name.encode())
            page, at = self._places[name]
            _CALLS.pack_into(page, at, _CALLS.unpack_from(page, at)[0] + 1)


_TALLY = _Tally()
os.register_at_fork(after_in_child=_TALLY.restart)


def count(name: str) -> None:
    """One call that geodet served."""
    if _TALLY.folder:
        _TALLY.add(name)


def count_left(name: str) -> None:
    """One call that went to the real package."""
    count(f"{name} (left to the package)")


# As torch.compiler.assume_constant_result: Dynamo calls them as it traces, and does not break.
for _function in (count, count_left):
    vars(_function)["_dynamo_marked_constant"] = True
