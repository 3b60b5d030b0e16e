"""What the owner's controls share: required text, and how codes and the source of an owner's act are shown."""

from typing import Literal

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, Message, msg
from shiftkit.base.phrases import word
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import one_line

Authority = Literal["owner", "relayed", "ticked"]
# Besides `owner` and `relayed`: found in STATUS.md, which agents edit too.
TICKED = "ticked"


def required(text: str | None, what: str) -> str:
    line = one_line(text or "")
    if not line:
        raise BadInput(msg("{what} is empty", what=what))
    return line


def glossed(code: str) -> Message:
    """A verdict or a tier. Skills and flags go by the code, so it stays beside the reader's word: `通过 PASS`."""
    return Message(lambda say: code if (own := say.render(word(code))) == code else f"{own} {code}")


def on_whose_word(record: Record, say: Language) -> str:
    authority, by = text_of(record, "authority"), text_of(record, "by")
    if authority == "owner":
        return say("by the owner")
    if authority == TICKED:
        return say("ticked in the file")
    return say("relayed by {by}", by=by)
