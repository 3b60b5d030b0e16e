"""The agents of a supervised night: which may be started, with what, and whose turn it is."""

import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.git.nights import no_pushing
from shiftkit.base.git.runner import environment
from shiftkit.base.local import FOLDER
from shiftkit.base.messages import Language, joined, msg
from shiftkit.base.process import Finished
from shiftkit.base.records import map_of
from shiftkit.base.text import clip, did_you_mean
from shiftkit.night.billing import codex_settings, reasons_to_bill
from shiftkit.night.headless import HEADLESS, Ending, Headless, events_in
from shiftkit.night.history import UNSERVED
from shiftkit.night.limits import NightLimits
from shiftkit.night.night_tree import NightTree
from shiftkit.night.protection import load_rules
from shiftkit.workspace.authority import ROUND_VARIABLE
from shiftkit.workspace.identity import check_name, inside_agent
from shiftkit.workspace.state import State

API_KEYS = tuple(key for shell in HEADLESS.values() for key in shell.api_keys)
_LONGEST_BACK_OFF = 900
_PYTHON_VARIABLE = "SHIFTKIT_PYTHON"


class Agent(NamedTuple):
    """A shell, or else any `command` that takes its prompt on stdin. `name` is what it signs records with."""

    name: str
    shell: Headless | None = None
    command: str = ""


def own_name(state: State) -> str:
    """The name of an agent that is no shell. A person's own would give it the steps that are theirs."""
    return state.me.name if state.caller.agent or inside_agent() else "night"


def named_shells(state: State, shells: Sequence[str]) -> list[Agent]:
    names = list(dict.fromkeys(name.strip().lower() for listed in shells for name in listed.split(",")))
    if unknown := [name for name in names if name not in HEADLESS]:
        hint = did_you_mean(unknown[0], list(HEADLESS)) or msg("; any other program goes to --command")
        known, name = joined(msg(" or "), HEADLESS), clip(unknown[0], 40)
        raise BadInput(msg("--with takes {shells}, not {name!r}{hint}", shells=known, name=name, hint=hint))
    return [Agent(check_name(state.caller.agent or name), HEADLESS[name], name) for name in names]


def choose_agents(
    state: State, shells: Sequence[str], command: str | None, limits: NightLimits, keys: bool
) -> list[Agent]:
    """`keys` lets an API key through."""
    if bool(shells) == (command is not None) or not (shells or (command or "").strip()):
        raise BadInput(msg("name the agent with either `--with claude|codex` or `--command 'CMD'`"), code="usage")
    agents = named_shells(state, shells) or [Agent(own_name(state), None, command or "")]
    for agent in agents:
        if limits.max_cost and not (agent.shell and agent.shell.reports_cost):
            raise no_cost_reports(agent.command if agent.shell else msg("a --command agent"))
        if agent.shell and not keys and (why := next(reasons_to_bill(state, agent.command, agent.shell), "")):
            raise Refused(why, code="api_key")
        if agent.shell and not shutil.which(agent.command):
            why = msg("`{command}` is not on PATH; install it and log in first", command=agent.command)
            raise Refused(why, code="no_agent")
        if agent.shell and agent.shell.sandboxed and sys.platform == "win32":
            _require_windows_sandbox(state)
    return agents


def _require_windows_sandbox(state: State) -> None:
    """Without one Codex can write nothing, and still reports success."""
    home, settings = codex_settings()
    if not (map_of(settings, "windows").get("sandbox") or load_rules(state.settings).skip_permissions):
        why = msg(
            "Codex can write nothing until its Windows sandbox is set up; set `[windows] sandbox` in {file}",
            file=home / "config.toml",
        )
        raise Refused(why, code="no_sandbox")


def no_cost_reports(who: str) -> Refused:
    why = msg(
        "{who} does not report its cost, so --max-cost (or `[night] max_cost`) cannot be held; use --for and --rounds",
        who=who,
    )
    return Refused(why, code="no_cost")


def command_line(agent: Agent, night: NightTree) -> str | list[str]:
    if agent.shell is None:
        return agent.command
    cap = night.history.limits.max_cost
    program, *arguments = agent.shell.command(night.rules, cap and cap - (night.history.cost or 0))
    return [shutil.which(program) or program, *arguments]


