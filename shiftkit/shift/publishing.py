"""Getting a relay to other people: its diff, its commit, and how far it has come."""

from shiftkit.base.errors import MachineError, Refused, placed
from shiftkit.base.messages import msg
from shiftkit.base.text import clip
from shiftkit.checks.integrity import credential_in_status
from shiftkit.checks.survey import Survey
from shiftkit.settings import schema
from shiftkit.store import files
from shiftkit.store.log_writer import HEADER
from shiftkit.store.records import Record, text_of, to_line
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import plan_of
from shiftkit.workspace.state import State


def diff_of(changes: Changes) -> str:
    """A unified diff of what a write would do."""
    import difflib

    def diff(name: str, before: list[str], after: list[str]) -> list[str]:
        return list(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="", n=1))

    plan, status = plan_of(changes)
    lines = [] if status is None else diff(plan.status, plan.before.splitlines(), status.splitlines())
    for name, records in plan.logs.items():
        header = [] if changes.state.path(name).exists() else HEADER.splitlines()
        lines += diff(name, [], header + [f"- {to_line(record)}" for record in records])
    for name, text in changes.packages.items():
        lines += diff(name, [], text.splitlines())
    for name, data in changes.state.rewritten.items():
        before, after = (files.decode(each or b"", name).text.splitlines() for each in (changes.originals[name], data))
        lines += diff(name, before, after)
    return "\n".join(lines)


def _unsaved(state: State) -> list[str]:
    return [path for path in (state.tree.changed if state.tree else ()) if state.paths.is_state(path)]


def commit_state(state: State, record: Record) -> None:
    """Commit the state files, and leave whatever else is staged as it is."""
    state = state.reread()
    if state.tree is None or state.settings[schema.PRIVATE]:
        return
    for found in credential_in_status(Survey(state)):
        reason = placed(found.place, found.message)
        raise Refused(
            msg("relay {id} is saved, but not committed: {reason}", id=record["id"], reason=reason), code=found.code
        )
    if paths := _unsaved(state):
        try:
            state.git.commit_only(
                paths, clip(f"Relay by {record['by']}: {text_of(record, 'summary') or record['id']}", 72)
            )
        except MachineError as error:
            reason = msg(
                "relay {id} is saved, but not committed; mend this and relay again: {reason}",
                id=record["id"],
                reason=error.message,
            )
            raise MachineError(reason, code="git") from None


def is_committed(state: State, record: Record) -> bool:
    return (
        not state.settings[schema.PRIVATE] and state.git.is_tracked(text_of(record, "package")) and not _unsaved(state)
    )


def reach(state: State, committed: bool) -> str:
    """Why the relay reaches no one else yet; nothing once it is pushed."""
    say = state.say
    if state.git.is_unreadable():
        return say("Not committed: git cannot read this repository; see `git status`.")
    if state.git.location is None:
        return say("Not in a git repository: this relay stays in this folder.")
    if state.settings[schema.PRIVATE]:
        return say("Private, not committed: this relay stays in this working tree.")
    if not committed or state.tree is None:
        return say(
            "Not committed yet, so it reaches no one else: commit and push it, or use `shiftkit relay --commit`."
        )
    if state.tree.upstream and not state.tree.ahead:
        return ""
    return say("Committed, but not pushed yet, so it reaches no other clone.")
