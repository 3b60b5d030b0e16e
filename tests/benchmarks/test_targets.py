"""The table of targets, from made-up figures."""

import pytest

from benchmarks import report
from benchmarks.report import LARGE, MEDIUM, SMALL, Briefing, Results, label
from benchmarks.timing import Sample, shown

MEGABYTE = 10**6
OURS = Briefing("ours", 500, ["a", "b"], [])
PEER_BRIEFINGS = [Briefing("whole", 501, ["a", "b"], []), Briefing("partial", 100, ["a"], ["b"])]


def at_the_limits():
    seconds = {report.BASELINE: 1, "resume": 7.51, "slow resume": 99, "save": 12.01}
    for command, small in {"hook": 5, "open": 7.5, "context": 7.5, "capture": 12, "relay": 11}.items():
        for facts, factor in {SMALL: 1, MEDIUM: 1.299, LARGE: 2}.items():
            seconds[label(command, facts)] = small * factor
    seconds |= {report.FRESH_CLONE: 24.35, report.BIG_STATUS: 2, report.BIG_OPEN: 10.5}
    return {name: Sample(value, 150 * MEGABYTE) for name, value in seconds.items()}


def rows_saying(verdict, results):
    lines = report.render(results).split("\n\n")[0].splitlines()[2:]
    cells = [line.strip("| ").split(" | ") for line in lines]
    return [(what, target) for what, _, target, result in cells if result.strip("*") == verdict]


def with_peers(timings, briefing=OURS):
    return Results(timings, ["slow resume", "resume"], ["save"], briefing, PEER_BRIEFINGS)


def test_figures_at_their_limits_meet_every_target():
    assert len(rows_saying("met", with_peers(at_the_limits()))) == 27


@pytest.mark.parametrize(
    ("name", "sample", "target"),
    [
        (label("hook", SMALL), Sample(5.01, 0), "5x the baseline"),
        (label("relay", MEDIUM), Sample(14.4, 0), "1.3x its time at 100"),
        (label("context", LARGE), Sample(15.1, 0), "2x its time at 100"),
        (label("capture", LARGE), Sample(24, 151 * MEGABYTE), "within 150 MB"),
        (report.FRESH_CLONE, Sample(24.4, 0), "2.5x its warm time"),
        (report.BIG_OPEN, Sample(10.6, 0), "its time in a small one + 1.5x `git status`"),
    ],
)
def test_a_figure_just_past_its_limit_misses_that_target_alone(name, sample, target):
    assert rows_saying("missed", with_peers(at_the_limits() | {name: sample})) == [(name, target)]


def test_a_tie_with_the_best_peer_is_a_miss():
    results = with_peers(at_the_limits() | {"resume": Sample(7.5, 0)}, OURS._replace(size=501))
    missed = [what for what, _ in rows_saying("missed", results)]
    assert missed == [label("open", SMALL), label("context", SMALL), "the briefing of a two-day project"]


def test_what_was_not_measured_is_never_met():
    timings = {name: each for name, each in at_the_limits().items() if name == report.BASELINE or " 100 " in name}
    results = Results(timings, [], [], OURS, [])
    assert len(rows_saying("met", results)) == 5
    assert len(rows_saying("not measured", results)) == 22


def test_an_item_counts_as_shown_when_wrapped_but_not_when_cut():
    output = "│ • A page holds   │\n│ `500` rows. Refunds need │"
    assert shown(["A page holds 500 rows", "A page holds 50", "Refunds need an id"], output) == [
        "A page holds 500 rows"
    ]
