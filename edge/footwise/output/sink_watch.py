"""Notices when a sound server moves our stream off headphones that have gone.

PulseAudio and PipeWire do that silently, and the stream goes on as if healthy. Under plain ALSA there is no
server to ask, and the stream itself fails.
"""

import os
import subprocess
import threading
from contextlib import suppress

import msgspec

SERVER_OUTPUTS = ("default", "pulse", "pipewire")
_NOWHERE = "auto_null"  # the sink that a server makes up when it has none
_TIMEOUT_S = 2.0


class _Port(msgspec.Struct):
    name: str
    availability: str = ""


class _Sink(msgspec.Struct):
    index: int
    name: str
    ports: list[_Port] = []
    active_port: str | None = None

    def sink_ports(self) -> set[str]:
        if self.name == _NOWHERE:
            return set()
        ports = [port.name for port in self.ports if port.availability != "not available"]
        return {f"{self.name} {port}" for port in ports} if self.ports else {self.name}

    def sink_port(self) -> str:
        return f"{self.name} {self.active_port}" if self.ports else self.name


class _Stream(msgspec.Struct):
    index: int
    sink: int
    properties: dict[str, str] = {}


def _pactl(*arguments: str) -> bytes:
    command, english = ["pactl", "--format=json", *arguments], os.environ | {"LC_ALL": "C"}
    return subprocess.run(command, capture_output=True, timeout=_TIMEOUT_S, check=True, env=english).stdout


class SinkWatch:
    """A sink port is a sink and its socket. `wanted` is the one that the wearer listens to, if known."""

    def __init__(self, wanted: str | None) -> None:
        self.wanted, self.lost = wanted, False
        self._removal = b""
        self._before: set[str] | None = None
        self._events: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Call it once the stream is open."""
        with suppress(FileNotFoundError):
            self._events = subprocess.Popen(
                ["setpriv", "--pdeathsig=KILL", "pactl", "subscribe"],  # it would outlive a killed owner
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"LC_ALL": "C"},
            )
            self._look()
            threading.Thread(
                target=self._follow, args=(self._events,), name="sink watch", daemon=True
            ).start()

    def stop(self) -> None:
        if self._events:
            self._events.kill()

    def judge(self, current: str, present: set[str]) -> None:
        """A move is the wearer's own while the old port remains, or if it is to something newly fitted."""
        is_new = self._before is not None and current not in self._before
        chosen = self.wanted is None or (self.wanted in present and not self.lost) or (is_new and self.lost)
        if chosen and current in present:
            self.wanted = current
        self.lost, self._before = current != self.wanted or current not in present, present

    def _follow(self, events: "subprocess.Popen[bytes]") -> None:
        with events:
            for event in events.stdout or ():
                if event.rstrip() == self._removal:
                    self.lost = True  # at once, since looking takes a good part of the time allowed
                if b" on sink" in event or b" on card" in event:
                    self._look()

    def _look(self) -> None:
        # If the server cannot answer, it has gone, and the stream's own failure says so.
        with suppress(OSError, subprocess.SubprocessError, msgspec.DecodeError, StopIteration):
            streams = msgspec.json.decode(_pactl("list", "sink-inputs"), type=list[_Stream])
            sinks = msgspec.json.decode(_pactl("list", "sinks"), type=list[_Sink])
            ours = next(s for s in streams if s.properties.get("application.process.id") == str(os.getpid()))
            current = next(sink for sink in sinks if sink.index == ours.sink)
            self._removal = b"Event 'remove' on sink #%d" % current.index
            self.judge(current.sink_port(), {port for sink in sinks for port in sink.sink_ports()})
            for sink in sinks:
                if self.lost and sink is not current and self.wanted in sink.sink_ports():
                    _pactl("move-sink-input", str(ours.index), sink.name)
