"""What the three processes tell each other. Every time is on time.monotonic's clock, which never jumps."""

import select
import socket
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from footwise.cues import Cue, Mode, State, Talk
from footwise.device.faults import Fault
from footwise.device.sensors.learned_lens import LearnedLens
from footwise.fieldlog.schema import TrialStart
from footwise.output.signals import Pulse
from footwise.settings import Settings

HEARTBEAT_S = 0.1
_LARGEST_BYTES = 400_000  # a logged picture takes at most 240,000


class Assignment(Struct, frozen=True, kw_only=True, tag=True):
    """A child's first message."""

    settings: Settings
    source: str | None = None
    fps: float | None = None
    model: str | None = None
    jsonl: str | None = None
    follows: str | None = None  # the whole path of a route to start with
    lens: LearnedLens | None = None  # from earlier walks
    logs: bool = False
    began_s: float = 0.0  # from which a camera's own time counts
    resume_s: float | None = None  # after a restart: the source's own time at the last frame
    sink_port: str | None = None  # after a restart: where the wearer listens


class RouteOrders(Struct, frozen=True, array_like=True):
    follows: str | None = None  # an installed route's name, or a file's whole path
    records: bool = False
    serial: int = 0  # changes when a pass or a recording begins or ends
    waypoints: int = 0
    discards: bool = False  # the recording that has just ended


class RouteReport(Struct, frozen=True, array_like=True):
    installed: tuple[str, ...] = ()
    in_sight: str | None = None  # the route whose start was last recognised
    following: str | None = None  # once it has loaded
    ended_serial: int | None = None  # of the orders for a pass or a recording that has ended by itself
    announcements: tuple[tuple[str, int | None], ...] = ()  # words, and the number of a note or a turn


class Orders(Struct, frozen=True, kw_only=True, tag=True):
    """The supervisor's whole state for a child, repeated as its heartbeat."""

    volume: float
    mode: Mode = Mode.WALK
    talk: Talk = Talk.NORMAL
    acknowledgements: int = 0  # presses are counted, so that a repeated or a dropped message does no harm
    questions: int = 0
    muted: bool = False
    teaching: bool = False
    closing: bool = False
    hot: bool = False
    watched: bool = False  # a page is open, and wants views
    expects_cues: bool = False  # false until the first frame, which can take many seconds
    trial: TrialStart | None = None
    routes: RouteOrders = RouteOrders()


class Say(Struct, frozen=True, tag=True):
    serial: int
    words: str
    pulse: Pulse | None
    firm: bool  # nothing interrupts it
    interrupts: bool
    seen_s: float | None  # for the answer to "What is ahead?", the time of the frame that it tells of


class Report(Struct, frozen=True, array_like=True, tag=True):
    """From vision, for each frame."""

    cue: Cue
    state: State
    source_s: float
    speed_mps: float | None
    pitch_deg: float | None  # only while motion measures it
    vfov_deg: float
    slowed: bool
    gyro_failed: bool
    lens: LearnedLens | None = None  # once head turns have shown a live camera's focal length
    yaw_deg: float | None = None  # the head's bearing, while its turns can be followed
    answer: str | None = None
    routes: RouteReport = RouteReport()
    line_is_over: bool = False


class Ended(Struct, frozen=True, array_like=True, tag=True):
    """Vision's last word. With no fault, the file has ended."""

    fault: Fault | None = None
    detail: str = ""
    is_final: bool = False  # a file has ended or broken off, or the lines cannot be written


class AudioStatus(Struct, frozen=True, kw_only=True):
    """The audio process's heartbeat."""

    problem: str = ""  # why the wearer's headphones take no sound
    speech_problem: str = ""
    sink_port: str | None = None
    said: int = 0  # the last Say that has been played to its end
    latency_s: float | None = None  # of the last cue, from its frame to the callback


Message = TypeVar("Message")


class Link(Generic[Message]):
    """One end of a socket pair. Nothing ever blocks: what the other side has no room for is dropped."""

    def __init__(self, end: socket.socket, incoming: Any) -> None:
        end.setblocking(False)
        self.end = end
        self._encode = msgspec.msgpack.Encoder(enc_hook=float).encode
        self._decoder: msgspec.msgpack.Decoder[Message] = msgspec.msgpack.Decoder(incoming)
        self._buffer = memoryview(bytearray(_LARGEST_BYTES))
        self._waiting = select.poll()  # asking costs less than the exception from an empty socket
        self._waiting.register(end, select.POLLIN)

    def send(self, message: object) -> bool:
        """Whether there was room for it."""
        try:
            self.end.send(self._encode(message))
        except OSError:
            return False
        return True

    def receive(self) -> Iterator[Message]:
        while self._waiting.poll(0):
            try:
                size = self.end.recv_into(self._buffer)
            except OSError:
                return
            yield self._decoder.decode(self._buffer[:size])


def socket_pair() -> tuple[socket.socket, socket.socket]:
    ends = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
    for end in ends:
        for option in socket.SO_SNDBUF, socket.SO_RCVBUF:
            end.setsockopt(socket.SOL_SOCKET, option, _LARGEST_BYTES)
    return ends
