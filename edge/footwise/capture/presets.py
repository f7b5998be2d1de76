"""Raspberry Pi's Camera Modules, from their published specifications."""

from dataclasses import dataclass

from footwise.camera import Camera


@dataclass(frozen=True, slots=True)
class Preset:
    sensor: str  # as libcamera names it
    array_px: tuple[int, int]
    hfov_deg: float  # across the whole array
    mode_px: tuple[int, int]  # the smallest sensor mode that sees the whole array; smaller ones crop

    def lens(self, crop_px: tuple[int, int, int, int] | None = None) -> Camera:
        """The model of the part of the array at (left, top, width, height), or of all of it."""
        whole = Camera.from_hfov(*self.array_px, self.hfov_deg)
        left, top, width, height = crop_px or (0, 0, *self.array_px)
        return Camera(width, height, whole.fx_px, whole.fy_px, whole.cx_px - left, whole.cy_px - top)


PRESETS = {
    "module2": Preset("imx219", (3280, 2464), 62.2, (1640, 1232)),
    "module3": Preset("imx708", (4608, 2592), 66.0, (2304, 1296)),
    "module3-wide": Preset("imx708_wide", (4608, 2592), 102.0, (2304, 1296)),
}


def preset_for_sensor(model: str) -> Preset | None:
    """The infrared versions have the same lenses."""
    return next((preset for preset in PRESETS.values() if preset.sensor == model.removesuffix("_noir")), None)
