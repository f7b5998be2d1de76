"""Plain words for what a log holds."""

from footwise.fieldlog.reader import WalkReader
from footwise.fieldlog.schema import Step
from footwise.fieldlog.trial import withholds
from footwise.output.signals import side_of
from footwise_tools.common.wording import clock, counted, length

_MOST_GAPS_NAMED = 5
_REASONS = {
    "starting": "still starting",
    "dark": "too dark",
    "dazzled": "dazzled by light",
    "covered": "lens covered",
    "blurred": "picture blurred",
    "noisy": "picture too noisy",
    "looking_away": "looking away from the ground",
    "tilted": "camera tilted too far",
    "no_path": "no path found",
    "unseen": "near ground not seen yet",
    "no_motion": "picture could not be tracked",
    "frozen": "picture frozen",
    "bad_features": "picture could not be analysed",
    "drop": "ground drops",
    "rise": "ground rises",
    "passing": "something passing close",
    "head_height": "something at head height",
    "road": "road ahead",
    "rough": "rough ground ahead",
}
_SIDES = {-1: "left", 0: "ahead", 1: "right"}
_CUES = {"none": "on course", "neutral": "neutral tick", "clear": "all clear"}


def reason_words(reason: str | None) -> str:
    return "no reason given" if reason is None else _REASONS.get(reason, reason.replace("_", " "))


def side_words(direction_deg: float) -> str:
    """The side that the wearer was given, so a few degrees are still straight ahead."""
    return f"to the {_SIDES[side]}" if (side := side_of(direction_deg)) else "straight ahead"


def cue_words(cue: str, reason: str | None = None, cue_deg: float | None = None, quiet: bool = False) -> str:
    words = ("quieted stop" if cue == "stop" else "soft reminder") if quiet else _CUES.get(cue, cue)
    if cue_deg is not None:
        words += f", free {side_words(cue_deg)}" if cue == "stop" else f" {_SIDES[side_of(cue_deg)]}"
    return words if reason is None else f"{words} ({reason_words(reason)})"


def given_words(step: Step) -> str:
    """The logged cue, and what a trial made of it."""
    words = cue_words(step.cue, step.reason, step.cue_deg, step.quiet)
    if withholds(step.arm, step.cue):
        return f"{words}, withheld"
    return f"{words}, given as the neutral tick" if step.arm and step.cue == "none" else words


def loss_sentences(walk: WalkReader) -> list[str]:
    """Call once the walk has been read. Empty if nothing is missing."""
    loss, sentences = walk.loss, []
    if walk.start_s > walk.end_s:
        return ["Nothing in this log can be read."]
    gaps = [(0.0 if at_s is None else at_s - walk.start_s, to_s - walk.start_s) for at_s, to_s in loss.gaps]
    if gaps:
        named = [f"{clock(at_s, True)} to {clock(to_s, True)}" for at_s, to_s in gaps[:_MOST_GAPS_NAMED]]
        more = f", and {counted(len(gaps) - len(named), 'more gap')}" if len(gaps) > len(named) else ""
        lost_s = sum(end_s - start_s for start_s, end_s in gaps)
        sentences.append(f"Frames are lost for {length(lost_s)} in all: {', '.join(named)}{more}.")
    for count, noun in ((loss.record_count, "record"), (loss.picture_count, "picture")):
        if count:
            sentences.append(f"The log has lost {counted(count, noun)}.")
    if not loss.ended:
        sentences.append(
            f"The log breaks off at {clock(walk.duration_s, True)}, and anything later is lost. "
            "A power cut loses up to 2 s; a file that was cut short can lose more."
        )
    if loss.broken_segments:
        names = ", ".join(path.name for path in loss.broken_segments[:_MOST_GAPS_NAMED])
        sentences.append(
            f"Damaged or never closed: {counted(len(loss.broken_segments), 'file')} ({names}). "
            "Run 'footwise logs repair' before opening the log in another MCAP tool."
        )
    return sentences
