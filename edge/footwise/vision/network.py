"""What the path network is shown. Training and the device both come through here."""

import numpy as np

from footwise.records import Picture
from footwise.vision.channels import Grid

Seed = tuple[float, float]
"""A spot known to be on the path, 0 to 1 from the top left."""


def network_inputs(picture: Picture, seed: Seed | None) -> dict[str, Grid]:
    return {"path/picture": picture.astype(np.float32)}
