"""A note rests on ties. A tie that broke, or a wish that came true, is a mark, and stands until someone settles it."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from shiftkit.base.messages import msg
from shiftkit.base.records import Record
from shiftkit.base.text import clip, one_line
from shiftkit.status.outline import Standing

# The first two come from the note's own words, and the others from the ties that were given with a fact.
Grade = Literal["outdated", "maybe_done", "doubtful", "lapsed"]
Baseline = dict[str, Any]
# The `context` of a line in a code block: a command, or an entry of a layout tree.
FENCED, TREE = "```", "├──"


class Tie(NamedTuple):
    """`name` is as the note spells it, and `path` is where it was found. Each module of `ties/` has its own kinds.

    A baseline is committed, so `value` is only ever one that the note states. `pin` is a watched file's fingerprint.
    """

    kind: str
    name: str
    path: str = ""
    value: str = ""
    pin: Record | None = None


class Note(NamedTuple):
    """`line` and `last` count from 1. Without a recorded `baseline`, git is asked when those lines were written.

    `context` is the text that the note stands under, and `key` is the caller's own name for it.
    `given` are the ties that its writer gave it. `folder` is the one that it is listed under, as that is spelt.
    A note that `is_ticked` is history, but for the file that it claims to have made.
    """

    file: str
    line: int
    text: str
    role: Standing = "note"
    last: int = 0
    baseline: Baseline | None = None
    context: str = ""
    key: str = ""
    given: tuple[Tie, ...] = ()
    folder: str = ""
    is_ticked: bool = False


class Mark(NamedTuple):
    """What became of `subject`, which is a tie's name. `paths` are the files that show it.

    `commit` made the change. It is None while that is not committed, or cannot be traced.
    `old` is a piece of the note's text, and `new` what is proven to belong in its place. Most marks have neither.
    """

    note: Note
    change: str
    subject: str
    detail: str = ""
    paths: Sequence[str] = ()
    commit: str | None = None
    grade: Grade = "outdated"
    old: str = ""
    new: str = ""

    def mended(self, text: str) -> str:
        """The note's text, or its lines as the file has them, with `new` wherever `old` stands whole."""
        return re.sub(whole(self.old), lambda _: self.new, text) if self.old else text

    @property
    def reason(self) -> str:
        name, detail = one_line(self.subject), clip(self.detail, 200)
        return {
            "gone": msg("`{name}` is gone", name=name),
            "renamed": msg("`{name}` is now `{other}`", name=name, other=detail),
            "changed": msg("`{name}` is now {value}", name=name, value=detail),
            "moved": msg("`{name}` is now in `{path}`", name=name, path=detail),
            "left": msg("`{name}` is no longer in `{path}`", name=name, path=detail),
            "exists": msg("`{name}` now exists", name=name),
            "unmade": msg("`{name}` was never made", name=name),
            "misspelt": msg("there is no `{name}`; the nearest is `{other}`", name=name, other=detail),
            "declared": msg(
                "`{path}` has {value}, not `{name}`", path=next(iter(self.paths), ""), value=detail, name=name
            ),
            "redefined": msg("the line that defines `{name}` has changed since", name=name),
            "grew": msg("`{name}` now also has {others}", name=name, others=detail),
            "shrank": msg("`{name}` no longer has {others}", name=name, others=detail),
            "differs": f"{name} {self.detail}",
            "lost": msg("its evidence {path} is gone", path=name),
            "red": msg("probe {name} is red", name=name),
            "passed": msg("held until {day}", day=name),
            "unclear": msg("until `{day}` is not one clear date", day=name),
        }[self.change]

    @property
    def reason_with_commit(self) -> str:
        return msg("{reason} ({commit})", reason=self.reason, commit=self.commit[:7]) if self.commit else self.reason


class Marks(NamedTuple):
    """What a review found. `unknown` says what could not be checked, once for each cause.

    `redefined` are facts whose constant has another definition than it had. They may well hold, so these are no marks.
    """

    marks: list[Mark]
    unknown: list[str]
    redefined: Sequence[Mark] = ()


def whole(piece: str) -> str:
    """A pattern for this path, name or number where it is no part of a longer one."""
    start = r"(?<![\w/-])(?<!\d[.,])|(?<=\./)(?<!\.\./)" if "/" in piece or "." in piece else r"(?<![\w/-])(?<!\d[.,])"
    end = r"(?![\w/-]|[.,]\d|\.(?:[a-z]{1,4})\b(?!\())"
    return rf"(?a)(?:{start}){re.escape(piece)}{end}"


def is_within(path: str, place: str) -> bool:
    return path == place or (place.endswith("/") and path.startswith(place))
