"""Tobii Pro Glasses 3, as the recording unit writes it to its card."""

import gzip
import zlib
from array import array
from pathlib import Path

import msgspec
import numpy as np

from footwise.camera import Camera
from footwise.errors import DataError
from footwise_tools.training.recordings import lenses
from footwise_tools.training.recordings.recording import Floats, Gaze, Recording, needed, read_json
from footwise_tools.training.recordings.video import Video

_USUAL_HFOV_DEG = 92.7  # as a pinhole, measured from gaze2d against gaze3d in real recordings
# As the unit writes it, and as people unzip it.
_GAZE_FILES = [f"gazedata{ending}" for ending in (".gz", "", "/gazedata", ".json", ".jsonl", ".txt")]
_GZIP_MAGIC = b"\x1f\x8b"


class _Data(msgspec.Struct):
    gaze2d: tuple[float, float] | None = None


class _Line(msgspec.Struct):
    type: str
    timestamp: float
    data: _Data = msgspec.field(default_factory=_Data)


class _Calibration(msgspec.Struct, rename="kebab"):
    focal_length: tuple[float, float]
    principal_point: tuple[float, float]
    radial_distortion: tuple[float, float, float]
    tangential_distortion: tuple[float, float]
    resolution: tuple[int, int]


class _SceneCamera(msgspec.Struct, rename="kebab"):
    camera_calibration: _Calibration


class _Description(msgspec.Struct):
    scenecamera: _SceneCamera


class _Participant(msgspec.Struct):
    name: str = ""


def recognises(folder: Path) -> bool:
    return _gaze_file(folder).is_file() or (folder / "recording.g3").is_file()


def _gaze_file(folder: Path) -> Path:
    return next(filter(Path.is_file, (folder / name for name in _GAZE_FILES)), folder / _GAZE_FILES[0])


def read(folder: Path) -> Recording:
    video = Video.open(needed(folder / "scenevideo.mp4", "the scene video"))
    (t_s, x, y), whole = _samples(needed(_gaze_file(folder), "the gaze"))
    gaze = Gaze.of(t_s, x * video.size_px[0] - 0.5, y * video.size_px[1] - 0.5)
    who = folder / "meta" / "participant"
    participant = read_json(who, _Participant).name if who.is_file() else ""
    notes = () if whole else ("its gaze file is cut short; the gaze before the break is used.",)
    usual = Camera.from_hfov(*video.size_px, _USUAL_HFOV_DEG)
    camera = _camera(folder, video.size_px)
    return Recording("Tobii Glasses 3", (video,), gaze, camera, participant, notes=notes, likely_camera=usual)


def _samples(path: Path) -> tuple[Floats, bool]:
    samples, whole, decode = array("d"), True, msgspec.json.Decoder(_Line).decode
    try:
        with path.open("rb") as file:
            lines = gzip.open(file) if file.peek().startswith(_GZIP_MAGIC) else file  # noqa: SIM115
            for line in map(decode, filter(bytes.strip, lines)):
                if line.type == "gaze":
                    samples.extend((line.timestamp, *(line.data.gaze2d or (np.nan, np.nan))))
    except EOFError:
        whole = False
    except (gzip.BadGzipFile, zlib.error, msgspec.DecodeError) as error:
        raise DataError(f"{path} is damaged ({error}); copy it again.") from error
    return np.array(samples).reshape(-1, 3).T, whole


def _camera(folder: Path, size_px: tuple[int, int]) -> Camera | None:
    if not (folder / "recording.g3").is_file():
        return None
    lens = read_json(folder / "recording.g3", _Description).scenecamera.camera_calibration
    (fx, fy), (cx, cy), (k1, k2, k3) = lens.focal_length, lens.principal_point, lens.radial_distortion
    matrix = [fx, 0, cx, 0, fy, cy, 0, 0, 1]
    camera = lenses.calibrated(lens.resolution, matrix, [k1, k2, *lens.tangential_distortion, k3])
    return camera.resized(*size_px)
