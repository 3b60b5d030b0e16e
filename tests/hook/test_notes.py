import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.hook.chat import Chat


@pytest.fixture
def chat(project):
    project.write("lib/db.py", "POOL = 5\n\n\ndef connect(): ...\n")
    project.commit()
    return Chat(project, "one")


def run_printed(repo, note):
    repo.ok(*shlex.split(re.findall(r"`shiftkit (.*?)`(?:$|,)", note, re.MULTILINE)[-1]))


def test_a_note_that_the_briefing_lacked_comes_with_its_file_once_and_again_after_a_compaction(project, chat):
    project.ok("capture", "--pitfall", "lib/db.py leaks on fork")
    assert "leaks on fork" in chat.start()
    filler = [f"Pitfall {n} is about something else entirely, and is long " * 2 for n in range(150)]
    pitfalls = [*filler[:75], "db.py must not log", *filler[75:]]
    project.ok("capture", "--input", "-", stdin=json.dumps({"pitfalls": pitfalls}))
    before = project.files()
    assert not chat.read("app.py")
    assert chat.read("lib/db.py").splitlines()[1:] == ["- Pitfall: db.py must not log"]
    assert not chat.read("lib/db.py")
    assert "must not log" not in chat.start("compact")
    assert "must not log" in chat.shell_command("cat lib/db.py")
    assert project.files() == before


@pytest.mark.parametrize(
    ("note", "is_told"),
    [
        ("改动lib/db.py之前先备份", True),
        ("See lib/db.py:3.", True),
        ("Nothing in lib/ may print", True),
        ("Format `lib/*.py` by hand", True),
        ("other/db.py is generated", False),
        ("mydb.py and db.pyc are junk", False),
        ("The lib is old", False),
    ],
)
def test_what_names_a_file(project, chat, note, is_told):
    project.ok("capture", "--pitfall", note)
    assert (note in chat.read("lib/db.py")) == is_told


def test_a_scoped_rule_comes_with_a_file_in_its_scope(project, chat):
    project.ok("rule", "add", "Use bound parameters", "--about", "lib/", "--quote", "no string SQL")
    assert not chat.read("app.py")
    assert "Rule: Use bound parameters" in chat.read("lib/db.py")


def test_at_most_three_notes_and_600_characters_with_rules_first(project, chat):
    facts = [f"lib/db.py has quirk {n}" for n in range(9)]
    project.ok("capture", "--input", "-", stdin=json.dumps({"facts": facts, "pitfalls": ["app.py " + "word " * 180]}))
    project.ok("rule", "add", "Ask before changing lib/db.py", "--quote", "ask me first")
    lines = chat.read("lib/db.py").splitlines()[1:]
    assert [line.split()[1] for line in lines] == ["Rule:", "Fact", "Fact"]
    assert not chat.read("lib/db.py")
    assert 500 < len(chat.read("app.py")) <= 600


@pytest.mark.parametrize(
    ("note", "output", "is_told"),
    [
        ('"database is locked" means a stray server', "sqlite3.OperationalError: database is locked", True),
        ("Tests die with database is locked when run twice", "sqlite3.OperationalError: database is locked", True),
        ("ECONNREFUSED means that Redis is down", "Error: connect ECONNREFUSED 127.0.0.1:6379", True),
        ("报错“端口已被占用”时先停掉旧进程", "错误：端口已被占用", True),
        ("Run `npm test` from the root", "> npm test\nfailed", False),
        ("A ValueError comes from bad dates", "ValueError: no such user", False),
    ],
)
def test_what_quotes_an_error(project, chat, note, output, is_told):
    project.ok("capture", "--pitfall", note)
    assert not chat.send("PostToolUse", tool_name="Bash", tool_input={"command": "cat log"}, tool_response=output)
    assert (note in chat.fail("make", output)) == is_told


def test_a_dead_end_is_found_after_its_step_closes(project, chat):
    project.ok("capture", "--next", "Go faster")
    project.ok("capture", "--tried", "Threads in lib/db.py: `too many connections`")
    project.ok("relay", "--close", "Go faster")
    assert "Dead end: Threads" in chat.fail("make", "FATAL: too many connections")
    assert "Dead end: Threads" in Chat(project, "two").read("lib/db.py")


