"""Branches that each relayed, brought together by the driver or by `resolve`."""

import os
import shutil

import pytest

from tests.support import Repo

TRAIL = "handoffs/TRAIL.yaml"
STATE = ("STATUS.md", "FACTS.yaml", TRAIL)


def relay(repo, *notes, agent="claude", hour=9):
    repo.ok("relay", *notes, agent=agent, now=f"2026-03-02T{hour:02}:00:00Z")
    repo.commit()


def steps(repo):
    return [step["text"] for step in repo.json("context")["next"]]


def unmerged(repo):
    return repo.git("diff", "--name-only", "--diff-filter=U").split()


def diverge(repo):
    relay(repo, "--next", "Parse dates", "--next", "Print posters", "--next", "Sell the tickets at the pier")
    repo.git("checkout", "-qb", "side")
    repo.write("side.py", "")
    relay(repo, "--close", "Parse", "--next", "Draw the map", "--fact", "Nine cars fit", agent="codex", hour=11)
    repo.git("checkout", "-q", "main")
    relay(repo, "--close", "Print", "--next", "Price the fares", "--pitfall", "票价含税", "--fact", "No dogs", hour=10)


def assert_merged(repo, *notices):
    assert unmerged(repo) == []
    assert sorted(steps(repo)) == ["Draw the map", "Price the fares", "Sell the tickets at the pier"]
    briefing = repo.ok("context")
    assert all(text in briefing for text in ("票价含税", "Nine cars fit", "No dogs"))
    report = repo.json("open")
    assert [each["by"] for each in report["relays"]] == ["claude"]
    assert "stream side relayed" in briefing
    assert [each["code"] for each in report["notices"]] == list(notices)


def without_driver(repo):
    repo.git("rm", "-q", ".gitattributes")
    repo.write(".git/info/attributes", "* merge=text\n")
    repo.commit()


WAYS = [("merge", "side"), ("rebase", "side"), ("cherry-pick", "side"), ("merge", "--squash", "side")]


@pytest.mark.parametrize("way", WAYS, ids=" ".join)
def test_the_driver_merges(project, way):
    diverge(project)
    project.git(*way)
    assert_merged(project)
    project.ok("capture")
    assert project.read().count("Last relay") == 1
    assert "10:00 +00:00 by claude" in project.read()


@pytest.mark.parametrize(("way", "style"), list(zip(WAYS, ["merge", "diff3", "zdiff3", "merge"], strict=True)))
def test_resolve_does_the_same_with_no_driver_and_no_union(project, way, style):
    without_driver(project)
    diverge(project)
    project.git("-c", f"merge.conflictStyle={style}", *way, check=False)
    assert sorted(unmerged(project)) == sorted(STATE)
    assert "shiftkit resolve" in project.ok("open")
    before = project.files()
    refused = project.run("capture", "--done", "More")
    assert (refused.code, project.files()) == (1, before)
    assert project.json("resolve")["resolved"] == list(STATE)
    assert_merged(project)
    assert project.ok("resolve") == "No conflict in the state files.\n"


@pytest.mark.parametrize("script", [None, "exit 1", "exit 0", "kill -9 $$"])
def test_an_absent_or_broken_shiftkit_leaves_gits_own_merge(project, tmp_path, monkeypatch, script):
    diverge(project)
    tools = Repo(tmp_path / "bin")
    tools.path.mkdir()
    (tools.path / "git").symlink_to(shutil.which("git"))
    if script:
        tools.write("shiftkit", f"#!/bin/sh\n{script}\n")
        (tools.path / "shiftkit").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools.path))
    project.git("merge", "side", check=False)
    assert all(text in project.read() for text in ("<<<<<<<", "Draw the map", "Price the fares"))
    project.ok("resolve")
    assert_merged(project)


