"""How one component is found in a file's text, put there, and taken out again."""

from typing import Literal, Protocol

# `edited`: ours, changed by the user. `foreign`: in our place but not made by setup. `copied`: the same, but equal
# to what setup would write, as when another installer put a skill there.
Presence = Literal["missing", "current", "outdated", "edited", "foreign", "copied"]


class TextEdit(Protocol):
    """Pure edits of a file's text, where None is no file. They raise `ValueError` for a text they cannot work with."""

    def state(self, text: str | None) -> Presence: ...

    def put(self, text: str | None) -> str | None:
        """The text with the component as it should be."""

    def take(self, text: str) -> str | None:
        """The text as it was before `put`."""
