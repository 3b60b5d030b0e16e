"""From a shell's description to the pieces that belong in its files."""

import os
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from shiftkit.base import assets
from shiftkit.base.messages import Language
from shiftkit.setup.entries import JsonEntry, TomlTable
from shiftkit.setup.part import Part
from shiftkit.setup.site import Site
from shiftkit.setup.stamped import Block, OwnFile, is_stamped
from shiftkit.shells.catalog import CLAUDE
from shiftkit.shells.description import Hooks, Mcp, Place, Shell

Kind = Literal["skill", "instructions", "hooks", "mcp", "agent"]
NAME = "shiftkit"


class Piece(NamedTuple):
    kind: Kind
    name: str
    part: Part


def wanted(site: Site, shell: Shell, say: Language) -> Iterator[Piece]:
    """All that `shell` gets in this scope, apart from agents."""
    if folder := shell.skills.at(site.scope):
        yield from own_files(site, "skill", folder, _skill_pages(), f"{NAME}-*/**/*")
    if name := instruction_file(site, shell):
        yield Piece("instructions", name, Block(_block_body(site, name, say)))
    yield from wiring(site, shell)


def possible(site: Site, shell: Shell) -> Iterator[Piece]:
    """All that setup may have left for `shell`, in whatever version and whichever file the shell read then."""
    if folder := shell.skills.at(site.scope):
        yield from own_files(site, "skill", folder, {}, f"{NAME}-*/**/*")
    for place in (shell.instructions.file, *shell.instructions.rivals):
        if name := place.at(site.scope):
            yield Piece("instructions", name, Block(""))
    yield from wiring(site, shell)
    if shell.mcp and shell.mcp.rivals:
        yield _server(shell.mcp, shell.mcp.file.at(site.scope))
    yield from agent_files(site, shell, {})


def wiring(site: Site, shell: Shell) -> Iterator[Piece]:
    """The entries in the shell's settings."""
    if shell.hooks and (name := shell.hooks.file.at(site.scope)):
        for event in filter(None, (shell.hooks.start, shell.hooks.stop)):
            yield Piece("hooks", name, hook_entry(shell.name, shell.hooks, event))
    if shell.mcp and (name := _first_present(site, shell.mcp.rivals) or shell.mcp.file.at(site.scope)):
        yield _server(shell.mcp, name)


def agent_files(site: Site, shell: Shell, definitions: Mapping[str, str]) -> Iterator[Piece]:
    if shell.agents:
        yield from own_files(site, "agent", shell.agents.folder.at(site.scope), definitions, "*")


def own_files(site: Site, kind: Kind, folder: str, contents: Mapping[str, str], pattern: str) -> Iterator[Piece]:
    """`contents` in `folder`, and the stamped files there that are no longer among them."""
    shipped = {f"{folder}/{name}": text for name, text in contents.items()}
    left = [name for name in site.names_in(folder, pattern) if name not in shipped and is_stamped(site.peek(name))]
    for name in (*shipped, *left):
        yield Piece(kind, name, OwnFile(shipped.get(name), markdown=name.endswith(".md")))


def _skill_pages() -> dict[str, str]:
    """Every page of every skill, by its path in a skills folder."""
    folder = assets.asset_folder("skills")
    pages = (page for skill in folder.glob("*/SKILL.md") for page in skill.parent.rglob("[!.]*") if page.is_file())
    return {page.relative_to(folder).as_posix(): page.read_text(encoding="utf-8") for page in sorted(pages)}


def hook_entry(shell: str, hooks: Hooks, event: str) -> JsonEntry:
    """A hook that ends with 0, in silence, where shiftkit is not installed."""
    command = f"{NAME} hook --shell {shell}"
    entry = {"type": "command"} if hooks.typed else {}
    entry[hooks.command_key] = f"{command} 2>/dev/null || true"
    if hooks.windows_key:
        entry[hooks.windows_key] = f'cmd /d /c "{command} 2>nul & exit 0"'
    if hooks.layout == "named":
        return JsonEntry(("hooks", f"{NAME}-{event}"), {"event": event, **entry})
    return JsonEntry(("hooks", event), entry, listed=True, grouped=hooks.layout == "grouped", versioned=hooks.versioned)


def _server(mcp: Mcp, name: str) -> Piece:
    part = TomlTable(mcp.key, NAME, mcp.entry) if name.endswith(".toml") else JsonEntry((mcp.key, NAME), mcp.entry)
    return Piece("mcp", name, part)


def _first_present(site: Site, places: tuple[Place, ...]) -> str:
    names = (place.at(site.scope) for place in places)
    return next((name for name in names if name and site.path(name).is_file()), "")


def instruction_file(site: Site, shell: Shell) -> str:
    """The file that the shell reads today, or else one that can be created without hiding another."""
    instructions = shell.instructions
    own = instructions.file.at(site.scope)
    if site.scope == "private" and instructions.file.private:
        return own
    rival = _first_present(site, instructions.rivals)
    return own if not rival or (instructions.imports and imports(site, rival, own)) else rival


def imports(site: Site, name: str, other: str) -> bool:
    """Whether the file `name` pulls in `other`, by an `@` and the path from its own folder."""
    folder, wanted_path = site.path(name).parent, os.path.normpath(site.path(other))
    words = site.peek(name).split()
    return any(word[0] == "@" and os.path.normpath(folder / word[1:]) == wanted_path for word in words)


def _block_body(site: Site, name: str, say: Language) -> str:
    body = assets.template(say, "AGENTS.md").strip()
    if site.scope == "user":
        heading, _, rest = body.partition("\n")
        limit = say("This applies only in a project that has a `STATUS.md`.", "以下只适用于有 `STATUS.md` 的项目。")
        return f"{heading}\n\n{limit}\n{rest}"
    # Some shells fall back on CLAUDE.md only while there is no AGENTS.md, so one that is all ours must point to it.
    other = _first_present(site, CLAUDE.instructions.rivals)
    if name == CLAUDE.instructions.file.project and other and _only_ours(site, name) and not _only_ours(site, other):
        return body + say(
            f"\n\nThis project's own instructions are in `{other}`: read it too.",
            f"\n\n本项目自己的说明在 `{other}` 里，请一并阅读。",
        )
    return body


def _only_ours(site: Site, name: str) -> bool:
    try:
        return not (Block("").take(site.peek(name)) or "").strip()
    except ValueError:
        return False
