"""Each conversation is told each thing once, and when it can hear it."""

import json
import subprocess

import pytest

from tests.hook.chat import Chat

STEP, RULE = "Retry on 429", "Keep app.py free of floats"


@pytest.fixture
def shop(project):
    project.ok("relay", "--next", STEP, "--pitfall", "The suite hangs unless TZ=UTC", agent="yesterday")
    project.commit()
    return project


def test_a_briefed_conversation_gets_only_what_is_new_from_open_and_all_from_context(shop):
    chat = Chat(shop, "one")
    assert "TZ=UTC" in chat.start()
    report = chat.shiftkit("open", "--full")
    assert STEP in "\n".join(report["lines"])
    assert "TZ=UTC" not in report["briefing"] and "`shiftkit context`" in report["briefing"]
    shop.edit("STATUS.md", "TZ=UTC\n", "TZ=UTC\n- The sandbox key expires nightly\n")
    new = chat.shiftkit("open", "--full")["briefing"]
    assert "project data" in new and "Pitfalls" in new and "expires nightly" in new and "TZ=UTC" not in new
    assert "TZ=UTC" in chat.shiftkit("context")["text"]
    assert "TZ=UTC" in Chat(shop, "unhooked").shiftkit("open", "--full")["briefing"]
    chat.send("PreCompact")
    assert "TZ=UTC" in chat.shiftkit("open", "--full")["briefing"]


def test_a_cut_off_is_not_quoted_twice(shop):
    first, second = Chat(shop, "one"), Chat(shop, "two")
    first.ask("Add the backoff")
    first.send("SessionEnd")
    assert "Add the backoff" in second.start()
    assert "Add the backoff" not in second.shiftkit("open", "--full")["briefing"]


def test_a_plugin_beside_committed_hooks_briefs_once_at_each_start(shop):
    def both(source):
        event = json.dumps({"hook_event_name": "SessionStart", "session_id": "one", "source": source})
        hooks = [
            shop.spawn("hook", "--shell", "claude", agent="", stdin=subprocess.PIPE, env={"CLAUDE_PLUGIN_ROOT": root})
            for root in ("", "/plugin")
        ]
        for hook in hooks:
            hook.stdin.write(event)
            hook.stdin.flush()
        return sum(STEP in hook.communicate()[0] for hook in hooks)

    assert (both("startup"), both("compact")) == (1, 1)


def test_after_geminis_clear_the_briefing_comes_with_the_request(shop):
    chat = Chat(shop, "one", "gemini")
    assert chat.start("clear") == ""
    said = chat.send("BeforeAgent", prompt="continue")
    assert STEP in said and "compacted" not in said
    assert chat.send("BeforeAgent", prompt="go on") == ""


def test_a_subagent_gets_the_settled_rules_once(shop):
    chat = Chat(shop, "one")
    assert chat.send("SubagentStart", agent_id="early") == ""
    shop.ok("rule", "add", RULE, "--quote", "no floats")
    shop.ok("rule", "add", "Only a proposal")
    assert chat.send("SubagentStart", agent_id="a").splitlines()[1:] == [f"- Rule: {RULE}"]
    assert chat.send("SubagentStart", agent_id="a") == ""
    assert chat.send("PostToolUse", agent_id="a", tool_name="Read", tool_input={"file_path": "app.py"}) == ""
    assert RULE in chat.read("app.py")


@pytest.mark.parametrize(("source", "is_cut_off"), [("user", False), ("system", True)])
def test_a_request_that_the_user_stopped_is_not_handed_on(shop, source, is_cut_off):
    chat = Chat(shop, "one")
    chat.start()
    chat.ask("Delete the old exports")
    assert chat.send("Interrupt", source=source) == ""
    chat.send("SessionEnd")
    assert ("Delete the old exports" in Chat(shop, "two").start()) == is_cut_off


def test_a_command_in_the_background_has_not_passed(shop):
    chat = Chat(shop, "one")
    chat.ask("Mend the tests")
    chat.fail("pytest", "1 failed in test_export")
    chat.send(
        "PostToolUse", tool_name="Bash", tool_input={"command": "pytest"}, tool_response={"backgroundTaskId": "b"}
    )
    chat.send("SessionEnd")
    assert "1 failed in test_export" in Chat(shop, "two").start()


def test_a_step_can_be_named_as_gemini_shows_it(shop):
    shop.ok("capture", "--next", "Rename a -> b in <Cart>")
    shop.ok("capture", "--close", "a -&gt; b in &lt;Cart&gt;")
    assert "[x] Rename a -> b" in shop.read("STATUS.md")
