"""How marks on notes come, last and are settled."""

import json
import shutil

import pytest

from shiftkit import Project
from tests.support import Repo

CODE = "PAGE_SIZE = 500\n\n\ndef fetch_page():\n    return []\n"
FACT = "PAGE_SIZE in gateway.py is 500"
PITFALL = "Never call fetch_page twice"


@pytest.fixture
def shop(project):
    project.write("gateway.py", CODE)
    project.commit("Add the gateway")
    return project


def marks(repo, *args):
    return [(each["file"], each["grade"], each["text"]) for each in repo.json(*args or ["check"])["stale"]]


def break_both(repo, *, commit=True):
    repo.write("gateway.py", "PAGE_SIZE = 200\n")
    if commit:
        repo.commit("Shrink the pages")


@pytest.fixture
def broken(shop):
    shop.ok("relay", "--fact", FACT, "--pitfall", PITFALL, "--next", "Think", "--commit")
    assert marks(shop) == []
    break_both(shop)
    return shop


BOTH = [("STATUS.md", "outdated", FACT), ("STATUS.md", "outdated", PITFALL)]


@pytest.mark.parametrize("command", ["open", "context", "check"])
def test_each_command_lists_the_marks(broken, command):
    fact, pitfall = broken.json(command)["stale"]
    assert list(fact) == ["file", "line", "text", "grade", "reason", "commit"]
    assert ("200" in fact["reason"], fact["commit"]) == (True, broken.git("rev-parse", "HEAD"))
    assert [broken.read().splitlines()[each["line"] - 1][:12] for each in (fact, pitfall)] == [
        "- PAGE_SIZE ",
        "- Never call",
    ]


def test_an_outdated_fact_is_doubtful_everywhere(broken):
    [fact] = broken.json("fact", "list")["facts"]
    assert (fact["state"], broken.json("show", fact["id"])["state"]) == ("doubtful", "doubtful")
    assert "doubtful" in broken.ok("search", "PAGE_SIZE") and "1 doubtful fact" in broken.ok("open")


def test_a_mark_only_fails_a_strict_check(broken):
    assert (broken.run("check").code, broken.run("check", "--strict").code) == (0, 1)


def test_marks_outlast_relays_clones_and_a_squash(broken):
    broken.ok("relay", "--summary", "Other work", "--commit")
    assert marks(broken) == marks(broken.clone("deep")) == marks(broken.clone("flat", "--depth=1")) == BOTH
    broken.git("checkout", "-q", "--orphan", "squashed")
    broken.commit("All at once")
    assert marks(broken.clone("squashed", "--single-branch")) == BOTH


def test_notes_are_checked_without_git(tmp_path):
    folder = Repo(tmp_path / "plain")
    folder.write("gateway.py", CODE)
    folder.ok("relay", "--fact", FACT, "--pitfall", PITFALL)
    break_both(folder, commit=False)
    assert marks(folder) == BOTH


def test_a_revert_clears_the_marks(broken):
    broken.git("revert", "--no-edit", "HEAD")
    assert marks(broken) == []


def test_keep_settles_in_every_clone_until_there_is_new_evidence(shop):
    shop.ok("relay", "--pitfall", "fetch_page in gateway.py is slow", "--fact", FACT, "--commit")
    break_both(shop)
    shop.ok("relay", "--input", "-", "--commit", stdin="keep: [is slow, PAGE_SIZE]")
    assert marks(shop) == marks(shop.clone("other")) == []
    shop.git("mv", "gateway.py", "portal.py")
    assert len(marks(shop)) == 2


def test_confirm_correct_drop_and_an_edit_settle(broken):
    [fact] = broken.json("fact", "list")["facts"]
    for number, (command, left) in enumerate(
        [
            (("fact", "confirm", fact["id"]), BOTH[1:]),
            (("fact", "correct", fact["id"], "PAGE_SIZE is 200"), BOTH[1:]),
            (("capture", "--drop", "twice"), BOTH[:1]),
        ]
    ):
        copy = broken.clone(f"copy{number}")
        copy.ok(*command)
        assert marks(copy) == left
    broken.edit("STATUS.md", PITFALL, "Never ask for a page twice")
    assert marks(broken) == BOTH[:1]
    broken.edit("STATUS.md", "is 500", "is 200")
    assert marks(broken) == []


