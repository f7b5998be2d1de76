"""The two public, pretrained networks that training starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers
from safetensors.torch import load_file
from torch import nn

from footwise.errors import ModelError
from footwise_tools.training.network.student import Student

TEACHER_BACKBONE = "facebook/dinov2-small"
STUDENT_BACKBONE = "timm/mobilenetv3_small_100.lamb_in1k"
REVISIONS = {
    TEACHER_BACKBONE: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    STUDENT_BACKBONE: "76b303ec28c466e9df37f4745dfb7aef20ab87ae",
}
TOKEN_CHANNELS = 384


def teacher_backbone(folder: Path | None) -> nn.Module:
    """From the model hub, or from a copy of its files in a folder."""
    with _loading(TEACHER_BACKBONE, folder, "--teacher-backbone"):
        files = _fetched(TEACHER_BACKBONE, folder, "config.json", "model.safetensors")
        loaded: Any = transformers.Dinov2Model.from_pretrained(files, output_loading_info=True)
        backbone, report = loaded
        if report["missing_keys"] or backbone.config.hidden_size != TOKEN_CHANNELS:
            raise ValueError("it holds another network")
    return backbone.eval()  # type: ignore[no-any-return]


def pretrained_student(folder: Path | None) -> Student:
    student = Student()
    with _loading(STUDENT_BACKBONE, folder, "--student-backbone"):
        files = _fetched(STUDENT_BACKBONE, folder, "model.safetensors")
        student.load_pretrained(load_file(files / "model.safetensors"))
    return student


def _fetched(name: str, folder: Path | None, *files: str) -> Path:
    if folder is None:
        fetched = [huggingface_hub.hf_hub_download(name, file, revision=REVISIONS[name]) for file in files]
        return Path(fetched[0]).parent
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise FileNotFoundError(f"it has no {missing[0]}")
    return folder


@contextmanager
def _loading(name: str, folder: Path | None, option: str) -> Iterator[None]:
    for library in (huggingface_hub.utils, transformers):
        library.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except Exception as error:  # the hub, its HTTP client and the weights' readers share no narrower base
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).partition(". ")[0]
        raise ModelError(
            f"Cannot get {name} from {folder or 'the model hub'} ({' '.join(cause.split())[:160]}); "
            f"download its files into a folder, and name that with {option}."
        ) from error
