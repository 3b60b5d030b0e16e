"""A part is one thing that setup keeps in a file: a skill page, the block, a hook, the server's entry."""

from typing import Literal, Protocol

# `edited`: ours, changed by the user. `foreign`: in our place but not made by setup. `copied`: the same, but equal
# to what setup would write, as when another installer put a skill there.
State = Literal["missing", "current", "outdated", "edited", "foreign", "copied"]


class Part(Protocol):
    """Pure edits of a file's text, where None is no file. They raise `ValueError` for a text they cannot work with."""

    def state(self, text: str | None) -> State: ...

    def put(self, text: str | None) -> str | None:
        """The text with the part as it should be."""

    def take(self, text: str) -> str | None:
        """The text as it was before `put`."""
