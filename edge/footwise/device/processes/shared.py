"""The few numbers that all three processes must agree on at once, in memory that they share.

A message needs a sender and a reader that both run. These stay readable whichever process has hung.
"""

import ctypes
import fcntl
import math
import mmap
import os
import tempfile
import time


class SharedState(ctypes.Structure):
    """Every time is on time.monotonic's clock. The keeper is the one process that may drive the motors."""

    keeper_pid: int
    beat_s: float  # when the keeper last ran
    running_since_s: float  # since when a motor has run without a rest; infinity if none runs
    played_s: float  # when the wearer's headphones last took sound
    failed_s: float  # when any process last found that there is no guidance
    steers_from_s: float  # no output may steer before this
    is_guiding: bool  # false until the first frame
    is_over: bool  # the motors are at rest for good, and the wearer has been told
    _fields_ = (
        ("keeper_pid", ctypes.c_int64),
        ("beat_s", ctypes.c_double),
        ("running_since_s", ctypes.c_double),
        ("played_s", ctypes.c_double),
        ("failed_s", ctypes.c_double),
        ("steers_from_s", ctypes.c_double),
        ("is_guiding", ctypes.c_bool),
        ("is_over", ctypes.c_bool),
    )

    def __init__(self) -> None:
        super().__init__(
            running_since_s=math.inf, played_s=-math.inf, failed_s=-math.inf, steers_from_s=-math.inf
        )


class SharedMemory:
    """Holds the state, and the lock that makes a process the keeper. The kernel frees it when that dies."""

    def __init__(self, descriptor: int | None = None) -> None:
        """A child gives the descriptor that it inherited."""
        self.descriptor = _new_file(bytes(SharedState())) if descriptor is None else descriptor
        self.state = SharedState.from_buffer(mmap.mmap(self.descriptor, ctypes.sizeof(SharedState)))

    def become_keeper(self) -> bool:
        try:
            fcntl.lockf(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        self.state.keeper_pid, self.state.beat_s = os.getpid(), time.monotonic()
        return True

    def close(self) -> None:
        """Also gives up the lock."""
        os.close(self.descriptor)


def _new_file(content: bytes) -> int:
    if hasattr(os, "memfd_create"):  # on Linux, so that a stalled disk cannot hold up a write
        descriptor = os.memfd_create("footwise")
    else:
        descriptor, path = tempfile.mkstemp()
        os.unlink(path)  # noqa: PTH108
    os.write(descriptor, content)
    return descriptor
