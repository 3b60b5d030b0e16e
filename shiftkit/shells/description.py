"""The terms in which a shell is described. Detection, setup, the hook and the manual all read them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Scope = Literal["project", "user", "private"]


class ByScope(NamedTuple):
    """A path for each scope, empty where the shell has none. `user` is relative to the home folder."""

    project: str = ""
    user: str = ""
    private: str = ""

    def at(self, scope: Scope) -> str:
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
    """How hooks are registered, and what they may print.

    `layout` is how the file lists them: `grouped` is {event: [{"hooks": [entry]}]}, `flat` is {event: [entry]} and
    `named` is {name: entry}. `stop` is given only where a stop hook can tell the user something without blocking.
    `context_keys` lead to the text in the start hook's JSON. `cap` is 10,000 where a shell documents none.
    """

    file: ByScope
    start: str = "SessionStart"
    stop: str = ""
    layout: Literal["grouped", "flat", "named"] = "grouped"
    command_key: str = "command"
    windows_key: str = ""
    typed: bool = True
    versioned: bool = False
    context_keys: tuple[str, ...] = ("hookSpecificOutput", "additionalContext")
    cap: int = 10_000
    cap_unit: Literal["characters", "bytes"] = "bytes"


class Mcp(NamedTuple):
    """The server's entry, under `key`. `by_hand` is the step for a scope in which setup cannot write it."""

    file: ByScope
    entry: Mapping[str, object]
    key: str = "mcpServers"
    rivals: tuple[ByScope, ...] = ()
    by_hand: str = ""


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

    Any of `variables` marks a process that the shell started, and `conversation_variable` holds the conversation's id.
    In an MCP call, that id is under `conversation_meta` in `_meta`.
    The shell counts as present when one of its `programs` is on PATH or its `folder` exists; `folder_variable` moves
    that folder out of the home folder. A shell that also runs the hooks of `borrows_hooks_of` is known there by
    `variables`, `hook_variables` or `payload_keys`. `evidence` says whether our tests run it or we only read its docs.
    """

    name: str
    title: str
    instructions: Instructions
    skills: ByScope = ByScope()
    hooks: Hooks | None = None
    mcp: Mcp | None = None
    agents: Agents | None = None
    variables: tuple[str, ...] = ()
    conversation_variable: str = ""
    conversation_meta: str = ""
    programs: tuple[str, ...] = ()
    folder: ByScope = ByScope()
    folder_variable: str = ""
    borrows_hooks_of: str = ""
    hook_variables: tuple[str, ...] = ()
    payload_keys: tuple[str, ...] = ()
    project_trust: str = ""
    trust: str = ""
    sandboxed: bool = False
    evidence: Literal["run", "docs"] = "docs"
