"""`on_branch = "package"`, merged as a forge does: with no driver and no `merge=union`."""

import itertools
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftkit.base import yaml
from shiftkit.base.messages import Language
from shiftkit.status.document import Document
from shiftkit.status.folding import StepHistory, folded
from shiftkit.status.outline import ROLES
from shiftkit.status.paging import page_of
from tests.shift.test_durability import RELAY, sabotaged
from tests.support import Repo


@pytest.fixture
def forge(project):
    project.write("shiftkit.toml", '[relay]\non_branch = "package"\n')
    project.write(".git/info/attributes", "* merge=text\n")
    project.commit()
    return project


def on_branch(repo, branch, *notes):
    repo.git("checkout", "-qB", branch, "main")
    repo.write(f"{branch}.py", branch)
    repo.ok("relay", *notes, agent=branch)
    repo.commit()
    added = repo.git("diff", "--name-status", "main", "--", ".", f":!{branch}.py").splitlines()
    is_catching_up = "handoffs/streams/" in repo.git("ls-tree", "-r", "main").replace("streams/.gitkeep", "")
    assert is_catching_up or all(line.startswith("A\thandoffs/") and "TRAIL" not in line for line in added)
    repo.git("checkout", "-q", "main")


def steps(repo):
    return [step["text"] for step in repo.json("context")["next"]]


def unbooked(repo):
    return sorted(path.relative_to(repo.path).as_posix() for path in repo.path.glob("handoffs/*/[!.]*"))


def page(repo):
    (name,) = (name for name in unbooked(repo) if name.endswith(".md"))
    return name


def facts(repo):
    return sorted(fact["text"] for fact in repo.json("fact", "list")["facts"])


@pytest.mark.parametrize("options", [(), ("--squash",)])
def test_two_branches_merge_and_are_booked_by_the_next_write(forge, options):
    forge.ok("relay", "--next", "Parse dates", "--next", "Print posters", "--fact", "Eight cars fit")
    forge.commit()
    on_branch(forge, "one", "--close", "Parse", "--next", "Draw the map", "--pitfall", "Tides vary")
    on_branch(forge, "two", "--next-first", "Price the fares", "--fact", "No dogs", "--goal", "Fares")
    forge.ok("relay", "--next", "Sell tickets")
    forge.commit()
    for branch in ("one", "two"):
        forge.git("merge", *options, branch)
        forge.commit()
    expected = ["Price the fares", "Print posters", "Sell tickets", "Draw the map"]
    report = forge.json("open")
    assert sorted(steps(forge)) == sorted(expected)
    assert "STATUS.md is behind merged work" in " ".join(report["lines"])
    assert forge.git("status", "--porcelain") == ""
    forge.ok("capture", "--done", "Merged both")
    assert all(text in forge.read() for text in (*expected, "Tides vary", "[x] Parse dates"))
    assert forge.read("FACTS.yaml").count("No dogs") == 1
    assert (sorted(steps(forge)), facts(forge)) == (sorted(expected), ["Eight cars fit", "No dogs"])
    assert (unbooked(forge), "behind" in forge.ok("open")) == ([], False)
    assert '"hand"' not in forge.read("handoffs/TRAIL.yaml")


def test_the_first_booking_is_not_taken_for_a_renamed_folder(forge):
    on_branch(forge, "one", "--next", "Draw the map")
    forge.git("merge", "one")
    on_branch(forge, "two", "--next", "Price the fares")
    forge.ok("capture")
    forge.commit()
    forge.git("merge", "two")
    assert steps(forge) == ["Draw the map", "Price the fares"]


def test_a_branch_that_goes_on_after_its_squash_was_booked(forge):
    on_branch(forge, "one", "--next", "Draw the map", "--fact", "No dogs")
    forge.git("merge", "--squash", "one")
    forge.ok("relay", "--drop", "Draw the map")
    forge.commit()
    forge.git("checkout", "-q", "one")
    forge.ok("relay", "--next", "Price the fares")
    forge.commit()
    forge.git("checkout", "-q", "main")
    forge.git("merge", "one")
    forge.ok("capture")
    assert steps(forge) == ["Price the fares"]
    assert forge.read("FACTS.yaml").count("No dogs") == 1


