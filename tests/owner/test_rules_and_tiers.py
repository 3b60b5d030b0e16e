import pytest

from shiftkit.team.tiers import tier_of


def states(repo):
    return {rule["text"]: rule["state"] for rule in repo.json("rule", "list")["rules"]}


def scores(*values):
    flags = ("--novelty", "--coupling", "--ambiguity", "--failure", "--existing")
    return (
        "tier",
        "Parser",
        "--why",
        "New format",
        *(word for pair in zip(flags, values, strict=True) for word in pair),
    )


def test_the_briefing_keeps_settled_and_pending_rules_apart(project):
    old = project.json("rule", "add", "Use red", "--quote", "red please", "--source", "chat")["id"]
    project.ok("rule", "add", "Use blue", "--quote", "no, blue", "--replaces", old)
    project.ok("rule", "add", "No music")
    assert states(project) == {"Use blue": "active", "No music": "pending", "Use red": "replaced"}
    briefing = project.ok("context")
    assert "Rules:\n- Use blue\nPending rules, not settled by the owner:\n- No music" in briefing
    assert "Use red" not in briefing
    assert project.run("rule", "add", "Use green", "--quote", "green", "--replaces", old).code == 1


def test_a_pending_rule_ends_no_settled_one_until_the_owner_says_it(project):
    old = project.json("rule", "add", "Use red", "--quote", "red please")["id"]
    project.ok("rule", "add", "Use blue", "--replaces", old)
    assert states(project) == {"Use red": "active", "Use blue": "pending"}
    settled = project.json("rule", "add", "Use blue", "--quote", "yes, blue")
    assert [rule["id"] for rule in project.json("rule")["rules"] if rule["state"] != "replaced"] == [settled["id"]]
    assert project.json("rule", "add", "use  BLUE")["id"] == settled["id"]


def test_a_night_sets_no_rule(project):
    project.ok("rule", "add", "Push freely", "--quote", "sure", env={"SHIFTKIT_ROUND": "1"})
    assert states(project) == {"Push freely": "pending"}


@pytest.mark.parametrize(
    ("about", "near", "far"),
    [
        ("db/", "Split db/old/1.sql", "Split web/db.js"),
        ("api/billing.py", "Fix the billing", "Fix web/billing.css"),
        ("api/billing.py", "修改api/billing.py", "Fix api/users.py"),
        ("*.sql", "Tidy db/schema.sql.", "Tidy schema.py"),
        ("migrations", "Write the migration", "Write the guide"),
        ("配乐", "给第三集配乐", "给第三集加字幕"),
    ],
)
def test_a_scoped_rule_comes_only_with_work_that_it_bears_on(project, about, near, far):
    project.ok("rule", "add", "Ask first", "--about", about, "--quote", "ask")
    project.ok("rule", "add", "Be brief", "--quote", "brief")
    project.ok("capture", "--next", far)
    briefing = project.ok("context")
    assert ("Ask first" in briefing, "Be brief" in briefing) == (False, True)
    project.ok("capture", "--next-first", near)
    assert "Ask first" in project.ok("context")


def test_a_review_gets_the_rules_of_its_products(project):
    for text, about in (("Keep it short", "app.py"), ("No music", "audio/")):
        project.ok("rule", "add", text, "--about", about, "--quote", "so")
    package = project.read(
        project.json("review", "request", "code", "--product", "app.py", "--requirement", "Works")["package"]
    )
    assert ("Keep it short" in package, "No music" in package) == (True, False)


def test_two_branches_that_replace_one_rule_are_flagged(project):
    old = project.json("rule", "add", "Use red", "--quote", "red")["id"]
    project.commit()
    other = project.clone("other")
    for repo, colour in ((project, "blue"), (other, "green")):
        repo.ok("rule", "add", f"Use {colour}", "--quote", colour, "--replaces", old)
        repo.commit()
    project.git("pull", "-q", "--no-rebase", other.path)
    assert "Two rules replace the same one" in project.ok("open")


@pytest.mark.parametrize(
    ("tier", "ends"),
    [("light", (-6, 1)), ("standard", (2, 7)), ("complex", (8, 12)), ("design", (13, 17)), ("deep", (18, 22))],
)
def test_the_ends_of_each_tier(tier, ends):
    assert [tier_of(points) for points in ends] == [tier, tier]


def test_a_delegation_is_logged_with_its_models(project):
    project.append("shiftkit.toml", '\n[tiers.complex.claude]\nmodel = "sonnet"\neffort = "high"\n')
    scored = project.json(*scores(3, 2, 1, 2, 1))
    assert (scored["score"], scored["tier"]) == (11, "complex")
    assert scored["models"] == {"claude": {"model": "sonnet", "effort": "high"}}
    assert '"unit": "Parser", "score": 11, "tier": "complex", "why": "New format"' in project.read(
        "handoffs/TRAIL.yaml"
    )


def test_deep_needs_the_difficulty_and_the_finishing_condition(project):
    assert project.run(*scores(4, 4, 3, 3, 0), "--difficulty", "No known method").code == 2
    stated = ("--difficulty", "No known method", "--done-when", "The proof checks")
    assert project.json(*scores(4, 4, 3, 3, 0), *stated)["tier"] == "deep"


def test_scores_must_be_whole_and_in_range_unless_a_script_does_it(project):
    assert [project.run(*scores(*values)).code for values in ((5, 0, 0, 0, 0), (0, 0, 4, 0, 0))] == [2, 2]
    assert project.run("tier", "Resize", "--why", "Mechanical").code == 2
    assert project.json("tier", "Resize", "--why", "Mechanical", "--script")["tier"] == "script"
