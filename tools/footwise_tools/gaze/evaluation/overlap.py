"""Saying when a finished model is scored on gaze that it learned from."""

from footwise.vision.model import Model, load_model
from footwise_tools.files.figure_table import SHIPPED
from footwise_tools.gaze.dataset.corpus import Corpus
from footwise_tools.gaze.evaluation.cross_validation import Evaluation
from footwise_tools.gaze.evaluation.scoring import MODEL


def note_learned_gaze(evaluation: Evaluation, corpus: Corpus, tested_model: Model | None) -> None:
    findings, tested = evaluation.findings, evaluation.tested
    models = ({MODEL: tested_model} if tested_model else {}) | {SHIPPED: load_model()}
    for row, model in models.items():
        if model.info.gaze_marks is None:
            findings.learned_pictures[row] = None
            findings.notes.insert(
                0,
                f"The {row} does not record which gaze it learned from, so check its card: "
                "its row is too high on any such data.",
            )
            continue
        learned = corpus.marked_by(model.info.gaze_marks, tested)
        findings.learned_pictures[row] = len(learned)
        if learned:
            names = ", ".join(dict.fromkeys(look.labels.recording for look in learned))
            findings.notes.insert(
                0,
                f"The {row} learned from {len(learned)} of the {len(tested)} pictures tested ({names}), "
                "so its row is too high, and is no fair comparison.",
            )
