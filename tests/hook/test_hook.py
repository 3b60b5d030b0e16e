import json
import os
import subprocess
import sys

import pytest

from tests.support import Repo

START = {"hook_event_name": "SessionStart", "session_id": "one", "source": "startup"}
STOP = {"hook_event_name": "Stop", "session_id": "one", "stop_hook_active": False}
IN_CLAUDE = {"SHIFTKIT_AGENT": "", "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "one"}


def start_hook(repo, shell="claude", env=None):
    variables = {"SHIFTKIT_DEBUG": "1"} | (env or {})
    return repo.spawn("hook", "--shell", shell, agent="", stdin=subprocess.PIPE, env=variables)


def hook(repo, payload, shell="claude", env=None):
    process = start_hook(repo, shell, env)
    out, err = process.communicate(payload if isinstance(payload, str) else json.dumps(payload))
    assert (process.returncode, err) == (0, "")
    return json.loads(out) if out else None


def briefing(repo, payload=START, shell="claude", env=None):
    return hook(repo, payload, shell, env)["hookSpecificOutput"]["additionalContext"]


def edit_later(repo, name):
    repo.write(name, "changed\n")
    later = (repo.path / name).stat().st_mtime + 5
    os.utime(repo.path / name, (later, later))


@pytest.fixture
def shop(project):
    project.ok("probe", "add", "tell-tale", "touch ran")
    project.ok("relay", "--no-probes", "--next", "Retry on 429", agent="yesterday")
    project.commit()
    return project


def test_every_start_gets_the_labelled_briefing_and_nothing_is_changed_or_run(shop):
    for source in ("startup", "compact"):
        label, _, text = briefing(shop, START | {"source": source}).partition("\n")
        assert "project data" in label
        assert text == shop.ok("context").strip().partition("\n")[2]
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("shell", "env", "later"),
    [
        ("codex", {}, {"SHIFTKIT_AGENT": "", "CODEX_THREAD_ID": "one"}),
        ("claude", {"SHIFTKIT_AGENT": "maker", "SHIFTKIT_SESSION": "s"}, {"SHIFTKIT_SESSION": "s"}),
    ],
)
def test_the_marked_shift_is_that_of_the_conversations_own_commands(shop, shell, env, later):
    briefing(shop, shell=shell, env=env)
    shop.write("app.py", "LIMIT = 1\n")
    assert shop.json("context", agent="maker", env=later)["interrupted"] is None
    assert shop.json("context", agent="other")["interrupted"]["agent"] == env.get("SHIFTKIT_AGENT", shell)


def test_a_chinese_briefing_is_made_smaller_for_codex_and_not_cut(repo):
    repo.ok("init", "--language", "zh")
    notes = {kind: [f"{kind}第{n}条" + "很长的内容" * 20 for n in range(30)] for kind in ("next", "facts", "pitfalls")}
    repo.ok("capture", "--input", "-", stdin=json.dumps(notes))
    text = briefing(repo, shell="codex")
    assert 6000 < len(text.encode()) <= 9000 < len(briefing(repo).encode())
    assert all(f"{kind}第" in text for kind in ("next", "pitfalls"))
    assert text.splitlines()[-1].startswith("已省略")


@pytest.mark.parametrize("stdin", ["", '{"hook_event_name": "Sess', "[1]", "[" * 100_000, '{"cwd": 7}'], ids=len)
def test_broken_input_is_met_with_silence(shop, stdin):
    assert hook(shop, stdin) is None


@pytest.mark.parametrize("sent", ["", "\ufeff" + json.dumps(START)], ids=["nothing", "an event"])
def test_stdin_that_is_never_closed_does_not_hold_it(shop, sent):
    with start_hook(shop) as process:
        process.stdin.write(sent)
        process.stdin.flush()
        assert process.wait(30) == 0
        assert ("Retry on 429" in process.stdout.read()) == bool(sent)


def test_a_project_without_shiftkit_is_left_alone(repo):
    assert hook(repo, START) is None
    assert not (repo.path / ".shiftkit").exists()


def test_a_lone_status_file_is_found_from_the_folder_that_the_shell_names(tmp_path):
    Repo(tmp_path).write("notes/STATUS.md", "# Notes\n\n## Next\n- Paint the shed\n")
    (tmp_path / "notes/deep").mkdir()
    assert "Paint the shed" in briefing(Repo(tmp_path), START | {"cwd": str(tmp_path / "notes/deep")})


@pytest.mark.parametrize(("name", "content"), [("shiftkit.toml", "[probes"), ("STATUS.md", "交班".encode("gbk"))])
def test_a_broken_state_file_gets_one_line(shop, name, content):
    shop.write(name, content)
    (line,) = briefing(shop, env={"SHIFTKIT_DEBUG": ""}).splitlines()
    assert name in line
    assert hook(shop, STOP, env={"SHIFTKIT_DEBUG": ""}) is None


def test_a_shell_that_fires_claudes_hook_beside_its_own_gets_one_briefing(shop):
    event = {"hook_event_name": "sessionStart", "conversation_id": "one", "cursor_version": "3"}
    both = [start_hook(shop, shell) for shell in ("cursor", "claude")]
    for process in both:
        process.stdin.write(json.dumps(event))
        process.stdin.flush()
    (said,) = filter(None, (process.communicate()[0] for process in both))
    assert "Retry on 429" in json.loads(said)["additional_context"]
    assert hook(shop, event | {"conversation_id": "two"}, "claude")


def test_the_user_is_reminded_once_and_only_of_this_shifts_work(shop):
    shop.write("older.txt", "there before the shift\n")
    briefing(shop)
    assert hook(shop, STOP) is None
    shop.write("app.py", "LIMIT = 1\n")
    before = shop.files()
    said = hook(shop, STOP | {"last_assistant_message": "The limit is 1"})
    assert list(said) == ["systemMessage"]
    assert "1 file changed and not captured (app.py)" in said["systemMessage"]
    assert shop.files() == before
    edit_later(shop, "more.py")
    assert hook(shop, STOP) is None


def test_only_work_after_the_last_capture_is_worth_a_reminder(shop):
    briefing(shop)
    shop.write("app.py", "LIMIT = 1\n")
    shop.ok("capture", "--done", "Lowered the limit", env=IN_CLAUDE)
    assert hook(shop, STOP) is None
    edit_later(shop, "more.py")
    assert "(more.py)" in hook(shop, STOP)["systemMessage"]


def test_nothing_is_said_after_a_relay(shop):
    briefing(shop)
    edit_later(shop, "app.py")
    shop.ok("relay", "--no-probes", env=IN_CLAUDE)
    assert hook(shop, STOP) is None


def test_no_third_party_library_is_imported_once_the_caches_are_warm(shop):
    command = [sys.executable, "-X", "importtime", "-m", "shiftkit", "hook", "--shell", "claude"]
    for _ in range(2):
        done = subprocess.run(command, cwd=shop.path, input=json.dumps(START), capture_output=True, text=True)
    assert "Retry on 429" in done.stdout
    loaded = {line.split()[-1].partition(".")[0] for line in done.stderr.splitlines()}
    assert not loaded & {"typer", "mcp", "git", "ruamel", "markdown_it", "tomllib", "dataclasses", "inspect"}


def test_it_has_help(shop):
    assert "--shell" in shop.ok("hook", "--help")
