"""The fingerprints of inputs and evidence, and where in git a step was taken."""

from collections.abc import Iterable

from shiftkit.base.errors import BadInput
from shiftkit.drift.changes import commit_of
from shiftkit.store import fingerprints
from shiftkit.store.fingerprints import Fingerprint
from shiftkit.store.records import Record, maps_of, text_of
from shiftkit.workspace.workspace import Workspace


def project_paths(ws: Workspace, typed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(fingerprints.project_path(ws.root, each, base=ws.caller.folder) for each in typed))


def refuse_own_files(ws: Workspace, specs: Iterable[str]) -> None:
    for spec in specs:
        if spec == "." or any(f"{name}/".startswith(f"{spec}/") for name in (ws.paths.status, ws.paths.trail)):
            raise BadInput(
                f"{spec} changes with every step of a handoff, so it cannot be fingerprinted; "
                "name the files or folders that matter (an offer can give it as --read-first)"
            )


def pin(ws: Workspace, specs: Iterable[str]) -> list[Record]:
    wanted = list(dict.fromkeys(specs))
    refuse_own_files(ws, wanted)
    return [fingerprints.take(ws.root, spec, ws.git).to_json() for spec in wanted]


def pinned(record: Record) -> list[Fingerprint]:
    return [Fingerprint.from_json(each) for each in maps_of(record, "artifacts")]


def differences(ws: Workspace, record: Record) -> list[str]:
    """A sentence for each of the record's artifacts that is not as it was."""
    found = ((each, fingerprints.difference(ws.root, each, ws.git)) for each in pinned(record))
    return [f"{each.path} {how}{'' if each.portable else ' (not portable)'}" for each, how in found if how]


def git_position(ws: Workspace) -> Record:
    return {"head": ws.tree.head, "branch": ws.tree.branch} if ws.tree else {}


def whereabouts(ws: Workspace, record: Record) -> str | None:
    """The working tree or branch where this step was taken; None when that is here."""
    branch, tree = text_of(record, "branch"), text_of(record, "tree")
    if sibling := next((each for each in ws.siblings if each.tree_tag == tree), None):
        return f"the worktree {sibling.root}" + (f" (branch {branch})" if branch else "")
    on_it, head = branch == ((ws.tree and ws.tree.branch) or ""), commit_of(record, "head")
    if on_it and tree == ws.tree_tag:
        return None
    if not on_it and head and ws.git.read("merge-base", "--is-ancestor", head, f"refs/heads/{branch}") is not None:
        return f"branch {branch}"
    place = (
        f"branch {branch}" if branch else f"commit {text_of(record, 'head')[:10]}" if "head" in record else "the files"
    )
    return place if tree == ws.tree_tag else f"{place} of {record['by']}'s clone"
