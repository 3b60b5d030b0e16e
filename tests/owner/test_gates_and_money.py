"""Gates and limits hold from one step of the work to the next."""

import pytest

FINDING = """## 问题
S01 颜色
位置：app.py
依据：登记表
{seen}：不对
影响：接不上
怎么改：换色
{who}：执行者

结论：返工
"""


def record(project, report, *request):
    project.write("report.md", report)
    project.ok("review", "request", "cut", "--product", "app.py", *request)
    return project.run("review", "record", "cut", "--report", "report.md", "--reviewer", "codex")


@pytest.mark.parametrize(("seen", "who"), [("看到的事实", "谁来改"), ("看到", "归属")])
def test_a_finding_is_read_with_everyday_labels(project, seen, who):
    assert record(project, FINDING.format(seen=seen, who=who)).code == 0


def test_a_refusal_names_the_labels_in_the_reports_language(project):
    refused = record(project, FINDING.format(seen="看到", who="备注"))
    assert (refused.code, "lacks 谁来改" in refused.err, "位置、依据" in refused.err) == (2, True, True)


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ("| S02 | 过 | 第 1 行是灰外套 |", 0),
        ("S02 第 1 行是灰外套，不过，光线偏暗", 0),
        ("- S02. The test that used to fail is in line 1", 0),
        ("| S02 | 不过 | 第 1 行是黑风衣 |", 2),
        ("S02. 不通过，第 1 行是黑风衣", 2),
        ("- S02: FAIL - line 1 has a black coat", 2),
        ("S02. ❌ 第 1 行是黑风衣", 2),
        ("| S03 | 过 | 第 1 行是灰外套 |", 2),
    ],
)
def test_a_pass_needs_every_row_of_its_checklist(project, row, code):
    project.write("checks.md", "S01. 场次对应\nS02. 外观一致\n")
    report = f"## 检查清单\nS01. 三场都在第 1 行\n{row}\n\n结论：PASS\n"
    assert record(project, report, "--checklist", "checks.md").code == code


@pytest.mark.parametrize("requested", [False, True])
def test_an_approval_with_no_review_shows_as_approved(project, requested):
    if requested:
        project.ok("review", "request", "cut", "--product", "app.py")
    project.ok("review", "approve", "cut", *([] if requested else ["--product", "app.py"]), "--quote", "Use it")
    assert project.ok("review", "check") == "cut: APPROVED\n"
    assert project.json("open")["notices"] == []
    project.write("app.py", "LIMIT = 1\n")
    assert project.json("review", "check")["gates"][0]["approved"] is False


def test_accept_refuses_once_the_offers_gate_has_shut(project):
    record(project, "Verdict: PASS\n")
    project.ok("offer", "--to", "codex", "--summary", "Render", "--acceptance", "ok", "--gate", "cut")
    project.write("app.py", "LIMIT = 1\n")
    assert project.json("accept", "h-", agent="codex")["error"]["code"] == "gate"


def test_accept_warns_of_a_missing_file_to_read(project):
    reading = ("--read-first", "gone.md", "--read-first", "https://example.org/a", "--read-first", "app.py:1")
    project.ok("offer", "--to", "codex", "--summary", "Render", "--acceptance", "ok", *reading)
    assert project.json("accept", "h-", agent="codex")["warnings"] == [
        "Warning: gone.md, which is to be read first, is missing."
    ]


@pytest.mark.parametrize("edited", [False, True])
def test_an_offer_may_name_an_input_that_its_dependency_has_yet_to_make(project, edited):
    terms = ("offer", "--to", "codex", "--acceptance", "ok", "--summary")
    first = project.json(*terms, "Draw", "--output", "board.md")["id"]
    second = project.json(*terms, "Render", "--artifact", "board.md", "--depends-on", first)["id"]
    assert project.run(*terms, "Render", "--artifact", "other.md", "--depends-on", first).code == 2
    project.ok("accept", first, agent="codex")
    project.write("board.md", "Shot 1\n")
    project.ok("complete", first, agent="codex")
    project.ok("verify", first, "--criterion", "1")
    if edited:
        project.write("board.md", "Shot 2\n")
    assert project.run("accept", second, agent="codex").code == int(edited)


def test_a_new_authorisation_keeps_the_retry_cap(project):
    def authorize(*more):
        project.ok("spend", "authorize", "--limit", "20", "--unit", "USD", "--quote", "Yes", *more)
        return project.json("spend", "status")["retries"]

    assert [authorize(), authorize("--retries", "0"), authorize()] == [3, 0, 0]
    terms = ("--quantity", "4 shots", "--model", "m", "--estimate", "5", "--unit", "USD")
    assert "retry cap 0 for each item; at most 4 attempts in all" in project.ok("spend", "propose", "shots", *terms)
    assert "limit is now 25" in project.ok("decide", "1 as recommended", "--quote", "as recommended")
    assert project.json("spend", "status")["retries"] == 0


def test_a_proposal_needs_no_model(project):
    card = project.ok("spend", "propose", "stamps", "--quantity", "4", "--estimate", "5", "--unit", "USD")
    assert "quantity 4, estimate 5 USD" in card


def test_a_passed_review_is_quiet_after_a_relay_and_its_gate_still_shuts(project):
    record(project, "Verdict: PASS\n")
    project.write("app.py", "LIMIT = 1\n")
    assert "Review of cut: STALE" in project.ok("open")
    project.ok("relay", "--summary", "Moved on")
    assert "Review of" not in project.ok("open")
    assert project.run("offer", "--to", "codex", "--summary", "Go", "--acceptance", "ok", "--gate", "cut").code == 1


@pytest.fixture
def objected(project):
    name = project.json("offer", "--to", "codex", "--summary", "Fix", "--acceptance", "ok", "--output", "app.py")["id"]
    project.ok("accept", name, agent="codex")
    project.ok("complete", name, agent="codex")
    record(project, "Verdict: REVISE\n")
    return name


def verify(project, name):
    return project.json("verify", name, "--criterion", "1").get("error", {}).get("code")


def test_only_a_ruling_lets_the_owner_verify_past_a_revise(project, objected):
    assert verify(project, objected) == "gate"
    project.ok("review", "approve", "cut", "--quote", "Nice")
    project.ok("review", "rule", "cut", "--rework", "--quote", "Once more")
    assert verify(project, objected) == "gate"
    project.ok("review", "rule", "cut", "--quote", "Let it through")
    assert verify(project, objected) is None


def test_a_revision_needs_a_pass_by_someone_else(project, objected):
    project.ok("revise", objected)
    project.write("app.py", "LIMIT = 1\n")
    assert "Requested a review of cut" in project.ok("complete", objected, agent="codex")
    project.write("report.md", "Verdict: PASS\n")
    project.ok("review", "record", "cut", "--report", "report.md", agent="codex")
    assert verify(project, objected) == "gate"
    project.ok("review", "record", "cut", "--report", "report.md", "--reviewer", "gemini")
    assert verify(project, objected) is None


def test_a_revise_of_other_files_holds_nothing_back(project, objected):
    name = project.json("offer", "--to", "codex", "--summary", "Doc", "--acceptance", "ok", "--output", "doc.md")["id"]
    project.ok("accept", name, agent="codex")
    project.write("doc.md", "Words\n")
    project.ok("complete", name, agent="codex")
    assert verify(project, name) is None
