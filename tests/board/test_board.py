import os
import re
import shlex

import pytest

from shiftkit import Project
from shiftkit.base.text import columns
from tests.hook.chat import Chat
from tests.support import Repo

THEN, LATER = "2026-03-02T08:00:00Z", "2026-03-02T17:00:00Z"
TERMINAL = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "80"}
OPTIONS = ("--option", "Postgres", "--option", "SQLite")


@pytest.fixture
def above(tmp_path):
    return Repo(tmp_path)


def started(path, *flags):
    repo = Repo(path)
    path.mkdir(parents=True)
    repo.ok("relay", "--goal", f"Ship {path.name}", "--next", f"Test {path.name}", *flags)
    return repo


def everything_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_it_finds_projects_two_levels_down_and_each_repository_once(project, above):
    for name in ("work/api", "home/api", "a/b/deep", ".hidden/one", "node_modules/two"):
        started(above.path / name)
    project.write("docs/STATUS.md", "# A page of the manual\n")
    project.worktree("a-fix")
    found = above.json("board", ".", "work")["projects"]
    assert [(each["name"], each["root"], each["waiting"]) for each in found] == [
        (name, str(above.path / name), []) for name in ("home/api", "shop", "work/api")
    ]
    assert above.ok("board") == above.ok("board", ".")
    assert "branches: a-fix" in above.ok("board")
    assert [each["name"] for each in Repo(project.path / "docs").json("board")["projects"]] == ["shop"]


@pytest.mark.parametrize(
    ("notes", "why"),
    [
        ("## Next steps\n- [x] Ship it\n", "no step is due"),
        ("## Next steps\n- [ ] Waiting for Ana to renew the key\n", "no step can start"),
        ("## Roadmap\n- Search\n", "cannot tell"),
        ("## Next steps\n- Add search\n\n## Next session\n- Add export\n", "cannot tell"),
    ],
)
def test_it_says_why_it_names_no_step(project, notes, why):
    project.write("STATUS.md", "# Shop\n\n" + notes)
    assert f"Next: {why}" in project.ok("board")
    assert project.json("board")["projects"][0]["no_step"] == why
    project.ok("board", "--html", "board.html")
    assert f"Next: {why}" in project.read("board.html")


def test_each_thing_that_waits_is_settled_by_its_command(project, above):
    project.ok("ask", "Which database?", *OPTIONS)
    project.ok("ask", "Which name?", "--due", "2026-03-03", now=THEN)
    project.ok("rule", "add", "Don't touch $HOME")
    project.ok("capture", "--next", "Waiting for the owner to renew the key", "--next", "Add retries")
    project.ok("capture", "--next", "Waiting for the owner on question #1: create the tables")
    project.ok("offer", "--summary", "Sign the contract", "--to", "Tester", "--acceptance", "Signed")
    project.ok("offer", "--summary", "Not for the owner", "--to", "codex", "--acceptance", "Done")
    project.edit("STATUS.md", "## Decisions for you\n", "## Decisions for you\n\n- Do we keep the blog?\n")
    waiting = above.json("board")["projects"][0]["waiting"]
    assert [each["kind"] for each in waiting] == ["question"] * 3 + ["handoff", "rule", "step"]
    lines = above.ok("board").splitlines()
    assert lines[0] == "6 wait for you · 1 on shift"
    assert "[overdue] Which name?" in lines[1]
    for each in waiting:
        assert each["command"] in "\n".join(lines)
        words = shlex.split(each["command"].replace("...", "yes"))[1:]
        above.ok(*words, *(["--quote", "yes"] if each["kind"] in ("question", "rule") else []))
    assert above.json("board")["projects"][0]["waiting"] == []


def test_a_question_on_an_unmerged_branch_waits_too(project):
    project.git("switch", "-qc", "storage")
    project.ok("ask", "Which database?", *OPTIONS)
    project.commit()
    project.git("switch", "-q", "main")
    [found] = project.json("board")["projects"]
    assert found["branches"] == project.json("open", "--all")["branches"] != []
    project.ok(*shlex.split(found["waiting"][0]["command"])[1:], "--quote", "Postgres")
    assert project.json("board")["projects"][0]["waiting"] == []


def test_a_night_waits_until_it_is_adopted(project):
    project.ok("relay", "--next", "Add retries")
    project.commit()
    project.ok("night", "run", "--command", "echo x >>app.py; shiftkit relay --close retries", "--rounds", "1")
    assert "Night: 1 kept" in project.ok("board")
    assert [each["command"] for each in project.json("board")["projects"][0]["waiting"]] == ["shiftkit night report"]
    project.ok("night", "adopt")
    assert project.json("board")["projects"][0]["waiting"] == []


