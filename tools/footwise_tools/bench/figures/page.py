"""Writing tables into the figures page, each between `<!-- NAME -->` and `<!-- /NAME -->`."""

from collections.abc import Iterable
from pathlib import Path

import click

from footwise.files import replacing
from footwise_tools.bench.figures.tables import FigureTable

_SAMPLE_WARNING = "**From a small sample of learning data: these are not the figures.**\n\n"


def write_tables(page: Path, tables: Iterable[FigureTable], is_sample: bool) -> None:
    text = page.read_text(encoding="utf-8")
    for table in tables:
        before, opening, rest = text.partition(f"<!-- {table.name} -->")
        _, closing, after = rest.partition(f"<!-- /{table.name} -->")
        if not closing:
            raise click.ClickException(f"{page} has no markers for the table '{table.name}'; add them.")
        text = f"{before}{opening}\n\n{_SAMPLE_WARNING * is_sample}{table.markdown()}\n\n{closing}{after}"
    with replacing(page) as scratch:
        scratch.write_text(text, encoding="utf-8")
