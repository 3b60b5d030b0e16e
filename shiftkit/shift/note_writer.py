"""How notes go into STATUS.md."""

import os
import re
import textwrap
from collections.abc import Sequence

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.base.messages import msg
from shiftkit.base.records import Record
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, one_line
from shiftkit.evidence.drift.index import indexed_path
from shiftkit.evidence.ties import given
from shiftkit.notes import steps
from shiftkit.notes.conditions import TRIED, probes_of
from shiftkit.notes.facts import marks, recording
from shiftkit.notes.fragments import (
    GONE,
    closable,
    find,
    holds,
    match,
    no_match,
    open_parts,
    open_step,
    other_boxes,
    other_notes_in,
)
from shiftkit.notes.identity import Name, identify, name_of, new_name
from shiftkit.shift import keeping
from shiftkit.shift.notes import FactNote, Notes
from shiftkit.shift.step_remarks import remarks_on_steps
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS, UNVERIFIED, FieldName, Item, Role, item_key, spelling_key
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.folds.ledger import Edit, edits_in
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.other_notes import notes_and_plan
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream, streams_in_reach


class NoteWriter:
    """Makes the changes that notes ask for, and lists them as edits. Making them twice changes nothing more."""

    def __init__(self, changes: Changes, shown: Sequence[str] = ()) -> None:
        self.changes = changes
        # Of the steps that name a probe, those that it has `shown` to be done are closed, and the others `unproven`.
        self.shown = shown
        self.unproven: list[str] = []
        self.closing: list[str] = []
        self.edits: list[Edit] = []
        self.kept: dict[str, Record] = {}
        self.remark = changes.remarks.append
        self.say = changes.state.say
        self.language = changes.state.file_language
        self.stream = current_stream(changes.state)

    @property
    def state(self) -> State:
        return self.changes.state

    def enter(self, edits: Sequence[Edit], adopted: Sequence[str] = ()) -> None:
        """List edits, and plan the ledger with them, so that the next note sees them."""
        self.edits += edits
        ledger = self.state.ledger.with_edits(edits, times.stamp(self.state.now), adopted)
        self.changes.state = self.state.planned(ledger=ledger)

    def apply(self, notes: Notes) -> None:
        changes = self.changes
        if notes.goal and (old := changes.status.field("goal", self.stream)) != one_line(notes.goal):
            # The old goal may be someone's own words, which no record has yet.
            self.enter([Edit("drop", "goal", mask(old), replaced=True)] if old else [])
            self.set_field("goal", notes.goal)
        done = [*notes.done, *self._keep(notes.keep)]
        self._bring_in([*notes.drop, *notes.close, *notes.take])
        for fragment in notes.drop:
            self._drop(fragment)
        # Steps that exist are closed first, so that a fragment never lands on a step from this very call.
        later = [fragment for fragment in notes.close if not self._close(fragment, strict=False)]
        self.add("next", notes.next_first, first=True)
        self.add("next", notes.next)
        changes.remarks += remarks_on_steps(self.state, [*notes.next_first, *notes.next])
        for fragment in later:
            self._close(fragment, strict=True)
        for fragment in notes.take:
            self._take(fragment)
        self._clear_verified(done)
        self.add("progress", [*done, *(self.language.pick(UNVERIFIED) + text for text in notes.unverified)])
        self.add("pitfalls", notes.pitfalls)
        self._add_facts(notes.facts)
        marks.remark_on_code(changes, [*notes.done, *map(_text_of, notes.facts)])
        for text in notes.tried:
            self._add_tried(text)
        for spec in notes.files:
            self._add_file(spec)

    def set_field(self, name: FieldName, value: str) -> None:
        self._begin_stream()
        self.changes.status = self.changes.status.with_field(name, value, self.language, self.stream)

    def _begin_stream(self) -> None:
        if self.stream:
            from shiftkit.notes.streams import begin_stream

            begin_stream(self.changes, self.stream)

    def _told_apart(self, texts: Sequence[str]) -> list[str]:
        """A step goes by its words, so one that another stream has too gets this stream's name."""
        reach = streams_in_reach(self.state)
        apart = {item_key(item.text) for item in self.changes.status.items("next") if item.stream not in reach}
        return [f"{text} ({self.stream or 'main'})" if item_key(text) in apart else text for text in texts]

    def add(self, role: Role, texts: Sequence[str], *, first: bool = False) -> None:
        changes, new, moved = self.changes, [], {}
        names = identify(self.state, role).names if texts else {}
        today = self.state.now.astimezone().date().isoformat()
        texts = self._told_apart(texts) if texts and role == "next" else texts
        texts = _dated(changes.status, texts, today) if texts and role == "progress" else texts
        for text in {_spelling(role, text): one_line(text) for text in texts}.values():
            twins = [item for item in changes.status.items(role) if _spelling(role, item.text) == _spelling(role, text)]
            twin = min(twins, key=lambda item: item.done, default=None)
            known = (name for item, name in names.items() if spelling_key(item.text) == spelling_key(text))
            name = next(known, None) or new_name(self.state.ledger, role, text)
            if twin is None:
                new.append(text)
            elif first and twin.form == "bullet" and not twin.done:
                moved[text] = textwrap.dedent("\n".join(changes.status.bare_lines(twin.start, twin.end)))
                changes.status = changes.status.remove([twin])
                new.append(text)
            elif twin.done and role == "next" and twin.stream != self.stream and twin.end == twin.start + 1:
                changes.status = changes.status.remove([twin])
                new.append(text)
            elif role == "next" and twin.done:
                changes.status = changes.status.untick(twin)
            elif not self._is_over(name):
                if twin.text != text:
                    self.remark(self.say("Already there as: {text}", text=clip(twin.text, 80)))
                continue
            self.enter([name.edit("first" if first else "add", text)])
        if new and role == "next":
            self._begin_stream()
        changes.status = changes.status.add(role, new, self.language, first=first, today=today, stream=self.stream)
        for text, block in moved.items():
            # A step that moves keeps its own words, comments and notes.
            item = next(item for item in changes.status.items(role) if item.text == text)
            line = changes.status.lines[item.start]
            indent = line[: len(line) - len(line.lstrip())]
            block = line.split()[0] + block[len(block.split()[0]) :]
            changes.status = changes.status.splice(item.start, item.end, textwrap.indent(block, indent).split("\n"))

    def _bring_in(self, fragments: Sequence[str]) -> None:
        """A step of notes that are only read is copied here, where it can be closed, dropped or taken."""
        for name, notes in notes_and_plan(self.state).items() if fragments else ():
            own = [item for item in self.changes.status.outline.items if item.role in ("next", "pitfalls")]
            known = steps.own_step_keys(self.state)
            theirs = [item for item in notes.items("next") if item_key(item.text) not in known]
            lesser = [item for item in closable(notes) if item_key(item.text) not in known]
            wanted = (each for each in fragments if any(holds(item.text, each) for item in lesser))
            found = (find(self.state, fragment, [*own, *theirs], lesser) for fragment in wanted)
            texts = [step.text for step in found if step and step in lesser]
            if texts := texts + [line.text for each in fragments if (line := self._chosen_line(each, notes))]:
                self.add("next", texts)
                self.remark(self.say("Copied from {file}, which stays as it is.", file=name))

    def _chosen_line(self, fragment: str, notes: Document) -> Item | None:
        """A line that is no step is meant only when the words fit no step, in any file, and none that has left."""
        files = (self.changes.status, *notes_and_plan(self.state).values())
        steps = (item for each in files for item in (*each.items("next"), *closable(each)))
        if any(holds(step.text, fragment) for step in steps) or find(self.state, fragment, ()):
            return None
        if notes is not files[0] and any(holds(line.text, fragment) for line in other_notes_in(files[0])):
            return None
        return match(fragment, other_notes_in(notes))

    def _is_over(self, name: Name) -> bool:
        """Whether a line that stands in the file was packaged or closed, so that saying it again is news."""
        ledger = self.state.ledger
        entry = ledger.entries.get(name.label)
        return bool(entry and entry.packaged) or (name.role == "next" and name.key in ledger.closed)

    def _unverified(self) -> list[Item]:
        return [item for item in self.changes.status.items("progress") if item.text.startswith(UNVERIFIED)]

    def _keep(self, fragments: Sequence[str]) -> list[str]:
        """Returns what was unverified, and now counts as done."""
        if not fragments:
            return []
        self.kept, verified = keeping.keep(self.changes, fragments, self._unverified())
        return [item.text[len(label) :] for item in verified for label in UNVERIFIED if item.text.startswith(label)]

    def _clear_verified(self, done: Sequence[str]) -> None:
        claims = {item_key(label + text) for label in UNVERIFIED for text in done}
        for item in reversed([item for item in self._unverified() if item_key(item.text) in claims]):
            self.enter([name_of(self.state, item).edit("drop", item.text)._replace(replaced=True)])
            status = self.changes.status
            label = next(label for label in UNVERIFIED if item.text.startswith(label))
            if recording.is_annotated(status, item):
                self.changes.status = _rewritten(status, item.start, label, "")
            else:
                self.changes.status = status.remove([item])

    def _close(self, fragment: str, *, strict: bool) -> bool:
        """Unless `strict`, False for a fragment that may yet mean a step which this call adds."""
        changes, status = self.changes, self.changes.status
        parts = open_parts(status)
        item = find(self.state, fragment, [*status.items("next"), *other_boxes(status)], parts)
        if not strict and item not in status.items("next") and all(not item or item.start != p.start for p in parts):
            return False
        if (item := item or self._chosen_line(fragment, status)) is None:
            raise no_match(self.state, fragment, status.steps())
        self.closing.append(item.text)
        if item.done:
            self.remark(self.say("Already closed: {step}", step=clip(item.text, 80)))
            return True
        if probes_of(item.text, self.changes.state.settings) and item.text not in self.shown:
            self.unproven.append(item.text)
            return True
        is_step = item in status.steps()
        edit = name_of(self.state, item).edit("close", item.text) if is_step else Edit("tick", "next", mask(item.text))
        self.enter([edit])
        changes.status = status.tick(item)
        self._clear_dead_ends(item)
        if boxes := sum("[ ]" in status.lines[start] for start, _ in item.child_spans):
            self.remark(self.say("{count} unticked under it: {step}", count=boxes, step=clip(item.text, 60)))
        return True

    def _clear_dead_ends(self, step: Item) -> None:
        """Only those that the trail holds go. What was typed by hand stays with its step."""
        if not step.children:
            return
        status = self.changes.status
        edits = edits_in(self.state.trail.of_kind(*SHIFT_KINDS))
        written = {label + edit.text for edit in edits if edit.op == "tried" for label in TRIED}
        ours = [
            text
            for text, (start, end) in zip(step.children, step.child_spans, strict=True)
            if text in written and end == start + 1 and "<!--" not in status.lines[start]
        ]
        if ours and (ticked := next((item for item in status.items("next") if item.start == step.start), None)):
            self.changes.status = status.remove_children(ticked, ours)

    def _drop(self, fragment: str) -> None:
        status = self.changes.status
        candidates = [*status.steps(), *status.items("pitfalls"), *status.items("index"), *self._unverified()]
        # Steps often name an indexed file, so the index is matched by whole paths only.
        entries = [each for each in status.items("index") if _is_entry_of(each, fragment)]
        rivals = [*status.items("next"), *status.items("pitfalls"), *entries, *self._unverified()]
        item = find(self.state, fragment, rivals, gone=("next", "pitfalls", "progress", "index"))
        if item is None:
            raise no_match(self.state, fragment, candidates, of_any_kind=True)
        if item.start == GONE or (item.done and item.role == "next"):
            self.remark(self.say("Already closed or dropped: {text}", text=clip(item.text, 80)))
            return
        below = "".join(status.lines[item.text_end : item.end]).rstrip()
        self.enter([name_of(self.state, item).edit("drop", item.text, below=below)])
        self.changes.status = status.remove([item])

    def _take(self, fragment: str) -> None:
        if line := self._chosen_line(fragment, self.changes.status):
            self.add("next", [line.text])
        state = self.state
        item = open_step(state, fragment)
        state.require_sound_trail(msg("a claim"))
        others = steps.open_steps(state, everywhere=True).others
        if other := next((step for step in others if step.line == item.start + 1), None):
            reason = msg(
                "{step!r} belongs to {owner}; `shiftkit open` offers another",
                step=clip(item.text, 60),
                owner=other.owner,
            )
            if other.branch:
                reason = msg(
                    "{step!r} belongs to {owner}, {where}; `shiftkit open` offers another",
                    step=clip(item.text, 60),
                    owner=other.owner,
                    where=steps.branch_label(other, state.say),
                )
            elif state.me.is_named(other.owner or ""):
                reason = msg(
                    "{step!r} belongs to another conversation of {owner}; `shiftkit open` offers another",
                    step=clip(item.text, 60),
                    owner=other.owner,
                )
            raise Refused(reason, code="taken")
        self.enter([name_of(state, item).edit("take", item.text)])

    def _add_facts(self, entries: Sequence[str | FactNote]) -> None:
        changes, new, restated = self.changes, [], []
        baselines = marks.fresh_baselines(self.state, list(map(_text_of, entries)))
        for entry, baseline in zip(entries, baselines, strict=True):
            text, fields = (entry, {"assumption": False}) if isinstance(entry, str) else self._with_grounds(entry)
            same = recording.already_recorded(self.state, text)
            if same is None:
                new.append(recording.record_fact(changes, text, baseline=baseline, **fields))
                recording.remark_on_repeat(changes, new[-1])
            elif recording.adds_to(self.state, same, fields):
                restated.append(recording.record_correction(changes, [same], text, fields))
                recording.replace_lines(changes, [same.record], restated[-1])
        recording.show_facts(changes, new)
        self.enter([Edit("add", "facts", key=record["id"]) for record in (*restated, *new)])

    def _with_grounds(self, entry: FactNote) -> tuple[str, Record]:
        ties = given.as_fields(self.state, entry["evidence"], entry["watch"])
        return entry["text"], ties | {"assumption": entry["assumption"]}

    def _add_tried(self, text: str) -> None:
        """A dead end goes under a step that this call closes or takes, or the one in hand, or among the pitfalls."""
        changes, note = self.changes, self.language.pick(TRIED) + one_line(text)
        named = self.closing or [edit.text for edit in self.edits if edit.op == "take"]
        in_hand = steps.step_in_hand(self.state, self.edits)
        meant = in_hand if in_hand in named or not named else named[0]
        listed = sorted(changes.status.items("next"), key=lambda item: item.done)
        step = next((item for item in listed if item.text == meant and item.form != "row"), None)
        if step is None:
            self.add("pitfalls", [note])
        elif note not in step.children:
            self.enter([Edit("tried", "next", one_line(text), name_of(self.state, step).key)])
            changes.status = changes.status.add_child(step, note)

    def _add_file(self, spec: str) -> None:
        changes, state = self.changes, self.state
        # A drive's or a URL's colon does not start the note.
        found = re.fullmatch(r"((?:[A-Za-z]:[\\/]|\w+://[^/\s]*)?[^:：]*)[:：]?(.*)", one_line(spec))
        path, note = (found[1].strip(), found[2].strip()) if found else (spec, "")
        if "://" not in path:
            path = state.typed_path(path)
            if os.path.isabs(path):
                self.remark(self.say("{path} is outside the project: no other clone has it.", path=path))
            elif not os.path.lexists(state.root / path):
                self.remark(self.say("{path} is indexed, but does not exist.", path=path))
        text = f"`{path}`: {note}" if note else f"`{path}`"
        old = next((item for item in changes.status.items("index") if indexed_path(item.text) == path), None)
        if old is None:
            self.add("index", [text])
        elif note and old.text != text:
            self._replace_entry(old, text)

    def _replace_entry(self, old: Item, text: str) -> None:
        changes = self.changes
        name = name_of(self.state, old)
        if not self.state.ledger.is_ours(name.label) or recording.is_annotated(changes.status, old):
            # The entry is someone's own, so the new note goes beside it.
            self.add("index", [text])
            return
        changes.status = changes.status.retext(old, text)
        self.enter([name.edit("drop", old.text)._replace(replaced=True)])
        self.enter([new_name(self.state.ledger, "index", text).edit("add", text)])


def _dated(status: Document, progress: Sequence[str], today: str) -> Sequence[str]:
    """Under a heading that has another day's date, a line gives its own. An unverified one is found by its words."""
    section = status.section("progress", today)
    if section is None or section.heading in HEADINGS["progress"]:
        return progress
    from shiftkit.status.headings import date_in

    is_of_today = date_in(section.heading) in ((), date_in(today))
    return [text if is_of_today or text.startswith(UNVERIFIED) else f"{text} ({today})" for text in progress]


def _text_of(fact: str | FactNote) -> str:
    return fact if isinstance(fact, str) else fact["text"]


def _rewritten(status: Document, line: int, old: str, new: str) -> Document:
    return status.splice(line, line + 1, [status.lines[line].rstrip("\r\n").replace(old, new, 1)])


def _is_entry_of(entry: Item, fragment: str) -> bool:
    path = indexed_path(entry.text)
    return fragment.replace("`", "") in (path, f"{path}:", entry.text.replace("`", ""))


def _spelling(role: Role, text: str) -> str:
    """A step is the same step with other spacing or a done mark."""
    return spelling_key(text) if role == "next" else " ".join(one_line(text).split())