def test_booking_typed_lines_does_not_settle_them(shop):
    shop.ok("relay", "--next", "Think", "--commit")
    shop.edit("STATUS.md", "## New facts\n", f"## New facts\n- {FACT}\n")
    shop.edit("STATUS.md", "## Pitfalls\n", f"## Pitfalls\n- {PITFALL}\n")
    shop.commit("Type some notes")
    break_both(shop)
    assert marks(shop) == BOTH
    shop.ok("relay", "--commit")
    assert marks(shop) == marks(shop.clone("flat", "--depth=1")) == BOTH


@pytest.mark.parametrize(
    "entry",
    [
        "- "
        + json.dumps({"v": 1, "id": "f-0123456789", "at": "", "by": "", "kind": "fact", "text": FACT, "tree": "1"}),
        f"- id: F-001\n  fact: {FACT}",
    ],
)
def test_git_dates_a_fact_that_has_no_baseline(shop, entry):
    shop.write("FACTS.yaml", f"# Facts\n{entry}\n")
    shop.commit()
    break_both(shop)
    assert [(each["file"], each["line"]) for each in shop.json("check")["stale"]] == [("FACTS.yaml", 2)]
    shop.ok("capture", "--keep", "PAGE_SIZE")
    assert marks(shop) == []


@pytest.mark.parametrize("name", ["STATUS.md", "AGENTS.md", "CLAUDE.md"])
def test_keep_settles_an_owners_line_and_leaves_it_alone(shop, name):
    shop.append(name, f"\n## House rules\n\n- {PITFALL}\n")
    shop.commit()
    break_both(shop)
    assert marks(shop, "open") == [(name, "outdated", PITFALL)]
    before = shop.read(name)
    shop.ok("capture", "--keep", "twice")
    assert (marks(shop), marks(shop, "check", name), shop.read(name)) == ([], [], before)


def test_a_step_that_looks_done_stays_open_and_can_be_kept(shop):
    step = "Add `retry_on_429` to gateway.py"
    shop.ok("relay", "--next", step, "--commit")
    shop.append("gateway.py", "\n\ndef retry_on_429():\n    pass\n")
    shop.commit("Add retry_on_429 to the gateway")
    report = shop.json("open")
    assert ([each["grade"] for each in report["stale"]], report["next"][0]["text"]) == (["maybe_done"], step)
    shop.ok("check", "--strict")
    assert "Did this shift finish" in shop.ok("relay", "--next-first", step)
    assert marks(shop) == [("STATUS.md", "maybe_done", step)]
    shop.ok("capture", "--keep", "retry")
    shop.commit()
    assert marks(shop) == []


def test_the_same_keep_again_is_a_retry_only_without_new_evidence(shop):
    shop.ok("relay", "--pitfall", "fetch_page in gateway.py is slow", "--commit")
    break_both(shop)
    first = shop.json("capture", "--keep", "is slow")["id"]
    assert shop.json("capture", "--keep", "is slow")["id"] == first
    shop.git("mv", "gateway.py", "portal.py")
    assert (shop.json("capture", "--keep", "is slow")["id"] != first, marks(shop)) == (True, [])


def test_keep_verifies_an_unverified_line(project):
    project.ok("capture", "--unverified", "Changed the delay")
    project.ok("capture", "--keep", "the delay")
    assert ("- Changed the delay\n" in project.read(), "Unverified" in project.read()) == (True, False)


def test_a_fragment_that_fits_no_note_or_two_writes_nothing(broken):
    before = broken.files()
    codes = [broken.json("capture", "--keep", words)["error"]["code"] for words in ("nowhere", "page")]
    assert (codes, broken.files()) == (["no_match", "ambiguous"], before)


@pytest.mark.parametrize("command", [("capture", "--fact"), ("relay", "--done"), ("fact", "add")])
def test_a_note_is_checked_as_it_is_written(shop, command):
    assert "500" in shop.ok(*command, "`PAGE_SIZE` is 300")
    assert "Saved, but" in shop.ok(*command, "The retries live in `retries.py`")
    assert "Saved, but" not in shop.ok(*command, FACT)
    assert "is 300" in shop.read()


