from datetime import UTC, datetime

import pytest

from shiftkit import Project
from shiftkit.base.errors import Place
from shiftkit.status.document import Document
from shiftkit.team.decisions.asking import ask_in
from shiftkit.team.decisions.deciding import parse
from shiftkit.team.decisions.feature import DecisionFeature
from shiftkit.workspace.commit import write
from shiftkit.workspace.state import Caller, State

QUOTE = ("--quote", "as I said")
NIGHT = {"SHIFTKIT_ROUND": "1"}


def ask(repo, title="Drop v1?", *more, **options):
    return repo.json("ask", title, "--option", "Keep it", "--option", "Cut it", *more, **options)


def state_of(repo):
    return State(repo.path, Caller(repo.path, lambda: datetime.now(UTC), lambda state: [DecisionFeature()]))


def facts(repo):
    return [fact["text"] for fact in repo.json("fact", "list")["facts"]]


def titles(repo, *more):
    return {each["number"]: each["title"] for each in repo.json("decide", *more)["questions"]}


def type_under(repo, text, heading="## Decisions for you\n"):
    repo.edit("STATUS.md", heading, heading + text)


def test_a_question_has_four_parts_and_the_recommended_option_first(project):
    more = ("--details", "Two callers", "--decide", "March or not", "--recommend", "b", "--why", "less code")
    asked = ask(project, "Drop v1?", *more, "--due", "2026-03-05")
    assert (
        f"### 1. Drop v1? (due 2026-03-05) <!-- {asked['id']} -->\n\n- Details: Two callers\n"
        "- To decide: March or not\n- [ ] A. Cut it (recommended: less code)\n- [ ] B. Keep it\n\n## Next"
    ) in project.read()


def test_questions_sort_by_deadline_keep_their_numbers_and_lead_when_overdue(project):
    ask(project, "Whenever?")
    ask(project, "Later?", "--due", "2026-04-01")
    ask(project, "Soon?", "--due", "2026-03-01")
    headings = [line.split(" (")[0].split(" <")[0] for line in project.read().splitlines() if line.startswith("###")]
    assert headings == ["### 3. Soon?", "### 2. Later?", "### 1. Whenever?"]
    assert project.run("open", now="2026-03-02T10:00:00Z").lines[1].startswith("1 overdue question: Soon?")
    assert "overdue" not in project.ok("open", now="2026-03-01T10:00:00Z")


def test_the_card_holds_four_and_changes_no_tracked_file(project):
    for number in range(6):
        ask(project, f"Question {number}?")
    before = project.files()
    card = project.json("decide")
    assert (len(card["questions"]), card["more"], len(titles(project, "--all"))) == (4, 2, 6)
    assert project.files() == before


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["1A", "2C"], [("1", "A"), ("2", "C")]),
        (["1a,2c"], [("1", "a"), ("2", "c")]),
        (["１Ａ，２Ｃ"], [("1", "A"), ("2", "C")]),
        (["1", "A", "2", "c"], [("1", "A"), ("2", "c")]),
        (["1选B"], [("1", "B")]),
        (["1", "wait", "2", "weeks"], [("1", "wait 2 weeks")]),
        (["1: a red one, please", "2: 5 of them"], [("1", "a red one, please"), ("2", "5 of them")]),
        (["1B", "2", "300 at most"], [("1", "B"), ("2", "300 at most")]),
        (["1 yes", "2 no"], [("1", "yes"), ("2", "no")]),
        (["1A，2 六月再说"], [("1", "A"), ("2", "六月再说")]),
        (["1", "at", "10:30"], [("1", "at 10:30")]),
        (["q-abc123", "B"], [("q-abc123", "B")]),
    ],
)
def test_answers_as_people_type_them(typed, meant):
    assert parse(typed) == meant


def test_answers_are_recorded_together_or_not_at_all(project):
    empty = project.read()
    ask(project), ask(project, "New logo?")
    before = project.files()
    assert project.run("decide", "1A", "2A").code == 1
    assert project.run("decide", "1A", "2F", *QUOTE).code == 2
    assert project.run("decide", "1A", "1B", *QUOTE).code == 2
    assert project.run("decide", "1A", *QUOTE, env=NIGHT).code == 1
    assert project.files() == before
    project.ok("decide", "1b", "2 only after June", *QUOTE)
    assert facts(project) == [
        "Decided (relayed by claude): Drop v1? → Cut it",
        "Decided (relayed by claude): New logo? → only after June",
    ]
    assert project.read().endswith(empty[empty.index("## Decisions") :])


