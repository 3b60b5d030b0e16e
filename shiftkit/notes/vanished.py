"""The goal, open steps and pitfalls that left the status file through no command."""

import re
from collections.abc import Iterable

from shiftkit.base.files import encoding_of
from shiftkit.base.records import Record
from shiftkit.base.secrets import mask
from shiftkit.base.text import normalized
from shiftkit.notes.identity import identify, may_be_rewritten
from shiftkit.status.diff import best_pairs
from shiftkit.status.document import Document
from shiftkit.status.outline import Role, item_key
from shiftkit.workspace.folds.ledger import Edit, edits_in
from shiftkit.workspace.kept_writes import status_as_left
from shiftkit.workspace.state import State

_WATCHED: tuple[Role, ...] = ("next", "pitfalls")


def newly_vanished(state: State) -> list[Edit]:
    """Since the last write that recorded hand edits, in their old order. Each is a `drop` with all that it said."""
    status, ledger = state.status, state.ledger
    if not state.stored_text.strip() or status.conflict_line:
        return []
    sections = [identify(state, role) for role in _WATCHED]
    gone = {name.label: name for each in sections for name in each.gone if name not in each.in_doubt}
    gone = {label: name for label, name in gone.items() if not (name.role == "next" and name.key in ledger.closed)}
    if not gone and status.field("goal"):
        return []
    earlier = _earlier(state, is_needed=bool(gone))
    goal = "" if status.field("goal") else earlier.field("goal")
    found = [Edit("drop", "goal", mask(goal), hand=True)] if goal else []
    items = {f"{item.role}:{item_key(item.text)}": item for role in _WATCHED for item in earlier.items(role)}
    for label in (label for label in {**items, **ledger.entries} if label in gone):
        if (item := items.get(label)) is None:
            found.append(gone[label].edit("drop", ledger.entries[label].text, hand=True))
        elif not item.done:
            below = "".join(earlier.lines[item.text_end : item.end]).rstrip()
            found.append(gone[label].edit("drop", item.text, hand=True, below=below))
    return _absent(state, found)


def vanished(state: State, records: Iterable[Record]) -> list[Edit]:
    """Those, and the ones that these records took note of, unless they are back."""
    edits = (edit for edit in edits_in(records) if edit.hand and edit.op in ("drop", "forget"))
    noted = [edit for edit in edits if edit.text and not (edit.role == "goal" and state.status.field("goal"))]
    # One that came back may have been closed, dropped or reworded since.
    last = {edit.label: edit for edit in edits_in(state.trail.recent())} if noted else {}
    found = [*_absent(state, [edit for edit in noted if last.get(edit.label) == edit]), *newly_vanished(state)]
    return list({edit.label: edit for edit in found}.values())


def _absent(state: State, edits: list[Edit]) -> list[Edit]:
    """Words that stand in the file, and not in another known note, were only moved, reworded or reformatted."""
    if not edits:
        return []
    items = [item for role in _WATCHED for item in state.status.items(role)]
    known = [item for item in items if f"{item.role}:{item_key(item.text)}" in state.ledger.entries]
    taken = {number for item in known for number in range(item.start, item.text_end)}
    whole = _words("".join(line for number, line in enumerate(state.status.lines) if number not in taken))
    absent = [edit for edit in edits if edit.text and _words(edit.text) not in whole]
    new = [item for item in items if item.start not in taken]
    reworded = best_pairs(absent, new, lambda edit, item: may_be_rewritten(edit.text, item.text))
    return [edit for edit in absent if edit not in reworded]


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", normalized(text))) + " "


def _earlier(state: State, *, is_needed: bool) -> Document:
    """The file as the last write left it. For one that was made elsewhere, ask git only if something has changed."""
    text, paths = status_as_left(state), state.paths
    if text is None and (is_needed or (state.tree and paths.status in state.tree.changed)):
        commit = state.git.last_commit(paths.trail, paths.unbooked)
        data = (commit and state.git.file_at(commit, paths.status)) or b""
        text = data.decode(encoding_of(data), "replace")
    return Document(text, state.outlines.read) if text else state.status
