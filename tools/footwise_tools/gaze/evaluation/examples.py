"""A look's picture with its measured gaze, and under each predictor's map."""

import cv2
import numpy as np

from footwise.records import Map
from footwise.resize import to_size
from footwise_tools.gaze.dataset.looks import Look
from footwise_tools.report.page import image_uri
from footwise_tools.report.pictures import as_jpeg, with_people_blurred


def example_uris(look: Look, maps: dict[str, Map], blurs: bool) -> dict[str, str]:
    picture = to_size(look.picture(), look.camera.width_px, look.camera.height_px)
    picture = with_people_blurred(picture) if blurs else picture
    marked = picture.copy()
    for x, y in look.camera.to_pixels(look.trail).clip(-99, 9999).round().astype(int).tolist():
        cv2.circle(marked, (x, y), 3, (0, 0, 0), cv2.FILLED, cv2.LINE_AA)
        cv2.circle(marked, (x, y), 2, (0, 255, 255), cv2.FILLED, cv2.LINE_AA)
    shown = {"measured gaze": marked}
    for name, values in maps.items():
        levels = (255 * (values - values.min()) / (np.ptp(values) + 1e-12)).astype(np.uint8)
        heat = cv2.applyColorMap(cv2.resize(levels, picture.shape[1::-1]), cv2.COLORMAP_INFERNO)
        shown[name] = np.asarray(cv2.addWeighted(picture, 0.3, heat, 0.7, 0), np.uint8)
    return {name: image_uri(as_jpeg(tile), "image/jpeg") for name, tile in shown.items()}
