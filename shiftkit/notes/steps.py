"""The open steps in the order that this caller should take them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.records import Record
from shiftkit.base.text import normalized
from shiftkit.notes.identity import identify
from shiftkit.notes.takes import Take, given_to_others, takes
from shiftkit.notes.waiting import wait_of
from shiftkit.status.outline import item_key
from shiftkit.status.streams import origin
from shiftkit.workspace.authority import NIGHT_MARK
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.detect import MARKS
from shiftkit.workspace.folds.ledger import Edit, edits_of
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.identity import Party
from shiftkit.workspace.other_notes import read_only_notes
from shiftkit.workspace.plan import plan_in_use
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import streams_in_reach

# What follows an @ in everyday code, and the words that make what follows them a thing and not a party.
_CODE_WORDS = """
apply cache classmethod dataclass deprecated font-face import inject keyframes latest layer media next override param
property staticmethod tailwind test todo transactional ts-expect-error ts-ignore ts-nocheck
"""
_BEFORE_A_THING = r"\b(?:the|an?|all|add|use|using|remove|drop|support|of|in|on)|使用|加上|去掉|删除"


class Step(NamedTuple):
    """`owner` is who the step names or who took it. `closed_on` is set for a closed step that came back.

    `night` marks one that a night finished, on a branch that is not adopted yet. `file` is set for a step in
    notes that are only read, such as a TODO.md, and `stream` for one in a stream's section.
    `answer` is the owner's, to the question that the step waited for, and `refused` says that it was a no.
    `branch` names the other branch or working tree that has `finished` the step, or else taken it.
    """

    text: str
    line: int
    notes: tuple[str, ...] = ()
    owner: str | None = None
    closed_on: str | None = None
    night: bool = False
    file: str | None = None
    stream: str | None = None
    answer: str | None = None
    refused: bool = False
    branch: str | None = None
    finished: bool = False


class Steps(NamedTuple):
    """`mine` has the caller's own first, then anyone's. `others` are named for, taken or closed by someone else.

    `waiting` would be the caller's, but say that they cannot start yet, or were refused. `deferred` stand under a
    heading such as Someday, and are offered to no one who has not taken them. Nor are the `unsure`, whose file does not
    show which comes first.
    """

    mine: tuple[Step, ...]
    others: tuple[Step, ...]
    waiting: tuple[Step, ...] = ()
    deferred: tuple[Step, ...] = ()
    unsure: tuple[Step, ...] = ()


def answer_label(step: Step, say: Language) -> str:
    """It goes before the step, so that no cut can part the two."""
    return say("[the owner answered: {answer}]", answer=step.answer) + " " if step.answer else ""


def branch_label(step: Step, say: Language) -> str:
    """Of a step that has a `branch`."""
    if step.finished:
        return say("finished on {branch}", branch=step.branch)
    return say("taken on {branch}", branch=step.branch)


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


def _closed_elsewhere(state: State) -> dict[str, tuple[Record, bool]]:
    """Steps closed elsewhere that this tree has not yet heard of, with the record of it, and if at night."""
    own = state.trail.of_kind(*SHIFT_KINDS) if state.known.sources else []
    known = {record["id"] for record in own}
    # Adding the step again here, afterwards, says that it is still to do.
    added = {e.identity: r["at"] for r in own for e in edits_of(r) if e.op in ("add", "first") and not e.hand}
    nights = {tree.tree_tag for tree in state.other_trees if tree.local.load(NIGHT_MARK)}
    return {
        edit.identity: (record, Party.of(record).tree in nights)
        for source in state.known.sources
        for record in source.trail.of_kind(*SHIFT_KINDS)
        if record["id"] not in known
        for edit in edits_of(record)
        if edit.op == "close" and edit.item in source.ledger.closed and added.get(edit.identity, "") <= record["at"]
        if not state.trail.holds(record["id"])
    }


def open_steps(state: State, *, everywhere: bool = False) -> Steps:
    """Those of notes that are only read come last, unless the status file has or had the same one.

    The steps of other streams that are still under way count only with `everywhere`, and the plan only without.
    With it no step is unsure, since the caller wants them all.
    """
    steps = _in_status_file(state, everywhere)
    if state.paths.read_only or state.status.field("read"):
        steps = _with_read_only(state, steps, everywhere)
    return steps if everywhere else _less_those_given(state, _with_plan(state, steps))


def _less_those_given(state: State, steps: Steps) -> Steps:
    given = given_to_others(state) if steps.mine else {}
    theirs = (step._replace(owner=given[step.text]) for step in steps.mine if step.text in given)
    return steps._replace(mine=tuple(s for s in steps.mine if s.text not in given), others=(*steps.others, *theirs))


def step_in_hand(state: State, edits: Sequence[Edit]) -> str:
    """The one that this conversation was given, while that is open and these edits put none first. Else the first."""
    own, mine = roster.callers(state), [step.text for step in open_steps(state).mine]
    first = next(iter(mine), "")
    is_chosen = any(edit.text == first and edit.op in ("add", "first", "take") for edit in edits)
    return own.step if own and own.session and own.step in mine and not is_chosen else first


def follow_step_in_hand(state: State, edits: Sequence[Edit]) -> None:
    """A conversation that has moved on leaves its step to the others."""
    if any(edit.role == "next" for edit in edits) and (own := roster.callers(state)) and own.step:
        step = step_in_hand(state, edits)
        with suppress(OSError), own:
            own.step = step


def _with_plan(state: State, steps: Steps) -> Steps:
    """The plan's first open box comes first where the notes have no step, or are older than its last tick."""
    plan = plan_in_use(state)
    if not plan or ((steps.mine or steps.unsure) and not plan.leads):
        return steps
    known = own_step_keys(state) | set(map(item_key, given_to_others(state)))
    for box in plan.boxes:
        notes = tuple(child.plain for child in box.children if child.kind == "bullet")
        if item_key(box.plain) not in known and not wait_of(state, box.plain, notes)[0]:
            rest = (step for step in steps.mine if (step.file, step.line) != (plan.name, box.start + 1))
            return steps._replace(mine=(Step(box.plain, box.start + 1, notes, file=plan.name), *rest))
    return steps


