"""The report, `adopt` and `discard`."""

import shutil
from pathlib import Path

import pytest

from shiftkit.base.text import columns
from shiftkit.fronts.project import Project
from shiftkit.night.history import AgendaItem, NightHistory, NightRound
from shiftkit.night.report import night_report
from tests.support import Repo

FIRST = "echo 'TRIES = 3' >> app.py; shiftkit capture --close retries --fact 'Three tries do' --pitfall 'It is slow'"
SECOND = "printf 'a\\0b' > logo.bin; chmod +x check.sh"


def test_adopt_merges_into_a_checkout_that_has_moved_on(shop):
    shop.write("app.py", "# The shop\n\nLIMIT = 500\n")
    shop.write("handoffs/guide.md", "Not a package\n")
    shop.night(FIRST, SECOND)
    (shop.path / "handoffs/guide.md").unlink()
    shop.edit("app.py", "# The shop", "# The new shop")
    shop.write("staged.txt", "mine\n")
    shop.git("add", "staged.txt")
    shop.ok("capture", "--next", "Typed in the morning", "--fact", "The owner is up")
    head = shop.git("rev-parse", "HEAD")

    adopted = shop.json("night", "adopt")

    assert (adopted["rounds"], adopted["files"]) == ([1, 2], ["app.py", "check.sh", "logo.bin"])
    assert shop.read("app.py") == "# The new shop\n\nLIMIT = 500\nTRIES = 3\n"
    assert (shop.read("logo.bin"), (shop.path / "handoffs/guide.md").exists()) == ("a\0b", False)
    assert (shop.git("rev-parse", "HEAD"), shop.git("diff", "--cached", "--name-only")) == (head, "staged.txt")
    assert shop.steps() == ["Typed in the morning"]
    assert shop.facts() == {"Three tries do": "current", "The owner is up": "current"}
    assert shop.has_no_night_in_git()
    assert shop.run("check").code == 0
    assert "night report" not in shop.ok("open", "--no-probes")
    before = shop.files()
    assert shop.ok("night", "adopt") == "Already adopted.\n"
    assert shop.files() == before
    shop.commit()
    assert shop.clone("elsewhere").json("night", "report")["rounds"] == shop.json("night", "report")["rounds"]


def test_a_conflict_changes_nothing_and_the_other_rounds_can_still_be_adopted(shop):
    branch = shop.night(FIRST, SECOND)["branch"]
    shop.append("app.py", "TRIES = 5\n")
    before = shop.files()
    refusal = shop.run("night", "adopt")
    assert (refusal.code, shop.files()) == (1, before)
    assert "round 1 conflicts" in refusal.err
    assert shop.run("night", "adopt", 7).code == 2

    assert shop.json("night", "adopt", 2)["files"] == ["check.sh", "logo.bin"]
    assert (shop.steps(), shop.facts()) == (["Add retries"], {"Three tries do": "doubtful"})
    shop.git("checkout", "app.py")
    looking = Repo(shop.path.parent / "looking")
    shop.git("worktree", "add", "-q", looking.path, branch)
    assert shop.json("night", "adopt", "--rounds", "1")["files"] == ["app.py"]
    assert (shop.steps(), looking.git("ls-tree", "--name-only", "HEAD", "logo.bin")) == ([], "logo.bin")


def test_an_answer_that_the_owner_gave_before_or_after_the_night_stands(shop):
    shop.ok("ask", "Drop v1?", "--option", "Keep it", "--option", "Drop it")
    shop.edit("STATUS.md", "- [ ] B.", "- [x] B.")
    report = shop.night("shiftkit ask 'Which backoff?' --option Linear --option Steep")
    assert (report["rounds"][0]["outcome"], report["questions"]) == ("kept", ["Which backoff?"])
    assert "Which backoff?" in shop.ok("decide")
    shop.ok("decide", "2A", "--quote", "linear")
    shop.ok("night", "adopt")
    assert sorted(text.rpartition("→ ")[2] for text in shop.facts()) == ["Drop it", "Linear"]
    assert "###" not in shop.read()


def test_discard_can_keep_the_lessons_which_outlast_a_hard_reset(shop):
    learn = "shiftkit fact add 'A page has 500 rows' --evidence app.py"
    report = shop.night(FIRST, learn, "git reset -q --hard; git clean -qxfd")
    assert [each["outcome"] for each in report["rounds"]] == ["kept", "kept", "rolled_back"]
    assert "A page has 500 rows" in shop.prompt(3)
    shop.ok("night", "discard", "--keep-lessons")
    assert (shop.read("app.py"), shop.steps()) == ("LIMIT = 500\n", ["Add retries"])
    assert shop.facts() == {"Three tries do": "doubtful", "A page has 500 rows": "current"}
    assert "It is slow" in shop.read()
    assert shop.run("check").code == 0


