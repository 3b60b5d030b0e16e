"""A step that names a probe, at night."""

import sys

import pytest


@pytest.mark.parametrize("made", ["out.csv", "other.py"])
def test_a_tick_in_the_file_counts_only_if_the_steps_probe_passes(shop, made):
    shop.ok("probe", "add", "csv", f'"{sys.executable}" -c "open(\'out.csv\')"', "--when", "open")
    shop.edit("STATUS.md", "Add retries", "Add retries (done when: csv)")
    shop.ok("night", "start", "--rounds", 1)
    shop.ok("night", "next")
    shop.write(made, "A = 1\n")
    shop.edit("STATUS.md", "[ ] Add retries", "[x] Add retries")
    turn, passes = shop.json("night", "next"), made == "out.csv"
    assert (turn["judged"]["outcome"], "[x] Add retries" in shop.read()) == ("kept", passes)
    assert ("Probe csv: fail" in str(turn["report"]["warnings"])) != passes
