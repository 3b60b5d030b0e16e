"""Facts typed, edited or deleted under New facts."""

from typing import TYPE_CHECKING, NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.text import normalized
from shiftkit.facts import recording
from shiftkit.folds.facts import Statement
from shiftkit.folds.shifts import SHIFT_KINDS, Book, Edit, edits_of
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS, Item, Role
from shiftkit.store.records import Record, texts_of
from shiftkit.store.secrets import find_credential
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.workspace.transaction import Transaction


class Typed(NamedTuple):
    """A line whose words no record holds yet. `corrects` is the fact that it showed before it was edited."""

    item: Item
    words: str
    corrects: Statement | None = None


def under_own_heading(ws: Workspace, role: Role) -> list[Item]:
    """The bullets under shiftkit's heading for a role, or under one that the settings map to it."""
    names = {normalized(name) for name in (*HEADINGS[role], *(h for h, r in ws.outlines.headings.items() if r == role))}
    spans = [
        section for section in ws.status.sections(role) if any(name in normalized(section.heading) for name in names)
    ]
    bullets = (item for item in ws.status.items(role) if item.form == "bullet")
    return [item for item in bullets if any(span.start <= item.start < span.end for span in spans)]


def _shown(ws: Workspace) -> tuple[list[tuple[Item, str, str]], dict[str, Statement]]:
    """The lines that show a fact, with their words and its id. One that is struck through is as good as deleted."""
    lines = ((item, *recording.read_line(item)) for item in ws.status.items("facts"))
    shown = [(item, words, name) for item, words, name in lines if name and not recording.is_struck(words)]
    return shown, recording.statements(ws, needing=[name for _, _, name in shown])


def typed_lines(ws: Workspace) -> list[Typed]:
    """In the order of the file. Notes under other headings are not taken for confirmed facts."""
    shown, known = _shown(ws)
    differing = [
        (item, words, known[name])
        for item, words, name in shown
        if name in known and words and known[name].state != "redacted"
        if not recording.says_the_same(words, known[name].record)
    ]
    # An empty box is something to check, not something confirmed.
    own = [item for item in under_own_heading(ws, "facts") if "[ ]" not in ws.status.lines[item.start][:8]]
    lines = ((item, *recording.read_line(item)) for item in own)
    typed = [Typed(item, words) for item, words, name in lines if not name and not recording.is_struck(words)]
    intact = {name for item, _, name in shown if all(item is not other for other, _, _ in differing)}
    expected = _expected(ws, ws.book()) if differing else []
    for item, words, old in differing:
        if old.id not in intact and (old.id in expected or recording.nearly_repeated(words, [old])):
            typed.append(Typed(item, words, old))
        elif item in own:
            # The fact's own line is elsewhere, or long retired: this one only cites it.
            typed.append(Typed(item, item.text))
    return sorted(typed, key=lambda each: each.item.start)


def book_typed(tx: "Transaction", book: Book) -> list[Edit]:
    """Book what was typed, drop the lines of facts that ended elsewhere, and point out deleted ones."""
    ws = tx.ws
    deleted = _deleted(ws, book)
    booked = [(typed, _book_line(tx, typed)) for typed in typed_lines(ws)]
    visible = {name for _, _, name in _shown(ws)[0]}
    for typed, record in reversed(booked):
        # A branch that keeps to its own files sees the typed line and, folded in, the booked one.
        twice = record["id"] in visible and not typed.item.children
        tx.status = tx.status.remove([typed.item]) if twice else _with_id(tx.status, typed, record["id"])
    shown, known = _shown(ws)
    recording.replace_lines(tx, [known[n].record for _, _, n in shown if n in known and known[n].state != "current"])
    for name in deleted:
        command = f'`shiftkit fact retract {name} --why "..."`'
        tx.remarks.append(
            ws.say(
                f"A deleted line's fact still stands. If it is wrong: {command}",
                f"删掉的那条事实仍然有效。若不成立：{command}",
            )
        )
    present = dict.fromkeys(name for _, _, name in _shown(ws)[0])
    by_hand = {record["id"] for _, record in booked}
    gone = {slot.removeprefix("facts:") for slot in book.lines if slot.startswith("facts:")} - present.keys()
    return [
        *(
            Edit("add", "facts", key=name, hand=name in by_hand)
            for name in present
            if f"facts:{name}" not in book.lines
        ),
        *(Edit("drop", "facts", key=name, hand=name in deleted) for name in sorted({*gone, *deleted})),
    ]


def _with_id(status: Document, typed: Typed, fact_id: str) -> Document:
    """The line as it was typed, comments and wrapping too, with only its id added or changed."""
    start, end = typed.item.start, typed.item.text_end
    text = "\n".join(line.rstrip("\r\n") for line in status.lines[start:end])
    before, old, after = text.rpartition(typed.corrects.id) if typed.corrects else ("", "", "")
    return status.splice(start, end, (before + fact_id + after if old else f"{text.rstrip()} ({fact_id})").split("\n"))


def _book_line(tx: "Transaction", typed: Typed) -> Record:
    if kind := find_credential(typed.words):
        where = f"{tx.ws.paths.status}:{typed.item.start + 1}"
        raise BadInput(f"{where}: this fact holds {kind}; take it out and say where it is kept", code="credential")
    fields = recording.typed_fields(typed.words)
    same = recording.already_recorded(tx.ws, fields["text"])
    if old := typed.corrects:
        record = recording.book_correction(tx, [old], fields.pop("text"), fields)
        tx.remarks.append(
            tx.ws.say(f"Booked {record['id']} to correct {old.id}.", f"已用 {record['id']} 更正 {old.id}。")
        )
        return record
    if same:
        text = fields.pop("text")
        return (
            recording.book_correction(tx, [same], text, fields)
            if recording.adds_to(tx.ws, same, fields)
            else same.record
        )
    record = recording.book_fact(tx, **fields)
    recording.remark_on_repeat(tx, record)
    return record


def _expected(ws: Workspace, book: Book) -> list[str]:
    """The facts whose line was there at the last capture or relay, or was written here since."""
    shifts = ws.trail.of_kind(*SHIFT_KINDS)
    since = max((record["at"] for record in shifts), default="")
    latest = [record for record in shifts if record["at"] == since]
    handled = {edit.key for record in latest for edit in edits_of(record)}
    handled |= {slot.removeprefix("facts:") for record in latest for slot in texts_of(record, "retired")}
    fresh = [r["id"] for r in ws.facts.of_kind("fact") if r.get("tree") == ws.tree_tag and r["at"] >= since]
    lined = [slot.removeprefix("facts:") for slot in book.lines if slot.startswith("facts:")]
    return list(dict.fromkeys([*lined, *(name for name in fresh if name not in handled)]))


def _deleted(ws: Workspace, book: Book) -> list[str]:
    """Current facts whose line someone took out."""
    present = {name for _, _, name in _shown(ws)[0]}
    missing = [name for name in _expected(ws, book) if name not in present]
    known = recording.statements(ws, needing=missing) if missing else {}
    return [name for name in missing if name in known and known[name].state == "current"]
