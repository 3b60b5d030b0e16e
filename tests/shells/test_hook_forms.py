import json

from shiftkit.fronts.hook.events import event_of


def event(shell, name):
    return event_of({"hook_event_name": name, "session_id": "s"}, {}, shell)


def test_the_stop_message_never_blocks():
    assert json.loads(event("claude", "Stop").reminder("save it")) == {"systemMessage": "save it"}
    assert event("claude", "Stop").can_remind
    assert not event("cursor", "stop").can_remind


def test_codex_counts_bytes_and_claude_counts_as_javascript_does():
    assert event("codex", "SessionStart").size("开班😀") == 10
    assert event("claude", "SessionStart").size("开班😀") == 4
