"""Putting a measured lens into a settings file, and leaving the rest of the file as it was."""

import shutil
from pathlib import Path

import msgspec
import tomlkit

from footwise.camera import Camera
from footwise.files import replacing
from footwise.settings import load_settings
from footwise.settings.camera import LensSettings


def lens_toml(camera: Camera, existing: str = "") -> str:
    pinhole = (round(value, 2) for value in (camera.fx_px, camera.fy_px, camera.cx_px, camera.cy_px))
    fx_px, fy_px, cx_px, cy_px = pinhole
    distortion = tuple(round(value, 6) for value in camera.distortion)
    lens = LensSettings(camera.width_px, camera.height_px, fx_px, fy_px, cx_px, cy_px, distortion)
    document = tomlkit.parse(existing)
    table = document.setdefault("camera", tomlkit.table())
    table.pop("hfov_deg", None)  # it would win over the lens
    table["lens"] = msgspec.to_builtins(lens)
    return tomlkit.dumps(document)


def store_lens(camera: Camera, path: Path) -> None:
    exists = path.is_file()
    text = lens_toml(camera, path.read_text(encoding="utf-8-sig") if exists else "")
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
        if exists:
            shutil.copymode(path, scratch)
            load_settings(scratch)  # the aid must still start
