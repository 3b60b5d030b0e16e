"""`on_branch = "package"`, merged as a forge does: with no driver and no `merge=union`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftkit.base.messages import Language
from shiftkit.status.document import Document
from shiftkit.status.outline import ROLES
from shiftkit.workspace.status_changes import changes_between, with_changes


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
    assert all(line.startswith("A\thandoffs/") and "TRAIL" not in line for line in added)
    repo.git("checkout", "-q", "main")


def steps(repo):
    return [step["text"] for step in repo.json("context")["next"]]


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
    assert (steps(forge), report["goal"], report["notices"]) == (expected, "Fares", [])
    assert forge.git("status", "--porcelain") == ""
    forge.ok("capture", "--done", "Merged both")
    assert all(text in forge.read() for text in (*expected, "Tides vary", "[x] Parse dates"))
    assert forge.read("FACTS.yaml").count("No dogs") == 1
    assert (steps(forge), facts(forge)) == (expected, ["Eight cars fit", "No dogs"])
    assert not list((forge.path / "handoffs" / "unbooked").glob("*.yaml"))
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
    record = json.loads(json.dumps({"kind": "status", "at": "", "changes": changes_between(before, after)}))
    replayed = with_changes(before, [record], Language.EN)
    assert contents(replayed) == contents(after)
    assert [step.text for step in replayed.steps()] == [step.text for step in after.steps()]
    assert contents(with_changes(replayed, [record], Language.EN)) == contents(after)
