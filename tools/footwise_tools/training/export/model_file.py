"""Joining heads and the scene network into one checked ONNX file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx
import onnx.compose
import onnx.utils
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.common.data_types import FloatTensorType

from footwise.errors import ModelError
from footwise.ownership import CARD, MODEL, writing
from footwise.vision.model import HEADS, METADATA_KEY, Model, ModelInfo, open_session
from footwise_tools.common.outputs import card_path
from footwise_tools.training.export.heads import FittedHead, PaperScaler, Table
from footwise_tools.training.export.network_features import (
    add_network_features,
    feed_network_features,
    network_feature_names,
)

OPSETS = {"": 18, "ai.onnx.ml": 3}
IR_VERSION = 8  # with these opsets, the newest that every supported onnxruntime opens
MAX_MISMATCH = 1e-3  # in probability, between what was trained and what onnxruntime gives


def build_model(info: ModelInfo, heads: Mapping[str, FittedHead], network: onnx.ModelProto) -> Model:
    graph, reads_network = onnx.GraphProto(), info.foothold.on_network_grid
    graph.CopyFrom(network.graph)
    if reads_network:
        add_network_features(graph)
    for name in HEADS:
        head = _convert(name, heads[name]).graph
        if reads_network:
            feed_network_features(head, name, getattr(info, name), len(network_feature_names(network)))
        for part in ("input", "node", "initializer", "output"):
            getattr(graph, part).extend(getattr(head, part))
    graph.name, graph.doc_string = "footwise", ""
    opsets = [onnx.helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
    joined = onnx.helper.make_model(
        graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="footwise"
    )
    onnx.helper.set_model_props(joined, {METADATA_KEY: msgspec.json.encode(info).decode()})
    onnx.checker.check_model(joined)
    return Model(joined.SerializeToString(), "The new model")


def network_of(model: Model) -> onnx.ModelProto:
    whole = onnx.load_from_string(model.content)
    inputs, outputs = (
        [value.name for value in values if not value.name.startswith(HEADS)]
        for values in (whole.graph.input, whole.graph.output)
    )
    return onnx.utils.Extractor(whole).extract_model(inputs, outputs)


def save_model(model: Model, path: Path) -> None:
    """Write the model, and its card beside it with the suffix .card.md."""
    with writing(path, MODEL) as model_file, writing(card_path(path), CARD) as card_file:
        model_file.write_bytes(model.content)
        card_file.write_text(model.card, encoding="utf-8")


def refuse_mismatch(part: str, exported: Table, trained: Table) -> None:
    mismatch = float(np.abs(exported - trained).max())
    if not mismatch <= MAX_MISMATCH:
        raise ModelError(
            f"The exported {part} differs from the trained one by {mismatch:.2g}; "
            "update scikit-learn, skl2onnx and onnxruntime together."
        )


def _convert(name: str, head: FittedHead) -> onnx.ModelProto:
    update_registered_converter(PaperScaler, "FootwisePaperScaler", _scaler_shape, _scaler_nodes)
    pipeline = head.folded()
    converted = convert_sklearn(
        pipeline,
        name,
        [("features", FloatTensorType([None, head.probe.shape[1]]))],
        target_opset=OPSETS,
        options={id(pipeline[-1]): {"zipmap": False}},
    )
    converted = onnx.utils.Extractor(converted).extract_model(["features"], ["probabilities"])
    session = open_session(converted.SerializeToString(), f"The {name} head")
    exported = session.run(None, {"features": head.probe})[0][:, 1]
    refuse_mismatch(f"{name} head", exported, head.probabilities(head.probe))
    return onnx.compose.add_prefix(converted, f"{name}/")


def _scaler_shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType(operator.inputs[0].type.shape)


def _scaler_nodes(scope: Any, operator: Any, container: Any) -> None:
    def constant(values: np.ndarray[Any, Any]) -> str:
        name: str = scope.get_unique_variable_name("constant")
        container.add_initializer(name, onnx.TensorProto.FLOAT, values.shape, values)
        return name

    def node(kind: str, *inputs: str, output: str | None = None) -> str:
        name: str = output or scope.get_unique_variable_name(kind.lower())
        container.add_node(kind, list(inputs), name, name=scope.get_unique_operator_name(kind), op_version=13)
        return name

    scaler = operator.raw_operator
    capped = node("Min", operator.inputs[0].full_name, constant(scaler.high_))
    raised = node("Relu", node("Sub", capped, constant(scaler.low_)))
    squared = node("Mul", raised, raised)
    total = node("Add", squared, constant(scaler.knee_squared_))
    node("Div", squared, total, output=operator.outputs[0].full_name)
