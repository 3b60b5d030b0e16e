"""Where a write goes on a branch that keeps to its own files."""

import re

from shiftkit.base import files
from shiftkit.base.records import heads, new_id, tag, text_of
from shiftkit.status.excerpt import excerpt
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.journal import Plan
from shiftkit.workspace.pages import HINT_START, PACKAGES_FROM_PAGE, relinked
from shiftkit.workspace.paths import FACTS_SUFFIX, PAGE_SUFFIX, TRAIL_SUFFIX
from shiftkit.workspace.state import State

_SUFFIXES = (PAGE_SUFFIX, FACTS_SUFFIX, TRAIL_SUFFIX)


def plan_on_branch(changes: Changes) -> tuple[Plan, str | None]:
    """The page takes the place of the status file, so the journal guards an edit of it in the same way."""
    state, before = changes.state, changes.before
    trail, stem = list(state.trail.added), _own_stem(before)
    name, text = stem + PAGE_SUFFIX, None
    page = next((page for page in before.pages if page.name == name), None)
    stored = page.file.text if page else ""
    if state.status.text != before.or_template(before.status).text:
        lines, was = excerpt(before.stored.status_without(name), state.status)
        hint = state.file_language(
            "What this branch changes in {file}. Edit it as you would that file.", file=state.paths.status
        )
        text = files.newline_of(stored).join([f"{HINT_START}{hint} -->", *lines, ""])
        text = relinked(text, state.paths.link(state.paths.handoffs), PACKAGES_FROM_PAGE)
        # The pages are read in the order of these records, and this one now builds on all the others.
        last = heads(state.trail.of_kind("status"))
        if not page or list(page.was.items()) != list(was.items()) or [text_of(r, "page") for r in last] != [name]:
            trail.append(changes.draft("status", "u", page=name, was=was, after=[record["id"] for record in last]))
    logs = {stem + suffix: new for new, suffix in ((state.facts.added, FACTS_SUFFIX), (trail, TRAIL_SUFFIX)) if new}
    plan = Plan(list(changes.packages), {log: list(new) for log, new in logs.items()}, name, stored, [])
    return plan, None if text == stored else text


def _own_stem(state: State) -> str:
    """The branch's files, less their endings. Once the default branch has had them, a change would conflict there."""
    branch = state.git.current_branch()
    words = re.sub(r"[\W_]+", "-", branch or "detached").strip("-")[:40] or "branch"
    # The tag tells `fix/a` from `fix-a`, and the random end tells two uses of one name apart.
    start = f"{state.paths.unbooked}/{words}-{tag(branch or state.tree_tag)[:3]}"
    found = (re.match(rf"{re.escape(start)}[0-9a-z]{{5}}(?=\.)", name) for name in state.unbooked_files)
    stems = sorted({stem[0] for stem in found if stem})
    merged = state.git.merged_files([stem + suffix for stem in stems for suffix in _SUFFIXES])
    own = (stem for stem in stems if merged.isdisjoint(stem + suffix for suffix in _SUFFIXES))
    return next(own, start + new_id("")[-5:])
