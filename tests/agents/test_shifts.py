"""Whole shifts in the real CLIs, after `setup`, with a scripted model."""

import re

import pytest

from shiftkit.base.records import tag
from tests.agents.model import Call, Run

pytestmark = pytest.mark.agents

BOTH = pytest.mark.parametrize("shell", ["claude", "codex"])
# As the relay skill teaches it.
RELAY = """shiftkit relay --input - <<'END'
summary: "Paging works"
facts: ["一页最多 500 行"]
next: ["Retry on 429"]
END"""


@pytest.fixture
def shop(project):
    project.ok("setup", "claude", "codex")
    project.commit("Wire the agents")
    return project


def converse(agents, shell, repo, *steps, **options):
    outcome = agents.converse(shell, repo, *steps, **options)
    assert outcome.code == 0, outcome.out + outcome.err
    return outcome


def conversation(outcome):
    return outcome.events[0].get("session_id") or outcome.events[0]["thread_id"]


def parties(repo):
    """Who wrote the trail."""
    return set(re.findall(r'"by": "(\w+)".*"session": "(\w+)"', repo.read("handoffs/TRAIL.yaml")))


def on_the_handoff(command):
    """The model takes the id from what it was told, as a real one must."""
    return lambda request: Run(command.format(re.findall(r"\bh-[0-9a-z]{10}\b", request.text)[-1]))


@BOTH
def test_a_relay_from_the_default_sandbox_reaches_the_resumed_conversation(agents, shop, shell):
    shop.ok("probe", "add", "boxed", "! touch .git/written")
    outcome = converse(agents, shell, shop, Run(RELAY))
    assert parties(shop) == {(shell, tag(conversation(outcome)))}
    assert "一页最多 500 行" in shop.read("FACTS.yaml")
    # Codex's sandbox holds the probes too. Claude Code has none by default.
    assert f"probes {int(shell == 'codex')}/1" in shop.read()
    shop.ok("capture", "--next", "Added while away", agent="tester")
    resume = ["--continue"] if shell == "claude" else ["resume", "--last"]
    assert "Added while away" in converse(agents, shell, shop, flags=resume).requests[0].text


def test_claude_is_briefed_again_after_compaction_and_its_user_is_reminded(agents, shop):
    edit = Call("Write", {"file_path": str(shop.path / "retry.py"), "content": "TRIES = 3\n"})
    outcome = converse(agents, "claude", shop, edit, flags=["--permission-mode", "acceptEdits"])
    assert "not captured (retry.py)" in outcome.out
    assert len(outcome.requests) == 2
    shop.ok("capture", "--next", "Added while away", agent="tester")
    compacted = converse(agents, "claude", shop, prompt="/compact", flags=["--continue"])
    (said,) = (e for e in compacted.events if e.get("hook_name") == "SessionStart:compact" and "output" in e)
    assert "Added while away" in said["output"]


@BOTH
def test_hook_tools_and_commands_are_one_party(agents, shop, shell):
    if shell == "codex":
        shop.append(".codex/config.toml", 'required = true\ndefault_tools_approval_mode = "approve"\n')
    steps = [
        Call("relay_capture", {"facts": ["Pages hold 500 rows"], "next": ["Retry on 429"]}, "shiftkit"),
        Run("shiftkit capture --done 'Read the gateway'"),
        Call("relay_open", {}, "shiftkit"),
    ]
    flags = ["--allowedTools", "mcp__shiftkit"] if shell == "claude" else []
    outcome = converse(agents, shell, shop, *steps, flags=flags)
    assert parties(shop) == {(shell, tag(conversation(outcome)))}
    assert "Next: Retry on 429" in outcome.requests[-1].text
    assert len(list((shop.path / ".shiftkit/conversations").iterdir())) == 1


def test_a_handoff_goes_from_claude_to_codex_and_is_verified(agents, shop):
    shop.ok("probe", "add", "raised", "grep -q 900 app.py")
    offer = "shiftkit offer --to codex --summary 'Raise the limit' --artifact app.py --probe raised"
    converse(agents, "claude", shop, Run(offer))
    converse(
        agents,
        "codex",
        shop,
        on_the_handoff("shiftkit accept {}"),
        Run("echo 'LIMIT = 900' > app.py"),
        on_the_handoff("shiftkit complete {} --artifact app.py --summary 'Raised to 900'"),
    )
    (waiting,) = set(re.findall(r"\bh-[0-9a-z]{10}\b", shop.ok("inbox")))
    assert shop.json("show", waiting)["state"] == "completed"
    converse(agents, "claude", shop, on_the_handoff("shiftkit verify {}"))
    shown = shop.json("show", waiting)
    assert shown["state"] == "verified"
    assert [record["by"] for record in shown["history"]] == ["claude", "codex", "codex", "claude"]
