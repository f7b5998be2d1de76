"""Starting the page's server beside the live aid, and ending it."""

import errno
import os
import secrets
import select
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec

from footwise.device.processes.messages import socket_pair
from footwise.device.processes.watcher import WatchEnds
from footwise.errors import FootwiseError

LOOPBACK = "127.0.0.1"
_GOODBYE_S = 1.0


@dataclass(frozen=True, slots=True)
class WatchPage:
    url: str
    ends: WatchEnds  # the aid's
    server: "subprocess.Popen[bytes]"

    def wait_until_opened(self) -> None:
        while not select.select([self.ends.control], [], [], 0.2)[0]:
            if self.server.poll() is not None:
                raise FootwiseError("The page's server has ended; see its message above.")


@contextmanager
def serving(port: int) -> Iterator[WatchPage]:
    """Port 0 takes any that is free. The token goes by a pipe, since other users can read a command line."""
    if not find_spec("aiohttp"):
        raise ModuleNotFoundError(name="aiohttp")
    with ExitStack() as opened:
        listener, token = opened.enter_context(_listen(port)), secrets.token_urlsafe(24)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        ours, theirs = zip(
            *(map(opened.enter_context, socket_pair()) for _ in WatchEnds._fields), strict=True
        )
        descriptors = [end.fileno() for end in (listener, *theirs)]
        server = subprocess.Popen(
            [sys.executable, "-m", "footwise_tools.trying.watch.server", *map(str, descriptors)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=descriptors,
            env=os.environ | {"PYTHONSAFEPATH": "1"},
            preexec_fn=os.setpgrp,  # Ctrl-C is for the aid, which then ends the server
        )
        opened.enter_context(server)
        opened.callback(_dismiss, server)
        listener.close()
        assert server.stdin
        server.stdin.write(f"{token}\n".encode())
        server.stdin.flush()
        yield WatchPage(url, WatchEnds(*ours), server)


def _dismiss(server: "subprocess.Popen[bytes]") -> None:
    """It has nothing to save, and gets a moment to tell the page why the aid has ended."""
    with suppress(subprocess.TimeoutExpired):
        server.communicate(timeout=_GOODBYE_S)
    server.kill()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise FootwiseError(f"Port {port} {cause}; give another with --port.") from error
