"""What a walk's log is missing, worked out from the numbers on what is left."""

from dataclasses import dataclass, field
from pathlib import Path

from footwise.fieldlog.schema import End, Photo, Record, Step


@dataclass(slots=True)
class Loss:
    gaps: list[tuple[float | None, float]] = field(default_factory=list)
    """The times of the frames on each side of missing ones. None is the walk's start."""
    record_count: int = 0
    picture_count: int = 0  # known only if the pictures were read
    broken_segments: list[Path] = field(default_factory=list)  # damaged, or never closed
    ended: bool = False
    _next_record: int = 0
    _next_picture: int = 0
    _last_step: Step | None = None
    _lost_since_step: bool = False

    def __bool__(self) -> bool:
        return any((self.gaps, self.record_count, self.picture_count, self.broken_segments, not self.ended))

    def note(self, record: Record | None, number: int) -> None:
        """Take each record in turn, with its message's number. None is a kind that a later version added."""
        if isinstance(record, Photo):
            self.picture_count += max(number - self._next_picture, 0)
            self._next_picture = number + 1
            return
        if number > self._next_record:
            self.record_count += number - self._next_record
            self._lost_since_step = True
        self._next_record, last, lost = number + 1, self._last_step, self._lost_since_step
        if isinstance(record, Step):
            if last is not None and last.core == record.core:
                lost = record.index != last.index + 1
            else:
                lost = lost or record.index > 0
            self._last_step, self._lost_since_step = record, False
        elif isinstance(record, End):
            self.ended = True
        else:
            return
        if lost:
            self.gaps.append((None if last is None else last.t_s, record.t_s))
