"""Numbers and names as a person would say them."""

from collections.abc import Sequence


def clock(t_s: float, tenths: bool = False) -> str:
    """As 1:05 or 1:02:05."""
    whole_s, tenth = divmod(round(abs(t_s) * 10), 10) if tenths else (round(abs(t_s)), 0)
    minutes, seconds = divmod(whole_s, 60)
    hours, minutes = divmod(minutes, 60)
    text = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    return ("-" if t_s < 0 else "") + text + (f".{tenth}" if tenths else "")


def length(duration_s: float) -> str:
    if duration_s < 59.95:
        return f"{duration_s:.1f} s"
    minutes, seconds = divmod(round(duration_s), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """A name or a note can hold codes that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)


def joined(parts: Sequence[str]) -> str:
    """As "a, b and c"."""
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
