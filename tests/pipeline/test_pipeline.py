"""Progress is what is in the folder."""

import os
import shutil

import pytest

from tests.support import Repo

SETTINGS = """
[pipeline]
units = "第*集"
[[pipeline.stages]]
name = "分镜"
needs = ["2_剧本.md"]
makes = ["3_分镜.md"]
review = true
[[pipeline.stages]]
name = "镜头"
needs = ["3_分镜.md"]
makes = ["镜头/*.mp4"]
"""


@pytest.fixture
def series(tmp_path):
    series = Repo(tmp_path / "series")
    series.write("shiftkit.toml", SETTINGS)
    series.write("report.md", "结论：通过\n")
    for unit in ("第1集", "第2集"):
        series.write(f"{unit}/2_剧本.md", "剧本\n")
    return series


def states(series, unit="第1集"):
    return [(stage["state"], stage["missing"]) for stage in series.json("pipeline", unit)["units"][0]["stages"]]


def review(series, name, product, *more):
    series.ok("review", "request", name, "--product", product, *more)
    series.ok("review", "record", name, "--report", "report.md", "--reviewer", "codex")


def later(series, name):
    moment = (series.path / name).stat().st_mtime + 60
    os.utime(series.path / name, (moment, moment))


def test_a_unit_goes_through_every_state(series):
    assert states(series) == [("ready", []), ("blocked", ["3_分镜.md"])]
    series.write("第1集/3_分镜.md", "分镜\n")
    assert states(series) == [("review", ["第1集/分镜"]), ("blocked", ["第1集/分镜"])]
    review(series, "any name", "第1集/3_分镜.md")
    assert states(series) == [("done", []), ("ready", [])]
    series.write("第1集/镜头/1.mp4", "")
    assert states(series)[1] == ("ready", [])
    series.write("第1集/镜头/1.mp4", "video")
    assert states(series) == [("done", []), ("done", [])]
    series.write("第1集/2_剧本.md", "改过\n")
    assert [state for state, _ in states(series)] == ["stale", "done"]
    assert "2_剧本.md changed" in series.ok("pipeline")


def test_a_stage_that_cannot_start_says_what_it_waits_for(series):
    assert series.run("pipeline", "第1集", "分镜").code == 0
    assert series.run("pipeline", "第1集", "镜头")[:2] == (1, "第1集 镜头 cannot start: 3_分镜.md is missing.\n")
    series.write("第1集/3_分镜.md", "分镜\n")
    shut = series.run("pipeline", "第1集/", "镜头")
    assert (shut.code, "shiftkit review request 第1集/分镜 --product 第1集/3_分镜.md" in shut.out) == (1, True)
    assert series.run("pipeline", "第*集", "分*").code == 0
    assert series.json("pipeline", "第9集", "分镜")["error"]["code"] == "unknown_name"


def test_one_review_name_serves_each_unit_in_turn_and_a_basis_is_not_reviewed(series):
    for unit in ("第1集", "第2集"):
        series.write(f"{unit}/3_分镜.md", f"{unit}\n")
    review(series, "分镜", "第1集/3_分镜.md", "--basis", "第2集/3_分镜.md")
    assert (states(series)[0][0], states(series, "第2集")[0][0]) == ("done", "review")
    review(series, "分镜", "第2集/3_分镜.md")
    assert (states(series)[0][0], states(series, "第2集")[0][0]) == ("done", "done")
    series.write("第1集/3_分镜.md", "改过\n")
    assert states(series)[0][0] == "review"


def test_the_owners_approval_finishes_a_stage(series):
    series.write("第1集/3_分镜.md", "分镜\n")
    series.ok("review", "approve", "定稿", "--product", "第1集", "--quote", "就用这版")
    assert states(series)[0][0] == "done"


