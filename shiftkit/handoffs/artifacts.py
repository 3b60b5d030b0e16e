"""What a handoff pins down: the fingerprints of inputs and evidence, and the contents of the work."""

from collections.abc import Iterable

from shiftkit.drift.changes import commit_of
from shiftkit.drift.contents import ABSENT, Contents
from shiftkit.drift.position import FILES_CAP, recorded_names
from shiftkit.errors import BadInput
from shiftkit.store import fingerprints
from shiftkit.store.fingerprints import Fingerprint
from shiftkit.store.records import Record, map_of, maps_of, text_of
from shiftkit.workspace.workspace import Workspace

WORK_CAP = 2000


def project_paths(ws: Workspace, typed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(fingerprints.project_path(ws.root, each, base=ws.caller.folder) for each in typed))


def refuse_own_files(ws: Workspace, specs: Iterable[str]) -> None:
    for spec in specs:
        if spec == "." or any(f"{name}/".startswith(f"{spec}/") for name in (ws.paths.status, ws.paths.trail)):
            raise BadInput(
                f"{spec} changes with every step of a handoff, so it cannot be fingerprinted; "
                "name the files or folders that matter, or give it as --read-first"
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


def starting_point(ws: Workspace) -> Record:
    """For an accept: what was already there is not the holder's work."""
    dirty = sorted(recorded_names(Contents(ws).uncommitted).items())[:FILES_CAP]
    return git_position(ws) | {"dirty": {path: change.after for path, change in dirty}}


def work_since(ws: Workspace, claim: Record) -> Record:
    """For a completion: in `files`, the content id of each path that changed since the claim."""
    if ws.tree is None:
        return {}
    contents, dirty = Contents(ws), map_of(claim, "dirty")
    changes = contents.since(commit_of(claim, "head"))
    if changes is None:
        default = ws.git.default_branch()
        changes = contents.since((default and ws.git.read("merge-base", "HEAD", default)) or ws.tree.head) or {}
    work = sorted((path, c.after) for path, c in recorded_names(changes).items() if dirty.get(path) != c.after)
    return git_position(ws) | {"files": dict(work[:WORK_CAP]), "unlisted": len(work[WORK_CAP:]) or None}


def lacking(ws: Workspace, completion: Record) -> list[str]:
    """The paths of the completed work that this tree does not have as they were completed."""
    wanted = map_of(completion, "files")
    if not wanted:
        return []
    contents = Contents(ws)
    here = {path: change.after for path, change in recorded_names(contents.since(None) or {}).items()}
    differing = (path for path, content_id in wanted.items() if here.get(path, ABSENT) != content_id)
    return [path for path in differing if path not in here or contents.lf_id(path) != wanted[path]]


def whereabouts(ws: Workspace, record: Record) -> str | None:
    """The working tree or branch where this step was taken; None when that is here."""
    branch, tree = text_of(record, "branch"), text_of(record, "tree")
    if sibling := next((each for each in ws.siblings if each.tree_tag == tree), None):
        return f"the worktree {sibling.root}" + (f" (branch {branch})" if branch else "")
    if tree == ws.tree_tag and branch == ((ws.tree and ws.tree.branch) or ""):
        return None
    place = (
        f"branch {branch}" if branch else f"commit {text_of(record, 'head')[:10]}" if "head" in record else "the files"
    )
    return place if tree == ws.tree_tag else f"{place} of {record['by']}'s clone"
