from datetime import UTC, datetime

import pytest

from shiftkit.evidence.drift.figures import STALE, refresh_figures
from shiftkit.workspace.commit import write
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.state import Caller, State


def test_relay_refreshes_what_check_finds_stale(project):
    project.write("bench.json", '{"runs": [{"p50": 12.5}], "rows": 25000}')
    project.write("limits.yaml", "api:\n  page: 200\n")
    project.write("README.md", "Takes **9** ms<!-- source: bench.json#runs.0.p50 -->.\r\n`1<!-- source: a#b -->`\r\n")
    project.write("shiftkit.toml", '[figures]\nfiles = ["README.md"]\n[probes.tests]\nrun = "echo 41 passed in 3s"\n')
    tied = "v2: {}<!-- source: bench.json#rows --> rows, {}<!-- source: limits.yaml#api.page -->"
    tied += ", {}<!-- source: probe:tests#passed -->"
    project.append("STATUS.md", "\n## Figures\n" + tied.format("1,000", 200, 40) + "\n")
    found = project.run("check")
    assert (found.code, [line.split(":")[0] for line in found.lines[:-1]]) == (
        1,
        ["README.md", "STATUS.md", "STATUS.md"],
    )
    project.ok("relay")
    assert tied.format("25,000", 200, 41) in project.read()
    assert project.read("README.md").startswith("Takes **12.5** ms<!-- source: bench.json#runs.0.p50 -->.\r\n")
    assert (project.run("check").code, project.json("open")["drift"]["files"]) == (0, [])


def test_a_source_that_cannot_be_read_is_named_and_the_figure_kept(project, tmp_path):
    (tmp_path / "outside.json").write_text('{"n": 7}')
    project.append("STATUS.md", "\n1<!-- source: gone.json#n -->\n\n2<!-- source: ../outside.json#n -->\n")
    problems = project.run("check").out
    assert ("gone.json does not exist" in problems, "outside the project" in problems) == (True, True)
    assert "not checked" in project.ok("relay")
    assert "\n2<!--" in project.read()


def test_a_long_measurement_is_rounded_as_the_figure_is(project):
    project.write("c.json", '{"cover": 87.456789, "rate": 0.95}')
    project.append("STATUS.md", "\n80.0%<!-- source: c.json#cover --> at 0.9<!-- source: c.json#rate -->\n")
    project.ok("relay")
    assert ("87.5%<!--" in project.read(), "at 0.95<!--" in project.read(), project.run("check").code) == (
        True,
        True,
        0,
    )


@pytest.mark.parametrize("kind", ["committed", "edited", "untracked", "ignored", "linked", "crlf"])
def test_the_contents_of_a_plan_are_those_that_its_commit_leaves(project, kind):
    text = "Takes 9<!-- source: bench.json#ms --> ms.\n"
    project.write("bench.json", '{"ms": 12}')
    project.write("shiftkit.toml", '[figures]\nfiles = ["README.md"]\n')
    project.write(".gitignore", "README.md\n" if kind == "ignored" else "")
    project.append(".gitattributes", "README.md text eol=crlf\n" if kind == "crlf" else "")
    if kind == "linked":
        project.write("docs/home.md", text)
        (project.path / "README.md").symlink_to("docs/home.md")
    elif kind != "untracked":
        project.write("README.md", text.replace("\n", "\r\n") if kind == "crlf" else text)
    project.commit()
    if kind in ("edited", "untracked"):
        project.append("README.md", text)
    state = State(project.path, Caller(project.path, lambda: datetime.now(UTC), lambda _: []))
    with write(state) as changes:
        assert {finding.code for finding in refresh_figures(changes)} == {STALE}
        planned = Contents(changes.state).uncommitted
        assert "Takes 9" in project.read("README.md")
    assert "Takes 9" not in project.read("README.md")
    assert planned == Contents(state.reread()).uncommitted
    assert list(planned) == {"ignored": [], "linked": ["docs/home.md"]}.get(kind, ["README.md"])
