"""The trained path network as an ONNX graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from footwise.vision.model import Model, open_session
from footwise.vision.network import INPUT_PX, OUTPUT_CELLS, network_inputs
from footwise_tools.export.model_file import refuse_mismatch, wrap_graph
from footwise_tools.pathnet.layout import PATCH_PX, STEM_CHANNELS, path_logits
from footwise_tools.pathnet.learner import Example, Learner
from footwise_tools.pathnet.tape import Node

_WEIGHT_PREFIX = "path/weights/"


def export_network(learner: Learner, probes: Sequence[Example]) -> onnx.ModelProto:
    """The graph, which must agree with the trainer on `probes`."""
    net = _Graph(learner.weights)
    # Rows of interleaved BGR are one wide channel to the stem, so the picture is never transposed.
    rows = net.node("Reshape", "path/picture", net.constant(np.array([1, 1, INPUT_PX[1], 3 * INPUT_PX[0]])))
    patch = [PATCH_PX, 3 * PATCH_PX]
    kernel = (learner.whitening @ learner.weights["stem"].value[0, 0]).T.reshape(STEM_CHANNELS, 1, *patch)
    bias = learner.weights["stem_bias"].value
    stem = net.node(
        "Conv", rows, net.constant(kernel, "stem"), net.constant(bias, "stem_bias"), strides=patch
    )
    planes = (net.node("Transpose", name, perm=[0, 3, 1, 2]) for name in ("path/underfoot", "path/hint"))
    logits = net.node("DepthToSpace", path_logits(net, stem, *planes), blocksize=2)
    net.nodes.append(onnx.helper.make_node("Sigmoid", [logits], ["path/walkable"], "path/walkable"))

    feeds = [network_inputs(probe.picture, probe.seed) for probe in probes]
    inputs = [_declared(name, value.shape) for name, value in feeds[0].items()]
    outputs = [_declared("path/walkable", (1, 1, *OUTPUT_CELLS[::-1]))]
    network = wrap_graph(onnx.helper.make_graph(net.nodes, "path", inputs, outputs, net.constants))
    session = open_session(network.SerializeToString(), "The path network")
    exported = np.array([session.run(None, feed)[0][0, 0] for feed in feeds])
    refuse_mismatch("path network", exported, learner.predict(probes))
    return network


def import_network(learner: Learner, model: Model) -> None:
    """Start the learner from the model's network, if it has one."""
    for tensor in onnx.load_from_string(model.content).graph.initializer:
        if tensor.name.startswith(_WEIGHT_PREFIX):
            name, values = tensor.name.removeprefix(_WEIGHT_PREFIX), onnx.numpy_helper.to_array(tensor)
            if name == "stem":
                values = np.linalg.solve(learner.whitening, values.reshape(STEM_CHANNELS, -1).T)[None, None]
            elif values.ndim > 1:
                values = values.transpose(2, 3, 1, 0)
            learner.weights[name] = Node(np.array(values, np.float32, order="C"))


def _declared(name: str, shape: tuple[int, ...]) -> onnx.ValueInfoProto:
    return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)


class _Graph:
    """The layers as ONNX nodes. A value is the name of a tensor of (1, channel, row, column)."""

    def __init__(self, weights: dict[str, Node]) -> None:
        self._weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, values: NDArray[Any], weight: str = "") -> str:
        name = _WEIGHT_PREFIX + weight if weight else f"path/constant{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"path/{kind.lower()}{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def conv(self, name: str, x: str, channels: int, size: int = 3, stride: int = 1) -> str:
        kernel = self.constant(self._weights[name].value.transpose(3, 2, 0, 1), name)
        bias = self.constant(self._weights[f"{name}_bias"].value, f"{name}_bias")
        return self.node("Conv", x, kernel, bias, strides=[stride] * 2, pads=[size // 2] * 4)

    def relu(self, x: str) -> str:
        return self.node("Relu", x)

    def add(self, a: str, b: str) -> str:
        return self.node("Add", a, b)

    def doubled(self, x: str) -> str:
        scales = self.constant(np.array([1, 1, 2, 2], np.float32))
        return self.node(
            "Resize", x, "", scales, coordinate_transformation_mode="asymmetric", nearest_mode="floor"
        )

    def unlike(self, x: str, weights: str) -> str:
        mean = self.node("ReduceSum", self.node("Mul", x, weights), self.constant(np.array([2, 3])))
        return self.node("Abs", self.node("Sub", x, mean))
