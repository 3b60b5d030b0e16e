"""Files that were not written for shiftkit: what is read as a step, and where new lines go."""

import pytest

from shiftkit.base.messages import Language
from shiftkit.status.document import Document
from shiftkit.status.merge import merge
from shiftkit.status.syntax import GLANCE


def steps(document):
    return [step.text for step in document.steps()]


READINGS = {
    "ritual": (
        "# A\n## Next session\n1. Read this document\n2. Run `git status`\n3. Weld\n## TODO\n- Oil it\n",
        ["Weld", "Oil it"],
    ),
    "ritual alone": ("# A\n## 下次继续\n1. 先读本文件\n2. `git log`\n3. 给链条上油\n", ["给链条上油"]),
    "reading as work": ("# A\n## Next\n- Read spec.md and build it\n- Ship\n", ["Read spec.md and build it", "Ship"]),
    "how to": ("# A\n## How to use the todo list\n1. Tap it\n## Still to test\n- Brakes\n", ["Brakes"]),
    "spanish all": ("# A\n## TODO PROBADO\n- Frenos\n## Pendiente\n1. Pintar\n", ["Pintar"]),
    "log entry": ("# A\n## 2026-01-05: new colours in the todo pane\n- Blue\n## Next\n- Red\n", ["Red"]),
    "troubleshooting": (
        "# TODO\n## Wheel\n- True it\n## Help\n| Symptom | Fix |\n|-|-|\n| Squeak | Oil |\n",
        ["True it"],
    ),
    "first": ("# A\n## First: the frame\n- Weld it\n## Open loops\n- Paint\n", ["Weld it", "Paint"]),
    "fenced": ("```markdown\n# A\n## Next\n- Build\n```sh\n# Next\n```\n```\n", ["Build"]),
    "focus": ("# A\n## Current focus\n- Gears\n- [ ] Fit a bell\n", ["Fit a bell"]),
    "in hand": ("# A\n## In progress\n- Gears\n## Roadmap\n- Bell\n", []),
    "this file alone": ("# A\n## Resume\n1. Read this file again\n2. Weld\n", ["Weld"]),
    "a count": ("# A\n## Figures\n- Remaining: 40 spokes\n", []),
    "next in passing": ("# A\n## Things a rider must know in the next session\n- It rusts\n", []),
    "chapters": ("# Next steps\n## 1) Frame\nWeld.\n## 2) Bell\nBuy.\n", ["1) Frame", "2) Bell"]),
    "one day, two lists": ("# A\n## 2026-01-05\n### Next steps\n- Weld\n### Next phase\n- Paint\n", ["Weld", "Paint"]),
    "reading list": ("# A\n## 接手后\n1. `RULES.md`\n2. `GEARS.md`\n## 下一步\n- 上油\n", ["上油"]),
    "word in passing": ("# A\n## Two limits (noted as a todo)\n- It rusts\n", []),
    "bold status": ("# A\n## Gears\n**Status: built (ready)**\n- Nine speeds\n", []),
    "bold done": ("# A\n## Next\n### Gears\n**Status: done**\n- Fit them\n### Bell\n- Buy it\n", ["Buy it"]),
    "chinese opener": ("# A\n## 二、待验证的部件\n- 刹车\n", ["刹车"]),
    "chinese done heading": ("# 待办\n## 一、已解决的毛病\n- 掉链\n## 车轮\n- 调圈\n", ["调圈"]),
    "chinese done entry": ("# A\n## 下一步\n- 车架焊接已完成\n- 确认喷漆已完成\n", ["确认喷漆已完成"]),
    "recently fixed": ("# A\n## TODO\n### Wheel\n- True it\n### Recently fixed rattles\n- The rack\n", ["True it"]),
    "under a report": ("# A\n## Current task\nFixed the gears:\n- All nine shift\n- [ ] Oil them\n", ["Oil them"]),
    "settled design": ("# A\n## TODO\n**Agreed design decisions:**\n- Steel\n\n**Work:**\n- Weld\n", ["Weld"]),
    "open sub-step": ("# A\n## Next\n- [x] Wheels\n  - [x] Front\n  - [ ] Rear\n- [ ] Bell\n", ["Rear", "Bell"]),
}


@pytest.mark.parametrize("kind", READINGS)
def test_steps_are_told_from_what_looks_like_them(kind):
    text, expected = READINGS[kind]
    assert steps(Document(text)) == steps(Document(text.replace("\n", "\r\n"))) == expected


