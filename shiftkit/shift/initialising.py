"""`init`: create what is missing, and overwrite nothing."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base import files, phrases
from shiftkit.base.assets import template
from shiftkit.base.errors import BadInput
from shiftkit.base.git.repository import pattern
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import noted
from shiftkit.base.text import one_line, some_of
from shiftkit.evidence.probes.suggest import Suggestion, suggest_probes
from shiftkit.status.document import Document
from shiftkit.workspace.attributes import attributes_change, ensure_attributes
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write_files
from shiftkit.workspace.logs.log_writer import HEADER
from shiftkit.workspace.paths import ATTRIBUTES_FILE, STATUS_NAMES
from shiftkit.workspace.roots import private_home
from shiftkit.workspace.settings import SETTINGS_FILE, parse_settings, schema
from shiftkit.workspace.state import State

_PRIVATE_STATUS = "STATUS.local.md"


class InitResult(NamedTuple):
    """`created` has the files that were made or added to. `probes` are the suggested ones, written as comments."""

    created: tuple[str, ...]
    probes: tuple[str, ...]
    lines: tuple[str, ...]


def init(state: State, language: str | None, private: bool) -> InitResult:
    if language is not None and language not in tuple(Language):
        raise BadInput(msg("--language is en or zh, not {language!r:.20}", language=language))
    name = one_line(state.root.name)
    with write_files(_at_private_home(state) if private else state) as changes:
        state = changes.state
        say = Language(language) if language else state.say
        is_new = not state.path(SETTINGS_FILE).exists()
        if private and not is_new and not state.settings[schema.PRIVATE]:
            raise BadInput(
                msg(
                    "{file} exists, and is not private; add `private = true` at its top, or leave --private off",
                    file=SETTINGS_FILE,
                )
            )
        suggestions = suggest_probes(state.root) if is_new else []
        # A private project leaves tracked notes alone, but they are still worth reading.
        found = state.paths.status if _was_searched_for(state) else state.paths.read_only
        if is_new and private and state.git.is_tracked(state.paths.status):
            found = state.paths.status
        reason = _sign_of_pull_requests(state, say) if is_new and not private else ""
        if is_new:
            settings = _settings(state, say, bool(language), private, suggestions)
            settings = _for_pull_requests(settings) if reason else settings
            _create(changes, SETTINGS_FILE, settings)
            state = State(state.root, state.caller, settings=parse_settings(settings), git=state.git)
        elif found == state.paths.status:
            _record_status(changes, found)
        status = Document(template(say, "STATUS.md").replace("{name}", name))
        if found:
            status = status.also_reading(found, state.paths.link(found), say)
        _create(changes, state.paths.status, status.text)
        _create(changes, state.paths.facts, HEADER)
        created = list(changes.state.rewritten)
        if attributes_change(state, driver=True) and not state.settings[schema.PRIVATE]:
            created.append(ATTRIBUTES_FILE)
    # In a private project these two go into `.git`, which no plan may name.
    ensure_attributes(state, driver=True)
    if state.settings[schema.PRIVATE]:
        _exclude(state)
    lines = _told(state, say, created, found, reason, suggestions)
    return InitResult(tuple(created), tuple(each.name for each in suggestions), tuple(lines))


def _told(
    state: State, say: Language, created: list[str], found: str, reason: str, suggestions: list[Suggestion]
) -> list[str]:
    lines = [say("Created {files}", files=phrases.names(created)) if created else say("Nothing was missing.")]
    if created == [ATTRIBUTES_FILE]:
        lines = [say("Brought {file} up to date", file=ATTRIBUTES_FILE)]
    if found == state.paths.status:
        lines.append(
            say(
                "The status file is {file}; `[paths] status` in {settings} changes that.",
                file=found,
                settings=SETTINGS_FILE,
            )
        )
    elif found:
        lines.append(
            say(
                "{kept} is only read, so this starts {file}. Briefings carry both.", kept=found, file=state.paths.status
            )
        )
    lines += [reason] if reason else []
    if suggestions:
        names = some_of([noted(each.name, f"`{each.command}`") for each in suggestions], 4)
        lines.append(say("Probes to uncomment in {file}: {probes}", file=SETTINGS_FILE, probes=names))
    if created:
        lines.append(say("Start a shift with `shiftkit open`, end it with `shiftkit relay`."))
    return lines


def _sign_of_pull_requests(state: State, say: Language) -> str:
    """The line that tells why branches get files of their own; empty where nothing shows that they should."""
    if state.git.uses_pull_requests():
        return say(
            'History shows pull requests, so each branch keeps to its own files: `on_branch = "package"` in {file}.',
            file=SETTINGS_FILE,
        )
    if name := state.git.pull_request_template():
        return say(
            '{template} shows pull requests, so each branch keeps to its own files: `on_branch = "package"` in {file}.',
            template=name,
            file=SETTINGS_FILE,
        )
    return ""


def _for_pull_requests(settings: str) -> str:
    return settings.replace("# [relay]\n", '[relay]\non_branch = "package"\n', 1)


def _at_private_home(state: State) -> State:
    """Private state goes where all of the clone's worktrees find it, unless this one has begun a trail of its own."""
    home, trail = private_home(state.root), state.paths.trail
    if home == state.home or (state.path(trail).exists() and not state.git.is_tracked(trail)):
        return state
    with files.machine_errors(msg("cannot write {file}", file=str(home))):
        home.mkdir(parents=True, exist_ok=True)
    return State(home, state.caller, git=state.git)


