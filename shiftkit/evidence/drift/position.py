"""Where a relay left the working tree, in a form that outlives an amend, a squash and a rebase."""

from shiftkit.base.records import Record, digest, map_of, text_of
from shiftkit.base.snapshot import Snapshot
from shiftkit.workspace.contents import NO_COMMIT, Change, Contents
from shiftkit.workspace.contents import printable as printable
from shiftkit.workspace.state import State

# People read the trail's diff. Past this many paths, one digest stands for the rest.
FILES_CAP = 200
# Fewer paths than this are cheaper to repeat than to refer to.
_LEAST_SPARED = 5
_LISTINGS = "listings"


def digest_of(changes: dict[str, Change], *, beyond: str = "") -> str:
    return digest({path: change.after for path, change in changes.items() if path > beyond})


def position(state: State, contents: Contents) -> Record:
    """`branch`, `base`, `head` if that differs, and in `files` the content id of each path changed since `base`."""
    if state.tree is None:
        return _without_git(state, contents)
    head = state.tree.head
    default = state.git.default_branch() if head else None
    elsewhere = default if default != f"refs/heads/{state.tree.branch}" else None
    base = (elsewhere and state.git.merge_base("HEAD", elsewhere)) or head
    changes = contents.since(base) or {}
    is_published = bool(default and default.startswith("refs/remotes/"))
    if len(changes) > FILES_CAP and base != head:
        base, changes, is_published = head, contents.uncommitted, False
    listed = sorted(changes)[:FILES_CAP]
    fields: Record = {"head": head if head != base else None, "branch": state.tree.branch, "base": base or NO_COMMIT}
    fields["files"] = {printable(path): changes[path].after for path in listed}
    if len(changes) > FILES_CAP:
        fields["unlisted"] = {"count": len(changes) - FILES_CAP, "digest": digest_of(changes, beyond=listed[-1])}
    if base and not is_published:
        # An amend may take `base` out of the history. This still tells that the contents are the same.
        fields["contents"] = digest_of(contents.since(None) or {})
    return {key: value for key, value in fields.items() if value}


def _without_git(state: State, contents: Contents) -> Record:
    """The record has a digest, and `.shiftkit/` the files behind it; the last relay's too, since this one may fail."""
    if (now := contents.snapshot()) is None:
        return {"branch": branch} if (branch := state.git.current_branch()) else {}
    name = digest(now.files)
    if state.locked:
        wanted = {text_of(relay, "listing") for relay in state.last_relays()}
        kept = {key: value for key, value in state.local.load(_LISTINGS).items() if key in wanted}
        state.local.try_save(_LISTINGS, kept | {name: now.files})
    return {"listing": name, "dotfiles": True}


def listing_of(state: State, relay: Record) -> Snapshot | None:
    """What a relay without git saw, if this folder still has that."""
    files = map_of(state.local.load(_LISTINGS), name := text_of(relay, "listing"))
    return Snapshot(files) if digest(files) == name else None


def without_repeats(state: State, contents: Contents, whole: Record) -> Record:
    """A branch's files grow with every shift, so a relay lists in `fork` only what differs from the relay before.

    Its own `base` and `files` then start from HEAD, which is all that a reader who knows no `fork` needs.
    """
    if "head" not in whole:
        return whole
    earlier, files = next(reversed(last_positions(state)), {}), map_of(whole, "files")
    before = map_of(earlier, "files")
    differing = {path: files.get(path) for path in sorted({*files, *before}) if files.get(path) != before.get(path)}
    uncommitted = {printable(path): change.after for path, change in sorted(contents.uncommitted.items())}
    if len(files) - len(differing) - len(uncommitted) < _LEAST_SPARED:
        return whole
    fork = {"base": whole["base"], "like": earlier["id"], "files": differing}
    own = {key: value for key, value in whole.items() if key not in ("head", "files")}
    return own | {"base": whole["head"], **({"files": uncommitted} if uncommitted else {}), "fork": fork}


def last_positions(state: State) -> list[Record]:
    return [spelt_out(state, relay) for relay in state.last_relays()]


def spelt_out(state: State, relay: Record) -> Record:
    """A relay with its whole list of files. One whose forerunner is missing, as after a cherry-pick, stands alone."""
    if "fork" not in relay:
        return relay
    files: Record = {}
    earlier = relay
    known = {record["id"]: record for record in state.trail.of_kind("relay")}
    followed = set()
    while fork := map_of(earlier, "fork"):
        files, name = map_of(fork, "files") | files, text_of(fork, "like")
        if name not in known:
            known = {record["id"]: record for record in state.trail.everything()}
        if name not in known or name in followed:
            return relay
        followed.add(name)
        earlier = known[name]
    whole = {path: each for path, each in (map_of(earlier, "files") | files).items() if each is not None}
    return relay | {"head": relay.get("base"), "base": map_of(relay, "fork").get("base"), "files": whole}
