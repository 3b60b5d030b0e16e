"""What is in the way of a write. `open` and `check` report the same findings that a write refuses with."""

import posixpath
from collections.abc import Iterable, Iterator

from shiftkit.base.errors import MachineError, Place, Refused
from shiftkit.base.findings import Finding, Listed, Urgency
from shiftkit.base.messages import msg
from shiftkit.base.records import FORMAT_VERSION
from shiftkit.base.text import shell_word
from shiftkit.workspace.state import State


def conflicts(state: State, unmerged: Iterable[str]) -> Iterator[Finding]:
    """`unmerged` is git's word: a missing merge driver leaves a conflict with no markers."""
    lines = {path: 1 for path in unmerged if state.paths.is_state(path)}
    marked = {state.paths.status: state.status.conflict_line} if state.status.conflict_line else {}
    marked |= {page.name: page.conflict_line for page in state.pages if page.conflict_line}
    for name, line in (marked | lines | marked).items():
        message = Listed(lambda names: msg("Merge conflict in {file}: run `shiftkit resolve`", file=names), name)
        yield Finding("conflict", Urgency.BLOCKED, message, Place(name, line), "shiftkit resolve")


def newer_logs(state: State) -> Iterator[Finding]:
    for log in (state.facts, state.trail):
        if log.version > FORMAT_VERSION:
            message = msg("{file} is from a newer shiftkit: upgrade before writing", file=log.name)
            yield Finding("newer", Urgency.BLOCKED, message, Place(log.name, 1))


def sparse_checkout(state: State) -> Iterator[Finding]:
    """A new file in place of one that is not checked out would wipe that one at the next commit."""
    paths = state.paths
    absent = [name for name in (paths.trail, paths.facts, paths.status) if not state.path(name).exists()]
    absent += [paths.unbooked] if paths.trail in absent else []
    if (hidden := state.git.left_out(absent)) and (here := state.git.location):
        wanted = (paths.handoffs if name.startswith(f"{paths.handoffs}/") else name for name in hidden)
        folders = (each if each == paths.handoffs else posixpath.dirname(each) or each for each in wanted)
        words = " ".join(shell_word(here.prefix + each) for each in dict.fromkeys(folders))
        mend = f"git{f' -C {shell_word(here.top)}' if here.prefix else ''} sparse-checkout add {words}"
        message = msg("The sparse checkout leaves out {file}: run `{command}`", file=hidden[0], command=mend)
        yield Finding("sparse", Urgency.BLOCKED, message, Place(hidden[0]), mend)


def refuse_emptied_status(state: State) -> None:
    """An editor may be about to write it, and the template must not take the place of the person's text."""
    if state.locked and state.status_file and not state.status_file.text and state.stored.had_status:
        reason = msg(
            "{file} had content and is now empty, so nothing was written.\n"
            "Save it again, restore it with `{command}`, or start afresh: delete it and run `shiftkit init`",
            file=state.paths.status,
            command=f"git restore -- {shell_word(state.paths.status)}",
        )
        raise MachineError(reason, code="status_empty")


def shared_state(state: State) -> Iterator[Finding]:
    if state.home != state.root:
        message = msg("The private state files of all worktrees are in {folder}", folder=state.home)
        yield Finding("private", Urgency.HINT, message, warning=True)


def unbooked_work(state: State) -> Iterator[Finding]:
    """Commands read merged branches' files at once. A person who reads the status file does not."""
    if (state.pages or state.trail.unbooked_files) and not state.keeps_to_own_files:
        stored = state.stored_text
        if state.status.text != stored:
            message = msg(
                "{file} is behind merged work: `shiftkit capture` brings it up to date", file=state.paths.status
            )
            yield Finding("behind", Urgency.HINT, message, Place(state.paths.status), "shiftkit capture", warning=True)


def missing_files(state: State) -> Iterator[Finding]:
    """The status file or the facts log, where the trail knows of lines that it should hold."""
    if hidden := list(sparse_checkout(state)):
        yield from hidden
        return
    ledger, facts = state.stored.ledger, state.facts
    is_missing = {
        state.paths.status: ledger.entries and state.status_file is None and not state.trail.unbooked_files,
        state.paths.facts: not (facts.data or facts.unbooked_files) and ledger.keys("facts"),
    }
    for name in filter(is_missing.get, is_missing):
        mend = f"git checkout -- {shell_word(name)}"
        message = msg("{file} is missing: `{command}`, or start anew with `shiftkit init`", file=name, command=mend)
        yield Finding("missing", Urgency.DAMAGE, message, Place(name, 1), mend)


def refuse(findings: Iterable[Finding]) -> None:
    for finding in findings:
        raise Refused(finding.message, code=finding.code)
