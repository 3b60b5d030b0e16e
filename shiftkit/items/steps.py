"""The open steps in the order that this caller should take them."""

import re
from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import normalized
from shiftkit.folds.ledger import edits_of
from shiftkit.folds.shifts import SHIFT_KINDS, fold_takes, takes_a_step
from shiftkit.items.identity import identify
from shiftkit.items.waiting import is_waiting
from shiftkit.shells.catalog import INNERMOST_FIRST
from shiftkit.status.outline import item_key
from shiftkit.store.local import FOLDER
from shiftkit.store.records import in_order, maps_of
from shiftkit.workspace.identity import Party
from shiftkit.workspace.other_notes import other_notes
from shiftkit.workspace.state import State

# A step stays taken for this long after its holder's last capture or relay.
TAKE_LASTS = timedelta(hours=24)
TRIED = ("Tried: ", "试过：")
# What follows an @ in everyday code, and the words that make what follows them a thing and not a party.
_CODE_WORDS = """
apply cache classmethod dataclass deprecated font-face import inject keyframes latest layer media next override param
property staticmethod tailwind test todo transactional ts-expect-error ts-ignore ts-nocheck
"""
_BEFORE_A_THING = r"\b(?:the|an?|all|add|use|using|remove|drop|support|of|in|on)|使用|加上|去掉|删除"


class Step(NamedTuple):
    """`owner` is who the step names or who took it. `closed_on` is set for a closed step that came back.

    `night` marks one that a night finished, on a branch that is not adopted yet. `file` is set for a step in
    notes that are only read, such as a TODO.md.
    """

    text: str
    line: int
    notes: tuple[str, ...] = ()
    owner: str | None = None
    closed_on: str | None = None
    night: bool = False
    file: str | None = None


class Steps(NamedTuple):
    """`mine` has the caller's own first, then anyone's. `others` are named for, taken or closed by someone else.

    `waiting` would be the caller's, but say that they cannot start yet.
    """

    mine: tuple[Step, ...]
    others: tuple[Step, ...]
    waiting: tuple[Step, ...] = ()


def named_owners(text: str, known: set[str]) -> list[str]:
    """Each `@name` at either end of a step, or a known party's anywhere. `@types/node` and code are no names."""
    if "@" not in text:
        return []
    plain = re.sub(r"`[^`]*`", "``", text)
    # Chinese runs on without a space, so a Latin name ends where the script changes.
    word = r"[^\W\u3040-\u9fff]+"
    mention = rf"(?<![A-Za-z0-9_@./-])@((?>{word}(?:[-:.]{word})*|\w+))(?![/(])"
    names = []
    for found in re.finditer(mention, plain):
        name = normalized(found[1])
        before, after = (re.sub(mention, "", part) for part in (plain[: found.start()], plain[found.end() :]))
        leads = re.fullmatch(r"(?i)\W*(?:for\W+)?", before)
        ends = not re.search(r"\w", after) and not re.search(rf"(?i)(?:{_BEFORE_A_THING})\s*$", before)
        is_code = "." in name or name in _CODE_WORDS.split()
        if name in known or name.partition(":")[0] in known or ((leads or ends) and not is_code):
            names.append(found[1])
    return names


def holders(state: State) -> dict[str, Party]:
    """Who holds each taken step, by the step's identity, in this working tree and its siblings."""
    trails = [tree.trail for tree in (state, *state.siblings)]
    records = [take for trail in trails for take in maps_of(trail.settled, "takes")]
    records += [record for trail in trails for record in trail.of_kind(*SHIFT_KINDS)]
    if not any(map(takes_a_step, records)):
        return {}
    lapse = times.stamp(state.now - TAKE_LASTS)
    active = {_seat(Party.of(record)) for record in records if record["at"] > lapse}
    taken = {key: Party.of(record) for key, record in fold_takes(in_order(records)).items()}
    return {key: holder for key, holder in taken.items() if _seat(holder) in active}


def _seat(party: Party) -> tuple[str, str]:
    return normalized(party.name), party.tree


def _closed_elsewhere(state: State) -> dict[str, tuple[str, bool]]:
    """Steps that a sibling closed and that this tree has not yet heard of, with who closed them, and if at night."""
    own = state.trail.of_kind(*SHIFT_KINDS) if state.siblings else []
    known = {record["id"] for record in own}
    # Adding the step again here, afterwards, says that it is still to do.
    added = {e.identity: r["at"] for r in own for e in edits_of(r) if e.op in ("add", "first") and not e.hand}
    return {
        edit.identity: (record["by"], FOLDER in sibling.root.parts)
        for sibling in state.siblings
        for closed in [sibling.ledger.closed]
        for record in sibling.trail.of_kind(*SHIFT_KINDS)
        if record["id"] not in known
        for edit in edits_of(record)
        if edit.op == "close" and edit.item in closed and added.get(edit.identity, "") <= record["at"]
        if not state.trail.holds(record["id"])
    }


def open_steps(state: State) -> Steps:
    """Those of notes that are only read come last, unless the status file has or had the same one."""
    steps = _in_status_file(state)
    if not (state.paths.read_only or state.status.field("read")):
        return steps
    known = {item_key(item.text) for item in state.status.items("next")} | state.ledger.closed.keys()
    more = [
        Step(item.text, item.start + 1, item.children, file=name)
        for name, document in other_notes(state).read_only.items()
        for item in document.steps()
        if item_key(item.text) not in known
    ]
    waiting = [step for step in more if is_waiting(state, step.text, step.notes)]
    free = (step for step in more if step not in waiting)
    return Steps((*steps.mine, *free), steps.others, (*steps.waiting, *waiting))


def _in_status_file(state: State) -> Steps:
    items = state.status.steps()
    if not items:
        return Steps((), ())
    taken, finished = holders(state), _closed_elsewhere(state)
    closed, identities = state.ledger.closed, identify(state, "next").names
    in_use = {name.id for name in identities.values()}
    authors = {record["by"] for tree in (state, *state.siblings) for record in tree.trail.records}
    known = {shell.name for shell in INNERMOST_FIRST} | set(map(normalized, {state.me.name, *authors}))
    held = {identity for feature in state.features() for identity in feature.held_steps(state)}
    ranked: list[tuple[int, Step]] = []
    others, waiting = [], []
    for item in items:
        _, key, identity = identities[item]
        # A version that knows no identities names a reworded step by its key.
        alias = identity if key in in_use else key
        holder, closer = taken.get(identity) or taken.get(alias), finished.get(identity) or finished.get(alias)
        names = named_owners(item.text, known)
        mine = [name for name in names if _is_for(state.me, name)]
        owner = holder.name if holder else next(iter(mine or names), None)
        closed_on = times.local_day(closed[key]) if key in closed else None
        step = Step(item.text, item.start + 1, item.children, owner, closed_on)
        if closer and not step.closed_on:
            others.append(step._replace(owner=closer[0], night=closer[1]))
        elif not (holder.same_seat(state.me) if holder else mine or not names):
            others.append(step)
        elif identity in held or is_waiting(state, step.text, step.notes):
            waiting.append(step)
        else:
            ranked.append((3 if step.closed_on else 0 if holder else 1 if names else 2, step))
    return Steps(tuple(step for _, step in sorted(ranked, key=lambda pair: pair[0])), tuple(others), tuple(waiting))


def _is_for(party: Party, name: str) -> bool:
    """`@claude` is also for `claude:checker`, and `@Ana` for `Ana Lima`."""
    own = normalized(party.name)
    return normalized(name) in (own, re.split(r"[: ]", own)[0], own.replace(" ", "-"), own.replace(" ", ""))
