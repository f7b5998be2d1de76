"""Which of its three jobs `footwise evaluate` takes when the user names none."""

from collections.abc import Sequence
from pathlib import Path

from footwise_tools.training.outlines.dataset import holds_outlines
from footwise_tools.training.recordings.discovery import recordings_under
from footwise_tools.training.recordings.manifest import manifest_in
from footwise_tools.training.recordings.mapped import holds_gaze, table_for
from footwise_tools.trying.walks.clips import holds_walks, videos_at


def likeliest_job(paths: Sequence[Path]) -> str:
    """A video is a walk unless something beside it shows that it has gaze."""
    if any(map(holds_walks, paths)):
        return "walks"
    if any(map(holds_outlines, paths)):
        return "outlines"
    return "walks" if videos_at(paths) and not any(map(_holds_gaze, paths)) else "gaze"


def _holds_gaze(path: Path) -> bool:
    return any(
        recording.is_dir()
        or manifest_in(recording.parent)
        or ((table := table_for(recording)) and holds_gaze(table))
        for recording in (recordings_under(path) if path.is_dir() else videos_at([path]))
    ) or (path.is_dir() and manifest_in(path) is not None)
