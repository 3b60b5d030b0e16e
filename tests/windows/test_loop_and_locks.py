import json
import subprocess
import sys

import pytest

from tests.support import Repo

HOLD = (
    "import sys, pathlib; from shiftkit.base.lock import locked\n"
    "with locked(pathlib.Path('.git'), 5): print('held', flush=True); sys.stdin.read()"
)


def typed(repo, line, stdin=b""):
    """The installed shiftkit.exe, through cmd."""
    done = subprocess.run(line, shell=True, cwd=repo.path, input=stdin, capture_output=True)
    assert done.returncode == 0, done
    return done.stdout.decode()


def test_the_loop_with_chinese_paths_and_a_crlf_checkout(tmp_path):
    repo = Repo.create(tmp_path / "我的 项目")
    repo.write("源码/限流.py", "RETRIES = 3\n")
    typed(repo, "shiftkit init")
    repo.commit()
    typed(repo, 'shiftkit relay --next "给 *.py 加重试" --pitfall "`源码/限流.py` 里 `RETRIES` 是 3" --commit')
    repo.git("config", "core.autocrlf", "true")
    for name in repo.files():
        (repo.path / name).unlink()
    repo.git("checkout", ".")
    assert "\r\n" in repo.read()
    report = json.loads(typed(repo, "shiftkit open --json"))
    assert (report["next"][0]["text"], report["drift"]["state"]) == ("给 *.py 加重试", "none")
    typed(repo, "shiftkit capture --input -", '{"summary": "改了限流"}'.encode())
    repo.ok("fact", "add", "It retries", "--watch", "源码\\限流.py")
    assert "源码/限流.py" in repo.read("FACTS.yaml")
    repo.ok("check")
    repo.write("源码/限流.py", "TRIES = 3\r\n")
    assert repo.json("open", agent="codex")["drift"]["files"] == ["源码/限流.py"]
    assert "RETRIES" in repo.run("check").out
    repo.ok("relay", "--done", "Renamed")
    assert repo.read().count("\n") == repo.read().count("\r\n")


def test_the_loop_without_git_leaves_no_lock_file(tmp_path):
    folder = Repo(tmp_path / "剧")
    folder.write("第1集/剧本.md", "one\n")
    folder.ok("relay", "--next", "Cut the film")
    folder.write("第1集/剧本.md", "two\n")
    assert folder.json("open")["drift"]["files"] == ["第1集/剧本.md"]
    assert not (folder.path / ".shiftkit.lock").exists()


def test_a_git_that_came_with_the_clone_is_not_run(project):
    project.ok("relay", "--next", "Carry on")
    project.write("git.exe", "not a program")
    assert project.json("open")["drift"]["uncommitted"] == ["git.exe"]


def test_a_script_with_nul_for_its_input_is_not_the_owner(project):
    card = project.json("ask", "Which database?", "--option", "SQLite", "--option", "Postgres")["id"]
    process = project.spawn("decide", card, "A", agent="")
    _, err = process.communicate()
    assert process.returncode == 1
    assert "--quote" in err


@pytest.mark.parametrize("has_git", [True, False])
def test_writers_side_by_side_lose_nothing(tmp_path, has_git):
    repo = Repo.create(tmp_path) if has_git else Repo(tmp_path)
    repo.write("shiftkit.toml", "lock_seconds = 120\n")
    repo.ok("init")
    writers = [repo.spawn("capture", "--pitfall", f"Pitfall number {n}", agent=f"agent{n}") for n in range(4)]
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 4
    assert repo.read().count("Pitfall number") == 4


def test_the_lock_is_waited_for_and_dies_with_its_process(project):
    project.write("shiftkit.toml", "lock_seconds = 1\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD], cwd=project.path, **pipes) as holder:
        assert holder.stdout.readline().strip() == b"held"
        assert project.json("capture", "--pitfall", "Mind the gap")["error"]["code"] == "lock_timeout"
        holder.kill()
    (project.path / ".git/.shiftkit.lock").chmod(0o444)
    project.ok("capture", "--pitfall", "Mind the gap")


def test_a_write_waits_for_a_reader_of_the_status_file(project, monkeypatch):
    with (project.path / "STATUS.md").open("rb") as reader:
        monkeypatch.setattr("shiftkit.base.files.time", type("Clock", (), {"sleep": lambda _: reader.close()}))
        project.ok("capture", "--pitfall", "Mind the gap")
        assert reader.closed
    assert "Mind the gap" in project.read()


def test_a_status_file_that_stays_open_loses_no_note(project):
    with (project.path / "STATUS.md").open("rb"):
        assert project.run("capture", "--pitfall", "Mind the gap").code == 3
    project.ok("capture", "--pitfall", "Mind the step")
    assert project.read().count("Mind the") == 2
