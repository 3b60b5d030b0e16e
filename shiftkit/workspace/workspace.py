"""Scaffolding for code that has not moved to `State` yet."""

from shiftkit.workspace.state import FACTS_SUFFIX, TRAIL_SUFFIX, Caller, State  # noqa


class Workspace:
    def __init__(self, root, caller, *, visiting=False):
        vars(self).update(_own=State(root, caller, visiting=visiting), _changes=None)

    @classmethod
    def of(cls, changes):
        ws = object.__new__(cls)
        vars(ws).update(_own=None, _changes=changes)
        return ws

    def __getattr__(self, name):
        return getattr(self._changes.state if self._changes else self._own, name)

    def __setattr__(self, name, value):
        vars(self._own)[name] = value

    def refresh(self):
        vars(self).update(_own=self._own.reread(locked=self._own.locked))

    def reread(self, *, locked=False):
        vars(self).update(_own=self._own.reread())
        return self._own.reread(locked=locked)
