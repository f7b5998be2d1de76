"""The log of a run on a file: it waits for the disk, and drops nothing."""

import logging
import time
from pathlib import Path
from types import TracebackType

from footwise.camera import Camera
from footwise.cues import Cue
from footwise.errors import LogError
from footwise.fieldlog.journal import Item
from footwise.fieldlog.packer import Packer
from footwise.fieldlog.schema import Said, TrialStart
from footwise.fieldlog.trial import given_cue, start_trial
from footwise.fieldlog.writer import FLUSH_INTERVAL_S, WalkWriter
from footwise.records import Frame, Result
from footwise.settings import Settings

logger = logging.getLogger(__name__)


class FileLog:
    """Give `add` each frame and its result.

    A disk that fails on the way does not stop the run. The LogError comes on leaving the `with` block.
    """

    def __init__(
        self,
        folder: Path,
        source: str,
        camera: Camera,
        settings: Settings,
        model_name: str,
        model_sha256: str,
    ) -> None:
        self._folder, self._trial_settings = folder, settings.log.trial
        self._packer = Packer(camera, settings, model_name, model_sha256)
        printable_source = Path(source).name.encode(errors="replace").decode()
        self._writer = WalkWriter(folder, settings, printable_source, settings.log.cap_mb)
        self._items: list[Item] = []
        self._trial: TrialStart | None = None
        self._written_s: float | None = None
        self._synced_s = time.monotonic()
        self._error: OSError | None = None
        try:
            self.walk = self._writer.open()
        except OSError as error:
            raise self._failure(error) from error

    def __enter__(self) -> "FileLog":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._write(sync=True)
        try:
            self._writer.close()
        except OSError as close_error:
            self._error = self._error or close_error
        if self._error is not None and error is None:
            raise self._failure(self._error)

    def add(self, frame: Frame, result: Result, work_s: float | None = None) -> Cue:
        """Log the result, and return the cue to play: another one only in a trial."""
        if self._written_s is None:
            self._written_s = result.t_s
            if self._trial_settings is not None:
                self._trial = start_trial(self._trial_settings, result.t_s, lead_in_s=0.0)
                self._items.append(self._trial)
                logger.warning("This run is a silent trial: steering is withheld in half of its blocks.")
        self._items.append(self._packer.pack(frame, result, work_s))
        self._items += [Said(result.t_s, words) for words in result.progress.words]
        sync = time.monotonic() - self._synced_s >= FLUSH_INTERVAL_S
        if sync or result.t_s - self._written_s >= FLUSH_INTERVAL_S:
            self._written_s = result.t_s
            self._write(sync)
        return given_cue(result.cue, self._trial)

    def _write(self, sync: bool) -> None:
        items, self._items = self._items, []
        try:
            self._writer.write(items, sync)
        except OSError as error:
            self._error = self._error or error
        if sync:
            self._synced_s = time.monotonic()

    def _failure(self, error: OSError) -> LogError:
        return LogError(f"Cannot write the log in {self._folder}: {error.strerror}. Choose another folder.")
