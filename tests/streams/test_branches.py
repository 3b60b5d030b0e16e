"""A branch is a stream, with no flag."""

import itertools

import pytest

from shiftkit.status.merge import merge
from tests.support import offered


def work_on(repo, branch, *args):
    repo.git("checkout", "-qb", branch, "main")
    repo.ok("relay", *args, "--commit")


@pytest.fixture
def hotfix(project):
    project.ok(
        "relay", "--summary", "Parser works", "--goal", "Ship durations", "--next", "Bound the duration", "--commit"
    )
    steps = ("--next", "Finish the pager fix", "--next", "Announce it")
    work_on(project, "hotfix", "--summary", "Pager half done", "--goal", "Fix the pager", *steps)
    return project


def squash(repo, branch="hotfix"):
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--squash", branch)
    repo.commit("Squashed")


def merge_commit(repo, branch="hotfix"):
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", branch)


def test_the_branch_leads_and_mains_steps_follow(hotfix):
    report = hotfix.json("open")
    assert (report["stream"], report["goal"]) == ("hotfix", "Fix the pager")
    assert [relay["summary"] for relay in report["relays"]] == ["Pager half done"]
    assert offered(hotfix) == ["Finish the pager fix", "Announce it", "Bound the duration"]
    briefing = hotfix.ok("context")
    assert briefing.count("Fix the pager") == briefing.count("Announce it") == 1


def test_a_fact_alone_makes_no_section(project):
    project.git("checkout", "-qb", "quick")
    project.ok("capture", "--fact", "Pages hold 50 rows", "--pitfall", "CI has no network")
    assert "Stream" not in project.read()


@pytest.mark.parametrize("bring_in", [squash, merge_commit])
def test_main_keeps_its_goal_and_gains_what_is_left(hotfix, bring_in):
    hotfix.ok("capture", "--close", "pager fix")
    hotfix.ok("relay", "--tried", "Mail bounces", "--commit")
    bring_in(hotfix)
    for _ in ("before the first write", "after it"):
        report = hotfix.json("open")
        assert (report["stream"], report["goal"]) == (None, "Ship durations")
        assert [relay["summary"] for relay in report["relays"]] == ["Parser works"]
        assert offered(hotfix) == ["Bound the duration", "Announce it"]
        briefing = hotfix.ok("context")
        assert "hotfix" in briefing.partition("STATUS.md:")[2]
        assert "Since then, stream hotfix relayed" in briefing
        assert "Fix the pager" not in briefing
        assert "by hand" not in briefing
        assert "now on main" not in report["lines"][0]
        assert hotfix.json("open", "--all")["streams"] == []
        hotfix.ok("capture", "--pitfall", "CI has no network")
    assert "## Stream" not in hotfix.read()
    assert "- [ ] Announce it\n  - Tried: Mail bounces\n  - From stream: hotfix\n" in hotfix.read()
    assert hotfix.run("check").code == 0