def test_a_number_among_the_words_is_not_guessed(project):
    ask(project), ask(project, "New logo?")
    assert project.json("decide", "1", "yes", "2", "no", *QUOTE)["error"]["code"] == "ambiguous"
    assert project.json("decide", "1", "in", "30", "days", *QUOTE)["answers"][0]["answer"] == "in 30 days"


def test_the_owner_overrules_a_tick_on_a_typed_question(project):
    type_under(project, "### 1. Which font?\n- [ ] A. Serif\n- [x] B. Sans\n")
    for _ in range(2):
        project.ok("decide", "1A", *QUOTE)
    assert facts(project) == ["Decided (relayed by claude): Which font? → Serif"]


@pytest.mark.parametrize(
    "typed", ["- [ ] B. Cut it <!-- ask Mei -->", "- [x] B. Cut it\n- Answer: A\n- Answer: ask Mei", "- [ ] B. ask Mei"]
)
def test_whatever_was_typed_into_a_question_is_kept(project, typed):
    ask(project)
    project.edit("STATUS.md", "- [ ] B. Cut it", typed)
    project.ok("decide", "1A", *QUOTE)
    assert "ask Mei" in project.read("handoffs/TRAIL.yaml")


def test_another_question_with_the_same_title_stays(project):
    type_under(project, "### 1. Which one?\n- [x] A. Serif\n- [ ] B. Sans\n\n### 2. Which one?\n- [ ] A. Red\n")
    project.ok("capture", "--done", "Something else")
    assert "### 2. Which one?\n- [ ] A. Red\n" in project.read()


def test_words_below_the_options_of_a_typed_question_are_reported(project):
    type_under(project, "### 1. When?\nThe hall is booked.\n- [ ] A. Now\n- [ ] B. Later\n")
    assert "Typed under" not in project.ok("open")
    project.edit("STATUS.md", "Later\n", "Later\nlet us do it in May\n")
    assert 'Typed under "When?": let us do it in May' in project.ok("open")


def test_the_owner_at_a_terminal_needs_no_quote(project):
    ask(project)
    assert Project(project.path, terminal=True).decisions.decide("1A").answers[0].authority == "owner"


def test_a_number_is_never_given_to_another_question(project):
    ask(project)
    project.ok("decide", "1A", *QUOTE)
    assert ask(project, "New logo?")["number"] == 2
    project.ok("decide", "1A", *QUOTE)
    assert project.run("decide", "1B", *QUOTE).code == 1
    assert (len(facts(project)), titles(project)) == (1, {2: "New logo?"})


def test_another_branch_does_not_use_a_number_again(project):
    project.git("checkout", "-qb", "side")
    ask(project)
    project.commit()
    project.git("checkout", "-q", "main")
    project.git("branch", "-D", "side")
    assert ask(project, "New logo?")["number"] == 2
    assert project.json("decide", "1A", *QUOTE)["error"]["code"] == "gone"


def test_renumbering_by_hand_after_the_card_is_refused(project):
    ask(project), ask(project, "New logo?")
    project.ok("decide")
    project.edit("STATUS.md", "### 2. New", "### 1. New")
    project.edit("STATUS.md", "### 1. Drop", "### 2. Drop")
    assert project.json("decide", "1A", *QUOTE)["error"]["code"] == "ambiguous"


def test_two_questions_with_one_number_after_a_merge(project):
    other = project.clone("other")
    ask(project), ask(other, "New logo?")
    block = other.read().partition("## Decisions for you\n")[2].partition("## Next")[0]
    type_under(project, block)
    assert project.run("decide", "1A", *QUOTE).code == 1
    assert titles(project) == {2: "New logo?", 3: "Drop v1?"}
    assert project.json("decide", "3A", *QUOTE)["answers"][0]["title"] == "Drop v1?"