def test_a_driver_that_left_our_side_with_no_markers(project):
    diverge(project)
    project.git("-c", "merge.shiftkit.driver=false", "merge", "side", check=False)
    assert "<<<<<<<" not in project.read()
    assert "shiftkit resolve" in project.ok("open")
    assert project.run("relay").code == 1
    project.ok("resolve")
    assert_merged(project)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n")], ids=["bom-crlf", "utf-16"]
)
@pytest.mark.parametrize("driver", [True, False])
def test_the_encoding_and_line_ends_stay(project, encoding, newline, driver):
    project.write("STATUS.md", project.read().replace("\n", newline).encode(encoding))
    if not driver:
        without_driver(project)
    diverge(project)
    project.git("merge", "side", check=driver)
    project.ok("resolve")
    assert_merged(project)
    data = (project.path / "STATUS.md").read_bytes()
    assert data == data.decode(encoding).replace(newline, "\n").replace("\n", newline).encode(encoding)


def test_resolve_in_a_crlf_checkout(project):
    diverge(project)
    clone = project.clone("windows", "-c", "core.autocrlf=true")
    clone.git("merge", "origin/side", check=False)
    clone.ok("resolve")
    assert_merged(clone)
    assert clone.read().count("\n") == clone.read().count("\r\n")


def reword_on_both_sides(repo):
    diverge(repo)
    for branch, place in (("side", "kiosk"), ("main", "office")):
        repo.git("checkout", "-q", branch)
        repo.edit("STATUS.md", "pier", place)
        repo.commit()


@pytest.mark.parametrize("driver", [True, False])
def test_two_edits_of_one_text_stay_marked(project, driver):
    if not driver:
        without_driver(project)
    reword_on_both_sides(project)
    project.git("merge", "side", check=False)
    for _ in range(2):
        result = project.run("resolve")
        assert (result.code, unmerged(project)) == (1, ["STATUS.md"])
        assert project.read().count("<<<<<<<") == 1
    hunk = "<<<<<<< ours\n- [ ] Sell the tickets at the office\n=======\n- [ ] Sell the tickets at the kiosk\n"
    assert f"STATUS.md:{project.read().splitlines().index('<<<<<<< ours') + 1}: " in result.out
    project.edit("STATUS.md", hunk + ">>>>>>> theirs", "- [ ] Sell the tickets at the pier")
    project.ok("resolve")
    assert_merged(project)


@pytest.mark.parametrize("driver", [True, False])
def test_a_criss_cross_merge_keeps_what_each_side_chose(project, driver):
    if not driver:
        without_driver(project)
    reword_on_both_sides(project)
    project.git("tag", "before")
    for branch, other, lost in (("main", "side", "kiosk"), ("side", "before", "office")):
        project.git("checkout", "-q", branch)
        project.git("merge", other, check=False)
        project.run("resolve")
        lines = project.read().splitlines(keepends=True)
        project.write("STATUS.md", "".join(x for x in lines if lost not in x and x[:3] not in ("<<<", "===", ">>>")))
        project.commit()
    project.git("merge", "main", check=driver)
    project.ok("resolve")
    assert {"Sell the tickets at the kiosk", "Sell the tickets at the office"} <= set(steps(project))


def test_steps_deleted_after_a_criss_cross_stay_deleted_without_the_driver(project):
    """Git's own base calls the two new steps a conflict, and each side seems to have settled it its own way."""
    without_driver(project)
    for branch, step in (("side", "Draw the map"), ("other", "Price the fares")):
        project.git("checkout", "-qb", branch, "main")
        project.edit("STATUS.md", "## Next\n", f"## Next\n- [ ] {step}\n")
        project.commit()
    project.git("tag", "before")
    for branch, other, old, new in (
        ("other", "side", "Draw the map", "Sell tickets"),
        ("side", "before", "Price the fares", "Print posters"),
    ):
        project.git("checkout", "-q", branch)
        project.git("merge", other, check=False)
        project.ok("resolve")
        project.commit()
        project.edit("STATUS.md", old, new)
        project.commit()
    project.git("merge", "other", check=False)
    project.ok("resolve")
    assert sorted(steps(project)) == ["Print posters", "Sell tickets"]


