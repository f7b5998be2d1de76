"""The findings and the worst moments as one accessible page."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from footwise.ownership import PAGE
from footwise_tools.field.private import owner_only
from footwise_tools.report.page import render
from footwise_tools.saving import save_bytes
from footwise_tools.walks.evaluation import Findings
from footwise_tools.walks.moments import show, worst_moments
from footwise_tools.walks.running import Outcome, Plan, in_parallel
from footwise_tools.walks.words import summary, tables


def write_page(findings: Findings, outcomes: Sequence[Outcome], plan: Plan, path: Path) -> None:
    shown = in_parallel("Pictures", show, worst_moments(outcomes), plan)
    page = render(
        "walks/templates/walks.html",
        summary=summary(findings),
        tables=tables(findings),
        moments={heading: list(group) for heading, group in groupby(shown, lambda one: one.heading)},
    )
    with owner_only():  # the pictures show bystanders, and where somebody walks
        save_bytes(page.encode(), path, PAGE)
