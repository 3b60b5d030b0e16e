"""What the docs, skills and templates say must exist."""

import re
import shlex

import pytest
import skills_ref

from scripts.cli_reference import PAGE, commands, reference
from shiftkit.fronts.cli.app import ALIASES, PLUMBING
from tests.support import CHECKOUT

PAGES = sorted(
    path
    for folder in ("docs", "skills", "templates", "examples")
    for path in (CHECKOUT / folder).rglob("*")
    if path.is_file()
)
PAGES = [path for path in (*PAGES, *CHECKOUT.glob("*.md")) if path.suffix in (".md", ".toml")]
SOURCES = sorted((CHECKOUT / "shiftkit").rglob("*.py"))
COMMANDS = dict(commands())
NAMES = {path[0] for path in COMMANDS}


def name_of(path):
    return str(path.relative_to(CHECKOUT))


def shown_in(path):
    """The command lines in a file: in code spans, with or without `shiftkit`, and at the start of a line of code."""
    text = path.read_text(encoding="utf-8").replace("\\\n", " ")
    spans = re.findall(r"`(shiftkit [^`\n]+|(?:" + "|".join(NAMES) + r")\b[^`\n]* --[^`\n]+)`", text)
    code = "".join(re.findall(r"^ *```(?:sh|console|yaml)\n(.*?)^ *```", text, re.DOTALL | re.MULTILINE))
    lines = re.findall(r"(?:^ *|^\$ |&& |run: )(shiftkit [^\n]+)", code, re.MULTILINE)
    return [line.removeprefix("shiftkit ") for line in spans + lines]


def faults_of(line):
    try:
        words = shlex.split(re.split(r" -- |;|&&| \| | #|<<", line)[0])
    except ValueError:
        words = line.split()
    first = ALIASES.get(words[0], words[0])
    if not re.fullmatch(r"[a-z][a-z-]*", first) or first in PLUMBING["wiring"].split():
        return []
    exact = [command for path, command in COMMANDS.items() if path == (first, *words[1 : len(path)])]
    candidates = exact or [command for path, command in COMMANDS.items() if path[0] == first]
    if not candidates or (not exact and first != "probe" and re.fullmatch(r"[a-z]+", "".join(words[1:2]))):
        return [f"no such command: {line}"]
    known = {flag for each in candidates for option in each.params for flag in (*option.opts, *option.secondary_opts)}
    flags = [found[0] for word in words if (found := re.match(r"--[a-z][a-z-]*", word.lstrip("[")))]
    return [f"no {flag} in: {line}" for flag in flags if flag not in known and flag != "--help"]


def test_the_checker_finds_a_wrong_command_and_flag():
    assert [bool(faults_of(line)) for line in ("fact add X --tag a", "fact ad X", "opn", "open --ful")] == [
        False,
        *[True] * 3,
    ]


def test_every_command_shown_exists_with_those_flags():
    shown = [(name_of(path), line) for path in (*PAGES, *SOURCES) for line in shown_in(path)]
    assert len(shown) > 200
    assert [(name, fault) for name, line in shown for fault in faults_of(line)] == []


def test_the_reference_is_current_and_every_command_has_an_example():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run: python -m scripts.cli_reference"
    assert [path for path, command in COMMANDS.items() if f"shiftkit {path[0]}" not in command.epilog] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    pages = [page for page in PAGES if "templates" not in page.parts]
    for page in pages:
        prose = re.sub(r"```.*?```|`[^`\n]*\]\([^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
        assert [link for link in links if not (page.parent / link).exists()] == [], page
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (CHECKOUT / "docs").glob("*.md") if f"docs/{page.name}" not in readme] == []


def test_the_readme_quotes_the_cut_off_as_the_example_prints_it():
    (quoted,) = re.findall(r"```text\n(.*?)```", (CHECKOUT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    assert quoted in (CHECKOUT / "examples/cut-off.md").read_text(encoding="utf-8")


def test_links_to_a_section_name_one_that_exists():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in PAGES:
        links = re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
        assert [link for link in links if link[1] not in anchors(page.parent / (link[0] or page.name))] == [], page


@pytest.mark.parametrize("skill", sorted((CHECKOUT / "skills").iterdir()), ids=lambda path: path.name)
def test_a_skill_is_valid_and_short(skill):
    assert skills_ref.validate(skill) == []
    assert len((skill / "SKILL.md").read_text(encoding="utf-8")) < 5000


def test_both_languages_have_every_template():
    english, chinese = ({path.name for path in (CHECKOUT / "templates" / name).glob("*.*")} for name in ("en", "zh"))
    assert english == chinese >= {"STATUS.md", "FACTS.yaml", "probe.py", "package.md", "AGENTS.md"}