def test_a_branch_reads_its_own_records(forge):
    fact = forge.json("fact", "add", "Eight cars fit")["id"]
    forge.commit()
    forge.git("checkout", "-qb", "one")
    forge.ok("capture", "--next", "Parse dates", "--next", "Print posters", "--next", "Draw the map")
    forge.ok("capture", "--tried", "strptime", "--next-first", "Draw the map")
    forge.ok("fact", "correct", fact, "Nine cars fit")
    forge.ok("relay", "--close", "posters")
    assert (steps(forge), facts(forge)) == (["Draw the map", "Parse dates"], ["Nine cars fit"])
    assert "strptime" in forge.ok("context")
    assert forge.git("diff", "--name-only") == ""


def test_a_fact_typed_on_a_branch_is_booked_once(forge):
    forge.git("checkout", "-qb", "one")
    forge.edit("STATUS.md", "## New facts\n", "## New facts\n- No dogs\n")
    for note in ("First", "Second"):
        forge.ok("relay", "--done", note)
    forge.commit()
    forge.git("checkout", "-q", "main")
    forge.git("merge", "one")
    forge.ok("capture")
    assert (facts(forge), forge.read().count("No dogs")) == (["No dogs"], 1)


def test_a_branch_with_no_status_file_adds_none(repo):
    repo.write("shiftkit.toml", '[relay]\non_branch = "package"\n')
    repo.commit()
    on_branch(repo, "one", "--next", "Draw the map")
    repo.git("merge", "one")
    assert steps(repo) == ["Draw the map"]


def test_a_later_goal_on_the_default_branch_stays(forge, monkeypatch):
    monkeypatch.setenv("SHIFTKIT_NOW", "2026-03-02T09:00:00Z")
    on_branch(forge, "one", "--goal", "Maps")
    forge.ok("relay", "--goal", "Fares", now="2026-03-02T12:00:00Z")
    forge.commit()
    forge.git("merge", "one")
    forge.ok("capture")
    assert "Goal: Fares" in forge.read()
    assert "12:00 +00:00 by claude" in forge.read()


def test_a_branch_has_one_page_and_one_file_for_each_log(forge):
    forge.ok("relay", "--next", "Parse dates", "--next", "Print posters", "--pitfall", "Tides vary", "--commit")
    forge.git("checkout", "-qb", "fix/pager")
    for number in range(3):
        forge.ok("relay", "--next", f"Page {number}", "--fact", f"Limit {number}", "--commit")
    forge.ok("capture", "--close", "Parse dates")
    assert [name.partition(".")[2] for name in unbooked(forge)] == ["md", "facts.yaml", "trail.yaml"]
    assert page(forge) == "handoffs/streams/fix--pager.md"
    text = forge.read(page(forge))
    assert all(line in text for line in ("- [x] Parse dates", "- [ ] Page 0", "- Limit 2"))
    assert "Tides" not in text


