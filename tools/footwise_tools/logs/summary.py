"""A walk boiled down, in one pass over its log. Times are on the log's clock."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass, field

from footwise.capture.limits import LONGEST_FRAME_S
from footwise.fieldlog import schema
from footwise.fieldlog.reader import WalkReader
from footwise.output.signals import side_of
from footwise.settings.log import LogSettings
from footwise_tools.logs.events import CueFrame, EventFinder
from footwise_tools.logs.moves import DeadReckoning

NO_FRAMES = "no frames"
_LONGEST_LIVE_FRAME_S = 0.5  # past this the aid was alarming, whatever its last cue had been
_RECENT_MAPS = 20


@dataclass(slots=True)
class Spell:
    """A stretch over which nothing changed."""

    first: schema.Step
    end_s: float
    starts_cue: bool

    @property
    def duration_s(self) -> float:
        return self.end_s - self.first.t_s


@dataclass(slots=True)
class MarkedMoment:
    mark: schema.Bookmark
    maps: schema.LoggedMaps | None


@dataclass(slots=True)
class Series:
    t_s: "array[float]" = field(default_factory=lambda: array("d"))
    values: "array[float]" = field(default_factory=lambda: array("f"))

    def add(self, t_s: float, value: float | None) -> None:
        if value is not None:
            self.t_s.append(t_s)
            self.values.append(value)


class WalkSummary:
    def __init__(self, walk: WalkReader) -> None:
        self.walk = walk
        self.header: schema.WalkStart | None = None
        self.cores: dict[int, schema.CoreStart] = {}
        self.spells: list[Spell] = []
        self.marks: list[MarkedMoment] = []
        self.faults: list[schema.FaultChange] = []
        self.controls: list[schema.Control] = []
        self.health: list[schema.Health] = []
        self.trial: schema.TrialStart | None = None
        self.trial_end: schema.TrialEnd | None = None
        self.frame_count = 0
        self.work_ms, self.latency_ms = Series(), Series()
        self.timings_ms: dict[str, Series] = {}
        self._last: schema.Step | None = None
        self._recent_maps: deque[schema.LoggedMaps] = deque(maxlen=_RECENT_MAPS)
        self._finder, self._reckoning = EventFinder(), DeadReckoning()
        self._read()
        self.events, self.tracks = self._finder.events(), self._reckoning.tracks()

    @property
    def sync_s(self) -> float:
        """When an observer's stopwatch starts: at a trial's beep, or else when the aid is ready."""
        if self.trial:
            return self.trial.t_s
        return self.spells[0].first.t_s if self.spells else self.walk.start_s

    def spells_between(self, from_s: float, to_s: float) -> list[Spell]:
        first = bisect_left(self.spells, from_s, key=lambda spell: spell.end_s)
        return self.spells[first : bisect_right(self.spells, to_s, key=lambda spell: spell.first.t_s)]

    def step_at(self, t_s: float) -> schema.Step | None:
        """The first frame of the spell that holds this time. None where the log has no frames."""
        spells = self.spells_between(t_s, t_s)
        return spells[-1].first if spells else None

    def is_on(self, name: str, t_s: float) -> bool:
        """Whether the wearer had switched this control on by then."""
        values = [control.value for control in self.controls if control.name == name and control.t_s <= t_s]
        return values[-1:] == ["on"]

    def seconds_by_state(self) -> dict[str, float]:
        seconds: defaultdict[str, float] = defaultdict(float)
        for spell in self.spells:
            seconds[spell.first.state] += spell.duration_s
        seconds[NO_FRAMES] = max(self.walk.duration_s - sum(seconds.values()), 0.0)
        return seconds

    def mark_window_s(self) -> tuple[float, float]:
        """How much before and after a mark belongs to it."""
        log, default = self.header.settings.get("log", {}) if self.header else {}, LogSettings()
        return log.get("before_mark_s", default.before_mark_s), log.get("after_mark_s", default.after_mark_s)

    def _read(self) -> None:
        for record in self.walk.records():
            match record:
                case schema.Step():
                    self._add_step(record)
                case schema.LoggedMaps():
                    self._recent_maps.append(record)
                case schema.WalkStart():
                    self.header = record
                case schema.CoreStart():
                    self.cores[record.core] = record
                case schema.Bookmark():
                    self.marks.append(MarkedMoment(record, self._maps_near(record.t_s)))
                case schema.FaultChange():
                    self.faults.append(record)
                case schema.Control():
                    self.controls.append(record)
                case schema.Health():
                    self.health.append(record)
                case schema.Timing():
                    self.timings_ms.setdefault(record.name, Series()).add(record.t_s, record.ms)
                case schema.TrialStart():
                    self.trial = record
                case schema.TrialEnd():
                    self.trial_end = record

    def _maps_near(self, t_s: float) -> schema.LoggedMaps | None:
        return next((maps for maps in reversed(self._recent_maps) if abs(maps.t_s - t_s) <= 1), None)

    def _add_step(self, step: schema.Step) -> None:
        last, self._last = self._last, step
        self.frame_count += 1
        self.work_ms.add(step.t_s, step.work_ms)
        self.latency_ms.add(step.t_s, step.latency_ms)
        self._reckoning.add(step.t_s, step.yaw_dps, step.heading_deg, step.speed_mps)
        follows = last is not None and _follows(step, last)
        if not follows:
            self._finder.break_off()
        cue = step.cue, step.cue_serial, step.reason, step.cue_deg, step.hazard_deg
        self._finder.add(CueFrame(step.t_s, *cue, step.speed_mps))
        if last is None or last.core != step.core:
            self.spells.append(Spell(step, step.t_s, starts_cue=True))
            return
        if follows:
            self.spells[-1].end_s = step.t_s
        new_cue = step.cue_serial != last.cue_serial or step.cue != last.cue
        if new_cue or not follows or _facets(step) != _facets(last):
            self.spells.append(Spell(step, step.t_s, new_cue))


def _facets(step: schema.Step) -> tuple[object, ...]:
    """All that the words for a cue depend on."""
    side = None if step.cue_deg is None else side_of(step.cue_deg)
    return step.state, step.reason, step.arm, step.quiet, side


def _follows(step: schema.Step, last: schema.Step) -> bool:
    stalled = step.t_s - last.t_s > (LONGEST_FRAME_S if step.latency_ms is None else _LONGEST_LIVE_FRAME_S)
    return (step.core, step.index) == (last.core, last.index + 1) and not stalled
