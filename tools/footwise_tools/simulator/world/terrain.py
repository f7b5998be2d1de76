"""Slopes. A course is built level, and its ground and faces are then lifted onto the terrain."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from footwise_tools.simulator.textures.faces import Face, Texture

_OVERLAP_M = 0.4  # of one piece of a face over the next, which hides the seam


@dataclass(frozen=True, slots=True)
class Terrain:
    """The ground's elevation runs straight between knots along the world's z, and is level beyond them."""

    knots_m: tuple[float, ...] = ()
    elevations_m: tuple[float, ...] = ()

    def elevation_m(self, z_m: float) -> float:
        return float(np.interp(z_m, self.knots_m, self.elevations_m)) if self.knots_m else 0.0

    def stretches_m(self, start_m: float, end_m: float) -> list[tuple[float, float]]:
        """Cuts the way from one z to another wherever the grade changes."""
        inside_m = [z_m for z_m in self.knots_m if min(start_m, end_m) < z_m < max(start_m, end_m)]
        return list(pairwise([start_m, *sorted(inside_m, key=lambda z_m: abs(z_m - start_m)), end_m]))

    def lifted(self, face: Face) -> Iterator[Face]:
        """An upright face, in as many pieces as it takes for its foot to follow the ground."""
        (x_m, y_m, z_m), (across_x_m, _, across_z_m) = face.corner_m, face.across_m
        for start_m, end_m in self.stretches_m(z_m, z_m + across_z_m):
            first, last = ((at_m - z_m) / across_z_m for at_m in (start_m, end_m)) if across_z_m else (0, 1)
            last = min(last + _OVERLAP_M / math.hypot(across_x_m, across_z_m), 1)
            end_m = z_m + last * across_z_m
            columns = slice(math.floor(first * face.texture.width), math.ceil(last * face.texture.width))
            rise_m = self.elevation_m(end_m) - self.elevation_m(start_m)
            yield replace(
                face,
                texture=Texture(face.texture.level(0, 0)[:, columns]),
                corner_m=(x_m + first * across_x_m, y_m - self.elevation_m(start_m), start_m),
                across_m=((last - first) * across_x_m, -rise_m, end_m - start_m),
            )