def test_the_report_keeps_to_15_lines_with_everything_to_tell(shop):
    long = "很长的\n标题" * 40
    busy = {"changed": 9, "tests": (long,), "unverified": (long,), "denied": (long,), "why": long, "cost": 0.25}
    rounds = tuple(
        NightRound(n, AgendaItem("step", "", long), "kept" if n < 40 else "rolled_back", questions=(f"{n}?",), **busy)
        for n in range(1, 41)
    )
    start = {"id": "n-1", "at": "2026-03-02T22:00:00Z", "branch": "night/x", "probes": {"tests": "fail"}}
    history = NightHistory(start, rounds, {"reason": "deadline", "seconds": 18000}, ())
    lines = night_report(Project(shop.path)._state(), history).lines
    assert len(lines) == 15
    assert all(columns(line) <= 160 and "\n" not in line for line in lines)
    assert lines[1] == "40 rounds in 5h 0m, cost $10.00: 39 kept (39 unfinished), 1 rolled back"
    assert any(line.startswith("40. rolled back") for line in lines)


def test_before_any_night(shop):
    assert shop.json("night", "status") == {"state": "none", "running": False}
    assert {shop.run("night", command).code for command in ("report", "adopt", "discard", "stop", "next", "end")} == {1}


def test_discard_leaves_no_trace_and_an_older_night_is_adopted_by_its_id_even_without_its_worktree(shop):
    before = shop.files()
    first = shop.night(SECOND)["id"]
    shutil.rmtree(shop.night_tree().path)
    second = shop.night("echo 1 > one.py")
    assert f"without the work of {first}" in second["warnings"][0]
    shop.write(f"{Path.home()}/.local/state/shiftkit/night/{second['id']}/shop/by-hand.txt", "typed in the morning\n")

    _, later, waiting = shop.run("night", "discard").lines

    assert shop.files() == before
    assert "typed in the morning" in shop.read(later.split()[-1])
    assert shop.run("night", "adopt").code == 1
    assert f"`shiftkit night report {first}`" in waiting
    opened = shop.ok("open", "--no-probes")
    assert (f"`shiftkit night report {first}`" in opened, opened.count("night report")) == (True, 1)
    assert f"`shiftkit night adopt {first} " in shop.ok("night", "report", first)
    assert shop.json("night", "adopt", first)["files"] == ["check.sh", "logo.bin"]
    assert shop.has_no_night_in_git()


def test_the_owners_git_settings_change_neither_the_patch_nor_what_is_adopted(shop):
    shop.write("list.txt", "one\ntwo\n")
    shop.commit("Add a list")
    settings = {
        "color.ui": "always",
        "column.ui": "always",
        "diff.noprefix": "true",
        "diff.context": "0",
        "commit.gpgSign": "true",
        "core.splitIndex": "true",
        "apply.whitespace": "fix",
        "i18n.commitEncoding": "GBK",
    }
    for key, value in settings.items():
        shop.git("config", key, value)
    report = shop.night("echo 'three ' >> list.txt")

    assert "+++ b/list.txt\n@@ -1,2 +1,3 @@" in shop.read(f".shiftkit/night/{report['id']}/round-1.patch")
    assert "encoding" not in shop.git("cat-file", "commit", report["branch"])
    shop.ok("night", "adopt")
    assert shop.read("list.txt") == "one\ntwo\nthree \n"
    assert shop.has_no_night_in_git()


def test_prompt_report_and_refusal_are_in_the_owners_language(shop, monkeypatch):
    monkeypatch.setenv("SHIFTKIT_LANG", "zh")
    report = shop.night("echo 'TRIES = 3' >> app.py")

    assert all(words in shop.prompt(1) for words in ("# 夜班第 1 轮", "完成这一步。", "做完这一项就结束。"))
    assert report["lines"][0] == f"夜班 {report['id']} 已结束：达到轮数上限"
    assert report["lines"][1].endswith("未报告费用：1 轮保留（其中 1 轮未做完）")
    assert "没有第 7 轮" in shop.run("night", "adopt", "7").err


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_with_packages_on_branches_the_nights_own_page_is_not_adopted(shop, branch):
    shop.append("shiftkit.toml", '[relay]\non_branch = "package"\n')
    shop.ok("capture", "--next", "Add paging")
    shop.commit()
    shop.git("checkout", "-B", branch)
    shop.night(
        *(f"touch {word}.py; shiftkit capture --close {word} --done 'Has {word}'" for word in ("retries", "paging"))
    )
    shop.ok("night", "adopt", 1)
    assert list(shop.path.glob("handoffs/unbooked/night-*")) == []
    assert shop.steps() == ["Add paging"]
    assert shop.ok("check").endswith("No problems found.\n")
