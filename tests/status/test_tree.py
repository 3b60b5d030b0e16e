"""One tree of notes: what `open`, `check`, the briefing and merges all read."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from shiftkit.evidence.notes import notes_of
from shiftkit.status.document import Document
from shiftkit.status.outline import item_key
from shiftkit.status.reader import read_outline
from tests.status.test_adopted import READINGS
from tests.status.test_reader import LAYOUTS
from tests.support import offered

MAPPED = {"On the bench": "next", "Roadmap": None, "Logbook": "progress"}
LINES = """
# Shop;# TODO;## Next;## On the bench;## Roadmap;## Logbook;## Done;## Now;## Known issues;## Changelog;## Pitfalls
## 2026-03-01;## 2026-03-02;### Next steps;### 1. Backend;### Phase 1 ✅;### Recent fixes;## Stream: `a`;**Next:**
Next: add pay.py;- [ ] Add pay.py;- [ ] ✅ Added it?;- [x] Add cart.py;- Create a.py;- Fixed b.py;- Why c.py?;- ~~d~~
1. Backend:;  - Add e.py;  - [ ] Add f.py;  more: words;Plain words;> A quote;| Task | State |;|-|-|;| g.py | ❌ |
- [ ] ?;```;<!-- c -->;<!-- added by shiftkit -->;---;;;
""".replace("\n", ";").split(";")


def assert_check_sees_the_steps(text):
    outline = read_outline(text, MAPPED)
    steps = {(item.start + 1, item_key(item.text)) for item in outline.items if item.role == "next" and not item.done}
    assert steps <= {(note.line, note.key) for note in notes_of("STATUS.md", outline) if note.role == "step"}
    return outline


@seed(24)
@settings(max_examples=400)
@given(st.lists(st.sampled_from(LINES), max_size=14))
def test_every_step_that_open_offers_is_a_step_to_check_and_every_line_is_in_one_block(lines):
    outline = assert_check_sees_the_steps("\n".join(lines))
    held = [number for block, _ in outline.walk() for number in range(block.start, block.text_end)]
    assert held == sorted(set(held))
    assert {number for number, line in enumerate(lines) if line} <= set(held)


def test_check_sees_the_steps_of_every_known_layout():
    for text in (*LAYOUTS.values(), *(text for text, _ in READINGS.values())):
        assert_check_sees_the_steps(text)


@pytest.mark.parametrize(
    "body",
    [
        "## On the bench\n- Create refund.py\n",
        "## In progress\n- [ ] Create refund.py\n",
        "## Next\n1. Create refund.py\n   - after the review\n",
        "## Update 2026-03-01\n### Next\n- Create refund.py\n",
        "## Next\n| Task | State |\n|-|-|\n| Create refund.py | open |\n",
    ],
)
def test_check_marks_the_step_that_open_offered(repo, body):
    repo.write("STATUS.md", f"# Shop\n\n{body}")
    repo.write("shiftkit.toml", '[headings]\n"On the bench" = "next"\n')
    repo.commit()
    (step,) = repo.json("open")["next"]
    repo.write("refund.py", "DAYS = 30\n")
    repo.commit()
    assert [(each["line"], each["grade"]) for each in repo.json("check")["stale"]] == [(step["line"], "maybe_done")]


def test_each_block_has_its_role_its_state_and_its_headings():
    text = (
        "# Shop\n## Next\n- Pay\n  - by card\n- [x] Cart\n## Roadmap\n- [ ] Fly\n## Logbook\n- Paid\n"
        "## Known issues\n### Cards\n- Slow\n- ~~Lost~~\n"
    )
    found = {
        block.text: (block.role, block.state, block.done, [each.text for each in above[1:]])
        for block, above in read_outline(text, MAPPED).walk()
        if block.kind == "bullet"
    }
    assert found == {
        "Pay": ("next", "step", False, ["Next"]),
        "by card": ("next", "step", False, ["Next", "Pay"]),
        "Cart": ("next", "history", True, ["Next"]),
        "Fly": (None, "note", False, ["Roadmap"]),
        "Paid": ("progress", "history", True, ["Logbook"]),
        "Slow": ("pitfalls", "gap", False, ["Known issues", "Cards"]),
        "~~Lost~~": ("pitfalls", "history", True, ["Known issues", "Cards"]),
    }


def texts(body):
    return [block.text for block, _ in Document(f"## Notes\n\n{body}\n").outline.walk()][1:]


WRAPPED = {
    "lower case": ("Move the export, and do not", "delete the old one: billing calls it."),
    "a name": ("Move the export to the new gateway, and never call", "Stripe directly: it bills twice."),
    "after a label": ("Warning: whatever happens do not", "delete it: billing calls it."),
    "in bold": ("Move the export, and do not", "**delete the old one**: billing calls it."),
    "a known word": ("Move the export, and do not change its", "status: billing reads it."),
    "a last colon": ("Move the export, and do not", "delete any of these:"),
    "code": ("Move the export to the new gateway, and never run", "`reset.sh` there: it drops every table."),
    "chinese": ("把导出迁到新网关，无论如何都不要", "删除旧的：账单还在调用。"),
}


@pytest.mark.parametrize(("first", "later"), [("", ""), ("- ", ""), ("- ", "  "), ("> ", "> "), ("- a\n\n  ", "  ")])
@pytest.mark.parametrize("case", WRAPPED)
def test_a_wrapped_sentence_is_one_note(case, first, later):
    start, end = WRAPPED[case]
    assert texts(f"{first}{start}\n{later}{end}")[-1] == f"{start}{'' if case == 'chinese' else ' '}{end}"


@pytest.mark.parametrize(
    "lines",
    [
        ("**Branch:** main", "**Owner of the release:** Ana"),
        ("Branch: main", "Build machine: green"),
        ("branch: main", "tests: green"),
        ("It exports the orders of the shop to the old gateway", "Next: ship it"),
        ("It exports the orders of the shop to the old gateway", "Last relay: 2026-03-02"),
        ("It exports the orders of the shop to the old gateway.", "Known to work with: Stripe"),
        ("分支：main", "测试：通过"),
    ],
)
def test_lines_with_labels_are_notes_of_their_own(lines):
    assert texts("\n".join(lines)) == list(lines)


def test_no_half_of_a_sentence_is_left_on_offer(repo):
    repo.write("STATUS.md", "# Shop\n\n## Next\n\nMove the export, and do not\ndelete the old one: billing calls it.\n")
    assert offered(repo) == ["Move the export, and do not delete the old one: billing calls it."]
    repo.ok("capture", "--close", "Move the export")
    assert offered(repo) == []
