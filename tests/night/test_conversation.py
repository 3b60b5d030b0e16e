"""`night start`, `next` and `end`."""

import pytest

EVENING, LATE, MORNING = "2030-03-02T22:00:00Z", "2030-03-02T23:10:00Z", "2030-03-03T09:00:00Z"


def test_rounds_are_judged_in_the_checkout_and_the_owners_work_is_kept(shop):
    shop.append("app.py", "DRAFT = 1\n")
    shop.git("add", "app.py")
    shop.write(".gitignore", "secret.txt\n")
    shop.write("secret.txt", "ignored, and the owner's\n")
    head = shop.git("rev-parse", "HEAD")
    shop.ok("night", "start", "--rounds", 2)
    assert shop.json("night", "next")["item"]["title"] == "Add retries"
    assert shop.json("rule", "add", "Anything goes", "--quote", "yes")["state"] == "pending"

    shop.write("app.py", "LIMIT = 900\n")
    shop.write(".gitignore", "")
    shop.ok("capture", "--close", "retries", "--done", "Retries work")
    shop.git("commit", "-qam", "Mine")
    undone = shop.git("rev-parse", "HEAD")
    turn = shop.json("night", "next")
    assert (turn["judged"]["outcome"], turn["item"]["title"]) == ("rolled_back", "Add retries")
    assert (shop.read("app.py"), shop.read("secret.txt")) == ("LIMIT = 500\nDRAFT = 1\n", "ignored, and the owner's\n")
    assert (shop.git("rev-parse", "HEAD"), shop.git("diff", "--cached", "--name-only")) == (head, "app.py")

    shop.write("retry.py", "TRIES = 3\n")
    shop.write(".gitignore", "")
    shop.ok("capture", "--close", "retries", "--done", "Retries work")
    turn = shop.json("night", "next")
    assert (turn["judged"]["outcome"], turn["done"], turn["report"]["reason"]) == ("kept", True, "rounds")
    assert (turn["report"]["unverified"], undone[:10] in turn["report"]["warnings"][0]) == ([], True)
    assert shop.json("night", "end")["lines"] == turn["report"]["lines"]
    assert shop.json("open")["relays"][0]["summary"] == "Night: 1 kept, 1 rolled back"
    assert "shiftkit night report" in shop.ok("open")
    assert shop.run("check").code == 0
    shop.ok("rule", "add", "Keep it small", "--quote", "small, please", "--source", "chat")

    assert shop.json("night", "discard")["files"] == [".gitignore", "retry.py"]
    assert shop.read("secret.txt") == "ignored, and the owner's\n"
    assert (shop.steps(), (shop.path / "retry.py").exists()) == (["Add retries"], False)


def test_the_audit_uses_the_settings_of_the_start(shop):
    settings = shop.read("shiftkit.toml")
    shop.ok("night", "start")
    shop.write("shiftkit.toml", "not [ toml")
    assert [each["outcome"] for each in shop.json("night", "end")["rounds"]] == ["rolled_back"]
    assert shop.read("shiftkit.toml") == settings


def test_a_tick_in_a_round_that_runs_past_the_deadline_is_no_answer(shop):
    shop.ok("ask", "Drop v1?", "--option", "Keep it", "--option", "Drop it", now=EVENING)
    shop.ok("night", "start", "--for", "1h", "--round-timeout", "2h", now=EVENING)
    shop.ok("night", "next", now=EVENING)
    shop.edit("STATUS.md", "- [ ] B.", "- [x] B.")
    assert shop.json("night", "next", now=LATE)["report"]["reason"] == "deadline"
    shop.ok("capture", "--done", "Woke up", now=MORNING)
    assert shop.facts() == {}


@pytest.mark.parametrize(("command", "now"), [("next", MORNING), ("end", LATE), ("stop", EVENING)])
def test_closing_a_night_that_was_left_open_does_not_roll_back_the_owners_work(shop, command, now):
    shop.ok("night", "start", now=EVENING)
    shop.ok("night", "next", now=EVENING)
    shop.write("app.py", "LIMIT = 900\n")
    assert ("never closed" in shop.ok("open", "--no-probes", now=now)) == (now == MORNING)
    told = shop.ok("night", command, now=now)
    assert "not run on the last changes\nLeft as they are, unchecked: app.py\n" in told
    assert (shop.read("app.py"), "probes 1/1" in shop.read()) == ("LIMIT = 900\n", False)
    assert "not undone: app.py" in shop.ok("night", "discard", now=now)


def test_a_round_may_not_throw_away_uncommitted_work_and_a_rollback_loses_no_line(shop):
    shop.append("app.py", "DRAFT = 1\n")
    shop.append("check.sh", "grep -q 500 app.py || { echo 'typed during the probe' > note.txt; false; }\n")
    night = shop.json("night", "start")["id"]
    shop.git("restore", "app.py")
    assert shop.json("night", "next")["judged"]["why"] == "it threw away uncommitted work in app.py"
    assert shop.read("app.py") == "LIMIT = 500\nDRAFT = 1\n"

    shop.write("app.py", "LIMIT = 900\n")
    shop.ok("night", "next")
    assert "+typed during the probe" in shop.read(f".shiftkit/night/{night}/round-2.patch")

    shop.append("STATUS.md", "- Typed meanwhile\n")
    shop.write("handoffs/TRAIL.yaml", "")
    shop.ok("night", "end")
    assert "+- Typed meanwhile" in shop.read(f".shiftkit/night/{night}/round-3-notes.patch")


def test_an_audit_settles_facts_and_claims_without_being_progress(shop):
    shop.write("docs.txt", "500\n")
    fact = shop.json("fact", "add", "A page has 500 rows", "--watch", "docs.txt")["id"]
    shop.write("docs.txt", "500 rows\n")
    shop.ok("capture", "--close", "retries", "--unverified", "Made it faster")
    shop.ok("night", "start")
    assert shop.json("night", "next")["item"]["title"] == "Check 1 doubtful fact"
    shop.ok("fact", "confirm", fact)
    shop.ok("night", "next")
    assert shop.json("night", "next")["item"]["title"] == "Check 1 unverified claim"
    shop.ok("capture", "--done", "Made it faster", "--done", "Mended everything")
    report = shop.json("night", "end")
    assert ({each["outcome"] for each in report["rounds"]}, report["unverified"]) == (
        {"no_progress"},
        ["Mended everything"],
    )
    assert (shop.facts(), "Unverified: Made it faster" in shop.read()) == ({"A page has 500 rows": "current"}, False)


def test_a_slow_round_times_out_and_an_untouched_one_is_not_counted(shop):
    shop.ok("night", "start", now=EVENING)
    shop.ok("night", "next", now=EVENING)
    assert shop.json("night", "next", now=LATE)["judged"]["outcome"] == "timeout"
    assert len(shop.json("night", "end", now=LATE)["rounds"]) == 1


def test_code_that_was_taken_out_is_not_called_red_or_adopted(shop):
    shop.ok("night", "start")
    shop.ok("night", "next")
    shop.write("app.py", "LIMIT = 1\n")
    assert "Red when last run" not in shop.json("night", "next")["prompt"]
    for name in ("wanted.py", "unwanted.py"):
        shop.write(name, "")
        shop.ok("night", "next")
    shop.ok("night", "end")
    adopted, undone = shop.json("night", "adopt", 2)["lines"]
    assert "unwanted.py" not in adopted
    assert undone.startswith("Undone: unwanted.py; the patches stay in")
