"""Listing, repairing and collecting walks."""

import filecmp
import shutil
from pathlib import Path

from footwise.errors import LogError
from footwise.fieldlog.folder import DAMAGED_SUFFIX, MARKED_SUFFIX, UNCOLLECTED, in_use, segments_in
from footwise.fieldlog.reader import WalkReader
from footwise.fieldlog.schema import TrialStart, WalkStart
from footwise.fieldlog.segment import (
    find_chunks,
    is_whole,
    load_segment,
    messages_in,
    start_segment,
    write_chunk,
)
from footwise.files import replacing
from footwise.ownership import writing
from footwise_tools.common.wording import counted, length

_PICTURES = {
    "marks": "pictures around marks",
    "walk": "pictures of the whole walk",
    "walk-jpeg": "JPEGs of the whole walk",
}


def describe(walk: WalkReader) -> str:
    """One line, from the last readable segment alone, so that a full card lists quickly."""
    header = trial = None
    for segment in reversed(walk.segments):
        last = WalkReader(walk.path, [segment])
        for record in last.records():
            header = record if isinstance(record, WalkStart) else header
            trial = record if isinstance(record, TrialStart) else trial
        if header is not None:
            break
    else:
        return "no description survives; run 'footwise logs check' on it."
    size_mb = sum(path.stat().st_size for path in walk.segments) / 1e6
    pictures = _PICTURES.get(header.settings.get("log", {}).get("pictures"), "no pictures")
    facts = [length(last.end_s - header.t_s), f"{max(size_mb, 0.1):.1f} MB", pictures]
    if header.source is not None:
        facts.append(f"from {header.source}")
    if any(path.with_suffix(MARKED_SUFFIX).exists() for path in walk.segments):
        facts.append("has marked moments")
    if trial is not None:
        facts.append(f"trial of {trial.participant} on {trial.route}")
    if (walk.path / UNCOLLECTED).exists():
        facts.append("not collected")
    if not last.loss.ended:
        facts.append("breaks off")
    return ", ".join(facts) + "."


def repair(walk: WalkReader) -> str:
    """Rewrites broken segments from their sound chunks. Messages keep their numbers, so losses show."""
    with in_use(_folder(walk)) as taken:
        if taken:
            return "still being written, so left alone."
        count = 0
        for path in walk.segments:
            if is_whole(data := load_segment(path)):
                continue
            if not (original := path.with_suffix(DAMAGED_SUFFIX)).exists():
                _copy(path, original)
            with replacing(path) as scratch, scratch.open("wb") as file:
                writer = start_segment(file)
                for chunk, _ in find_chunks(data):
                    write_chunk(writer, messages_in(chunk))
                writer.finish()  # type: ignore[no-untyped-call]
            count += 1
    repaired = f"repaired {counted(count, 'file')}; each original is kept as {DAMAGED_SUFFIX}."
    return repaired if count else "nothing to repair."


def collect(walk: WalkReader, destination: Path) -> str:
    """Copies the walk, compares the copy, and only then lets the disk cap drop a trial."""
    folder = _folder(walk)
    copy = destination / folder.resolve().name
    if copy.resolve() == folder.resolve():
        raise LogError(f"{walk.name} is already in {destination}; collect it to another folder.")
    destination.mkdir(mode=0o700, parents=True, exist_ok=True)
    copy.mkdir(mode=0o700, exist_ok=True)
    with in_use(folder) as taken:
        segments = segments_in(folder) if walk.path.is_dir() else walk.segments  # it may have grown
        for segment in segments:
            for path in (segment, segment.with_suffix(MARKED_SUFFIX), segment.with_suffix(DAMAGED_SUFFIX)):
                if path.exists():
                    _collect_file(path, copy / path.name, growing=taken)
        if taken:
            return "copied so far; it is still being written, so collect it again later."
        if walk.path.is_dir() and (folder / UNCOLLECTED).exists():
            (folder / UNCOLLECTED).unlink()
            return "copied and checked; the disk cap may now drop this trial."
    return "copied and checked."


def _collect_file(path: Path, copy: Path, growing: bool) -> None:
    if _is_copied(path, copy):
        return
    if copy.suffix == ".mcap" and copy.exists() and is_whole(load_segment(copy)):
        if _is_copied(path, copy.with_suffix(DAMAGED_SUFFIX)):
            return  # the copy has been repaired since
        if not is_whole(load_segment(path)):
            raise LogError(f"{path} is damaged and would replace a sound copy; collect to another folder.")
    _copy(path, copy)
    if not growing and not _is_copied(path, copy):
        raise LogError(f"The copy of {path} differs from it; collect to another disk.")


def _folder(walk: WalkReader) -> Path:
    return walk.path if walk.path.is_dir() else walk.path.parent


def _is_copied(path: Path, copy: Path) -> bool:
    return copy.exists() and filecmp.cmp(path, copy, shallow=False)


def _copy(path: Path, copy: Path) -> None:
    with writing(copy, "log") as scratch:  # someone may have cut the pictures out of an earlier copy
        shutil.copyfile(path, scratch)
