import pytest

SCRIPT = "".join(f"Shot {number}: a street\n" for number in range(1, 13))
QUOTE = ("--quote", "go on")


@pytest.fixture
def film(project):
    project.write("script.md", SCRIPT)
    project.write("brief.md", "Length: 30 seconds\nBudget: small\n")
    request(project, "--product", "script.md", "--basis", "brief.md#Length", "--requirement", "A calm film")
    return project


def request(repo, *more, **options):
    return repo.json("review", "request", "script", *more, **options)


def record(repo, verdict, *more, faults=(), agent="codex", **options):
    finding = "- Location: {}; Basis: brief; Observed: too long; Impact: overruns; Fix: cut; Who: executor\n"
    repo.write("report.md", f"Verdict: {verdict}\n" + "".join(map(finding.format, faults)))
    return repo.json("review", "record", "script", "--report", "report.md", *more, agent=agent, **options)


def check(repo):
    gate = repo.json("review", "check", "script")
    assert repo.run("review", "check", "script").code == (gate["state"] not in ("PASS", "RULED"))
    return gate["state"], gate["next"]


def rework(repo, *faults):
    repo.append("script.md", "Another try\n")
    request(repo)
    return record(repo, "REVISE", faults=faults)["state"]


def test_the_package_gives_sources_and_no_conclusions(film):
    film.ok("rule", "add", "No music", "--quote", "kill the music")
    film.ok("rule", "add", "Perhaps drums")
    film.ok("capture", "--done", "The script is perfect")
    film.write("lint.txt", "0 faults")
    film.write("checks.md", "# Checks\n1. It is calm\n1. It is short\n")
    more = ("--source", "chat, 2 March", "--tool-report", "lint.txt", "--checklist", "checks.md")
    text = film.read(request(film, *more)["package"])
    for expected in (
        "> A calm film",
        "Source: chat, 2 March",
        "`script.md`",
        "> Length: 30",
        "No music",
        "2. It is short",
    ):
        assert expected in text
    assert "not a verdict)\n\n- `lint.txt`" in text
    assert not any(word in text for word in ("perfect", "drums", "Budget"))
    assert record(film, "PASS")["error"]["code"] == "report"


@pytest.mark.parametrize(
    ("verdict", "actor"),
    [("PASS", None), ("REVISE", "executor"), ("NEEDS_EVIDENCE", "executor"), ("NEEDS_DECISION", "owner")],
)
def test_each_verdict_names_who_acts_next(film, verdict, actor):
    assert check(film) == ("MISSING", "reviewer")
    recorded = record(film, verdict)
    assert check(film) == (verdict, actor)
    assert f"Verdict: {verdict}" in film.read(recorded["report"])
    assert record(film, verdict)["id"] == recorded["id"]


def test_nothing_is_recorded_without_a_request(project):
    assert check(project) == ("MISSING", "executor")
    assert record(project, "PASS")["error"]["code"] == "no_request"
    assert request(project, "--product", ".")["error"]["code"] == "bad_input"


def test_an_edit_during_the_review_is_caught(film):
    film.append("script.md", "Sneaked in\n")
    assert record(film, "PASS")["state"] == "STALE"


def test_a_report_that_a_new_request_overtook_passes_nothing(film):
    first = request(film)
    assert f"`Request: {first['id']}`" in film.read(first["package"])
    film.append("script.md", "Sneaked in\n")
    second = request(film)
    assert record(film, f"PASS\nRequest: {first['id']}")["error"]["code"] == "stale"
    assert record(film, f"PASS\nRequest: {second['id']}")["state"] == "PASS"


def test_a_decision_given_in_a_sibling_worktree_counts(film):
    side = film.worktree("side")
    record(film, "NEEDS_DECISION")
    side.ok("decide", "1", "night", *QUOTE)
    assert check(film) == ("NEEDS_DECISION", "executor")


def test_only_the_reviewed_lines_of_the_basis_make_it_stale(film):
    record(film, "PASS")
    film.edit("brief.md", "small", "large")
    assert check(film) == ("PASS", None)
    film.edit("brief.md", "30", "60")
    assert check(film) == ("STALE", "executor")
    assert "Review of script: STALE" in film.ok("open")


def test_a_new_product_needs_a_new_review(film):
    record(film, "PASS")
    request(film, "--product", "script.md", "app.py")
    assert check(film) == ("MISSING", "reviewer")


@pytest.mark.parametrize(
    ("more", "agent"),
    [
        ((), "claude"),
        (("--reviewer", "Claude"), "codex"),
        (("--mode", "self"), "codex"),
        (("--mode", "degraded"), "claude"),
    ],
)
def test_the_author_cannot_pass_it(film, more, agent):
    record(film, "PASS", *more, agent=agent)
    assert check(film) == ("SELF_REVIEW", "reviewer")


