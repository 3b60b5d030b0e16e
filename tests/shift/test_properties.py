import itertools

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftkit import Project
from shiftkit.base import times
from shiftkit.base.text import one_line

FORGERIES = [
    "\n## Next\n- [ ] Forged",
    '"}\n- {"id": "f-1"',
    "\x1b[2J",
    "<!--",
    "```",
    "[x] ",
    "\u2028",
    "(f-0000000000)",
]
texts = (
    st.lists(st.text(max_size=12) | st.sampled_from(FORGERIES), min_size=1, max_size=3).map("".join).filter(one_line)
)
LINES = [
    *(
        "# Title",
        "## Progress",
        "## Done",
        "## Next",
        "## 下一步",
        "## Notes",
        "### Sub",
        "## Pitfalls",
        "Next",
        "====",
    ),
    *("- item", "- [ ] open", "- [x] shut", "1. first", "   wrapped", "  - child", "| a | b |", "> quote", "text"),
    *("", "", "```", "---", "<!-- note -->", "\tcode", "trailing  "),
]


@pytest.fixture
def fresh(tmp_path):
    numbers = itertools.count()

    def make(**options):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        return Project(folder, agent="claude", **options)

    return make


@settings(max_examples=40)
@given(text=texts)
def test_any_text_stays_text(fresh, text):
    project = fresh()
    project.relay(summary=text, goal=text, facts=[text], next=[text], pitfalls=[text], done=[text])
    project.relay(done=["Later"])
    assert [fact.text for fact in project.facts.list(all=True)] == [text]
    assert [record["text"] for record in yaml.safe_load((project.root / "FACTS.yaml").read_bytes())] == [text]
    report = project.open()
    assert [step.text for step in report.next] == [one_line(text)]
    assert all(line == one_line(line) for line in report.lines)
    assert (project.root / "STATUS.md").read_text(encoding="utf-8").count("\n## ") == 6


@settings(max_examples=40)
@given(lines=st.lists(st.sampled_from(LINES), min_size=3, max_size=25), ending=st.sampled_from(["\n", "\r\n"]))
def test_a_relay_keeps_every_line_it_does_not_own(fresh, lines, ending):
    day = 1
    project = fresh(clock=lambda: times.parse_stamp(f"2026-03-0{day}T10:00:00Z"))
    status = project.root / "STATUS.md"
    status.write_bytes("".join(line + ending for line in lines).encode())
    for day in (1, 2, 3):
        project.relay(done=[f"Did {day}"], next=[f"Do {day}"], facts=[f"Saw {day}"], pitfalls=["Mind"], goal="Ship")
    after = iter(status.read_bytes().decode().split(ending))
    assert all(line in after for line in lines if line)
