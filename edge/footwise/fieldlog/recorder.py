"""The wearable's log. Every call returns at once; only the recorder's own thread touches the disk."""

import logging
import threading
import time
from collections import deque
from enum import Enum
from pathlib import Path

from footwise.fieldlog.cap import DEVICE_CAP_MB
from footwise.fieldlog.folder import claim_trial
from footwise.fieldlog.journal import Item
from footwise.fieldlog.schema import Event, FaultChange, Said, TrialEnd, TrialStart
from footwise.fieldlog.trial import start_trial, trial_key
from footwise.fieldlog.writer import FLUSH_INTERVAL_S, WalkWriter
from footwise.settings import Settings

STALL_S = 8.0  # an SD card can pause for a few seconds and be healthy
TRIAL_LEAD_IN_S = 15.0  # nothing is withheld until the announcement has been heard, even in slow speech
_BACKLOG_BYTES = 40_000_000  # lossless pictures for as long as a healthy card may pause
_EVENT_BYTES = 200
_EVENT_RESERVE_BYTES = 1_000_000  # frames are dropped before marks and faults
_CLOSE_WAIT_S = 2.0

logger = logging.getLogger(__name__)


class LogMessage(str, Enum):
    """What the wearer must be told, even when muted. Each value is the phrase to speak."""

    PICTURES_WALK = "Recording pictures of the whole walk."
    PICTURES_MARKS = "Recording pictures around marked moments."
    TRIAL_STARTED = "Trial started. Steering will be off at times. Stop warnings stay on. Any button ends it."
    TRIAL_ENDED = "The trial is over. All cues are on."
    DISK_FAILED = "The log cannot be saved. Guidance goes on."


_PICTURE_MESSAGES = {
    "none": [],
    "marks": [LogMessage.PICTURES_MARKS],
    "walk": [LogMessage.PICTURES_WALK],
    "walk-jpeg": [LogMessage.PICTURES_WALK],
}


class Recorder:
    """Call it from one thread."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._log = settings.log
        self._folder = folder
        self._writer = WalkWriter(self._folder, settings, None, settings.log.cap_mb or DEVICE_CAP_MB)
        self.trial: TrialStart | None = None
        """Pass every cue through `trial.given_cue` with this. It changes in `poll` and `end_trial`."""
        self._messages = list(_PICTURE_MESSAGES[settings.log.pictures])
        self._trial_pending = settings.log.trial is not None
        self._seen_frame = self._told_failure = self._failing = False
        self._backlog: deque[tuple[Item, int]] = deque()
        self._queued_bytes = 0
        self._closing = threading.Event()
        # Only the thread sets these four.
        self._taken_bytes = 0
        self._busy_since_s: float | None = None
        self._error: str | None = None
        self._trial_claimed: bool | None = None
        self._thread = threading.Thread(target=self._write_until_closed, name="field log", daemon=True)
        self._thread.start()

    def add_entry(self, entry: bytes) -> None:
        """Take what `Packer.pack` made."""
        self._seen_frame = True
        self._queue(entry, len(entry), _BACKLOG_BYTES)

    def add(self, event: Event | TrialStart | TrialEnd) -> None:
        self._queue(event, _EVENT_BYTES, _BACKLOG_BYTES + _EVENT_RESERVE_BYTES)

    def poll(self, now_s: float, can_be_heard: bool = True) -> list[LogMessage]:
        """What to tell the wearer now. With TRIAL_STARTED, sound the sync beep at once, before the words.

        A trial waits until its beep and its announcement can be heard, with nothing else being said.
        """
        self._watch_disk(now_s)
        is_ready = self._trial_claimed is not None and self._seen_frame
        if self._trial_pending and is_ready and can_be_heard and not self._messages:
            self._begin_trial(now_s)
        messages, self._messages = self._messages, []
        for message in messages:
            self.add(Said(now_s, message.value))
        return messages

    def status(self) -> list[LogMessage]:
        """What belongs in the spoken status."""
        return [LogMessage.DISK_FAILED] if self._failing else list(_PICTURE_MESSAGES[self._log.pictures])

    def end_trial(self, now_s: float, cause: str = "button") -> bool:
        """Call on every press. True means that the press ended a trial, and should do nothing else."""
        if self.trial is None:
            return False
        self.trial = None
        self.add(TrialEnd(now_s, cause))
        self._messages.append(LogMessage.TRIAL_ENDED)
        return True

    def close(self) -> None:
        """Write the rest, but never wait long for a stalled disk."""
        self._closing.set()
        self._thread.join(_CLOSE_WAIT_S)

    def _queue(self, item: Item, size_bytes: int, limit_bytes: int) -> None:
        if self._queued_bytes - self._taken_bytes + size_bytes <= limit_bytes:
            self._queued_bytes += size_bytes
            self._backlog.append((item, size_bytes))

    def _begin_trial(self, now_s: float) -> None:
        self._trial_pending = False
        if self._trial_claimed and self._log.trial is not None:
            self.trial = start_trial(self._log.trial, now_s, TRIAL_LEAD_IN_S)
            self.add(self.trial)
        self._messages.append(LogMessage.TRIAL_STARTED if self.trial else LogMessage.TRIAL_ENDED)

    def _watch_disk(self, now_s: float) -> None:
        busy_since_s = self._busy_since_s
        stalled = busy_since_s is not None and time.monotonic() - busy_since_s > STALL_S
        error = "The disk is not responding" if stalled else self._error
        if (error is not None) == self._failing:
            return
        self._failing = error is not None
        self.add(FaultChange(now_s, "log", self._failing, error or ""))
        if self._failing:
            self._trial_pending = False
            self.end_trial(now_s, "log failed")  # nothing is withheld for a record that is not being kept
            if not self._told_failure:
                self._told_failure = True
                self._messages.append(LogMessage.DISK_FAILED)

    def _write_until_closed(self) -> None:
        closing = False
        while not closing:
            closing = self._closing.wait(FLUSH_INTERVAL_S)
            # It stays set if a bug ends this thread, so that is told too.
            self._busy_since_s = time.monotonic()
            try:
                self._write_backlog()
                if closing:
                    self._writer.close()
            except OSError as error:
                if self._error is None:
                    logger.warning("Cannot write the log in %s: %s.", self._folder, error.strerror)
                self._error = error.strerror or str(error)
            self._busy_since_s = None

    def _write_backlog(self) -> None:
        taken = [self._backlog.popleft() for _ in range(len(self._backlog))]
        if not taken:
            return
        self._taken_bytes += sum(size_bytes for _, size_bytes in taken)
        self._writer.write(item for item, _ in taken)
        if self._trial_pending and self._trial_claimed is None and self._log.trial is not None:
            self._trial_claimed = claim_trial(self._folder, trial_key(self._log.trial))
        self._error = None
