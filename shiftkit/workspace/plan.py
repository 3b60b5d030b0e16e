"""The plan in use: the tracked Markdown file whose boxes the latest commits added or ticked."""

import re
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.git.runner import OutOfTime
from shiftkit.status.document import Document
from shiftkit.status.outline import Block
from shiftkit.workspace.state import State

_REACH = 50
# A list that so many commits have passed without a tick is not being worked from.
_UNTICKED_REACH = 10
_SECONDS = 1.0
_BOX = r"^[[:space:]]*([-*+]|[0-9]+[.)]) +\[[ xX]\]"
# Their boxes are forms to fill in and instructions, or are put away.
_NO_PLANS = r"""(?ix) (?:^|/) (?:\.github|\.gitlab|archived?|commands|examples|fixtures|node_modules|skills)/
    | template | checklist | (?:^|/) (?:agents|claude|gemini|contributing|changelog|releas\w+|rules|skill) \.md$"""


class Plan(NamedTuple):
    """`boxes` are the open ones, in the order of the file. It `leads` when the notes are older than its last tick."""

    name: str
    document: Document
    boxes: tuple[Block, ...]
    leads: bool


def plan_in_use(state: State) -> Plan | None:
    """None once its last box is ticked: an older list is no plan for that reason."""
    if not (state.tree and state.tree.head):
        return None
    notes = [name for name in (state.paths.status, state.paths.read_only) if name]
    key = [state.tree.head, notes]
    for name, ticked, is_newer in state.cache.memo("plans", key, lambda _: _latest_lists(state, notes)):
        document = state.stored.site.notes(name)
        if document and (boxes := _open_boxes(document)):
            relayed = (times.parse_stamp(relay["at"]) for relay in state.last_relays())
            is_relayed = any(moment and moment.timestamp() >= ticked for moment in relayed)
            is_edited = any(each in state.tree.changed for each in notes)
            return Plan(name, document, boxes, is_newer and not is_relayed and not is_edited)
    return None


def _open_boxes(document: Document) -> tuple[Block, ...]:
    """Those that are steps, if any are: a task's criteria have boxes too."""
    boxes = [block for block, _ in document.outline.walk() if block.box == " " and block.plain]
    items = {step.start: step for step in document.steps()}
    boxes = [box for box in boxes if box.start not in items or not items[box.start].deferred]
    return tuple([box for box in boxes if box.start in items] or boxes)


def _latest_lists(state: State, notes: list[str]) -> list[tuple[str, int, bool]]:
    """Back to the last commit that ticked a box: each file, when it was ticked, and whether the notes are older."""
    commits = []
    with suppress(OutOfTime):
        commits = state.git.within(_SECONDS).changed_lines(_BOX, ["*.md"], _REACH)
    lists: dict[str, tuple[str, int, bool]] = {}
    for commit in commits:
        names = (name for name in commit.patches if not (re.search(_NO_PLANS, name) or state.paths.is_state(name)))
        counts = {name: _ticked_and_added(commit.patches[name]) for name in names if name != state.paths.status}
        for name in sorted(counts, key=counts.__getitem__, reverse=True):
            if counts[name][0]:
                written = state.git.last_commit(*notes)
                lists[name] = name, commit.time, not (written and state.git.is_ancestor(commit.id, written))
            elif counts[name][1] and name not in lists and len(state.git.commits_since(commit.id)) <= _UNTICKED_REACH:
                lists[name] = name, 0, False
        if any(ticked for ticked, _ in counts.values()):
            break
    return list(lists.values())


def _ticked_and_added(patch: str) -> tuple[int, int]:
    def count(sign: str, box: str) -> int:
        return len(re.findall(rf"(?m)^[{sign}]\s*(?:[-*+]|\d+[.)]) +\[[{box}]\]", patch))

    opened = count("+", " ") - count("-", " ")
    return max(min(count("+", "xX") - count("-", "xX"), count("-", " ")), 0), max(opened, 0)