def copy_a_step_to_main(repo):
    """A commit on `side` adds a step, and main has a copy of that commit."""
    relay(repo, "--next", "Parse dates")
    repo.git("checkout", "-qb", "side")
    repo.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Draw the map\n")
    repo.git("commit", "-qam", "Plan", "--date", "2026-03-02T10:00:00Z")
    repo.git("checkout", "-q", "main")
    repo.commit("Move on")
    repo.git("cherry-pick", "side")


def flags(repo):
    return {step["text"]: bool(step["closed_on"]) for step in repo.json("open")["next"]}


@pytest.mark.parametrize("seen", [False, True])
def test_a_deleted_step_that_a_copied_commit_brings_back_is_flagged_if_a_capture_saw_it_go(project, seen):
    copy_a_step_to_main(project)
    if seen:
        project.ok("capture")
    project.edit("STATUS.md", "- [ ] Draw the map\n", "")
    if seen:
        project.ok("capture")
    project.commit()
    project.git("merge", "side")
    assert flags(project) == {"Parse dates": False, "Draw the map": seen}
    relay(project, "--done", "Other work")
    assert flags(project) == {"Parse dates": False, "Draw the map": False}


def test_a_step_from_a_copied_commit_that_is_open_or_typed_again_is_not_flagged(project):
    copy_a_step_to_main(project)
    project.git("merge", "side")
    assert flags(project) == {"Draw the map": False, "Parse dates": False}
    project.edit("STATUS.md", "- [ ] Draw the map\n", "")
    project.git("commit", "-qam", "Delete", "--date", "2026-03-02T11:00:00Z")
    project.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Draw the map\n")
    for _ in ("uncommitted", "committed"):
        assert flags(project) == {"Draw the map": False, "Parse dates": False}
        project.commit()


def test_what_was_typed_during_the_conflict_stays(project):
    without_driver(project)
    diverge(project)
    project.git("merge", "side", check=False)
    project.append("STATUS.md", "\n## Mine\nTyped meanwhile.\n")
    project.append("FACTS.yaml", "- Bikes are free\n")
    project.ok("resolve")
    assert_merged(project, "added")
    assert "Typed meanwhile." in project.read()
    assert "Bikes are free" in project.ok("fact", "list")


@pytest.mark.parametrize("git", [True, False])
def test_markers_that_were_committed(project, git):
    without_driver(project)
    diverge(project)
    project.git("merge", "side", check=False)
    project.commit()
    if not git:
        os.rename(project.path / ".git", project.path.parent / "gone")
    project.ok("resolve")
    assert sorted(steps(project)) == ["Draw the map", "Price the fares", "Sell the tickets at the pier"]
    assert not any("<<<<<<<" in project.read(name) for name in STATE)
    assert project.json("open")["notices"] == []


def test_an_example_of_markers_is_no_conflict(project):
    project.append("STATUS.md", "\n```\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n```\n")
    before = project.files()
    assert project.json("resolve")["resolved"] == []
    assert project.files() == before


def test_other_files_are_left_alone(project):
    without_driver(project)
    diverge(project)
    for branch in ("side", "main"):
        project.git("checkout", "-q", branch)
        project.write("app.py", branch)
        project.commit()
    project.git("merge", "side", check=False)
    project.write("side.py", "not staged")
    before = project.read("app.py")
    assert "left to you: app.py" in project.ok("resolve")
    assert (unmerged(project), project.read("app.py")) == (["app.py"], before)
    assert project.git("show", ":side.py") == ""


def test_both_branches_created_the_files(repo):
    repo.git("checkout", "-qb", "side")
    relay(repo, "--next", "Draw the map", "--fact", "Nine cars fit")
    repo.git("checkout", "-q", "main")
    repo.write(".gitattributes", "*.png binary\n")
    relay(repo, "--next", "Price the fares", "--fact", "No dogs", hour=10)
    repo.write(".git/info/attributes", "* merge=text\n")
    repo.git("merge", "side", check=False)
    assert len(repo.json("resolve")["resolved"]) == 4
    assert steps(repo) == ["Price the fares", "Draw the map"]
    assert repo.read("FACTS.yaml").startswith("# shiftkit log\n# prettier-ignore\n- ")
    assert repo.read("FACTS.yaml").count("\n") == 4
    assert [repo.read(".gitattributes").count(text) for text in ("*.png binary", "merge=union", "<<<")] == [1, 1, 0]


