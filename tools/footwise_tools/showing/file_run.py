"""Running the aid over a file, as fast as it will go, and writing what was asked for."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from footwise.capture.source import FrameSource
from footwise.core import Core
from footwise.cues import CueKind, Mode, State
from footwise.errors import SourceError
from footwise.lines import encode_line
from footwise.output.tones import Samples
from footwise.output.track import SoundTrack, writing_wav
from footwise.ownership import CUE_LINES, writing
from footwise.records import Picture, Result
from footwise.routes.landmarks import Landmarks
from footwise.settings import Settings
from footwise.vision.model import Model
from footwise_tools.files.outputs import OutputFiles
from footwise_tools.showing.overlay import Subtitles, draw_result
from footwise_tools.text.wording import printable

Writer = Callable[[Picture, Result], object]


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
    core, tally = Core(source.camera, settings, model), Tally()
    interval_s = 1 / settings.device.scene_rate_hz
    broken: SourceError | None = None
    with ExitStack() as stack:
        log = None
        if outputs.log:
            from footwise.fieldlog.file_log import FileLog

            log = stack.enter_context(
                FileLog(outputs.log, source.name, source.camera, settings, model.name, model.sha256)
            )
        write = stack.enter_context(_writing_files(source, settings, outputs))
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
                write(picture, result)
        except SourceError as error:
            if not tally.states:
                raise
            broken = error
    if broken:
        raise broken
    return tally


@contextmanager
def _writing_files(source: FrameSource, settings: Settings, outputs: OutputFiles) -> Iterator[Writer]:
    with ExitStack() as stack:
        lines = movie = None
        listeners: list[Callable[[Samples], object]] = []
        if outputs.jsonl:
            lines = stack.enter_context(stack.enter_context(writing(outputs.jsonl, CUE_LINES)).open("wb"))
        if outputs.wav:
            listeners.append(stack.enter_context(writing_wav(outputs.wav)))
        if outputs.video:
            from footwise_tools.files.movie import MovieWriter

            movie = stack.enter_context(MovieWriter(outputs.video, source.fps))
            listeners.append(movie.add_sound)
        track, subtitles = SoundTrack(settings.sound), Subtitles()

        def hear(samples: Samples) -> None:
            for listener in listeners:
                listener(samples)

        def write(picture: Picture, result: Result) -> None:
            if lines:
                lines.write(encode_line(result))
                lines.flush()  # a pipe's reader gets each line at once
            if movie:
                movie.add(subtitles.drawn(draw_result(picture, result, source.camera), result), result.t_s)
            if listeners:
                hear(track.add(result.cue, result.progress.words))

        yield write
        hear(track.finish())
