import json
import subprocess
import sys

import pytest

from shiftkit.fronts.hook.events import event_of
from shiftkit.setup.catalog import SHELLS

START = {"hook_event_name": "SessionStart"}


def call(name, arguments, response="", event="PostToolUse", **more):
    return {"hook_event_name": event, "tool_name": name, "tool_input": arguments, "tool_response": response, **more}


@pytest.fixture
def read(tmp_path):
    (tmp_path / "my app.py").touch()
    return lambda shell, payload: event_of({"cwd": str(tmp_path), **payload}, {}, shell)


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
    event = event_of(START | payload, env, named)
    assert (event.shell, event.conversation) == running


@pytest.mark.parametrize("shell", [shell for shell in SHELLS.values() if shell.hooks], ids=lambda shell: shell.name)
def test_every_event_that_setup_installs_is_understood(read, shell):
    events = [read(shell.name, {"hook_event_name": name, "trigger": "manual"}) for name in shell.hooks.events]
    assert all(event and event.shell == shell.name for event in events)


@pytest.mark.parametrize(
    ("shell", "payload", "fields"),
    [
        ("claude", START | {"source": "compact"}, {"kind": "start", "compacted": True}),
        ("copilot", {"source": "new", "initialPrompt": "Go"}, {"kind": "start", "compacted": False}),
        ("copilot", {"prompt": "Go"}, {"kind": "request", "text": "Go", "takes_note": False}),
        ("copilot", {"trigger": "auto"}, {"kind": "compacting"}),
        ("copilot", {"errorContext": "model_call"}, {"kind": "end"}),
        ("copilot", {"reason": "complete"}, {"kind": "end"}),
        (
            "gemini",
            {"hook_event_name": "BeforeAgent", "prompt": "<hook_context>x</hook_context>\n\nGo"},
            {"text": "Go"},
        ),
        ("gemini", {"hook_event_name": "AfterAgent", "prompt": "Go", "prompt_response": "Did"}, {"text": "Did"}),
        (
            "claude",
            {"hook_event_name": "StopFailure", "last_assistant_message": "Limit"},
            {"kind": "end", "text": ""},
        ),
        ("cursor", {"hook_event_name": "stop", "status": "aborted"}, {"kind": "end"}),
        ("atomcode", {"hook_event_name": "Stop", "stop_reason": "RateLimited"}, {"kind": "end"}),
        ("claude", call("Read", {}, agent_id="a1"), {"subagent": "a1", "read": ()}),
        (
            "codex",
            call("update_plan", {"plan": [{"step": "A", "status": "pending"}]}),
            {"todos": [("1", "A", "pending")]},
        ),
        ("claude", call("TaskCreate", {"subject": "A"}, {"task": {"id": "7"}}), {"todos": [("7", "A", "pending")]}),
        ("claude", call("TaskUpdate", {"taskId": "7", "status": "completed"}), {"todos": [("7", "", "completed")]}),
    ],
)
def test_what_an_event_holds(read, shell, payload, fields):
    event = read(shell, payload)
    assert {name: getattr(event, name) for name in fields} == fields


@pytest.mark.parametrize(
    "payload",
    [
        {},
        {"hook_event_name": "PreToolUse"},
        {"hook_event_name": "PreCompress", "trigger": "auto"},
    ],
)
def test_what_is_no_event(read, payload):
    assert read("claude", payload) is None


PATCH = "*** Begin Patch\r\n*** Update File: a.py\r\n*** Move to: b.py\r\n+*** Add File: c.py\r\n*** End Patch"


