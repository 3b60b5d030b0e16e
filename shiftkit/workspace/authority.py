"""Acts that only the owner may do. This stops mistakes, not a hostile agent with a shell."""

import os

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.store.records import Record
from shiftkit.workspace.identity import inside_agent
from shiftkit.workspace.workspace import Workspace

ROUND_VARIABLE = "SHIFTKIT_ROUND"
# In `.shiftkit/` of a working tree where a night is under way, with the deadline as `until`.
NIGHT_MARK = "night/active.json"


def at_night(ws: Workspace) -> bool:
    until = times.parse_stamp(ws.local.load(NIGHT_MARK).get("until"))
    return bool(os.environ.get(ROUND_VARIABLE)) or (until is not None and ws.now < until)


def is_owner(ws: Workspace) -> bool:
    """Whether this call was typed at a terminal, outside any agent."""
    return ws.caller.terminal and not inside_agent(ws.caller.agent)


def refuse_at_night(ws: Workspace, act: str) -> None:
    if at_night(ws) and (os.environ.get(ROUND_VARIABLE) or not is_owner(ws)):
        raise Refused(f"a night run may not {act}; park it for the owner with `shiftkit ask`", code="night")


def owner_authority(ws: Workspace, act: str, quote: str | None) -> Record:
    """The fields that say on whose word `act` is recorded: `owner`, or `relayed` with the owner's words."""
    refuse_at_night(ws, act)
    words = {"quote": quote} if quote and quote.strip() else {}
    if is_owner(ws):
        return {"authority": "owner"} | words
    if not words:
        raise Refused(f"only the owner may {act}; ask them, then pass their own words with --quote", code="owner_only")
    return {"authority": "relayed"} | words
