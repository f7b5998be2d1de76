"""The card of a model whose priority heads learned from gaze."""

from collections.abc import Sequence

from footwise.vision.model import Model, ModelInfo
from footwise_tools.export import cards
from footwise_tools.gaze.dataset.corpus import Corpus
from footwise_tools.gaze.evaluation.findings import Findings
from footwise_tools.gaze.evaluation.report import summary_lines
from footwise_tools.gaze.learning.fitting import Lesson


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
            f"Gaze gains, widths and fusion weight: {gains or 'the defaults'}.",
            *[f"Pixels per degree: {info.pixels_per_degree}."] * walking,
        ],
        "Held-out check": summary_lines(findings) if findings else ["None."],
        "Limits": [
            *warnings,
            *["It learned from people viewing photos, which is not walking."] * (not walking),
            "People also look at hazards, so high priority never means safe to walk on.",
            "This model has not been tried by a walker.",
        ],
    }
    features = "wavelet features" + " and the scene network's" * info.foothold.on_network_grid
    lines = [f"Two linear SVMs on {features} learned from measured gaze."]
    for heading, items in sections.items():
        lines += [
            "",
            f"### {heading}",
            "",
            *(f"- {cards.as_text(item)}" for item in items),
        ]
    return cards.write_card(info.name, cards.inherited(base, notes) | {cards.PRIORITY: "\n".join(lines)})
