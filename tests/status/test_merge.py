import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftkit.base.messages import Language
from shiftkit.status.document import Document
from shiftkit.status.merge import merge

BASE = """# Status: ferry

Timetables for the island ferry.
Printed every spring.

Goal: summer timetable

Last relay: 2026-03-01 10:00 +00:00 by ana

## Progress
- Winter sailings imported

## Decisions for you
### 1. Sail on holidays? <!-- q-aaaaaaaaaa -->
- [ ] A. Yes
- [ ] B. No

## Handoffs
- h-bbbbbbbbbb (offered): [draw the map](map.md)

## Next
- [ ] Write the parser
- [ ] Warn when the tide is too low
- [ ] Print posters

## Pitfalls
- The clock is local

## Commands
```sh
make
make test
```
"""
PARSER, TIDE, POSTERS = "Write the parser", "Warn when the tide is too low", "Print posters"


def edit(*pairs, text=BASE):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def steps(text):
    return [step.text for step in Document(text).steps()]


def clean(ours, theirs, base=BASE):
    """The merge, which must be free of conflicts and hold the same lines in both directions."""
    there, back = merge(base, ours, theirs), merge(base, theirs, ours)
    assert (there.conflicts, back.conflicts) == (0, 0)
    assert sorted(there.text.splitlines()) == sorted(back.text.splitlines())
    return there.text


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("island ferry", "harbour ferry"), ("every spring", "twice a year")),
        (("make\n", "make all\n"), ("make test", "make check")),
        (("[ ] Warn", "[x] Warn"), ("too low", "too low to dock")),
        (("[ ] Print", "[x] Print"), ("posters\n", "posters\n  - Tried: A2\n")),
        (("### 1.", "### 2."), ("[ ] A.", "[x] A.")),
        (("### 1.", "### 2."), ("on holidays", "at Easter")),
        (("## Commands", "## Build"), ("make test", "make check")),
        (("- The clock is local\n", ""), ("- Winter sailings imported\n", "")),
        (("too low", "too low to dock"), ("\n", "\r\n")),
    ],
)
def test_independent_edits_both_apply(ours, theirs):
    assert clean(edit(*ours), edit(*theirs)) == edit(*ours, *theirs)


@pytest.mark.parametrize("clock", ["10:00", "11:00"], ids=["by hand", "then relayed"])
def test_both_sides_change_one_figure(clock):
    base = edit("is local", "is 5 fast")
    assert merge(base, *(edit("5 fast", f"{n} fast", "10:00", clock, text=base) for n in (6, 7))).conflicts == 1


@pytest.mark.parametrize(
    ("old", "ours", "theirs"),
    [
        ("- The clock is local", "- Times are in UTC", "- Ask the harbour for the zone"),
        ("- Flaky test", "- Slow test", "- Broken test"),
        ("- `map.py`: entry point", "- `map.py`: the command line", "- `map.py`: the server"),
        ("| fare | 4 |", "| fare | 5 |", "| fare | 6 |"),
    ],
)
def test_both_sides_write_over_one_item(old, ours, theirs):
    base = edit("- The clock is local", old)
    merged = merge(base, edit(old, ours, text=base), edit(old, theirs, text=base))
    assert merged.conflicts == 1
    assert f"<<<<<<< ours\n{ours}\n=======\n{theirs}\n>>>>>>> theirs\n" in merged.text


def test_two_relays_drop_one_pitfall_and_each_add_another():
    old = "The clock is local"
    merged = clean(edit(old, "Fog stops sailings", "10:00", "11:00"), edit(old, "Ink runs", "10:00", "12:00"))
    assert "## Pitfalls\n- Fog stops sailings\n- Ink runs\n" in merged


def test_a_relay_overrules_a_goal_that_came_without_a_relay_line():
    relayed = edit("summer timetable", "maps", "10:00", "11:00")
    assert clean(edit("summer timetable", "fares"), relayed) == relayed


def test_the_next_number_does_not_inherit_a_tick():
    base = edit(PARSER, "Import the sailings of 2020")
    merged = clean(edit("[ ] Import", "[x] Import", text=base), edit("of 2020", "of 2021", text=base), base)
    assert steps(merged)[0] == "Import the sailings of 2021"


