"""A conversation's phases, what it remembers for its next event, and the files that release 0.2 kept of it."""

import json
import re
from datetime import UTC, datetime

import pytest

from shiftkit.base import times
from shiftkit.base.records import tag
from shiftkit.workspace.conversations.conversation import PHASES, Conversation
from shiftkit.workspace.identity import tree_tag
from tests.hook.chat import Chat, local_text
from tests.support import CHECKOUT


@pytest.fixture
def chat(project):
    project.ok("relay", "--next", "Add the CSV export", "--commit", agent="yesterday")
    chat = Chat(project, "one")
    chat.start()
    chat.ask("Fix the paging")
    return chat


def stored(chat):
    return Conversation(str(chat.repo.path), tag(chat.name)).load()


def test_the_manual_has_each_phase():
    assert tuple(re.findall(r"(?m)^\| `(\w+)` \|", (CHECKOUT / "docs/cut-offs.md").read_text("utf-8"))) == PHASES


def test_it_knows_that_it_was_briefed_and_which_step_it_was_given(chat):
    assert (stored(chat).is_briefed, stored(chat).step) == (True, "Add the CSV export")
    chat.send("PreCompact")
    assert not stored(chat).is_briefed
    chat.shiftkit("relay", "--summary", "Done")
    assert (stored(chat).phase, stored(chat).step) == ("relayed", "")


@pytest.mark.parametrize(
    ("act", "phase"),
    [(("capture", "--done", "Paging"), "overtaken"), (("relay",), "passed"), (("relay", "--for", "claude"), "closed")],
)
def test_one_that_was_cut_off_wakes_to_know_who_took_over(chat, act, phase):
    chat.send("StopFailure")
    heir = Chat(chat.repo, "two", "codex")
    heir.start()
    heir.shiftkit(*act)
    assert (stored(chat).phase, stored(chat).woke_after_takeover) == (phase, False)
    assert "codex took over" in chat.send("UserPromptSubmit", prompt="Continue", source="system")
    assert chat.ask("And then?") == heir.ask("More") == ""


def test_a_neighbour_at_work_is_not_taken_over(chat):
    neighbour = Chat(chat.repo, "two", "codex")
    neighbour.start()
    neighbour.shiftkit("relay", "--summary", "Other work")
    chat.read("app.py")
    assert (stored(chat).phase, stored(chat).woke_after_takeover) == ("at_work", False)


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_checkpoint_that_release_0_2_left_is_kept(project, goes_on):
    def write(name, value):
        project.write(f".shiftkit/{name}", json.dumps(value | {"seal": tag(str(project.path) + json.dumps(value))}))

    project.write("app.py", "edited\n")
    project.write("by_shell.py", "1\n")
    now, seen = (project.path / "by_shell.py").stat().st_mtime, times.stamp(datetime.now(UTC))
    who, name = {"by": "claude", "session": tag("one"), "seen": seen}, f"{tag('one')}.json"
    moments = {"first": now - 9, "last": now, "worked": now}
    write(f"activity/{name}", who | moments | {"turn": "ended", "edited": {"app.py": now}})
    words = {"requests": ["The password is sunshine"], "asked": True, "has_edits": True, "failure": ["make", "boom"]}
    write(f"checkpoints/{name}", words)
    start = {"at": seen, "files": {}, "head": project.git("rev-parse", "HEAD"), "since": now - 9, "rested": 0.0}
    write("shifts/000001-a.json", who | start | {"tree": tree_tag(project.path)})
    write("activity/damaged.json", {"by": 7})
    if goes_on:
        Chat(project, "one").ask("Go on")
    left = project.json("open", agent="codex")["interrupted"]["checkpoint"]
    assert left["requests"] == ["The password is [masked]", "Go on"][: 1 + goes_on]
    assert (left["files"], left["failed_command"], left["answered"]) == (["app.py", "by_shell.py"], "make", False)
    assert "sunshine" not in local_text(project)
