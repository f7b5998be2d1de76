"""Priority heads for a new network when there is no gaze: they learn to answer as another model's do."""

from collections.abc import Sequence

import numpy as np
import onnx
from msgspec.structs import replace

from footwise.records import Picture
from footwise.resize import to_working_size
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.model import HEADS, Model
from footwise_tools.training.export.heads import fit_head
from footwise_tools.training.export.model_file import build_model
from footwise_tools.training.export.network_features import feature_extractor, network_features
from footwise_tools.training.gaze.learning.fitting import costs

_MAX_PICTURES = 400


def model_imitating(
    teacher: Model, network: onnx.ModelProto, pictures: Sequence[Picture], name: str, card: str, seed: int
) -> Model:
    """A whole model. The teacher's heads must read all the features of a network of the same layout."""
    rng, extractor, recipe = np.random.default_rng(seed), feature_extractor(network), teacher.info.foothold
    tables, answers = [], []
    for picture in map(to_working_size, pictures[:: len(pictures) // _MAX_PICTURES + 1]):
        features, maps = PictureFeatures(picture), teacher.maps(picture)
        assert maps is not None
        tables.append(np.hstack([features.table(recipe), network_features(extractor, features.stretched)]))
        answers.append([maps.foothold.ravel(), maps.boundary.ravel()])
    table, heads = np.vstack(tables), {}
    for head, chances in zip(HEADS, np.concatenate(answers, axis=1), strict=True):
        scored = chances > 0  # the boundary map is zero inside regions
        heads[head] = fit_head(
            table[scored], rng.random(scored.sum()) < chances[scored], cost=costs(recipe.features), seed=seed
        )
    return build_model(replace(teacher.info, name=name, card=card), heads, network)
