"""A project that release 0.1.0 wrote, with every feature in it. Never change its files."""

import shutil
from pathlib import Path

import pytest

from tests.support import Repo

NOW = "2026-03-05T09:00:00Z"


@pytest.fixture
def shop(tmp_path):
    shop = Repo(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "shop"))
    shop.git("init", "-q")
    shop.commit()
    return shop


def test_it_opens_whole(shop):
    def listed(words, key, *fields):
        return [tuple(each[field] for field in fields) for each in shop.json(*words.split(), now=NOW)[key]]

    assert shop.ok("check", now=NOW).endswith("No problems found.\n")
    assert listed("open", "next", "text") == [("Rename the module",), ("Add a refund page",)]
    assert listed("open", "relays", "by", "summary") == [("codex", "Guide is written")]
    assert listed("fact list --all", "facts", "text", "state", "assumption") == [
        ("A page holds 400 rows", "corrected", False),
        ("A page holds 500 rows", "current", False),
        ("退款很少", "current", True),
        ("Exports are nightly", "retracted", False),
        ("The script is calm", "current", False),
        ("[redacted]", "redacted", False),
        ("Decided (relayed by claude): Drop v1? → Keep it", "current", False),
        ("The guide has one page", "current", False),
    ]
    assert listed("rule list", "rules", "text", "state") == [
        ("No music under speech", "active"),
        ("Prefer short names", "pending"),
    ]
    assert listed("decide", "questions", "number", "title") == [(2, "Add refunds?")]
    assert listed("inbox --all", "handoffs", "summary", "state") == [("Proofread", "offered")]
    assert listed("night report", "rounds", "outcome") == [("kept",)]
    assert len(listed("log", "events", "id")) == 4
    gate = shop.json("review", "check", "script", now=NOW)
    assert (gate["state"], gate["approved"]) == ("PASS", True)


def test_every_record_can_be_shown(shop):
    logs = [text.decode() for name, text in shop.files().items() if name.endswith(".yaml")]
    ids = [line.split('"')[5] for log in logs for line in log.splitlines() if line.startswith("- ")]
    shown = [shop.json("show", name, now=NOW) for name in ids]
    assert len(shown) > 40
    assert next(each["state"] for each in shown if each["kind"].startswith("handoff")) == "verified"
    assert "2.80" in "".join(line for each in shown for line in each["lines"])


def test_work_goes_on_from_it(shop):
    before = shop.files()
    saved = shop.json("relay", "--done", "Renamed", "--close", "Rename", now=NOW)
    assert saved["lines"][1] == "1 progress line, 1 closed | probes 1/1"
    assert all(shop.files()[name].startswith(before[name]) for name in ("FACTS.yaml", "handoffs/TRAIL.yaml"))
    assert ("Guide is written" in shop.read(), shop.run("check", now=NOW).code) == (False, 0)
    shop.write("limits.txt", "page = 200\n")
    shop.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Stream the export\n")
    assert {notice["code"] for notice in shop.json("open", now=NOW)["notices"]} >= {"doubt", "step_returned"}