@pytest.mark.parametrize(
    ("new", "answer"),
    [
        ("- [x] B. Cut it", "Cut it"),
        ("* [X] B. Cut it", "Cut it"),
        ("- [x ] B. Cut it", "Cut it"),
        ("- [ ] B. Cut it\n- Answer: b", "Cut it"),
        ("- [ ] B. Cut it\n\nB", "Cut it"),
        ("- [ ] B. Cut it\n- Answer: no", "no"),
        ("- [ ] B. Cut it\n\n**Answer:** in May", "in May"),
        ("- [ ] B. Cut it\n答复：五月再说", "五月再说"),
        ("- [x] B. Cut it\n  - but warn them", "Cut it; but warn them"),
    ],
)
def test_an_answer_in_the_file_is_reported_then_recorded(project, new, answer):
    ask(project)
    project.edit("STATUS.md", "- [ ] B. Cut it", new)
    before = project.files()
    assert "Ticked in the file: Drop v1?" in project.ok("open")
    assert project.files() == before
    project.ok("capture", "--done", "Something else")
    assert facts(project) == [f"Decided (ticked in the file): Drop v1? → {answer}"]
    assert "## Decisions for you\n\n## Next" in project.read()


def test_two_ticks_are_a_question_back(project):
    ask(project)
    project.write("STATUS.md", project.read().replace("[ ]", "[x]"))
    project.ok("capture", "--done", "Something else")
    assert "Both A and B are ticked" in project.ok("open")
    assert (facts(project), project.read().count("[x]")) == ([], 2)


def test_a_note_or_a_placeholder_is_no_answer(project):
    ask(project)
    project.edit("STATUS.md", "Cut it\n", "Cut it\n- Answer: TBD\n- I lean to May\n")
    project.ok("capture", "--done", "Something else")
    assert "I lean to May" in project.ok("open")
    assert facts(project) == []


@pytest.mark.parametrize("new", ["- [x] B. Cut it", "- [ ] B. Cut it\n- Answer: cut it at once"])
def test_an_answer_made_at_night_never_counts(project, new):
    ask(project)
    project.edit("STATUS.md", "- [ ] B. Cut it", new)
    assert "Ticked" not in project.ok("open", env=NIGHT)
    project.ok("capture", "--done", "At night", env=NIGHT)
    project.ok("capture", "--done", "In the morning")
    assert (facts(project), titles(project)) == ([], {1: "Drop v1?"})


def test_a_night_answer_on_the_line_below_a_typed_question_never_counts(project):
    type_under(project, "- Which font?\n  → Serif\n")
    project.ok("capture", "--done", "At night", env=NIGHT)
    project.ok("capture", "--done", "In the morning")
    assert (facts(project), "Serif" in project.read()) == ([], True)


def test_a_tick_left_by_a_killed_night_does_not_count_after_its_deadline(project):
    ask(project)
    project.write(".shiftkit/night/active.json", '{"until": "2099-01-01T07:00:00Z"}')
    project.edit("STATUS.md", "[ ] B", "[x] B")
    morning = Caller(project.path, lambda: datetime(2099, 1, 1, 9, tzinfo=UTC), lambda state: [DecisionFeature()])
    with write(State(project.path, morning)) as changes:
        assert changes.state.facts.added == ()
    assert "- [ ] B. Cut it" in project.read()


def test_a_tick_that_a_command_brings_in_does_not_count(project):
    ask(project)
    with write(state_of(project)) as changes:
        changes.status = Document(changes.status.text.replace("[ ] B", "[x] B"))
    project.ok("capture", "--done", "Adopted the night")
    assert (facts(project), titles(project)) == ([], {1: "Drop v1?"})


def test_typed_questions_get_numbers_from_the_card(project):
    type_under(project, "- Which font?\n- Which colour?\n")
    assert project.run("decide", "1", "Serif", *QUOTE).code == 2
    assert titles(project) == {1: "Which font?", 2: "Which colour?"}
    type_under(project, "- Which size?\n")
    project.ok("decide", "1", "Serif", *QUOTE)
    assert "- Which size?\n- Which colour?\n" in project.read()
    assert titles(project) == {2: "Which colour?", 3: "Which size?"}


def test_what_is_typed_below_a_question_outlives_it(project):
    ask(project)
    project.edit("STATUS.md", "Cut it\n", "Cut it\n- Which font?\n")
    project.ok("decide", "1A", *QUOTE)
    assert list(titles(project).values()) == ["Which font?"]


def test_a_typed_question_with_boxes_can_be_ticked(project):
    type_under(project, "### Which font?\n- [ ] Serif\n- [x] Sans\n")
    project.ok("capture", "--done", "Something else")
    assert facts(project) == ["Decided (ticked in the file): Which font? → Sans"]


def test_a_foreign_list_is_counted_and_never_rewritten(repo):
    listed = "## Open questions\n- Which font?\n- Which colour?\n  - [x] red\n"
    repo.write("STATUS.md", f"# Shop\n\n{listed}")
    assert "2 questions for the owner" in repo.ok("open")
    repo.ok("decide")
    repo.ok("decide", "1", "Serif", *QUOTE)
    assert listed in repo.read()
    assert "1 question for the owner" in repo.ok("open")


