"""Scaffolding for code that has not moved to `Changes` yet."""

from contextlib import contextmanager

from shiftkit.workspace import commit
from shiftkit.workspace.changes import Changes as Transaction  # noqa
from shiftkit.workspace.workspace import Workspace


@contextmanager
def write(ws, **options):
    live = vars(ws) if isinstance(ws, Workspace) else {}
    try:
        with commit.write(ws, **options) as changes:
            live["_changes"] = changes
            changes.afterwards.insert(0, lambda: live.update(_changes=None))
            yield changes
    finally:
        live["_changes"] = None


@contextmanager
def exclusive(ws):
    live = vars(ws) if isinstance(ws, Workspace) else {}
    with commit.exclusive(ws) as fresh:
        live["_own"] = fresh
        try:
            yield
        finally:
            live["_own"] = fresh.reread()


def begin(ws):
    changes = Transaction(ws._own if isinstance(ws, Workspace) else ws)
    commit._begin(changes)
    if isinstance(ws, Workspace):
        vars(ws)["_changes"] = changes
    return changes
