"""Commands read a state, plan changes, and commit once."""

import pytest

from shiftkit import Project


@pytest.fixture
def figures(project):
    project.write("count.json", '{"n": 7}')
    project.write("README.md", "We have 5<!-- source: count.json#n --> tests\n")
    project.write("NOTES.md", "Plain\n")
    project.write("shiftkit.toml", '[figures]\nfiles = ["README.md", "NOTES.md"]\n')
    project.commit()
    return project


@pytest.mark.parametrize("probe", ["", '[probes.tests]\nrun = "true"\n'], ids=["no probe", "a probe"])
def test_a_refused_relay_writes_nothing(figures, probe):
    figures.append("shiftkit.toml", probe)
    figures.write("NOTES.md", b"caf\xe9\n")
    before = figures.files()
    assert figures.run("relay", "--done", "More").code == 2
    assert figures.files() == before


def test_a_refreshed_figure_is_part_of_its_relay(figures):
    assert "+We have 7" in figures.ok("relay", "--dry-run")
    assert "5" in figures.read("README.md")
    first = figures.json("relay", "--done", "More")["id"]
    assert figures.read("README.md").startswith("We have 7")
    assert figures.json("open")["drift"]["state"] == "none"
    assert figures.json("relay", "--done", "More")["id"] == first


def test_a_state_does_not_change(project):
    project.ok("capture", "--next", "One")
    state = Project(project.path)._state()
    seen = state.status.text, len(state.trail.recent())
    project.ok("capture", "--next", "Two")
    assert (state.status.text, len(state.trail.recent())) == seen
    assert "Two" in state.reread().status.text
    with pytest.raises(AttributeError):
        state.status = None