def _create(changes: Changes, name: str, text: str) -> None:
    if not changes.state.path(name).exists():
        changes.rewrite(name, text.encode(), was=None)
    elif (
        name == (state := changes.state).paths.status
        and not state.path(name).stat().st_size
        and not state.stored.had_status
    ):
        # Left empty beside a log, it would be taken for one that an editor is saving.
        changes.rewrite(name, text.encode(), was=b"")


def _was_searched_for(state: State) -> bool:
    is_usual = state.paths.status.upper() in map(str.upper, STATUS_NAMES)
    return not is_usual and not state.settings[schema.STATUS_PATH]


def _status_setting(name: str) -> str:
    return f"status = {json.dumps(name, ensure_ascii=False)}"


def _record_status(changes: Changes, name: str) -> None:
    """Add the line to settings that exist, in whichever way they spell their `paths` table."""
    was = files.read_bytes(changes.state.path(SETTINGS_FILE), SETTINGS_FILE) or b""
    file, line = files.decode(was, SETTINGS_FILE), _status_setting(name)
    text, end = file.text, files.newline_of(file.text)
    under_header = re.sub(r"(?m)^\[paths\][^\r\n]*", lambda header: header[0] + end + line, text)
    for new in (under_header, f"{text}{end}[paths]{end}{line}{end}", f"paths.{line}{end}{text}"):
        with suppress(BadInput):
            if parse_settings(new)[schema.STATUS_PATH] == name:
                changes.rewrite(SETTINGS_FILE, file.encode(new), was=was)
                return


def _settings(state: State, say: Language, fix_language: bool, private: bool, suggestions: list[Suggestion]) -> str:
    # A new status file carries the language itself; an existing one may be in another.
    lead = [f'language = "{say}"'] if fix_language and state.status.text.strip() and state.file_language != say else []
    if private:
        lead.append("private = true")
        defaults = {"status": _PRIVATE_STATUS, "facts": "FACTS.local.yaml", "handoffs": "handoffs.local"}
        taken = {key: name for key, name in defaults.items() if state.git.is_tracked(getattr(state.paths, key))}
        lead += [f'paths.{key} = "{name}"' for key, name in taken.items()]
    is_open = not any(line.startswith("paths.") for line in lead)
    chosen = ["", "[paths]", _status_setting(state.paths.status)] if is_open and _was_searched_for(state) else []
    probes = []
    for each in suggestions:
        probes += ["", f"# [probes.{each.name}]", f"# run = {json.dumps(each.command)}", f"# timeout = {each.timeout}"]
        probes += [f"# when = {json.dumps(list(each.when))}"] if each.when != schema.OCCASIONS else []
    return "\n".join([*lead, *[""] * bool(lead), template(say, SETTINGS_FILE).rstrip(), *chosen, *probes]) + "\n"


def _exclude(state: State) -> None:
    """Hide the state files through this clone's own ignore list."""
    if location := state.git.location:
        path = location.common_dir / "info" / "exclude"
        names = [name for name in state.paths.state if name != ATTRIBUTES_FILE]
        if contents := files.with_lines(path, [f"/{pattern(location.prefix + name)}" for name in names]):
            files.replace(path, contents)
