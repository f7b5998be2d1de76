"""A route in words."""

from collections.abc import Sequence

from footwise.routes.file import TaughtRoute
from footwise.routes.shape import RouteShape
from footwise_tools.common.wording import clock, counted, printable
from footwise_tools.trying.route.weak_stretches import WeakStretch


def headline(route: TaughtRoute) -> str:
    shape = RouteShape(route.views)
    turns, notes = counted(len(shape.turns), "turn"), counted(len(route.notes), "note")
    return printable(f"{route.name}: about {shape.length_m:.0f} m, with {turns} and {notes}.")


def itinerary(route: TaughtRoute) -> list[tuple[float, str]]:
    """The start, each turn and note, and the end, with their times in the film."""
    shape = RouteShape(route.views)
    turns = [
        (shape.time_s(turn.start_m), f"{turn.words}, {abs(turn.angle_deg):.0f} degrees")
        for turn in shape.turns
    ]
    notes = [(note.t_s, f'"{printable(note.words)}"') for note in route.notes]
    end = route.views[-1].t_s, "End" if route.is_whole else "The recording was cut off here"
    return [(route.views[0].t_s, "Start"), *sorted(turns + notes), end]


def summary_lines(route: TaughtRoute, stretches: Sequence[WeakStretch]) -> list[str]:
    shape, lines = RouteShape(route.views), [headline(route)]
    lines += [f"{clock(t_s):>7} {shape.place_m(t_s):5.0f} m  {words}" for t_s, words in itinerary(route)]
    lines += [
        f"Warning: from {clock(weak.from_s)} to {clock(weak.to_s)}, the aid may lose the route: {weak.cause}."
        for weak in stretches
    ]
    if sum(view.heading_deg is None for view in route.views) > len(route.views) / 2:
        lines.append(
            "Most of the walk could not be measured, so the route leads the way that the camera pointed, "
            "and its distances and turns are rough."
        )
    return lines
