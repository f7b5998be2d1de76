"""The student as an ONNX graph, and back again for tuning."""

import logging
import warnings
from collections.abc import Sequence

import msgspec
import onnx
import torch
from torch import Tensor, nn

from footwise.capture.lens import camera_for
from footwise.errors import ModelError
from footwise.records import Picture
from footwise.vision.model import METADATA_KEY, Model, ModelInfo, open_session
from footwise.vision.network import INPUT, KINDS, PLANE, UP, Network, cell_plane, network_input
from footwise_tools.training.export.model_file import OPSETS, refuse_mismatch
from footwise_tools.training.network.student import BROAD_CLASSES, Student

_PREFIX = "scene/"
_TRAINING_ONLY = "features."


class _OnDevice(nn.Module):
    """One picture as OpenCV holds it in; probabilities out."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def forward(self, picture: Tensor, plane: Tensor) -> tuple[Tensor, ...]:
        logits, _, up, encoded = self.student(picture.permute(2, 0, 1)[None].float(), plane)
        # Written out, since onnxruntime's own softmax takes four times as long across so few classes.
        odds = (logits[0] - logits[0].amax(0)).exp()
        kinds = odds * odds.sum(0).reciprocal()
        classes = (BROAD_CLASSES @ kinds.flatten(1)).unflatten(1, kinds.shape[1:])
        return classes, kinds, torch.cat([up.down[0], up.sd_rad]), *encoded


def export_student(student: Student, probes: Sequence[Picture]) -> onnx.ModelProto:
    """The graph, which must agree with PyTorch on the `probes`. The student is left folded."""
    network = _OnDevice(student.fold()).to(memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    feeds = [{INPUT: network_input(one), PLANE: cell_plane(camera_for(*one.shape[1::-1]))} for one in probes]
    inputs = [tuple(map(torch.from_numpy, feed.values())) for feed in feeds]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it warns that torchvision is absent
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        program = torch.onnx.export(
            network,
            inputs[0],
            input_names=[name.removeprefix(_PREFIX) for name in feeds[0]],
            output_names=[name.removeprefix(_PREFIX) for name in Network.outputs],
            opset_version=OPSETS[""],
            verbose=False,
        )
    assert program is not None
    graph = onnx.compose.add_prefix(program.model_proto, _PREFIX)
    for part in (graph.graph, *graph.graph.node, *graph.graph.input, *graph.graph.output):
        del part.metadata_props[:]  # the exporter notes the paths of the source files
    del graph.graph.value_info[:]
    session = open_session(graph.SerializeToString(), "The scene network")
    for feed, tensors in zip(feeds, inputs, strict=True):
        with torch.no_grad():
            trained = network(*tensors)[1:3]
        for exported, values in zip(session.run([KINDS, UP], feed), trained, strict=True):
            refuse_mismatch("scene network", exported, values.numpy())
    return graph


def import_student(model: Model) -> Student:
    student, prefix = Student().fold(), f"{_PREFIX}student."
    weights = {
        tensor.name.removeprefix(prefix): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(model.content).graph.initializer
        if tensor.name.startswith(prefix)
    }
    missing = student.load_state_dict(weights, strict=False).missing_keys
    if any(not name.startswith(_TRAINING_ONLY) for name in missing):
        raise ModelError(
            f"The network of {model.name} has another layout, and cannot be tuned; leave out --base."
        )
    return student


def with_student(base: Model, student: Student, info: ModelInfo) -> Model:
    """The inverse of `import_student`: the base with the student's weights, and all else as it was."""
    whole, weights = onnx.load_from_string(base.content), student.state_dict()
    for tensor in whole.graph.initializer:
        if (values := weights.get(tensor.name.removeprefix(f"{_PREFIX}student."))) is not None:
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.cpu().numpy(), tensor.name))
    onnx.helper.set_model_props(whole, {METADATA_KEY: msgspec.json.encode(info).decode()})
    return Model(whole.SerializeToString(), "The new model")