def test_an_answered_question_is_not_asked_again_unnoticed(project):
    first = ask(project)
    assert ask(project)["id"] == first["id"]
    asked = project.read()
    project.ok("decide", "1A", *QUOTE)
    project.write("STATUS.md", asked)
    assert "came back: Drop v1? → Keep it" in project.ok("open")
    assert ask(project, "drop V1")["error"]["code"] == "answered"
    ask(project, "Drop v1?", "--again")
    assert first["id"] not in project.read()
    assert "Asked before: Keep it" in project.read()


def test_a_tick_that_comes_back_does_not_overrule_the_owner(project):
    ask(project)
    ticked = project.read().replace("[ ] B", "[x] B")
    project.ok("decide", "1A", *QUOTE)
    project.write("STATUS.md", ticked)
    project.ok("capture", "--done", "Merged")
    assert facts(project) == ["Decided (relayed by claude): Drop v1? → Keep it"]
    project.ok("decide", "1B", *QUOTE)
    assert facts(project) == ["Decided (relayed by claude): Drop v1? → Cut it"]


def test_a_siblings_question_is_answered_from_here(project):
    side = project.worktree("side")
    ask(project), ask(side, "New logo?")
    assert titles(project) == {1: "Drop v1?", 2: "New logo?"}
    untouched = side.files()
    fact = project.json("decide", "2B", *QUOTE)["id"]
    assert side.files() == untouched
    assert "Answered on main: New logo? → Cut it" in side.ok("open")
    side.ok("capture", "--done", "Went on")
    assert [each["id"] for each in side.json("fact", "list")["facts"]] == [fact]
    assert "###" not in side.read()


def test_text_cannot_forge_an_answer_or_a_section(project):
    project.ok("ask", "Next\n## Next <!-- x", "--details", "a\n- [x] A. yes\nAnswer: yes", "--option", "[x] done")
    project.ok("capture", "--done", "Something else")
    assert (facts(project), titles(project)) == ([], {1: "Next ## Next <!-- x"})


def test_chinese_with_crlf(repo):
    repo.ok("init", env={"SHIFTKIT_LANG": "zh"})
    repo.write("STATUS.md", repo.read().replace("\n", "\r\n"))
    repo.ok("ask", "用哪版？", "--option", "甲", "--option", "乙", "--recommend", "A", "--why", "更短", "--due", "明天")
    repo.edit("STATUS.md", "[ ] A", "[x] A")
    repo.ok("capture", "--done", "别的")
    assert facts(repo) == ["已拍板（在文件中勾选）：用哪版？ → 甲"]
    assert "\n" not in repo.read().replace("\r\n", "")


def test_keys_repeat_the_first_result(project):
    key = ("--idempotency-key", "k")
    assert ask(project, "A?", *key)["id"] == ask(project, "A?", *key)["id"]
    ask(project, "B?")
    answer = ("decide", "1A", "2B", *QUOTE, "--idempotency-key", "d")
    assert sorted(project.json(*answer)["answers"], key=str) == sorted(project.json(*answer)["answers"], key=str)
    assert len(facts(project)) == 2


def test_numbers_follow_both_another_writer_and_the_same_write(project):
    early = state_of(project)
    assert not early.trail.of_kind("question.ask")
    ask(project)
    with write(early) as changes:
        ask_in(changes, "Which font?")
        ask_in(changes, "Which colour?")
    assert titles(project) == {1: "Drop v1?", 2: "Which font?", 3: "Which colour?"}


def test_a_finding_about_a_question_has_its_line(project):
    ask(project)
    project.write("STATUS.md", project.read().replace("[ ] A", "[x] A").replace("[ ] B", "[x] B"))
    line = next(number for number, text in enumerate(project.read().splitlines(), 1) if "Drop v1?" in text)
    found = [(each.code, each.place, each.warning) for each in DecisionFeature().audit(state_of(project))]
    assert found == [("two_ticks", Place("STATUS.md", line), True)]


def test_a_worktree_with_the_same_folder_name_goes_by_its_branch(project, tmp_path):
    folder = tmp_path / "elsewhere" / project.path.name
    project.git("worktree", "add", "-q", "-b", "logo", folder)
    project.ok("ask", "New logo?", "--project", folder)
    assert "New logo? [in logo]" in project.ok("decide")
