"""What an agent tells `capture` and `relay`, and how it goes into STATUS.md."""

import os
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from shiftkit.drift.index import indexed_path
from shiftkit.errors import BadInput, Refused
from shiftkit.facts import booking
from shiftkit.folds.shifts import Edit
from shiftkit.shift import steps
from shiftkit.status.outline import Item, Role, item_key
from shiftkit.store.secrets import refuse_credentials
from shiftkit.text import as_texts, clip, fold, one_line
from shiftkit.workspace.transaction import Transaction

UNVERIFIED = ("Unverified: ", "未验证：")


class NoteArguments(TypedDict, total=False):
    """The keyword arguments of `Project.capture` and `Project.relay`."""

    summary: str | None
    goal: str | None
    done: Sequence[str]
    next: Sequence[str]
    next_first: Sequence[str]
    close: Sequence[str]
    drop: Sequence[str]
    take: Sequence[str]
    facts: Sequence[str]
    pitfalls: Sequence[str]
    tried: Sequence[str]
    unverified: Sequence[str]
    files: Sequence[str]


class Notes(NamedTuple):
    summary: str = ""
    goal: str = ""
    done: tuple[str, ...] = ()
    next: tuple[str, ...] = ()
    next_first: tuple[str, ...] = ()
    close: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    take: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    pitfalls: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    unverified: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def checked_notes(given: NoteArguments) -> Notes:
    if unknown := given.keys() - set(Notes._fields):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    values = dict(given)
    lists = {name: as_texts(values.get(name)) for name in Notes._fields[2:]}  # type: ignore[arg-type]
    for name, texts in lists.items():
        if not all(map(one_line, texts)):
            raise BadInput(f"an entry under `{name}` is empty")
    notes = Notes(given.get("summary") or "", given.get("goal") or "", **lists)
    refuse_credentials(list(notes))
    return notes


