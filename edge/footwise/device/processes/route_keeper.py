"""Routes in the vision process: loading, offering and recording them. Disks are left to two threads."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from footwise.camera import Camera
from footwise.device.processes.messages import RouteOrders, RouteReport
from footwise.errors import FootwiseError, RouteError
from footwise.records import PosedScene, Result
from footwise.routes.file import (
    LEAST_VIEWS,
    MAX_NOTES,
    RouteEnd,
    RouteRecord,
    RouteView,
    append_record,
    begin_recording,
    read_route,
    waypoint,
)
from footwise.routes.landmarks import Landmarks
from footwise.routes.loading import load_route
from footwise.routes.offers import Offers, start_of
from footwise.routes.store import RouteStore
from footwise.routes.teacher import RouteTeacher
from footwise.vision.model import Model

_LIST_EVERY_S = 3.0


class _Recording:
    def __init__(self, t_s: float) -> None:
        self.teacher, self.began_s = RouteTeacher(t_s), t_s
        self.path: Path | None = None
        self.waypoints = self.saved_views = 0
        self.has_failed = False


class RouteKeeper:
    def __init__(self, store: RouteStore, model: Model, camera: Camera) -> None:
        self._store, self._model, self._camera = store, model, camera
        self._reader, self._writer = (
            ThreadPoolExecutor(1, "read routes"),
            ThreadPoolExecutor(1, "write route"),
        )
        self._serial = 0
        self._ended_serial: int | None = None
        self._loading: Future[Landmarks] | None = None
        self._route: Landmarks | None = None
        self._recording: _Recording | None = None
        self._listing: Future[None] | None = None
        self._listed_s = -math.inf
        self._files: list[tuple[Path, int]] = []
        self._installed: tuple[str, ...] = ()
        self._offers = Offers([])
        self._news: deque[str] = deque()  # from any thread

    def route(self, orders: RouteOrders, t_s: float, waits: bool = False) -> Landmarks | None:
        """Call before each frame. Returns the route to follow, once it has loaded."""
        if orders.serial != self._serial:
            self._begin(orders, t_s)
            if not waits:
                return None  # so that a log shows where one pass ends and the next begins
        if self._loading and (waits or self._loading.done()):
            loading, self._loading = self._loading, None
            try:
                self._route = loading.result()
            except FootwiseError:
                self._end("That route cannot be used. It is damaged or missing, or the model is too old.")
        return self._route

    def report(self, orders: RouteOrders, result: Result, seen: PosedScene | None) -> RouteReport:
        """Call after each frame."""
        if self._recording:
            self._record(self._recording, orders, result, seen)
        elif orders.follows is None:
            self._offer(result.t_s, seen)
        if result.progress.has_arrived:
            self._ended_serial = self._serial
        said = [(one.words, one.number) for one in result.progress.announcements]
        while self._news:
            said.append((self._news.popleft(), None))
        following = self._route.name if self._route else None
        return RouteReport(self._installed, self._offers.in_sight, following, self._ended_serial, tuple(said))

    def close(self) -> None:
        self._reader.shutdown(wait=False, cancel_futures=True)
        self._writer.shutdown()

    def _begin(self, orders: RouteOrders, t_s: float) -> None:
        if self._recording:
            self._finish(self._recording, keeps=not orders.discards)
        self._serial, self._route, self._loading, self._listed_s = orders.serial, None, None, -math.inf
        if orders.follows is not None:
            self._loading = self._reader.submit(self._load, orders.follows)
        if orders.records:
            self._recording = _Recording(t_s)
            self._write(self._recording, self._create)

    def _load(self, route: str) -> Landmarks:
        """An installed route's name, or a file's whole path."""
        return load_route(self._store.find(route) or route, self._camera, self._model, self._store)

    def _end(self, words: str) -> None:
        self._ended_serial = self._serial
        self._news.append(words)

    def _offer(self, t_s: float, seen: PosedScene | None) -> None:
        if t_s - self._listed_s > _LIST_EVERY_S and (self._listing is None or self._listing.done()):
            self._listed_s, self._listing = t_s, self._reader.submit(self._list)
        if seen and (name := self._offers.look(seen)):
            self._news.append(f"{name} starts here. For routes, press mark three times.")

    def _list(self) -> None:
        files, starts = [(path, path.stat().st_size) for path in self._store.paths()], []
        if files == self._files:
            return
        self._files, self._installed = files, tuple(path.stem for path, _ in files)
        for path, _ in files:
            with suppress(RouteError):  # it is named if the wearer chooses it
                starts.append(start_of(read_route(path), self._model, self._camera))
        self._offers = Offers(starts)

    def _record(
        self, recording: _Recording, orders: RouteOrders, result: Result, seen: PosedScene | None
    ) -> None:
        try:
            self._save(recording, recording.teacher.add(result.motion, seen))
        except RouteError as error:
            self._end(f"The recording has stopped. {error}")
            self._recording = None
            return
        while recording.waypoints < min(orders.waypoints, MAX_NOTES):
            recording.waypoints += 1
            self._save(recording, waypoint(result.t_s - recording.began_s, recording.waypoints))

    def _finish(self, recording: _Recording, keeps: bool) -> None:
        self._recording = None
        self._save(recording, recording.teacher.finish())
        self._writer.submit(self._close, recording, keeps)

    def _save(self, recording: _Recording, record: RouteRecord | None) -> None:
        if record is not None:
            self._write(recording, partial(_append, record=record))

    def _write(self, recording: _Recording, job: Callable[[_Recording], None]) -> None:
        def attempt(serial: int) -> None:
            try:
                if not recording.has_failed:
                    job(recording)
            except (OSError, RouteError) as error:
                recording.has_failed, self._ended_serial = True, serial
                cause = f"{error.strerror}." if isinstance(error, OSError) else error
                self._news.append(f"The recording has stopped, since it cannot be saved. {cause}")

        self._writer.submit(attempt, self._serial)

    def _create(self, recording: _Recording) -> None:
        path = self._store.path_for_a_recording()
        begin_recording(path)
        recording.path = path

    def _close(self, recording: _Recording, keeps: bool) -> None:
        if recording.path is None:
            return
        is_a_route = recording.saved_views >= LEAST_VIEWS
        try:
            if not (keeps and is_a_route):
                recording.path.unlink()
            elif not recording.has_failed:
                append_record(recording.path, RouteEnd())
        except OSError as error:
            self._news.append(f"The recording could not be closed. {error.strerror}.")
            return
        if keeps:
            self._news.append(
                f"Saved as {recording.path.stem}." if is_a_route else "It was too short to keep."
            )


def _append(recording: _Recording, record: RouteRecord) -> None:
    assert recording.path is not None
    append_record(recording.path, record)
    recording.saved_views += isinstance(record, RouteView)
