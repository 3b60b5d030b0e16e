"""The components that setup keeps in a shell's files: skill pages, a block, hooks, a server, and agents."""

import json
import os
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Literal, NamedTuple

from shiftkit.base import assets
from shiftkit.base.files import TextFile
from shiftkit.base.messages import Language
from shiftkit.setup.catalog import CLAUDE
from shiftkit.setup.description import Agents, ByScope, Hooks, Mcp, Shell, TextEdit
from shiftkit.setup.destination import Destination
from shiftkit.setup.entries import JsonEntry, TomlTable, toml_lines
from shiftkit.setup.stamped import InstructionBlock, OwnFile, is_stamped
from shiftkit.workspace.logs import packages
from shiftkit.workspace.settings import Settings, schema
from shiftkit.workspace.settings.file import tier_models

ComponentKind = Literal["skill", "instructions", "hooks", "mcp", "agent"]
NAME = "shiftkit"


class Component(NamedTuple):
    kind: ComponentKind
    name: str
    edit: TextEdit


def wanted(destination: Destination, shell: Shell, say: Language) -> Iterator[Component]:
    """All that `shell` gets in this scope, apart from agents."""
    yield from _skill_files(destination, shell, _skill_pages(say))
    if name := instruction_file(destination, shell):
        yield Component("instructions", name, InstructionBlock(_block_body(destination, name, say)))
    yield from (each for each in wiring(destination, shell) if each.kind != "mcp" or can_serve())


def can_serve() -> bool:
    """Whether the MCP server's library is there. It takes seconds to import."""
    folders = getattr(find_spec("mcp"), "submodule_search_locations", None) or ()
    return any(os.path.isdir(os.path.join(folder, "server", "mcpserver")) for folder in folders)


def possible(destination: Destination, shell: Shell) -> Iterator[Component]:
    """All that setup may have left for `shell`, in whatever version and whichever file the shell read then."""
    yield from _skill_files(destination, shell, {})
    for place in (shell.instructions.file, *shell.instructions.rivals):
        if name := place.at(destination.scope):
            yield Component("instructions", name, InstructionBlock(""))
    yield from wiring(destination, shell)
    if shell.mcp and shell.mcp.rivals:
        yield _server(shell, shell.mcp, shell.mcp.file.at(destination.scope))
    yield from agent_files(destination, shell, {})


def wiring(destination: Destination, shell: Shell) -> Iterator[Component]:
    """The entries in the shell's settings."""
    if shell.hooks and (name := shell.hooks.file.at(destination.scope)):
        if shell.hooks.layout == "plugin":
            plugin = (assets.asset_folder("templates") / f"{shell.name}.js").read_text(encoding="utf-8")
            yield Component("hooks", name, OwnFile(plugin, ".js"))
        for event in shell.hooks.events:
            yield Component("hooks", name, hook_entry(shell, shell.hooks, event))
    if shell.mcp and (name := _first_present(destination, shell.mcp.rivals) or shell.mcp.file.at(destination.scope)):
        yield _server(shell, shell.mcp, name)


def agent_files(destination: Destination, shell: Shell, definitions: Mapping[str, str]) -> Iterator[Component]:
    if shell.agents:
        yield from _own_files(destination, "agent", shell.agents.folder.at(destination.scope), definitions, "*")


def _own_files(
    destination: Destination, kind: ComponentKind, folder: str, contents: Mapping[str, str], pattern: str
) -> Iterator[Component]:
    """`contents` in `folder`, and the stamped files there that are no longer among them."""
    shipped = {f"{folder}/{name}": text for name, text in contents.items()}
    others = (name for name in destination.names_in(folder, pattern) if name not in shipped)
    left = [name for name in others if is_stamped(destination.peek(name))]
    for name in (*shipped, *left):
        yield Component(kind, name, OwnFile(shipped.get(name), os.path.splitext(name)[1]))


def _skill_files(destination: Destination, shell: Shell, pages: Mapping[str, str]) -> Iterator[Component]:
    folder = shell.skills.at(destination.scope)
    # A shell whose whole home has moved no longer finds the shared skills in the real one.
    has_moved = shell.folder_below == shell.folder.user and destination.env.get(shell.folder_variable)
    if destination.scope == "user" and has_moved:
        folder = f"{shell.folder.user}/skills"
    if folder:
        yield from _own_files(destination, "skill", folder, pages, f"{NAME}-*/**/*")


def _skill_pages(language: Language) -> dict[str, str]:
    """By their paths in a skills folder. The English ones stand where plugin installers look."""
    folder = assets.asset_folder("templates") / language / "skills"
    folder = assets.asset_folder("skills") if language is Language.EN else folder
    return {f"{page.parent.name}/SKILL.md": page.read_text(encoding="utf-8") for page in folder.glob("*/SKILL.md")}


