"""Local notes that keep a hook from saying the same thing twice."""

import time
from contextlib import suppress

from shiftkit.base.errors import ShiftkitError
from shiftkit.shells.catalog import SHELLS
from shiftkit.shells.detect import Running
from shiftkit.store.local import LocalFolder

_STARTED = "hook/started.json"
_REMINDED = "hook/reminded.json"
_SAME_EVENT_SECONDS = 15
_LOCK_SECONDS = 1
_MOST_CONVERSATIONS = 50


def answered_by_twin(local: LocalFolder, shell: Running, named: str | None) -> bool:
    """Some shells run Claude Code's hooks beside their own, perhaps at once. The first of the two answers."""
    if not SHELLS[shell.name].borrows_hooks_of:
        return False
    from shiftkit.store.lock import locked

    # Where nothing can be noted, twice is better than never.
    with suppress(ShiftkitError), locked(local.prepare(_STARTED).parent, _LOCK_SECONDS):
        notes, now = local.load(_STARTED), time.time()
        match notes.get(_key(shell)):
            case [first, float(at)] if first != named and 0 <= now - at < _SAME_EVENT_SECONDS:
                return True
        _note(local, _STARTED, shell, [named, now])
    return False


def was_reminded(local: LocalFolder, shell: Running) -> bool:
    return _key(shell) in local.load(_REMINDED)


def note_reminded(local: LocalFolder, shell: Running) -> None:
    """Raises where that cannot be noted, since the reminder would then come after every turn."""
    _note(local, _REMINDED, shell, True)


def _key(shell: Running) -> str:
    return f"{shell.name} {shell.conversation or ''}"[:100]


def _note(local: LocalFolder, name: str, shell: Running, value: object) -> None:
    recent = list(local.load(name).items())[-_MOST_CONVERSATIONS:]
    local.save(name, dict(recent) | {_key(shell): value})
