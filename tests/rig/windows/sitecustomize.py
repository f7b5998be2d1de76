"""On PYTHONPATH, this shows Footwise's own modules what Windows lacks and refuses. Libraries see Linux."""

import builtins
import errno
import fcntl
import os
from pathlib import Path

_NO_MODULE = {"fcntl", "grp", "pwd", "resource", "termios"}
_NO_NAME = {
    "os": "fdatasync fork getloadavg getuid killpg nice pread sched_getaffinity setpgrp statvfs",
    "select": "poll POLLIN",
    "signal": "SIGALRM SIGHUP SIGKILL SIGPIPE SIGQUIT SIGTSTP pthread_kill pthread_sigmask",
    "socket": "AF_UNIX MSG_DONTWAIT",
    "sys": "",
}


def _fsync(descriptor):
    if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        raise OSError(errno.EBADF, "Bad file descriptor")


def _open(path, *arguments, **options):
    if Path(path).is_dir():
        raise PermissionError(errno.EACCES, "Permission denied", path)
    return os.open(path, *arguments, **options)


_OTHERWISE = {("sys", "platform"): "win32", ("os", "fsync"): _fsync, ("os", "open"): _open}


class _AsOnWindows:
    def __init__(self, module):
        self._module = module

    def __getattr__(self, name):
        if name in _NO_NAME[self._module.__name__].split():
            raise AttributeError(name)
        return _OTHERWISE.get((self._module.__name__, name)) or getattr(self._module, name)


def _import(name, scope=None, *arguments, real=builtins.__import__, **options):
    is_ours = (scope or {}).get("__name__", "").startswith("footwise")
    if is_ours and name in _NO_MODULE:
        raise ModuleNotFoundError(name=name)
    module = real(name, scope, *arguments, **options)
    return _AsOnWindows(module) if is_ours and name in _NO_NAME else module


def _unless_open(real):
    """Windows neither renames nor deletes a file that is open."""

    def guarded(path, *arguments, **options):
        held = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
        if held & {os.path.realpath(one) for one in (path, *arguments)}:
            raise PermissionError(errno.EACCES, "The file is in use by another process", str(path))
        return real(path, *arguments, **options)

    return guarded


builtins.__import__ = _import
Path.replace, Path.rename, Path.unlink = map(_unless_open, (Path.replace, Path.rename, Path.unlink))
