"""The terms of setup: how a shell is described, and how a component is kept in one of its files."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

SetupScope = Literal["project", "user", "private"]
# What a shell takes in its settings beyond JSON: nothing, comments, or comments and trailing commas.
Dialect = Literal["strict", "comments", "loose"]
# A key and value that a settings file needs, and gets when setup starts it.
Header = tuple[str, object]
# `edited`: ours, changed by the user. `foreign`: in our place but not made by setup. `copied`: the same, but equal
# to what setup would write, as when another installer put a skill there.
Presence = Literal["missing", "current", "outdated", "edited", "foreign", "copied"]


class ByScope(NamedTuple):
    """A path for each scope, empty where the shell has none. `user` is relative to the home folder."""

    project: str = ""
    user: str = ""
    private: str = ""

    def at(self, scope: SetupScope) -> str:
        if scope == "user":
            return self.user
        return (scope == "private" and self.private) or self.project


class Instructions(NamedTuple):
    """Where the instruction block goes.

    A shell reads only the first of its `rivals` that exists, so creating one could hide another. The block goes into
    that first one, and `file` is created only when there is none. With `imports`, a rival can pull `file` in by
    naming it after an `@`. The `hiders` hide `file` from the project's folder or any above it, but are not ours to
    write. The shell reads no more than `cap` bytes.
    """

    file: ByScope
    rivals: tuple[ByScope, ...] = ()
    imports: bool = False
    hiders: tuple[str, ...] = ()
    cap: int | None = None


class Hooks(NamedTuple):
    """How hooks are registered. `fronts/hook/events.py` reads what they are told.

    `layout` is how the file lists the `events`: `grouped` is {event: [{"hooks": [entry]}]}, `flat` is {event: [entry]}
    and `named` is {name: entry}; a `plugin` is a file of ours. `lines` has the entry's command lines by key, each with
    a place for the command.
    """

    file: ByScope
    events: tuple[str, ...] = ()
    lines: Mapping[str, str] = {}
    layout: Literal["grouped", "flat", "named", "plugin"] = "grouped"
    typed: bool = True
    header: Header | None = None


class Mcp(NamedTuple):
    """The server's entry, under `key`. `by_hand` is the step for a scope in which setup cannot write it."""

    file: ByScope
    entry: Mapping[str, object]
    key: str = "mcpServers"
    rivals: tuple[ByScope, ...] = ()
    by_hand: str = ""
    header: Header | None = None


class Agents(NamedTuple):
    """Sub-agent definitions. `read_only` holds the fields that keep the reviewer from writing.

    With `named_tools`, the shell knows the tools by the names that the reviewer's template uses.
    """

    folder: ByScope
    suffix: str = ".md"
    fields: Mapping[str, object] = {}
    read_only: Mapping[str, object] = {}
    named_tools: bool = False
    effort_key: str = ""


class Shell(NamedTuple):
    """One agent shell.

    It counts as present when a program of its name is on PATH, or its `folder` exists. `folder_variable` moves that
    folder out of the home folder, to `folder_below` in the one that it names.
    """

    name: str
    title: str
    instructions: Instructions = Instructions(ByScope("AGENTS.md"))
    skills: ByScope = ByScope(".agents/skills", ".agents/skills")
    hooks: Hooks | None = None
    mcp: Mcp | None = None
    agents: Agents | None = None
    also_runs_as: tuple[str, ...] = ()
    folder: ByScope = ByScope()
    folder_variable: str = ""
    folder_below: str = ""
    dialect: Dialect = "strict"
    project_trust: str = ""
    trust: str = ""
    sandboxed: bool = False


class TextEdit(Protocol):
    """Pure edits of a file's text, where None is no file. They raise `ValueError` for a text they cannot work with."""

    def state(self, text: str | None) -> Presence: ...

    def put(self, text: str | None) -> str | None:
        """The text with the component as it should be."""

    def take(self, text: str) -> str | None:
        """The text as it was before `put`."""