def test_a_file_deleted_on_one_side_is_kept(project):
    diverge(project)
    project.git("rm", "-q", "STATUS.md")
    project.commit()
    project.git("merge", "side", check=False)
    assert "deleted STATUS.md" in project.ok("resolve")
    assert unmerged(project) == []
    assert "Draw the map" in steps(project)


def test_conflicted_settings_come_first(project):
    project.append("shiftkit.toml", "<<<<<<< a\n=======\nprivate = true\n>>>>>>> b\n")
    result = project.run("resolve")
    assert result.code == 1
    assert "shiftkit.toml has a conflict" in result.err


@pytest.mark.parametrize("driver", [True, False])
def test_a_project_in_a_monorepo_merges_by_its_own_headings(repo, driver):
    inner = Repo(repo.path / "services" / "night ferry")
    inner.write("shiftkit.toml", '[paths]\nstatus = "docs/NOW.md"\n[headings]\n"On deck 2" = "next"\n')
    inner.write("docs/NOW.md", "# Ferry\n\n## On deck 2\n- [ ] Parse dates\n- [ ] Print posters\n")
    inner.ok("init")
    repo.commit()
    if not driver:
        repo.git("config", "--remove-section", "merge.shiftkit")
    repo.git("checkout", "-qb", "side")
    inner.edit("docs/NOW.md", "dates\n", "dates\n  - ask the pilot\n")
    repo.commit()
    repo.git("checkout", "-q", "main")
    inner.edit("docs/NOW.md", "- [ ] Parse dates\n", "")
    repo.commit()
    repo.git("merge", "side", check=driver)
    inner.ok("resolve")
    assert unmerged(repo) == []
    assert "- [x] Parse dates\n  - ask the pilot\n" in inner.read("docs/NOW.md")


def test_a_closed_step_that_a_squash_brings_back_is_flagged_and_last(project):
    relay(project, "--done", "Start")
    project.git("checkout", "-qb", "side")
    relay(project, "--next", "Draw the map", hour=10)
    project.git("checkout", "-q", "main")
    project.git("merge", "--squash", "side")
    project.commit("Squash")
    project.ok("capture", "--drop", "Draw the map", "--next", "Price the fares")
    project.commit()
    project.git("merge", "side")
    report = project.json("open")
    assert [(step["text"], bool(step["closed_on"])) for step in report["next"]] == [
        ("Price the fares", False),
        ("Draw the map", True),
    ]


def test_a_cherry_pick_of_the_second_relay_and_a_later_merge_lose_no_step(project):
    relay(project, "--next", "Parse dates")
    project.git("checkout", "-qb", "side")
    relay(project, "--next", "Draw the map", agent="codex", hour=10)
    relay(project, "--next", "Print posters", agent="codex", hour=11)
    project.git("checkout", "-q", "main")
    relay(project, "--next", "Price the fares", hour=12)
    project.git("cherry-pick", "side")
    relay(project, "--done", "Picked", hour=13)
    project.git("merge", "side")
    assert sorted(steps(project)) == ["Draw the map", "Parse dates", "Price the fares", "Print posters"]


@pytest.mark.parametrize("way", [("merge", "side"), ("rebase", "side"), ("merge", "--squash", "side")], ids=" ".join)
def test_relayed_work_is_no_drift_after_a_merge_but_later_work_is(project, way):
    project.write("shared.py", "a\n\n\n\n\nb\n")
    relay(project, "--next", "Parse dates")
    project.git("branch", "side")
    for branch, old, hour in (("side", "a", 10), ("main", "b", 11)):
        project.git("checkout", "-q", branch)
        project.write(f"{branch}.py", branch)
        project.edit("shared.py", old, branch)
        relay(project, "--summary", f"Worked on {branch}", agent=branch, hour=hour)
    project.git(*way)
    assert project.json("open")["drift"]["files"] == []
    project.commit()
    report = project.json("open")
    assert report["drift"]["files"] == []
    assert "Worked on main" in report["lines"][0]
    assert "Worked on side" in project.ok("context")
    project.write("side.py", "changed afterwards")
    project.commit()
    assert project.json("open")["drift"]["files"] == ["side.py"]


