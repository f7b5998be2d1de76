"""The network that runs on the device: MobileNetV3-Small under a light decoder."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from footwise.records import KINDS_OF, SceneKind
from footwise_tools.training.network.pixels import normalised
from footwise_tools.training.network.up_head import UpAnswer, UpHead, edge_angles

FEATURE_CHANNELS = 64  # principal components of the teacher's features
BROAD_CLASSES = torch.tensor([[kind in kinds for kind in SceneKind] for kinds in KINDS_OF.values()]).float()
_DECODER_CHANNELS = (64, 32, 16)  # at 1/16, 1/8 and 1/4 of the picture's size

# Howard et al. 2019, Table 2, in the stages of the published weights. Each block has a kernel, expanded
# channels, output channels, squeezed channels (0 for none) and a stride.
_STAGES = (
    ((3, 16, 16, 8, 2),),
    ((3, 72, 24, 0, 2), (3, 88, 24, 0, 1)),
    ((5, 96, 40, 24, 2), (5, 240, 40, 64, 1), (5, 240, 40, 64, 1)),
    ((5, 120, 48, 32, 1), (5, 144, 48, 40, 1)),
    ((5, 288, 96, 72, 2), (5, 576, 96, 144, 1), (5, 576, 96, 144, 1)),
)
_RELU_STAGES = 2


class Convolution(nn.Module):
    """With batch normalisation while it learns from the start, and with that folded in afterwards."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.conv(x))  # type: ignore[no-any-return]

    def fold(self) -> None:
        if isinstance(self.norm, nn.BatchNorm2d):
            self.conv, self.norm = fuse_conv_bn_eval(self.conv.eval(), self.norm.eval()), nn.Identity()


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, shape: tuple[int, int, int, int, int], activation: nn.Module) -> None:
        super().__init__()
        kernel, expanded, outputs, squeezed, stride = shape
        self.expand = Convolution(inputs, expanded) if expanded != inputs else None
        self.depthwise = Convolution(expanded, expanded, kernel, stride, groups=expanded)
        self.squeeze = nn.Conv2d(expanded, squeezed, 1) if squeezed else None
        self.excite = nn.Conv2d(squeezed, expanded, 1) if squeezed else None
        self.project = Convolution(expanded, outputs)
        self.activation = activation
        self.is_residual = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        y = self.activation(self.expand(x)) if self.expand else x
        y = self.activation(self.depthwise(y))
        if self.squeeze and self.excite:
            y = y * functional.hardsigmoid(self.excite(self.squeeze(y.mean((2, 3), keepdim=True)).relu()))
        return self.project(y) + x if self.is_residual else self.project(y)  # type: ignore[no-any-return]


class Merge(nn.Module):
    """Doubles the coarse map, adds the encoder's map of that size, and mixes neighbouring cells."""

    def __init__(self, coarse: int, fine: int, outputs: int) -> None:
        super().__init__()
        self.coarse, self.fine = Convolution(coarse, outputs), Convolution(fine, outputs)
        self.mix = Convolution(outputs, outputs, 3)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        x = (functional.interpolate(self.coarse(coarse), scale_factor=2) + self.fine(fine)).relu()
        return (self.mix(x) + x).relu()  # type: ignore[no-any-return]


class StudentMaps(NamedTuple):
    logits: Tensor  # of each SceneKind, at 1/4 of the picture's size
    features: Tensor  # the teacher's, at 1/16
    up: UpAnswer
    encoded: tuple[Tensor, Tensor]  # the encoder's own maps, at 1/8 and 1/16


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = Convolution(3, 16, 3, 2)
        self.stages, channels = nn.ModuleList(), 16
        for number, shapes in enumerate(_STAGES):
            stage = nn.Sequential()
            for shape in shapes:
                activation = nn.ReLU(inplace=True) if number < _RELU_STAGES else nn.Hardswish()
                stage.append(InvertedResidual(channels, shape, activation))
                channels = shape[2]
            self.stages.append(stage)
        wide, middle, narrow = _DECODER_CHANNELS
        self.to_16th, self.to_8th = Merge(96, 48, wide), Merge(wide, 24, middle)
        self.to_4th = Merge(middle, 16, narrow)
        self.logits = nn.Conv2d(narrow, len(SceneKind), 1)
        self.features = nn.Conv2d(wide + 48, FEATURE_CHANNELS, 1)  # for training only
        self.up = UpHead(wide + 48)

    def forward(self, pictures: Tensor, planes: Tensor) -> StudentMaps:
        """From BGR levels of 0 to 255, and each camera's `cell_plane`."""
        x, maps = functional.hardswish(self.stem(normalised(pictures))), []
        for stage in self.stages:
            x = stage(x)
            maps.append(x)
        at_4th, at_8th, _, at_16th, at_32nd = maps
        coarse = self.to_16th(at_32nd, at_16th)
        logits = self.logits(self.to_4th(self.to_8th(coarse, at_8th), at_4th))
        both = torch.cat([coarse, at_16th], 1)
        return StudentMaps(
            logits, self.features(both), self.up(both, edge_angles(pictures), planes), (at_8th, at_16th)
        )

    def freeze_early_layers(self) -> None:
        """ImageNet's edges and textures serve as they are, and they take a third of a training step."""
        for layers in (self.stem, *self.stages[:_RELU_STAGES]):
            _folded(layers).requires_grad_(False).eval()

    def encoder_and_decoder(self) -> tuple[list[nn.Parameter], list[nn.Parameter]]:
        encoder = dict.fromkeys([*self.stem.parameters(), *self.stages.parameters()])
        return list(encoder), [weights for weights in self.parameters() if weights not in encoder]

    def fold(self) -> "Student":
        _folded(self)
        return self

    def load_pretrained(self, weights: Mapping[str, Tensor]) -> None:
        for name, part in self.pretrained_parts().items():
            part.load_state_dict({key: weights[f"{name}.{key}"] for key in part.state_dict()})

    def pretrained_parts(self) -> dict[str, nn.Module]:
        """The encoder's layers, under their names in timm's mobilenetv3_small_100."""
        parts: dict[str, nn.Module] = {"conv_stem": self.stem.conv, "bn1": self.stem.norm}
        for number, stage in enumerate(self.stages):
            for place, block in enumerate(stage.children()):
                assert isinstance(block, InvertedResidual)
                name = f"blocks.{number}.{place}"
                layers = [(block.expand, "conv_pw")] if block.expand else []
                layers += [(block.depthwise, "conv_dw"), (block.project, "conv_pwl" if layers else "conv_pw")]
                for order, (layer, key) in enumerate(layers, 1):
                    parts |= {f"{name}.{key}": layer.conv, f"{name}.bn{order}": layer.norm}
                if block.squeeze and block.excite:
                    parts |= {f"{name}.se.conv_reduce": block.squeeze, f"{name}.se.conv_expand": block.excite}
        return parts


def _folded(layers: nn.Module) -> nn.Module:
    for module in list(layers.modules()):
        if isinstance(module, Convolution):
            module.fold()
    return layers
