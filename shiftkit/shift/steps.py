"""The open steps in the order that this caller should take them."""

import re
from datetime import timedelta
from typing import NamedTuple

from shiftkit import times
from shiftkit.folds.shifts import SHIFT_KINDS, edits_of
from shiftkit.shells.catalog import INNERMOST_FIRST
from shiftkit.status.outline import item_key
from shiftkit.store.records import Record
from shiftkit.text import fold
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace

# A step stays taken for this long after its holder's last capture or relay.
TAKE_LASTS = timedelta(hours=24)
TRIED = ("Tried: ", "试过：")


class Step(NamedTuple):
    """`owner` is who the step names or who took it. `closed_on` is set for a closed step that came back."""

    text: str
    line: int
    notes: tuple[str, ...] = ()
    owner: str | None = None
    closed_on: str | None = None


class Steps(NamedTuple):
    """`mine` has the caller's own first, then anyone's. `others` are named for, taken or closed by someone else."""

    mine: tuple[Step, ...]
    others: tuple[Step, ...]


def named_owner(text: str, known: set[str]) -> str | None:
    """`@name` at either end of a step, or a known party's anywhere. `@types/node` and code are no names."""
    plain = re.sub(r"`[^`]*`", "``", text).strip()
    for found in re.finditer(r"(?<![\w@./-])@(\w[\w-]*(?::[\w-]+)?)(?![\w/(-]|\.\w)", plain) if "@" in plain else ():
        at_edge = not plain[: found.start()].strip("([（* ") or not plain[found.end() :].strip(")]）*.。 ")
        if at_edge or fold(found[1]).partition(":")[0] in known:
            return found[1]
    return None


def holders(ws: Workspace) -> dict[str, Party]:
    """Who holds each taken step, by the step's key, in this working tree and its siblings."""
    records: dict[str, Record] = {}
    for tree in (ws, *ws.siblings):
        records |= {record["id"]: record for record in tree.trail.of_kind(*SHIFT_KINDS)}
    lapse = times.stamp(ws.now - TAKE_LASTS)
    active = {(fold(r["by"]), Party.of(r).tree) for r in records.values() if r["at"] > lapse}
    taken: dict[str, Party] = {}
    for record in sorted(records.values(), key=lambda record: (record["at"], record["id"])):
        if (fold(record["by"]), Party.of(record).tree) in active:
            taken |= {edit.item: Party.of(record) for edit in edits_of(record) if edit.op == "take"}
    return taken


def _closed_elsewhere(ws: Workspace) -> dict[str, str]:
    """Steps that a sibling closed and that this tree has not yet heard of, with that sibling's branch."""
    known = {record["id"] for record in ws.trail.records}
    oldest = min((record["at"] for record in ws.trail.of_kind(*SHIFT_KINDS)), default="") if ws.trail.settled else ""
    return {
        edit.item: record["by"]
        for sibling in ws.siblings
        for record in sibling.trail.of_kind(*SHIFT_KINDS)
        if record["id"] not in known and record["at"] >= oldest
        for edit in edits_of(record)
        if edit.op == "close" and edit.item in sibling.book().closed
    }


def open_steps(ws: Workspace) -> Steps:
    items = ws.status.steps()
    if not items:
        return Steps((), ())
    closed, taken, finished = ws.book().closed, holders(ws), _closed_elsewhere(ws)
    known = {shell.name for shell in INNERMOST_FIRST} | {fold(ws.me.name)} | {fold(r["by"]) for r in ws.trail.records}
    ranked: list[tuple[int, Step]] = []
    others = []
    for item in items:
        key = item_key(item.text)
        holder, named = taken.get(key), named_owner(item.text, known)
        step = Step(item.text, item.start + 1, item.children, holder.name if holder else named, closed.get(key))
        if key in finished and not step.closed_on:
            others.append(step._replace(owner=finished[key]))
        elif holder.same_seat(ws.me) if holder else named is None or _is_for(ws.me, named):
            ranked.append((3 if step.closed_on else 0 if holder else 1 if named else 2, step))
        else:
            others.append(step)
    return Steps(tuple(step for _, step in sorted(ranked, key=lambda pair: pair[0])), tuple(others))


def _is_for(party: Party, name: str) -> bool:
    """`@claude` is also for `claude:checker`, and `@Ana` for `Ana Lima`."""
    return fold(name) in (fold(party.name), *re.split(r"[: ]", fold(party.name))[:1])
