"""Getting a relay to other people: its diff, its commit, and how far it has come."""

from collections.abc import Iterator

from shiftkit.base import files
from shiftkit.base.errors import BadInput, MachineError, Refused, placed
from shiftkit.base.messages import joined, msg
from shiftkit.base.records import Record, text_of, to_line
from shiftkit.base.text import clip, columns, one_line, shell_word, some_of
from shiftkit.shift.checks.integrity import credential_in_status
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import plan_of
from shiftkit.workspace.logs.log_writer import HEADER
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import located

_SUBJECT_COLUMNS = 72
_MESSAGE_HINT = msg("If the message was refused, set `[relay] message` in shiftkit.toml.")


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
    """Commit the state files, and leave whatever else is staged as it is. A commit would lead a bisect astray."""
    state = state.reread()
    if state.tree is None or state.settings[schema.PRIVATE] or state.git.operation() == "bisect":
        return
    for reason, code in _objections(state, record):
        raise Refused(
            msg("relay {id} is saved, but not committed: {reason}", id=record["id"], reason=reason), code=code
        )
    if paths := _unsaved(state):
        try:
            state.git.commit_only(paths, _commit_message(state.settings[schema.RELAY_MESSAGE], record))
        except (MachineError, BadInput) as error:
            reason = msg(
                "relay {id} is saved, but not committed; mend this and relay again: {reason}",
                id=record["id"],
                reason=error.message,
            )
            if isinstance(error, MachineError):
                reason = joined("\n", [reason, _fate(state, committed=False) or _MESSAGE_HINT])
            raise type(error)(reason, code=error.code) from None


def _objections(state: State, record: Record) -> Iterator[tuple[str, str]]:
    for found in credential_in_status(Survey(state)):
        yield placed(found.place and located(state, found.place), found.message), found.code
    own = [state.paths.status, state.paths.facts, state.paths.trail, text_of(record, "package")]
    own += state.unbooked_files
    if ignored := sorted(state.git.ignored(state.stored_name(name) for name in own if state.path(name).is_file())):
        command = f"git check-ignore -v -- {shell_word(ignored[0])}"
        yield (
            msg("git ignores {files}; `{command}` shows the rule", files=some_of(ignored, 4), command=command),
            "ignored",
        )


def _commit_message(template: str, record: Record) -> str:
    """Only the summary is cut to fit the subject line: the rest may be what the repository's hooks look for."""
    summary = one_line(text_of(record, "summary")) or record["id"]
    subject, newline, body = template.partition("\n")
    known = {"agent": one_line(record["by"]), "id": record["id"]}
    room = max(20, _SUBJECT_COLUMNS - columns(subject.format(summary="", **known)))
    return subject.format(summary=clip(summary, room), **known) + newline + body.format(summary=summary, **known)


def is_committed(state: State, record: Record) -> bool:
    return (
        not state.settings[schema.PRIVATE] and state.git.is_tracked(text_of(record, "package")) and not _unsaved(state)
    )


def reach(state: State, committed: bool) -> str:
    """Why the relay reaches no one else yet; nothing once it is pushed."""
    say = state.say
    if cause := state.git.refusal():
        return say("Not committed: git cannot read this repository ({cause}).", cause=cause)
    if state.git.location is None:
        return say("Not in a git repository: this relay stays in this folder.")
    if state.settings[schema.PRIVATE]:
        return say("Private, not committed: this relay stays in this clone.")
    if fate := _fate(state, committed):
        return say.render(fate)
    if state.settings[schema.RELAY_ON_BRANCH] != "status" and not state.git.default_branch_name():
        return say(
            "No default branch is known, so this went to the shared files: set `default_branch` in shiftkit.toml."
        )
    if not committed or state.tree is None:
        return say(
            "Not committed yet, so it reaches no one else: commit and push it, or use `shiftkit relay --commit`."
        )
    if state.tree.upstream and not state.tree.ahead:
        return ""
    return say("Committed, but not pushed yet, so it reaches no other clone.")


def _fate(state: State, committed: bool) -> str:
    """What will become of a relay that was made on no branch, or in the middle of something."""
    operation = state.git.operation()
    if operation == "bisect":
        return msg(
            "Not committed during a bisect: run `git stash -u`, `git bisect reset` and `git stash pop`, then commit it."
        )
    if operation and committed:
        return msg(
            "Committed during `git {name}`: it stays if you finish, and `git {name} --abort` undoes it.", name=operation
        )
    if operation:
        return msg(
            "`git {name}` is under way: commit the state files with it; `git {name} --abort` can undo this relay.",
            name=operation,
        )
    if state.git.current_branch() or state.git.is_jujutsu():
        return ""
    if committed:
        return msg("Committed on no branch (detached HEAD), so a checkout leaves it behind: run `git switch -c NAME`.")
    return msg("Not committed, and on no branch (detached HEAD): run `git switch -c NAME`, then commit and push it.")
