"""Where a relay left the working tree, in a form that outlives an amend, a squash and a rebase."""

from shiftkit.drift.contents import Change, Contents
from shiftkit.store.records import Record, digest
from shiftkit.workspace.state import State

# People read the trail's diff. Past this many paths, one digest stands for the rest.
FILES_CAP = 200


def digest_of(changes: dict[str, Change], *, beyond: str = "") -> str:
    return digest({path: change.after for path, change in changes.items() if path > beyond})


def position(state: State, contents: Contents) -> Record:
    """`branch`, `base`, `head` if that differs, and in `files` the content id of each path changed since `base`."""
    if state.tree is None:
        from shiftkit.drift.listing import listing_fields

        return listing_fields(state, contents) if state.git.location is None else {}
    head = state.tree.head
    default = state.git.default_branch() if head else None
    elsewhere = default if default != f"refs/heads/{state.tree.branch}" else None
    base = (elsewhere and state.git.merge_base("HEAD", elsewhere)) or head
    changes = contents.since(base) or {}
    is_published = bool(default and default.startswith("refs/remotes/"))
    if len(changes) > FILES_CAP and base != head:
        base, changes, is_published = head, contents.uncommitted, False
    listed = sorted(changes)[:FILES_CAP]
    fields: Record = {"head": head if head != base else None, "branch": state.tree.branch, "base": base or "none"}
    fields["files"] = {printable(path): changes[path].after for path in listed}
    if len(changes) > FILES_CAP:
        fields["unlisted"] = {"count": len(changes) - FILES_CAP, "digest": digest_of(changes, beyond=listed[-1])}
    if base and not is_published:
        # An amend may take `base` out of the history. This still tells that the contents are the same.
        fields["contents"] = digest_of(contents.since(None) or {})
    return {key: value for key, value in fields.items() if value}


def printable(path: str) -> str:
    """A file name that is not UTF-8, spelt so that a record can hold it."""
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def recorded_names(changes: dict[str, Change]) -> dict[str, Change]:
    return {printable(path): change for path, change in changes.items()}
