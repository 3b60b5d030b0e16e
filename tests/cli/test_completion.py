"""Completion as bash drives it, through the script that `--install-completion` writes."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

COMPLETE = {"_SHIFTKIT_COMPLETE": "complete_bash"}


def offered(repo, typed):
    """What Tab offers after `shiftkit TYPED`."""
    env = COMPLETE | {"COMP_WORDS": f"shiftkit {typed}", "COMP_CWORD": str(typed.count(" ") + 1)}
    result = repo.run(env=env)
    assert (result.code, result.err) == (0, "")
    return result.out.split()


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("fa", ["fact", "fail"]),
        ("fact co", ["correct", "confirm"]),
        ("relay --d", ["--done", "--drop", "--dry-run"]),
        ("resume --b", ["--budget"]),
        ("fact add text --wa", ["--watch"]),
        ("probe a", ["add"]),
        ("setup claude co", ["codex", "copilot"]),
        ("nonsense --x", []),
    ],
)
def test_commands_and_flags(project, typed, words):
    assert offered(project, typed) == words


def test_every_listed_command_completes_its_flags(project):
    commands = offered(project, "")
    assert "open" in commands
    assert "hook" not in commands
    assert all("--help" in offered(project, f"{command} --") for command in commands)


def test_ids_of_the_right_kind_and_nothing_tracked_changes(project, tmp_path):
    fact = project.json("fact", "add", "Pages hold 500 rows")["id"]
    relay = project.json("relay")["id"]
    handoff = project.json("offer", "--to", "codex", "--summary", "Port it", "--acceptance", "Runs")["id"]
    before = project.files()
    assert offered(project, "fact retract ") == [fact]
    assert offered(project, "log ") == [relay]
    assert offered(project, "accept ") == offered(project, "verify --relay h") == [handoff]
    assert {fact, relay, handoff} <= set(offered(project, "show "))
    assert offered(type(project)(tmp_path), f"show --project {project.path} f-") == [fact]
    assert project.files() == before


def test_a_broken_project_offers_nothing(project):
    project.write("shiftkit.toml", "[probes")
    assert offered(project, "show ") == []


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_installed_into_a_real_bash(project):
    fact = project.json("fact", "add", "Pages hold 500 rows")["id"]
    script = """
        shiftkit --show-completion > ~/shown && shiftkit --install-completion >&2 && . ~/.bashrc
        COMP_WORDS=(shiftkit fact confirm f-) COMP_CWORD=3
        _shiftkit_completion shiftkit && echo "${COMPREPLY[@]}"
    """
    done = subprocess.run(["bash", "-c", script], cwd=project.path, capture_output=True, text=True)
    assert done.stdout.split() == [fact], done.stderr
    assert "complete_bash" in Path(os.environ["HOME"], "shown").read_text()