@pytest.mark.parametrize("is_typed", [False, True])
def test_an_edit_that_outdates_a_note_is_told_with_the_command_that_settles_it(project, chat, is_typed):
    note = "Call `connect()` only once in a process, since it is slow"
    if is_typed:
        project.edit("STATUS.md", "## Pitfalls\n", f"## Pitfalls\n- {note}\n")
        project.commit()
    else:
        project.ok("capture", "--pitfall", note)
    chat.start()
    assert not chat.edit("lib/db.py", "POOL = 6\n\n\ndef connect(): ...\n")
    said = chat.edit("lib/db.py", "POOL = 6\n\n\ndef dial(): ...\n")
    assert "outdated" in said
    assert not chat.edit("lib/db.py", "POOL = 7\n\n\ndef dial(): ...\n")
    run_printed(project, said)
    assert project.json("check")["stale"] == []


def test_a_shell_command_can_outdate_a_fact(project, chat):
    project.ok("capture", "--fact", "POOL is 5")
    chat.start()
    chat.ask("Raise it")
    said = chat.shell_command("echo 'POOL = 9' > lib/db.py")
    assert "POOL is 5" in said
    run_printed(project, said)
    assert project.json("check")["stale"] == []


def test_a_commit_that_looks_like_a_step_is_told(project, chat):
    project.ok("relay", "--next", "Retry uploads on timeout", "--commit")
    chat.start()
    assert not chat.shell_command("echo 1 >> app.py && git commit -am 'Tidy up'")
    run_printed(project, chat.shell_command("echo 2 >> app.py && git commit -am 'Retry uploads on timeout'"))
    assert project.json("open")["next"] == []


def test_the_printed_command_fits_one_step_although_another_has_its_words_in_backticks(project, chat):
    step, other = "Stream the export from gateway to disk in chunks", "Stream the export from `gateway` is a paid plan"
    project.ok("relay", "--next", step, "--next", other, "--commit")
    chat.start()
    said = chat.shell_command(f"echo 2 >> app.py && git commit -am '{step}'")
    run_printed(project, next(line for line in said.splitlines() if step in line))
    assert [each["text"] for each in project.json("open")["next"]] == [other]


@pytest.mark.parametrize("tool", ["Read", "Edit", "Bash"])
def test_with_nothing_to_say_next_to_nothing_is_imported(project, chat, tool):
    project.ok("capture", "--pitfall", "lib/db.py says `too many connections`")
    chat.ask("Go")
    given = {"file_path": str(project.path / "app.py"), "command": "make"}
    event = {"hook_event_name": "PostToolUseFailure" if tool == "Bash" else "PostToolUse", "error": "KeyError: 'x'"}
    payload = json.dumps(event | {"session_id": "one", "tool_name": tool, "tool_input": given})
    script = "from shiftkit.__main__ import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, "hook", "--shell", "claude"]
    done = subprocess.run(command, cwd=project.path, input=payload, capture_output=True, text=True)
    loaded = {line.split()[-1] for line in done.stderr.partition("| site\n")[2].splitlines()}
    assert "shiftkit.fronts.hook.turn" in loaded
    assert not loaded & {"typing", "pathlib", "subprocess", "datetime", "shiftkit.fronts.project"}


def test_a_note_that_was_cut_to_fit_the_shell_is_still_told(project):
    notes = [f"file{n}.py " + "很长的内容" * 20 for n in range(45)]
    project.ok("relay", "--input", "-", stdin=json.dumps({"pitfalls": notes}))
    project.edit("STATUS.md", "## Next\n", "## Next\n" + "".join(f"- [ ] {n}{'步骤' * 150}\n" for n in range(9)))
    chat = Chat(project, "one", "codex")
    shown, whole = chat.start(), project.ok("context")
    cut = next(note for note in notes if note in whole and note not in shown)
    assert cut in chat.read(cut.split()[0])


def test_more_notes_files_cost_the_first_tool_call_no_more_searches(project, tmp_path_factory):
    for number in range(6):
        project.write(f"mod{number}.py", f"LIMIT_{number} = 10\n")
        project.write(f"part{number}.md", f"- `LIMIT_{number}` is 10\n")
    project.commit()
    searches = []
    for count in (1, 6):
        project.write("shiftkit.toml", f"[check]\nnotes = {json.dumps([f'part{n}.md' for n in range(count)])}\n")
        project.ok("check")
        project.ok("capture", "--done", f"Listed {count} files")
        trace = tmp_path_factory.mktemp("trace") / "git"
        Chat(project, "one", GIT_TRACE=str(trace)).read("app.py")
        searches.append(len(re.findall(r"built-in: git (?:grep|blame)", trace.read_text())))
    assert searches[0] == searches[1] > 0
