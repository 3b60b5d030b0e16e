"""The rules of a night: what it may run and touch, and which changes the owner must hear of."""

import glob
import json
import posixpath
import re
import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.evidence.probes.definition import Probe, load_probes
from shiftkit.setup.catalog import SHELLS
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.settings import SETTINGS_FILE, Settings, schema

READING_COMMANDS = ("shiftkit", "git status", "git diff", "git log", "git show", "git blame", "git grep")
FORBIDDEN_COMMANDS = (
    *("git push", "git rm", "git stash", "gh", "ssh", "scp", "docker push", "kubectl", "helm", "terraform", "pulumi"),
    *("npm publish", "pnpm publish", "yarn publish", "cargo publish", "uv publish", "poetry publish", "gem push"),
    *("twine", "vercel", "netlify", "wrangler", "fly", "firebase deploy", "make deploy", "npm run deploy"),
    *("shiftkit setup", "shiftkit night"),
)
_TEST_PATH = r"(?i)(^|/)(tests?|__tests__|specs?|e2e)/|(^|[/._-])(tests?|spec)[._-]|(^|/)conftest\.py$"
_CHECK_SETTINGS = r"""(?x)(^|/)(
    \.?(pytest|tox|mypy|ruff|biome|golangci|clippy|nextest|rubocop|phpunit|phpstan|swiftlint|pre-commit-config)
      \.(ini|toml|jsonc?|ya?ml|xml|neon)(\.dist)?
  | (jest|vitest|vite|ava|karma|playwright|cypress|eslint|stylelint)\.(conf|config|workspace|setup)\.[\w.]+
  | \.?(eslint|mocha|stylelint|oxlint|nyc|c8|pylint|coverage)rc(\.\w+)? | \.(eslintignore|flake8|rspec)
  | (ts|js|pyright)config[\w.]*\.json | setup\.cfg | noxfile\.py | pyproject\.toml | package\.json | Cargo\.toml
)$"""
# Files that hold much else, with the keys in them that bear on a check.
_CHECK_KEYS = {
    "pyproject.toml": r"tool\.(pytest|ruff|mypy|pyright|pylint|flake8|coverage|tox|ty|black|isort|hatch\.envs)",
    "package.json": r"scripts|jest|mocha|ava|vitest|nyc|c8|eslintConfig|eslintIgnore|stylelint|xo",
    "Cargo.toml": r"(workspace\.)?lints|test|lib\.(doc)?test|package\.autotests|workspace\.(default-members|exclude)",
}
_ONLY_READ = ("grep", "test", "[", "!", "cat", "cmp", "diff", "ls", "ruff", "mypy")
_RUN_BY = {"Makefile": "make", "justfile": "just"}
_MOST_IGNORED = 500


class NightRules(NamedTuple):
    """What the owner's settings say of a night, and the probes that judge it."""

    setup: tuple[str, ...]
    notify: str
    protect: tuple[str, ...]
    allow: tuple[str, ...]
    allow_delete: bool
    skip_permissions: bool
    probes: tuple[Probe, ...]


def load_rules(settings: Settings) -> NightRules:
    settings.require_sound("night")
    protect: tuple[str, ...] = settings[schema.NIGHT_PROTECT]
    return NightRules(
        setup=settings[schema.NIGHT_SETUP],
        notify=settings[schema.NIGHT_NOTIFY],
        protect=tuple(path.replace("\\", "/").removeprefix("./").strip("/") for path in protect),
        allow=settings[schema.NIGHT_ALLOW],
        allow_delete=settings[schema.NIGHT_ALLOW_DELETE],
        skip_permissions=settings[schema.NIGHT_SKIP_PERMISSIONS],
        # Without its inputs a probe always runs: an earlier pass is kept where the agent can write.
        probes=tuple(p._replace(inputs=()) for p in load_probes(settings) if "night" in p.when and p.command),
    )


def agent_files() -> list[str]:
    """The skills, instructions and settings of every shell."""
    paths = ["CLAUDE.local.md", "SKILL.md", "skills/shiftkit-*", ".codex/rules"]
    for shell in SHELLS.values():
        places = [shell.skills, shell.instructions.file, *shell.instructions.rivals]
        places += [part.file for part in (shell.hooks, shell.mcp) if part]
        places += [shell.agents.folder] if shell.agents else []
        paths += [path for place in places for path in (place.project, place.private)]
    return sorted(set(paths) - {""})


def protected(rules: NightRules) -> list[str]:
    return [*rules.protect, SETTINGS_FILE, ATTRIBUTES_FILE, *agent_files()]


def is_protected(path: str, rules: NightRules) -> bool:
    """`path` starts at the project's root. As in an ignore file, a pattern covers what is under it, at any depth."""
    parts = path.casefold().split("/")
    spans = {"/".join(parts[start:end]) for start in range(len(parts)) for end in range(start + 1, len(parts) + 1)}
    folders = [shell.folder.project for shell in SHELLS.values() if shell.folder.project]
    patterns = {pattern.casefold() for pattern in (*protected(rules), *folders)}
    patterns |= {pattern.replace("**/", "") for pattern in patterns}
    return any(span == pattern or fnmatchcase(span, pattern) for pattern in patterns for span in spans)


def guarded_files(root: Path, patterns: Sequence[str]) -> list[str]:
    """The small files that these patterns name, so that the audit sees them even where git ignores them."""
    found: list[str] = []
    for pattern in patterns:
        for spelling in (pattern, f"{pattern}/**"):
            matches = glob.iglob(spelling, root_dir=root, recursive=True, include_hidden=True)
            names = (Path(name).as_posix() for name in islice(matches, _MOST_IGNORED))
            found += (name for name in names if _is_small_file(root, name))
    return sorted(set(found))


def _is_small_file(root: Path, name: str) -> bool:
    path = root / name
    is_own = not name.startswith((".shiftkit/", "../")) and ".git" not in name.split("/")
    return is_own and path.is_file() and path.stat().st_size <= files.DOCUMENT_LIMIT


def is_check_settings(path: str) -> bool:
    """Whether a test runner or a linter reads its settings here."""
    return bool(re.search(_CHECK_SETTINGS, path))


def check_settings(path: str, text: str) -> object:
    """As much of such a file as bears on a check: a new dependency does not."""
    if not (keys := _CHECK_KEYS.get(posixpath.basename(path))):
        return text

    def picked(table: object, prefix: str) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in table.items() if isinstance(table, dict) else ():
            found |= {prefix + key: value} if re.fullmatch(keys, prefix + key) else picked(value, f"{prefix}{key}.")
        return found

    try:
        return picked(json.loads(text or "{}") if path.endswith(".json") else tomllib.loads(text), "")
    except (ValueError, RecursionError):
        return text


def is_test(path: str, rules: NightRules) -> bool:
    """Whether a change here could be what made a probe pass: a test, or a file that a probe runs."""
    name, module = posixpath.basename(path), path.removesuffix(".py").replace("/", ".")
    steps = (step for probe in rules.probes for step in re.split(r"[;&|\n]+", probe.command))
    words = [re.findall(r"[^\s'\"=]+", step.replace("\\", "/")) for step in steps]
    run = {posixpath.basename(word) for step in words if step and step[0] not in _ONLY_READ for word in step}
    return bool(re.search(_TEST_PATH, path)) or not run.isdisjoint((name, module, _RUN_BY.get(name)))
