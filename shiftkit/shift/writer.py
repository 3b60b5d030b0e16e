"""How notes go into STATUS.md."""

import os
import re
import textwrap
from collections.abc import Sequence

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.text import clip, normalized, one_line
from shiftkit.drift.index import indexed_path
from shiftkit.facts import recording
from shiftkit.folds.shifts import SHIFT_KINDS, Edit, edits_of
from shiftkit.items import steps
from shiftkit.shift.notes import UNVERIFIED, Notes
from shiftkit.status.document import Document
from shiftkit.status.outline import Item, Role, item_key
from shiftkit.store.secrets import mask
from shiftkit.workspace.transaction import Transaction


class Writer:
    """Makes the changes that notes ask for, and lists them as edits. Making them twice changes nothing more."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self.edits: list[Edit] = []
        self.language = tx.ws.file_language

    def apply(self, notes: Notes) -> None:
        tx = self.tx
        if notes.goal and (old := tx.status.field("goal")) != one_line(notes.goal):
            # The old goal may be someone's own words, which no record has yet.
            self.edits += [Edit("drop", "goal", old)] if old else []
            tx.status = tx.status.with_field("goal", notes.goal, self.language)
        for fragment in notes.drop:
            self._drop(fragment)
        # Steps that exist are closed first, so that a fragment never lands on a step from this very call.
        later = [fragment for fragment in notes.close if not self._close(fragment, strict=False)]
        self.add("next", notes.next_first, first=True)
        self.add("next", notes.next)
        self._remark_on_owners([*notes.next_first, *notes.next])
        for fragment in later:
            self._close(fragment, strict=True)
        for fragment in notes.take:
            self._take(fragment)
        self._clear_verified(notes.done)
        self.add("progress", [*notes.done, *(self.language(*UNVERIFIED) + text for text in notes.unverified)])
        self.add("pitfalls", notes.pitfalls)
        self._add_facts(notes.facts)
        for text in notes.tried:
            self._add_tried(text)
        for spec in notes.files:
            self._add_file(spec)

    def add(self, role: Role, texts: Sequence[str], *, first: bool = False) -> None:
        tx, new, moved = self.tx, [], {}
        book = tx.ws.book() if texts else None
        for text in {_identity(role, text): one_line(text) for text in texts}.values():
            edit = Edit("first" if first else "add", role, text)
            twins = [item for item in tx.status.items(role) if _identity(role, item.text) == _identity(role, text)]
            twin = min(twins, key=lambda item: item.done, default=None)
            if twin is None:
                new.append(text)
            elif first and twin.form == "bullet" and not twin.done:
                moved[text] = textwrap.dedent(
                    "\n".join(line.rstrip("\r\n") for line in tx.status.lines[twin.start : twin.end])
                )
                tx.status = tx.status.remove([twin])
                new.append(text)
            elif role == "next" and twin.done:
                tx.status = tx.status.untick(twin)
            elif book and edit.slot not in book.packaged and not (role == "next" and edit.item in book.closed):
                if twin.text != text:
                    tx.remarks.append(tx.ws.say("Already there as: ", "已有同样的一项：") + clip(twin.text, 80))
                continue
            self.edits.append(edit)
        tx.status = tx.status.add(role, new, self.language, first=first)
        for text, block in moved.items():
            # A step that moves keeps its own words, comments and notes.
            item = next(item for item in tx.status.items(role) if item.text == text)
            line = tx.status.lines[item.start]
            indent = line[: len(line) - len(line.lstrip())]
            block = line.split()[0] + block[len(block.split()[0]) :]
            tx.status = tx.status.splice(item.start, item.end, textwrap.indent(block, indent).split("\n"))

    def _unverified(self) -> list[Item]:
        return [item for item in self.tx.status.items("progress") if item.text.startswith(UNVERIFIED)]

    def _clear_verified(self, done: Sequence[str]) -> None:
        claims = {item_key(label + text) for label in UNVERIFIED for text in done}
        for item in reversed([item for item in self._unverified() if item_key(item.text) in claims]):
            status = self.tx.status
            label = next(label for label in UNVERIFIED if item.text.startswith(label))
            if recording.is_annotated(status, item):
                self.tx.status = _rewritten(status, item.start, label, "")
            else:
                self.tx.status = status.remove([item])
            self.edits.append(Edit("drop", "progress", key=item_key(item.text)))

    def _remark_on_owners(self, texts: Sequence[str]) -> None:
        """`Reply to @octocat` reads as a step for octocat, which its writer may not have meant."""
        named = [one_line(text) for text in texts if "@" in text]
        for step in steps.open_steps(self.tx.ws).others if named else ():
            if step.text in named:
                self.tx.remarks.append(
                    self.tx.ws.say(
                        f"Only {step.owner} is offered {clip(step.text, 40)!r}. In backticks, an @word names no one.",
                        f"只有 {step.owner} 会看到步骤“{clip(step.text, 40)}”。放在反引号里的 @词 不算指派。",
                    )
                )

    def _match(self, fragment: str, items: Sequence[Item]) -> Item | None:
        wanted = normalized(fragment).replace("`", "")
        holding = [item for item in items if wanted in normalized(item.text).replace("`", "")]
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
        """False when nothing holds the fragment, unless `strict`."""
        tx, say = self.tx, self.tx.ws.say
        if step := self._match(fragment, tx.status.steps()):
            tx.status = tx.status.tick(step)
            self._clear_dead_ends(step)
            self.edits.append(Edit("close", "next", step.text))
            if boxes := len(_open_parts(tx.status, [step])):
                left = say(f"{boxes} unticked under it", f"其下还有 {boxes} 项未勾选")
                tx.remarks.append(say("Closed, with ", "已关闭，") + f"{left}: {clip(step.text, 60)}")
        elif part := self._match(fragment, _open_parts(tx.status, tx.status.steps())):
            tx.status = _rewritten(tx.status, part.start, "[ ]", "[x]")
        elif done := [
            item for item in tx.status.items("next") if item.done and normalized(fragment) in normalized(item.text)
        ]:
            tx.remarks.append(say("Already closed: ", "早已关闭：") + clip(done[0].text, 80))
        elif strict:
            raise self._no_match(fragment, "open step", tx.status.steps())
        else:
            return False
        return True

    def _clear_dead_ends(self, step: Item) -> None:
        """Only those that the trail holds go. What was typed by hand stays with its step."""
        status = self.tx.status
        edits = (edit for record in self.tx.ws.trail.of_kind(*SHIFT_KINDS) for edit in edits_of(record))
        written = {label + edit.text for edit in edits if edit.op == "tried" for label in steps.TRIED}
        ours = [
            text
            for text, (start, end) in zip(step.children, step.child_spans, strict=True)
            if text in written and end == start + 1 and "<!--" not in status.lines[start]
        ]
        if ours and (ticked := next((item for item in status.items("next") if item.start == step.start), None)):
            self.tx.status = status.remove_children(ticked, ours)

    def _drop(self, fragment: str) -> None:
        status = self.tx.status
        candidates = [*status.steps(), *status.items("pitfalls"), *status.items("index"), *self._unverified()]
        # Steps often name an indexed file, so the index is matched by whole paths only.
        item = self._match(fragment, [c for c in candidates if c.role != "index" or _is_entry_of(c, fragment)])
        if item is None:
            raise self._no_match(fragment, "open step, pitfall or index entry", candidates)
        self.tx.remarks.append(self.tx.ws.say("Dropped: ", "已删除：") + clip(item.text, 80))
        self.tx.status = status.remove([item])
        self.edits.append(
            Edit("drop", item.role, item.text, below=mask("".join(status.lines[item.text_end : item.end]).rstrip()))
        )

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
        tx, new, restated = self.tx, [], []
        for text in texts:
            same = recording.already_recorded(tx.ws, text)
            if same is None:
                new.append(recording.book_fact(tx, text))
                recording.remark_on_repeat(tx, new[-1])
            elif recording.adds_to(tx.ws, same, {"assumption": False}):
                restated.append(recording.book_correction(tx, [same], text, {}))
                recording.replace_lines(tx, [same.record], restated[-1])
        recording.show_facts(tx, new)
        self.edits += [Edit("add", "facts", key=record["id"]) for record in (*restated, *new)]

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
            if any(edit.op == "close" for edit in self.edits):
                where = clip(step.text, 50)
                tx.remarks.append(
                    tx.ws.say(f"The dead end went under the open step: {where}", f"走不通的路记在了待办步骤下：{where}")
                )
            self.edits.append(Edit("tried", "next", one_line(text), item_key(step.text)))

    def _add_file(self, spec: str) -> None:
        from shiftkit.store.fingerprints import project_path

        tx, ws = self.tx, self.tx.ws
        # A drive's or a URL's colon does not start the note.
        found = re.fullmatch(r"((?:[A-Za-z]:[\\/]|\w+://[^/\s]*)?[^:：]*)[:：]?(.*)", one_line(spec))
        path, note = (found[1].strip(), found[2].strip()) if found else (spec, "")
        if "://" not in path:
            path = project_path(ws.root, path, base=ws.caller.folder)
            if os.path.isabs(path):
                tx.remarks.append(
                    ws.say(
                        f"{path} is outside the project: no other clone has it.", f"{path} 在项目之外，其他克隆里没有。"
                    )
                )
            elif not os.path.lexists(ws.root / path):
                tx.remarks.append(ws.say(f"{path} is indexed, but does not exist.", f"{path} 已加入索引，但并不存在。"))
        text = f"`{path}`: {note}" if note else f"`{path}`"
        old = next((item for item in tx.status.items("index") if indexed_path(item.text) == path), None)
        if old is None:
            self.add("index", [text])
        elif note and old.text != text:
            self._replace_entry(old, text)

    def _replace_entry(self, old: Item, text: str) -> None:
        tx = self.tx
        if tx.ws.book().lines.get(Edit("add", "index", old.text).slot, True) or recording.is_annotated(tx.status, old):
            # The entry is someone's own, so the new note goes beside it.
            self.add("index", [text])
            return
        tx.status = tx.status.retext(old, text)
        tx.remarks.append(tx.ws.say("Replaced: ", "已替换：") + clip(old.text, 80))
        self.edits += [Edit("drop", "index", old.text), Edit("add", "index", text)]


def _open_parts(status: Document, parents: Sequence[Item]) -> list[Item]:
    """The unticked boxes directly under these steps."""
    return [
        Item("next", text, start, end, done=False)
        for parent in parents
        for text, (start, end) in zip(parent.children, parent.child_spans, strict=True)
        if re.match(r"\s*\S+\s+\[ \]", status.lines[start])
    ]


def _rewritten(status: Document, line: int, old: str, new: str) -> Document:
    return status.splice(line, line + 1, [status.lines[line].rstrip("\r\n").replace(old, new, 1)])


def _is_entry_of(entry: Item, fragment: str) -> bool:
    return fragment.replace("`", "") in (
        indexed_path(entry.text),
        f"{indexed_path(entry.text)}:",
        entry.text.replace("`", ""),
    )


def _identity(role: Role, text: str) -> str:
    """A step is the same step however it is spelt; elsewhere `-f` is not `-F`."""
    return item_key(text) if role == "next" else " ".join(one_line(text).split())


def _listed(items: Sequence[Item]) -> str:
    shown = " | ".join(clip(item.text, 60) for item in items[:5])
    return shown + (f" | and {len(items) - 5} more" if len(items) > 5 else "")
