"""What each setting may be, in words, for the manual and for error messages."""

import msgspec
from msgspec import inspect as schema


def table_in(kind: schema.Type) -> schema.StructType | None:
    options = kind.types if isinstance(kind, schema.UnionType) else (kind,)
    return next((option for option in options if isinstance(option, schema.StructType)), None)


def literal(value: object) -> str:
    return f"`{msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}`"


def allowed(kind: schema.Type) -> str:
    match kind:
        case schema.UnionType(types=options):
            return " or ".join(
                allowed(option) for option in options if not isinstance(option, schema.NoneType)
            )
        case schema.LiteralType(values=values):
            return " or ".join(", ".join(map(literal, values)).rsplit(", ", 1))
        case schema.IntType() | schema.FloatType():
            low = (
                f"over {kind.gt:g}" if kind.gt is not None else f"{kind.ge:g}" if kind.ge is not None else ""
            )
            if kind.le is None:
                return f"{low} or more" if low else "a number"
            return f"{low} to {kind.le:.10g}"
        case schema.BoolType():
            return "`true` or `false`"
        case schema.VarTupleType(item_type=item) | schema.ListType(item_type=item):
            return f"a list: {allowed(item)}"
        case schema.TupleType(item_types=items):
            return f"a list of {len(items)}: {allowed(items[0])}"
        case schema.StrType():
            return "text"
    raise TypeError(f"no words for {kind}")
