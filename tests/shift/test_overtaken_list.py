import pytest

from tests.support import offered

PLANS = {
    "en": ("Create the database schema", "Created the database schema (v1)", "Seed the catalogue"),
    "no-break": ("Create the database schema", "Created\u00a0the database schema", "Seed the catalogue"),
    "zh": ("搭建订单数据库", "搭建订单数据库表", "导入商品目录"),
    "ru": ("Настроить сборку проекта", "Настройка сборки проекта", "Добавить каталог"),
}


def write_plan(repo, name, first, ticked, second):
    gap = "\u00a0" if "\u00a0" in ticked else " "
    repo.write(name, f"# Shop\n\n## Done\n-{gap}[x] {ticked}\n\n## Next steps\n1. {first}\n2. {second}\n")
    repo.commit()


@pytest.mark.parametrize("name", ["STATUS.md", "memory-bank/activeContext.md"])
@pytest.mark.parametrize("language", PLANS)
def test_a_plain_list_whose_first_step_is_ticked_elsewhere_is_shown_and_not_offered(repo, name, language):
    first, _, second = PLANS[language]
    write_plan(repo, name, *PLANS[language])
    report = repo.json("open", "--full", env={"SHIFTKIT_LANG": "en"})
    assert report["next"] == []
    assert f"line 4 ticks off the first step in {name}:7-8" in report["lines"][-1]
    assert f"1. {first}\n2. {second}" in report["briefing"].partition("you decide")[2]


@pytest.mark.parametrize(("option", "left"), [("--close", [1]), ("--keep", [0, 1]), ("--take", [0])])
def test_the_agents_verdict_puts_the_list_back_on_offer(repo, option, left):
    write_plan(repo, "STATUS.md", *PLANS["en"])
    repo.ok("capture", option, "Create the database")
    assert offered(repo) == [PLANS["en"][::2][at] for at in left]


@pytest.mark.parametrize(
    ("first", "ticked"),
    [
        ("[ ] Create the database schema", "Create the database schema"),
        ("Verify the macOS overlay window", "Verify the Windows overlay window"),
        ("Import batch 4 of orders", "Import batch 3 of orders"),
        ("Write tests", "Write tests for the cart"),
    ],
)
def test_an_empty_box_and_like_words_leave_a_step_on_offer(repo, first, ticked):
    write_plan(repo, "STATUS.md", first, ticked, "Seed the catalogue")
    assert offered(repo)[0] == first.removeprefix("[ ] ")
