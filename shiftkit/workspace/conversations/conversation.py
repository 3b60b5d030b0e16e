"""One agent's chat in one working tree: its phases and moves, as data, and the local file that keeps it.

This is loaded on every tool call, so it goes without `typing` and `pathlib`.
"""

from __future__ import annotations

import json
import os

from shiftkit.workspace.conversations.storage import lock, read_local, remove_local, short_tag, write_local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any, Literal

    ConversationPhase = Literal["at_work", "relayed", "overtaken", "passed", "closed"]
    # Empty where no hook tells.
    Turn = Literal["", "open", "answered", "ended"]

FOLDER, SUFFIX = "conversations", ".jsonl"
_MOST_EDITED = 500
_MOST_SHOWN_LINES = 1000

PHASES = ("at_work", "relayed", "overtaken", "passed", "closed")
# Each move, the phases that it starts from, and the one that it leads to. From any other phase it changes nothing.
MOVES: dict[str, tuple[tuple[str, ...], ConversationPhase]] = {
    # Its own.
    "open": (PHASES, "at_work"),
    "request": (PHASES, "at_work"),
    "edit": (PHASES, "at_work"),
    "capture": (PHASES, "at_work"),
    # Any other tool call, or a wake-up. After its own relay, those are only the tail of that turn.
    "go_on": (("overtaken", "passed", "closed"), "at_work"),
    "relay": (PHASES, "relayed"),
    # Another's capture, or a relay that knew nothing of its checkpoint. Only that checkpoint is still shown.
    "overtake": (("at_work",), "overtaken"),
    # Another's relay, with nothing left to show.
    "pass": (("at_work", "overtaken", "closed"), "passed"),
    # `relay --for`.
    "close": (("at_work", "overtaken", "passed"), "closed"),
}


class Observed:
    """The words of a checkpoint, masked. `asked` says that the last request has no answer yet.

    A todo is (id, text, status). `command` failed with `output`, or may have, if it is `unsure`.
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        self.requests: list[str] = stored.get("requests", [])
        self.asked: bool = stored.get("asked", False)
        self.message: str = stored.get("message", "")
        self.todos: list[list[str]] = stored.get("todos", [])
        self.command: str = stored.get("command", "")
        self.output: str = stored.get("output", "")
        self.unsure: bool = stored.get("unsure", False)
        self.commits: list[str] = stored.get("commits", [])


def key_of(agent: str, session: str) -> str:
    """A conversation may go by several names. A subagent that names itself, as in `claude:checker`, is apart."""
    return session if session and ":" not in agent else short_tag(agent.casefold() + session)


class Conversation:
    """In a `with` block it is locked and read afresh, and what was changed is saved at the end.

    The stamps go by the project's clock, and the numbers by the one that files go by.
    """

    agent: str = ""
    session: str = ""
    phase: ConversationPhase = "at_work"
    turn: Turn = ""
    # When its shift began, and its last sign of life.
    began: str = ""
    seen: str = ""
    since: float = 0.0
    # Its last event, its last request or tool call, its last capture, and the last relay that took in its edits.
    last: float = 0.0
    worked: float = 0.0
    captured: float = 0.0
    saved: float = 0.0
    # When the hook briefed it, from which place, and whether it has forgotten or never heard that.
    briefed: float = 0.0
    briefed_by: str = ""
    awaits_briefing: bool = False
    reminded: bool = False
    # The words of the step that it was last offered first.
    step: str = ""
    taken_over_by: str = ""
    checkpoint: Observed | None = None
    # When each file was last edited; the notes told to it and to each subagent; the tied lines as it last saw them.
    edited: dict[str, float]
    told: dict[str, list[str]]
    checked: dict[str, str]

    def __init__(self, root: str, key: str, agent: str = "", session: str = "") -> None:
        self.root, self.key, self.agent, self.session = root, key, agent, session
        self.edited, self.told, self.checked = {}, {}, {}
        self._stored = self._start = b""

    def move(self, name: str) -> None:
        sources, target = MOVES[name]
        if self.phase in sources:
            self.phase = target

    @property
    def is_briefed(self) -> bool:
        return bool(self.briefed) and not self.awaits_briefing

    @property
    def woke_after_takeover(self) -> bool:
        return bool(self.taken_over_by) and self.phase == "at_work"

    def note_edits(self, paths: Iterable[str], at: float) -> None:
        new = dict.fromkeys(paths, at)
        self.edited = dict([each for each in self.edited.items() if each[0] not in new][-_MOST_EDITED:]) | new

    def put_behind(self, earlier: dict[str, Any]) -> None:
        """Take these fields as its past. What a hook has noted since then stays on top."""
        later = {name: getattr(self, name) for name in ("phase", "turn", "seen", "last", "worked") if self.turn}
        edited, words = self.edited, vars(self.checkpoint) if self.checkpoint else {}
        for name, value in (earlier | later).items():
            setattr(self, name, value)
        self.edited |= edited
        before = earlier.get("checkpoint") or {}
        requests = list(dict.fromkeys([*before.get("requests", ()), *words.get("requests", ())]))
        merged = before | {name: value for name, value in words.items() if value}
        self.checkpoint = Observed(merged | {"requests": requests}) if merged else None

    @property
    def start(self) -> tuple[Mapping[str, str], str | None] | None:
        """The files and base of the snapshot that its shift began with. It may be large, so hooks never parse it."""
        return tuple(json.loads(self._start)) if self._start else None

    @start.setter
    def start(self, snapshot: tuple[Mapping[str, str], str | None] | None) -> None:
        self._start = json.dumps(snapshot).encode() if snapshot else b""

    def load(self) -> Conversation:
        """A file that is damaged, or that came with a clone, has the wrong seal and counts as none."""
        self._stored = read_local(self.root, FOLDER, self.key + SUFFIX)
        seal, _, body = self._stored.partition(b"\n")
        if seal == self._seal(body):
            line, _, self._start = body.partition(b"\n")
            fields = json.loads(line)
            vars(self).update((name, fields[name]) for name in Conversation.__annotations__ if name in fields)
            self.checkpoint = fields["checkpoint"] and Observed(fields["checkpoint"])
        return self

    def _seal(self, body: bytes) -> bytes:
        return f'"{short_tag(self.root + body.decode("latin-1"))}"'.encode()

    def __enter__(self) -> Conversation:
        self._lock = lock(self.root, FOLDER)
        return self.load()

    def __exit__(self, *_: object) -> None:
        try:
            fields = {name: getattr(self, name) for name in Conversation.__annotations__}
            line = json.dumps(fields, default=vars, ensure_ascii=False, separators=(",", ":"))
            body = line.encode("utf-8", "backslashreplace") + b"\n" + self._start
            if (data := self._seal(body) + b"\n" + body) != self._stored:
                write_local(self.root, FOLDER, self.key + SUFFIX, data)
        finally:
            os.close(self._lock)

    def forget(self) -> None:
        remove_local(self.root, FOLDER, self.key + SUFFIX)
        self.forget_briefing()

    @property
    def briefing(self) -> str:
        """What it was shown. That is too long to save at every tool call, and is among the caches."""
        return read_local(self.root, "cache", f"shown-{self.key}").decode("utf-8", "replace")

    def add_to_briefing(self, text: str) -> None:
        known = self.briefing.split("\n")
        lines = [*known, *(line for line in text.split("\n") if line not in known)][-_MOST_SHOWN_LINES:]
        write_local(self.root, "cache", f"shown-{self.key}", "\n".join(lines).encode("utf-8", "replace"))

    def forget_briefing(self) -> None:
        remove_local(self.root, "cache", f"shown-{self.key}")
