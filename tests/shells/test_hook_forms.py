import json

import pytest

from shiftkit.shells.hooks import can_remind, event_of, running_shell, size, start_output, stop_output


@pytest.mark.parametrize(
    ("env", "payload", "named", "running"),
    [
        ({"CLAUDECODE": "1"}, {"session_id": "s"}, "claude", ("claude", "s")),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "outer"}, {"session_id": "s"}, "codex", ("codex", "s")),
        ({"CLAUDE_PROJECT_DIR": "/p"}, {"cursor_version": "3", "conversation_id": "s"}, "claude", ("cursor", "s")),
        ({"TRAE_PROJECT_DIR": "/p"}, {"session_id": "s"}, "claude", ("trae", "s")),
        ({"COPILOT_CLI": "1", "CLAUDE_CODE_SESSION_ID": "outer"}, {"sessionId": "s"}, "claude", ("copilot", "s")),
        ({"COPILOT_CLI": "1", "CLAUDE_CODE_SESSION_ID": "s"}, {"session_id": "s"}, "claude", ("claude", "s")),
        ({"GEMINI_CLI": "1", "GEMINI_SESSION_ID": "g"}, {}, None, ("gemini", "g")),
        ({}, {"session_id": ["broken"]}, "unheard-of", ("claude", None)),
    ],
)
def test_the_shell_that_really_runs_the_hook(env, payload, named, running):
    assert running_shell(env, payload, named) == running


@pytest.mark.parametrize(
    ("shell", "payload", "event"),
    [
        ("claude", {"hook_event_name": "SessionStart"}, "start"),
        ("cursor", {"hook_event_name": "sessionStart"}, "start"),
        ("copilot", {"source": "new"}, "start"),
        ("codex", {"hook_event_name": "Stop"}, "stop"),
        ("gemini", {"hook_event_name": "AfterAgent"}, "stop"),
        ("claude", {"hook_event_name": "PreToolUse"}, None),
        ("claude", {}, None),
    ],
)
def test_events(shell, payload, event):
    assert event_of(shell, payload) == event


def test_each_shell_gets_its_own_start_form_and_no_other():
    common = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "开班"}}
    assert json.loads(start_output("codex", "开班")) == json.loads(start_output("dsh", "开班")) == common
    assert json.loads(start_output("cursor", "开班")) == {"additional_context": "开班"}
    assert json.loads(start_output("copilot", "开班")) == {"additionalContext": "开班"}
    assert start_output("claude", "开班").isascii()


def test_the_stop_message_never_blocks():
    assert json.loads(stop_output("save it")) == {"systemMessage": "save it"}
    assert can_remind("claude")
    assert not can_remind("cursor")


def test_codex_counts_bytes_and_claude_counts_as_javascript_does():
    assert size("codex", "开班😀") == 10
    assert size("claude", "开班😀") == 4
