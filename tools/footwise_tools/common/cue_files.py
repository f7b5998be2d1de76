"""A walk's cues as lines of JSON, as sound and as video, whether it is run or replayed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from footwise.cues import Cue
from footwise.output.tones import Samples
from footwise.output.track import SoundTrack, writing_wav
from footwise.ownership import CUE_LINES, writing
from footwise.records import Picture
from footwise.settings.sound import SoundSettings
from footwise_tools.common.outputs import OutputFiles

FrameWriter = Callable[[float, bytes, Picture | None, Cue, Sequence[str]], None]
"""Takes a frame's time, its line, its picture if there is a video, its cue, and any other words to speak."""


@contextmanager
def writing_cues(outputs: OutputFiles, sound: SoundSettings, fps: float = 30.0) -> Iterator[FrameWriter]:
    with ExitStack() as stack:
        lines, movie, track = None, None, SoundTrack(sound)
        listeners: list[Callable[[Samples], object]] = []
        if outputs.jsonl:
            lines = stack.enter_context(stack.enter_context(writing(outputs.jsonl, CUE_LINES)).open("wb"))
        if outputs.wav:
            listeners.append(stack.enter_context(writing_wav(outputs.wav)))
        if outputs.video:
            from footwise_tools.common.movie import MovieWriter

            movie = stack.enter_context(MovieWriter(outputs.video, fps))
            listeners.append(movie.add_sound)

        def hear(samples: Samples) -> None:
            for listener in listeners:
                listener(samples)

        def write(t_s: float, line: bytes, picture: Picture | None, cue: Cue, words: Sequence[str]) -> None:
            if lines:
                lines.write(line)
                lines.flush()  # a pipe's reader gets each line at once
            if movie and picture is not None:
                movie.add(picture, t_s)
            if listeners:
                hear(track.add(cue, words))

        yield write
        hear(track.finish())
