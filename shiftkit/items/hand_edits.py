"""What was done to STATUS.md in an editor since shiftkit last wrote it."""

import re
from typing import NamedTuple

from shiftkit.base.assets import template
from shiftkit.base.messages import Language
from shiftkit.base.terms import likeness, terms
from shiftkit.facts.typed import under_own_heading
from shiftkit.folds.shifts import SHIFT_KINDS, Book, Edit, edits_of
from shiftkit.items.returns import closed_in_history, open_bullets
from shiftkit.status.document import Document
from shiftkit.status.outline import Item, Role, item_key
from shiftkit.store.secrets import mask
from shiftkit.workspace.workspace import Workspace

TRACKED: tuple[Role, ...] = ("progress", "next", "pitfalls", "index")
_TEXT_LIMIT = 500
_REWORDED = 0.6
_MERGE_SIGNS = ("MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")


class Noticed(NamedTuple):
    """`found` has the slots of lines that a relay must never retire."""

    edits: list[Edit]
    found: list[str]


def slot_of(item: Item) -> str:
    return f"{item.role}:{item_key(item.text)}"


def is_past(ws: Workspace, pitfall: Item) -> bool:
    """Ticked, or struck through as a whole. In a pitfall, ✅ may mean "do this", and a struck word is a correction."""
    boxed = re.match(r"\s*\S+\s+\[[xX]\]", ws.status.block(pitfall))
    return pitfall.done and bool(boxed or re.fullmatch(r"~~.*~~.{0,12}", pitfall.text))


def _began_as_ours(ws: Workspace) -> bool:
    """Whether the file still has the hint that `init` writes, so that nothing in it predates shiftkit."""
    lines = (line for language in Language for line in template(language, "STATUS.md").splitlines())
    return any(line in ws.status.text for line in lines if line.startswith("<!--"))


def notice_edits(ws: Workspace, book: Book) -> Noticed:
    if not ws.trail.of_kind(*SHIFT_KINDS) and not _began_as_ours(ws):
        items = [item for role in TRACKED for item in ws.status.items(role)]
        return Noticed([], list(dict.fromkeys(map(_found_slot, items))))
    noticed = Noticed([], [])
    for role in TRACKED:
        _notice_section(ws, book, role, noticed)
    noticed.edits.extend(Edit("drop", "next", key=key, hand=True) for key in closed_in_history(ws))
    return noticed


def _found_slot(item: Item) -> str:
    """A step that was already ticked has a slot of its own, so that nobody is said to have closed it."""
    return f"done:{item_key(item.text)}" if item.role == "next" and item.done else slot_of(item)


def _never_closed(ws: Workspace, gone: list[str], new: list[str]) -> set[str]:
    """The gone steps that were reworded, or that still stand open in an older block of a log."""
    edits = [edit for record in ws.trail.of_kind(*SHIFT_KINDS) for edit in edits_of(record)] if new else []
    first_texts = {edit.slot: edit.text for edit in reversed(edits) if edit.text}
    wordings = [set(terms(text)) for text in new]
    standing = open_bullets(ws.status.lines) - {item_key(item.text) for item in ws.status.items("progress")}

    def is_reworded(slot: str) -> bool:
        old = set(terms(first_texts.get(slot, "")))
        return any(likeness(old, wording) >= _REWORDED for wording in wordings)

    return {slot for slot in gone if slot.removeprefix("next:") in standing or is_reworded(slot)}


def _was_reopened(ws: Workspace, step: Item, *, stood_ticked: bool) -> bool:
    """Whether a closed step was opened again in an editor, and not by a merge or an old copy of the file."""
    slot, git = slot_of(step), ws.git

    def state_at(revision: str) -> set[bool]:
        text = (git.file_at(revision, ws.paths.status) or b"").decode("utf-8", "replace")
        return {item.done for item in Document(text, ws.outlines.read).items("next") if slot_of(item) == slot}

    relays, shown = ws.last_relays(), ws.status.field("relay") or ""
    if relays and not any(relay["id"] in shown for relay in relays):
        return False
    if any(item.done and slot_of(item) == slot for item in ws.status.items("next")):
        return False
    if ws.tree is None or git.location is None:
        return True
    if any((git.location.git_dir / name).exists() for name in _MERGE_SIGNS):
        return False
    if False not in state_at("HEAD") or (stood_ticked and ws.paths.trail in ws.tree.changed):
        return True
    # It is committed as open. An ordinary commit that only took the tick out is still an edit.
    commit, *parents = (git.read("log", "-1", "--format=%H %P", "--", ws.paths.status) or "HEAD").split()
    with_records = len(parents) != 1 or git.read("diff-tree", "-r", "--name-only", commit, "--", ws.paths.trail)
    return not with_records and state_at(parents[0]) == {True}


def _notice_section(ws: Workspace, book: Book, role: Role, noticed: Noticed) -> None:
    items = ws.status.items(role)
    present = {slot_of(item): item for item in sorted(items, key=lambda item: not item.done)}
    gone = [slot for slot in book.lines if slot.startswith(f"{role}:") and slot not in present]
    new = [item.text for slot, item in present.items() if slot not in book.lines]
    unclosed = _never_closed(ws, gone, new) if gone and role == "next" else set()
    for slot in gone:
        noticed.edits.append(
            Edit("forget" if slot in unclosed else "drop", role, key=slot.partition(":")[2], hand=True)
        )
    # A new line may be an edit of one that predates shiftkit, or stand in a list that is someone's own.
    ours = [] if any(book.lines[slot] for slot in gone) else under_own_heading(ws, role)
    for item in sorted(present.values(), key=lambda item: item.start):
        slot = slot_of(item)
        if _found_slot(item) != slot and _found_slot(item) in book.lines and slot not in book.lines:
            continue
        text = mask(item.text)[:_TEXT_LIMIT]
        edit = Edit("add", role, text, "" if text == item.text else item_key(item.text), hand=True)
        if role == "next" and not item.done and edit.item in book.closed:
            if _was_reopened(ws, item, stood_ticked=slot in book.lines):
                noticed.edits.append(edit._replace(op="reopen"))
            elif slot in book.lines:
                noticed.edits.append(Edit("forget", role, key=edit.item, hand=True))
        elif slot not in book.lines:
            noticed.edits.append(edit)
            noticed.found.extend([] if item in ours else [slot])
        if role == "next" and item.done and edit.item not in book.closed:
            noticed.edits.append(edit._replace(op="close"))