def agent_environment(
    agent: Agent, night: NightTree, number: int, added: Mapping[str, str], *, keys: bool
) -> dict[str, str]:
    inherited = {name: value for name, value in environment(added).items() if keys or name not in API_KEYS}
    if agent.shell and agent.shell.sandboxed:
        # In the sandbox the home folder is read-only, and these tools fail without a cache to write to.
        inherited |= {name: str(night.root / FOLDER / "tools" / name.lower()) for name in ("UV_CACHE_DIR", "GOCACHE")}
    return inherited | {
        # It is shared by all worktrees, and could be neither audited nor rolled back.
        "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
        ROUND_VARIABLE: str(number),
        _PYTHON_VARIABLE: sys.executable,
        "SHIFTKIT_AGENT": agent.name,
        "SHIFTKIT_SESSION": night.folder.id,
        "GIT_CEILING_DIRECTORIES": str(night.top.parent),
        "PWD": str(night.root),
        "PATH": os.pathsep.join((str(_launcher(night)), inherited.get("PATH", os.defpath))),
        **no_pushing(night.owner.git),
    }


def _launcher(night: NightTree) -> Path:
    """A folder with this very shiftkit in it and nothing else: ours may also hold a `python` that is not theirs."""
    # On Windows too, where Claude Code runs its commands in Git Bash.
    path = night.folder.prepare("bin/shiftkit")
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m shiftkit "$@"\n'
    files.replace(path, os.fsencode(script), sync=False)
    path.chmod(0o755)
    if sys.platform == "win32":
        # cmd reads a script in the console's code page, and a variable as Unicode.
        files.replace(path.with_suffix(".cmd"), f'@"%{_PYTHON_VARIABLE}%" -P -m shiftkit %*\r\n'.encode(), sync=False)
    return path.parent


def read_ending(agent: Agent, finished: Finished, log: Path, now: datetime, say: Language) -> Ending:
    """Of any other program only the exit code counts, whatever it prints."""
    last_line = finished.tail.rpartition("\n")[2]
    last_words = say("exit {code}: {line}", code=finished.code, line=last_line).rstrip(":： ")
    if finished.could_not_start:
        return Ending("failed", last_words, never_started=True)
    if agent.shell is None:
        return Ending("finished") if finished.code == 0 else Ending("failed", last_words)
    lines = log.read_text(encoding="utf-8", errors="replace").split("\n") if finished.logged else []
    # A shell that gives up before its first event says why in plain words.
    ending = agent.shell.ending(events_in(lines) or [{"type": "error", "message": last_line}], now)
    is_unexplained = ending.state == "failed" and ending.detail in ("", last_line)
    return ending._replace(detail=last_words) if is_unexplained else ending


class Rota:
    """Agents are used in the order given. One that was turned away is back at its reset, or after a pause.

    One that is locked out, or barred by an `error`, never is.
    """

    def __init__(self, agents: Sequence[Agent]) -> None:
        self._agents = agents
        self._back_at: dict[Agent, datetime | None] = {}
        self._refusals: Counter[Agent] = Counter()
        # The latest of each agent, and of any.
        self.refusals: dict[Agent, Ending] = {}
        self.last_refusal = Ending("usage_limit")

    def note(self, agent: Agent, ending: Ending, now: datetime) -> None:
        if ending.state not in (*UNSERVED, "error"):
            self._refusals[agent] = 0
            return
        # A reset time that keeps turning out wrong must not make the night spin.
        soonest = now + timedelta(seconds=min(4 ** self._refusals[agent], _LONGEST_BACK_OFF))
        back_at = soonest if ending.state == "unavailable" else ending.resets_at
        self._back_at[agent] = back_at and max(back_at, soonest)
        self._refusals[agent] += 1
        self.refusals[agent] = self.last_refusal = ending

    def first_free(self, now: datetime) -> tuple[Agent, datetime] | None:
        """Who can work soonest, and from when."""
        waiting = ((agent, self._back_at.get(agent, now)) for agent in self._agents)
        return min(((agent, max(at, now)) for agent, at in waiting if at), key=lambda pair: pair[1], default=None)