def test_a_branch_closes_one_of_mains_steps(hotfix):
    hotfix.ok("relay", "--close", "Bound the", "--commit")
    squash(hotfix)
    assert offered(hotfix) == ["Finish the pager fix", "Announce it"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_hand_edits_of_a_section_count(hotfix, ending):
    hotfix.ok("capture", "--take", "Announce")
    text = hotfix.read().replace("Fix the pager", "Mend the pager").replace("[ ] Finish", "[x] Finish")
    text = text.replace("- [ ] Announce it\n", "- [ ] Announce it today\n- [ ] Thank Ana\n\nAsk Ana first.\n")
    hotfix.write("STATUS.md", text.replace("\n", ending).encode())
    report = hotfix.json("open")
    assert (report["goal"], report["next"][0]["owner"]) == ("Mend the pager", "claude")
    assert offered(hotfix) == ["Announce it today", "Thank Ana", "Bound the duration"]
    hotfix.ok("relay", "--commit")
    squash(hotfix)
    hotfix.ok("capture")
    assert "Ask Ana first." in hotfix.read()
    assert sorted(offered(hotfix)) == ["Announce it today", "Bound the duration", "Thank Ana"]


@pytest.mark.parametrize("order", list(itertools.permutations("ab")))
def test_sections_of_two_branches_merge_while_main_takes_them_in(project, order):
    project.ok("relay", "--goal", "Ship", "--next", "Tag the release", "--commit")
    for name in "ab":
        work_on(project, name, "--goal", f"Goal {name}", "--next", f"Port module {name}", "--next", "Write the docs")
    both = merge(*(project.git("show", f"{name}:STATUS.md") for name in ("main", *order)))
    assert (both.conflicts, both.text.count("## Stream")) == (0, 2)
    for name in order:
        merge_commit(project, name)
        project.ok("relay", "--commit")
    assert sorted(offered(project)) == ["Port module a", "Port module b", "Tag the release", "Write the docs"]
    assert project.json("open")["goal"] == "Ship"


def test_a_branch_goes_on_after_main_took_it_in(hotfix):
    merge_commit(hotfix)
    hotfix.ok("relay", "--commit")
    hotfix.git("checkout", "-q", "hotfix")
    hotfix.ok("relay", "--close", "pager fix", "--next", "Watch the logs", "--commit")
    merge_commit(hotfix)
    hotfix.ok("capture")
    assert offered(hotfix) == ["Bound the duration", "Announce it", "Watch the logs"]
    assert "## Stream" not in hotfix.read()


def test_a_section_that_a_checkout_carries_along_is_not_merged(project):
    project.git("checkout", "-qb", "spike")
    project.ok("capture", "--goal", "Try it", "--next", "Measure the spike")
    project.git("checkout", "-q", "main")
    project.ok("capture", "--next", "Tag the release")
    assert offered(project) == ["Tag the release"]
    project.git("checkout", "-q", "spike")
    assert project.json("open")["goal"] == "Try it"


def test_a_step_for_main_is_recorded_from_a_branch(hotfix):
    hotfix.ok("capture", "--stream", "main", "--next", "Renew the certificate")
    assert "- [ ] Bound the duration\n- [ ] Renew the certificate\n" in hotfix.read()


@pytest.mark.parametrize(
    "command", [("branch", "-m", "develop"), ("checkout", "--detach"), ("checkout", "-b", "night/1")]
)
def test_one_line_of_work_sees_no_stream(project, command):
    project.git(*command)
    assert project.json("relay", "--goal", "Ship", "--next", "Tag the release")["stream"] is None
    seen = (
        project.read()
        + project.read("handoffs/TRAIL.yaml")
        + project.ok("open", "--full")
        + project.ok("open", "--all")
    )
    assert "stream" not in seen.lower()


def test_the_default_branch_is_the_remotes(project):
    project.git("branch", "-m", "develop")
    clone = project.clone("clone")
    assert clone.json("open")["stream"] is None
    clone.git("checkout", "-qb", "feat/pager")
    assert clone.json("open")["stream"] == "feat/pager"


def test_packed_refs_tell_the_default_branch(hotfix):
    hotfix.git("pack-refs", "--all")
    assert hotfix.json("open")["stream"] == "hotfix"


def test_a_heading_of_someones_own_is_no_stream(project):
    project.append("STATUS.md", "\n## Stream: video\n\n### Next steps\n- [ ] Transcode the intro\n")
    assert project.json("open", "--all")["streams"] == []
    assert offered(project) == ["Transcode the intro"]


def test_a_night_leads_with_the_branch_that_it_was_started_from(hotfix):
    night = hotfix.worktree("night/1")
    assert offered(night) == ["Finish the pager fix", "Announce it", "Bound the duration"]


def test_private_notes_keep_a_section_until_its_branch_is_deleted(repo):
    repo.ok("init", "--private")
    repo.git("checkout", "-qb", "spike")
    repo.ok("relay", "--goal", "Try it", "--next", "Measure the spike")
    repo.git("checkout", "-q", "main")
    repo.ok("capture", "--next", "Tag the release")
    assert offered(repo) == ["Tag the release", "Measure the spike"]
    assert "Goal: Try it" in repo.read()
    repo.git("branch", "-D", "spike")
    repo.ok("capture")
    assert "- [ ] Tag the release\n- [ ] Measure the spike\n  - From stream: spike\n" in repo.read()


def test_a_reworded_goal_of_one_stream_goes_to_the_later_relay():
    def version(goal, hour):
        return f"# Shop\n\n## Stream: `a` (branch)\nGoal: {goal}\n\nLast relay: 2026-03-02 {hour}:00 +00:00 by ana\n"

    assert merge(version("Old", 10), version("Ours", 11), version("Theirs", 12)) == (version("Theirs", 12), 0)


def test_a_stream_may_have_the_usual_sections(project):
    project.git("switch", "-qc", "pager")
    project.append(
        "STATUS.md", "\n## Stream: `pager` (branch)\n\n- [ ] Test it\n\n### Pitfalls\n\n- Pages start at 1\n"
    )
    assert offered(project) == ["Test it"]
    project.commit()
    project.git("switch", "-q", "main")
    project.git("merge", "pager")
    project.ok("capture")
    assert offered(project) == ["Test it"]
    assert "\n## Pitfalls\n\n- Pages start at 1\n" in project.read() and "###" not in project.read()
