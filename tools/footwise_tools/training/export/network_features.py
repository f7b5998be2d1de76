"""The scene network's inner maps as features of the priority heads. The network computes them anyway."""

from functools import lru_cache
from typing import Any

import numpy as np
import onnx
from onnx.helper import make_node

from footwise.errors import ModelError
from footwise.records import Picture
from footwise.vision.features.recipe import Recipe, measured, network_channel
from footwise.vision.model import open_session
from footwise.vision.network import INPUT
from footwise_tools.training.export.heads import Table

_FEATURES = "network/features"
# The maps that these layers read: the encoder's and the decoder's, at a sixteenth of the picture's size.
_TAPPED = ("scene/student.to_16th.fine.conv.weight", "scene/student.to_8th.coarse.conv.weight")


def network_feature_names(network: onnx.ModelProto) -> tuple[str, ...]:
    count = sum(tensor.dims[1] for tensor in network.graph.initializer if tensor.name in _TAPPED)
    return tuple(f"network{channel}" for channel in range(count))


def add_network_features(graph: onnx.GraphProto) -> None:
    """Adds a table with a row for each cell: each channel less its mean over the picture."""
    maps = {node.input[1]: node.input[0] for node in graph.node if node.op_type == "Conv"}
    if not maps.keys() >= set(_TAPPED):
        raise ModelError("The scene network has another layout, so the priority heads cannot read it.")
    graph.node.extend(
        [
            make_node("Concat", [maps[layer] for layer in _TAPPED], ["network/maps"], axis=1),
            make_node("GlobalAveragePool", ["network/maps"], ["network/means"]),
            make_node("Sub", ["network/maps", "network/means"], ["network/centred"]),
            make_node("Flatten", ["network/centred"], ["network/rows"], axis=2),
            make_node("Transpose", ["network/rows"], [_FEATURES]),
        ]
    )


def feed_network_features(head: onnx.GraphProto, name: str, recipe: Recipe, channel_count: int) -> None:
    """Makes a head take only its measured features as input, and the rest from the network."""
    fed, joined, own = head.input[0], f"{name}/joined", measured(recipe.features)
    columns = [
        own.index(feature) if (channel := network_channel(feature)) is None else len(own) + channel
        for feature in recipe.features
    ]
    nodes = [make_node("Concat", [fed.name, _FEATURES], [joined], axis=1)]
    if columns != list(range(len(own) + channel_count)):  # picking columns takes as long as the head itself
        head.initializer.append(onnx.numpy_helper.from_array(np.array(columns, np.int64), f"{name}/columns"))
        nodes.append(make_node("Gather", [joined, f"{name}/columns"], [f"{name}/chosen"], axis=1))
    for node in head.node:
        node.input[:] = [nodes[-1].output[0] if source == fed.name else source for source in node.input]
    for node in reversed(nodes):
        head.node.insert(0, node)
    fed.type.tensor_type.shape.dim[1].dim_value = len(own)


def feature_extractor(network: onnx.ModelProto) -> bytes:
    """A graph that gives those features alone, for training."""
    tapped = onnx.ModelProto()
    tapped.CopyFrom(network)
    add_network_features(tapped.graph)
    tapped.graph.output.append(
        onnx.helper.make_tensor_value_info(_FEATURES, onnx.TensorProto.FLOAT, [None] * 2)
    )
    return bytes(onnx.utils.Extractor(tapped).extract_model([INPUT], [_FEATURES]).SerializeToString())


def network_features(extractor: bytes, stretched: Picture) -> Table:
    return np.asarray(_session(extractor).run(None, {INPUT: stretched})[0], np.float32)


@lru_cache(maxsize=2)
def _session(extractor: bytes) -> Any:
    return open_session(extractor, "The scene network")
