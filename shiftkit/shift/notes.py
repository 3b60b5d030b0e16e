"""What an agent tells `capture` and `relay`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.secrets import refuse_credentials
from shiftkit.base.text import as_texts, one_line


class FactNote(TypedDict):
    """A fact with its grounds. A caller may leave out all but the text."""

    text: str
    watch: Sequence[str]
    evidence: Sequence[str]
    assumption: bool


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
    keep: Sequence[str]
    facts: Sequence[str | Mapping[str, Any]]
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
    facts: tuple[str | FactNote, ...] = ()
    pitfalls: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    unverified: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


def checked_notes(given: NoteArguments) -> Notes:
    if unknown := given.keys() - set(Notes._fields):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    values = dict(given)
    facts: Any = values.pop("facts", None) or ()
    lists = {name: as_texts(values.get(name)) for name in Notes._fields[2:]}  # type: ignore[arg-type]
    entries = tuple(map(_checked_fact, [facts] if isinstance(facts, str | Mapping) else facts))
    lists["facts"] = tuple(each if isinstance(each, str) else each["text"] for each in entries)
    for name, texts in lists.items():
        if not all(map(one_line, texts)):
            raise BadInput(msg("an entry under `{name}` is empty", name=name))
    notes = Notes(given.get("summary") or "", given.get("goal") or "", **lists)._replace(facts=entries)
    refuse_credentials(list(notes))
    return notes


def _checked_fact(entry: object) -> str | FactNote:
    if isinstance(entry, str):
        return entry
    given = {key: value for key, value in entry.items() if value is not None} if isinstance(entry, Mapping) else {}
    if unknown := given.keys() - FactNote.__annotations__.keys():
        key = repr(min(map(str, unknown)))[:40]
        raise BadInput(msg("unknown key {key} in a fact; it takes text, watch, evidence and assumption", key=key))
    if not isinstance(given.get("text"), str):
        raise BadInput(msg("a fact needs some text"))
    lists = {key: given.get(key, ()) for key in ("watch", "evidence")}
    for key, value in lists.items():
        if not (isinstance(value, Sequence) and all(isinstance(each, str) for each in value)):
            raise BadInput(msg("`{key}` takes plain text; put it in quotes", key=key))
    assumed = str(given.get("assumption", False)).lower()
    if assumed not in ("true", "yes", "false", "no"):
        raise BadInput(msg("`assumption` is true or false"))
    watch, evidence = (list(as_texts(value)) for value in lists.values())
    return FactNote(text=given["text"], watch=watch, evidence=evidence, assumption=assumed in ("true", "yes"))
