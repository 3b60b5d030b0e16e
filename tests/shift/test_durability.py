import fcntl
import itertools
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support import Repo

RELAY = ("relay", "--fact", "Kept fact", "--next", "Kept step", "--done", "Kept line")
# Runs a command, and makes its Nth change to the disk end in a kill or in a full disk.
SABOTAGE = """
import errno, os, signal, sys
from shiftkit.fronts.cli.app import app
how, left = sys.argv[1], int(sys.argv[2])
def failing(real):
    def call(*args, **kwargs):
        global left
        left -= 1
        if left == 0 and how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if left == 0:
            print("sabotaged", file=sys.stderr)
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*args, **kwargs)
    return call
os.fsync, os.replace = failing(os.fsync), failing(os.replace)
if how == "kill":
    from shiftkit.workspace.journal import Journal
    from shiftkit.base import editor
    Journal._clear, editor._is_open_for_writing = failing(Journal._clear), failing(editor._is_open_for_writing)
app(sys.argv[3:])
"""


def sabotaged(repo, how, step, *args):
    command = [sys.executable, "-c", SABOTAGE, how, str(step), *args, "--agent", "claude"]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("how", ["kill", "full disk"])
def test_a_relay_cut_short_at_any_step_loses_and_doubles_nothing(project, tmp_path, how):
    project.ok("relay", "--fact", "Earlier fact")
    # With a probe to run, a relay is two writes.
    project.ok("probe", "add", "ok", "true")
    for step in itertools.count(1):
        copy = Repo(shutil.copytree(project.path, tmp_path / f"copy{step}"))
        done = sabotaged(copy, how, step, *RELAY)
        if done.returncode == 0 and "sabotaged" not in done.stderr:
            break
        assert done.returncode in ((-9,) if how == "kill" else (0, 3)), done.stderr
        assert "Traceback" not in done.stderr
        assert done.returncode or "Kept step" in copy.read()
        assert yaml.safe_load(copy.read("FACTS.yaml"))[0]["text"] == "Earlier fact"
        briefing = copy.ok("context")
        assert ("Kept fact" in briefing) == ("Kept step" in briefing)
        copy.append("STATUS.md", "\n## Mine\nTyped after the crash\n")
        copy.ok(*RELAY)
        assert [copy.read().count(text) for text in ("Kept fact", "Kept step", "Kept line", "Typed after")] == [1] * 4
        assert copy.read("FACTS.yaml").count("Kept fact") == 1
        assert len(list(copy.path.glob("handoffs/*.md"))) == copy.read("handoffs/TRAIL.yaml").count('"kind": "relay"')
        assert copy.ok("check").endswith("No problems found.\n")
        assert not [name for name in copy.files() if name.endswith(".tmp")]
    assert step > 10


def test_twenty_writers_at_once_lose_nothing(project):
    commands = [("relay" if n % 4 == 0 else "capture", "--fact", f"Fact {n}", "--next", f"Step {n}") for n in range(20)]
    writers = [project.spawn(*command, agent=f"agent{n}") for n, command in enumerate(commands)]
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 20
    assert {fact["text"] for fact in project.json("fact", "list")["facts"]} == {f"Fact {n}" for n in range(20)}
    assert {step["text"] for step in project.json("open")["next"]} == {f"Step {n}" for n in range(20)}
    assert project.run("check").code == 0


def test_a_held_lock_times_out_writers_but_not_readers(project):
    project.write("shiftkit.toml", "lock_seconds = 0.1\n")
    holder = os.open(project.path / ".git", os.O_RDONLY)
    fcntl.flock(holder, fcntl.LOCK_EX)
    assert (project.run("capture", "--done", "A").code, project.run("open").code) == (3, 0)
    os.close(holder)
    project.ok("capture", "--done", "A")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data + b'- {"v": 1, "id": "f-to',
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data + b"- {broken: [\n",
    ],
    ids=["torn", "bom", "crlf", "utf-16", "broken"],
)
def test_a_spoilt_file_does_not_stop_the_loop(project, spoil):
    project.ok("relay", "--fact", "第一", "--next", "Step")
    for name in ("FACTS.yaml", "handoffs/TRAIL.yaml", "STATUS.md"):
        project.write(name, spoil(project.files()[name]))
    assert "Next: Step" in project.ok("open")
    project.ok("relay", "--fact", "第二")
    assert [fact["text"] for fact in project.json("fact", "list")["facts"]] == ["第一", "第二"]


def test_a_file_that_is_not_unicode_is_named_and_left_alone(project):
    project.write("STATUS.md", "# 状态\n\n## 下一步\n- 重试\n".encode("gbk"))
    before = project.files()
    result = project.run("relay", "--done", "A")
    assert (result.code, "STATUS.md:3" in result.err, "UTF-8" in result.err, project.files()) == (2, True, True, before)


def test_a_newer_format_stops_writers_only(project):
    project.append("FACTS.yaml", '- {"v": 2, "id": "f-1", "at": "", "by": "a", "kind": "fact", "text": "Future"}\n')
    assert "newer shiftkit" in project.ok("open")
    assert project.json("capture", "--done", "A")["error"]["code"] == "newer"


def test_a_read_only_checkout_can_be_read(project):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs a mount namespace")
    project.ok("probe", "add", "ok", "true")
    project.ok("relay", "--next", "Step", "--fact", "Fact")
    shutil.rmtree(project.path / ".shiftkit")
    script = """mount --bind -o ro . . && cd "$PWD" &&
        for words in open context check log 'search step' 'capture --done A'
        do shiftkit $words >/dev/null; echo $?; done"""
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=project.path, capture_output=True, text=True)
    assert done.stdout.split() == ["0"] * 5 + ["3"], done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_deleting_the_local_folder_loses_nothing(project):
    project.ok("relay", "--next", "Step", "--fact", "Fact")
    before = project.ok("context")
    shutil.rmtree(project.path / ".shiftkit")
    assert project.ok("context") == before
