"""Facts typed, edited or deleted under New facts."""

import re
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, texts_of
from shiftkit.base.secrets import find_credential
from shiftkit.base.text import normalized
from shiftkit.notes.facts import marks, recording
from shiftkit.status.diff import Diff, diff
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS, Item, Role
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.folds.facts import Statement
from shiftkit.workspace.folds.ledger import Edit, edits_in
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.state import State


class Typed(NamedTuple):
    """A line whose words no record holds yet. `corrects` is the fact that it showed before it was edited."""

    item: Item
    words: str
    corrects: Statement | None = None


def under_own_heading(state: State, role: Role) -> list[Item]:
    """The bullets under shiftkit's heading for a role, or under one that the settings map to it."""
    mapped = (heading for heading, its_role in state.outlines.headings.items() if its_role == role)
    names = {normalized(name) for name in (*HEADINGS[role], *mapped)}
    spans = [each for each in state.status.sections(role) if any(name in normalized(each.heading) for name in names)]
    bullets = (item for item in state.status.items(role) if item.form == "bullet")
    return [item for item in bullets if any(span.start <= item.start < span.end for span in spans)]


def _shown(state: State) -> list[tuple[Item, str, str]]:
    """The lines that show a fact, with their words and its id. One that is struck through shows it no more."""
    lines = recording.fact_lines(state.status.items("facts"))
    return [(item, words, name) for item, words, name in lines if name and not recording.is_struck(words)]


def typed_lines(state: State) -> list[Typed]:
    """In the order of the file. Notes under other headings are not taken for confirmed facts."""
    shown = _shown(state)
    known = recording.statements(state, needing=[name for _, _, name in shown])
    differing = [
        (item, words, known[name])
        for item, words, name in shown
        if name in known and words and known[name].state != "redacted"
        if not recording.says_the_same(words, known[name].record)
    ]
    # An empty box is something to check, not something confirmed.
    own = [item for item in under_own_heading(state, "facts") if "[ ]" not in state.status.lines[item.start][:8]]
    lines = recording.fact_lines(own)
    typed = [Typed(item, words) for item, words, name in lines if not name and not recording.is_struck(words)]
    if typed and (kept := recording.hand_kept(state))[0]:
        typed = [each for each in typed if not recording.cited_by_line(each.words, *kept)]
    intact = {name for item, _, name in shown if all(item is not other for other, _, _ in differing)}
    expected = _expected(state) if differing else []
    for item, words, old in differing:
        if old.id not in intact and (old.id in expected or recording.nearly_repeated(words, [old])):
            typed.append(Typed(item, words, old))
        elif item in own:
            # The fact's own line is elsewhere, or long retired: this one only cites it.
            typed.append(Typed(item, item.text))
    return sorted(typed, key=lambda each: each.item.start)


def record_typed(changes: Changes) -> list[Edit]:
    """Record what was typed or struck, drop the lines of facts that ended elsewhere, and point out deleted ones."""
    deleted, lined = _deleted(changes.state), changes.state.ledger.keys("facts")
    lines = typed_lines(changes.state)
    baselines = marks.typed_baselines(changes.state, [(typed.item, typed.words) for typed in lines])
    recorded = [(typed, _record_line(changes, typed, its)) for typed, its in zip(lines, baselines, strict=True)]
    marks.remark_on_code(changes, [typed.words for typed in lines])
    visible = {name for _, _, name in _shown(changes.state)} if recorded else set()
    for typed, record in reversed(recorded):
        # A branch that keeps to its own files sees the typed line and, from those files, the recorded one.
        twice = record["id"] in visible and not typed.item.children
        changes.status = changes.status.remove([typed.item]) if twice else _with_id(changes.status, typed, record["id"])
    shown = [name for _, _, name in _shown(changes.state)]
    known = recording.statements(changes.state, needing=shown)
    recording.replace_lines(changes, [known[n].record for n in shown if n in known and known[n].state != "current"])
    for name in (name for name in deleted if not _retract_if_struck(changes, name)):
        say, command = changes.state.say, f'shiftkit fact retract {name} --why "..."'
        changes.remarks.append(say("A deleted line's fact still stands. If it is wrong: `{command}`", command=command))
    found, by_hand = _against(lined, changes.state), {record["id"] for _, record in recorded}
    return [
        *(Edit("add", "facts", key=name, hand=name in by_hand) for name in found.added),
        *(Edit("drop", "facts", key=name, hand=name in deleted) for name in sorted({*found.removed, *deleted})),
    ]


