"""Footwise: frames from a head camera in, walking cues out."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# onnxruntime uploads usage events unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from footwise.camera import Camera
    from footwise.capture.sources import open_source
    from footwise.core import Core
    from footwise.cues import Cue, CueKind, Mode, Reason, State, Talk
    from footwise.errors import FootwiseError
    from footwise.records import Frame, Result
    from footwise.routes.loading import load_route
    from footwise.settings import Settings, load_settings
    from footwise.vision.model import load_model

__all__ = [
    "Camera",
    "Core",
    "Cue",
    "CueKind",
    "FootwiseError",
    "Frame",
    "Mode",
    "Reason",
    "Result",
    "Settings",
    "State",
    "Talk",
    "load_model",
    "load_route",
    "load_settings",
    "open_source",
]

_LIGHT_MODULES = ("errors", "cues", "settings", "records")
_HEAVY_MODULES = ("camera", "capture.sources", "vision.model", "core", "routes.loading")


def __getattr__(name: str) -> object:
    """Import on first use: only the vision process may load OpenCV and onnxruntime."""
    if name in __all__:
        modules = (import_module(f"footwise.{module}") for module in _LIGHT_MODULES + _HEAVY_MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module 'footwise' has no attribute {name!r}")
