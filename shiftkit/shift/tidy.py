"""`tidy`: move finished and old items out of STATUS.md, into a package."""

from typing import NamedTuple

from shiftkit.notes.hand_edits import is_past
from shiftkit.notes.streams import end_stream
from shiftkit.shift.capture import save_notes, shift_fields
from shiftkit.shift.notes import Notes
from shiftkit.shift.packaging import is_old, names_in, raw_lines
from shiftkit.shift.publishing import diff_of
from shiftkit.status.outline import HEADINGS, ROLES, Item
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import rehearse, write
from shiftkit.workspace.logs import packages
from shiftkit.workspace.state import State


class TidyResult(NamedTuple):
    """`moved` has the texts of the items that left the file. `id` is None when none did, and in a dry run."""

    id: str | None
    package: str | None
    moved: tuple[str, ...]
    lines: tuple[str, ...]


def tidy(state: State, *, dry_run: bool) -> TidyResult:
    nothing = TidyResult(None, None, (), (state.say("Nothing to tidy."),))
    if not (_finished(state) or state.status.streams):
        return nothing
    if dry_run:
        with rehearse(state) as changes:
            moved = _tidy(changes) or nothing
        return moved._replace(id=None, package=None, lines=tuple(diff_of(changes).splitlines()) or nothing.lines)
    with write(state) as changes:
        return _tidy(changes) or nothing


def _tidy(changes: Changes) -> TidyResult | None:
    for stream in changes.status.streams:
        if not stream.is_branch and not changes.status.steps(stream.name):
            end_stream(changes, stream.name)
            changes.remarks.append(
                changes.state.say("Stream {name} has no step left, and is closed.", name=stream.name)
            )
    if _finished(changes.state):
        return _move(changes)
    return TidyResult(None, None, (), tuple(changes.remarks)) if changes.remarks else None


def _finished(state: State) -> list[Item]:
    """Ticked steps and pitfalls, and the progress and fact lines that are not of the latest working day."""
    status, entries = state.status, state.ledger.entries
    names = names_in(state, "progress") | names_in(state, "facts")

    def is_stale(item: Item) -> bool:
        entry = entries.get(names[item].label)
        if entry and entry.packaged:
            return is_old(state, item, entry.packaged_at)
        # With no entry at all, the whole file is from before shiftkit.
        return item.role == "progress" and (entry.adopted if entry else not entries)

    # What is only read, such as a "Current status" paragraph, may be all that the file says of the present.
    lists = [section for section in status.sections("progress") if section.writable]
    old = [item for item in status.items("progress") if any(s.start <= item.start < s.end for s in lists)]
    old = [item for item in (*old, *status.items("facts")) if item.form == "bullet" and is_stale(item)]
    ticked = [item for item in status.items("next") if item.done] + [
        i for i in status.items("pitfalls") if is_past(state, i)
    ]
    ticked = [item for item in ticked if item.form != "row"]
    return sorted((item for item in (*old, *ticked) if "[ ]" not in status.block(item)), key=lambda item: item.start)


def _move(changes: Changes) -> TidyResult:
    # Hand edits are recorded first, so that a step ticked by hand is known to be closed.
    save_notes(changes, Notes(), kind="tidy")
    state, say = changes.state, changes.state.file_language
    items = _finished(state)
    names = {item: name for role in {item.role for item in items} for item, name in names_in(state, role).items()}
    labels = {label for item in items for label in (names[item].label, f"done:{names[item].key}")}
    summary = say.plural(
        "Moved {count} item out of {file}", "Moved {count} items out of {file}", len(items), file=state.paths.status
    )
    record = changes.draft(
        "tidy", "t", **shift_fields(state), summary=summary, retired=sorted(labels & state.ledger.entries.keys())
    )
    sections = [
        (say.pick(HEADINGS[role]), [line for item in items if item.role == role for line in raw_lines(state, item)])
        for role in ROLES
    ]
    meta = {key: record[key] for key in ("id", "kind", "by", "at")}
    package = changes.package(record, packages.render(meta, summary, sections))
    changes.add_to_trail(record)
    changes.status = changes.status.remove(items)
    line = state.say.plural(
        "Moved {count} item into {package}", "Moved {count} items into {package}", len(items), package=package
    )
    return TidyResult(record["id"], package, tuple(item.text for item in items), (line, *changes.remarks))
