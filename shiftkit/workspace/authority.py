"""Acts that only the owner may do. This stops mistakes, not a hostile agent with a shell."""

import os

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.base.messages import msg
from shiftkit.base.records import Record
from shiftkit.workspace.identity import inside_agent
from shiftkit.workspace.state import State

ROUND_VARIABLE = "SHIFTKIT_ROUND"
# In `.shiftkit/` of a working tree where a night is under way, with the deadline as `until`.
NIGHT_MARK = "night/active.json"


def at_night(state: State) -> bool:
    until = times.parse_stamp(state.local.load(NIGHT_MARK).get("until"))
    return bool(os.environ.get(ROUND_VARIABLE)) or (until is not None and state.now < until)


def is_owner(state: State) -> bool:
    """Whether this call was typed at a terminal, outside any agent."""
    return state.caller.terminal and not inside_agent(state.caller.agent)


def is_night_run(state: State) -> bool:
    """The owner may be at a terminal while a night works in their checkout."""
    return at_night(state) and (bool(os.environ.get(ROUND_VARIABLE)) or not is_owner(state))


def refuse_at_night(state: State, act: str) -> None:
    if is_night_run(state):
        raise Refused(
            msg("a night run may not {act}; park it for the owner with `shiftkit ask`", act=act), code="night"
        )


def owner_authority(state: State, act: str, quote: str | None) -> Record:
    """The fields that say on whose word `act` is recorded: `owner`, or `relayed` with the owner's words."""
    refuse_at_night(state, act)
    words = {"quote": quote} if quote and quote.strip() else {}
    if is_owner(state):
        return {"authority": "owner"} | words
    if not words:
        raise Refused(
            msg("only the owner may {act}; ask them, then pass their own words with --quote", act=act),
            code="owner_only",
        )
    return {"authority": "relayed"} | words
