"""The card of a model whose priority heads learned from gaze."""

import re
from collections.abc import Sequence

from footwise.vision.model import Model, ModelInfo
from footwise_tools.gaze.corpus import Corpus
from footwise_tools.gaze.findings import Findings
from footwise_tools.gaze.fitting import Lesson
from footwise_tools.gaze.report import summary_lines

_BASE_HEADING = "\n## The base model's card\n\nIt holds for the path, but not for the priority map.\n\n"


def write_card(
    info: ModelInfo,
    base: Model,
    corpus: Corpus,
    lesson: Lesson,
    findings: Findings | None,
    warnings: Sequence[str],
    notes: str,
) -> str:
    walking = any(not look.is_still for look in corpus.looks)
    gains = ", ".join(f"{name} {value:g}" for name, value in info.gaze.items())
    sections = {
        "Learned from": [
            *(f"{name}: {corpus.summary(name)}." for name in corpus.recordings),
            *corpus.notes,
            *(f"Left out: {problem}" for problem in corpus.left_out),
        ],
        "Settings": [
            f"Features: {lesson.features}, {len(info.foothold.features)} in each head.",
            f"Selection: {lesson.select or 'none'}. Temporal: {lesson.temporal}. Seed: {lesson.seed}.",
            f"Centre prior: {'on' if info.centre_prior else 'off'}.",
            f"Gaze gains and widths: {gains or 'the defaults'}.",
            *[f"Pixels per degree: {info.pixels_per_degree}."] * walking,
        ],
        "Held-out check": summary_lines(findings) if findings else ["None."],
        "Limits": [
            *warnings,
            *["It learned from people viewing photos, which is not walking."] * (not walking),
            "People also look at hazards, so priority only ranks places within the path.",
            "This model has not been tried by a walker.",
        ],
    }
    lines = [
        f"# {_text(info.name)}",
        "",
        "The foothold and boundary heads learned from measured gaze.",
        f"The path is exactly that of the model {_text(base.name)}",
        f"(SHA-256 {base.sha256}).",
    ]
    for heading, items in sections.items():
        lines += ["", f"## {heading}", "", *(f"- {_text(corpus.without_folders(item))}" for item in items)]
    lines += ["", notes.strip()] if notes else []
    # A base that learned from gaze itself has lost those heads, so only the card of its path is kept.
    inherited = base.card.partition(_BASE_HEADING)[2] or re.sub(r"(?m)^#", "###", base.card)
    return "\n".join([*lines, _BASE_HEADING + inherited])


def _text(words: str) -> str:
    """A recording's name stays text in Markdown."""
    return re.sub(r"([\\`*<>\[\]])", r"\\\1", " ".join(words.split())).encode(errors="replace").decode()
