"""The teacher: frozen DINOv2 features under a small head. It runs on a workstation only."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from footwise.errors import ModelError
from footwise.ownership import TEACHER
from footwise.records import Picture, SceneKind
from footwise_tools.common.progress import progress
from footwise_tools.common.saving import save_bytes
from footwise_tools.training.network.backbones import TOKEN_CHANNELS
from footwise_tools.training.network.checkpoint import Checkpoint, weights_digest
from footwise_tools.training.network.pixels import best_device, normalised, stacked
from footwise_tools.training.network.student import FEATURE_CHANNELS

PATCHES = 720  # in a picture, unless its source says otherwise
_PATCH_PX = 14
_HIDDEN_CHANNELS = 96
_CHUNK = 100  # pictures that are described between saves


class TeacherHead(nn.Module):
    """Gives class logits for each quarter of a patch, and the patch's leading principal components."""

    def __init__(self) -> None:
        super().__init__()
        self.patch = nn.Conv2d(TOKEN_CHANNELS, _HIDDEN_CHANNELS, 1)
        self.whole = nn.Conv2d(TOKEN_CHANNELS, _HIDDEN_CHANNELS, 1)
        self.classes = nn.Sequential(
            nn.GELU(),
            nn.Conv2d(_HIDDEN_CHANNELS, _HIDDEN_CHANNELS, 3, padding=1, padding_mode="replicate"),
            nn.GELU(),
            nn.Conv2d(_HIDDEN_CHANNELS, 4 * len(SceneKind), 1),
            nn.PixelShuffle(2),
        )
        self.components = nn.Conv2d(TOKEN_CHANNELS, FEATURE_CHANNELS, 1).requires_grad_(False)

    def forward(self, tokens: Tensor) -> Tensor:
        """It never says kerb: a kerb is too thin for a patch, and is found from the road's edge instead."""
        whole = functional.dropout(tokens.mean((2, 3), keepdim=True), 0.5, self.training)
        hidden = self.patch(functional.dropout2d(tokens, 0.15, self.training)) + self.whole(whole)
        kerb = torch.tensor([SceneKind.KERB], device=tokens.device)
        return self.classes(hidden).index_fill(1, kerb, -1e4)  # type: ignore[no-any-return]

    def save(self, path: Path) -> None:
        weights = {name: values.cpu().contiguous() for name, values in self.state_dict().items()}
        save_bytes(save(weights), path, TEACHER)

    @classmethod
    def load(cls, path: Path) -> "TeacherHead":
        head = cls()
        try:
            head.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError) as error:
            raise ModelError(f"{path} is not a teacher's head; make one with --new-teacher.") from error
        return head.eval()


class Teacher:
    """The backbone is nearly all of the work, so its features are saved, and any head can read them."""

    def __init__(self, backbone: nn.Module, head: TeacherHead, checkpoint: Checkpoint) -> None:
        self._device, self._checkpoint = best_device(), checkpoint.given(weights_digest(backbone))
        # Half precision is twice as fast where the processor has it, and many times slower elsewhere.
        is_fast = self._device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16")
        self._precision = torch.bfloat16 if is_fast else torch.float32
        self._backbone, self.head = backbone.to(self._device, self._precision), head.to(self._device)

    def describe(self, pictures: Sequence[Picture], patches: int | None = None) -> Iterator[Tensor]:
        """The backbone's features for each, as (channel, row, column)."""
        starts, patches = range(0, len(pictures), _CHUNK), patches or PATCHES
        for start in progress(starts, f"Describing, {_CHUNK} pictures at a time", len(starts)):
            chunk = pictures[start : start + _CHUNK]
            name = hashlib.sha256(b"".join(picture.tobytes() for picture in chunk)).hexdigest()
            for tokens in self._checkpoint.given(patches).cached(name, partial(self._tokens, chunk, patches)):
                yield tokens.to(self._device)

    @torch.no_grad()
    def label(
        self, pictures: Sequence[Picture], patches: int | None = None
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Class probabilities and features."""
        for tokens in self.describe(pictures, patches):
            yield self.head(tokens[None].float()).softmax(1), self.head.components(tokens[None].float())

    @torch.no_grad()
    def _tokens(self, pictures: Sequence[Picture], patches: int) -> list[Tensor]:
        described = []
        for picture in pictures:
            scale = math.sqrt(patches / (picture.shape[0] * picture.shape[1]))
            columns, rows = (min(max(round(side * scale), 1), patches) for side in picture.shape[1::-1])
            scaled = cv2.resize(picture, (columns * _PATCH_PX, rows * _PATCH_PX)).astype("uint8")
            pixels = normalised(stacked([scaled]).to(self._device).float())
            tokens = self._backbone(pixels.to(self._precision)).last_hidden_state[0, 1:]
            described.append(tokens.half().reshape(rows, columns, -1).permute(2, 0, 1).cpu())
        return described
