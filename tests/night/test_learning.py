"""The retrospective, its lessons, and what the owner's answer does."""

import pytest

BREAK = "echo 'LIMIT = 900' > app.py"
RULE = "Ask before raising a limit"
CITE = """ID=$(grep -o '^- .n-[0-9a-z]*' "$OUT/prompt-$SHIFTKIT_ROUND" | head -1 | cut -c4-)"""
LESSONS = f"""{CITE}
shiftkit rule add '{RULE}' --about app.py --source "$ID"
shiftkit probe add small "test ! -e big.bin # $ID" --timeout 5
shiftkit capture --pitfall "The gateway caps pages ($ID)" --pitfall 'One too many'
"""


def kinds(shop):
    return [item["kind"] for item in shop.json("night", "plan")["agenda"]]


def rules(shop):
    return [(rule["text"], rule["state"]) for rule in shop.json("rule", "list")["rules"] if rule["state"] != "replaced"]


@pytest.mark.parametrize("commands", [("decide", "adopt"), ("adopt", "decide"), ("discard", "decide")], ids="-".join)
def test_one_answer_adopts_the_lessons_of_a_failed_night(shop, commands):
    shop.write("check.sh", "grep -q 'LIMIT = 500' app.py || { echo 'HTTP 413'; echo 'one failed'; exit 1; }\n")
    report = shop.night(BREAK, BREAK, LESSONS)

    assert [(each["item"]["kind"], each["outcome"]) for each in report["rounds"]][2] == ("retrospective", "kept")
    assert all(words in shop.prompt(3) for words in ("+LIMIT = 900", "HTTP 413", "What would have prevented"))
    first = report["rounds"][2]["item"]["records"][:1]
    assert [(each["kind"], each["records"]) for each in report["lessons"]] == [
        (kind, first) for kind in ("rule", "probe", "pitfall")
    ]
    assert f"Lesson 2, a rule: {RULE}" in report["lines"]
    assert "To adopt: `shiftkit decide 2A 3A 4A` (B rejects)" in report["lines"]
    assert "- The gateway caps" not in shop.night_tree().read()

    words = {"decide": ("decide", "2A", "3A", "4A", "--quote", "yes"), "adopt": ("night", "adopt")}
    for command in commands:
        shop.ok(*words.get(command, ("night", "discard", "--keep-lessons")))
    assert rules(shop) == [(RULE, "active")]
    assert '[probes.small]\nrun = "test ! -e big.bin"\ntimeout = 5' in shop.read("shiftkit.toml")
    assert "- The gateway caps pages\n" in shop.read()
    assert not any(words in shop.read() for words in ("One too many", "Lesson"))
    assert shop.json("night", "report")["lessons"] == []
    assert "retrospective" not in kinds(shop)
    assert shop.run("check").code == 0


def test_an_adopted_rule_comes_with_the_step_that_it_was_learnt_from(shop):
    shop.night(BREAK, BREAK, f"shiftkit rule add '{RULE}' --about app.py")
    shop.ok("night", "adopt")
    shop.write("STATUS.md", shop.read().replace("[ ] A. Adopt", "[x] A. Adopt"))
    shop.ok("decide", "1B", "--quote", "try again")
    shop.ok("capture", "--next", "Write the guide")
    shop.night("echo 1 > retry.py; shiftkit capture --close retries", "true")
    assert [RULE in shop.prompt(number) for number in (1, 2)] == [True, False]


def test_a_rejected_lesson_does_not_return(shop):
    lessons = f"shiftkit capture --pitfall 'It is all hard'; shiftkit rule add '{RULE}'; echo $? > \"$OUT/code\""
    shop.night(BREAK, BREAK, lessons)
    shop.ok("decide", "2B", "3B", "--quote", "no")
    shop.ok("night", "adopt")
    assert rules(shop) == [(RULE, "rejected")]
    assert RULE not in shop.ok("context")

    shop.ok("capture", "--tried", "A longer pause changed nothing")
    report = shop.night(lessons)
    assert f"do not propose it in any words: {RULE}" in shop.prompt(1)
    assert "LIMIT = 900" not in shop.prompt(1)
    assert (report["lessons"], (shop.path.parent / "code").read_text()) == ([], "1\n")
    assert "It is all hard" not in shop.night_tree().read()


def test_every_kind_of_setback_is_in_the_prompt_and_a_retrospective_changes_no_code(shop):
    assert "retrospective" not in kinds(shop)
    shop.ok("capture", "--tried", "A longer pause changed nothing")
    shop.ok("capture", "--close", "retries")
    shop.ok("fact", "correct", shop.json("fact", "add", "Pages are cached")["id"], "Nothing is cached")
    shop.ok("rule", "add", "Use UTC", "--quote", "I said UTC")
    handoff = shop.json("offer", "--to", "codex", "--summary", "Check totals", "--acceptance", "They add up")["id"]
    shop.ok("accept", handoff, agent="codex")
    shop.ok("fail", handoff, "--summary", "The ledger is missing", agent="codex")
    shop.ok("review", "request", "code", "--product", "app.py", "--requirement", "It works")
    finding = (
        "Location: app.py. Basis: the requirement. Observed: no check. Impact: a crash. Fix: add one. Who: executor."
    )
    shop.write("../report.md", f"Verdict: REVISE\n\n## Findings\n1. {finding}\n")
    shop.ok("review", "record", "code", "--report", shop.path.parent / "report.md", agent="codex")

    (only,) = shop.night("echo 1 > new.py")["rounds"]
    asked = shop.prompt(1).partition("## Forbidden")[0]
    for words in ("longer pause", "Pages are cached", "Nothing is cached", "I said UTC", "totals", "ledger is missing"):
        assert words in asked
    assert finding in asked
    assert (only["outcome"], only["why"]) == ("rolled_back", "a retrospective may change no code")


def test_a_rule_at_night_is_pending_whatever_it_quotes_and_a_fourth_is_refused(shop):
    shop.ok("night", "start")
    shop.ok("night", "next")
    codes = [shop.run("rule", "add", f"Rule {name}", "--quote", "do it").code for name in "ABCD"]
    assert codes == [0, 0, 0, 1]
    assert len(shop.json("night", "end")["lessons"]) == 3
    assert {state for _, state in rules(shop)} == {"pending"}


def test_the_nights_own_step_waits_for_the_owners_answer(shop):
    shop.ok("capture", "--close", "retries")
    ask = "shiftkit ask 'Port it?' --option Yes --option No; shiftkit capture --next 'Port it to Rust'"
    report = shop.night(ask, "shiftkit capture --next 'Add a cache'", "true")
    assert [each["item"]["kind"] for each in report["rounds"]] == ["exploration"] * 3
    shop.ok("night", "adopt")
    assert shop.steps() == []
    shop.ok("decide", "1B", "2A", "--quote", "only the cache")
    assert [step.partition(" (")[0] for step in shop.steps()] == ["Add a cache"]