def test_units_come_in_counting_order_each_with_its_own_spending(series):
    for unit in ("第10集", "第十一集", "第九集"):
        series.write(f"{unit}/2_剧本.md", "剧本\n")
    series.ok("spend", "authorize", "--limit", "20", "--unit", "积分", "--quote", "可以")
    series.ok("spend", "run", "第1集/配乐 1", "--cost", "2.5", "--", "true")
    series.ok("spend", "reserve", "第1集/配乐 2", "--cost", "1")
    series.ok("spend", "reserve", "第10集/配乐 1", "--cost", "4")
    assert [(unit["name"], unit["spending"]) for unit in series.json("pipeline")["units"]] == [
        ("第1集", {"积分": "3.5"}),
        ("第2集", {}),
        ("第九集", {}),
        ("第10集", {"积分": "4"}),
        ("第十一集", {}),
    ]
    first = series.json("pipeline", "第1集")
    assert (first["units"][0]["spent"], first["units"][0]["held"]) == ({"积分": "2.5"}, {"积分": "1"})
    assert first["lines"][0].endswith("| spent 2.5 积分 | held 1 积分")


def test_a_number_that_is_spelt_digit_by_digit_counts_too(series):
    later = ["第二十集", "第一零一集", "第二零二五集", "第二零二六集"]
    for unit in later:
        series.write(f"{unit}/2_剧本.md", "剧本\n")
    assert [unit["name"] for unit in series.json("pipeline")["units"]] == ["第1集", "第2集", *later]


def test_open_has_a_line_for_it_and_offers_the_first_ready_stage(series):
    lines = series.json("open")["lines"]
    assert "Pipeline: 2 ready, 2 blocked (`shiftkit pipeline`)" in lines
    assert lines[-1] == "Next: 第1集 分镜, which makes 3_分镜.md"
    series.ok("capture", "--next", "Call the studio")
    assert series.json("open")["lines"][-1] == "Next: Call the studio"


def test_the_times_of_a_checkout_make_nothing_stale(series):
    series.write("第1集/3_分镜.md", "分镜\n")
    series.git("init", "-q")
    series.commit()
    later(series, "第1集/2_剧本.md")
    assert states(series)[0][0] == "review"
    series.write("第1集/2_剧本.md", "改过\n")
    series.commit()
    later(series, "第1集/2_剧本.md")
    assert states(series)[0][0] == "stale"


@pytest.mark.parametrize(
    ("old", "new"), [("review =", "reveiw ="), ('"镜头"', '"分镜"'), ('makes = ["3_分镜.md"]', "")]
)
def test_a_mistake_in_the_stages_is_refused_by_the_command_and_by_check(series, old, new):
    series.edit("shiftkit.toml", old, new)
    assert (series.json("pipeline")["error"]["code"], series.run("check").code) == ("settings", 1)


def test_a_unit_may_be_named_as_a_shell_completes_it(series):
    for typed in ("./第1集/", ".\\第1集\\"):
        assert [unit["name"] for unit in series.json("pipeline", typed)["units"]] == ["第1集"]


CHAIN = """
[pipeline]
units = "ep*"
[[pipeline.stages]]
name = "board"
needs = ["script.md"]
makes = ["board.md"]
[[pipeline.stages]]
name = "shots"
needs = ["board.md"]
makes = ["shots"]
[[pipeline.stages]]
name = "cut"
needs = ["shots"]
makes = ["cut.mp4"]
"""


@pytest.fixture
def film(tmp_path):
    film = Repo(tmp_path / "film")
    film.write("shiftkit.toml", CHAIN)
    for name in ("script.md", "board.md", "shots/1.mp4"):
        film.write(f"ep1/{name}", f"{name}\n")
    film.git("init", "-q")
    film.ok("spend", "authorize", "--limit", "20", "--unit", "USD", "--quote", "Go")
    return film


def chain(film):
    return [state for state, _ in states(film, "ep1")]


def replace(film, name):
    film.write(name, "another draft\n")
    os.utime(film.path / name, (0, 0))


