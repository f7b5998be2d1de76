"""The vision process, from the supervisor's side: its reports, and what is wrong when there are none."""

import socket
from collections.abc import Callable, Iterator

import msgspec

from footwise.cues import Reason, State
from footwise.device.faults import Fault
from footwise.device.processes.child import Child
from footwise.device.processes.messages import Assignment, Ended, Link, Orders, Report, socket_pair
from footwise.device.processes.shared import SharedMemory
from footwise.device.sensors.camera_reset import CameraReset

SLOWEST_S = 1.0
"""With no frame for this long, the pictures have stopped, and are not just slow."""


class VisionLink:
    def __init__(
        self,
        assignment: Callable[[], Assignment],
        cues: socket.socket,
        memory: SharedMemory,
        is_camera: bool,
        views: socket.socket | None = None,
    ) -> None:
        self.bell, self._bell_push = socket_pair()
        """Vision rings when its cue changes. Other reports can wait for the supervisor's next look."""
        # Log entries have their own socket, so that pictures never crowd out a cue.
        entries, self._entry_sender = socket_pair()
        self._entries: Link[bytes] = Link(entries, bytes)
        self.child: Child[Report | Ended] = Child(
            "footwise.device.processes.vision_process",
            Report | Ended,
            [cues, self._bell_push, self._entry_sender, *([views] if views else [])],
            memory,
            self._next_assignment,
        )
        self.report: Report | None = None
        self.ended: Ended | None = None
        """Why the last process ended, until its successor reports."""
        self._assignment, self._is_camera = assignment, is_camera
        self._sent: Orders | None = None
        self._reset = CameraReset()
        self._was_late, self._late_in_a_row = False, 0

    @property
    def has_started(self) -> bool:
        return self.report is not None or self.ended is not None

    @property
    def is_over(self) -> bool:
        """Whether another process could do no better."""
        return self.ended is not None and self.ended.is_final

    def step(self, orders: Orders, now_s: float) -> list[Report]:
        exited, failures, reports = self.child.has_exited(), self.child.failures, []
        for message in self.child.receive():
            if isinstance(message, Ended):
                self.ended = message
                continue
            reports.append(message)
            self._late_in_a_row = self._late_in_a_row + 1 if self._was_late and self.child.has_worked else 0
            self._was_late = False
            self.report, self.ended = message, None
            if not (self._is_camera and message.state is State.FAULT):  # a frozen camera needs reopening
                self.child.worked_at(message.cue.t_s)
                self._reset.camera_works()
            elif not self.child.has_worked:
                self.child.worked_at(now_s)
        self.child.keep_running(orders, now_s, exited)
        if self.child.failures > failures:
            self.ended = self.ended or Ended(
                Fault.VISION, "The vision process has ended." if exited else "It had hung."
            )
            if self.ended.fault in (Fault.CAMERA, Fault.VISION):
                self._reset.ask(now_s)
        if orders is not self._sent:
            self._sent = orders
            self.child.send(orders)
        return reports

    def log_entries(self) -> Iterator[bytes]:
        return self._entries.receive()

    def fault(self, is_late: bool, now_s: float) -> tuple[Fault | None, str]:
        self._was_late = is_late
        if self.is_over and self.report:
            return None, ""  # a file has ended, and the run ends too
        if self.ended:
            is_resetting = self.ended.fault is Fault.CAMERA and self._reset.may_help
            return Fault.CAMERA_RESET if is_resetting else self.ended.fault, self.ended.detail
        # Frames that each come late are one fault, and not a fault and a recovery each.
        is_slow = self._late_in_a_row >= (1 if is_late else 2)
        if is_slow and self.report and now_s < self.report.cue.t_s + SLOWEST_S:
            return Fault.SLOW, ""
        if is_late:
            return Fault.NO_PICTURE, ""
        if self.report and self.report.state is State.FAULT:
            return Fault.FROZEN if self.report.cue.reason is Reason.FROZEN else Fault.BAD_FEATURES, ""
        return None, ""

    def close(self) -> None:
        self.child.close()
        for end in self.bell, self._bell_push, self._entries.end, self._entry_sender:
            end.close()

    def _next_assignment(self) -> Assignment:
        return msgspec.structs.replace(
            self._assignment(), resume_s=self.report.source_s if self.report else None
        )
