"""The audit of what a night's worktree shares with the owner's. Nothing is reset: the owner may have done it."""

from contextlib import suppress

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git import nights
from shiftkit.base.git.nights import STASH, Shared
from shiftkit.base.messages import msg
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, one_line
from shiftkit.night.folder import NightFolder
from shiftkit.workspace.state import State

_WHAT = {
    "refs/heads/": (msg("new branch"), msg("deleted branch"), msg("moved branch")),
    "refs/tags/": (msg("new tag"), msg("deleted tag"), msg("moved tag")),
    "refs/": (msg("new ref"), msg("deleted ref"), msg("moved ref")),
    STASH: (msg("new stash"), msg("dropped stash"), msg("renamed stash")),
    "": (msg("new git setting"), msg("removed git setting"), msg("changed git setting")),
}


def _read(state: State) -> Shared:
    return {key: list(map(mask, values)) for key, values in nights.shared_values(state.git).items()}


def begin(state: State, folder: NightFolder, own_branch: str | None) -> None:
    folder.save("shared", {"own": f"ref refs/heads/{own_branch}", "seen": _read(state), "was": {}})


def audit(state: State, folder: NightFolder) -> None:
    """Note what has changed since the last look, and hold the commits that vanished."""
    if not (saved := folder.load("shared")):
        return
    seen, was, now = saved["seen"], saved["was"], _read(state)
    for key in seen | now:
        if key == saved["own"] or seen.get(key) == now.get(key):
            continue
        # What came and went during the night may have been the owner's too.
        came_and_went = not was.get(key) and key not in now
        if key not in was or came_and_went:
            was[key] = seen.get(key, [])
        kind, _, name = key.partition(" ")
        if key in seen and kind in ("ref", STASH):
            target = name if kind == STASH else seen[key][0]
            nights.keep_object(state.git, target, f"{folder.id}/{target[:12]}")
    folder.save("shared", saved | {"seen": now, "was": was})


def changes(state: State, folder: NightFolder) -> list[str]:
    """A line for each change that stands, with the command that undoes it. This order keeps stash numbers true."""
    saved, now = folder.load("shared"), None
    with suppress(ShiftkitError):
        now = _read(state) if saved.get("was") else None
    if now is None:
        return []
    standing = [
        (key, was) for key, was in saved["was"].items() if was != now.get(key, []) == saved["seen"].get(key, [])
    ]
    stashed = {key: place for place, key in enumerate(now, 1) if key.startswith(STASH)}
    standing.sort(key=lambda pair: (-stashed.get(pair[0], 0), pair[0] in now, not pair[1]))
    return [_line(state, key, was, now) for key, was in standing]


def _line(state: State, key: str, was: list[str], now: Shared) -> str:
    kind, _, name = key.partition(" ")
    start = next(start for start in _WHAT if (name if kind == "ref" else kind).startswith(start))
    new, gone, changed = _WHAT[start]
    what = (changed if key in now else gone) if was else new
    name = (was or now[key])[0] if kind == STASH else name.removeprefix(start)
    command = nights.undo_command(key, was, now)
    return one_line(
        state.say("In git, {what} {name}; to undo: `{command}`", what=what, name=clip(name, 40), command=command)
    )
