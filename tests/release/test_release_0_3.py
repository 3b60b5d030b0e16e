"""A project that release 0.3.0 wrote, with a branch's page, scoped rules and a lesson. Never change its files."""

import shutil
from pathlib import Path

import pytest

from tests.support import Repo

NOW = "2026-03-05T09:00:00Z"
LESSON = "Never ask the gateway for more than 500 rows a page; fetch pages in parallel instead"


@pytest.fixture
def shop(tmp_path):
    shop = Repo(shutil.copytree(Path(__file__).with_name("release-0.3"), tmp_path / "shop"))
    shop.git("init", "-q")
    shop.commit()
    return shop


def listed(shop, words, key, field):
    return [each[field] for each in shop.json(*words.split(), now=NOW)[key]]


def test_it_opens_whole(shop):
    assert shop.ok("check", now=NOW).endswith("No problems found.\n")
    assert listed(shop, "open", "next", "text") == [
        "Speed up the export",
        "Create refund.py (not at night) (done when: limits)",
        "Test the taxes",
    ]
    assert listed(shop, "open", "waiting", "text") == ["Announce refunds (after: Create refund.py)"]
    assert listed(shop, "fact list", "facts", "text") == [
        "PAGE_SIZE is 500",
        "退款很少",
        "Decided (relayed by claude): Drop v1? → Keep it",
        "COLUMNS is 4",
    ]
    assert listed(shop, "rule list", "rules", "state") == ["active", "pending"]
    assert listed(shop, "decide", "questions", "number") == [2, 3, 4]
    assert listed(shop, "night report", "rounds", "outcome") == ["rolled_back", "rolled_back", "kept"]
    assert "codex: [verified] Write the menu" in shop.ok("log", now=NOW)


def test_what_it_recorded_of_files_marks_what_changes(shop):
    assert shop.ok("pipeline", now=NOW) == "ep01: script done | voice done\n"
    shop.edit("export.py", "COLUMNS = 4", "COLUMNS = 5")
    shop.write("ep01/script.md", "A train leaves.\n")
    assert listed(shop, "check", "stale", "reason") == ["`COLUMNS` is now 5"]
    assert "voice stale" in shop.ok("pipeline", now=NOW)


def test_work_goes_on_from_it(shop):
    shop.ok("decide", "3A", "--quote", "adopt it", now=NOW)
    assert f"[active] {LESSON} (about gateway.py)" in shop.ok("rule", "list", now=NOW)
    assert [name for name in shop.files() if "taxes" in name] == ["taxes.py"]
    assert "- Rates differ by country" in shop.read()
    assert shop.ok("check", now=NOW).endswith("No problems found.\n")
