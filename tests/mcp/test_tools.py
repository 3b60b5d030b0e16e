"""The tools, through the SDK's client in this process."""

import asyncio
import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from mcp import Client
from mcp.types import Implementation

from shiftkit.fronts.mcp.server import Server
from shiftkit.shift.notes import Notes
from tests.support import CHECKOUT


def call(repo, tool, agent="claude", client=None, meta=None, /, **arguments):
    async def once():
        info = Implementation(name=client, version="1") if client else None
        async with Client(Server(repo.path, agent), client_info=info) as session:
            return await session.call_tool(tool, arguments, meta=meta)

    return asyncio.run(once())


def ok(*args, **arguments):
    result = call(*args, **arguments)
    assert not result.is_error, result.content
    return result.structured_content


def refusal(*args, **arguments):
    result = call(*args, **arguments)
    assert result.is_error, result.content
    return result.content[0].text


@pytest.fixture
def tools(tmp_path):
    async def listed():
        async with Client(Server(tmp_path)) as session:
            return {tool.name: tool for tool in (await session.list_tools()).tools}

    return asyncio.run(listed())


def test_the_list_is_small_and_starts_with_the_briefing(tools):
    assert next(iter(tools)) == "relay_context"
    assert sum(len(t.name + t.description + json.dumps(t.input_schema)) for t in tools.values()) < 8500
    assert set(Notes._fields) <= set(tools["relay_end"].input_schema["properties"])


def test_no_tool_speaks_for_the_owner(tools):
    assert not [name for name in tools for act in ("decide", "rule", "spend", "review", "redact") if act in name]
    assert not [name for name, tool in tools.items() if "quote" in tool.input_schema["properties"]]


def test_the_manual_lists_each_tool_with_its_arguments(tools):
    common = {*Notes._fields, "project", "agent"}
    rows = (CHECKOUT / "docs/mcp.md").read_text(encoding="utf-8").splitlines()
    for name, tool in tools.items():
        (row,) = (row for row in rows if row.startswith(f"| `{name}` |"))
        assert all(f"`{key}`" in row for key in set(tool.input_schema["properties"]) - common), name


def test_the_skills_name_only_tools_that_exist(tools):
    pages = "".join(page.read_text(encoding="utf-8") for page in (CHECKOUT / "skills").rglob("*.md"))
    assert {"relay_end"} < set(re.findall(r"\brelay_\w+", pages)) <= set(tools)


def test_a_shift(project):
    ok(project, "relay_open")
    (fact,) = ok(project, "relay_capture", facts=["一页最多 500 行"], next="Retry on 429", goal=None)["facts"]
    ended = ok(project, "relay_end", summary="Paging works", pitfalls=["Set TZ=UTC"])
    assert "Paging works" in project.read(ended["package"])
    result = call(project, "relay_context")
    assert result.structured_content == project.json("context")
    assert result.content[0].text == project.ok("context").strip()
    assert f"一页最多 500 行 ({fact})" in result.content[0].text
    assert "Set TZ=UTC" in call(project, "relay_open", full=True).content[0].text


def test_the_hints_are_true(project, tools):
    project.ok("probe", "add", "tell-tale", "touch ran")
    first, second = (project.json("fact", "add", text)["id"] for text in ("Pages hold 500 rows", "Logs rotate daily"))
    arguments = {
        "relay_search": {"query": "pages"},
        "relay_show": {"id": first},
        "relay_fact_add": {"text": "The suite needs UTC"},
        "relay_fact_correct": {"id": first, "text": "Pages hold 200 rows"},
        "relay_fact_retract": {"id": second, "why": "They never did"},
    }
    for name in (name for name, tool in tools.items() if tool.annotations.idempotent_hint):
        before = project.files()
        ok(project, name, **arguments.get(name, {}))
        once = project.files()
        ok(project, name, **arguments.get(name, {}))
        assert project.files() == once, name
        assert (before == once) == tools[name].annotations.read_only_hint, name
    assert "ran" not in project.files()


def test_a_question_is_left_for_the_owner(project):
    asked = ok(project, "relay_ask", title="Drop v1?", options=["In June", "Now"], recommend="A", why="Still called")
    assert asked["number"] == 1
    assert "Drop v1?" in project.ok("decide")


def test_a_large_project_gives_short_answers_that_say_what_they_left_out(project):
    ok(project, "relay_capture", next=[f"Step {n}" for n in range(200)], facts=[f"Fact {n}" for n in range(60)])
    project.edit("STATUS.md", "Step 0", f"Log in with {TOKEN}")
    briefing = ok(project, "relay_context", budget=500)
    assert briefing["omitted"] == {"next": 190}
    assert len(json.dumps(briefing)) < 3000
    assert TOKEN not in json.dumps(briefing)
    listed = ok(project, "relay_facts")
    assert (len(listed["facts"]), listed["more"]) == (50, 10)


