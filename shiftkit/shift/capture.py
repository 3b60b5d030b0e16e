"""`capture`: save as the work goes."""

from typing import NamedTuple

from shiftkit.base.errors import Refused
from shiftkit.base.messages import Language
from shiftkit.base.text import plural
from shiftkit.facts.typed import book_typed
from shiftkit.folds.shifts import SHIFT_KINDS, Edit, edits_of, unrelayed
from shiftkit.items.hand_edits import notice_edits
from shiftkit.shift.notes import UNVERIFIED, Notes
from shiftkit.shift.writer import Writer
from shiftkit.store.records import Record, digest, heads, new_id, text_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.identity import Party
from shiftkit.workspace.transaction import Transaction, write
from shiftkit.workspace.workspace import Workspace
from shiftkit.worktrees import sign_ins


class Capture(NamedTuple):
    """`id` is None when there was nothing to save. `facts` are the ids of those it booked."""

    id: str | None
    facts: tuple[str, ...]
    lines: tuple[str, ...]


def capture(ws: Workspace, notes: Notes, key: str | None) -> Capture:
    with write(ws, key=key, request=notes) as tx:
        record = tx.repeat or save_notes(tx, notes)
        if record and record in ws.trail.added:
            tx.keyed(record)
    sign_ins.note_capture(ws, record)
    say = ws.say
    if record is None:
        return Capture(None, (), (say("Nothing new to save.", "没有新内容要保存。"), *tx.remarks))
    counts = count_edits(edits_of(record), say)
    saved = say(f"Saved {record['id']}", f"已保存 {record['id']}") + (f": {counts}" if counts else "")
    return Capture(record["id"], booked_facts([record]), (saved, *tx.remarks))


def booked_facts(records: list[Record]) -> tuple[str, ...]:
    edits = (edit for record in records for edit in edits_of(record))
    return tuple(edit.key for edit in edits if (edit.op, edit.role) == ("add", "facts"))


def count_edits(edits: list[Edit], say: Language) -> str:
    def count(role: str, *ops: str) -> int:
        return sum(edit.role == role and edit.op in ops for edit in edits)

    unverified = sum((edit.role, edit.op) == ("progress", "add") and edit.text.startswith(UNVERIFIED) for edit in edits)
    done, closed, steps = (
        count("progress", "add") - unverified,
        count("next", "close"),
        count("next", "add", "first", "reopen"),
    )
    facts, pitfalls, files = count("facts", "add"), count("pitfalls", "add"), count("index", "add")
    tried, taken = count("next", "tried"), count("next", "take")
    dropped = count("next", "drop") + count("pitfalls", "drop")
    parts = [
        (done, say(plural(done, "progress line"), f"进展 {done}")),
        (unverified, say(f"{unverified} unverified", f"未验证 {unverified}")),
        (closed, say(f"{closed} closed", f"完成步骤 {closed}")),
        (steps, say(plural(steps, "new step"), f"新步骤 {steps}")),
        (taken, say(f"{taken} taken", f"认领 {taken}")),
        (facts, say(plural(facts, "fact"), f"事实 {facts}")),
        (pitfalls, say(plural(pitfalls, "pitfall"), f"环境坑 {pitfalls}")),
        (tried, say(plural(tried, "dead end"), f"走不通 {tried}")),
        (files, say(plural(files, "file"), f"文件 {files}")),
        (dropped, say(f"{dropped} removed", f"删除 {dropped}")),
    ]
    return say(", ", "，").join(text for number, text in parts if number)


def shift_fields(ws: Workspace) -> Record:
    """What places a new capture, relay or tidy in the trail: its shift, and the records it follows."""
    own = [r for r in unrelayed(ws.trail.records) if r["kind"] == "capture" and Party.of(r).same(ws.me)]
    shift = text_of(own[-1], "shift") if own else new_id("s")
    return {"shift": shift, "after": [record["id"] for record in heads(ws.trail.of_kind(*SHIFT_KINDS))]}


def save_notes(tx: Transaction, notes: Notes, *, kind: str = "capture") -> Record | None:
    """Record the hand edits and the notes. Returns the record that holds them: an earlier one, for a repeat."""
    ws = tx.ws
    if ws.missing_state() == ws.paths.status:
        name = ws.paths.status
        raise Refused(
            f"{name} is missing; `git checkout -- {name}`, or start anew with `shiftkit init`", code="missing"
        )
    book = ws.book()
    noticed = notice_edits(ws, book)
    edits = noticed.edits + book_typed(tx, book)
    for feature in ws.features():
        feature.on_capture(tx)
    if any(notes) and not edits and (earlier := _same_notes(ws, _request(ws, notes))):
        return earlier
    # The writer reads the book, which must already know of the hand edits.
    record = tx.draft(kind, "c", **shift_fields(ws), found=noticed.found, edits=[edit.to_json() for edit in edits])
    real = tx.state.trail
    tx.copy_in(trail=[record])
    writer = Writer(tx)
    writer.apply(notes)
    tx.state = tx.state.planned(trail=real)
    if not (edits or noticed.found or any(notes)):
        return None
    # A closed or dropped line is quoted from the file, where someone may have typed a credential.
    written = [e if mask(e.text) == e.text else e._replace(text=mask(e.text), key=e.item) for e in writer.edits]
    said = {
        "summary": notes.summary,
        "goal": notes.goal,
        "edits": [edit.to_json() for edit in edits + written],
        "notes": any(notes) and _request(ws, notes),
    }
    return tx.add(ws.trail, record | {key: value for key, value in said.items() if value})


def _request(ws: Workspace, notes: Notes) -> str:
    """The notes, with what a hand edit can change and the trail does not track: the goal and the order of steps."""
    return digest([notes, ws.status.field("goal"), [step.text for step in ws.status.steps()]], 8)


def _same_notes(ws: Workspace, asked: str) -> Record | None:
    """The caller's last capture, if it was given these very notes: a call that timed out is being made again."""
    own = [record for record in ws.trail.of_kind("capture") if Party.of(record).same_seat(ws.me)]
    if not own or own[-1].get("notes") != asked:
        return None
    recent = own[-1]["at"] >= sign_ins.still_running_since(ws)
    return own[-1] if recent or own[-1] in unrelayed(ws.trail.records) else None
