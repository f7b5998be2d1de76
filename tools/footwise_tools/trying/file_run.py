"""Running the aid over a file, as fast as it will go, and writing what was asked for."""

import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

from footwise.capture.source import FrameSource
from footwise.core import Core
from footwise.cues import CueKind, Mode, State
from footwise.errors import SourceError
from footwise.lines import encode_line
from footwise.records import Result
from footwise.routes.landmarks import Landmarks
from footwise.settings import Settings
from footwise.vision.model import Model
from footwise_tools.common.cue_files import writing_cues
from footwise_tools.common.outputs import OutputFiles
from footwise_tools.common.overlay import Subtitles, draw_result
from footwise_tools.common.wording import printable


class Tally:
    """Counts a run's results, for the summary that is printed at its end."""

    def __init__(self) -> None:
        self.states: Counter[State] = Counter()
        self.stop_count = 0
        self._said: list[str] = []
        self._last: Result | None = None

    def add(self, result: Result) -> None:
        self.states[result.state] += 1
        is_new_cue = self._last is None or self._last.cue.serial != result.cue.serial
        self.stop_count += is_new_cue and result.cue.kind is CueKind.STOP
        self._said += [f"{result.t_s:.1f} s: {printable(words)}" for words in result.progress.words]
        self._last = result

    def __str__(self) -> str:
        count = self.states.total()
        shares = ", ".join(f"{state.value} {self.states[state] / count:.0%}" for state in self.states)
        length_s = self._last.t_s if self._last else 0.0
        totals = f"Frames: {count}, over {length_s:.1f} s; {shares}; stops: {self.stop_count}."
        return "\n".join([*self._said, totals])


def run_file(
    source: FrameSource,
    settings: Settings,
    model: Model,
    mode: Mode,
    outputs: OutputFiles,
    route: Landmarks | None = None,
) -> Tally:
    """If the file breaks off, what it yielded is written before the error is raised."""
    core, tally, subtitles = Core(source.camera, settings, model), Tally(), Subtitles()
    interval_s = 1 / settings.device.scene_rate_hz
    broken: SourceError | None = None
    with ExitStack() as stack:
        log = None
        if outputs.log:
            from footwise.fieldlog.file_log import FileLog

            log = stack.enter_context(
                FileLog(outputs.log, source.name, source.camera, settings, model.name, model.sha256)
            )
        write = stack.enter_context(writing_cues(outputs, settings.sound, source.fps))
        try:
            for t_s, picture in source.pictures():
                frame = replace(
                    source.frame(t_s, picture), mode=mode, scene_interval_s=interval_s, route=route
                )
                began_s = time.monotonic()
                result = core.step(frame)
                if log:
                    result = replace(result, cue=log.add(frame, result, time.monotonic() - began_s))
                tally.add(result)
                drawn = None
                if outputs.video:
                    drawn = subtitles.drawn(draw_result(picture, result, source.camera), result)
                write(result.t_s, encode_line(result), drawn, result.cue, result.progress.words)
        except SourceError as error:
            if not tally.states:
                raise
            broken = error
    if broken:
        raise broken
    return tally
