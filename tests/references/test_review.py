import random
import subprocess
from unittest import mock

import pytest

from shiftkit.evidence.baselines import remarks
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
    hurried = shop.review(budget=1e-9)
    assert hurried.marks == []
    assert hurried.unknown[0].startswith("2 notes were not checked")
    assert (len(shop.review().marks), shop.review().unknown) == (1, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("PAGE_SIZE is 50", ["`PAGE_SIZE` is 100 in `shop/config.py`"]),
        ("`PAGE_SIZE` in `config.py` is 50", ["`PAGE_SIZE` is 100 in `shop/config.py`"]),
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


def test_a_commit_that_holds_no_word_of_the_notes_costs_no_search(shop):
    shop.type("- PAGE_SIZE is 100", "- [ ] Add shop/tax.py")
    shop.record("MAX_RETRIES is 3")
    shop.change("shop/config.py", "100", "200")
    shop.repo.commit("Change")
    cold, _ = git_calls(shop)
    shop.change("svc/lib.rs", "4096", "512")
    shop.repo.commit("Something else")
    found, words = git_calls(shop)
    assert (found, {"blame", "grep", "log"} & words) == (cold, set())


def test_a_review_of_other_notes_keeps_what_is_known_and_misses_no_change(shop):
    shop.type("- PAGE_SIZE is 100", "- MAX_RETRIES is 3")
    shop.change("shop/config.py", "100", "200")
    cold, _ = git_calls(shop)
    shop.record("BUFFER_LEN is 4096")
    others = [note._replace(file="OTHER.md") for note in shop.recorded]
    review(shop.state(), others)
    assert git_calls(shop) == (cold, set())
    shop.change("web/api.ts", "= 3", "= 4")
    review(shop.state(), others)
    assert len(git_calls(shop)[0].marks) == 2


def test_the_cache_gives_what_a_first_review_does_whatever_happens(shop):
    """Edits, commits, amends and resets in a seeded order."""
    shop.type("- PAGE_SIZE is 100", "- fetchOrders is slow", "- See shop/export.py", "- [ ] Add shop/tax.py")
    shop.record("PAGE_SIZE is 100", "See shop/export.py")
    shop.repo.commit("Go on")
    chance, repo = random.Random(7), shop.repo
    moves = [
        lambda: repo.write("shop/config.py", f"PAGE_SIZE = {chance.choice([100, 200, 300])}\n"),
        lambda: repo.write("web/api.ts", f"export function {chance.choice(['fetchOrders', 'other'])}() {{}}\n"),
        lambda: repo.write(chance.choice(["shop/tax.py", "shop/export.py"]), "x = 1\n"),
        lambda: (repo.path / chance.choice(["shop/tax.py", "shop/export.py"])).unlink(missing_ok=True),
        lambda: repo.commit("Work"),
        lambda: repo.git("commit", "-q", "--amend", "--allow-empty", "-m", f"Again {chance.random()}"),
        lambda: repo.git("reset", "-q", "--hard"),
    ]
    cache, aside = repo.path / ".shiftkit/cache/marks", repo.path / ".shiftkit/aside"
    for _ in range(30):
        chance.choice(moves)()
        warm = [mark.reason_with_commit for mark in shop.review().marks]
        cache.rename(aside)
        assert [mark.reason_with_commit for mark in shop.review().marks] == warm
        aside.replace(cache)