def _retract_if_struck(changes: Changes, fact_id: str) -> bool:
    """The line stays as its owner left it."""
    state = changes.state
    if all(name != fact_id for _, _, name in recording.fact_lines(state.status.items("facts"))):
        return False
    why = state.file_language("struck through in {file}", file=state.paths.status)
    recording.add_record(changes, "retract", follows=[fact_id], of=[fact_id], why=why)
    changes.remarks.append(state.say("Retracted {id}, since its line is struck through.", id=fact_id))
    return True


def _against(ids: list[str], state: State) -> Diff[str, str]:
    """These facts against those that the file shows. A fact's line has the fact's id for its key."""
    return diff({name: name for name in ids}, {name: name for _, _, name in _shown(state)})


def _with_id(status: Document, typed: Typed, fact_id: str) -> Document:
    """The line as it was typed, comments and wrapping too, with only its id added or changed."""
    start, end = typed.item.start, typed.item.text_end
    text = "\n".join(line.rstrip("\r\n") for line in status.lines[start:end])
    before, old, after = text.rpartition(typed.corrects.id) if typed.corrects else ("", "", "")
    return status.splice(start, end, (before + fact_id + after if old else f"{text.rstrip()} ({fact_id})").split("\n"))


def _record_line(changes: Changes, typed: Typed, baseline: Record) -> Record:
    if kind := find_credential(typed.words):
        reason = msg("this fact holds {kind}; take it out and say where it is kept", kind=kind)
        raise BadInput(reason, code="credential", place=Place(changes.state.paths.status, typed.item.start + 1))
    assumed = re.match(r"(?i)(?:assumption|假设)\s*[:：]\s*(.+)", typed.words)
    text, fields = assumed[1] if assumed else typed.words, {"assumption": bool(assumed)}
    if old := typed.corrects:
        record = recording.record_correction(changes, [old], text, fields | {"baseline": baseline})
        changes.remarks.append(changes.state.say("Recorded {new} to correct {old}.", new=record["id"], old=old.id))
        return record
    if same := recording.already_recorded(changes.state, text):
        says_more = recording.adds_to(changes.state, same, fields)
        return recording.record_correction(changes, [same], text, fields) if says_more else same.record
    record = recording.record_fact(changes, text, assumption=bool(assumed), baseline=baseline)
    recording.remark_on_repeat(changes, record)
    return record


def _expected(state: State) -> list[str]:
    """The facts whose line was there at the last capture or relay, or was written here since."""
    shifts = state.trail.of_kind(*SHIFT_KINDS)
    since = max((record["at"] for record in shifts), default="")
    latest = [record for record in shifts if record["at"] == since]
    handled = {edit.key for edit in edits_in(latest)}
    handled |= {key.removeprefix("facts:") for record in latest for key in texts_of(record, "retired")}
    fresh = [r["id"] for r in state.facts.of_kind("fact") if r.get("tree") == state.tree_tag and r["at"] >= since]
    return list(dict.fromkeys([*state.ledger.keys("facts"), *(name for name in fresh if name not in handled)]))


def _deleted(state: State) -> list[str]:
    """Current facts whose line someone took out."""
    missing = _against(_expected(state), state).removed
    known = recording.statements(state, needing=missing)
    return [name for name in missing if name in known and known[name].state == "current"]