NAMED = {
    "one list": "# A\n## Remaining work\n- Weld\n- Paint\n",
    "next and open work": "# A\n## TODO\n- Paint\n## Next steps\n- Weld\n",
    "next and later": "# A\n## Bell (backlog)\n- [ ] Buy\n## Frame\n- [ ] Weld\n",
    "a finished rival": "# A\n## Next up\n- [x] Paint\n## Next steps\n- Weld\n",
    "in progress": "# A\n## Next steps\n- Paint\n## In progress\n- [ ] Weld\n",
    "a line on top": "# A\n**Next:** Weld\n## Stack\n- Steel\n",
    "a box under a subject": "# A\n## Next steps\n### Frame\n- [ ] Weld\n",
    "another number": "# A\n## Done\n- [x] Weld frame 3\n## Next steps\n- Weld frame 4\n",
    "ours": "# A\n## Progress\n- [x] Weld the frame\n## Next\n- [ ] Weld the frame\n",
}
UNSURE = {
    "two lists": "# A\n## Next steps\n- Weld\n## Next session\n- Paint\n",
    "two of open work": "# A\n## TODO\n- Weld\n## 待办\n- 喷漆\n",
    "a line and a list": "# A\nNext: Paint\n## TODO\n- Weld\n",
    "a list and a line": "# A\n## Next steps\n- Weld\n## Closing\nNext: Paint\n",
    "a label and boxes": "# A\n## Frame\n- [ ] Weld\n## Coat\n**Next steps:**\n- Paint\n",
    "a line on one subject": "# A\n## Coat\nNext: Paint\n",
    "under finished work": "# A\n## Phase 1 ✅\n### Next steps\n- Weld\n",
    "the log went on": "# A\n## 2026-01-05\n### Next steps\n- Weld\n## 2026-01-09\n- Painted\n",
    "ticked elsewhere": "# A\n## Done\n- [x] Create the steel frame\n## Next steps\n1. Create steel frame (soon)\n",
    "ticked in Chinese": "# A\n## 记录\n- ✅ 车架焊接\n## 下一步\n1. 焊接车架\n",
    "a detail": "# A\n## Next steps\n### Frame\n- It has a crack\n",
    "a checklist": "# A\n## Checklist before a ride\n- [ ] Brakes hold\n",
    "a lead-in": "# A\n## Next steps\nThe frame is sound.\n\nPaint it.\n",
}


@pytest.mark.parametrize("kind", NAMED)
def test_a_file_that_shows_its_first_step(kind):
    first = next(step for step in Document(NAMED[kind]).steps() if not step.deferred)
    assert (first.text[:4], first.unsure) == ("Weld", False)


@pytest.mark.parametrize("kind", UNSURE)
def test_a_file_that_does_not_show_its_first_step(kind):
    assert {step.unsure for step in Document(UNSURE[kind]).steps()} == {True}


@pytest.mark.parametrize("name", ["HANDOFF.md", "TODO.md"])
@pytest.mark.parametrize(("flag", "step"), [("--take", "Paint"), ("--next", "Oil")])
def test_among_rival_lists_the_agent_chooses(repo, name, flag, step):
    repo.write(name, UNSURE["two lists"])
    report = repo.json("open")
    assert report["next"] == []
    assert f"cannot tell; see which step is due at {name}:3, {name}:5" in report["lines"][-1]
    repo.ok("capture", flag, step)
    repo.ok("relay", "--summary", "Looked")
    assert [each["text"] for each in repo.json("open", now="2027-06-01T10:00:00Z")["next"]] == [step]


def test_steps_do_not_overtake_work_in_hand_that_waits(repo):
    repo.write("HANDOFF.md", "# A\n## In progress\n- [ ] Weld (waiting for Ana)\n## Next steps\n- Paint\n")
    assert repo.json("open")["next"] == []


def test_a_mapped_heading_settles_rival_lists(repo):
    repo.write("HANDOFF.md", UNSURE["two lists"])
    repo.write("shiftkit.toml", '[headings]\n"Next session" = "next"\n')
    assert repo.json("open")["next"][0]["text"] == "Paint"


@pytest.mark.parametrize(
    ("text", "is_unclear"),
    [
        ("# A\n## TODO\n- [x] Bell\n## Stack\n- Steel\n", False),
        ("# A\n## Next\n## Stack\n- Steel\n", False),
        ("# A\n", False),
        ("- [x] Bell\n", False),
        ("Fit a rack\n\n- [x] Bell\n", True),
        ("Fit a bell\nFit a rack\n", True),
        ("# A\n## Before launch\n1. Paint\n", True),
    ],
)
def test_no_step_is_told_from_cannot_tell(text, is_unclear):
    assert Document(text).is_unclear == is_unclear