def test_a_replaced_input_stops_all_that_follows_also_in_a_clone(film, tmp_path):
    replace(film, "ep1/script.md")
    film.commit()
    film.git("clone", "-q", ".", str(tmp_path / "clone"))
    for repo in (film, Repo(tmp_path / "clone")):
        assert chain(repo) == ["stale", "done", "blocked"]
    refused = film.run("pipeline", "ep1", "cut")
    assert (refused.code, "ep1/board is stale (ep1/script.md changed)" in refused.out) == (1, True)
    assert film.json("spend", "reserve", "ep1/cut", "--cost", "1")["error"]["code"] == "gate"


def test_the_same_words_saved_again_make_nothing_stale(film):
    (film.path / "ep1/script.md").write_bytes(b"script.md\r\n")
    later(film, "ep1/script.md")
    assert chain(film) == ["done", "done", "ready"]


def test_a_stale_stage_is_redone_or_confirmed(film):
    replace(film, "ep1/script.md")
    film.ok("capture", "--next", "Look at the new script")
    assert chain(film)[0] == "stale"
    film.write("ep1/board.md", "new boards\n")
    assert chain(film) == ["done", "stale", "blocked"]
    assert [film.run("pipeline", "ep1", *stage, "--confirm").code for stage in ([], ["board"], ["shots"])] == [2, 2, 0]
    assert chain(film) == ["done", "done", "ready"]


@pytest.mark.parametrize("count", [2, 60])
def test_an_input_that_goes_from_a_folder_counts_but_a_folder_that_this_tree_lacks_does_not(film, count):
    for number in range(count):
        film.write(f"ep1/shots/{number}.png", "frame")
    film.write("ep1/cut.mp4", "cut")
    film.ok("capture", "--next", "Show the cut")
    (film.path / "ep1/shots/0.png").unlink()
    assert chain(film)[2] == "stale"
    shutil.rmtree(film.path / "ep1/shots")
    assert chain(film) == ["done", "ready", "done"]


def test_litter_is_no_output_and_a_loop_of_links_ends(film):
    film.edit("shiftkit.toml", "ep*", "**/ep*")
    (film.path / "ep1/shots/1.mp4").rename(film.path / "ep1/shots/Thumbs.db")
    for name in ("up", "back"):
        (film.path / "ep1/shots" / name).symlink_to("../..")
    assert [unit["name"] for unit in film.json("pipeline")["units"]] == ["ep1"]
    assert chain(film) == ["done", "ready", "blocked"]


def test_a_stage_that_is_handed_off_is_only_its_receivers(film):
    name = film.json("offer", "--to", "codex", "--summary", "Cut", "--output", "ep1/cut.mp4", "--acceptance", "ok")[
        "id"
    ]
    assert "ep1 cut, which makes" not in film.ok("open")
    film.ok("accept", name, agent="codex")
    assert film.run("pipeline", "ep1", "cut")[:2] == (1, f"ep1 cut is handed off: codex {name}\n")
    assert film.run("pipeline", "ep1", "cut", agent="codex").code == 0
    film.ok("cancel", name)
    assert "ep1 cut, which makes" in film.ok("open")


def test_paying_for_a_stage_checks_its_gate(film):
    film.edit("shiftkit.toml", 'makes = ["board.md"]', 'makes = ["board.md"]\nreview = true')
    for item in ("ep1/shots", "EP1 shot-3", "ep1/shot3"):
        assert film.json("spend", "reserve", item, "--cost", "1")["error"]["code"] == "gate"
    assert "no gate was checked" in film.ok("spend", "run", "ep1/poster", "--cost", "1", "--", "true")
    assert "gate" not in film.ok("spend", "reserve", "ep10/shots", "--cost", "1")
    film.write("report.md", "Verdict: PASS\n")
    review(film, "any", "ep1/board.md")
    film.ok("spend", "reserve", "ep1/shot-3", "--cost", "1")
