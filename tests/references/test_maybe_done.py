import pytest

from shiftkit.evidence.likeness import reads_like

SOME_CODE = ("shop/cli.py", "parser", "options")

DONE = [
    ("Add shop/refund.py", ("shop/refund.py", "", "x = 1\n"), "Work", "`shop/refund.py` now exists"),
    ("写一个 apply_coupon 函数", ("shop/x.py", "", "def apply_coupon(): ...\n"), "Work", "`apply_coupon` now exists"),
    ("Add a --verbose flag", ("shop/x.py", "", 'p.add_argument("--verbose")\n'), "Work", "`--verbose` now exists"),
    ("Delete `export.py`", ("shop/export.py", None, ""), "Work", "`export.py` is gone"),
    ("Rename export.py", ("shop/export.py", None, "shop/rows.py"), "Work", "`export.py` is now `rows.py`"),
    ("Raise PAGE_SIZE to 250", ("shop/config.py", "100", "250"), "Work", "`PAGE_SIZE` is now 250"),
]
OPEN = [
    ("Add gift cards", ("shop/x.py", "", "class GiftCard: ...\n"), "Add gift cards"),
    ("实现订单退款", SOME_CODE, "完成订单退款接口"),
    ("Add JSON output to export.py", ("shop/export.py", "One line", "A line"), "Reword a docstring"),
    ("Raise PAGE_SIZE to 250", ("shop/config.py", "100", "120"), "Work"),
    ("Set PAGE_SIZE to 250 (it is 100)", SOME_CODE, "Work"),
    ("Give `Duration` bounds", ("shop/x.py", "", "class Duration: ...\n"), "Work"),
    ("Add completion for `Duration` units", ("shop/x.py", "", "class Duration: ...\n"), "Work"),
    ("Add `Duration` parsing", ("shop/x.py", "", "class Duration: ...\n"), "Work"),
    ("Add refunds to shop/x.py", ("shop/x.py", "", "x = 1\n"), "Work"),
    ("Create shop/x.py and shop/y.py", ("shop/x.py", "", "x = 1\n"), "Work"),
    ("Do not add shop/refund.py yet", ("shop/x.py", "", "x = 1\n"), "Work"),
]


def write_step(shop, text):
    shop.type("## Next", f"- {text}")
    shop.record(text, role="step")


@pytest.mark.parametrize(("text", "change", "subject", "reason"), DONE, ids=[each[0] for each in DONE])
def test_a_step_that_looks_finished_is_marked_until_that_is_reverted(shop, text, change, subject, reason):
    write_step(shop, text)
    assert shop.said() == []
    shop.change(*change)
    shop.repo.commit(subject)
    commit = shop.repo.git("rev-parse", "HEAD")
    assert [(m.grade, m.reason, m.commit) for m in shop.review().marks] == [("maybe_done", reason, commit)] * 2
    shop.repo.git("revert", "--no-edit", "HEAD")
    assert shop.said() == []


@pytest.mark.parametrize(("text", "change", "subject"), OPEN, ids=[f"{each[0]}, {each[2]}" for each in OPEN])
def test_nearby_work_finishes_no_step(shop, text, change, subject):
    write_step(shop, text)
    shop.change(*change)
    shop.repo.commit(subject)
    assert shop.said() == []


@pytest.mark.parametrize(
    ("step", "subject", "is_alike"),
    [
        ("Fix the login redirect", "fix: login redirects home", True),
        ("实现订单退款", "完成订单退款接口", True),
        ("给 OAuth login 加上重试", "Retry the OAuth login", True),
        ("Add gift cards", "Add gift cards", True),
        ("Make fetchOrders retry", "Fix a typo in fetchOrders", False),
        ("给 write_rows 加缓存", "Fix a typo in write_rows", False),
        ("Add tests for the CSV export", "Speed up the CSV export", False),
        ("Add pagination to the orders API", "Fix a typo in the orders API", False),
        ("Add gift cards", "Plan gift cards", False),
        ("Add gift cards", "docs: gift cards", False),
        ("**OpenAI**: generate an API key", "fix: correct the lazy start of the OpenAI client", False),
        ("Configure gift cards in the dashboard", "Fix a readonly array type error in gift cards", False),
        ("Add gift cards", "WIP: gift cards", False),
        ("Remove gift cards", "Add gift cards", False),
    ],
)
def test_which_commits_are_worth_a_question(step, subject, is_alike):
    assert reads_like(subject, step) == is_alike


def test_a_gap_can_be_closed(shop):
    shop.type("There is no `rate_limit` yet.")
    shop.change("shop/x.py", "", "def rate_limit(): ...\n")
    shop.repo.commit("Work")
    assert shop.said() == [("maybe_done", "`rate_limit` now exists")]


def test_a_step_whose_file_is_gone_is_outdated(shop):
    shop.type("- [ ] Speed up export.py")
    shop.change("shop/export.py", None, "")
    assert shop.said() == [("outdated", "`export.py` is gone")]
