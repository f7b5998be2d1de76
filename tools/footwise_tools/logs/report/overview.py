"""The report's opening, in plain sentences."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from footwise.fieldlog.schema import Control, Health
from footwise_tools.common.wording import counted, length
from footwise_tools.logs.report import tables
from footwise_tools.logs.report.events import event_sentences
from footwise_tools.logs.report.log_events import WHO, followed_events
from footwise_tools.logs.summary import NO_FRAMES, WalkSummary

_LONG_START_S = 10.0


def overview(summaries: Sequence[WalkSummary]) -> Iterator[str]:
    whole_s = sum(summary.walk.duration_s for summary in summaries)
    spells = [spell for summary in summaries for spell in summary.spells]
    by_state = [summary.seconds_by_state() for summary in summaries]

    def share(state: str) -> str:
        return tables.share(sum(seconds[state] for seconds in by_state), whole_s)

    if len(summaries) == 1:
        yield f"The walk lasted {length(whole_s)}."
    else:
        yield f"There were {len(summaries)} walks, lasting {length(whole_s)} in all."
    doubt = "never unsure" if share("unsure") == "0%" else f"unsure for {share('unsure')}"
    if doubts := tables.reasons(spells, "unsure").rows:
        doubt += f". Its main reason was: {doubts[0][0]}"
    yield f"The aid was guiding for {share('guiding')} of the time, and was {doubt}."
    if max(seconds["starting"] for seconds in by_state) > _LONG_START_S:
        yield f"For {share('starting')} of the time it was still starting, which takes a few steps."
    stopped_s = sum(spell.duration_s for spell in spells if spell.first.cue == "stop")
    yield f"The wearer was under a stop for {tables.share(stopped_s, whole_s)} of the time."
    if share(NO_FRAMES) != "0%":
        yield (
            f"For {share(NO_FRAMES)} of the time the log has no frames: "
            "the camera was starting or had failed, or that part is lost."
        )
    cues = tables.cue_counts(spells)
    yield (
        f"It gave {counted(cues['steer'], 'steering cue')}, {counted(cues['notice'], 'notice')}, "
        f"{counted(cues['edge'], 'edge cue')} and {counted(cues['stop'], 'stop warning')}."
    )
    yield from event_sentences([pair for summary in summaries for pair in followed_events(summary)], WHO)
    if any(summary.trial for summary in summaries):
        yield "A silent trial withheld some notices and steering, edge and look cues. They are counted here."
    if muted_s := sum(map(_muted_s, summaries)):
        yield f"The wearer had it muted for {length(muted_s)}."
    faults = sum(map(_fault_count, summaries))
    yield f"It had {counted(faults, 'fault')}." if faults else "No fault was logged."
    marks = sum(len(summary.marks) for summary in summaries)
    yield f"The wearer marked {counted(marks, 'moment')}." if marks else "The wearer marked no moments."
    yield from _power([health for summary in summaries for health in summary.health])


def shortfalls(summaries: Sequence[WalkSummary]) -> Iterator[str]:
    """What went wrong that has no card."""
    if failures := sum(fault.active for summary in summaries for fault in summary.faults):
        yield f"{counted(failures, 'failure')} of a part"
    if incomplete := sum(bool(summary.walk.loss) for summary in summaries):
        yield counted(incomplete, "incomplete log")


def _fault_count(summary: WalkSummary) -> int:
    """The wearable logs the core's faults as its own. A run on a file has only the core's."""
    logged = sum(fault.active for fault in summary.faults)
    return logged or sum(spell.starts_cue and spell.first.state == "fault" for spell in summary.spells)


def _muted_s(summary: WalkSummary) -> float:
    changes = [control for control in summary.controls if control.name == "mute"]
    ends = pairwise([*changes, Control(summary.walk.end_s, "mute")])
    return sum(later.t_s - change.t_s for change, later in ends if change.value == "on")


def _power(readings: Sequence[Health]) -> Iterator[str]:
    charges = [health.battery_percent for health in readings if health.battery_percent is not None]
    if charges:
        lowest = f", and was {min(charges):.0f}% at its lowest" if min(charges) < charges[-1] else ""
        yield f"The battery went from {charges[0]:.0f}% to {charges[-1]:.0f}%{lowest}."
    else:
        yield "The battery's level was not logged."
    if any(health.undervoltage for health in readings):
        yield "The supply voltage was too low at times."
    if any(health.throttled for health in readings):
        yield "The board slowed itself down at times."
