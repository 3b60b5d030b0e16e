import json
import os
import subprocess
import sys

import pytest

from shiftkit import Project
from shiftkit.setup.catalog import SHELLS
from shiftkit.workspace.detect import MARKS, Running, detect

UNDER_CLAUDE = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "outer"}


@pytest.mark.parametrize(
    ("env", "running"),
    [
        ({"CODEX_THREAD_ID": "t1"}, ("codex", "t1")),
        ({"CURSOR_AGENT": "1"}, ("cursor", None)),
        ({"CURSOR_AGENT": "1", "CURSOR_CONVERSATION_ID": "k1"}, ("cursor", "k1")),
        ({"TRAE_AI_SHELL_ID": "7"}, ("trae", None)),
        ({"ATOMCODE_PROJECT_DIR": "/p"}, ("atomcode", None)),
        ({"OPENCLAW_SHELL": "exec"}, ("openclaw", None)),
        ({"DSH_SHELL": "1", "DSH_SESSION_ID": "d1"}, ("dsh", "d1")),
        ({"GEMINI_CLI": "1"}, ("gemini", None)),
        ({"OPENCODE": "1", "OPENCODE_SESSION_ID": "o1"}, ("opencode", "o1")),
        ({"COPILOT_CLI": "1", "COPILOT_AGENT_SESSION_ID": "c1"}, ("copilot", "c1")),
    ],
)
def test_a_shell_is_known_also_when_claude_started_it(env, running):
    assert detect(env) == detect(UNDER_CLAUDE | env) == running


def test_claude_is_known_with_its_conversation():
    assert detect(UNDER_CLAUDE) == Running("claude", "outer")


@pytest.mark.parametrize("env", [{}, {"CLAUDECODE": ""}, {"CLAUDE_PROJECT_DIR": "/p"}, {"CODEX_HOME": "/h"}])
def test_a_person_at_a_terminal_is_no_shell(env):
    assert detect(env) is None


@pytest.mark.parametrize(
    ("env", "name"),
    [
        ({"AI_AGENT": "github_copilot_vscode_agent"}, "copilot"),
        ({"COPILOT_AGENT": "1"}, "copilot"),
        ({"ANTIGRAVITY_AGENT": "1"}, "antigravity"),
        ({"AI_AGENT": "1"}, "agent"),
    ],
)
def test_an_agent_in_an_editors_terminal_is_not_the_owner(project, monkeypatch, env, name):
    for variable, value in env.items():
        monkeypatch.setenv(variable, value)
    Project(project.path, terminal=True).rules.add("Deploy on Fridays", quote="Fridays are fine")
    record = json.loads(project.read("FACTS.yaml").splitlines()[-1].removeprefix("- "))
    assert (record["by"], record["authority"]) == (name, "relayed")


def test_every_shell_has_its_marks():
    assert set(MARKS) == set(SHELLS) - {"generic"}


def test_detection_loads_no_description():
    code = "import sys, typing, collections.abc, shiftkit.base.messages\n"
    code += "a = {*sys.modules}; import shiftkit.workspace.detect\n"
    done = subprocess.run([sys.executable, "-c", code + "print(*{*sys.modules} - a)"], capture_output=True, text=True)
    assert {name.removeprefix("shiftkit.workspace") for name in done.stdout.split()} == {"", ".detect"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("own", "found"), [({}, False), ({"CLAUDE_CODE_CHILD_SESSION": "1"}, True)])
def test_the_terminal_of_an_editor_with_claude_in_it_is_the_users(own, found):
    code = "import os, shiftkit.workspace.detect as it; print(bool(it.detect(os.environ)))"
    ours, terminal = os.openpty()
    with open(ours), open(terminal):
        said = subprocess.check_output([sys.executable, "-c", code], stdin=terminal, env={"CLAUDECODE": "1", **own})
    assert said.decode().strip() == str(found)
