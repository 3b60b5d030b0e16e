from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftkit.base.messages import Language
from shiftkit.base.text import one_line
from shiftkit.status.document import Document
from shiftkit.status.outline import ROLES, split_lines

EN = Language.EN
TEMPLATES = Path(__file__).parents[2] / "templates"
quick = settings(max_examples=250, derandomize=True, deadline=None, database=None)

PIECES = [
    "## Next",
    "```",
    "<!--",
    "-->",
    "[x]",
    "[ ]",
    "1.",
    "---",
    "None",
    "✅",
    "— DONE",
    "\\",
    " ",
    "\n",
    "a",
    "-",
    "*",
]
PIECES += [
    ">",
    "<b>",
    "|",
    "`",
    ":",
    "Next: ",
    "Goal: ",
    "~~",
    "<\\!--",
    "(1)",
    "•",
    "无",
    "\u3000",
    "[a]: b",
    "Status: ",
]
TEXTS = st.one_of(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), st.text(max_size=12)).filter(one_line)
LINES = [
    "# T",
    "## Next",
    "## Pitfalls",
    "## Other",
    "### Sub",
    "### Old ✅",
    "- a",
    "  - b",
    "1. c",
    "- [x] d",
    "",
    "",
]
LINES += [
    "prose",
    "```",
    "<!--",
    "-->",
    "| aa | bb |",
    "---",
    "**Next:**",
    "Label:",
    "> quote",
    "## 2026-03-02",
    "- None",
]
FILES = st.tuples(st.lists(st.sampled_from(LINES), max_size=10), st.sampled_from(["\n", "\r\n", "\r"])).map(
    lambda drawn: "".join(line + drawn[1] for line in drawn[0])
)


def template(language):
    return Document((TEMPLATES / language / "STATUS.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("language", Language)
def test_templates_are_six_empty_sections(language):
    document = template(language)
    assert [role for role in ROLES if not document.section(role)] == ["handoffs"]
    assert (document.language, document.purpose, document.outline.items) == (language, "", ())


@quick
@given(st.sampled_from(ROLES), st.lists(TEXTS, min_size=1, max_size=3))
def test_any_text_comes_back_exactly(role, texts):
    document = template("en").add(role, texts, EN)
    assert [(item.role, item.text) for item in document.outline.items] == [(role, one_line(text)) for text in texts]
    assert role == "progress" or not any(item.done for item in document.outline.items)


@quick
@given(TEXTS)
def test_any_text_comes_back_from_a_child_or_a_field(text):
    document = template("en").add("next", ["a"], EN).with_field("goal", text, EN).with_field("relay", "2026-03-02", EN)
    (step,) = document.add_child(document.steps()[0], text).steps()
    assert (step.children, document.field("goal"), document.field("relay")) == (
        (one_line(text),),
        one_line(text),
        "2026-03-02",
    )


@quick
@given(FILES, st.sampled_from(["next", "pitfalls", "facts"]), st.booleans())
def test_adding_keeps_every_line_and_is_read_back(text, role, first):
    after = Document(text).add(role, ["new"], EN, first=first)
    remaining = iter(after.lines)
    assert all(line in remaining for line in split_lines(text))
    assert "new" in [item.text for item in after.items(role) if not item.done]


def test_new_bullets_follow_the_list():
    assert Document("## Next\r\n1) a").add("next", ["b", "c"], EN).text == "## Next\r\n1) a\r\n2) [ ] b\r\n3) [ ] c\r\n"
    assert Document("## Gotchas\n* a\n\nEnd.\n").add("pitfalls", ["b"], EN).text == "## Gotchas\n* a\n* b\n\nEnd.\n"


def test_nothing_is_added_under_a_finished_heading():
    assert Document("## Next\n### A ✅\n- a\n").add("next", ["b"], EN).text == "## Next\n- [ ] b\n\n### A ✅\n- a\n"


def test_a_section_comes_and_goes_without_a_trace():
    before = template("zh")
    grown = before.add("handoffs", ["a"], Language.ZH)
    assert "## 待用户拍板\n\n## 任务交接\n\n- a\n\n## AI 下一步" in grown.text
    assert grown.drop_empty_section("handoffs").text == grown.text
    assert grown.remove(grown.items("handoffs")).drop_empty_section("handoffs").text == before.text


def test_an_open_fence_is_closed_before_a_new_section():
    assert Document("```\nmake\n").add("next", ["a"], EN).text == "```\nmake\n```\n\n## Next\n\n- [ ] a\n"


def test_notes_are_read_but_not_written_to():
    assert Document("## Notes\n- a\n").add("facts", ["b"], EN).text == "## Notes\n- a\n\n## New facts\n- b\n"


@pytest.mark.parametrize(
    "text", ["# M\nA mill.\n## Next\n", "\ufeff## Next\n", "# M\n**Team:**\n- Ana\n", "", "Next: a\n"]
)
def test_fields_are_replaced_in_place(text):
    once = Document(text).with_field("relay", "2026-03-01", EN).with_field("goal", "flour", EN)
    twice = once.with_field("relay", "2026-03-02", EN)
    assert twice.text == once.text.replace("relay: 2026-03-01", "relay: 2026-03-02")
    assert (twice.field("goal"), twice.field("relay"), twice.purpose) == ("flour", "2026-03-02", Document(text).purpose)


def test_question_blocks():
    document = template("en").insert_block("decisions", ["### 1. Next steps? <!-- q-1 -->", "- [ ] A. Yes"], EN)
    document = document.insert_block("decisions", ["### 2. Done?", "- [x] A. No", "", "Answer:"], EN)
    document = document.insert_block("decisions", ["### 3. Soon?"], EN, before=document.items("decisions")[0])
    questions = document.items("decisions")
    assert [each.text for each in questions] == ["3. Soon?", "1. Next steps?", "2. Done?"]
    assert document.block(questions[2]) == "### 2. Done?\n\n- [x] A. No\n\nAnswer:\n"
    assert document.steps() == ()
    assert document.remove(questions).text == template("en").text


def test_edits_of_one_item():
    start = Document("## Next\n1. [ ] a\n   wrapped\n   - b\n2. c\r\n")
    step, other = start.steps()
    assert start.retext(step, "z").text == "## Next\n1. [ ] z\n   - b\n2. c\r\n"
    assert start.remove_children(step, ["b"]).text == start.text.replace("   - b\n", "")
    assert start.add_child(step, "d").text == start.text.replace("- b\n", "- b\n   - d\n")
    assert start.tick(other).text == start.text.replace("2. c", "2. [x] c")
    ticked = start.tick(step)
    assert ticked.untick(ticked.items("next")[0]).text == start.text


def test_boxes_under_no_heading_for_steps_stay_on_offer_beside_new_steps():
    document = Document("# Mill\n\n- [ ] Belt\n").add("next", ["Last"], Language.EN)
    document = document.add("next", ["First"], Language.EN, first=True)
    assert [step.text for step in document.steps()] == ["First", "Belt", "Last"]
    assert [step.text for step in document.tick(document.steps()[1]).steps()] == ["First", "Last"]
