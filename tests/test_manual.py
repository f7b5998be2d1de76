"""The manual's links lead somewhere, and the commands and settings that it names exist."""

import re
import shlex
from pathlib import Path

import click
import pytest

from footwise_tools.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(link, folder, page=None):
    name, _, anchor = link.partition("#")
    target = folder / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_every_link_and_anchor_resolves(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(link, page.parent, page)] == []


def test_every_page_that_code_or_a_message_names_exists():
    folders = [ROOT / name for name in ("edge", "tools", "firmware_config", "models")]
    files = [ROOT / "pyproject.toml", *(file for folder in folders for file in folder.rglob("*"))]
    texts = [
        file.read_text(encoding="utf-8") for file in files if file.suffix in {".py", ".sh", ".toml", ".md"}
    ]
    links = set(re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", "\n".join(texts)))
    assert "docs/settings.md" in links
    assert [link for link in links if not leads_somewhere(link, ROOT)] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", prose(ROOT / "README.md")))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}


def is_understood(line):
    words, command = shlex.split(line, comments=True), main
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
    if command is None:
        return False
    known = {"--help", *(name for option in command.params for name in option.opts + option.secondary_opts)}
    return {word for word in words if word.startswith("--")} <= known


def test_every_command_and_option_that_is_shown_exists():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    lines = re.findall(r"(?m)(?:`|^(?:sudo (?:-u footwise )?)?)footwise ([a-z][^`\n]*)", manual)
    assert len(lines) > 30 and not is_understood("run --no-such-option")
    assert [line for line in lines if not is_understood(line)] == []


def test_every_setting_that_is_named_exists():
    sections = re.split(r"(?m)^## \[(.*)\]", (ROOT / "docs/settings.md").read_text(encoding="utf-8"))[1:]
    tables = dict(zip(sections[::2], sections[1::2], strict=True))
    keys = {
        f"{table}.{key}" for table, rows in tables.items() for key in re.findall(r"(?m)^\| `(\w+)`", rows)
    }
    named = set(re.findall(rf"`((?:{'|'.join(tables)})\.[\w.]+)", "\n".join(map(prose, PAGES))))
    assert "sound.mono" in named
    assert named - keys - tables.keys() == set()
