"""Formatted packages, printed commands, a stranger's probes, and dates."""

import hashlib
import json
import re
import subprocess

import pytest

from shiftkit.base.text import shell_word
from shiftkit.workspace.logs.packages import words_digest
from tests.support import time_zone

HOSTILE = "$(touch PWN)"


@pytest.mark.parametrize(
    ("written", "formatted"),
    [
        ('---\nid: "h-1"\ntags: ["a", "b"]\n---\n', "---\nid: 'h-1'\ntags:\n  [a, b]\n---\n"),
        ('---\nid: "h-1"\n---\n\n# T\n', '______________________________\n\n## id: "h-1"\n\n# T\n'),
        ("- *a* __init__.py x < 5 & y\n", "* _a_ **init**.py x \\< 5 &amp; y\r\n"),
        ("1. one\n2. two\n- 5. three\n", "1. one\n1. two\n\n- 1. three\n"),
        ("# Done!\nsee https://x.org/a_b", "# Done\n\nsee\n<https://x.org/a_b>\n"),
        ("重试3次 [l](文档.md)", "重\n试 3 次 [l](%E6%96%87%E6%A1%A3.md)"),
    ],
)
def test_what_formatters_change_does_not_count(written, formatted):
    assert words_digest(written) == words_digest(formatted)


def test_a_changed_word_number_or_sign_counts():
    texts = (
        "x < 5.",
        "x > 5.",
        "x < 6.",
        "x < -5.",
        "y < 5.",
        "X < 5.",
        "x 5 <",
        "a != b",
        "a = b",
        "要",
        "不要",
        "a b",
        "ab",
    )
    assert len(set(map(words_digest, texts))) == len(texts)


@pytest.mark.parametrize("stored_by", ["this version", "the release"])
def test_a_formatted_package_passes_and_a_reworded_one_does_not(project, stored_by):
    offer = project.json("offer", "--to", "codex", "--summary", "Retry *twice*", "--acceptance", "Tests pass")["id"]
    name = next(name for name in project.files() if name.endswith(f"{offer}.md"))
    if stored_by == "the release":
        exact = f'"digest": "{hashlib.sha256(project.read(name).encode()).hexdigest()}"'
        project.write("handoffs/TRAIL.yaml", re.sub(r'"words": "\w+"', exact, project.read("handoffs/TRAIL.yaml")))
        project.commit()
    formatted = project.read(name).replace('"', "'").replace("*", "_") + "\n"
    project.write(name, formatted.replace("twice", "thrice"))
    assert (project.run("check").code, project.run("accept", offer, agent="codex").code) == (1, 1)
    project.write(name, formatted)
    assert (project.run("check").code, project.run("accept", offer, agent="codex").code) == (0, 0)


@pytest.mark.parametrize(
    "text", [HOSTILE, "`touch PWN`", "a b", "it's", "a'$(touch PWN)'", "’;x", "", "~", "*", "a\\", "克劳德", "a\nb"]
)
def test_a_quoted_word_reaches_the_program_as_it_is(tmp_path, text):
    done = subprocess.run(
        ["sh", "-c", f"printf '[%s]' {shell_word(text)}"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, list(tmp_path.iterdir())) == (f"[{text}]", [])


def test_no_printed_command_runs_what_came_with_a_clone(project):
    project.ok("capture", "--next", "A", agent=HOSTILE, now="2026-03-02T10:00:00Z")
    project.ok("review", "request", HOSTILE, "--product", "app.py", "--requirement", "R")
    project.append("FACTS.yaml", f'- {{"id": "{HOSTILE}", "text": "Typed", "until": "soon"}}\n')
    project.append("shiftkit.toml", f'[probes."{HOSTILE}"]\nrun = "true"\n')
    asked = (
        ("open",),
        ("context",),
        ("check",),
        ("review", "check", HOSTILE),
        ("review", "approve", f"b{HOSTILE}", "--quote", "Yes"),
    )
    printed = "".join(
        str(part) for words in asked for part in project.run(*words, agent="codex", env={"SHIFTKIT_TRUST": "ask"})
    )
    commands = [each for each in re.findall(r"`((?:shiftkit|git) [^`]*)`", printed) if "PWN" in each]
    assert len(set(commands)) >= 3, printed
    subprocess.run(["sh", "-c", "\n".join(f": {each}" for each in commands)], cwd=project.path, check=True)
    assert not (project.path / "PWN").exists()


@pytest.fixture
def in_auckland():
    with time_zone("NZDT-13"):
        yield


def test_every_date_is_the_local_day(project, in_auckland):
    now = "2026-03-02T20:00:00Z"
    project.ok("capture", "--next", "Retry", now=now)
    relay = project.json("relay", "--close", "Retry", "--fact", "A", now=now)
    project.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Retry\n")
    printed = [
        project.ok(*words, now=now) for words in (("open",), ("log",), ("show", relay["id"]), ("fact", "list", "--all"))
    ]
    assert set(re.findall(r"2026-\d\d-\d\d", json.dumps([relay["package"], project.read(), printed]))) == {"2026-03-03"}


@pytest.mark.parametrize("day", ["9999-12-31", "0001-01-01", "1969-12-31", "2400-02-29"])
def test_any_day_of_the_calendar_is_accepted(project, in_auckland, day):
    project.ok("ask", "Which?", "--due", day)
    project.ok("log", "--since", day)
    if day > "2100":
        project.ok("fact", "add", "Lasting", "--until", day)
        assert [fact["state"] for fact in project.json("fact", "list")["facts"]] == ["current"]
    project.ok("open")
