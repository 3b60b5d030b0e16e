"""Who is calling, and whether two records come from the same party."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.git.repository import Git
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, tag, text_of
from shiftkit.base.text import normalized, one_line
from shiftkit.workspace.detect import MARKS, detect

_NAME_LIMIT = 64


class Party(NamedTuple):
    """`session` stands for the conversation and is empty where that is unknown; `tree` for the working tree."""

    name: str
    session: str
    tree: str

    @classmethod
    def of(cls, record: Record) -> "Party":
        return cls(text_of(record, "by"), text_of(record, "session"), text_of(record, "tree"))

    def is_named(self, name: str) -> bool:
        return normalized(self.name) == normalized(name)

    def same_seat(self, other: "Party") -> bool:
        """The same name in the same working tree, in any conversation: what a claim belongs to."""
        return self.is_named(other.name) and self.tree == other.tree

    def same(self, other: "Party") -> bool:
        if self.session and other.session:
            return self.is_named(other.name) and self.session == other.session
        return self.same_seat(other)


def tree_tag(root: Path) -> str:
    """Stands for one working tree on one machine. It is derived, so that deleting `.shiftkit/` keeps it."""
    if sys.platform == "win32":
        host = os.environ.get("COMPUTERNAME", "")
    else:
        host = os.uname().nodename
    # macOS changes the part after the dot with the network.
    return tag(f"{host.partition('.')[0]}:{root}")


def check_name(name: str) -> str:
    name = name.strip()
    if not name or name != one_line(name) or len(name) > _NAME_LIMIT:
        raise BadInput(
            msg(
                "an agent's name is one line of 1 to {limit} characters, not {name!r:.80}", limit=_NAME_LIMIT, name=name
            )
        )
    return name


def identify(tree: str, git: Git, agent: str | None, conversation: str | None) -> Party:
    shell = detect(os.environ)
    if agent is None:
        agent = os.environ.get("SHIFTKIT_AGENT") or (shell.name if shell else None)
    if agent is None:
        person = git.user_name() or os.environ.get("USER") or os.environ.get("USERNAME") or ""
        agent = one_line(person)[:_NAME_LIMIT] or "someone"
    conversation = conversation or os.environ.get("SHIFTKIT_SESSION") or (shell.conversation if shell else None)
    return Party(check_name(agent), tag(conversation) if conversation else "", tree)


def inside_agent(named: str | None = None) -> bool:
    """By the environment, or because the caller gave an agent shell's name as its own."""
    is_shell = normalized(named or "").partition(":")[0] in MARKS
    return is_shell or bool(os.environ.get("SHIFTKIT_AGENT") or detect(os.environ))