def _with_read_only(state: State, steps: Steps, everywhere: bool) -> Steps:
    known = own_step_keys(state)
    free, _, waiting, deferred, unsure = map(list, steps)
    for name, document in read_only_notes(state).items():
        items = (item for item in document.steps() if item_key(item.text) not in known)
        for item in items:
            waits, answer, refused, _ = wait_of(state, item.text, item.children)
            step = Step(item.text, item.start + 1, item.children, file=name, answer=answer, refused=refused)
            can_start = unsure if item.unsure and not everywhere else free
            (deferred if item.deferred else waiting if waits else can_start).append(step)
    return Steps(tuple(free), steps.others, tuple(waiting), tuple(deferred), tuple(unsure))


def own_step_keys(state: State) -> set[str]:
    """The steps that the status file has or had. Its word on them counts, and not that of any other notes."""
    return {item_key(item.text) for item in state.status.items("next")} | state.ledger.closed.keys()


def _in_status_file(state: State, everywhere: bool) -> Steps:
    items = state.status.steps()
    if not items:
        return Steps((), ())
    taken, finished, reach = takes(state), _closed_elsewhere(state), streams_in_reach(state)
    closed, identities = state.ledger.closed, identify(state, "next").names
    authors = {record["by"] for record in state.known.recent()}
    known = set(MARKS) | set(map(normalized, {state.me.name, *authors}))
    held = {identity for feature in state.features() for identity in feature.held_steps(state)}
    ranked: list[tuple[tuple[int, ...], Step]] = []
    place_of = state.known.place_of
    others, waiting, deferred, unsure = [], [], [], []
    chosen = _chosen(state) if any(item.unsure for item in items) else set()
    # A branch that is merged a second time brings back the steps that main took over from it.
    taken_over = {(item.text, note) for item in items if not item.stream for note in item.children}
    for item in items:
        if item.stream and not item.children and (item.text, origin(item.stream, state.file_language)) in taken_over:
            continue
        _, key, identity = identities[item]
        take, closer = taken.get(identity), finished.get(identity)
        claim = _claim(state, take, reach[0])
        if item.stream not in reach and not everywhere and not claim:
            continue
        names = named_owners(item.text, known)
        mine = [name for name in names if _is_for(state.me, name)]
        owner = take.holder.name if take else next(iter(mine or names), None)
        closed_on = times.local_day(closed[key]) if key in closed else None
        step = Step(item.text, item.start + 1, item.children, owner, closed_on, stream=item.stream or None)
        waits, answer, refused, _ = wait_of(state, item.text, item.children)
        step = step._replace(answer=answer, refused=refused)
        if closer and not step.closed_on:
            record, night = closer
            others.append(step._replace(owner=record["by"], night=night, branch=place_of(record), finished=True))
        elif not (take.is_mine if take else mine or not names):
            others.append(step._replace(branch=place_of(take.record) if take else None))
        elif item.deferred and not take:
            deferred.append(step)
        elif identity in held or waits:
            waiting.append(step)
        elif item.unsure and not (everywhere or take or mine or identity in chosen):
            unsure.append(step)
        else:
            place = reach.index(item.stream) if item.stream in reach else len(reach)
            ranked.append(((bool(closed_on), -claim, place, not take, not names), step))
    offered = (step for _, step in sorted(ranked, key=lambda pair: pair[0]))
    return Steps(tuple(offered), tuple(others), tuple(waiting), tuple(deferred), tuple(unsure))


def _chosen(state: State) -> set[str]:
    """The steps that an agent added or took, by identity."""
    edits = (edit for record in state.trail.of_kind(*SHIFT_KINDS) for edit in edits_of(record))
    return {edit.identity for edit in edits if edit.op in ("add", "first", "take") and not edit.hand}


def _claim(state: State, take: Take | None, stream: str) -> int:
    """2 for what this conversation took, 1 for a take in this stream that has passed to it."""
    if not (take and take.is_mine):
        return 0
    return 2 if take.holder.session and take.holder.session == state.me.session else int(take.stream == stream)


def _is_for(party: Party, name: str) -> bool:
    """`@claude` is also for `claude:checker`, and `@Ana` for `Ana Lima`."""
    own = normalized(party.name)
    return normalized(name) in (own, re.split(r"[: ]", own)[0], own.replace(" ", "-"), own.replace(" ", ""))
