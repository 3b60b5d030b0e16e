import inspect
import os
import subprocess
import sys
import typing

import pytest

import shiftkit
from tests.release.surface import hints_of
from tests.support import CHECKOUT


def reachable(hint, found):
    """Our classes in a hint, in their fields, and in what their methods and properties return."""
    for inner in typing.get_args(hint):
        reachable(inner, found)
    if isinstance(hint, type) and hint.__module__.startswith("shiftkit.") and hint not in found:
        found.add(hint)
        members = (getattr(member, "fget", member) for name, member in vars(hint).items() if not name.startswith("_"))
        returned = [hints_of(member).get("return") for member in members if inspect.isfunction(member)]
        for inner in (*returned, *(hints_of(hint).values() if hasattr(hint, "_fields") else ())):
            reachable(inner, found)
    return found


def test_every_type_that_a_call_can_return_is_exported():
    types = reachable(shiftkit.Project, set())
    assert {shiftkit.Handoffs, shiftkit.Step, shiftkit.Commit} < types
    assert types - {getattr(shiftkit, name) for name in shiftkit.__all__} == set()


def test_states_are_literals():
    loose = [
        f"{result.__name__}.{field}"
        for result in reachable(shiftkit.Project, set())
        if hasattr(result, "_fields")
        for field, hint in hints_of(result).items()
        if field in ("state", "mode", "verdict", "outcome") and hint in (str, str | None)
    ]
    assert loose == []


def test_the_manual_names_every_export():
    manual = (CHECKOUT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in shiftkit.__all__ if f"`{name}`" not in manual] == []


def test_a_mistyped_name_cannot_be_imported():
    with pytest.raises(ImportError, match="Chekc"):
        from shiftkit import Chekc  # noqa: F401


def test_the_package_and_project_load_no_result():
    code = "import sys; from shiftkit import Project, Refused, base; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "shiftkit.fronts.project" in loaded
    assert not [name for name in loaded if name.startswith(("shiftkit.fronts.results", "shiftkit.night"))]


def test_mypy_knows_every_export_and_rejects_a_typo_and_a_wrong_state(tmp_path):
    lines = [
        f"from shiftkit import {', '.join(shiftkit.__all__)}",
        "from shiftkit import Chekc",
        'results: tuple[ProbeResult, ...] = Project().probe("tests")',
        'print(results[0].state == "pass")',
        'print(results[0].state == "pased")',
    ]
    (tmp_path / "user.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "--no-error-summary", "user.py"]
    env = os.environ | {"MYPYPATH": str(CHECKOUT)}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    errors = [(line.split(":")[1], line.split()[-1]) for line in done.stdout.splitlines() if ": error:" in line]
    assert errors == [("2", "[attr-defined]"), ("5", "[comparison-overlap]")], done
