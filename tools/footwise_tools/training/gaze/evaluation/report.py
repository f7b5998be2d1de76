"""Findings in words for the terminal, as JSON, and as a page with ROC curves and example maps."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import astuple

from footwise.ownership import PAGE
from footwise.records import Map
from footwise.resize import to_size
from footwise_tools.common.figure_table import Figure
from footwise_tools.common.pages import plots
from footwise_tools.common.pages.page import jpeg_uri, render
from footwise_tools.common.pages.pictures import as_jpeg, privacy_words, with_people_blurred
from footwise_tools.common.private import owner_only
from footwise_tools.common.saving import save_bytes
from footwise_tools.training.gaze.dataset.looks import Look
from footwise_tools.training.gaze.evaluation.cross_validation import Evaluation
from footwise_tools.training.gaze.evaluation.findings import Estimate, Findings, Group
from footwise_tools.training.gaze.evaluation.scoring import METRICS, PRIOR, WITH_PRIOR

_HEADLINE = ("auc_shuffled", "auc_judd", "nss")


def summary_lines(findings: Findings) -> list[str]:
    scores, tested = findings.overall.scores, findings.tested
    lines = [f"Tested on {findings.overall.looks} pictures: {findings.method}."]
    if tested == "device":
        lines.append("'device' is the learned priority map, computed as the device computes it.")
    for name in (*_plain(findings.overall), tested + WITH_PRIOR):
        figures = ", ".join(f"{METRICS[metric]} {scores[name][metric].mean:.3f}" for metric in _HEADLINE)
        accuracy = f", accuracy {findings.accuracy[name].mean:.1%}" if name in findings.accuracy else ""
        lines.append(f"{name}: {figures}{accuracy}.")
    lead = f"Lead in shuffled AUC over the best baseline, {findings.best_baseline}: {findings.lead:+.3f}."
    return [*lines, lead]


def detail_lines(findings: Findings) -> list[str]:
    lines = [
        f"Shuffled AUC on {name}: {group.scores[findings.tested]['auc_shuffled']:.3f}."
        for name, group in findings.terrains.items()
    ]
    lines += [f"Egomotion AUC, {name}: {auc:.3f}." for name, auc in findings.egomotion.items()]
    lines += [f"Mean error, {name}: {error:.1f} degrees." for name, error in findings.gaze_error_deg.items()]
    lines += [f"Selected for {name}: {', '.join(features)}." for name, features in findings.selected.items()]
    lines += [
        f"{name} scores far below the other recordings; check it with 'footwise gaze'."
        for name in findings.outliers
    ]
    return lines + findings.notes


def figures(findings: Findings) -> Iterator[Figure]:
    everything, tested = "all the data", findings.tested
    for name, group in ({everything: findings.overall} | findings.terrains).items():
        yield Figure("scores", name, "", "pictures", group.looks)
        for predictor, scores in group.scores.items():
            for metric, estimate in scores.items():
                yield Figure("scores", name, predictor, metric, *astuple(estimate))
    for predictor, count in findings.learned_pictures.items():
        yield Figure("learned from", everything, predictor, "pictures", count)
    yield Figure("lead", f"over {findings.best_baseline}", tested, "auc_shuffled", *astuple(findings.lead))
    for table, parts in (("recordings", findings.recordings), ("folds", findings.folds)):
        yield from (Figure(table, name, tested, "auc_shuffled", *astuple(one)) for name, one in parts.items())
    for table, measure, rows in (
        ("features", "accuracy", findings.accuracy),
        ("egomotion", "auc", findings.egomotion),
        ("gaze", "error_deg", findings.gaze_error_deg),
    ):
        yield from (Figure(table, everything, name, measure, *astuple(one)) for name, one in rows.items())


def write_html(evaluation: Evaluation, path: Path, blurs: bool = True) -> None:
    findings = evaluation.findings
    groups = {"all the data": findings.overall} | findings.terrains
    page = render(
        "training/gaze/evaluation/templates/evaluation.html",
        findings=findings,
        headline=f"{findings.overall.scores[findings.tested]['auc_shuffled']:.3f}",
        lead=f"{findings.lead:+.3f}",
        sections=[_section(findings, name, group) for name, group in groups.items()],
        accuracy=_rows(findings.accuracy, ".1%"),
        recordings=_rows(findings.recordings, ".3f"),
        folds=_rows(findings.folds, ".3f"),
        egomotion=_rows(findings.egomotion, ".3f"),
        gaze_errors=_rows(findings.gaze_error_deg, ".1f"),
        gains=[(name, *gains.values()) for name, gains in findings.egomotion_gains.items()],
        examples=[
            (look, _example_uris(look, row.maps, blurs), row.metrics) for look, row in evaluation.examples
        ],
        privacy=privacy_words(blurs),
    )
    with owner_only():  # the pictures show bystanders, and where somebody walks
        save_bytes(page.encode(), path, PAGE)


def _rows(estimates: dict[str, Estimate], spec: str) -> list[tuple[str, str]]:
    return [(name, format(estimate, spec)) for name, estimate in estimates.items()]


def _section(findings: Findings, name: str, group: Group) -> dict[str, object]:
    def table(predictors: list[str], metrics: list[str]) -> tuple[list[str], list[list[str]]]:
        specs = {metric: ".1f" if metric.endswith("_deg") else ".3f" for metric in metrics}
        rows = [
            [name, *(_unbroken(group.scores[name][metric], specs[metric]) for metric in metrics)]
            for name in predictors
        ]
        return ["Predictor", *(METRICS[metric] for metric in metrics)], rows

    alone = _plain(group)
    weighted = [name for name in group.scores if name not in alone]
    curves = [findings.false_positive_rates, *(group.roc[name] for name in alone)]
    roc_rows = [[f"{rate:.2f}" for rate in row] for row in zip(*curves, strict=True)][2::2]
    return {
        "name": name,
        "looks": group.looks,
        "ranking": table(alone, list(METRICS)[:4]),
        "with_prior": table([PRIOR, *weighted], list(METRICS)[:4]),
        "distances": table(alone + weighted, list(METRICS)[4:]),
        "plot": _roc_plot(findings, group),
        "roc": (["Share of the picture", *alone], roc_rows),
    }


def _unbroken(estimate: Estimate, spec: str) -> str:
    """A narrow cell wraps before the interval, and not within it."""
    return format(estimate, spec).replace(" to ", "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}")


def _plain(group: Group) -> list[str]:
    return [name for name in group.scores if not name.endswith(WITH_PRIOR)]


def _roc_plot(findings: Findings, group: Group) -> plots.Plot:
    curves = {name: group.roc[name] for name in (findings.tested + WITH_PRIOR, *_plain(group))}
    ticks = [(share, f"{share:g}") for share in (0, 0.25, 0.5, 0.75, 1)]
    return plots.Plot(
        "Share of the picture above the threshold",
        ticks,
        lines=plots.lines(findings.false_positive_rates, curves | {"chance": findings.false_positive_rates}),
        y_label="Share of gaze above the threshold",
        y_ticks=ticks,
    )


def _example_uris(look: Look, maps: dict[str, Map], blurs: bool) -> dict[str, str]:
    """A look's picture with its measured gaze, and under each predictor's map."""
    picture = to_size(look.picture(), look.camera.width_px, look.camera.height_px)
    picture = with_people_blurred(picture) if blurs else picture
    marked = picture.copy()
    for x, y in look.camera.to_pixels(look.trail).clip(-99, 9999).round().astype(int).tolist():
        cv2.circle(marked, (x, y), 3, (0, 0, 0), cv2.FILLED, cv2.LINE_AA)
        cv2.circle(marked, (x, y), 2, (0, 255, 255), cv2.FILLED, cv2.LINE_AA)
    shown = {"measured gaze": marked}
    for name, values in maps.items():
        levels = (255 * (values - values.min()) / (np.ptp(values) + 1e-12)).astype(np.uint8)
        heat = cv2.applyColorMap(cv2.resize(levels, picture.shape[1::-1]), cv2.COLORMAP_INFERNO)
        shown[name] = np.asarray(cv2.addWeighted(picture, 0.3, heat, 0.7, 0), np.uint8)
    return {name: jpeg_uri(as_jpeg(tile)) for name, tile in shown.items()}
