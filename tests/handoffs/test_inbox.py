from tests.handoffs.helpers import completed, inbox, offer


def test_the_inbox_goes_by_priority_and_leads_the_briefing(project):
    project.ok("capture", "--next", "Tidy the logs")
    done, low = completed(project), offer(project, "--priority", "low", summary="Rename it")
    urgent = offer(project, "--priority", "urgent", to="any", summary="Stop the leak")
    assert [entry["command"] for entry in inbox(project, agent="codex")] == [
        f"shiftkit accept {n}" for n in (urgent, low)
    ]
    assert [(entry["id"], entry["action"]) for entry in inbox(project)] == [(done, "verify")]
    assert len(inbox(project, "--all")) == 3
    assert urgent in project.ok("open", agent="codex")
    briefing = project.ok("context", agent="codex")
    assert briefing.index("Stop the leak") < briefing.index("Rename it") < briefing.index("Tidy the logs")


def test_parts_stand_under_their_parent_and_the_graph_escapes_text(project):
    parent = offer(project, summary='Ship "v2"]\nflowchart')
    part = offer(project, "--parent", parent, "--priority", "high", summary="Write notes")
    last = offer(project, "--depends-on", part)
    lines = project.ok("inbox", "--all").splitlines()
    assert lines[0].startswith(parent) and lines[2].startswith(f"  {part}")
    assert part in project.ok("show", parent)
    graph = project.ok("inbox", "--mermaid").replace("h_", "h-")
    assert f"{parent} -.-> {part}" in graph and f"{part} --> {last}" in graph and '"v2"' not in graph


def test_the_status_section_follows_the_handoff_and_leaves_no_trace(project):
    before = project.read()
    name = offer(project, summary="Fix [x] <!-- done ✅\n## Next")
    assert f"## Handoffs\n\n- {name} (offered to codex)" in project.read()
    assert f"]({inbox(project, '--all')[0]['package']})" in project.read()
    project.ok("accept", name, agent="codex")
    assert project.read().count(f"- {name}") == 1 and "(accepted by codex)" in project.read()
    project.ok("cancel", name)
    assert project.read() == before
    assert f"{name} cancelled" in project.ok("open", agent="codex")


def test_what_a_person_wrote_in_the_section_stays(project):
    edited, noted, plain = (offer(project, summary=words) for words in ("One", "Two", "Three"))
    project.edit("STATUS.md", f"{edited}.md)", f"{edited}.md) ask Bo first")
    project.edit("STATUS.md", f"{noted}.md)\n", f"{noted}.md)\n  - mind the rate limit\n- {plain} (soon) is mine\n")
    project.write("STATUS.md", project.read().replace("\n", "\r\n"))
    for name in (edited, noted, plain):
        project.ok("cancel", name)
    text = project.read()
    assert "ask Bo first\r\n" in text and "  - mind the rate limit\r\n" in text and "(soon) is mine\r\n" in text
    assert f"{edited} (cancelled)" in text and "Three" not in text


def test_a_chinese_project_reads_in_chinese(repo):
    repo.ok("init", env={"SHIFTKIT_LANG": "zh"})
    name = offer(repo, to="小王", summary="补上重试")
    assert "待接手" in repo.ok("inbox", agent="小王") and "## 任务交接" in repo.read()
    assert "## 验收标准" in repo.ok("accept", name, agent="小王")
    repo.ok("fail", name, agent="小王")
    assert "任务交接" not in repo.read()


def test_a_handoff_verified_long_ago_still_frees_its_dependent_and_loses_its_line(project):
    old = completed(project)
    waiting, stale = offer(project, "--depends-on", old, "--no-expiry"), project.read()
    project.ok("verify", old, "--criterion", "1")
    project.write("STATUS.md", stale)
    project.ok("accept", waiting, agent="codex", now="2099-01-01T00:00:00Z")
    assert old not in project.read() and waiting in project.read()