def test_work_after_the_other_sides_relay_is_drift(project):
    diverge(project)
    project.git("checkout", "-q", "side")
    project.write("side.py", "changed after the relay")
    project.write("later.py", "new after the relay")
    project.commit()
    project.git("checkout", "-q", "main")
    project.git("merge", "side")
    assert project.json("open")["drift"]["files"] == ["later.py", "side.py"]


def test_drift_in_a_monorepo_keeps_to_each_project(repo):
    api, web = Repo(repo.path / "api"), Repo(repo.path / "web")
    for each in (api, web):
        each.write("STATUS.md", "# Part\n")
    web.ok("init")
    for each in (api, repo):
        each.ok("init")
        relay(each, "--next", "Go on")
    for each in (api, web, repo):
        each.write("new.py", "")
    assert api.json("open")["drift"]["files"] == ["new.py"]
    assert repo.json("open")["drift"]["files"] == ["new.py"]


def test_resolve_gives_the_command_for_a_nested_project(repo):
    name = "web shop/STATUS.md"
    repo.write(name, "## Next\n")
    repo.commit()
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        repo.write(name, f"## Next\n- [ ] Step of {branch}\n")
        repo.commit()
    repo.git("merge", "side", check=False)
    assert '`shiftkit resolve --project "web shop"`' in repo.ok("resolve")
    repo.ok("resolve", "--project", str(repo.path / "web shop"))
    assert unmerged(repo) == []


def keep_one_copy_on_each_side(repo, write):
    """The base has a line first and last; `side` keeps the first, and main the last. Each adds a line of its own."""
    write("- Twice\n", "- Twice\n", "")
    repo.commit()
    repo.git("checkout", "-q", "-b", "side")
    write("- Twice\n", "", "Theirs\n")
    repo.commit()
    repo.git("checkout", "-q", "main")
    write("", "- Twice\n", "Ours\n")
    repo.commit()


def test_resolve_keeps_a_line_that_gits_own_merge_dropped(repo):
    """After a criss-cross merge the base can hold a line twice, and each side seems to have deleted one copy."""

    def write(first, last, own):
        step = own and f"- [ ] {own}"
        middle = "".join(f"- Pitfall {number}\n" for number in range(4))
        repo.write("STATUS.md", f"# S\n\n## Next\n- [ ] Old\n{step}\n## Pitfalls\n{first}{middle}{last}")

    keep_one_copy_on_each_side(repo, write)
    repo.git("merge", "side", check=False)
    assert "Twice" not in repo.read()
    repo.ok("resolve")
    assert [repo.read().count(text) for text in ("Twice", "Ours", "Theirs")] == [1, 1, 1]


@pytest.mark.parametrize("registered", [True, False])
def test_a_record_that_the_base_holds_twice_is_kept_or_can_be_restored(project, registered):
    """Git's union drops it when each side kept another copy. A criss-cross merge makes such bases."""
    header, middle = project.read("FACTS.yaml"), "".join(f"- Fact {number}\n" for number in range(4))
    project.append(".gitattributes", "CHANGES merge=union\n")
    project.write(".git/info/attributes", "FACTS.yaml merge=union\n")

    def write(first, last, change):
        project.write("FACTS.yaml", header + first + middle + last)
        project.write("CHANGES", f"Start\n{change}")

    keep_one_copy_on_each_side(project, write)
    if not registered:
        project.git("config", "--remove-section", "merge.union")
    project.git("merge", "-q", "side")
    assert (project.read("CHANGES"), "Twice" in project.read("FACTS.yaml")) == ("Start\nOurs\nTheirs\n", registered)
    assert len(project.json("check", "--restore")["restored"]) == (not registered)
    assert "Twice" in project.ok("fact", "list")
