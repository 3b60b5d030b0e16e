"""Every setting: its key, its kind and its default. The readers and `check` both go by this list."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, Generic, TypeVar

from shiftkit.workspace.settings.kinds import (
    StageRule,
    any_of,
    branch_name,
    commit_message,
    count,
    duration,
    flag,
    one_of,
    positive,
    project_path,
    stages,
    text,
    texts,
)

T = TypeVar("T")
Key = tuple[str, ...]

OCCASIONS: tuple[str, ...] = ("open", "relay", "night")
TIERS = ("light", "standard", "complex", "design", "deep")
ROLES = ("progress", "facts", "decisions", "handoffs", "next", "pitfalls", "index")
SHELLS = (
    *("claude", "codex", "cursor", "trae", "atomcode", "openclaw"),
    *("dsh", "gemini", "antigravity", "opencode", "copilot", "generic"),
)
_NONE: tuple[str, ...] = ()
# The parts of a key that the user fills in, and with what. None allows any name.
BLANKS = {"NAME": None, "TIER": TIERS, "SHELL": SHELLS}


class Setting(Generic[T]):
    def __init__(self, key: Key, kind: Callable[[object], T], default: T) -> None:
        self.key = key
        self.kind = kind
        self.default = default

    def of(self, *names: str) -> "Setting[T]":
        """With the blanks of its key filled in: `PROBE_TIMEOUT.of("tests")`."""
        given = iter(names)
        return Setting(tuple(next(given) if part in BLANKS else part for part in self.key), self.kind, self.default)


# A table maps each of its keys to a table or to a Setting.
TREE: dict[str, Any] = {}


def _declare(dotted: str, kind: Callable[[object], T], default: T) -> Setting[T]:
    setting, table = Setting(tuple(dotted.split(".")), kind, default), TREE
    for part in setting.key[:-1]:
        table = table.setdefault(part, {})
    table[setting.key[-1]] = setting
    return setting


LANGUAGE = _declare("language", one_of("", "en", "zh"), "")
PRIVATE = _declare("private", flag, False)
DEFAULT_BRANCH = _declare("default_branch", branch_name, "")
LOCK_SECONDS = _declare("lock_seconds", positive, 30.0)

STATUS_PATH = _declare("paths.status", project_path, "")
FACTS_PATH = _declare("paths.facts", project_path, "FACTS.yaml")
HANDOFFS_PATH = _declare("paths.handoffs", project_path, "handoffs")
HEADING = _declare("headings.NAME", one_of(*ROLES, "ignore"), "ignore")

OPEN_PROBE_SECONDS = _declare("open.probe_seconds", positive, 15.0)
RELAY_PROBE_SECONDS = _declare("relay.probe_seconds", positive, 60.0)
RELAY_COMMIT = _declare("relay.commit", flag, False)
RELAY_MESSAGE = _declare("relay.message", commit_message, "Relay by {agent}: {summary}")
RELAY_ON_BRANCH = _declare("relay.on_branch", one_of("status", "package"), "status")

PROBE_RUN = _declare("probes.NAME.run", text, "")
PROBE_RUN_WINDOWS = _declare("probes.NAME.run_windows", text, "")
PROBE_TIMEOUT = _declare("probes.NAME.timeout", positive, 120.0)
PROBE_WHEN = _declare("probes.NAME.when", any_of(*OCCASIONS), OCCASIONS)
PROBE_INPUTS = _declare("probes.NAME.inputs", texts, _NONE)
PROBE_PARALLEL = _declare("probes.NAME.parallel", flag, False)

_AGENT_NOTES: tuple[str, ...] = ("AGENTS.md", "CLAUDE.md")
CHECK_NOTES = _declare("check.notes", texts, _AGENT_NOTES)
HOOKS_CHECKPOINT = _declare("hooks.checkpoint", flag, True)
FIGURES_FILES = _declare("figures.files", texts, _NONE)
SYNC_REMOTE = _declare("sync.remote", text, "")
SYNC_TIMEOUT = _declare("sync.timeout", positive, 6.0)
TIER_MODEL = _declare("tiers.TIER.SHELL.model", text, "")
TIER_EFFORT = _declare("tiers.TIER.SHELL.effort", text, "")

PIPELINE_UNITS = _declare("pipeline.units", texts, (".", *_NONE))
PIPELINE_STAGES: Setting[tuple[StageRule, ...]] = _declare("pipeline.stages", stages, ())

NIGHT_FOR = _declare("night.for", duration, timedelta(hours=5))
NIGHT_ROUNDS = _declare("night.rounds", count, 50)
NIGHT_ROUND_TIMEOUT = _declare("night.round_timeout", duration, timedelta(minutes=30))
NIGHT_MAX_COST: Setting[float | None] = _declare("night.max_cost", positive, None)
NIGHT_SETUP = _declare("night.setup", texts, _NONE)
NIGHT_NOTIFY = _declare("night.notify", text, "")
NIGHT_PROTECT = _declare("night.protect", texts, _NONE)
NIGHT_ALLOW = _declare("night.allow", texts, _NONE)
NIGHT_ALLOW_DELETE = _declare("night.allow_delete", flag, False)
NIGHT_SKIP_PERMISSIONS = _declare("night.skip_permissions", flag, False)