def test_a_lapsed_lease_is_expired(project, monkeypatch):
    id = ok(project, "relay_offer", to="any", summary="Port it", acceptance=["Runs"], lease="5m", priority="high")["id"]
    first = ok(project, "relay_accept", "codex", id=id, idempotency_key="k")
    assert ok(project, "relay_accept", "codex", id=id, idempotency_key="k")["record"] == first["record"]
    refusal(project, "relay_expire", id=id)
    monkeypatch.setenv("SHIFTKIT_NOW", (datetime.now(UTC) + timedelta(minutes=6)).isoformat())
    assert ok(project, "relay_expire", id=id)["state"] == "expired"


def test_a_doubtful_fact_is_confirmed(project):
    fact = ok(project, "relay_fact_add", text="The limit is 500", watch=["app.py"])["id"]
    project.append("app.py", "# unchanged in substance\n")
    assert "doubtful" in call(project, "relay_facts").content[0].text
    ok(project, "relay_fact_confirm", id=fact)
    assert [each["state"] for each in ok(project, "relay_facts")["facts"]] == ["current"]


def test_a_handoff_is_revised_and_verified(project):
    project.ok("probe", "add", "done", "test -f out.txt")
    terms = {"summary": "Write it up", "acceptance": ["Reads well"], "probes": ["done"], "artifacts": ["app.py"]}
    id = ok(project, "relay_offer", to="codex", **terms)["id"]
    assert id in call(project, "relay_inbox", "codex").content[0].text
    assert "Reads well" in call(project, "relay_accept", "codex", id=id).content[0].text
    ok(project, "relay_heartbeat", "codex", id=id)
    project.write("out.txt", "Draft\n")
    ok(project, "relay_complete", "codex", id=id, artifacts=["out.txt"])
    assert ok(project, "relay_revise", id=id, summary="Too short")["state"] == "accepted"
    ok(project, "relay_complete", "codex", id=id, artifacts=["out.txt"])
    refusal(project, "relay_verify", "codex", id=id, accept_all_criteria=True)
    assert ok(project, "relay_verify", id=id, criteria=[1])["state"] == "verified"


def test_the_other_ends_of_a_handoff(project):
    first = ok(project, "relay_offer", to="codex", summary="Port it", acceptance=["Runs"])["id"]
    assert ok(project, "relay_reject", "codex", id=first)["state"] == "rejected"
    second = ok(project, "relay_offer", to="gemini", again=first)["id"]
    ok(project, "relay_accept", "gemini", id=second)
    assert ok(project, "relay_fail", "gemini", id=second, summary="Build: no compiler")["state"] == "failed"
    third = ok(project, "relay_offer", to="any", again=second)["id"]
    assert ok(project, "relay_cancel", id=third)["state"] == "cancelled"


TOKEN = "ghp" + "_" + "a1B2c3D4e5" * 3 + "F6g7H8"


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("relay_end", {"fact": ["Lost if ignored"]}, "did you mean `facts`?"),
        ("relay_capture", {"done": [{"secret": TOKEN}]}, "`done`: input should be a valid string"),
        ("relay_capture", {"facts": [f"Use {TOKEN}"]}, "token"),
        ("relay_capture", {"close": ["no such step"]}, "no open step"),
        ("relay_accept", {}, "`id`: field required"),
        ("relay_ends", {}, "did you mean `relay_end`?"),
    ],
)
def test_a_refusal_is_short_and_writes_nothing(project, tool, arguments, message):
    text = refusal(project, tool, **arguments)
    assert message in text
    assert TOKEN not in text
    assert len(text.splitlines()) <= 2
    assert project.git("status", "--porcelain") == ""


def test_codex_is_known_by_its_calls_as_the_same_party_as_in_its_shell(project):
    ok(project, "relay_capture", None, "codex-mcp-client", {"threadId": "one"}, done=["Started"])
    interrupted = {
        thread: project.json("context", agent="", env={"CODEX_THREAD_ID": thread})["interrupted"]
        for thread in ("one", "two")
    }
    assert interrupted["one"] is None
    assert interrupted["two"]["agent"] == "codex"


def test_a_step_whose_probe_fails_stays_open(project):
    project.ok("probe", "add", "red", "exit 1")
    answer = ok(project, "relay_capture", next=["Ship (done when: red)"], close=["Ship"])
    assert "Still open: Ship. Probe red: fail" in str(answer) and "[ ] Ship" in project.read()
