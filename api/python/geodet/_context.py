"""The back ends present, and waiting for one."""

from dataclasses import dataclass

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import HOST
from geodet._checks import whole_number
from geodet._errors import ArgumentError


@dataclass(frozen=True)
class Backend:
    """What `backends` knows about one back end.

    Args:
        name: The name that `backend=` takes.
        description: A line about it.
        problem: Why it cannot run here, or None if it can.
        devices: The number of GPUs that it sees.
    """

    name: str
    description: str
    problem: str | None
    """Why it cannot run here; None if it can."""
    devices: int
    """The GPUs that it sees."""


def backends() -> dict[str, Backend]:
    """Gives every back end by name, whether or not it is usable.

    This starts the CUDA driver, but no context.
    """
    found = {}
    for index in range(c.backend_count()):
        info = c.BackendInfo.new()
        c.backend_describe(index, info)
        name = info.name.decode()
        problem = info.problem.decode(errors="replace") if info.problem else None
        found[name] = Backend(name, info.description.decode(), problem, info.devices)
    return found


def synchronize(device: int, stream: int = 0, *, backend: str | None = None) -> None:
    """Waits for a CUDA stream, and raises the error that a kernel has deferred, if there is one.

    A kernel skips a bad index, and without this function a later call raises the error.

    Args:
        device: The GPU's number.
        stream: The stream's address, such as `torch.cuda.current_stream().cuda_stream`. The default
            is 0, whichever stream is current in your framework.
        backend: The `backend=` that the earlier calls were given, if any.
    """
    device, stream = whole_number("device", device, HOST), whole_number("stream", stream)
    if device >= 1 << 31:
        raise ArgumentError(f"device is {device}, expected a GPU's ordinal")
    c.context_synchronize(context_for(backend), device, stream)
