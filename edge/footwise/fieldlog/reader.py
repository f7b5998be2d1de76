"""Reads a walk, however damaged, and keeps count of what is missing."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from mcap.records import Message

from footwise.errors import LogError
from footwise.fieldlog.folder import SEGMENT_NAME, WALK_NAME, segments_in
from footwise.fieldlog.loss import Loss
from footwise.fieldlog.schema import CHANNEL_IDS, CoreStart, Photo, Record, WalkStart
from footwise.fieldlog.segment import find_chunks, is_whole, load_segment, messages_in

_DEEPEST_FOLDER = 3  # room for participant/day/walk, without searching a whole disk
_DECODERS: dict[int, msgspec.json.Decoder[Any]] = {
    channel_id: msgspec.json.Decoder(kind) for kind, channel_id in CHANNEL_IDS.items()
}
_PHOTO_CHANNEL = CHANNEL_IDS[Photo]


class WalkReader:
    """`loss`, `start_s` and `end_s` are known once `records` has run to its end."""

    def __init__(self, path: Path, segments: list[Path]) -> None:
        self.path, self.segments = path, segments
        self.name = path.resolve().name
        self.loss = Loss()
        self.start_s, self.end_s = math.inf, -math.inf
        self.photo_spans: list[tuple[Path, float, float]] = []
        """Of the chunks that `records` passed by."""

    def records(self, photos: bool = False) -> Iterator[Record]:
        """In the order written. WalkStart, CoreStart and TrialStart come many times."""
        self.loss, self.photo_spans = Loss(), []
        for message in self._messages(photos):
            record = _decode(message)
            if record is not None or message.channel_id not in _DECODERS:
                self.loss.note(record, message.sequence)
            if record is not None:
                if record.t_s < self.start_s:
                    self.start_s = record.t_s
                if record.t_s > self.end_s:
                    self.end_s = record.t_s
                yield record

    @property
    def duration_s(self) -> float:
        return max(self.end_s - self.start_s, 0.0)

    def photos_between(self, start_s: float, end_s: float) -> Iterator[Photo]:
        """Call after `records` has passed the pictures by."""
        near = (path for path, first_s, last_s in self.photo_spans if first_s <= end_s and last_s >= start_s)
        for path in dict.fromkeys(near):
            for chunk, holds_photos in find_chunks(load_segment(path)):
                if (
                    holds_photos
                    and chunk.message_start_time <= end_s * 1e9
                    and chunk.message_end_time >= start_s * 1e9
                ):
                    photos = (_decode(message) for message in messages_in(chunk))
                    yield from (
                        photo
                        for photo in photos
                        if isinstance(photo, Photo) and start_s <= photo.t_s <= end_s
                    )

    def find_header(self) -> WalkStart | None:
        return next((record for record in self._ahead() if isinstance(record, WalkStart)), None)

    def find_start_s(self) -> float:
        """`start_s`, without reading the whole walk."""
        first = self.find_header() or next(self._ahead(), None)
        return 0.0 if first is None else first.t_s

    def find_core(self, core: int) -> CoreStart | None:
        return next(
            (start for start in self._ahead() if isinstance(start, CoreStart) and start.core == core), None
        )

    def _ahead(self) -> Iterator[Record]:
        """Reads without disturbing `records`, to find the repeat of something lost."""
        return WalkReader(self.path, self.segments).records()

    def _messages(self, photos: bool) -> Iterator[Message]:
        for path in self.segments:
            data = load_segment(path)
            if not is_whole(data):
                self.loss.broken_segments.append(path)
            for chunk, holds_photos in find_chunks(data):
                if holds_photos and not photos:
                    self.photo_spans.append(
                        (path, chunk.message_start_time / 1e9, chunk.message_end_time / 1e9)
                    )
                    continue
                messages = messages_in(chunk)
                if photos or (messages and messages[0].channel_id != _PHOTO_CHANNEL):
                    yield from messages


def find_walks(path: Path) -> list[WalkReader]:
    """From a log folder, a folder of those, one walk's folder or one segment. Oldest first."""
    if path.is_file():
        if path.suffix != ".mcap":
            raise LogError(f"{path} is not a Footwise log; name a log folder or one of its .mcap files.")
        return [WalkReader(path, [path])]
    if not path.is_dir():
        raise LogError(f"There is no folder {path}; name the folder that holds the logs.")
    walks = [WalkReader(folder, segments_in(folder)) for folder in _walk_folders(path, _DEEPEST_FOLDER)]
    if not walks:
        raise LogError(f"{path} holds no Footwise log; name the folder that holds the walk folders.")
    return walks


def _walk_folders(folder: Path, depth: int) -> Iterator[Path]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    if WALK_NAME.fullmatch(folder.name) or any(SEGMENT_NAME.fullmatch(entry.name) for entry in entries):
        yield folder
    elif depth:
        for entry in entries:
            readable = WALK_NAME.fullmatch(entry.name) or os.access(entry, os.R_OK)  # lost+found is not
            if entry.is_dir() and readable and not entry.name.startswith("."):
                yield from _walk_folders(Path(entry), depth - 1)


def _decode(message: Message) -> Record | None:
    try:
        record: Record = _DECODERS[message.channel_id].decode(message.data)
    except (KeyError, msgspec.DecodeError):
        return None
    return record