def test_it_tells_of_red_live_and_cut_off_and_runs_writes_and_quotes_nothing(project, above, tmp_path_factory):
    project.write("shiftkit.toml", '[probes.tests]\nrun = "echo ran >>../runs; false"\n')
    project.run("relay", "--next", "Add retries", "--pitfall", "`LIMIT` in `app.py` is 500", now=THEN)
    project.ok("ask", "Which database?", *OPTIONS, now=THEN)
    project.commit()
    chat = Chat(project, "one", SHIFTKIT_NOW=THEN)
    chat.ask("Between us, the merger is off")
    chat.edit("app.py")
    project.worktree("other").ok("open", "--no-probes", agent="codex", now=LATER)
    assert "the merger" in project.ok("context", agent="gemini", now=LATER)
    project.clone("fresh")
    before, page = everything_in(above.path), tmp_path_factory.mktemp("out") / "board.html"
    shown = [above.ok("board", *flags, now=LATER) for flags in ([], ["--json"], ["--html", page])]
    assert everything_in(above.path) == before
    assert "tests fail (9h ago) · claude cut off (9h ago) · codex on shift (just now, other)" in shown[0]
    assert not [text for text in (*shown, page.read_text(encoding="utf-8")) if "merger" in text]
    assert project.ok("board", "--line", now=LATER) == "1 waits for you · 1 red · 1 cut off · 1 on shift\n"
    [cut_off] = above.json("board", "shop", now=LATER)["projects"][0]["cut_off"]
    above.ok(*shlex.split(cut_off["command"])[1:], "--no-probes", agent="gemini", now=LATER)
    assert project.json("board", now=LATER)["projects"][0]["cut_off"] == []
    assert "merger" not in Project(project.path).board(html=True).html


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("shiftkit.toml", "[probes"),
        ("STATUS.md", b"# \xff\xfe\xfd"),
        ("STATUS.md", "## Next\n<<<<<<< ours\n- [ ] a\n=======\n- [ ] b\n>>>>>>> theirs\n"),
    ],
)
def test_a_project_that_cannot_be_read_gets_a_line_and_hides_no_other(above, name, content):
    started(above.path / "broken").write(name, content)
    started(above.path / "sound")
    shown = above.ok("board")
    assert re.search(rf"(?m)^broken +Cannot be read: .*{name}", shown)
    assert "Next: Test sound" in shown
    assert above.ok("board", ".", "--line") == "1 unreadable\n"
    above.ok("board", "--html", "board.html")
    assert "Cannot be read" in above.read("board.html") and "Test sound" in above.read("board.html")


def test_a_damaged_trail_is_not_called_fine(above):
    started(above.path / "shop").append("handoffs/TRAIL.yaml", '- {"id": \n')
    assert above.ok("board", ".", "--line") == "1 alert\n"


def test_five_projects_fit_a_terminal_whatever_the_script(above):
    for name in ("api", "docs", "site", "短剧", "字幕工具"):
        started(above.path / name, "--goal", "把每一集的字幕都校对一遍，" * 9)
    Repo(above.path / "api").ok("ask", "[bold]Which[/bold] :smile:?", *OPTIONS)
    coloured = above.ok("board", env=TERMINAL)
    lines = re.sub(r"\x1b\[[\d;]*m", "", coloured).splitlines()
    assert "\x1b[" in coloured and "\x1b" not in above.ok("board")
    assert "[bold]Which[/bold] :smile:?" in lines[1]
    assert len(lines) <= 24 and max(map(columns, lines)) <= 80
    short = above.ok("board", env=TERMINAL | {"LINES": "12"})
    assert len(short.splitlines()) < 12 and short.count("Next: Test") == 5
    assert {columns(line.partition("把")[0]) for line in lines if "把" in line} == {10}


def test_a_typed_credential_or_escape_is_not_shown(above):
    token = "ghp_" + "a1B2c3D4e5" * 4
    started(above.path / "shop").edit("STATUS.md", "Test shop", f"Waiting for you: \x1b[2Jrevoke {token}")
    above.ok("board", "--html", "board.html")
    for shown in (above.ok("board"), above.ok("board", "--json"), above.read("board.html")):
        assert "revoke" in shown and token[:12] not in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    "command", ["decide", "inbox", "log", "search x", "fact list", "rule", "review check", "spend", "night status"]
)
def test_outside_any_project_a_command_says_so(above, command):
    result = above.run(*command.split())
    assert (result.code, result.out) == (2, "")
    assert "is in no project" in result.err and "shiftkit board" in result.err
    assert os.listdir(above.path) == []


def test_the_loop_needs_no_init_and_a_repository_is_a_project(repo, above):
    assert repo.ok("decide") == "No open questions.\n"
    assert repo.json("board")["projects"][0]["name"] == "shop"
    above.ok("open")
    above.ok("relay", "--next", "Begin")
    assert above.ok("decide") == "No open questions.\n"


def test_bad_usage_is_refused_and_a_prompt_stays_quiet(above):
    assert above.run("board", "--line") == (0, "", "")
    assert [above.json("board", *words)["error"]["code"] for words in ([], ["absent"])] == ["no_project"] * 2
    shop = started(above.path / "shop")
    before = shop.files()
    assert [shop.run("board", "--html", name).code for name in ("STATUS.md", "handoffs")] == [2, 2]
    assert shop.files() == before
