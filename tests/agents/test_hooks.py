"""Checkpoints and notes in all five CLIs. They are slow to start, so one conversation shows several things."""

import json
import re
import time

import pytest

from tests.agents.harness import HEADLESS
from tests.agents.model import Call, Read, Run, Say, UsageLimit, Write

pytestmark = pytest.mark.agents

STEP = "Add the CSV export"
REQUEST = "Drop the export and add retries"
RULE = "Never keep money in a float"
KEY = "sk-ant-api03-" + "Zq7xK2mP9vL4nB8w" * 5
PITFALL = "app.py is read once at boot, so restart the worker after a change"
FAILING = f"print('using', '{KEY[::-1]}'[::-1], flush=True)\nassert 2 + 2 == 5, 'gave up after ' + 'three tries'\n"
EDITS = {"claude": ["--allowedTools", "Bash", "Write"]}


def converse(agents, shell, repo, *steps, **options):
    return agents.converse(shell, repo, *steps, flags=EDITS.get(shell, ()), **options)


def checkpoint(repo):
    return (repo.json("context", agent="next")["interrupted"] or {}).get("checkpoint")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *(("claude", "codex"), ("codex", "claude"), ("gemini", "opencode"), ("opencode", "opencode2")),
        *(("opencode2", "copilot"), ("copilot", "gemini")),
    ],
)
def test_a_shift_survives_a_limit_and_a_pitfall_comes_once_when_its_file_is_touched(agents, project, first, second):
    project.write("test_retry.py", FAILING)
    others = [
        f"Supplier {n} answers slowly on weekends. " + "Ask again before giving up on it. " * 6 for n in range(40)
    ]
    notes = {"next": [STEP], "pitfalls": [*others, PITFALL]}
    # All of them, since Copilot CLI then runs Claude Code's hooks beside its own.
    project.ok("setup", *HEADLESS)
    project.commit()
    project.ok("relay", "--input", "-", stdin=json.dumps(notes), agent="yesterday")
    project.commit()

    steps = Write(project.path / "retry.py", "TRIES = 3\n"), Run("python test_retry.py")
    limit = UsageLimit(int(time.time()) + 7200)
    cut = converse(agents, first, project, *steps, limit, prompt=f"{REQUEST}, with {KEY}", subscription=True)
    assert (cut.code != 0, len(cut.requests)) == (True, 3), cut.out + cut.err
    assert cut.requests[0].text.count(STEP) == 1
    assert f"using {KEY}" in cut.requests[-1].text
    assert json.dumps(checkpoint(project)).count(REQUEST) == 1
    assert not [path for path in project.path.rglob("*") if path.is_file() and KEY[13:].encode() in path.read_bytes()]

    app = project.path / "app.py"
    relay = Run("shiftkit relay --summary 'Limit read'")
    resumed = converse(
        agents, second, project, Read(app), Run("cat app.py"), relay, Say("Relayed."), prompt="Take over"
    )
    assert resumed.code == 0, resumed.out + resumed.err
    for words in (REQUEST, "retry.py", "gave up after three tries", "shiftkit-night"):
        assert words in resumed.requests[0].text
    assert [request.text.count(PITFALL) for request in resumed.requests] == [0, 1, 1, 1]
    assert f"by {second.removesuffix('2')}" in project.ok("context", agent="next")
    assert "Take over" not in json.dumps(checkpoint(project))
    assert "opencode.json" not in project.git("status", "--porcelain")


TASK = {"description": "Add", "prompt": "Words of the agent"}
SUBAGENTS = {
    "claude": Call("Agent", TASK | {"subagent_type": "general-purpose", "run_in_background": False}),
    "copilot": Call("task", TASK | {"name": "adder", "agent_type": "general-purpose", "mode": "sync"}),
    "opencode": Call("task", TASK | {"subagent_type": "general"}),
    "opencode2": Call("subagent", TASK | {"agent": "general"}),
}


@pytest.mark.parametrize("shell", SUBAGENTS)
def test_a_subagent_gets_the_rules_once_and_works_for_its_conversation(agents, project, shell):
    project.ok("setup", *HEADLESS)
    project.ok("setup", "opencode", "--user", env={"HOME": str(agents.home)})
    project.ok("rule", "add", RULE, "--quote", "no floats, please")
    project.ok("relay", "--next", STEP, agent="yesterday")
    project.commit()
    steps = SUBAGENTS[shell], Write(project.path / "retry.py", "TRIES = 3\n"), Say("Added.")
    outcome = converse(agents, shell, project, *steps, Say("Half way there."), prompt=REQUEST)
    assert outcome.code == 0, outcome.out + outcome.err
    assert [(each.text.count(RULE), each.text.count(STEP)) for each in outcome.requests[:2]] == [(1, 1), (1, 0)]
    left = project.json("context", agent="next")["interrupted"]
    assert (left["checkpoint"]["requests"], left["files"], left["earlier"]) == ([REQUEST], ["retry.py"], [])
    assert shell == "copilot" or "Half way there." in json.dumps(left)


def test_opencode_keeps_a_subagent_in_its_conversation_and_the_reviewer_from_writing(agents, project):
    project.ok("setup", "opencode", "--agents")
    project.ok("setup", "opencode", "--user", env={"HOME": str(agents.home)})
    project.ok("relay", "--next", STEP, agent="yesterday")
    project.commit()

    def task(agent):
        return Call("task", {"description": "Look", "prompt": "Words of the agent", "subagent_type": agent})

    outcome = converse(
        agents,
        "opencode",
        project,
        Call("todowrite", {"todos": [{"content": "Wire the backoff", "status": "pending", "priority": "high"}]}),
        *(task("shiftkit-reviewer"), Say("Fine.")),
        *(task("general"), Run("echo id=$OPENCODE_SESSION_ID"), Say("Fine.")),
        Run("echo id=$OPENCODE_SESSION_ID"),
        Write(project.path / "retry.py", "TRIES = 3\n"),
        Say("Half way there."),
        prompt=REQUEST,
    )
    assert outcome.code == 0, outcome.out + outcome.err
    assert outcome.requests[0].text.count(STEP) == 1
    assert {"read", "bash", "edit", "write"} & set(outcome.requests[2].tools) == {"read"}
    inner, outer = (re.findall(r"id=(ses\w+)", outcome.requests[at].text) for at in (5, 7))
    assert inner == outer != []
    kept = json.dumps(checkpoint(project))
    assert all(words in kept for words in (REQUEST, "Wire the backoff", "Half way there.", "retry.py"))
    assert "Words of the agent" not in kept