def test_another_conversation_is_another_party(project):
    request(project, "--product", "app.py", env={"SHIFTKIT_SESSION": "one"})
    assert record(project, "PASS", agent="claude", env={"SHIFTKIT_SESSION": "two"})["state"] == "PASS"


def test_a_request_by_someone_else_does_not_hide_the_author(film):
    request(film, agent="codex")
    assert record(film, "PASS", agent="claude")["state"] == "SELF_REVIEW"


def test_a_decision_goes_to_the_owner_and_back(film):
    question = record(film, "NEEDS_DECISION\nQuestion: Day or night?")["question"]
    assert f"Day or night? <!-- {question} -->" in film.read()
    film.ok("decide", "1", "night", *QUOTE)
    assert check(film) == ("NEEDS_DECISION", "executor")


def test_a_ruling_answers_the_question(film):
    record(film, "NEEDS_DECISION")
    film.ok("review", "rule", "script", *QUOTE)
    assert (check(film), film.json("decide")["questions"]) == (("RULED", None), [])


def test_two_reworks_then_only_the_owner_opens_it(film):
    assert [rework(film, *faults) for faults in ("abc", "ab", "a")] == ["REVISE", "REVISE", "LIMIT"]
    assert record(film, "PASS")["state"] == "LIMIT"
    assert film.run("review", "rule", "script").code == 1
    film.ok("review", "rule", "script", *QUOTE)
    assert check(film) == ("RULED", None)
    film.append("script.md", "After the ruling\n")
    assert check(film) == ("STALE", "executor")


def test_two_rounds_without_improvement_and_the_owner_sends_it_back(film):
    assert [rework(film, "a"), rework(film, "a", "b")] == ["REVISE", "LIMIT"]
    film.ok("review", "rule", "script", "--rework", *QUOTE)
    assert check(film) == ("REVISE", "executor")
    assert rework(film, "a") == "REVISE"


def test_a_pass_is_no_approval_and_an_approval_no_pass(film):
    assert film.json("review", "approve", "script", *QUOTE)["state"] == "APPROVED"
    assert [film.json("review", "check", "script")[key] for key in ("approved", "open")] == [True, False]
    film.append("script.md", "More\n")
    request(film)
    record(film, "PASS")
    assert not film.json("review", "check", "script")["approved"]


def test_small_edits_ask_for_the_changed_part_until_they_add_up(film):
    record(film, "PASS")
    film.edit("script.md", "Shot 2: a street", "Shot 2: a park")
    requested = request(film)
    text = film.read(requested["package"])
    assert (requested["scope"], "+Shot 2: a park" in text, "Shot 9" in text) == ("changes", True, False)
    assert record(film, "PASS")["state"] == "PASS"
    film.ok("spend", "authorize", "--limit", "5", "--unit", "USD", *QUOTE)
    assert "needs a full one" in film.run("spend", "reserve", "shot", "--cost", "1", "--gate", "script").err
    film.write("script.md", film.read("script.md").replace("street", "lane", 4))
    assert request(film)["scope"] == "full"


def test_damage_shuts_the_gate(film):
    record(film, "PASS")
    film.edit("handoffs/TRAIL.yaml", "- {", '- {"v": 1, "id": \n- {')
    assert film.json("review", "check", "script")["error"]["code"] == "damaged"


def test_the_next_command_is_quoted_for_the_shell(project):
    assert "`shiftkit review request 'cut $HOME' --product PATH`" in project.run("review", "check", "cut $HOME").out


def test_a_shut_gate_is_refused_in_chinese(film):
    terms = ("--to", "codex", "--summary", "Shoot it", "--acceptance", "Shot", "--gate", "script")
    said = film.run("offer", *terms, env={"SHIFTKIT_LANG": "zh"}).err
    assert "关口未放行" in said and "全新上下文的复核人" in said


def test_chinese_names_a_verdict_beside_its_code(film):
    record(film, "REVISE", faults=["shot 4"])
    assert film.run("review", "check", "script", env={"SHIFTKIT_LANG": "zh"}).out.startswith("script：需返工 REVISE（")
    assert "Review of script: REVISE. Next, the executor: fix the findings in handoffs/" in film.ok("open")


def test_an_approval_that_its_own_record_would_outdate_is_refused(film):
    refused = film.run("review", "approve", "all", "--product", ".", *QUOTE)
    assert refused.code == 2 and "holds the trail" in refused.err