@pytest.mark.parametrize("commit", [True, False])
def test_a_relay_names_only_what_its_own_shift_outdated(shop, commit):
    shop.ok("relay", "--fact", FACT, "--pitfall", PITFALL, "--commit")
    break_both(shop, commit=commit)
    assert shop.ok("relay", "--summary", "Shrank").count("This shift outdated") == 2
    shop.commit()
    shop.ok("relay", "--summary", "Committed")
    assert "This shift outdated" not in shop.ok("relay", "--summary", "Other work")


def test_any_file_is_checked_with_no_init(repo):
    repo.write("gateway.py", CODE)
    repo.write("docs/notes.md", f"# Notes\n\n- Gateway\n  - {PITFALL}\n")
    repo.commit()
    break_both(repo)
    [found] = Repo(repo.path / "docs").json("check", "notes.md")["stale"]
    assert (found["file"], found["line"], repo.git("status", "--porcelain")) == ("docs/notes.md", 4, "")
    assert (repo.run("check", "docs/notes.md").code, repo.run("check", "--strict", "docs/notes.md").code) == (0, 1)
    assert marks(repo) == []
    repo.write("shiftkit.toml", '[check]\nnotes = ["docs/notes.md"]\n')
    assert marks(repo) == [("docs/notes.md", "outdated", PITFALL)]


@pytest.mark.parametrize("args", [["missing.md"], ["."], [shutil.which("git")], ["STATUS.md", "--restore"]])
def test_check_refuses_what_is_no_notes_file(project, args):
    assert project.run("check", *args).code == 2


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_want_of_git_is_told_only_of_a_typed_note(tmp_path, language):
    folder = Repo(tmp_path / "my_shop")
    folder.write("gateway.py", CODE)
    folder.ok("init", "--language", language)
    folder.ok("relay", "--pitfall", PITFALL, "--next", "Think")
    assert folder.json("open")["notices"] == []
    folder.append("STATUS.md", "\n## Mine\n\n- Leave gateway.py alone\n")
    assert [each["code"] for each in folder.json("open")["notices"]].count("stale_unknown") == 1


@pytest.mark.parametrize("content", ["下一步".encode("gbk"), "- a\n" * 50_001], ids=["gbk", "huge"])
def test_an_unreadable_agents_file_does_not_stop_open(project, content):
    project.write("AGENTS.md", content)
    assert "AGENTS.md was not checked" in project.ok("open")


def test_a_fact_may_be_a_mapping(shop):
    document = """
facts:
  - Gateway: caps a page
  - text: Pages are big
    watch: gateway.py#PAGE_SIZE
    evidence: [gateway.py:1]
    assumption: true
"""
    shop.ok("capture", "--input", "-", stdin=document)
    shop.ok("capture", "--input", "-", "--fact", "By flag", stdin='{"facts": {"text": "Alone"}}')
    Project(shop.path).capture(facts=[{"text": "From Python", "assumption": True}])
    facts = shop.json("fact", "list")["facts"]
    assert [(each["text"], each["assumption"]) for each in facts] == [
        ("Gateway: caps a page", False),
        ("Pages are big", True),
        ("Alone", False),
        ("By flag", False),
        ("From Python", True),
    ]
    assert (facts[1]["watch"], facts[1]["evidence"]) == (["gateway.py#PAGE_SIZE"], ["gateway.py:1"])


@pytest.mark.parametrize(
    "entry",
    [{"text": "a", "wach": "b"}, {"watch": "a", "evidence": "b"}, {"text": "a", "watch": [{}]}, {"text": ""}],
)
def test_a_bad_mapping_writes_nothing(project, entry):
    before = project.files()
    assert project.run("capture", "--input", "-", stdin=json.dumps({"facts": [entry]})).code == 2
    assert project.files() == before


def test_a_first_relay_is_not_asked_about_commits_from_before_its_branch(repo):
    repo.write("HANDOFF.md", "# Shop\n## Next\n- Add `retry_on_429` to app.py\n- Add `print_label` to app.py\n")
    repo.commit()
    repo.append("app.py", "\n\ndef retry_on_429():\n    pass\n")
    repo.commit("Add retry_on_429")
    repo.git("switch", "-qc", "labels")
    repo.append("app.py", "\n\ndef print_label():\n    pass\n")
    repo.commit("Add print_label")
    asked = repo.ok("relay", "--summary", "Labels").partition("Did this shift finish")[2].splitlines()[0]
    assert ("print_label" in asked, "retry_on_429" in asked, "+1" in asked) == (True, False, False)
