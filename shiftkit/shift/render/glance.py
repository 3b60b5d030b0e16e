"""The line under the status file's title that counts what waits for the owner, and what needs checking."""

from typing import TYPE_CHECKING

from shiftkit.base.assets import template
from shiftkit.base.messages import Language
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS, UNVERIFIED
from shiftkit.status.syntax import GLANCE
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.state import State

if TYPE_CHECKING:
    from shiftkit.workspace.changes import Changes

_LEAST_HEADINGS = 4


class GlanceFeature(Feature):
    """Only the default branch writes the line, so that no other branch can conflict with it."""

    def after_write(self, changes: "Changes") -> None:
        state, status = changes.state, changes.status
        at = next((number for number, line in enumerate(status.lines) if line.rstrip().endswith(GLANCE)), None)
        if status.conflict_line or (at is None and not _was_created_by_us(status)):
            return
        if state.git.is_off_default_branch():
            return
        lines = _lines(state, is_shown=at is not None)
        present = [] if at is None else status.bare_lines(at, at + 1)
        if lines == present:
            return
        # Straight under the title, the line touches nothing that another branch may edit.
        changes.status = status.splice(1, 1, lines) if at is None else status.splice(at, at + 1, lines)


def _was_created_by_us(status: Document) -> bool:
    """It has the template's title, and still its hint or its headings."""
    first = status.lines[0].lstrip("\ufeff") if status.lines else ""
    headings = [line[3:].strip() for line in status.lines if line.startswith("## ")]
    for language in Language:
        title, _, hint, *_ = template(language, "STATUS.md").splitlines()
        ours = [heading in map(language.pick, HEADINGS.values()) for heading in headings]
        if first.startswith("# ") and hint in status.text:
            return True
        if first.startswith(title.removesuffix("{name}")) and sum(ours) >= _LEAST_HEADINGS and any(ours[:2]):
            return True
    return False


def _lines(state: State, *, is_shown: bool) -> list[str]:
    say, waiting, doubted = state.file_language, _waiting_for_owner(state), _to_check(state, is_shown=is_shown)
    parts = [
        waiting and say.plural("{count} thing waits for you", "{count} things wait for you", waiting),
        doubted and say.plural("{count} note needs checking", "{count} notes need checking", doubted),
    ]
    counts = say(", ").join(part for part in parts if part)
    return [f"> **{counts}** (`shiftkit open --full`) {GLANCE}"] if counts else []


def _waiting_for_owner(state: State) -> int:
    """A step that waits for a question is counted as that question."""
    from shiftkit.notes.waiting import Wait, wait_of, waits_for_owner

    steps = (item for item in state.status.steps() if "q-" not in item.text)
    count = sum(wait_of(state, item.text) == Wait(True) and waits_for_owner(item.text) for item in steps)
    return count + sum(feature.for_owner(state) for feature in state.features())


def _to_check(state: State, *, is_shown: bool) -> int:
    """Reviewing the notes against the code takes time, so only a relay or a write that may settle a mark does it."""
    from shiftkit.notes.facts.doubt import assess
    from shiftkit.workspace.folds.ledger import edits_of

    doubtful = sum(fact.state == "doubtful" for fact in assess(state, state.statements, marks=()))
    marked = state.cache.get("glance").get("marked") if is_shown else 0
    only_adds = all(edit.op == "add" and not edit.hand for record in state.trail.added for edit in edits_of(record))
    only_adds &= all(record["kind"] == "fact" and "corrects" not in record for record in state.facts.added)
    if marked is None or (marked and not only_adds) or any(record["kind"] == "relay" for record in state.trail.added):
        from shiftkit.shift.checks.survey import Survey

        found = Survey(state)
        notes = sum(marks[0].note.key not in found.notebook.facts for marks in found.marked.values())
        marked = notes + sum(fact.state == "doubtful" for fact in found.facts) - doubtful
        state.cache.put("glance", {"marked": marked})
    return doubtful + int(marked) + sum(item.text.startswith(UNVERIFIED) for item in state.status.items("progress"))
