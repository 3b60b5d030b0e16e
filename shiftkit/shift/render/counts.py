"""What a capture or a shift saved, counted, and the notes that it ended, by name."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.phrases import labelled
from shiftkit.base.records import Record
from shiftkit.base.text import clip
from shiftkit.status.outline import UNVERIFIED
from shiftkit.workspace.folds.ledger import Edit, edits_in


class EndedNotes(NamedTuple):
    """The texts of the notes that a command ended."""

    closed: tuple[str, ...]
    dropped: tuple[str, ...]
    replaced: tuple[str, ...]

    @classmethod
    def by(cls, records: Iterable[Record]) -> "EndedNotes":
        edits = [edit for edit in edits_in(records) if edit.text and not edit.hand]
        return cls(
            tuple(edit.text for edit in edits if edit.op in ("close", "tick")),
            tuple(edit.text for edit in edits if edit.op == "drop" and not edit.replaced),
            tuple(edit.text for edit in edits if edit.replaced),
        )

    def lines(self, say: Language) -> list[str]:
        return [
            *(say("Closed: {text}", text=clip(text, 100)) for text in self.closed),
            *(say("Dropped: {text}", text=clip(text, 100)) for text in self.dropped),
            *(say("Replaced: {text}", text=clip(text, 100)) for text in self.replaced),
        ]


def capture_lines(records: Sequence[Record], say: Language) -> list[str]:
    if not records:
        return [say("Nothing new to save.")]
    edits = edits_in(records)
    # A step that was added only to be closed is no new step.
    last = {edit.label: edit.op for edit in edits}
    counts = count_edits([edit for edit in edits if edit.op != "add" or last[edit.label] not in ("close", "drop")], say)
    return [say.render(labelled(say("Saved {id}", id=records[0]["id"]), counts)), *EndedNotes.by(records).lines(say)]


def is_unverified(edit: Edit) -> bool:
    return (edit.role, edit.op) == ("progress", "add") and edit.text.startswith(UNVERIFIED)


def count_edits(edits: list[Edit], say: Language) -> str:
    def count(role: str, *ops: str) -> int:
        return sum(edit.role == role and edit.op in ops for edit in edits)

    unverified = sum(map(is_unverified, edits))
    parts = [
        (n := count("progress", "add") - unverified)
        and say.plural("{count} progress line", "{count} progress lines", n),
        unverified and say("{count} unverified", count=unverified),
        (n := count("next", "close")) and say("{count} closed", count=n),
        (n := count("next", "add", "first", "reopen")) and say.plural("{count} new step", "{count} new steps", n),
        (n := count("next", "take")) and say("{count} taken", count=n),
        (n := count("facts", "add")) and say.plural("{count} fact", "{count} facts", n),
        (n := count("pitfalls", "add")) and say.plural("{count} pitfall", "{count} pitfalls", n),
        (n := count("next", "tried")) and say.plural("{count} dead end", "{count} dead ends", n),
        (n := count("index", "add")) and say.plural("{count} file", "{count} files", n),
        (n := count("next", "drop") + count("pitfalls", "drop")) and say("{count} removed", count=n),
    ]
    return say(", ").join(part for part in parts if part)
