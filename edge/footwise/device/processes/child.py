"""Starting a child process, and starting it again when it dies or hangs."""

import math
import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple

from footwise.device.processes.messages import Assignment, Link, Message, Orders, socket_pair
from footwise.device.processes.shared import SharedMemory

START_LIMIT_S = 30.0
"""Imports and a camera take many seconds on a small board."""
SILENCE_LIMIT_S = 2.5
"""Then a child that was working is taken to have hung."""
RETRY_S = (0.0, 0.5, 1.0, 2.0)
"""The waits before each further start in a row, so that a missing part does not drain the battery."""
STEADY_S = 10.0
KILL_AFTER_S = 1.5
TERMINAL_SIGNALS = (signal.SIGINT, signal.SIGHUP, signal.SIGTSTP)
"""Each ends the aid. Ctrl-Z does too, since a suspended aid could leave a motor running."""
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}


class Child(Generic[Message]):
    """The child reads end-of-file on its standard input when the supervisor has gone."""

    def __init__(
        self,
        module: str,
        incoming: Any,
        ends: list[socket.socket],
        memory: SharedMemory,
        assignment: Callable[[], Assignment],
    ) -> None:
        self._module, self._incoming, self._ends, self._assignment = module, incoming, ends, assignment
        self._memory = memory
        self.link: Link[Message] | None = None
        self.failures = 0
        self.has_worked = False
        self._process: subprocess.Popen[bytes] | None = None
        self._killed: list[subprocess.Popen[bytes]] = []  # one stuck in the kernel may never be reaped
        self._start_s = self._deadline_s = -math.inf
        self._in_a_row = 0

    def send(self, message: object) -> None:
        if self.link:
            self.link.send(message)

    def receive(self) -> Iterator[Message]:
        return self.link.receive() if self.link else iter(())

    def worked_at(self, t_s: float) -> None:
        self._deadline_s, self.has_worked = t_s + SILENCE_LIMIT_S, True

    def has_exited(self) -> bool:
        """Ask before `receive`, so that its last words are not missed."""
        return self._process is not None and self._process.poll() is not None

    def keep_running(self, orders: Orders, now_s: float, exited: bool) -> None:
        if self._process is None:
            if now_s >= self._start_s:
                self._start(orders, now_s)
        elif exited or now_s > self._deadline_s:
            self._discard()
            self.failures += 1
            self._in_a_row = 0 if now_s - self._start_s > STEADY_S + SILENCE_LIMIT_S else self._in_a_row
            self._start_s = now_s + RETRY_S[min(self._in_a_row, len(RETRY_S) - 1)]
            self._in_a_row += 1

    def dismiss(self) -> None:
        """Let the child end in good order."""
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def close(self) -> None:
        self.dismiss()
        deadline_s = time.monotonic() + KILL_AFTER_S
        while self._process and not self.has_exited() and time.monotonic() < deadline_s:
            time.sleep(0.01)
        self._discard()

    def _start(self, orders: Orders, now_s: float) -> None:
        ours, theirs = socket_pair()
        self.link = Link(ours, self._incoming)
        self.link.send(self._assignment())
        self.link.send(orders)
        ends = [self._memory.descriptor, *(end.fileno() for end in (theirs, *self._ends))]
        # The child inherits the block, so that these reach only the supervisor.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, TERMINAL_SIGNALS)
        try:
            command = [sys.executable, "-m", self._module, *map(str, ends)]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, pass_fds=ends, env=os.environ | _ENVIRONMENT
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            theirs.close()
        self._start_s, self._deadline_s, self.has_worked = now_s, now_s + START_LIMIT_S, False

    def _discard(self) -> None:
        if self._process and self.link:
            self._process.kill()
            self.dismiss()
            self.link.end.close()
            self._killed = [process for process in [*self._killed, self._process] if process.poll() is None]
        self._process = self.link = None


class Joined(NamedTuple):
    supervisor: Link[Any]
    ends: list[socket.socket]
    memory: SharedMemory
    assignment: Assignment
    orders: Orders


def join_supervisor(incoming: Any) -> Joined:
    """In the child: what it inherited, and its first two messages."""
    memory, *sockets = map(int, sys.argv[1:])
    control, *ends = (socket.socket(fileno=number) for number in sockets)
    link: Link[Any] = Link(control, Assignment | incoming)
    messages = link.receive()
    return Joined(link, ends, SharedMemory(memory), next(messages), next(messages))


def supervisor_has_gone(wait_s: float | None = 0.0) -> bool:
    """In the child: whether the supervisor has died, or dismissed it. None waits until then."""
    return bool(select.select([sys.stdin], [], [], wait_s)[0])
