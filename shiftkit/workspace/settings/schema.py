"""Every setting: its key, its kind and its default. The readers and `check` both go by this list."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, Generic, TypeVar

from shiftkit.workspace.settings import kinds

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


LANGUAGE = _declare("language", kinds.one_of("", "en", "zh"), "")
PRIVATE = _declare("private", kinds.flag, False)
DEFAULT_BRANCH = _declare("default_branch", kinds.branch_name, "")
LOCK_SECONDS = _declare("lock_seconds", kinds.positive, 30.0)

STATUS_PATH = _declare("paths.status", kinds.project_path, "")
FACTS_PATH = _declare("paths.facts", kinds.project_path, "FACTS.yaml")
HANDOFFS_PATH = _declare("paths.handoffs", kinds.project_path, "handoffs")
HEADING = _declare("headings.NAME", kinds.one_of(*ROLES, "ignore"), "ignore")

OPEN_PROBE_SECONDS = _declare("open.probe_seconds", kinds.positive, 15.0)
RELAY_PROBE_SECONDS = _declare("relay.probe_seconds", kinds.positive, 60.0)
RELAY_COMMIT = _declare("relay.commit", kinds.flag, False)
RELAY_MESSAGE = _declare("relay.message", kinds.commit_message, "Relay by {agent}: {summary}")
RELAY_ON_BRANCH = _declare("relay.on_branch", kinds.one_of("status", "package"), "status")

PROBE_RUN = _declare("probes.NAME.run", kinds.text, "")
PROBE_RUN_WINDOWS = _declare("probes.NAME.run_windows", kinds.text, "")
PROBE_TIMEOUT = _declare("probes.NAME.timeout", kinds.positive, 120.0)
PROBE_WHEN = _declare("probes.NAME.when", kinds.any_of(*OCCASIONS), OCCASIONS)
PROBE_INPUTS = _declare("probes.NAME.inputs", kinds.texts, _NONE)
PROBE_PARALLEL = _declare("probes.NAME.parallel", kinds.flag, False)

_AGENT_NOTES: tuple[str, ...] = ("AGENTS.md", "CLAUDE.md")
CHECK_NOTES = _declare("check.notes", kinds.texts, _AGENT_NOTES)
HOOKS_CHECKPOINT = _declare("hooks.checkpoint", kinds.flag, True)
FIGURES_FILES = _declare("figures.files", kinds.texts, _NONE)
SYNC_REMOTE = _declare("sync.remote", kinds.text, "")
SYNC_TIMEOUT = _declare("sync.timeout", kinds.positive, 6.0)
TIER_MODEL = _declare("tiers.TIER.SHELL.model", kinds.text, "")
TIER_EFFORT = _declare("tiers.TIER.SHELL.effort", kinds.text, "")

PIPELINE_UNITS = _declare("pipeline.units", kinds.texts, (".", *_NONE))
PIPELINE_STAGES: Setting[tuple[kinds.StageRule, ...]] = _declare("pipeline.stages", kinds.stages, ())

NIGHT_FOR = _declare("night.for", kinds.duration, timedelta(hours=5))
NIGHT_ROUNDS = _declare("night.rounds", kinds.count, 50)
NIGHT_ROUND_TIMEOUT = _declare("night.round_timeout", kinds.duration, timedelta(minutes=30))
NIGHT_MAX_COST: Setting[float | None] = _declare("night.max_cost", kinds.positive, None)
NIGHT_SETUP = _declare("night.setup", kinds.texts, _NONE)
NIGHT_NOTIFY = _declare("night.notify", kinds.text, "")
NIGHT_PROTECT = _declare("night.protect", kinds.texts, _NONE)
NIGHT_ALLOW = _declare("night.allow", kinds.texts, _NONE)
NIGHT_ALLOW_DELETE = _declare("night.allow_delete", kinds.flag, False)
NIGHT_SKIP_PERMISSIONS = _declare("night.skip_permissions", kinds.flag, False)
