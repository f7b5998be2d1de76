"""A model's card: one page about one model. A model made from another carries over what still holds."""

import re
from collections.abc import Iterable, Mapping

from footwise.vision.model import Model

NETWORK, PRIORITY, LIMITS, SOURCES, NOTES = (
    "Scene network",
    "Priority heads",
    "What it cannot do",
    "Sources",
    "Notes",
)

_LIMITS = """\
- It judges by appearance. With no kerb, line or change of surface to go by, it can take a road for a footway.
- It can miss a thin pole, and a drop or stairs down whose steps are out of sight.
- It knows nothing of traffic, signals, glass or ice, and never says that a road is safe to cross.
- No blind walker has tried it. It adds to a cane or a dog and replaces neither."""
_SOURCES_HEAD = (
    "Terms are as their publishers declare them.\n\n| Source | Used for | Credit | Terms |\n|---|---|---|---|"
)


def write_card(name: str, sections: Mapping[str, str]) -> str:
    filled = {LIMITS: _LIMITS} | {heading: body.strip() for heading, body in sections.items() if body.strip()}
    order = dict.fromkeys((NETWORK, PRIORITY, LIMITS, SOURCES, NOTES, *filled))
    parts = [f"## {heading}\n\n{filled[heading]}" for heading in order if heading in filled]
    return "\n\n".join([f"# Model card: {as_text(name)}", *parts]) + "\n"


def inherited(base: Model, notes: str) -> dict[str, str]:
    """The base's account of its network, its heads, its sources and its notes, with the new `notes` added."""
    pieces = re.split(r"(?m)^## (.*)\n", base.card)
    sections = {heading: body.strip() for heading, body in zip(pieces[1::2], pieces[2::2], strict=True)}
    kept = {heading: sections.get(heading, "") for heading in (NETWORK, PRIORITY, SOURCES, NOTES)}
    if (added := as_notes(notes)) not in kept[NOTES]:
        kept[NOTES] += f"\n\n{added}"
    return kept


def sources_table(rows: Iterable[tuple[str, str, str, str]], existing: str = "") -> str:
    lines = (existing or _SOURCES_HEAD).splitlines()
    new = ("| " + " | ".join(as_text(cell) for cell in row) + " |" for row in rows)
    return "\n".join([*lines, *(line for line in new if line not in lines)])


def described(model: Model) -> str:
    return f"the model {as_text(model.name)} (SHA-256 {model.sha256[:12]})"


def as_notes(markdown: str) -> str:
    """A user's headings go beneath the card's own."""
    return re.sub(r"(?m)^#{1,2}(?= )", "###", markdown.strip())


def as_text(words: str) -> str:
    """A name stays text in Markdown."""
    return re.sub(r"([\\`*<>\[\]|])", r"\\\1", " ".join(words.split())).encode(errors="replace").decode()
