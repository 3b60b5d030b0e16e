"""Named streams and takes, for several conversations in one folder."""

import pytest

from shiftkit import Project
from shiftkit.fronts.mcp.tools import TOOLS
from tests.hook.chat import Chat
from tests.support import offered


def chat(name, time="10:00"):
    return {"env": {"SHIFTKIT_SESSION": name}, "now": f"2026-03-02T{time}:00Z"}


@pytest.fixture
def two(project):
    project.ok("relay", "--goal", "Ship", "--next", "Tag the release", **chat("first"))
    project.ok("capture", "--stream", "login", "--goal", "Fix login", "--next", "Fix the redirect", **chat("A"))
    project.ok("open", "--stream", "export", **chat("B"))
    project.ok("capture", "--goal", "Faster export", "--next", "Profile the export", **chat("B"))
    return project


def test_a_conversation_stays_in_its_stream(two):
    two.ok("relay", "--summary", "Cookie found", "--fact", "Sessions last a day", **chat("A"))
    two.ok("relay", "--summary", "Profiler set up", **chat("B"))
    report = two.json("open", **chat("A"))
    assert (report["stream"], report["goal"], report["relays"][0]["summary"]) == ("login", "Fix login", "Cookie found")
    assert offered(two, **chat("A")) == ["Fix the redirect", "Tag the release"]
    briefing = two.ok("context", **chat("B"))
    assert "Sessions last a day" in briefing
    assert "Fix the redirect" not in briefing
    two.ok("open", "--stream", "main", **chat("A"))
    assert offered(two, **chat("A")) == ["Tag the release"]


def test_the_start_hook_keeps_the_stream_after_a_compaction(two):
    answer = Chat(two, "B").start("compact")
    assert "Goal: Faster export" in answer
    assert "Profile the export" in answer.partition("[next]")[2].splitlines()[0]


def test_a_new_conversation_is_told_which_streams_are_open(two):
    assert "Open streams: login (Fix login), export (Faster export)" in two.ok("open", **chat("C"))
    assert "- export | Faster export | 1 open step" in two.ok("context", **chat("C"))
    assert offered(two, **chat("C")) == ["Tag the release"]
    assert offered(two, "--stream", "Export", **chat("C", "11:00")) == ["Profile the export", "Tag the release"]
    listed = two.json("open", "--all")
    assert [(each["name"], each["steps"]) for each in listed["streams"]] == [
        ("login", ["Fix the redirect"]),
        ("export", ["Profile the export"]),
    ]
    assert listed["lines"][1] == "  stream login: Fix login | 1 open step | no relay yet"


def test_another_open_streams_relay_is_not_the_last_one(project):
    project.ok("relay", "--stream", "login", "--summary", "Cookie found", "--next", "Fix the redirect")
    assert project.json("open", "--stream", "export")["relays"] == []
    report = project.json("open")
    assert report["relays"] == []
    assert report["lines"][-1].endswith("`shiftkit open --stream login`")


def test_a_stream_ends_with_its_last_step(two):
    two.ok("capture", "--close", "redirect", **chat("A"))
    two.ok("relay", **chat("B"))
    assert "Goal: Fix login" in two.read()
    assert "Stream login has no step left" in two.ok("relay", **chat("A"))
    assert "`login`" not in two.read()
    two.ok("capture", "--drop", "Profile", **chat("B"))
    two.ok("tidy")
    assert "## Stream" not in two.read()


def test_two_streams_keep_their_own_copy_of_a_step(two):
    for name in "AB":
        two.ok("capture", "--next", "Write the tests", **chat(name))
    two.ok("capture", "--close", "Write the tests", **chat("B"))
    assert offered(two, **chat("A")) == ["Fix the redirect", "Write the tests", "Tag the release"]
    assert offered(two, **chat("B")) == ["Profile the export", "Tag the release"]


def test_a_handoff_closes_a_streams_step(two):
    name = two.json("offer", "--to", "codex", "--summary", "Go", "--step", "redirect", "--acceptance", "Works")["id"]
    assert offered(two, "--stream", "login") == ["Tag the release"]
    two.ok("accept", name, agent="codex")
    two.write("login.py", "x = 1\n")
    two.ok("complete", name, "--artifact", "login.py", agent="codex")
    two.ok("verify", name, "--criterion", "1")
    assert "- [x] Fix the redirect" in two.read()


@pytest.mark.parametrize("name", [" ", "a\n## Next", "a`b", "x" * 65])
def test_a_bad_name_is_refused(project, name):
    before = project.files()
    assert project.run("capture", "--stream", name, "--next", "A step").code == 2
    assert project.files() == before


def test_a_chinese_file_gets_chinese_sections(repo):
    repo.ok("init", "--language", "zh")
    repo.ok("capture", "--stream", "登录 修复", "--goal", "修好登录", "--next", "检查跳转")
    assert "## 工作线：`登录 修复`\n\n目标：修好登录\n\n- [ ] 检查跳转\n" in repo.read()
    assert offered(repo, "--stream", "登录 修复") == ["检查跳转"]


def test_mcp_and_the_api_name_a_stream(project):
    api = Project(project.path, agent="claude", conversation="A")
    call = {tool.name: tool.call for tool in TOOLS}
    assert call["relay_capture"](api, {"stream": "login", "next": ["Fix the redirect"]}).value.stream == "login"
    assert call["relay_end"](api, {}).value.stream == api.context().stream == "login"
    assert Project(project.path, agent="claude").open(stream="login").next[0].stream == "login"


@pytest.fixture
def taken(project):
    steps = ("--next", "Profile the export", "--next", "Fix the redirect")
    project.ok("capture", *steps, "--take", "redirect", **chat("A"))
    return project


def test_a_take_belongs_to_its_conversation(taken):
    assert offered(taken, **chat("B")) == ["Profile the export"]
    taken.ok("capture", "--take", "redirect", **chat("A"))
    refused = taken.run("capture", "--take", "redirect", **chat("B", "10:29"))
    assert (refused.code, "another conversation" in refused.err) == (1, True)
    taken.ok("capture", "--take", "Profile", **chat("B"))
    taken.ok("capture", "--tried", "SameSite did not help", **chat("A"))
    assert "- [ ] Fix the redirect\n  - Tried: SameSite did not help" in taken.read()


def test_a_take_passes_on_after_its_conversations_relay(taken):
    taken.ok("relay", **chat("other", "10:01"))
    assert offered(taken, **chat("B", "10:02")) == ["Profile the export"]
    taken.ok("relay", **chat("A", "10:03"))
    assert offered(taken, **chat("B", "10:04")) == ["Fix the redirect", "Profile the export"]
    assert offered(taken, agent="codex", **chat("C", "10:04")) == ["Profile the export"]


def test_a_take_passes_on_after_thirty_silent_minutes(taken):
    taken.ok("open", **chat("A", "10:20"))
    assert offered(taken, **chat("B", "10:45")) == ["Profile the export"]
    assert offered(taken, **chat("B", "10:51")) == ["Fix the redirect", "Profile the export"]
    taken.ok("capture", "--take", "redirect", **chat("B", "10:52"))
    assert offered(taken, **chat("A", "10:53")) == ["Profile the export"]
