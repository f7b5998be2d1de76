"""Writing a file so that it is whole or absent, even after a signal or a power cut."""

import errno
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from footwise.errors import FootwiseError

FATAL_SIGNALS = [member for member in signal.Signals if member.name in ("SIGHUP", "SIGQUIT", "SIGTERM")]
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_unfinished: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds.

    It replaces whatever is there. For a name that a user chose, use `ownership.writing`.
    """
    if path.is_dir():
        raise FootwiseError(f"{path} is a folder; name a file to write.")
    if path.exists() and not path.is_file():
        yield path  # a pipe or a device such as /dev/stdout must never be replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        with _removed_afterwards(scratch):
            yield scratch
            with scratch.open("r+b") as written:  # Windows syncs only a file that is open for writing
                os.fsync(written.fileno())
            scratch.replace(path)
    except OSError as error:
        if error.errno in _NO_ROOM:  # the user knows nothing of the scratch file
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise


@contextmanager
def _removed_afterwards(scratch: Path) -> Iterator[None]:
    """Python runs no `finally` when a signal ends it. A signal that is handled or ignored is left alone."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    taken = [fatal for fatal in FATAL_SIGNALS if in_main_thread and signal.getsignal(fatal) is signal.SIG_DFL]
    _unfinished.add(scratch)
    for fatal in taken:
        signal.signal(fatal, _tidy_and_die)
    try:
        yield
    finally:
        scratch.unlink(missing_ok=True)
        _unfinished.discard(scratch)
        for fatal in taken:
            signal.signal(fatal, signal.SIG_DFL)


def _tidy_and_die(number: int, _: object) -> None:
    for scratch in list(_unfinished):
        scratch.unlink(missing_ok=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
