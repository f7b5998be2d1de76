"""What is wrong with a settings file and how to put it right, for someone who has never met TOML."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

import msgspec
from msgspec import inspect as schema

from footwise.settings.allowed import allowed, table_in

_LONGEST_QUOTE = 60  # characters


def explain(error: msgspec.DecodeError, section: type, text: str = "") -> str:
    """One sentence about an error from decoding `text` as `section`."""
    if not isinstance(error, msgspec.ValidationError):
        return _syntax(str(error), text)
    cause, _, place = str(error).partition(" - at `$.")
    name = re.sub(r"\[\d+\]|`", "", place)
    kinds = dict(_named_kinds(schema.type_info(section)))
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        return _unknown(unknown[1], name, kinds)
    if name not in kinds:
        return cause
    if not cause.startswith(("Expected", "Invalid enum")):
        return f"under [{name}], {cause.replace('Object missing required field', 'add the setting')}"
    if table_in(kinds[name]):
        return f"`{name}` is a table; write [{name}] on a line of its own, with its settings below"
    return f"`{name}` {_wrong_value(cause, kinds[name])}"


def _syntax(cause: str, text: str) -> str:
    place = re.search(r" \(at line (\d+), column \d+\)", cause)
    number = int(place[1]) if place else text.rstrip().count("\n") + 1
    # repr shows what the eye misses, such as a non-breaking space.
    line = repr(text.split("\n")[number - 1].strip()[:_LONGEST_QUOTE])
    if cause.startswith(("Cannot declare", "Cannot overwrite")):
        return f"line {number}, {line}, repeats an earlier table or setting; merge the two"
    return (
        f"line {number}, {line}, is not TOML; write a [table] or key = value, "
        'where a value is like 1.5, true or "text"'
    )


def _unknown(key: str, table: str, kinds: dict[str, schema.Type]) -> str:
    cause = f"{key[:_LONGEST_QUOTE]!r} is not a setting" + (f" under [{table}]" if table else " or a table")
    if table and key in kinds:  # typed as the manual names it, such as camera.fps
        return f'{cause}; move that line under [{key}], without the "{key}."'
    places: dict[str, list[str]] = {}
    for name in kinds:
        places.setdefault(name.rpartition(".")[2], []).append(name)
    if not (close := get_close_matches(key.lower(), places, 1)):
        return cause
    beside = f"{table}.{close[0]}".lstrip(".")
    meant = [beside] if beside in kinds else places[close[0]]
    return f"{cause}; the nearest is {' or '.join(_placed(name, kinds[name]) for name in meant)}"


def _placed(name: str, kind: schema.Type) -> str:
    table, _, key = name.rpartition(".")
    return f"[{name}]" if table_in(kind) else f"`{key}` under [{table}]"


def _wrong_value(cause: str, kind: schema.Type) -> str:
    if re.match(r"Expected `(str|array)` (of length|matching)", cause):
        return f"cannot have that value ({cause})"
    if re.match(r"Expected `str\b", cause):
        form = ", in double quotes"
    elif cause.endswith("got `str`"):
        form = ", in square brackets" if "`array" in cause else ", without quotes"
    else:
        form = ", as a whole number" if re.match(r"Expected `int\b.*got `float`", cause) else ""
    return f"must be {allowed(kind)}{form}"


def _named_kinds(kind: schema.Type, prefix: str = "") -> Iterator[tuple[str, schema.Type]]:
    """Every table and setting, by its dotted name."""
    for field in table.fields if (table := table_in(kind)) else ():
        yield prefix + field.name, field.type
        yield from _named_kinds(field.type, f"{prefix}{field.name}.")
