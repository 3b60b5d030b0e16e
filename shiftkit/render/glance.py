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
        lines = _lines(state)
        present = [] if at is None else status.bare_lines(at, at + 1)
        if lines == present or not _is_on_default_branch(state):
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


def _is_on_default_branch(state: State) -> bool:
    default = state.git.default_branch()
    name = default and default.removeprefix("refs/heads/").removeprefix("refs/remotes/origin/")
    return name is None or name == state.git.current_branch()


def _lines(state: State) -> list[str]:
    say, waiting, doubted = state.file_language, _waiting_for_owner(state), _to_check(state)
    parts = [
        waiting and say.plural("{count} thing waits for you", "{count} things wait for you", waiting),
        doubted and say.plural("{count} note needs checking", "{count} notes need checking", doubted),
    ]
    counts = say(", ").join(part for part in parts if part)
    return [f"> **{counts}** (`shiftkit open --full`) {GLANCE}"] if counts else []


def _waiting_for_owner(state: State) -> int:
    """A step that waits for a question is counted as that question."""
    from shiftkit.items.waiting import is_waiting, waits_for_owner

    steps = (item for item in state.status.steps() if "q-" not in item.text)
    count = sum(is_waiting(state, item.text) and waits_for_owner(item.text) for item in steps)
    return count + sum(feature.for_owner(state) for feature in state.features())


def _to_check(state: State) -> int:
    from shiftkit.checks.survey import Survey

    found = Survey(state)
    doubtful = {fact.text for fact in found.facts if fact.state == "doubtful"}
    marked = sum(not any(text in each.text for text in doubtful) for each in found.stale)
    return len(doubtful) + marked + sum(item.text.startswith(UNVERIFIED) for item in state.status.items("progress"))
