"""The model file: two linear SVM heads and the scene network in one ONNX graph, with their recipes."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from footwise.camera import Camera
from footwise.errors import ModelError
from footwise.records import Map, Picture, Scene, SceneClass, SceneKind
from footwise.vision import network, older, priority
from footwise.vision.features.cells import Cells, PictureFeatures
from footwise.vision.features.channels import Grid
from footwise.vision.features.recipe import Recipe
from footwise.vision.priority import CentrePrior, Difficulty

FORMAT = 3
METADATA_KEY = "footwise"
HEADS = ("foothold", "boundary")
_LEAST_SCORE = 1e-9
MAX_MODEL_BYTES = 64 * 2**20
_HEAD_OUTPUTS = [f"{head}/probabilities" for head in HEADS]
_SHAPES = tuple((len(names), *network.OUTPUT_CELLS[::-1]) for names in (SceneClass, SceneKind))
_REMEDY = "give a file written by 'footwise train'."


class ModelInfo(msgspec.Struct, frozen=True, kw_only=True):
    """Everything in a model but its weights, stored as JSON in the ONNX metadata."""

    format: int = FORMAT
    name: str
    card: str
    foothold: Recipe
    boundary: Recipe
    ground: Recipe | None = None
    """Only format 1 has this third head."""
    difficulty: Difficulty = Difficulty()
    smoothing: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.03
    """The sigma of the priority map's closing filter, as a share of the picture's longer side."""
    as_odds: bool = False
    """For heads that learned from gaze, whose probabilities depend on how many negatives were drawn."""
    centre_prior: CentrePrior | None = None
    gaze: dict[str, float] = {}
    """Fitted gains, widths and fusion weight of the gaze model, by name; empty leaves its defaults."""
    gaze_marks: tuple[int, ...] | None = None
    """Hashes of the gaze that the priority heads learned from, so that a test on it can be told of."""
    pixels_per_degree: float | None = None
    """Of the working-size pictures that the priority heads learned from, where that is known."""

    def __post_init__(self) -> None:
        grids = {(one.width_px, one.cell_px, one.on_network_grid) for one in (self.foothold, self.boundary)}
        if len(grids) > 1:
            raise ValueError("the foothold and boundary recipes must share one grid")
        if (self.format == 1) != (self.ground is not None):
            raise ValueError("format 1, and no other, has a ground recipe")


@dataclass(frozen=True, slots=True)
class Maps(network.NetworkMaps):
    priority: Map
    foothold: Map
    boundary: Map


class Model:
    def __init__(self, content: bytes, origin: str = "The model") -> None:
        self.content = content
        self.sha256 = hashlib.sha256(content).hexdigest()
        self._session = open_session(older.with_encoder_outputs(content), origin)
        self.info = _read_info(self._session.get_modelmeta().custom_metadata_map, origin)
        self.name, self.card = self.info.name, self.info.card
        names = [output.name for output in self._session.get_outputs()]
        self._network = network.Network()
        if self.info.format < FORMAT:
            self._network = (
                older.Format1(self.info.ground, names) if self.info.ground else older.Format2(names)
            )
        try:
            trial = self.maps(np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8))
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"{origin} does not match its own feature recipes; {_REMEDY}") from error
        if trial is None or (trial.classes.shape, trial.kinds.shape) != _SHAPES:
            raise ModelError(f"{origin} is damaged: its answers are not probabilities; {_REMEDY}")

    def maps(self, picture: Picture, kept: Scene | None = None, camera: Camera | None = None) -> Maps | None:
        """The maps of a working-size picture, or None if a feature or an answer is not a proper number.

        With `kept`, the priority maps are that earlier scene's, and no features are measured for them.
        """
        features, camera = PictureFeatures(picture), camera or Camera.guessed(*picture.shape[1::-1])
        feeds: dict[str, Any] = self._blank_tables if kept else self._tables(features)
        # The heads clip their input, which would turn infinity into an ordinary answer.
        if kept is None and not all(np.isfinite(table).all() for table in feeds.values()):
            return None
        names = [*self._network.outputs, *([] if kept else _HEAD_OUTPUTS)]
        answers: list[Grid] = self._session.run(names, feeds | self._network.feeds(picture, features, camera))
        read, scores = answers[: len(self._network.outputs)], answers[len(self._network.outputs) :]
        if not (all(np.isfinite(answer.sum()) for answer in read) and all(map(_are_shares, scores))):
            return None
        seen = self._network.read(read, features, camera)
        if (
            not _are_shares(seen.kinds)
            or not _are_shares(seen.classes)
            or (seen.up and not seen.up.sd_deg > 0)
        ):
            return None
        if kept:
            merged, foothold, boundary = kept.priority, kept.foothold, kept.boundary
        else:
            cells = features.cells(self.info.boundary)
            foothold, boundary = (answer[:, 1].reshape(cells.shape).copy() for answer in scores)
            merged, boundary = priority_map(foothold, boundary, cells, self.info)
        return Maps(seen.classes, seen.kinds, seen.up, seen.encoded, merged, foothold, boundary)

    def _tables(self, features: PictureFeatures) -> dict[str, Grid]:
        return {f"{head}/features": features.table(getattr(self.info, head)) for head in HEADS}

    @cached_property
    def _blank_tables(self) -> dict[str, Grid]:
        """A graph runs whole, so its heads need an input even when their answer is not wanted."""
        return self._tables(PictureFeatures(np.zeros((240, 320, 3), np.uint8)))


def _are_shares(values: Grid) -> bool:
    return bool(values.min() >= -1e-3 and values.max() <= 1 + 1e-3)


def priority_map(foothold: Map, boundary: Map, cells: Cells, info: ModelInfo) -> tuple[Map, Map]:
    """The priority map from the two heads' scores, and the boundary map, which is zero inside regions."""
    # To Eq. 8, zero means that a map does not apply there, so a score that rounds to zero is lifted off it.
    boundary = np.maximum(boundary, _LEAST_SCORE) * cells.on_boundary
    merged = priority.merge(
        np.maximum(foothold, _LEAST_SCORE), boundary, info.difficulty.boundary_weight(cells.roughness)
    )
    merged = priority.smooth(merged, info.smoothing)
    if info.as_odds:
        merged = priority.relative_odds(merged)
    if info.centre_prior:
        merged = merged * info.centre_prior.weights(merged.shape)
    return merged, boundary


