"""Keeping signals' handlers out of the C library's calls back into Python."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from types import FrameType

_SIGNALS = signal.valid_signals()


@contextlib.contextmanager
def signals_deferred() -> Iterator[None]:
    """Runs the handlers afterwards, so that Ctrl-C raises KeyboardInterrupt there.

    A handler can raise as a callback starts, before any `try`. ctypes then drops the exception and
    hands the library an arbitrary status, so a message that never came may count as received.
    """
    if threading.current_thread() is not threading.main_thread():  # where alone handlers run
        yield
        return
    handlers = {
        int(number): handler for number in _SIGNALS if callable(handler := signal.getsignal(number))
    }
    deferring = True

    def defer(number: int, frame: FrameType | None) -> None:
        if deferring:
            deferred.callback(handlers[number], number, frame)
        else:  # one that was already restored has raised, and left this in place
            handlers[number](number, frame)

    with contextlib.ExitStack() as deferred:
        try:
            for number in handlers:
                signal.signal(number, defer)
            yield
        finally:
            deferring = False
            for number, handler in handlers.items():
                signal.signal(number, handler)
