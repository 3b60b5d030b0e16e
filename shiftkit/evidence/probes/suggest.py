"""Probes that a project's own files point to. Nothing is run to find them."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.workspace.settings.schema import PROBE_TIMEOUT, PROBE_WHEN

_PYTEST_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
# A probe must end by itself and change no file.
_UNFIT = r"no test specified|--watch(?!\w*=false)|--fix\b|--write\b"


class Suggestion(NamedTuple):
    name: str
    command: str
    when: tuple[str, ...]
    timeout: int


def suggest_probes(root: Path) -> list[Suggestion]:
    """Quick checks first. Where two tools want one name, the later has its tool's name in front."""
    by_tool = {"pytest": list(_pytest(root)), "npm": list(_npm(root))}
    if (root / "Cargo.toml").is_file():
        by_tool["cargo"] = [_quick("check", "cargo check --quiet"), _suite("cargo test --quiet")]
    if (root / "go.mod").is_file():
        by_tool["go"] = [_quick("vet", "go vet ./..."), _suite("go test ./...")]
    offered = [(tool, suggestion) for tool, suggestions in by_tool.items() for suggestion in suggestions]
    offered += [("make", each) for each in _make(root, [suggestion.command for _, suggestion in offered])]
    found: dict[str, Suggestion] = {}
    for tool, suggestion in offered:
        name = f"{tool}-{suggestion.name}" if suggestion.name in found else suggestion.name
        found[name] = suggestion._replace(name=name)
    return sorted(found.values(), key=lambda suggestion: "open" not in suggestion.when)


def _quick(name: str, command: str) -> Suggestion:
    return Suggestion(name, command, PROBE_WHEN.default, int(PROBE_TIMEOUT.default))


def _suite(command: str) -> Suggestion:
    return Suggestion("tests", command, ("relay", "night"), 600)


def _text(root: Path, name: str) -> str:
    try:
        file = files.read_text(root / name, name)
    except ShiftkitError:
        return ""
    return file.text if file else ""


def _pytest(root: Path) -> Iterator[Suggestion]:
    patterns = ("pytest.ini", "conftest.py", "test_*.py", "test*/conftest.py", "test*/test_*.py", "test*/*/test_*.py")
    has_tests = any(any(root.glob(pattern)) for pattern in patterns)
    if has_tests or any("pytest" in _text(root, name) for name in _PYTEST_SETTINGS):
        yield _suite(f"{_python_runner(root)}pytest -q")


def _python_runner(root: Path) -> str:
    for lock, runner in (("uv.lock", "uv run "), ("poetry.lock", "poetry run ")):
        if (root / lock).is_file():
            return runner
    python = Path(".venv", "Scripts", "python.exe") if sys.platform == "win32" else Path(".venv", "bin", "python")
    return f"{python} -m " if (root / python).exists() else ""


def _npm(root: Path) -> Iterator[Suggestion]:
    try:
        scripts = dict(json.loads(_text(root, "package.json"))["scripts"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return
    manager = next((name for lock, name in _NODE_LOCKS.items() if (root / lock).is_file()), "npm")
    usable = {name for name, script in scripts.items() if script and not re.search(_UNFIT, str(script))}
    for name in ("lint", "typecheck", "type-check"):
        if name in usable:
            yield _quick(name, f"{manager} run {name}")
    if "test" in usable:
        yield _suite("bun run test" if manager == "bun" else f"{manager} test")


def _make(root: Path, suggested: Sequence[str]) -> Iterator[Suggestion]:
    """The usual targets, except one that only repeats a command already suggested."""
    text = _text(root, "GNUmakefile") or _text(root, "makefile") or _text(root, "Makefile")
    rules = re.findall(r"(?m)^(\w[\w .-]*):(?!:*=)(.*(?:\n\t.*)*)", text)
    recipes = {target: recipe for targets, recipe in rules for target in targets.split()}
    calls = ["pytest" if "pytest" in command else re.split(r" [-.]", command)[0] for command in suggested]

    def adds_something(target: str) -> bool:
        return target in recipes and not any(call in recipes[target] for call in calls)

    if adds_something("lint") and not re.search(_UNFIT, recipes["lint"]):
        yield _quick("lint", "make lint")
    # By convention `make check` is the whole suite.
    suite = next((name for name in ("test", "tests") if name in recipes), "check")
    if adds_something(suite):
        yield _suite(f"make {suite}")
