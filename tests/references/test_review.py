import subprocess
from unittest import mock

import pytest

from shiftkit.evidence.baselines import remarks
from shiftkit.evidence.events import outdated_by, steps_like
from shiftkit.evidence.notes import notes_in, notes_of
from shiftkit.evidence.review import review
from shiftkit.status.document import Document

NOTES = """# Shop

A paragraph
of two lines.

## Next steps

1. Backend
   - Add refunds
2. ~~Add carts~~
- [x] Add orders

### Fix the totals

## Known issues

- Refunds are lost

| part | state |
| --- | --- |
| search | ❌ |

## Changelog

- `old_name` is faster

## Running

```sh
make seed
```

```python
made_up()
```
"""


def test_any_markdown_is_split_into_notes_with_their_first_lines_and_roles():
    roles = {note.line: note.role for note in notes_of("NOTES.md", Document(NOTES).outline)}
    assert [line for line, role in roles.items() if role == "step"] == [8, 9, 13]
    assert [line for line, role in roles.items() if role == "history"] == [10, 11, 23, 25]
    assert (roles[3], roles[17], roles[21], roles[30]) == ("note", "gap", "gap", "note")
    assert not {4, 20, 34} & roles.keys()
    assert {note.role for note in notes_of("CHANGELOG.md", Document("- `a_b` is new\n").outline)} == {"history"}


def git_calls(shop):
    """The git commands of a review, besides the `status` that every command needs."""
    state = shop.state()
    assert state.tree
    with mock.patch("subprocess.Popen", wraps=subprocess.Popen) as started:
        found = review(state, notes_in(state, "NOTES.md", shop.repo.read("NOTES.md")), budget=60)
    return found, {word for call in started.call_args_list for word in call.args[0]}


def test_only_what_changed_is_searched_again(shop):
    shop.type("- PAGE_SIZE is 100", "- fetchOrders is slow")
    shop.change("shop/config.py", "100", "200")
    shop.repo.commit("Change")
    cold, words = git_calls(shop)
    assert {"blame", "grep"} <= words
    assert git_calls(shop) == (cold, set())
    shop.change("svc/lib.rs", "4096", "512")
    found, words = git_calls(shop)
    assert found == cold
    assert not {"blame", "grep", "log"} & words
    shop.change("web/api.ts", "fetchOrders(id: string)", "other()")
    assert len(git_calls(shop)[0].marks) == 2


def test_what_the_time_did_not_reach_is_said_and_checked_later(shop):
    shop.type("- PAGE_SIZE is 100", "- fetchOrders is slow", "- Be kind")
    shop.change("shop/config.py", "100", "200")
    hurried = shop.review(budget=0)
    assert hurried.marks == []
    assert hurried.unknown[0].startswith("2 notes were not checked")
    assert (len(shop.review().marks), shop.review().unknown) == (1, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("PAGE_SIZE is 50", ["`PAGE_SIZE` is 100 in `shop/config.py`"]),
        ("PAGE_SIZE 是 50", ["`PAGE_SIZE` is 100 in `shop/config.py`"]),
        ("Raised PAGE_SIZE from 50 to 200", ["`PAGE_SIZE` is 100 in `shop/config.py`"]),
        ("Rows are written in shop/rows.py", ["there is no file `shop/rows.py`"]),
        ("Moved the writer to shop/rows.py", ["there is no file `shop/rows.py`"]),
        ("PAGE_SIZE is 100 and TIMEOUT_MS is 30 seconds, see config.py", []),
        ("Raised PAGE_SIZE from 50 to 100", []),
        ("Removed shop/rows.py", []),
        ("Renamed rows.py to export.py", []),
        ("We use Next.js and node.js, e.g. for low/medium/high", []),
        ("fetchOrders is 3 times faster", []),
    ],
)
def test_the_writer_is_told_what_the_code_has(shop, text, said):
    assert remarks(shop.state(), [text]) == [said]


def test_an_edit_and_a_commit_each_name_their_own_notes(shop):
    shop.type("PAGE_SIZE is 100", "", "MAX_RETRIES is 3", "", "- [ ] Add shop/tax.py", "- [ ] Add shop/fees.py")
    for name in ("tax", "fees"):
        shop.change(f"shop/{name}.py", "", "x = 1\n")
        shop.repo.commit("Work")
    shop.change("shop/config.py", "100", "200")
    shop.change("web/api.ts", "= 3", "= 4")
    state = shop.state()
    notes = notes_in(state, "NOTES.md", shop.repo.read("NOTES.md"))
    assert [mark.note.line for mark in outdated_by(state, notes, ["web/api.ts"], budget=60)] == [3]
    assert [mark.note.line for mark in steps_like(state, notes, budget=60)] == [6]
