"""One exception for each status of the C library."""


class Error(Exception):
    """The base of all geodet's errors. One that the C library found carries its message."""


class ArgumentError(Error, ValueError):
    """A `ValueError` for a wrong shape, dtype or option. Nothing was written."""


class BackendError(Error, RuntimeError):
    """A `RuntimeError` for an unknown or unusable back end or device. `backends` lists them."""


class UnsupportedError(Error, NotImplementedError):
    """A `NotImplementedError` for a valid request that the back end lacks."""


class OutOfMemoryError(Error, MemoryError):
    """A `MemoryError` for work that does not fit. Smaller work can still run.

    A framework's own allocator raises its own error instead.
    """


class DeviceError(Error, RuntimeError):
    """A `RuntimeError` for a failure of CUDA or cuFFT."""


class CaptureError(Error, RuntimeError):
    """A `RuntimeError` for a call that must wait while a CUDA graph is being captured."""


class MismatchError(Error, RuntimeError):
    """A `RuntimeError` for a checked call whose result is too far from the reference's."""


class TransportError(Error, RuntimeError):
    """A `RuntimeError` for a failed rank or transport. The communicator is aborted."""


class DeadlineError(TransportError, TimeoutError):
    """A `TransportError` and `TimeoutError` for other ranks that did not answer in time."""


class ConvergenceError(Error, RuntimeError):
    """A `RuntimeError` for a least-squares fit that did not reach its answer."""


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