def hook_entry(shell: Shell, hooks: Hooks, event: str) -> JsonEntry:
    command = f"{NAME} hook --shell {shell.name}"
    entry = {"event": event} if hooks.layout == "named" else {"type": "command"} if hooks.typed else {}
    entry |= {key: line.format(command) for key, line in hooks.lines.items()}
    if hooks.layout == "named":
        return JsonEntry(("hooks", f"{NAME}-{event}"), entry, shell.dialect)
    grouped = hooks.layout == "grouped"
    return JsonEntry(("hooks", event), entry, shell.dialect, listed=True, grouped=grouped, header=hooks.header)


def _server(shell: Shell, mcp: Mcp, name: str) -> Component:
    if name.endswith(".toml"):
        return Component("mcp", name, TomlTable(mcp.key, NAME, mcp.entry))
    return Component("mcp", name, JsonEntry((mcp.key, NAME), mcp.entry, dialect=shell.dialect, header=mcp.header))


def _first_present(destination: Destination, places: tuple[ByScope, ...]) -> str:
    names = (place.at(destination.scope) for place in places)
    return next((name for name in names if name and destination.path(name).is_file()), "")


def instruction_file(destination: Destination, shell: Shell) -> str:
    """The file that the shell reads today, or else one that can be created without hiding another."""
    instructions = shell.instructions
    own = instructions.file.at(destination.scope)
    if destination.scope == "private" and instructions.file.private:
        return own
    rival = _first_present(destination, instructions.rivals)
    return own if not rival or (instructions.imports and imports(destination, rival, own)) else rival


def imports(destination: Destination, name: str, other: str) -> bool:
    """Whether the file `name` pulls in `other`, by an `@` and the path from its own folder."""
    folder, wanted_path = destination.path(name).parent, os.path.normpath(destination.path(other))
    words = destination.peek(name).split()
    return any(word[0] == "@" and os.path.normpath(folder / word[1:]) == wanted_path for word in words)


def _block_body(destination: Destination, name: str, say: Language) -> str:
    body = assets.template(say, "AGENTS.md").strip()
    if destination.scope == "user":
        heading, _, rest = body.partition("\n")
        limit = say("This applies only in a project that has a `STATUS.md`.")
        return f"{heading}\n\n{limit}\n{rest}"
    # Some shells fall back on CLAUDE.md only while there is no AGENTS.md, so one that is all ours must point to it.
    other = _first_present(destination, CLAUDE.instructions.rivals)
    is_alone = name == CLAUDE.instructions.file.project and _only_ours(destination, name)
    if is_alone and other and not _only_ours(destination, other):
        return body + "\n\n" + say("This project's own instructions are in `{other}`: read it too.", other=other)
    return body


def _only_ours(destination: Destination, name: str) -> bool:
    try:
        return not (InstructionBlock("").take(destination.peek(name)) or "").strip()
    except ValueError:
        return False


def agent_texts(shell: str, form: Agents, say: Language, settings: Settings) -> dict[str, str]:
    """The file name and text of the reviewer and of each tier's agent, in the shell's own form."""
    fields, body = packages.split(TextFile(assets.template(say, "reviewer.md")), "reviewer.md")
    tools = fields.pop("tools")
    reviewer = {**fields, **({"tools": tools} if form.named_tools else form.read_only)}
    agents = [(reviewer, body), *_tier_agents(shell, form, say, settings)]
    return {f"{fields['name']}{form.suffix}": _agent_text(form, fields, body) for fields, body in agents}


def _tier_agents(shell: str, form: Agents, say: Language, settings: Settings) -> list[tuple[dict[str, object], str]]:
    # A mistyped tier or shell would otherwise just get no agent.
    settings.require_sound("tiers")
    agents = []
    for tier in schema.TIERS:
        model, effort = tier_models(settings, tier).get(shell, ("", ""))
        chosen = {key: value for key, value in (("model", model), (form.effort_key, effort)) if key and value}
        if not chosen:
            continue
        description = say("Does one unit of work that `shiftkit tier` scored as {tier}.", tier=tier)
        body = say(
            "Do only the unit you were given, up to its finishing condition. Report what you changed, how you "
            "checked it and what is unverified. Do not pass your own work."
        )
        fields: dict[str, object] = {"name": f"shiftkit-{tier}", "description": description, **chosen}
        agents.append((fields, body))
    return agents


def _agent_text(form: Agents, fields: Mapping[str, object], body: str) -> str:
    fields = {**fields, **form.fields}
    if form.suffix == ".toml":
        escaped = body.replace("\\", "\\\\").replace('"""', '""\\"')
        return f'{toml_lines(fields)}developer_instructions = """\n{escaped}\n"""\n'
    header = "".join(f"{key}: {_yaml(value)}\n" for key, value in fields.items())
    return f"---\n{header}---\n\n{body}\n"


def _yaml(value: object) -> str:
    """On one line, spaced as Prettier does it."""
    text = json.dumps(value, ensure_ascii=False)
    return f"{{ {text[1:-1]} }}" if isinstance(value, dict) else text
