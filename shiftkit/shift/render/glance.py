"""The line under the status file's title that counts what waits for the owner, and what needs checking."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from shiftkit.base.assets import template
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import Language
from shiftkit.notes.waiting import steps_for_owner
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS, UNVERIFIED
from shiftkit.status.syntax import GLANCE
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.folds.ledger import edits_in
from shiftkit.workspace.state import State

if TYPE_CHECKING:
    from shiftkit.shift.checks.survey import Survey

_LEAST_HEADINGS = 4
# How many notes the last review marked. A write goes by this, since no review may run under the lock.
_COUNTED = "glance.json"


class GlanceFeature(Feature):
    """Only the default branch writes the line, so that no other branch can conflict with it."""

    def after_write(self, changes: Changes) -> None:
        state, status = changes.state, changes.status
        if not _is_kept(state):
            return
        at, marked = _line_in(status), _counted(state)
        lines = _lines(state, marked or 0)
        if lines != ([] if at is None else status.bare_lines(at, at + 1)):
            if at is None:
                changes.status = status.splice(1, 1, ["", *lines])
            else:
                changes.status = status.splice(at, at + 1, lines) if lines else status.without_lines([(at, at + 1)])
        # A relay reviews the notes in any case, and recounts by itself.
        is_relay = any(record["kind"] == "relay" for record in state.trail.added)
        if not is_relay and (marked is None or (marked and not _only_adds(state))):
            changes.afterwards.append(partial(recount, changes.state))


def recount(state: State, survey: "Survey | None" = None) -> None:
    """Review the notes after a write. Only if their count has changed does the line take a write of its own."""
    from shiftkit.shift.checks.survey import Survey

    # The write before this one is done, and must not seem to have failed.
    with suppress(ShiftkitError):
        if not _is_kept(state):
            return
        found, shown = survey or Survey(state), _counted(state)
        marked = sum(marks[0].note.key not in found.notebook.facts for marks in found.marked.values())
        marked += sum(fact.state == "doubtful" for fact in found.facts)
        if marked != shown:
            state.local.save(_COUNTED, {"marked": marked})
        if marked != (shown or 0):
            with write(state):
                pass


def _counted(state: State) -> int | None:
    """None where the line was written in another clone."""
    marked = state.local.load(_COUNTED).get("marked")
    return marked if isinstance(marked, int) else None if _line_in(state.status) else 0


def _only_adds(state: State) -> bool:
    """Such a write settles no mark."""
    edits = edits_in(state.trail.added)
    are_new = all(record["kind"] == "fact" and "corrects" not in record for record in state.facts.added)
    return are_new and all(edit.op == "add" and not edit.hand for edit in edits)


def _line_in(status: Document) -> int | None:
    return next((number for number, line in enumerate(status.lines) if line.rstrip().endswith(GLANCE)), None)


def _is_kept(state: State) -> bool:
    status = state.status
    is_ours = _line_in(status) is not None or _was_created_by_us(status)
    return is_ours and not status.conflict_line and not (state.git.is_off_default_branch() or state.keeps_to_own_files)


def _was_created_by_us(status: Document) -> bool:
    """It has the template's title, and still its hint or its headings."""
    first = status.lines[0].lstrip("\ufeff") if status.lines else ""
    headings = [line[3:].strip() for line in status.lines if line.startswith("## ")]
    for language in Language:
        title, _, _, _, hint, *_ = template(language, "STATUS.md").splitlines()
        ours = [heading in map(language.pick, HEADINGS.values()) for heading in headings]
        if first.startswith("# ") and hint in status.text:
            return True
        if first.startswith(title.removesuffix("{name}")) and sum(ours) >= _LEAST_HEADINGS and any(ours[:2]):
            return True
    return False


def _lines(state: State, marked: int) -> list[str]:
    say = state.file_language
    waiting = len(steps_for_owner(state)) + sum(feature.for_owner(state) for feature in state.features())
    doubted = marked + sum(item.text.startswith(UNVERIFIED) for item in state.status.items("progress"))
    parts = [
        waiting and say.plural("{count} thing waits for you", "{count} things wait for you", waiting),
        doubted and say.plural("{count} note needs checking", "{count} notes need checking", doubted),
    ]
    counts = say(", ").join(part for part in parts if part)
    return [f"> **{counts}** (`shiftkit open --full`) {GLANCE}"] if counts else []