def test_two_relays_replace_the_same_step():
    merged = clean(edit(PARSER, "Write the tests", "10:00", "11:00"), edit(PARSER, "Write the docs", "10:00", "12:00"))
    assert steps(merged) == ["Write the tests", "Write the docs", TIDE, POSTERS]


def test_a_new_step_does_not_inherit_the_tick_of_the_one_it_replaced():
    assert steps(clean(edit("[ ] Write", "[x] Write"), edit(PARSER, "Write the docs")))[0] == "Write the docs"


def test_removal_beats_a_tick_but_not_new_words():
    removed = edit(f"- [ ] {TIDE}\n", "")
    assert clean(removed, edit("[ ] Warn", "[x] Warn")) == removed
    assert f"- [x] {TIDE} to dock\n" in clean(removed, edit("too low", "too low to dock"))
    noted = clean(removed, edit("too low\n", "too low\n  - ask the pilot\n"))
    assert "ask the pilot" in noted
    assert steps(noted) == [PARSER, POSTERS]


def test_an_item_that_the_base_has_twice_is_not_removed_twice():
    base = edit("posters\n", f"posters\n- [ ] {PARSER}\n")
    assert steps(clean(BASE, edit(f"Next\n- [ ] {PARSER}\n", "Next\n", text=base), base)).count(PARSER) == 1


def test_reordering_survives_an_addition():
    ours = edit(f"- [ ] {POSTERS}\n", "", "## Next\n", f"## Next\n- [ ] {POSTERS}\n")
    theirs = edit("posters\n", "posters\n- [ ] Sell tickets\n")
    assert steps(clean(ours, theirs)) == [POSTERS, PARSER, TIDE, "Sell tickets"]


@pytest.mark.parametrize("closed", [f"- [x] {POSTERS}\n", ""])
def test_a_step_moved_under_a_new_heading_stays_closed(closed):
    moved = edit(f"- [ ] {POSTERS}", f"\n### Later\n- [ ] {POSTERS}")
    assert steps(clean(moved, edit(f"- [ ] {POSTERS}\n", closed))) == [PARSER, TIDE]


def test_the_later_instant_brings_its_relay_line_and_goal():
    ours = edit("03-01 10:00 +00:00", "03-02 18:00 +08:00", "summer timetable", "fares")
    theirs = edit("03-01 10:00 +00:00", "03-02 11:00 +00:00", "summer timetable", "maps")
    assert clean(ours, theirs) == theirs


def test_a_step_opened_again_survives_its_retirement():
    base = edit("[ ] Print", "[x] Print")
    assert POSTERS in steps(clean(BASE, edit(f"- [ ] {POSTERS}\n", ""), base))


def test_relays_that_move_on_to_the_next_number_do_not_conflict():
    base = edit(PARSER, "Import the sailings of the year 2020 from paper")
    ours, theirs = (edit("2020", f"202{n}", "10:00", f"1{n}:00", text=base) for n in (1, 2))
    assert len(steps(clean(ours, theirs, base))) == 4


def test_a_typed_fact_booked_on_both_sides_stays_once():
    base = BASE + "\n## New facts\n- The ferry takes nine cars\n"
    ours, theirs = (edit("cars", f"cars (f-{letter * 10})", text=base) for letter in "ab")
    assert clean(ours, theirs, base).count("nine cars") == 1


def test_handoff_lines_never_conflict():
    assert clean(edit("offered", "accepted"), edit("offered", "rejected")).count("h-bbbbbbbbbb") == 1
    gone = edit("## Handoffs\n- h-bbbbbbbbbb (offered): [draw the map](map.md)\n\n", "")
    assert clean(gone, edit("offered", "accepted")) == gone


def test_what_a_person_adds_to_a_handoff_line_stays():
    typed = edit("(map.md)", "(map.md), ask the pilot")
    assert "ask the pilot" in clean(typed, edit("offered", "rejected"))
    assert "ask the pilot" in clean(typed, edit("- h-bbbbbbbbbb (offered): [draw the map](map.md)\n", ""))