@pytest.mark.parametrize("saved_as", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_what_a_person_types_into_the_page_counts_and_reaches_the_status_file(forge, saved_as):
    forge.git("checkout", "-qb", "one")
    forge.ok("relay", "--next", "Draw the map", "--next", "Price the fares", "--next", "Feed the cat")
    text = forge.read(page(forge)).replace("[ ] Draw", "[x] Draw").replace("Feed the cat", "Sell tickets")
    forge.write(page(forge), saved_as(text + "\n## For the reviewer\nMind the *tides*.\n"))
    assert steps(forge) == ["Price the fares", "Sell tickets"]
    forge.ok("relay", "--done", "More", "--commit")
    forge.git("checkout", "-q", "main")
    forge.git("merge", "one")
    forge.ok("capture")
    assert steps(forge) == ["Price the fares", "Sell tickets"]
    assert "## For the reviewer\nMind the *tides*.\n" in forge.read()


@pytest.mark.parametrize("options", [("--no-ff",), ("--squash",)])
@pytest.mark.parametrize("booked", [False, True])
def test_a_branch_that_goes_on_after_it_was_merged_starts_new_files(forge, options, booked):
    on_branch(forge, "one", "--next", "Draw the map")
    forge.git("merge", *options, "one")
    if booked:
        forge.ok("capture")
    forge.commit()
    forge.git("checkout", "-q", "one")
    forge.ok("relay", "--next", "Price the fares", "--close", "Draw the map", "--commit")
    forge.git("checkout", "-q", "main")
    forge.git("merge", *options, "one")
    forge.ok("capture")
    assert steps(forge) == ["Price the fares"]


def test_a_page_that_comes_again_brings_only_what_is_new(forge):
    on_branch(forge, "one", "--pitfall", "Tides vary")
    unaware = forge.clone("unaware")
    forge.git("merge", "--squash", "one")
    forge.ok("capture")
    forge.edit("STATUS.md", "- Tides vary\n", "")
    forge.commit()
    unaware.git("checkout", "-q", "one")
    unaware.ok("relay", "--pitfall", "Fog at dawn", "--commit")
    forge.git("pull", "--no-rebase", unaware.path, "one")
    forge.ok("capture")
    assert ("Tides vary" in forge.read(), "Fog at dawn" in forge.read()) == (False, True)


def test_resolve_mends_a_page_that_two_clones_wrote(forge):
    on_branch(forge, "one", "--next", "Draw the map")
    other = forge.clone("other")
    for repo, step in ((forge, "Price the fares"), (other, "Sell tickets")):
        repo.git("checkout", "-q", "one")
        repo.ok("relay", "--next", step, "--commit")
    forge.git("pull", "--no-rebase", other.path, "one", check=False)
    assert forge.run("capture", "--done", "More").code == 1
    forge.ok("resolve")
    assert sorted(steps(forge)) == ["Draw the map", "Price the fares", "Sell tickets"]


def test_a_name_that_is_used_again_has_files_of_its_own(forge):
    for step in ("Draw the map", "Price the fares"):
        on_branch(forge, "fix", "--next", step)
        forge.git("merge", "--squash", "fix")
        forge.commit()
    assert (page(forge), steps(forge)) == ("handoffs/streams/fix+2.md", ["Draw the map", "Price the fares"])


def test_redaction_reaches_the_page(forge):
    forge.git("checkout", "-qb", "one")
    fact = forge.json("capture", "--fact", "The door code is plum")["facts"][0]
    forge.ok("fact", "redact", fact)
    assert not any("plum" in forge.read(name) for name in unbooked(forge))


def test_five_branches_that_relayed_three_times_merge_in_any_order(forge):
    names = ["maps", "fares", "tides", "crews", "berths"]
    shared = [word for name in names for word in ("--next", f"Look into {name}")]
    forge.ok("relay", "--goal", "Run the ferry", *shared, "--done", "Set up", "--commit", now="2026-03-01T09:00:00Z")
    for name in names:
        forge.git("checkout", "-qb", name, "main")
        for turn, done in enumerate([f"Look into {name}", f"Step 0 of {name}", f"Step 1 of {name}"]):
            forge.write(f"{name}.py", str(turn))
            notes = ["--goal", f"Finish {name}", "--next", f"Step {turn} of {name}", "--close", done]
            notes += ["--fact", f"Fact {turn} of {name}", "--pitfall", f"Pitfall {turn} of {name}"]
            forge.ok("relay", *notes, agent=name, now=f"2026-03-0{2 + turn}T09:00:00Z")
            forge.commit()
    forge.git("checkout", "-q", "main")
    for number, order in enumerate(list(itertools.permutations(names))[::39]):
        remote = forge.clone(f"remote{number}.git", "--bare")
        button = remote.clone(f"button{number}")
        button.write(".git/info/attributes", "* merge=text\n")
        for turn, name in enumerate(order):
            button.git("merge", "--squash" if (number + turn) % 2 else "--no-ff", f"origin/{name}")
            if turn == number:
                button.ok("capture")
            button.commit()
            button.git("push", "-q", "origin", "main")
        reader = remote.clone(f"reader{number}")
        for _ in ("as merged", "as booked"):
            assert reader.json("open")["goal"] == "Run the ferry"
            assert sorted(text.split(" (")[0] for text in steps(reader)) == sorted(f"Step 2 of {n}" for n in names)
            assert facts(reader) == sorted(f"Fact {turn} of {name}" for name in names for turn in range(3))
            reader.ok("capture")
        assert len(set(re.findall(r"Pitfall \d of \w+", reader.read()))) == 15
        assert reader.read("handoffs/TRAIL.yaml").count('"kind": "relay"') == 16
        reader.ok("check")


@pytest.mark.parametrize("subject", ["Work", "Merge pull request #1 from ann/start"])
def test_a_small_pull_request_has_little_state_to_read(repo, subject):
    repo.write("app.py", "one\n")
    repo.commit(subject)
    repo.ok("init")
    repo.commit()
    repo.ok("relay", "--goal", "Ferry", "--next", "Fix the pager", "--next", "Print posters", "--commit")
    repo.git("checkout", "-qb", "pager")
    repo.write("app.py", "two\n")
    repo.ok("relay", "--summary", "Mended the pager", "--close", "Fix the pager", "--fact", "A page has 20 rows")
    repo.commit()
    counts = [line.split("\t") for line in repo.git("diff", "--numstat", "main", "--", ":!app.py").splitlines()]
    shown = [int(n) for n, _, name in counts if "unspecified" in repo.git("check-attr", "linguist-generated", name)]
    assert 0 < sum(shown) <= 30


@pytest.mark.parametrize(
    ("subjects", "file", "chosen"),
    [
        (["Merge pull request #7 from ann/maps"], "a", True),
        (["Merge branch 'a' into 'main'\n\nSee merge request ferry/app!3"], "a", True),
        (["Draw the map (#7)", "Price the fares (#9)"], "a", True),
        (["Start"], ".github/PULL_REQUEST_TEMPLATE.md", True),
        (["Start"], ".gitlab/merge_request_templates/Default.md", True),
        (["Fix the pager (#7)", "Merge branch 'maps'", "Close #3"], ".github/ISSUE_TEMPLATE.md", False),
    ],
)
def test_init_chooses_the_mode_where_the_project_shows_pull_requests(repo, subjects, file, chosen):
    for subject in subjects:
        repo.write(file, subject)
        repo.commit(subject)
    assert ("pull requests" in repo.ok("init")) == chosen
    assert ('\n[relay]\non_branch = "package"\n' in repo.read("shiftkit.toml")) == chosen


def test_resolve_mentions_the_mode_once(project):
    project.write(".git/info/attributes", "* merge=text\n")
    told = []
    for name in ("one", "two"):
        project.git("branch", name)
        for branch in (name, "main"):
            project.git("checkout", "-q", branch)
            project.ok("relay", "--pitfall", f"{name} on {branch}", "--commit")
        project.git("merge", name, check=False)
        told.append("on_branch" in project.ok("resolve"))
        project.commit()
    assert told == [True, False]


def test_the_files_that_the_release_left_on_a_branch_still_open(forge):
    for path in (Path(__file__).parent / "left_by_0_1").iterdir():
        forge.write(f"handoffs/unbooked/{path.name}", path.read_text("utf-8"))
    forge.git("checkout", "-qb", "one")
    forge.ok("capture", "--close", "Draw the map", "--next", "Sell tickets")
    forge.commit()
    forge.git("checkout", "-q", "main")
    forge.git("merge", "one")
    forge.ok("capture")
    assert (sorted(steps(forge)), facts(forge)) == (["Price the fares", "Sell tickets"], ["No dogs"])
    assert ("Tides vary" in forge.read(), unbooked(forge)) == (True, [])


@pytest.mark.parametrize("branch", ["pager", "main"])
def test_a_page_that_0_2_wrote_opens_whole(forge, branch):
    """`expected.md` is what that release made of the page."""
    left = Path(__file__).parent / "left_by_0_2"
    forge.git("checkout", "-qB", branch)
    shutil.copytree(left / "project", forge.path, dirs_exist_ok=True)
    expected = Document((left / "expected.md").read_text("utf-8"))
    assert steps(forge)[:2] == (
        ["Test the last page", "Announce it"] if branch == "pager" else ["Pay the crew", "Sell tickets"]
    )
    if branch == "pager":
        forge.ok("capture", "--next", "Announce it", "--done", "Mended the pager again")
        assert page(forge) == "handoffs/streams/pager.md"
        expected = expected.add("progress", ["Mended the pager again"], Language.EN)
        forge.git("checkout", "-q", "main")
    forge.ok("capture")
    booked = Document(forge.read())
    assert (contents(booked), unbooked(forge)) == (contents(expected), [])
    assert [step.text for step in booked.steps()] == [step.text for step in expected.steps()]
    assert "Mind the tides." in booked.text


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize("ending", ["--close", "--drop"])
def test_a_step_that_a_branch_ended_and_main_reworded_stays_ended(forge, ending, is_recorded):
    forge.ok("relay", "--next", "Fix the pager on the orders screen", "--next", "Print posters", "--commit")
    on_branch(forge, "one", ending, "pager")
    forge.edit("STATUS.md", "orders screen", "orders screen today")
    if is_recorded:
        forge.ok("capture")
    forge.commit()
    forge.git("merge", "one")
    forge.ok("capture")
    assert re.findall(r"- .*", forge.read().partition("## Next")[2]) == [
        "- [x] Fix the pager on the orders screen today",
        "- [ ] Print posters",
    ]


def test_a_branch_ticks_boxes_of_main_where_they_stand(forge):
    kept = "# Ferry\n\n## TODO\n\n1. [ ] Open the line\n   - [ ] Hire a pilot\n2. [ ] Sail\n\n## Notes\n\nBe kind.\n"
    forge.write("STATUS.md", kept)
    forge.commit()
    on_branch(forge, "one", "--close", "Hire a pilot", "--close", "Sail", "--next", "Dock")
    forge.git("merge", "one")
    forge.ok("capture")
    steps = "1. [ ] Open the line\n   - [x] Hire a pilot\n2. [x] Sail\n3. [ ] Dock\n"
    assert steps in forge.read() and "## Notes\n\nBe kind.\n" in forge.read()


def test_a_printed_line_is_a_real_line_of_a_real_file(forge):
    forge.write("api.py", "LIMIT = 5\n")
    forge.ok("relay", "--next", "Print posters", "--pitfall", "LIMIT in api.py is 5, so batch the calls")
    forge.commit()
    forge.git("checkout", "-qb", "one")
    said = forge.json("relay", "--done", "One", "--next", "Draw maps", "--pitfall", "Mind that LIMIT in api.py is 5")
    assert "handoffs/streams/one.md" in " ".join(said["lines"])
    forge.write("api.py", "LIMIT = 9\n")
    forge.commit()
    report = forge.json("open")
    notes = [*said["next"], *report["next"], *report["stale"], *forge.json("check")["stale"]]
    notes += [hit for hit in forge.json("search", "LIMIT")["results"] if hit["source"] == "status"]
    assert len(notes) == 10
    for note in notes:
        assert note["text"] in forge.read(note["file"] or "STATUS.md").splitlines()[note["line"] - 1]
    places = re.findall(r"(\S+\.md):(\d+)", forge.run("check").out + forge.ok("open"))
    assert {name.lstrip("(") for name, _ in places} == {"STATUS.md", "handoffs/streams/one.md"}
    assert all(forge.read(name.lstrip("(")).splitlines()[int(line) - 1].startswith("- ") for name, line in places)


def test_only_the_first_branch_after_a_merge_takes_the_page_in(forge):
    forge.ok("init")
    forge.commit()
    on_branch(forge, "one", "--next", "Draw the map", "--fact", "No dogs")
    forge.git("merge", "--squash", "one")
    forge.commit()
    unaware = forge.clone("unaware")
    on_branch(forge, "two", "--close", "Draw the map")
    on_branch(forge, "three", "--next", "Sell tickets")
    unaware.git("checkout", "-qb", "four")
    unaware.ok("relay", "--next", "Price the fares", "--commit")
    forge.git("fetch", "-q", unaware.path, "four:four")
    changed = {name: forge.git("diff", "--name-only", "main", name).split() for name in ("two", "three", "four")}
    assert [name for name in changed if "STATUS.md" in changed[name]] == ["two", "four"]
    marked = (line.split(": ") for line in forge.git("check-attr", "linguist-generated", *changed["two"]).splitlines())
    shown = [name for name, _, value in marked if value != "true" and name != ".gitattributes"]
    assert shown == ["STATUS.md", "handoffs/streams/one.md", "handoffs/streams/two.md", "two.py"]
    for name in changed:
        forge.git("merge", name)
    assert ("- [ ] Draw the map" in forge.read(), "No dogs" in forge.read("FACTS.yaml")) == (True, True)
    assert sorted(steps(forge)) == ["Price the fares", "Sell tickets"]


def test_a_write_on_main_does_not_conflict_with_a_branch_that_took_pages_in(forge):
    on_branch(forge, "one", "--next", "Draw the map")
    forge.git("merge", "one")
    on_branch(forge, "two", "--next", "Price the fares")
    for step in ("Sell tickets", "Pay the crew"):
        assert "handoffs/streams/main" in forge.ok("relay", "--next", step, "--commit")
    forge.git("merge", "two")
    forge.ok("capture")
    assert sorted(steps(forge)) == ["Draw the map", "Pay the crew", "Price the fares", "Sell tickets"]
    assert (unbooked(forge), "Stream:" in forge.read()) == ([], False)


def test_what_is_written_has_the_blank_lines_and_exclusions_that_formatters_want(forge):
    forge.ok("relay", "--summary", "Set sail", "--next", "Print posters", "--commit")
    forge.git("checkout", "-qb", "one")
    forge.ok("ask", "Keep the flag?", "--option", "Keep", "--option", "Drop")
    package = forge.json("relay", "--summary", "Pass *args to <main>", "--close", "posters", "--commit")["package"]
    texts = [forge.read(package), forge.read(page(forge))]
    assert all(
        f"<!-- {word} -->" in text for text in texts for word in ("prettier-ignore-end", "markdownlint-disable-file")
    )
    forge.git("checkout", "-q", "main")
    forge.git("merge", "one")
    forge.ok("capture")
    assert not re.search(r"(?m)^#+ .*\n.", "".join([*texts, forge.read()]))
    assert "prettier" not in forge.read()


def test_every_write_on_a_branch_names_its_page(forge):
    forge.git("checkout", "-qb", "one")
    assert "one.md" not in forge.ok("capture")
    offer = ("offer", "--summary", "Draw the map", "--to", "codex", "--acceptance", "It has a scale")
    for command in (("fact", "add", "No dogs"), ("ask", "Keep the flag?"), offer, ("capture", "--done", "Set sail")):
        assert forge.ok(*command).count("handoffs/streams/one.md") == 1


def test_a_relay_refers_to_the_committed_lines_of_a_long_file(project):
    project.append("STATUS.md", "\n## Lore\n" + "".join(f"- Ferry number {n} is blue\n" for n in range(400)))
    project.commit()
    project.ok("relay", "--pitfall", "Tides vary", "--commit")
    assert len(project.read("handoffs/TRAIL.yaml").splitlines()[-1]) < 700
    project.append("STATUS.md", "- Mind the gap\n")
    told = project.ok("open")
    assert ("Mind the gap" in told, "Tides vary" in told, "is blue" in told) == (True, False, False)


@pytest.mark.parametrize("branch", ["one", "main"])
def test_a_kill_at_any_step_of_writing_or_booking_a_page_loses_nothing(forge, tmp_path, branch):
    if branch == "main":
        on_branch(forge, "one", "--pitfall", "Tides vary")
        forge.git("merge", "one")
    forge.git("checkout", "-qB", branch)
    for step in itertools.count(1):
        copy = Repo(shutil.copytree(forge.path, tmp_path / f"copy{step}"))
        if sabotaged(copy, "kill", step, *RELAY).returncode == 0:
            break
        briefing = copy.ok("context")
        assert ("Kept fact" in briefing) == ("Kept step" in briefing)
        copy.ok(*RELAY)
        text = copy.read(page(copy) if branch == "one" else "STATUS.md")
        assert [text.count(words) for words in ("Kept fact", "Kept step", "Tides vary")] == [1, 1, branch == "main"]
    assert step > 5


def test_the_action_brings_the_status_file_up_to_date(forge, monkeypatch):
    action = yaml.load((Path(__file__).parents[2] / "action.yml").read_text("utf-8"))
    (script,) = (step["run"] for step in action["runs"]["steps"] if step["id"] == "catch-up")
    monkeypatch.setenv("SHIFTKIT", "shiftkit")
    on_branch(forge, "one", "--next", "Draw the map")
    forge.git("merge", "one")
    remote = forge.clone("remote.git", "--bare")
    for run in ("first", "second"):
        subprocess.run(["bash", "-ec", script], cwd=remote.clone(run).path, check=True, capture_output=True)
    assert "Draw the map" in remote.git("show", "main:STATUS.md")
    assert remote.git("log", "--format=%s", "main").count("up to date") == 1


ACTIONS = st.lists(
    st.tuples(
        st.sampled_from(["add", "add", "first", "tick", "untick", "remove", "note", "unnote"]),
        st.sampled_from(["next", "next", "next", "pitfalls", "progress", "index"]),
        st.integers(0, 5),
    ),
    max_size=8,
)


def play(document, actions):
    for action, role, number in actions:
        items, text = document.items(role), f"{role} {'abcdef'[number]}"
        twin = next((item for item in items if item.text == text), None)
        item = items[number % len(items)] if items else None
        if action == "first" and not (twin and twin.children):
            document = document.remove([twin] if twin else []).add(role, [text], Language.EN, first=True)
        elif action == "add" and not twin:
            document = document.add(role, [text], Language.EN)
        elif item and action == "remove":
            document = document.remove([item])
        elif item and action in ("tick", "untick") and role == "next":
            document = getattr(document, action)(item)
        elif item and action == "note" and text not in item.children:
            document = document.add_child(item, text)
        elif item and action == "unnote":
            document = document.remove_children(item, item.children[:1])
    return document


def contents(document):
    return {(item.role, item.text): (item.done, set(item.children)) for role in ROLES for item in document.items(role)}


@settings(max_examples=150)
@given(ACTIONS, ACTIONS)
def test_changes_reproduce_the_items(earlier, later):
    before = play(Document("# Ferry\n\n## Next\n- [ ] next a\n- [ ] next b\n- [ ] next c\n"), earlier)
    after = play(before, later)
    lines, bearing = page_of(before, after, "", Language.EN)
    replayed = folded(before, Document("\n".join([*lines, ""])), bearing, StepHistory({}, set()), Language.EN)
    assert contents(replayed) == contents(after)
    assert [step.text for step in replayed.steps()] == [step.text for step in after.steps()]
    assert sorted(page_of(before, replayed, "", Language.EN)[0]) == sorted(lines)
