"""`init`: create what is missing, and overwrite nothing."""

import json
from typing import NamedTuple

from shiftkit.base.assets import template
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language
from shiftkit.base.text import one_line, some_of
from shiftkit.git.repository import pattern
from shiftkit.probes.definition import OCCASIONS
from shiftkit.probes.suggest import Suggestion, suggest_probes
from shiftkit.settings import SETTINGS_FILE
from shiftkit.store import files
from shiftkit.store.log_writer import HEADER
from shiftkit.workspace.attributes import ensure_attributes
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.transaction import exclusive
from shiftkit.workspace.workspace import Workspace

_PRIVATE_STATUS = "STATUS.local.md"


class Init(NamedTuple):
    """`created` has the files that were made or added to. `probes` are the suggested ones, written as comments."""

    created: tuple[str, ...]
    probes: tuple[str, ...]
    lines: tuple[str, ...]


def init(ws: Workspace, language: str | None, private: bool) -> Init:
    if language is not None and language not in tuple(Language):
        raise BadInput(f"--language is en or zh, not {language!r:.20}")
    with exclusive(ws):
        say = Language(language) if language else ws.say
        if private and ws.path(SETTINGS_FILE).exists() and not ws.settings.flag("private"):
            raise BadInput(
                f"{SETTINGS_FILE} exists, and is not private; add `private = true` at its top, or leave --private off"
            )
        suggestions = [] if ws.path(SETTINGS_FILE).exists() else suggest_probes(ws.root)
        created = _create(ws, SETTINGS_FILE, _settings(ws, say, bool(language), private, suggestions))
        ws = Workspace(ws.root, ws.caller)
        created += _create(ws, ws.paths.status, template(say, "STATUS.md").replace("{name}", one_line(ws.root.name)))
        created += _create(ws, ws.paths.facts, HEADER)
        if ensure_attributes(ws, driver=True) and not ws.settings.flag("private"):
            created.append(ATTRIBUTES_FILE)
        if ws.settings.flag("private"):
            _exclude(ws)
    lines = [
        say("Created ", "已创建 ") + ", ".join(created) if created else say("Nothing was missing.", "文件都已存在。")
    ]
    if suggestions:
        names = some_of([f"{each.name} (`{each.command}`)" for each in suggestions], 4)
        lines.append(
            say(f"Probes to uncomment in {SETTINGS_FILE}: {names}", f"{SETTINGS_FILE} 里有可启用的探针：{names}")
        )
    if created:
        lines.append(
            say(
                "Start a shift with `shiftkit open`, end it with `shiftkit relay`.",
                "用 `shiftkit open` 开班，用 `shiftkit relay` 交班。",
            )
        )
    return Init(tuple(created), tuple(each.name for each in suggestions), tuple(lines))


def _create(ws: Workspace, name: str, text: str) -> list[str]:
    if ws.path(name).exists():
        return []
    files.replace(ws.path(name), text.encode())
    return [name]


def _settings(ws: Workspace, say: Language, fix_language: bool, private: bool, suggestions: list[Suggestion]) -> str:
    # A new status file carries the language itself; an existing one may be in another.
    lead = [f'language = "{say}"'] if fix_language and ws.status.text.strip() and ws.file_language != say else []
    if private:
        lead.append("private = true")
        defaults = {"status": _PRIVATE_STATUS, "facts": "FACTS.local.yaml", "handoffs": "handoffs.local"}
        taken = {key: name for key, name in defaults.items() if ws.git.is_tracked(getattr(ws.paths, key))}
        lead += [f'paths.{key} = "{name}"' for key, name in taken.items()]
    probes = []
    for each in suggestions:
        probes += ["", f"# [probes.{each.name}]", f"# run = {json.dumps(each.command)}", f"# timeout = {each.timeout}"]
        probes += [f"# when = {json.dumps(list(each.when))}"] if each.when != OCCASIONS else []
    return "\n".join([*lead, *[""] * bool(lead), template(say, SETTINGS_FILE).rstrip(), *probes]) + "\n"


def _exclude(ws: Workspace) -> None:
    """Hide the state files through this clone's own ignore list."""
    if location := ws.git.location:
        path = location.common_dir / "info" / "exclude"
        names = [name for name in ws.paths.state if name != ATTRIBUTES_FILE]
        if contents := files.with_lines(path, [f"/{pattern(location.prefix + name)}" for name in names]):
            files.replace(path, contents)
