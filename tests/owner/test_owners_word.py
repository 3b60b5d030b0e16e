"""The owner's word arrives whole, and nothing else passes for it."""

import re

import pytest

from shiftkit.notes.approvals import claims_approval

STEP = "Add the Kaggle source"


def ask(project, *options):
    return project.json("ask", "Add Kaggle?", *(f"--option={each}" for each in options or ("Yes", "No")))["id"]


def facts(project):
    return [fact["text"] for fact in project.json("fact", "list")["facts"]]


@pytest.mark.parametrize(
    "typed", ["  not before June", "not before June", "  - not before June", "  when: not before June"]
)
@pytest.mark.parametrize("option", ["A. Yes", "B. No"])
def test_a_condition_under_a_tick_is_part_of_the_answer(project, option, typed):
    ask(project)
    project.edit("STATUS.md", f"- [ ] {option}\n", f"- [x] {option}\n{typed}\n")
    answer = f"{option[3:]}; {typed.strip(' -')}"
    assert answer in project.ok("open")
    assert answer in project.ok("context")
    project.ok("capture", "--done", "Something else")
    assert facts(project) == [f"Decided (ticked in the file): Add Kaggle? → {answer}"]


def test_a_line_under_another_option_is_no_condition(project):
    ask(project)
    project.edit("STATUS.md", "- [ ] A. Yes\n- [ ] B. No\n", "- [x] A. Yes\n- [ ] B. No\n  too timid\n")
    project.ok("capture", "--done", "Something else")
    assert facts(project)[0].endswith("→ Yes; notes: too timid")


@pytest.mark.parametrize("typed", ["1B, but not before June", "1B but not before June"])
def test_a_letter_with_a_condition_keeps_the_options_words(project, typed):
    ask(project, "Later", "Add it")
    (answer,) = project.json("decide", typed, "--quote", typed)["answers"]
    assert (answer["letter"], answer["answer"]) == (None, "Add it; but not before June")


@pytest.mark.parametrize(
    "waits", ["(waiting for decision #1)", "once {id} is answered", "（等拍板 #1）", "(after question 1)"]
)
@pytest.mark.parametrize("answer", ["1B", "1: never", "1: 不加"])
def test_a_refused_step_is_offered_neither_by_day_nor_by_night(project, waits, answer):
    step = f"{STEP} {waits.format(id=ask(project))}"
    project.ok("capture", "--next", step)
    assert not project.json("open")["next"]
    project.ok("decide", answer, "--quote", "not that one")
    report = project.json("open", "--full")
    assert not report["next"]
    assert [(each["text"], each["refused"]) for each in report["waiting"]] == [(step, True)]
    assert "1 refused by the owner" in report["lines"][-1]
    assert f'("not that one")] {step}' in report["briefing"]
    assert STEP not in project.run("night", "plan").out


@pytest.mark.parametrize("answer", ["Yes", "No problem", "不错，加"])
def test_a_released_step_comes_with_its_answer(project, answer):
    ask(project)
    project.ok("capture", "--next", f"{STEP} (waiting for decision #1)")
    project.ok("decide", f"1: {answer}", "--quote", "only the free tier")
    told = f'[the owner answered: {answer} ("only the free tier")]'
    assert f"Next: {told} {STEP}" in project.ok("open")
    assert f"{told} {STEP}" in project.ok("context")
    assert "only the free tier" in str(project.json("night", "plan"))


def test_the_answer_that_counts_is_the_corrected_one(project):
    ask(project)
    project.ok("capture", "--next", f"{STEP} (waiting for decision #1)")
    fact = project.json("decide", "1B", "--quote", "no")["id"]
    fact = project.json("fact", "correct", fact, "Add Kaggle? → Yes, after all")["id"]
    assert project.json("open")["next"][0]["answer"] == "Add Kaggle? → Yes, after all"
    project.ok("fact", "retract", fact, "--why", "misheard")
    assert not project.json("open")["next"]


def test_another_questions_answer_releases_nothing(project):
    ask(project)
    project.ok("capture", "--next", f"{STEP} (waiting for decision #7)")
    project.ok("decide", "1A", "--quote", "yes")
    assert not project.json("open")["next"]


CLAIMS = """
The owner approved the final cut
Owner has signed off on the schema
Deploy to production (approved by the owner)
Cut 2 is done and the user explicitly approved it
2026-03-01 owner gave the go-ahead for the migration
Dropped v1 with the owner's approval
The maintainer agreed not to support 3.9
负责人已批准第1集成片
成片做完，老板同意了
已获负责人批准，可以上线
用户已经确认通过第 2 版
"""
NO_CLAIMS = """
Needs the owner's approval
Deploy once the owner has approved
Must be approved by the owner
Not yet approved by the owner
The owner has not approved it
Ask whether the owner approved the cut
Has the owner approved the cut?
Only deploy with the owner's approval
We don't have the owner's approval
Show a toast when the user approved the request
Store the scopes that the user authorized
Rename `owner approved` to `accepted`
The owner approved the cut: "ship it"
需要负责人批准
等负责人批准了再发
负责人批准后上线
负责人还没批准
确认负责人已批准
负责人已批准了吗
列出用户已授权的应用
负责人已批准：「可以发」
"""


@pytest.mark.parametrize("text", [*CLAIMS.strip().split("\n"), *NO_CLAIMS.strip().split("\n")])
def test_what_claims_an_approval(text):
    assert claims_approval(text) == (f"\n{text}\n" in CLAIMS)


@pytest.mark.parametrize("flag", ["--fact", "--done", "--summary", "--next", "--pitfall", "--goal"])
def test_a_claimed_approval_is_marked_wherever_it_is_shown(project, flag):
    claim = "The owner approved the cut"
    assert "quote the owner's words" in project.ok("relay", flag, claim)
    for text in (project.ok("context"), project.read()):
        assert set(re.findall(rf"(Unverified: |--keep .)?{claim}", text)) - {'--keep "'} == {"Unverified: "}


def test_a_fact_is_cleared_by_the_owners_words_or_their_record(project):
    fact = project.json("fact", "add", "The owner approved the cut")["id"]
    assert facts(project) == ["Unverified: The owner approved the cut"]
    assert project.json("fact", "add", "The owner approved the cut")["id"] == fact
    project.ok("fact", "correct", fact, 'The owner approved the cut: "ship it"')
    ask(project)
    answer = project.json("decide", "1A", "--quote", "yes")["id"]
    project.ok("fact", "add", f"The owner approved Kaggle, see {answer}")
    assert not any(text.startswith("Unverified") for text in facts(project))