MARK = "<!-- added by shiftkit -->"
PLACES = {
    "generated list": (
        "next",
        "# A\n## Next\n<!-- q:START -->\n- Old\n<!-- q:END -->\n",
        f"END -->\n\n{MARK}\n- [ ] New\n",
    ),
    "generated section": (
        "next",
        "# A\n<!-- BEGIN q -->\n## Next up\n- Old\n<!-- END q -->\n",
        "END q -->\n\n## Next\n",
    ),
    "table": (
        "progress",
        "# A\n## Done\n| What |\n|-|\n| Old |\n\n---\n",
        f"| Old |\n\n### More\n{MARK}\n- New\n\n---\n",
    ),
    "rule": (
        "next",
        "# A\n## Next\n### 1. Old\nWeld.\n\n---\n## B\n",
        f"Weld.\n\n### More\n{MARK}\n- [ ] New\n\n---\n",
    ),
    "subject": ("next", "# A\n## Next\n### Brakes\n- Old\n", "- Old\n\n### More\n"),
    "category": ("next", "# A\n## Next\n### Short term\n- Old\n", "- Old\n- [ ] New\n"),
    "old date": ("progress", "# A\n## Done (2026-01-05)\n- Old\n", "## Done (2026-01-05)\n- Old\n- New\n"),
    "dated steps": ("next", "# A\n## 2026-02-01\n### Next\n- Old\n## 2026-01-01\n- B\n", "- [ ] New\n\n## 2026-02-01"),
    "commands": ("next", "# A\n## Setup for next session\n```\nmake\n```\n## TODO\n- Old\n", "- Old\n- [ ] New\n"),
    "dated bullets": ("progress", "# A\n## Done\n- 2026-02-01 B\n- 2026-01-01 C\n", "- New\n- 2026-02-01"),
    "dated headings": ("progress", "# A\n## Done\n### 2026-02-01\n- B\n### 2026-01-01\n- C\n", "- New\n\n### 2026-02"),
    "log": ("pitfalls", "# A\n## Log\n### 2026-02-01\n- B\n### 2026-01-01\n- C\n", "## Pitfalls\n- New\n\n## Log"),
    "fenced": ("pitfalls", "```md\n# A\nText.\n```\n", "## Pitfalls\n- New\n\n```\n"),
}


@pytest.mark.parametrize("kind", PLACES)
def test_new_lines_go_where_they_look_right(kind):
    role, text, expected = PLACES[kind]
    before = Document(text)
    once = before.add(role, ["New"], Language.EN)
    assert expected in once.text
    twice = once.add(role, ["Newer"], Language.EN)
    assert {"New", "Newer"} <= {item.text for item in twice.items(role)}
    assert twice.text.count("\n") == once.text.count("\n") + 1
    if role == "next":
        assert steps(twice) == [*steps(before), "New", "Newer"]
        assert steps(twice.add(role, ["Urgent"], Language.EN, first=True)) == ["Urgent", *steps(twice)]


def test_a_section_with_the_date_of_today_is_written_to():
    document = Document("# A\n## Done (2026-01-05)\n- Old\n")
    assert document.add("progress", ["New"], Language.EN, today="2026-01-05").text == document.text + "- New\n"


def test_the_relay_line_stays_out_of_generated_text():
    document = Document("# A\n\n<!-- badges:start -->\nGreen.\n- Build\n<!-- badges:end -->\n")
    assert document.with_field("relay", "2026-01-01", Language.EN).text.startswith("# A\n\nLast relay: 2026-01-01\n")


def test_a_traditional_file_gets_traditional_headings(repo):
    repo.write("STATUS.md", "# 專案\n\n這個專案的設定與測試還在進行。\n")
    for word in ("甲", "乙"):
        repo.ok("capture", "--goal", word, "--pitfall", word, "--done", word, "--fact", f"{word}是對的")
    text = repo.read()
    assert [text.count(each) for each in ("目標：", "## 環境坑", "## 今日全量進展", "## 新增事實記錄")] == [1] * 4


def test_a_sub_step_outlives_its_ticked_parent_and_can_be_closed(repo):
    repo.ok("relay", "--summary", "Began", "--next", "Wheels", now="2026-03-01T10:00:00Z")
    repo.edit("STATUS.md", "- [ ] Wheels\n", "- [x] Wheels\n  - [ ] Rear\n")
    for day in (2, 4):
        repo.ok("relay", "--summary", f"Day {day}", now=f"2026-03-0{day}T10:00:00Z")
    assert [step["text"] for step in repo.json("open")["next"]] == ["Rear"]
    repo.ok("capture", "--close", "Rear")
    assert "  - [x] Rear\n" in repo.read()


def test_the_line_for_the_owner_never_conflicts():
    base, ours, theirs = (
        f"# A\n\n{count} waiting {GLANCE}\n\nA shop.\n\n## Next\n- [ ] Old\n{new}"
        for count, new in ((1, ""), (2, "- [ ] Ours\n"), (3, "- [ ] Theirs\n"))
    )
    assert merge(base, ours, theirs) == (ours + "- [ ] Theirs\n", 0)
    assert Document(base).purpose == "A shop."
