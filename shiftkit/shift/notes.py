"""What an agent tells `capture` and `relay`."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import as_texts, one_line
from shiftkit.store.secrets import refuse_credentials


class NoteArguments(TypedDict, total=False):
    """The keyword arguments of `Project.capture` and `Project.relay`."""

    summary: str | None
    goal: str | None
    done: Sequence[str]
    next: Sequence[str]
    next_first: Sequence[str]
    close: Sequence[str]
    drop: Sequence[str]
    take: Sequence[str]
    facts: Sequence[str]
    pitfalls: Sequence[str]
    tried: Sequence[str]
    unverified: Sequence[str]
    files: Sequence[str]


class Notes(NamedTuple):
    summary: str = ""
    goal: str = ""
    done: tuple[str, ...] = ()
    next: tuple[str, ...] = ()
    next_first: tuple[str, ...] = ()
    close: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    take: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    pitfalls: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    unverified: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def checked_notes(given: NoteArguments) -> Notes:
    if unknown := given.keys() - set(Notes._fields):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    values = dict(given)
    lists = {name: as_texts(values.get(name)) for name in Notes._fields[2:]}  # type: ignore[arg-type]
    for name, texts in lists.items():
        if not all(map(one_line, texts)):
            raise BadInput(msg("an entry under `{name}` is empty", name=name))
    notes = Notes(given.get("summary") or "", given.get("goal") or "", **lists)
    refuse_credentials(list(notes))
    return notes
