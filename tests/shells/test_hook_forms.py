from shiftkit.fronts.hook.events import event_of


def event(shell, name):
    return event_of({"hook_event_name": name, "session_id": "s"}, {}, shell)


def test_only_a_shell_that_shows_the_reminder_gets_it():
    assert not event("claude", "Interrupt").can_remind
    assert event("claude", "Stop").can_remind
    assert not event("cursor", "stop").can_remind


def test_codex_counts_bytes_and_claude_counts_as_javascript_does():
    assert event("codex", "SessionStart").size("开班😀") == 10
    assert event("claude", "SessionStart").size("开班😀") == 4
