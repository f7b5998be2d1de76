"""What each of the page's buttons does, from the tables that the real buttons use."""

from dataclasses import dataclass

from footwise.device.controls.buttons import DOUBLE_PRESS, PRESS_AND_HOLD, TRIPLE_PRESS, Action, hold_s

ACTION_WORDS = {
    Action.CROSSING: "crossing mode",
    Action.LOOK: "look mode",
    Action.HAZARDS: "hazards only",
    Action.LOUDER: "louder",
    Action.MOUNTING: "mounting check",
    Action.QUIETER: "quieter",
    Action.MUTE: "mute",
    Action.MARK: "mark this moment",
    Action.TUTORIAL: "tutorial",
    Action.TALK: "fewer or more notices",
    Action.STATUS: "say the status, and quiet a stop",
    Action.SHUTDOWN: "end the aid",
    Action.ASK: "what is ahead?",
    Action.ROUTES: "routes",
}
_SPARE_S = 0.3  # so that a hold still counts if its first message was late


@dataclass(frozen=True, slots=True)
class ButtonLegend:
    name: str
    press: str
    twice: str | None
    thrice: str | None
    hold: str
    hold_s: float
    hold_ends_the_aid: bool


def legend() -> list[ButtonLegend]:
    return [
        ButtonLegend(
            name,
            ACTION_WORDS[press],
            ACTION_WORDS[DOUBLE_PRESS[name]] if name in DOUBLE_PRESS else None,
            ACTION_WORDS[TRIPLE_PRESS[name]] if name in TRIPLE_PRESS else None,
            ACTION_WORDS[hold],
            hold_s(hold) + _SPARE_S,
            hold is Action.SHUTDOWN,
        )
        for name, (press, hold) in PRESS_AND_HOLD.items()
    ]