class Writer:
    """Makes the changes that notes ask for, and lists them as edits. Making them twice changes nothing more."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self.edits: list[Edit] = []
        self.language = tx.ws.file_language

    def apply(self, notes: Notes) -> None:
        tx = self.tx
        if notes.goal and tx.status.field("goal") != one_line(notes.goal):
            tx.status = tx.status.with_field("goal", notes.goal, self.language)
        for fragment in notes.drop:
            self._drop(fragment)
        # Steps that exist are closed first, so that a fragment never lands on a step from this very call.
        later = [fragment for fragment in notes.close if not self._close(fragment, strict=False)]
        self.add("next", notes.next_first, first=True)
        self.add("next", notes.next)
        for fragment in later:
            self._close(fragment, strict=True)
        for fragment in notes.take:
            self._take(fragment)
        self.add("progress", [*notes.done, *(self.language(*UNVERIFIED) + text for text in notes.unverified)])
        self.add("pitfalls", notes.pitfalls)
        self._add_facts(notes.facts)
        for text in notes.tried:
            self._add_tried(text)
        for spec in notes.files:
            self._add_file(spec)

    def add(self, role: Role, texts: Sequence[str], *, first: bool = False) -> None:
        tx, new = self.tx, []
        book = tx.ws.book() if texts else None
        for key, text in {item_key(text): one_line(text) for text in texts}.items():
            edit = Edit("first" if first else "add", role, text)
            twins = [item for item in tx.status.items(role) if item_key(item.text) == key]
            twin = min(twins, key=lambda item: item.done, default=None)
            if twin is None:
                new.append(text)
            elif first and twin.form == "bullet" and not twin.children:
                tx.status = tx.status.remove([twin])
                new.append(text)
            elif role == "next" and twin.done:
                tx.status = tx.status.untick(twin)
            elif book and edit.slot not in book.packaged and not (role == "next" and key in book.closed):
                continue
            self.edits.append(edit)
        tx.status = tx.status.add(role, new, self.language, first=first)

    def _match(self, fragment: str, items: Sequence[Item]) -> Item | None:
        wanted = fold(fragment).replace("`", "")
        holding = [item for item in items if wanted in fold(item.text).replace("`", "")]
        matches = [item for item in holding if item_key(item.text) == item_key(fragment)][:1] or holding
        if len(matches) > 1:
            raise BadInput(
                f"{clip(fragment, 40)!r} fits {len(matches)} items; give more of the text:\n{_listed(matches)}",
                code="ambiguous",
            )
        return matches[0] if matches else None

    def _no_match(self, fragment: str, what: str, items: Sequence[Item]) -> BadInput:
        listing = f"; there is:\n{_listed(items)}" if items else ""
        return BadInput(
            f"no {what} in {self.tx.ws.paths.status} holds {clip(fragment, 40)!r}{listing}", code="no_match"
        )

    def _close(self, fragment: str, *, strict: bool) -> bool:
        tx = self.tx
        step = self._match(fragment, tx.status.steps())
        if step is None:
            if any(fold(fragment) in fold(item.text) for item in tx.status.items("next") if item.done):
                return True
            if strict:
                raise self._no_match(fragment, "open step", tx.status.steps())
            return False
        tx.status = tx.status.tick(step)
        ticked = next((item for item in tx.status.items("next") if item.start == step.start), None)
        if ticked and (dead_ends := [text for text in ticked.children if text.startswith(steps.TRIED)]):
            tx.status = tx.status.remove_children(ticked, dead_ends)
        self.edits.append(Edit("close", "next", step.text))
        return True

    def _drop(self, fragment: str) -> None:
        status = self.tx.status
        candidates = [*status.steps(), *status.items("pitfalls")]
        item = self._match(fragment, candidates) or self._match(fragment, status.items("index"))
        if item is None:
            raise self._no_match(fragment, "open step, pitfall or index entry", candidates)
        self.tx.status = status.remove([item])
        self.edits.append(Edit("drop", item.role, item.text))

    def _take(self, fragment: str) -> None:
        ws = self.tx.ws
        item = self._match(fragment, ws.status.steps())
        if item is None:
            raise self._no_match(fragment, "open step", ws.status.steps())
        ws.require_sound_trail("a claim")
        if other := next((step for step in steps.open_steps(ws).others if step.line == item.start + 1), None):
            raise Refused(
                f"{clip(item.text, 60)!r} belongs to {other.owner}; `shiftkit open` offers another", code="taken"
            )
        self.edits.append(Edit("take", "next", item.text))

    def _add_facts(self, texts: Sequence[str]) -> None:
        booked = []
        for text in texts:
            if not booking.already_recorded(self.tx.ws, text):
                booked.append(booking.book_fact(self.tx, text))
                booking.remark_on_repeat(self.tx, booked[-1])
        booking.show_facts(self.tx, booked)
        self.edits += [Edit("add", "facts", key=record["id"]) for record in booked]

    def _add_tried(self, text: str) -> None:
        """A dead end goes under the step in hand. With no step to hold it, it is kept as a pitfall."""
        tx, note = self.tx, self.language(*steps.TRIED) + one_line(text)
        taken = [edit.text for edit in self.edits if edit.op == "take"]
        in_hand = [*taken, *(step.text for step in steps.open_steps(tx.ws).mine)][:1]
        step = next((item for item in tx.status.steps() if [item.text] == in_hand and item.form != "row"), None)
        if step is None:
            self.add("pitfalls", [note])
        elif note not in step.children:
            tx.status = tx.status.add_child(step, note)
            self.edits.append(Edit("tried", "next", one_line(text), item_key(step.text)))

    def _add_file(self, spec: str) -> None:
        from shiftkit.store.fingerprints import project_path

        tx, ws = self.tx, self.tx.ws
        drive, rest = os.path.splitdrive(one_line(spec))
        cut = min((rest.index(mark) for mark in ":：" if mark in rest), default=len(rest))
        path, note = project_path(ws.root, drive + rest[:cut].strip(), base=ws.caller.folder), rest[cut + 1 :].strip()
        if not os.path.lexists(ws.root / path):
            tx.remarks.append(ws.say(f"{path} is indexed, but does not exist.", f"{path} 已加入索引，但并不存在。"))
        text = f"`{path}`: {note}" if note else f"`{path}`"
        old = next((item for item in tx.status.items("index") if indexed_path(item.text) == path), None)
        if old is None or (
            note and ws.book().lines.get(Edit("add", "index", old.text).slot, True) and old.text != text
        ):
            # An entry that predates shiftkit is someone's own, so the new note goes beside it.
            self.add("index", [text])
        elif note and old.text != text:
            tx.status = tx.status.retext(old, text)
            self.edits += [Edit("drop", "index", old.text), Edit("add", "index", text)]


def _listed(items: Sequence[Item]) -> str:
    shown = " | ".join(clip(item.text, 60) for item in items[:5])
    return shown + (f" | and {len(items) - 5} more" if len(items) > 5 else "")
