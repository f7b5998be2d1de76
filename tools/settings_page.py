"""Writes docs/settings.md from the settings' own definitions: python tools/settings_page.py."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from textwrap import dedent

import msgspec
from msgspec import inspect as schema

from footwise.settings import Settings

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
_OPENING = """\
# Settings

One TOML file holds them all. Give it with `--config FILE`; the installed aid reads
`/etc/footwise/settings.toml`. Every table is optional. An unknown key or a value out of range is an error
that names it.

```toml
[wearer]
camera_height_m = 1.52

[sound]
mono = true
```

This page is written by `python tools/settings_page.py`, from the definitions in `edge/footwise/settings/`.
"""


def page() -> str:
    return "\n".join([_OPENING, *_tables(schema.type_info(Settings), "")]).rstrip() + "\n"


def _tables(section: schema.Type, name: str, meaning: str = "") -> Iterator[str]:
    assert isinstance(section, schema.StructType)
    meanings = _field_docstrings(section.cls)
    inner = {field.name: table for field in section.fields if (table := _table_in(field.type))}
    if name:
        yield f"## [{name}]\n"
        if about := meaning or inspect.cleandoc(section.cls.__doc__ or ""):
            yield about + "\n"
        yield "| Key | Default | Allowed | Meaning |\n|---|---|---|---|"
        for field in section.fields:
            if field.name not in inner:
                cells = (f"`{field.name}`", _default(field), _allowed(field.type), meanings[field.name])
                yield f"| {' | '.join(cells)} |"
        yield ""
    for key, table in inner.items():
        about = meanings.get(key, "")
        yield from _tables(table, f"{name}.{key}".lstrip("."), "" if about.startswith("The [") else about)


def _table_in(kind: schema.Type) -> schema.StructType | None:
    options = kind.types if isinstance(kind, schema.UnionType) else (kind,)
    return next((option for option in options if isinstance(option, schema.StructType)), None)


def _field_docstrings(section: type) -> dict[str, str]:
    definition = ast.parse(dedent(inspect.getsource(section))).body[0]
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(after.value).split())
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _default(field: schema.Field) -> str:
    if field.required:
        return "required"
    value = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    return "unset" if value is None else _literal(value)


def _literal(value: object) -> str:
    return f"`{msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}`"


def _allowed(kind: schema.Type) -> str:
    match kind:
        case schema.UnionType(types=options):
            return " or ".join(
                _allowed(option) for option in options if not isinstance(option, schema.NoneType)
            )
        case schema.LiteralType(values=values):
            return ", ".join(map(_literal, values))
        case schema.IntType() | schema.FloatType():
            low = (
                f"over {kind.gt:g}" if kind.gt is not None else f"{kind.ge:g}" if kind.ge is not None else ""
            )
            if kind.le is None:
                return f"{low} or more" if low else "a number"
            return f"{low} to {kind.le:.10g}"
        case schema.BoolType():
            return "`true`, `false`"
        case schema.VarTupleType(item_type=item) | schema.ListType(item_type=item):
            return f"a list: {_allowed(item)}"
        case schema.TupleType(item_types=items):
            return f"a list of {len(items)}: {_allowed(items[0])}"
        case schema.StrType():
            return "text"
    raise TypeError(f"no words for {kind}")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
