"""One call of the hook: the JSON object that a shell writes to its stdin, and whose event that is."""

from __future__ import annotations

import _thread
import json
import os

from shiftkit.fronts.hook.events import Event
from shiftkit.workspace.conversations.conversation import FOLDER, SUFFIX, Conversation, key_of
from shiftkit.workspace.conversations.storage import names_in, short_tag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shiftkit.fronts.project import Project

_PATIENCE_SECONDS = 1.0
_LIMIT = 16 << 20


class Call:
    """An event in a project, and the party that this conversation's own commands will be."""

    def __init__(self, event: Event, root: str, agent: str | None) -> None:
        self.event, self.root = event, root
        self._agent = agent or os.environ.get("SHIFTKIT_AGENT") or event.shell
        self._id = os.environ.get("SHIFTKIT_SESSION") or event.conversation
        session = short_tag(self._id) if self._id else ""
        self.conversation = Conversation(root, key_of(self._agent, session), self._agent, session)
        if event.parent and not self.conversation.load().turn:
            # A subagent's subagent names only the one that started it.
            known = (Conversation(root, name.removesuffix(SUFFIX)).load() for name in names_in(root, FOLDER))
            self.conversation = next((each for each in known if event.parent in each.told), self.conversation)

    def project(self) -> Project:
        from shiftkit.fronts.project import Project

        return Project(self.root, agent=self._agent, conversation=self._id)


def read_payload() -> dict[str, object]:
    """Empty unless an object arrives in time. The pipe need not be closed after it."""
    payload: dict[str, object] = {}
    if not os.isatty(0):
        # A thread, since Windows cannot wait on a pipe with a time limit; `_thread`, since it is loaded already.
        reading = _thread.allocate_lock()
        reading.acquire()

        def fill() -> None:
            payload.update(_read())
            reading.release()

        _thread.start_new_thread(fill, ())
        reading.acquire(timeout=_PATIENCE_SECONDS)
    return dict(payload)


def _read() -> dict[str, object]:
    data = b""
    while len(data) < _LIMIT:
        try:
            if not (chunk := os.read(0, 1 << 20)):
                break
            data += chunk
            if not chunk.rstrip(b" \t\r\n\0").endswith(b"}"):
                continue
            value = json.loads(data.decode(json.detect_encoding(data), "replace"))
        except ValueError:
            continue
        except (OSError, RecursionError):
            break
        return value if isinstance(value, dict) else {}
    return {}
