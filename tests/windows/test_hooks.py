import json
import os
import subprocess
import sys
import time

import pytest

from shiftkit.workspace.conversations.conversation import Conversation
from tests.hook.chat import Chat

ADD = """
import sys
from shiftkit.workspace.conversations.conversation import Conversation
print(flush=True); sys.stdin.readline()
for _ in range(20):
    with Conversation(sys.argv[1], "key") as conversation:
        conversation.last += 1
"""


def installed(value, key):
    """The first command line in a hook file."""
    if isinstance(value, dict) and key in value:
        return value[key]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next(filter(None, (installed(each, key) for each in inner)), None)


@pytest.mark.parametrize(
    ("shell", "file", "key"),
    [
        ("codex", ".codex/hooks.json", "commandWindows"),
        ("copilot", ".github/hooks/shiftkit.json", "powershell"),
        ("atomcode", ".hooks.json", "command"),
    ],
)
def test_the_installed_line_briefs_through_cmd(project, shell, file, key):
    project.ok("relay", "--next", "给网关加重试")
    project.ok("setup", shell)
    line = installed(json.loads(project.read(file)), key)
    event = {"hook_event_name": "SessionStart", "session_id": "s", "source": "startup", "cwd": str(project.path)}
    options = {"shell": True, "cwd": project.path, "input": json.dumps(event).encode(), "capture_output": True}
    done = subprocess.run(line, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "给网关加重试" in json.dumps(json.loads(done.stdout), ensure_ascii=False)
    if key != "command":
        without = subprocess.run(line, env=os.environ | {"PATH": os.path.dirname(os.environ["COMSPEC"])}, **options)
        assert (without.returncode, without.stdout, without.stderr) == (0, b"", b"")


def test_a_cut_off_conversation_is_recovered(project):
    chat = Chat(project, "one")
    chat.start()
    chat.ask("给网关加重试")
    chat.edit("源码/网关.py")
    told = Chat(project, "two", "codex").start()
    assert "给网关加重试" in told
    assert "源码/网关.py" in told


def test_tool_hooks_side_by_side_lose_nothing(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    hooks = [subprocess.Popen([sys.executable, "-c", ADD, tmp_path], **pipes) for _ in range(3)]
    for hook in hooks:
        hook.stdout.readline()
    for hook in hooks:
        hook.stdin.close()
    while any(hook.poll() is None for hook in hooks):
        # Commands read these files with no lock.
        Conversation(str(tmp_path), "key").load()
        time.sleep(0.01)
    assert [hook.returncode for hook in hooks] == [0, 0, 0]
    assert Conversation(str(tmp_path), "key").load().last == 60
