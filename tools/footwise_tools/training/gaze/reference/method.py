"""Section IV of the paper: region and boundary features, their two maps, and Eq. 8."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from footwise.camera import Camera
from footwise.records import Map, Picture
from footwise.resize import to_size
from footwise.vision import priority
from footwise.vision.features import regions
from footwise_tools.training.gaze.dataset.looks import Flags, Floats, cells_at
from footwise_tools.training.gaze.learning.method import (
    BOUNDARY,
    BOUNDARY_REACH_RAD,
    CENTRE_RADIUS_RAD,
    FOOTHOLD,
    SURROUND_RADIUS_RAD,
    PriorityHeads,
)
from footwise_tools.training.gaze.reference import segmentation, texture
from footwise_tools.training.gaze.reference.dual_tree import Planes

_SMOOTHING = 0.02  # the closing filter's sigma, as a share of the longer side
_RANDOM_POINTS = 100
_INTERPOLATED_FROM = 4  # nearest scored points


@dataclass(frozen=True)
class ReferenceMethod:
    name = "reference"
    feature_names = (*texture.FEATURES, *(f"{name}:difference" for name in texture.FEATURES))
    own_count = len(texture.FEATURES)

    def describe(self, picture: Picture, camera: Camera) -> "_Description":
        return _Description(picture, camera)


class _Description:
    def __init__(self, picture: Picture, camera: Camera) -> None:
        luma = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
        self._shape, self._scale = luma.shape, luma.shape[1] // camera.width_px
        self._texture = texture.WaveletTexture(luma)
        self._labels = segmentation.segment(to_size(luma, camera.width_px, camera.height_px))
        inside = (~regions.boundaries(self._labels)).view(np.uint8)
        self._focal_px = self._scale * camera.fx_px
        # The line runs between two pixels, half a pixel from each.
        self._to_line_rad = (np.asarray(cv2.distanceTransform(inside, cv2.DIST_L2, 5)) + 0.5) / camera.fx_px
        self.roughness = priority.roughness(self._texture.high_pass)

    def on_boundary(self, shares: Floats) -> Flags:
        """Eq. 3."""
        to_line_rad = self._to_line_rad.ravel()[cells_at(shares, self._labels.shape)]
        return np.asarray(to_line_rad <= BOUNDARY_REACH_RAD)

    def features(self, kind: int, shares: Floats) -> Planes:
        """Eq. 5 and 6."""
        if kind == FOOTHOLD:
            return self._region_features[self._labels.ravel()[cells_at(shares, self._labels.shape)]]
        pixels = np.column_stack(np.divmod(cells_at(shares, self._shape), self._shape[1])[::-1])
        inner_px, outer_px = self._focal_px * CENTRE_RADIUS_RAD, self._focal_px * SURROUND_RADIUS_RAD
        centre, surround = (
            self._texture.features(texture.rings_as_members(pixels, self._shape, *radii))
            for radii in ((0, inner_px), (inner_px, outer_px))
        )
        return np.hstack([centre, np.abs(centre - surround)])

    def priority(self, fitted: PriorityHeads) -> Map:
        foothold = fitted.foothold.score(self._region_features)[self._labels]
        boundary, band = np.zeros_like(foothold), self._to_line_rad <= CENTRE_RADIUS_RAD
        if band.any():
            features, nearest, weights = self._boundary_points
            boundary[band] = (fitted.boundary.score(features)[nearest] * weights).sum(axis=1)
        merged = priority.merge(foothold, boundary, fitted.difficulty.boundary_weight(self.roughness))
        return priority.relative_odds(priority.smooth(merged, _SMOOTHING))

    @cached_property
    def _region_features(self) -> Planes:
        labels = self._labels.repeat(self._scale, axis=0).repeat(self._scale, axis=1)
        own = self._texture.features(texture.regions_as_members(labels))
        return np.hstack([own, np.abs(own - regions.neighbour_means(self._labels, own))])

    @cached_property
    def _boundary_points(self) -> tuple[Planes, NDArray[np.intp], Floats]:
        """Features at the junctions and at random points, and how the band is interpolated from them."""
        band = np.argwhere(self._to_line_rad <= CENTRE_RADIUS_RAD)[:, ::-1]
        drawn = np.random.default_rng(0).choice(band, _RANDOM_POINTS)
        points = np.vstack([segmentation.junctions(self._labels), drawn])
        distances, nearest = KDTree(points).query(band, _INTERPOLATED_FROM)
        weights = 1 / (distances**2 + 1)
        features = self.features(BOUNDARY, (points + 0.5) / self._labels.shape[::-1])
        return features, nearest, weights / weights.sum(axis=1, keepdims=True)
