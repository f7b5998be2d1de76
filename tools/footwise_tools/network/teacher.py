"""The teacher: frozen DINOv2 features under a small head. It runs on a workstation only."""

import math
from pathlib import Path

import cv2
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from footwise.errors import ModelError
from footwise.ownership import TEACHER
from footwise.records import Picture, SceneClass
from footwise_tools.files.saving import save_bytes
from footwise_tools.network.backbones import TOKEN_CHANNELS
from footwise_tools.network.pixels import best_device, normalised, stacked
from footwise_tools.network.student import FEATURE_CHANNELS

PATCHES = 720  # in a picture; more find thinner poles, and take longer
_PATCH_PX = 14
_HIDDEN_CHANNELS = 96


class TeacherHead(nn.Module):
    """Gives class logits for each quarter of a patch, and the patch's leading principal components."""

    def __init__(self) -> None:
        super().__init__()
        self.classes = nn.Sequential(
            nn.Dropout2d(0.15),
            nn.Conv2d(TOKEN_CHANNELS, _HIDDEN_CHANNELS, 1),
            nn.GELU(),
            nn.Conv2d(_HIDDEN_CHANNELS, _HIDDEN_CHANNELS, 3, padding=1, padding_mode="replicate"),
            nn.GELU(),
            nn.Conv2d(_HIDDEN_CHANNELS, 4 * len(SceneClass), 1),
            nn.PixelShuffle(2),
        )
        self.components = nn.Conv2d(TOKEN_CHANNELS, FEATURE_CHANNELS, 1).requires_grad_(False)

    def save(self, path: Path) -> None:
        save_bytes(
            save({name: values.cpu().contiguous() for name, values in self.state_dict().items()}),
            path,
            TEACHER,
        )

    @classmethod
    def load(cls, path: Path) -> "TeacherHead":
        head = cls()
        try:
            head.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError) as error:
            raise ModelError(f"{path} is not a teacher's head; make one with --new-teacher.") from error
        return head.eval()


class Teacher:
    def __init__(self, backbone: nn.Module, head: TeacherHead) -> None:
        self._device = best_device()
        # Half precision is twice as fast where the processor has it, and many times slower elsewhere.
        is_fast = self._device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16")
        self._precision = torch.bfloat16 if is_fast else torch.float32
        self._backbone, self.head = backbone.to(self._device, self._precision), head.to(self._device)

    @torch.no_grad()
    def tokens(self, picture: Picture) -> Tensor:
        """The backbone's features, as (1, channel, row, column)."""
        scale = math.sqrt(PATCHES / (picture.shape[0] * picture.shape[1]))
        columns, rows = (min(max(round(side * scale), 1), PATCHES) for side in picture.shape[1::-1])
        scaled = cv2.resize(picture, (columns * _PATCH_PX, rows * _PATCH_PX)).astype("uint8")
        pixels = normalised(stacked([scaled]).to(self._device).float())
        patches: Tensor = self._backbone(pixels.to(self._precision)).last_hidden_state[:, 1:]
        return patches.float().reshape(1, rows, columns, -1).permute(0, 3, 1, 2)

    @torch.no_grad()
    def label(self, picture: Picture) -> tuple[Tensor, Tensor]:
        """Class probabilities and features."""
        tokens = self.tokens(picture)
        return self.head.classes(tokens).softmax(1), self.head.components(tokens)
