import pytest

SOME_CODE = ("shop/cli.py", "parser", "options")

DONE = [
    ("Add shop/refund.py", ("shop/refund.py", "", "x = 1\n"), "Work", "`shop/refund.py` now exists"),
    ("写一个 apply_coupon 函数", ("shop/x.py", "", "def apply_coupon(): ...\n"), "Work", "`apply_coupon` now exists"),
    ("Add a --verbose flag", ("shop/x.py", "", 'p.add_argument("--verbose")\n'), "Work", "`--verbose` now exists"),
    ("Delete `export.py`", ("shop/export.py", None, ""), "Work", "`export.py` is gone"),
    ("Rename export.py", ("shop/export.py", None, "shop/rows.py"), "Work", "`export.py` is now `rows.py`"),
    ("Raise PAGE_SIZE to 250", ("shop/config.py", "100", "250"), "Work", "`PAGE_SIZE` is now 250"),
    ("Add gift cards", ("shop/x.py", "", "class GiftCard: ...\n"), "Work", "`GiftCard` now exists"),
    (
        "Fix the login redirect",
        SOME_CODE,
        "fix: login redirects home",
        'a later commit says "fix: login redirects home"',
    ),
    ("实现订单退款", SOME_CODE, "完成订单退款接口", 'a later commit says "完成订单退款接口"'),
]
OPEN = [
    ("Make fetchOrders retry", SOME_CODE, "Fix a typo in fetchOrders"),
    ("给 write_rows 加缓存", SOME_CODE, "Fix a typo in write_rows"),
    ("Add tests for the CSV export", SOME_CODE, "Speed up the CSV export"),
    ("Add pagination to the orders API", SOME_CODE, "Fix a typo in the orders API"),
    ("Add gift cards", ("docs/plan.md", "", "Gift cards\n"), "Plan gift cards"),
    ("**OpenAI**: generate an API key", SOME_CODE, "fix: correct the lazy start of the OpenAI client"),
    ("Configure gift cards in the dashboard", SOME_CODE, "Fix a readonly array type error in gift cards"),
    ("Add gift cards", SOME_CODE, "WIP: gift cards"),
    ("Remove gift cards", SOME_CODE, "Add gift cards"),
    ("Add JSON output to export.py", ("shop/export.py", "One line", "A line"), "Reword a docstring"),
    ("Raise PAGE_SIZE to 250", ("shop/config.py", "100", "120"), "Work"),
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


def test_committing_what_the_writer_saw_finishes_nothing(shop):
    shop.change("shop/gift_cards.py", "", "x = 1\n")
    shop.record("Finish gift cards", role="step")
    shop.repo.commit("Gift cards")
    assert shop.said() == []


def test_a_gap_can_be_closed(shop):
    shop.type("There is no rate limiting yet.")
    shop.change(*SOME_CODE)
    shop.repo.commit("Add rate limiting")
    assert shop.said() == [("maybe_done", 'a later commit says "Add rate limiting"')]


def test_a_step_whose_file_is_gone_is_outdated(shop):
    shop.type("- [ ] Speed up export.py")
    shop.change("shop/export.py", None, "")
    assert shop.said() == [("outdated", "`export.py` is gone")]
