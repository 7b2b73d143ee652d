"""One exception for each status of the C library."""


class Error(Exception):
    """The base of every error that the library reports."""


class ArgumentError(Error, ValueError):
    """A wrong shape, dtype or option. Nothing was written."""


class BackendError(Error, RuntimeError):
    """An unknown or unusable back end or device."""


class UnsupportedError(Error, NotImplementedError):
    """A valid request that the back end lacks."""


class OutOfMemoryError(Error, MemoryError):
    """The work does not fit. Smaller work can still run."""


class DeviceError(Error, RuntimeError):
    """CUDA or cuFFT failed."""


class CaptureError(Error, RuntimeError):
    """The call must synchronise, and a CUDA graph is being captured."""


class MismatchError(Error, RuntimeError):
    """A checked call broke its contract."""


class TransportError(Error, RuntimeError):
    """A rank or a transport failed, and the communicator is aborted."""


class DeadlineError(TransportError, TimeoutError):
    """Other ranks did not answer in time."""


class ConvergenceError(Error, RuntimeError):
    """An iteration did not reach its answer."""


BY_STATUS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: BackendError,
    3: UnsupportedError,
    4: OutOfMemoryError,
    5: DeviceError,
    6: CaptureError,
    7: MismatchError,
    8: TransportError,
    9: DeadlineError,
    10: ConvergenceError,
}
