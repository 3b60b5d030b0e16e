"""What the owner's controls share: required text, and how the source of an owner's act is shown."""

from typing import Literal

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.text import one_line
from shiftkit.store.records import Record, text_of

Authority = Literal["owner", "relayed", "ticked"]
# Besides `owner` and `relayed`: found in STATUS.md, which agents edit too.
TICKED = "ticked"


def required(text: str | None, what: str) -> str:
    line = one_line(text or "")
    if not line:
        raise BadInput(msg("{what} is empty", what=what))
    return line


def on_whose_word(record: Record, say: Language) -> str:
    authority, by = text_of(record, "authority"), text_of(record, "by")
    if authority == "owner":
        return say("by the owner")
    if authority == TICKED:
        return say("ticked in the file")
    return say("relayed by {by}", by=by)
