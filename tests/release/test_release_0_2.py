"""A project that release 0.2.0 wrote, with streams, baselines and a branch's unbooked files. Never change its files."""

import shutil
from pathlib import Path

import pytest

from tests.support import Repo

NOW = "2026-03-05T09:00:00Z"


@pytest.fixture
def shop(tmp_path):
    """None of its commits come along, so only the stored baselines say what a note was tied to."""
    shop = Repo(shutil.copytree(Path(__file__).with_name("release-0.2"), tmp_path / "shop"))
    shop.git("init", "-q")
    shop.commit()
    return shop


def listed(shop, words, key, *fields):
    return [tuple(each[field] for field in fields) for each in shop.json(*words.split(), now=NOW)[key]]


def test_it_opens_whole(shop):
    assert shop.ok("check", now=NOW).endswith("No problems found.\n")
    assert listed(shop, "open", "next", "text") == [("Create refund.py",), ("Colour the roads",), ("Round the taxes",)]
    assert listed(shop, "open", "waiting", "text") == [("Ship it (blocked: no certificate)",)]
    assert listed(shop, "open --all", "streams", "name", "goal", "steps") == [
        ("guide", "Write the guide", ["Describe the export"])
    ]
    assert listed(shop, "fact list --all", "facts", "text", "state", "assumption") == [
        ("PAGE_SIZE is 500", "current", False),
        ("退款很少", "current", True),
        ("Exports are weekly", "corrected", False),
        ("Exports are nightly", "current", False),
        ("Decided (relayed by claude): Drop v1? → Keep it", "current", False),
        ("MAX_RETRIES is 3", "current", False),
        ("COLUMNS is 4", "current", False),
    ]
    assert listed(shop, "rule list", "rules", "text", "state") == [("No music under speech", "active")]
    assert listed(shop, "decide", "questions", "number", "title") == [(2, "Add refunds?")]
    assert listed(shop, "night report", "rounds", "outcome") == [("kept",)]
    assert len(listed(shop, "log", "events", "id")) == 6
    assert "codex: [verified] Proofread" in shop.ok("log", now=NOW)
    assert shop.ok("pipeline", now=NOW) == "ep01: script done | spent 2.80 USD\n"
    assert listed(shop, "open --stream guide", "relays", "by", "summary") == [("codex", "Outline is ready")]


def test_every_record_can_be_shown(shop):
    logs = [text.decode() for name, text in shop.files().items() if name.endswith(".yaml")]
    ids = [line.split('"')[5] for log in logs for line in log.splitlines() if line.startswith("- ")]
    assert len(ids) > 30
    assert [name for name in ids if not shop.json("show", name, now=NOW).get("lines")] == []


def test_its_baselines_mark_what_changes_but_not_what_was_kept(shop):
    shop.edit("gateway.py", "PAGE_SIZE = 500", "PAGE_SIZE = 200")
    shop.write("refund.py", "DAYS = 30\n")
    assert "MAX_RETRIES = 5" in shop.read("gateway.py")
    assert sorted(listed(shop, "check", "stale", "grade", "reason")) == [
        ("maybe_done", "`refund.py` now exists"),
        ("outdated", "`PAGE_SIZE` is now 200"),
    ]


def test_work_goes_on_from_it(shop):
    before = shop.files()
    shop.ok("relay", "--close", "Colour", now=NOW)
    assert all(shop.files()[name].startswith(before[name]) for name in ("FACTS.yaml", "handoffs/TRAIL.yaml"))
    assert [name for name in shop.files() if "unbooked/taxes" in name] == []
    assert ("- [ ] Round the taxes" in shop.read(), "COLUMNS is 4" in shop.read("FACTS.yaml")) == (True, True)
    assert shop.ok("check", now=NOW).endswith("No problems found.\n")


def test_the_page_of_its_branch_is_not_taken_for_hand_edits(shop):
    shop.git("switch", "-qc", "taxes")
    assert "added" not in [notice["code"] for notice in shop.json("open", now=NOW)["notices"]]
