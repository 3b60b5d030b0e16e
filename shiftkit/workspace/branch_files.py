"""Where a write goes on a branch that keeps to its own files, and what it takes in of those that were merged."""

import re
from functools import lru_cache
from itertools import chain, count

from shiftkit.base import files
from shiftkit.base.records import heads, new_id, tag, text_of
from shiftkit.base.secrets import mask
from shiftkit.status.folding import without_stream
from shiftkit.status.paging import page_of
from shiftkit.status.syntax import GLANCE
from shiftkit.workspace.booking import bearing_of
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.journal import WritePlan
from shiftkit.workspace.pages import PACKAGES_FROM_PAGE, relinked
from shiftkit.workspace.paths import FACTS_SUFFIX, PAGE_SUFFIX, TRAIL_SUFFIX
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import branch_stream

_LONGEST_NAME = 60


def plan_on_branch(changes: Changes) -> tuple[WritePlan, str | None]:
    """The page takes the place of the status file, so the journal guards an edit of it in the same way."""
    state, before = changes.state, changes.before
    name, stem = own_files(before)
    trail, text = list(state.trail.added), None
    page = next((page for page in before.pages if page.name == name), None)
    stored = (before.stored.read(name) or files.TextFile("")).text
    # An earlier release kept the page beside the logs.
    earlier = [each.name for each in before.pages if each.name == stem + PAGE_SUFFIX]
    is_changed = state.status.text != before.or_template(before.status).text
    if is_changed or (not page and (trail or state.facts.added)):
        others = [each for each in before.pages if each.name not in (name, *earlier)]
        shared = before.or_template(before.stored.status_with(others))
        lines, bearing = page_of(shared, state.status, branch_stream(state), state.file_language)
        bearing = bearing._replace(drops=tuple(map(mask, bearing.drops)))
        text = files.newline_of(stored).join([*lines, ""])
        text = relinked(text, state.paths.link(state.paths.handoffs), PACKAGES_FROM_PAGE)
        # The pages are read in the order of these records, and this one now builds on all the others.
        last = heads(state.trail.of_kind("status"))
        if not page or bearing_of(page.record) != bearing or [text_of(each, "page") for each in last] != [name]:
            after = [record["id"] for record in last]
            trail.append(changes.draft("status", "u", page=name, **bearing._asdict(), after=after))
    logs = {stem + suffix: new for new, suffix in ((state.facts.added, FACTS_SUFFIX), (trail, TRAIL_SUFFIX)) if new}
    logs_gain = {log: list(new) for log, new in logs.items()}
    plan = WritePlan(list(changes.packages), logs_gain, name, stored, earlier if text else [])
    return plan, None if text == stored else text


def plan_catching_up(state: State) -> tuple[WritePlan, str] | None:
    """Book what was merged, on a branch. Two branches that book the same files write the same bytes."""
    branch, paths = branch_stream(state), state.paths
    if not branch or state.git.operation() or state.status.conflict_line:
        return None
    merged, both = _merged(state), (state.facts, state.trail)
    pages = [page for page in state.pages if page.name in merged]
    if not pages or any(log.damage for log in both) or state.stored.is_taken_in_elsewhere(pages):
        return None
    parts = {name: part for log in both for name, part in zip(log.unbooked_files, log.files.unbooked, strict=True)}
    due = {entry.record["id"] for name, part in parts.items() if name in merged for entry in part.entries}
    taken = [*(page.name for page in pages), *sorted(merged.intersection(parts))]
    logs = {log.name: new for log in both if (new := [each for each in log.unbooked() if each["id"] in due])}
    status = state.stored.status_with(pages)
    for stream in (each for each in status.streams if each.is_branch and each.name != branch):
        status = without_stream(status, stream.name, state.file_language)
    # Only the default branch can count what waits, and the old count may be false by now.
    status = status.without_lines((at, at + 1) for at, line in enumerate(status.lines) if GLANCE in line)
    return WritePlan([], logs, paths.status, state.stored_text, taken), status.text


def _merged(state: State) -> set[str]:
    return state.git.merged_files([f"{state.paths.streams}/", f"{state.paths.unbooked}/"])


@lru_cache(maxsize=1)
def own_files(state: State) -> tuple[str, str]:
    """The branch's page, and its logs less their endings. A change to one that was merged would conflict there."""
    branch, stream, merged = state.git.current_branch(), branch_stream(state), _merged(state)
    plain = re.sub(r"[^\w./-]+|--+", "-", branch or "detached").replace("/", "--")[:_LONGEST_NAME]
    # With no stream, the name is one that other clones have too.
    mark = "" if plain.replace("--", "/") == stream else f"-{tag(stream or state.tree_tag)[:4]}"
    start = f"{state.paths.streams}/{plain}{mark}"
    names = (start + turn + PAGE_SUFFIX for turn in chain([""], (f"+{number}" for number in count(2))))
    # The tag tells `fix/a` from `fix-a`, and the random end tells two clones' logs apart.
    words = re.sub(r"[\W_]+", "-", branch or "detached").strip("-")[:40] or "branch"
    stem = f"{state.paths.unbooked}/{words}-{tag(branch or state.tree_tag)[:3]}"
    found = (re.match(rf"{re.escape(stem)}[0-9a-z]{{5}}(?=\.)", name) for name in state.unbooked_files)
    own = (each[0] for each in found if each and not any(name.startswith(f"{each[0]}.") for name in merged))
    return next(name for name in names if name not in merged), next(own, stem + new_id("")[-5:])