@pytest.mark.parametrize(
    ("shell", "payload", "seen", "edited"),
    [
        ("gemini", call("read_file", {"file_path": "x/../a.py"}, event="AfterTool"), ["a.py"], []),
        ("gemini", call("replace", {"file_path": "a.py"}, {"error": {"message": "no match"}}, "AfterTool"), [], []),
        ("claude", call("Edit", {"file_path": "a.py"}, event="PostToolUseFailure"), [], []),
        ("codex", call("apply_patch", {"command": PATCH}), [], ["a.py", "b.py"]),
        ("codex", call("apply_patch", {"command": PATCH}, "Exit code: 1\n"), [], []),
        ("codex", call("Bash", {"command": "ls && sed -n '1,9p' \"my app.py\"|wc"}), ["my app.py"], []),
        ("codex", call("Bash", {"command": "git add 'my app.py'"}), [], []),
        ("copilot", {"toolName": "edit", "toolArgs": '{"path": "a.py"}', "toolResult": {}}, [], ["a.py"]),
        ("copilot", {"toolName": "apply_patch", "toolArgs": PATCH, "toolResult": {}}, [], ["a.py", "b.py"]),
        ("opencode", call("edit", {"filePath": "a.py"}), [], ["a.py"]),
        ("atomcode", call("edit_file", {"file_path": "a.py"}, event="PreToolUse"), [], ["a.py"]),
    ],
)
def test_the_files_of_a_tool_call(read, tmp_path, shell, payload, seen, edited):
    event = read(shell, payload)
    assert [event.read, event.edited] == [tuple(str(tmp_path / name) for name in names) for names in (seen, edited)]


@pytest.mark.parametrize(
    ("shell", "response", "failed"),
    [
        ("claude", {"stdout": "boom FAILED with exit code 3"}, False),
        ("gemini", {"llmContent": "<untrusted_context>\nOutput: boom\nExit Code: 3\n</untrusted_context>"}, True),
        ("copilot", {"textResultForLlm": "boom\n<shellId: 0 completed with exit code 3>"}, True),
        ("copilot", {"textResultForLlm": "boom with exit code 3\n<shellId: 0 completed with exit code 0>"}, False),
        ("cursor", '{"exitCode": 1, "stdout": "boom"}', True),
        ("opencode", {"output": "boom", "exit_code": 0}, False),
        ("codex", "boom\n2 failed, 9 passed in 1s", True),
        ("codex", "boom\nKeyError: 'a'", True),
        ("codex", "boom\ntest result: ok. 9 passed; 0 failed", False),
    ],
)
def test_whether_a_command_failed(read, shell, response, failed):
    event = read(shell, call("Bash", {"command": "make test"}, response))
    assert (event.command, event.output[:4], event.failed) == ("make test", "boom", failed)
    assert event.may_have_failed == (shell == "codex" and not failed)


def test_a_word_that_looks_like_a_network_share_is_not_looked_up(read, tmp_path):
    event = read("codex", call("Bash", {"command": f"grep '/{tmp_path}/my app.py'"}))
    assert event.read == ()


def test_a_log_that_codex_only_shows_is_no_failure(read):
    event = read("codex", call("Bash", {"command": "cat ci.log 2>&1 | tail"}, "FAILED test_a"))
    assert (event.failed, event.may_have_failed) == (False, False)


@pytest.mark.parametrize("junk", [None, 7, [], "{", "\0", {"command": 1, "todos": [1], "file_path": "\0"}])
@pytest.mark.parametrize("tool", ["Bash", "Edit", "TodoWrite", "TaskUpdate"])
def test_fields_of_the_wrong_kind_are_passed_over(read, tool, junk):
    event = read("codex", call(tool, junk, junk))
    assert (event.read, event.edited, event.failed) == ((), (), False)


def test_each_shell_gets_its_own_form_and_no_other(read):
    forms = {shell: read(shell, START).answer("开班") for shell in ("codex", "dsh", "cursor", "copilot")}
    common = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "开班"}}
    own = [{"additional_context": "开班"}, {"additionalContext": "开班"}]
    assert list(map(json.loads, forms.values())) == [common, common, *own]
    assert all(map(str.isascii, forms.values()))


def test_reading_an_event_loads_nothing_else():
    code = "import json, sys, os, __future__, shiftkit.fronts.hook; a = {*sys.modules}\n"
    code += "from shiftkit.fronts.hook.events import *\n"
    code += (
        f"event_of({call('Bash', {'command': 'cat a'}, session_id='s')}, {{}}, 'codex'); print(*{{*sys.modules}} - a)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["shiftkit.fronts.hook.events"]
