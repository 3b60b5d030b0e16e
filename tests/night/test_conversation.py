"""`night start`, `next` and `end`."""

EVENING, LATE, MORNING = "2030-03-02T22:00:00Z", "2030-03-02T23:10:00Z", "2030-03-03T09:00:00Z"


def test_rounds_are_judged_in_the_checkout_and_the_owners_work_is_kept(shop):
    shop.append("app.py", "DRAFT = 1\n")
    shop.git("add", "app.py")
    shop.write(".gitignore", "secret.txt\n")
    shop.write("secret.txt", "ignored, and the owner's\n")
    head = shop.git("rev-parse", "HEAD")
    shop.ok("night", "start", "--rounds", 2)
    assert shop.json("night", "next")["item"]["title"] == "Add retries"
    assert shop.run("rule", "add", "Anything goes", "--quote", "yes").code == 1

    shop.write("app.py", "LIMIT = 900\n")
    shop.write(".gitignore", "")
    shop.ok("capture", "--close", "retries")
    shop.git("commit", "-qam", "Mine")
    turn = shop.json("night", "next")
    assert (turn["judged"]["outcome"], turn["item"]["title"]) == ("rolled_back", "Add retries")
    assert (shop.read("app.py"), shop.read("secret.txt")) == ("LIMIT = 500\nDRAFT = 1\n", "ignored, and the owner's\n")
    assert (shop.git("rev-parse", "HEAD"), shop.git("diff", "--cached", "--name-only")) == (head, "app.py")

    shop.write("retry.py", "TRIES = 3\n")
    shop.ok("capture", "--close", "retries")
    turn = shop.json("night", "next")
    assert (turn["judged"]["outcome"], turn["done"], turn["report"]["reason"]) == ("kept", True, "rounds")
    assert shop.json("night", "end")["lines"] == turn["report"]["lines"]
    assert shop.json("open")["relays"][0]["summary"] == "Night: 1 kept, 1 rolled back"
    assert "shiftkit night report" in shop.ok("open")
    assert shop.run("check").code == 0
    shop.ok("rule", "add", "Keep it small", "--quote", "small, please", "--source", "chat")

    shop.ok("night", "discard")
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


def test_a_night_that_was_left_open_does_not_roll_back_the_mornings_work(shop):
    shop.ok("night", "start", now=EVENING)
    shop.ok("night", "next", now=EVENING)
    shop.write("app.py", "LIMIT = 900\n")
    assert "never closed" in shop.ok("open", now=MORNING)
    assert "unchecked" in shop.ok("night", "end", now=MORNING)
    assert shop.read("app.py") == "LIMIT = 900\n"


def test_a_slow_round_times_out_and_an_untouched_one_is_not_counted(shop):
    shop.ok("night", "start", now=EVENING)
    shop.ok("night", "next", now=EVENING)
    assert shop.json("night", "next", now=LATE)["judged"]["outcome"] == "timeout"
    assert len(shop.json("night", "end", now=LATE)["rounds"]) == 1
