import json

from shiftkit.shells.hooks import can_remind, size, stop_output


def test_the_stop_message_never_blocks():
    assert json.loads(stop_output("save it")) == {"systemMessage": "save it"}
    assert can_remind("claude")
    assert not can_remind("cursor")


def test_codex_counts_bytes_and_claude_counts_as_javascript_does():
    assert size("codex", "开班😀") == 10
    assert size("claude", "开班😀") == 4
