"""The fingerprints of inputs and evidence, and where in git a move was made."""

from collections.abc import Iterable

from shiftkit.base.errors import BadInput
from shiftkit.base.git import fingerprints
from shiftkit.base.git.fingerprints import Fingerprint, is_within
from shiftkit.base.messages import joined, msg
from shiftkit.base.records import Record, text_of
from shiftkit.evidence.drift.changes import commit_of
from shiftkit.workspace.state import State


def project_paths(state: State, typed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(state.typed_path, typed)))


def refuse_own_files(state: State, specs: Iterable[str]) -> None:
    for spec in specs:
        if spec == "." or any(is_within(name, spec) for name in (state.paths.status, state.paths.trail)):
            reason = msg(
                "{spec} changes with every step of a handoff, so it cannot be fingerprinted; name the files or "
                "folders that matter (an offer can give it as --read-first)",
                spec=spec,
            )
            raise BadInput(reason)


def pin(state: State, specs: Iterable[str]) -> list[Record]:
    wanted = list(dict.fromkeys(specs))
    refuse_own_files(state, wanted)
    return [fingerprints.take(state.root, spec, state.git).to_json() for spec in wanted]


def pinned(record: Record | None) -> list[Fingerprint]:
    return fingerprints.listed_in(record, "artifacts")


def differences(state: State, artifacts: Iterable[Fingerprint]) -> list[str]:
    """A sentence for each one that is not as it was."""
    found: list[str] = []
    for each in artifacts:
        if how := fingerprints.difference(state.root, each, state.git):
            told = joined(" ", [each.path, how])
            found.append(told if each.portable else msg("{difference} (not portable)", difference=told))
    return found


def git_position(state: State) -> Record:
    return {"head": state.tree.head, "branch": state.tree.branch} if state.tree else {}


def whereabouts(state: State, record: Record) -> str | None:
    """The working tree or branch where this move was made; None when that is here."""
    branch, tree = text_of(record, "branch"), text_of(record, "tree")
    if sibling := next((each for each in state.other_trees if each.tree_tag == tree), None):
        if branch:
            return msg("the worktree {root} (branch {branch})", root=sibling.root, branch=branch)
        return msg("the worktree {root}", root=sibling.root)
    on_it, head = branch == ((state.tree and state.tree.branch) or ""), commit_of(record, "head")
    if on_it and tree == state.tree_tag:
        return None
    if not on_it and head and state.git.is_ancestor(head, f"refs/heads/{branch}"):
        return msg("branch {branch}", branch=branch)
    commit = text_of(record, "head")[:10]
    unnamed = msg("commit {commit}", commit=commit) if commit else msg("the files")
    place = msg("branch {branch}", branch=branch) if branch else unnamed
    return place if tree == state.tree_tag else msg("{place} of {by}'s clone", place=place, by=record["by"])
