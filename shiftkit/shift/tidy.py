"""`tidy`: move finished and old items out of STATUS.md, into a package."""

from typing import NamedTuple

from shiftkit.base.text import plural
from shiftkit.items.hand_edits import is_past
from shiftkit.shift.capture import save_notes, shift_fields
from shiftkit.shift.notes import Notes
from shiftkit.shift.packaging import is_old, line_slot, raw_lines
from shiftkit.shift.publishing import diff_of
from shiftkit.status.outline import HEADINGS, ROLES, Item, item_key
from shiftkit.store import packages
from shiftkit.workspace.transaction import Transaction, begin, write
from shiftkit.workspace.workspace import Workspace


class Tidy(NamedTuple):
    """`moved` has the texts of the items that left the file. `id` is None when none did, and in a dry run."""

    id: str | None
    package: str | None
    moved: tuple[str, ...]
    lines: tuple[str, ...]


def tidy(ws: Workspace, *, dry_run: bool) -> Tidy:
    nothing = Tidy(None, None, (), (ws.say("Nothing to tidy.", "没有需要整理的内容。"),))
    if not _finished(ws):
        return nothing
    if dry_run:
        tx = begin(ws)
        return _move(tx)._replace(id=None, package=None, lines=tuple(diff_of(tx).splitlines()))
    with write(ws) as tx:
        return _move(tx) if _finished(ws) else nothing


def _finished(ws: Workspace) -> list[Item]:
    """Ticked steps and pitfalls, and the progress and fact lines that are not of the latest working day."""
    status, book = ws.status, ws.book()
    first_contact = not book.lines

    def is_stale(item: Item) -> bool:
        slot = line_slot(item)
        if slot in book.packaged:
            return is_old(ws, item, book.packaged[slot][1])
        return item.role == "progress" and book.lines.get(slot, first_contact)

    # What is only read, such as a "Current status" paragraph, may be all that the file says of the present.
    lists = [section for section in status.sections("progress") if section.writable]
    old = [item for item in status.items("progress") if any(s.start <= item.start < s.end for s in lists)]
    old = [item for item in (*old, *status.items("facts")) if item.form == "bullet" and is_stale(item)]
    ticked = [item for item in status.items("next") if item.done] + [
        i for i in status.items("pitfalls") if is_past(ws, i)
    ]
    ticked = [item for item in ticked if item.form != "row"]
    return sorted((item for item in (*old, *ticked) if "[ ]" not in status.block(item)), key=lambda item: item.start)


def _move(tx: Transaction) -> Tidy:
    ws, say = tx.ws, tx.ws.file_language
    # Hand edits are booked first, so that a step ticked by hand is known to be closed.
    save_notes(tx, Notes(), kind="tidy")
    items = _finished(ws)
    slots = {line_slot(item) for item in items} | {f"done:{item_key(item.text)}" for item in items}
    summary = say(
        f"Moved {plural(len(items), 'item')} out of {ws.paths.status}", f"从 {ws.paths.status} 移出 {len(items)} 项"
    )
    record = tx.draft("tidy", "t", **shift_fields(ws), summary=summary, retired=sorted(slots & ws.book().lines.keys()))
    sections = [
        (say(*HEADINGS[role]), [line for item in items if item.role == role for line in raw_lines(ws, item)])
        for role in ROLES
    ]
    meta = {key: record[key] for key in ("id", "kind", "by", "at")}
    package = tx.package(record, packages.render(meta, summary, sections))
    tx.add(ws.trail, record)
    tx.status = tx.status.remove(items)
    line = ws.say(f"Moved {plural(len(items), 'item')} into {package}", f"已把 {len(items)} 项移入 {package}")
    return Tidy(record["id"], package, tuple(item.text for item in items), (line, *tx.remarks))
