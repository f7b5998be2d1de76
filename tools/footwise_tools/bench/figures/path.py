"""The path in unseen places beside two fixed masks: fitted to the training sets, and to the set itself."""

from collections.abc import Iterator

from footwise.vision.model import load_model
from footwise_tools.bench.figures.data import UNSEEN_PLACES, RealData
from footwise_tools.bench.figures.tables import FigureTable, Target
from footwise_tools.training.outlines.evaluation import mark_set
from footwise_tools.training.outlines.scores import PathTally, true_path

_PLACES = "{:.3f}".format
_DHAKA_PRECISION = Target(at_least=0.88, form=_PLACES)


def tables(data: RealData) -> Iterator[FigureTable]:
    training = PathTally()
    for pair in (pair for outlines in data.outlines("paths/train") for pair in outlines.pairs):
        truth = true_path(pair.read().mask)
        training.add(truth, truth)
    model, trained_mask, rows = load_model(), training.best_fixed_mask(), []
    for place in UNSEEN_PLACES:
        whole, two_thirds, _ = mark_set(data.unseen(place), model)
        for title, marking in ((place, whole), (f"{place}, two-thirds", two_thirds)):
            ours = marking.score()
            fixed = [marking.score_of_fixed(mask).iou for mask in (trained_mask, marking.best_fixed_mask())]
            precision = (_DHAKA_PRECISION.judge if title == "dhaka" else _PLACES)(ours.precision or 0)
            rows.append([title, ours.pictures, _PLACES(ours.iou), precision, *map(_PLACES, fixed)])
    headings = ("Set", "Photos", "IoU", f"Precision (dhaka: {_DHAKA_PRECISION})")
    yield FigureTable("path", (*headings, "Training mask's IoU", "Own mask's IoU"), rows)