def shipped_model_path() -> Path:
    return Path(str(resources.files("footwise_models") / "footwise.onnx"))


def load_model(path: Path | None = None) -> Model:
    """Open a model file, or the shipped one, and prove that it runs."""
    path = path or shipped_model_path()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MODEL_BYTES + 1)
    except OSError as error:
        raise ModelError(f"Cannot read the model {path} ({error.strerror}); {_REMEDY}") from error
    if len(content) > MAX_MODEL_BYTES:
        raise ModelError(f"{path} is over {MAX_MODEL_BYTES // 2**20} MB, too large for a model; {_REMEDY}")
    return Model(content, str(path))


def open_session(content: bytes, origin: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # a bad file gets our one line, and nothing else
    try:
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
    except Exception as error:
        raise ModelError(f"{origin} is damaged or is not an ONNX model; {_REMEDY}") from error


class _Format(msgspec.Struct):
    format: int


def _read_info(metadata: dict[str, str], origin: str) -> ModelInfo:
    if METADATA_KEY not in metadata:
        raise ModelError(f"{origin} is an ONNX model, but not a Footwise one; {_REMEDY}")
    try:
        version = msgspec.json.decode(metadata[METADATA_KEY], type=_Format).format
        if version > FORMAT:
            raise ModelError(f"{origin} is in model format {version}, newer than {FORMAT}; update Footwise.")
        return msgspec.json.decode(metadata[METADATA_KEY], type=ModelInfo)
    except msgspec.DecodeError as error:
        raise ModelError(f"{origin} cannot be used ({error}); update Footwise, or {_REMEDY}") from error