def test_questions_from_both_sides_keep_their_own_options():
    ours, theirs = (
        edit("B. No\n", f"B. No\n\n### 2. {title} <!-- q-{letter * 10} -->\n- [ ] A. Yes\n- [ ] B. Never\n")
        for title, letter in (("Dogs?", "c"), ("Bikes?", "d"))
    )
    assert [len(item.children) for item in Document(clean(ours, theirs)).items("decisions")] == [2, 2, 2]


def test_code_added_on_both_sides_is_not_fused():
    merged = clean(BASE + "\n```\none\n```\n", BASE + "\n```\ntwo\n```\n")
    assert merged == BASE + "\n```\none\n```\n\n```\ntwo\n```\n"


def test_both_sides_created_the_file():
    merged = clean("# S\n\n## Next\n- [ ] a\n- [ ] b\n", "# S\n\n## Next\n- [x] a\n- [ ] c\n\n## Pitfalls\n- d\n", "")
    assert merged == "# S\n\n## Next\n- [x] a\n- [ ] b\n- [ ] c\n\n## Pitfalls\n- d\n"


@pytest.mark.parametrize(
    ("old", "ours", "theirs"),
    [("too low", "too high", "too weak"), ("Printed every spring.", "Online.", "By post."), ("summer", "May", "June")],
)
def test_two_edits_of_the_same_text_conflict(old, ours, theirs):
    merged = merge(BASE, edit(old, ours), edit(old, theirs))
    assert merged.conflicts == 1
    assert Document(merged.text).conflict_line
    assert ours in merged.text.split("=======")[0]
    assert theirs in merged.text.split("=======")[1]
    assert merge(BASE, edit(old, ours), edit(old, theirs), prefer_ours=True) == (edit(old, ours), 0)


ACTIONS = st.lists(
    st.tuples(
        st.sampled_from(["add", "first", "tick", "remove"]),
        st.sampled_from(["next", "pitfalls", "progress", "facts", "index"]),
        st.integers(0, 5),
    ),
    max_size=6,
)


def play(actions):
    document = Document(BASE)
    for action, role, number in actions:
        items = document.items(role)
        if action in ("add", "first"):
            if f"{role} {number}" not in document.text:
                document = document.add(role, [f"{role} {number}"], Language.EN, first=action == "first")
        elif items:
            item = items[number % len(items)]
            document = document.tick(item) if action == "tick" else document.remove([item])
    return document.text


def entries(text):
    return {(item.role, item.text): item.done for item in Document(text).outline.items}


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(ACTIONS, ACTIONS)
def test_nothing_added_is_lost_and_nothing_closed_returns(our_actions, their_actions):
    ours, theirs = play(our_actions), play(their_actions)
    old, left, right = entries(BASE), entries(ours), entries(theirs)
    removed = (old.keys() - left.keys()) | (old.keys() - right.keys())
    expected = {key: left.get(key, False) or right.get(key, False) for key in (left | right).keys() - removed}
    # Two items typed over the same one are two edits of it, unless it is a step.
    roles = (
        {role for role, _ in keys} for keys in (old.keys() - left - right.keys(), left.keys() - old, right.keys() - old)
    )
    typed_over = set.intersection(*roles) - {"next"}
    for merged in (merge(BASE, ours, theirs), merge(BASE, theirs, ours)):
        if merged.conflicts and typed_over:
            assert all(text in merged.text for _, text in expected)
        else:
            assert (entries(merged.text), merged.conflicts) == (expected, 0)
    assert merge(BASE, ours, BASE).text == merge(BASE, BASE, ours).text == merge(BASE, ours, ours).text == ours


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["## A", "### B", "- a", "  - b", "1. c", "", "text", "```", "| a |", "---", "X:"])))
def test_any_layout_passes_through_a_merge_unchanged(lines):
    body = "".join(f"{line}\n" for line in lines) + "end\n"
    assert merge(f"# T\n\n{body}", f"# U\n\n{body}", f"# T\n\n{body}\n").text == f"# U\n\n{body}\n"
