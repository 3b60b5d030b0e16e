"""`check` as a linter: what it reads, what it mends, and how it reports to CI."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from shiftkit import Project
from shiftkit.shift.checks import survey
from tests.support import CHECKOUT, Repo

CLAIM = "- PAGE_SIZE is 500.\n"
LOADED = [
    ".claude/CLAUDE.md",
    ".claude/rules/api/paging.md",
    ".cursor/rules/paging.mdc",
    ".github/copilot-instructions.md",
    ".github/instructions/api.instructions.md",
    "AGENTS.md",
    "GEMINI.md",
    "packages/api/AGENTS.md",
    "packages/web/CLAUDE.md",
]


def outdate(repo, notes):
    """Commit these files, and then a smaller page and a renamed module."""
    for name, text in {"api.py": "PAGE_SIZE = 500\n", "src/old.py": "def export(): ...\n", **notes}.items():
        repo.write(name, text)
    repo.commit()
    repo.write("api.py", "PAGE_SIZE = 200\n")
    repo.git("mv", "src/old.py", "src/new.py")
    repo.commit()
    return repo


def marked(repo, *args):
    return [each["file"] for each in repo.json("check", *args)["stale"]]


def test_it_reads_what_agents_load_and_open_does_not_search(repo):
    others = {"README.md": CLAIM, ".gitignore": "vendor/\n", "vendor/AGENTS.md": CLAIM}
    outdate(repo, dict.fromkeys(LOADED, CLAIM) | others)
    result = repo.json("check")
    assert [each["file"] for each in result["stale"]] == sorted(result["files"]) == LOADED
    assert (
        result["notes"] == 9
        and "Read 9 notes in 9 files (AGENTS.md, .claude/CLAUDE.md +7): 9 outdated." in result["lines"]
    )
    assert [each["file"] for each in repo.json("open")["stale"]] == ["AGENTS.md"]


def test_imports_are_followed_from_their_own_folder_but_not_in_code(repo):
    top = "See @docs/a.md, not `@docs/b.md` or me@docs/b.md.\n\n```\n@docs/b.md\n```\n\n@package.json\n"
    chain = {"docs/a.md": "@c.md\n", "docs/c.md": f"{CLAIM}- @../CLAUDE.md\n", "docs/b.md": CLAIM, "package.json": "{}"}
    assert outdate(repo, {"CLAUDE.md": top, **chain}).json("check")["files"] == ["CLAUDE.md", "docs/a.md", "docs/c.md"]
    assert marked(repo) == ["docs/c.md"]


def test_a_link_is_checked_once_under_its_target(repo):
    (repo.path / "AGENTS.md").symlink_to("docs/rules.md")
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert marked(outdate(repo, {"docs/rules.md": f"# Rules\n\n{CLAIM}"})) == ["docs/rules.md"]


def test_a_clone_reaches_no_ignored_or_outside_file(repo, wary):
    outside = repo.path.parent / "outside.md"
    outside.write_text(CLAIM)
    (repo.path / "GEMINI.md").symlink_to("own.md")
    (repo.path / "up").symlink_to("..")
    outdate(repo, {"CLAUDE.md": "@own.md @../outside.md @up/outside.md\n", ".gitignore": "own.md\n", "own.md": CLAIM})
    result = repo.json("check", "--fix")
    assert (result["files"], len(result["warnings"])) == (["CLAUDE.md"], 4)
    assert "No problems" not in "".join(result["lines"])
    assert repo.run("check", "--fix", "up/outside.md").code == 2
    assert repo.read("own.md") == outside.read_text() == CLAIM


@pytest.mark.parametrize(
    ("setting", "files"),
    [
        (["docs/*.md"], ["docs/a.md"]),
        (["docs/**/*.md", "AGENTS.md", "!docs/a.md"], ["AGENTS.md", "docs/deep/b.md"]),
        (["!tests/**"], ["AGENTS.md"]),
        ([], []),
    ],
)
def test_the_setting_takes_globs(repo, setting, files):
    notes = dict.fromkeys(["AGENTS.md", "docs/a.md", "docs/deep/b.md", "tests/data/AGENTS.md"], CLAIM)
    assert marked(outdate(repo, {**notes, "shiftkit.toml": f"[check]\nnotes = {json.dumps(setting)}\n"})) == files


def test_what_was_not_read_is_never_called_fine(repo):
    assert repo.ok("check") == "No notes were read. Name a Markdown file: `shiftkit check FILE`\n"
    outdate(repo, {"AGENTS.md": "- Use tabs.\n", "web/AGENTS.md": "- Use spaces.\n"})
    assert repo.ok("check") == "Read 2 notes in AGENTS.md, web/AGENTS.md. No problems found.\n"
    repo.git("sparse-checkout", "set", "src")
    assert repo.run("check").lines == [
        "warning: web/AGENTS.md was not checked: this sparse checkout leaves it out",
        "Read 1 note in AGENTS.md.",
    ]
    repo.write("shiftkit.toml", '[check]\nnotes = ["dcos/*.md"]\n')
    assert "lists dcos/*.md, which matches no file" in repo.ok("check")


def test_each_file_is_checked_against_its_own_repository(repo):
    other = outdate(Repo.create(repo.path.parent / "other"), {"docs/AGENTS.md": CLAIM})
    outdate(repo, {"AGENTS.md": CLAIM})
    above = Repo(repo.path.parent)
    assert marked(above, "shop/AGENTS.md", "other/docs/AGENTS.md") == ["shop/AGENTS.md", "other/docs/AGENTS.md"]
    assert above.run("check", "--strict", "shop/AGENTS.md").code == 1
    assert not (above.path / ".shiftkit").exists()
    repo.ok("check", "--fix", "../other/docs/AGENTS.md")
    assert (other.read("docs/AGENTS.md"), repo.read("AGENTS.md")) == ("- PAGE_SIZE is 200.\n", CLAIM)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_fix_changes_no_other_byte(repo, encoding, newline):
    text = "# 说明  \n\n* PAGE_SIZE is {0}, of 1500 rows.\t\n\nSee [src/{1}.py](./src/{1}.py) and lib/src/old.py"
    before, after = (
        text.format(*words).replace("\n", newline).encode(encoding) for words in [(500, "old"), (200, "new")]
    )
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    file = repo.path / "AGENTS.md"
    file.write_bytes(before)
    file.chmod(0o750)
    outdate(repo, {})
    result = repo.json("check", "--fix", "--strict")
    assert (result["ok"], [each["line"] for each in result["fixed"]], result["stale"]) == (True, [3, 5], [])
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (after, 0o750)
    assert repo.git("status", "--porcelain").split() == ["M", "AGENTS.md"]


@pytest.mark.parametrize(
    "note", ["- PAGE_SIZE is 500, and errors give status 500.\n", "- `src/old.py` is called by `src/gone.py`.\n"]
)
def test_fix_leaves_a_note_that_it_cannot_mend_whole(repo, note):
    outdate(repo, {"AGENTS.md": note, "src/gone.py": "import sys\n"}).git("rm", "-q", "src/gone.py")
    result = repo.run("check", "--fix", "--strict")
    assert (result.code, repo.read("AGENTS.md"), "AGENTS.md:1: warning: outdated" in result.out) == (1, note, True)


def test_fix_keeps_a_link_relative_and_does_not_chain_values(repo):
    notes = "- See [the export](../src/old.py).\n- PAGE_SIZE is 500 and LIMIT is 200.\n"
    outdate(repo, {"web/AGENTS.md": notes, "b.py": "LIMIT = 200\n"}).write("b.py", "LIMIT = 9\n")
    assert marked(repo, "--fix") == ["web/AGENTS.md"]
    assert repo.read("web/AGENTS.md") == notes.replace("old.py", "new.py")


def test_fix_corrects_a_fact_and_edits_a_pitfall(project):
    project.write("api.py", "PAGE_SIZE = 500\n")
    project.write("src/old.py", "def export(): ...\n")
    project.ok("fact", "add", "PAGE_SIZE is 500", "--assumption", "--tag", "api")
    project.ok("relay", "--pitfall", "src/old.py is generated")
    assert len(outdate(project, {}).json("check", "--fix")["fixed"]) == 2
    old, new = Project(project.path).facts.list(all=True)
    assert (old.state, new.text, new.assumption, new.tags) == ("corrected", "PAGE_SIZE is 200", True, ("api",))
    assert "src/new.py is generated" in project.read() and "500" not in project.read()
    assert project.ok("check").endswith("No problems found.\n")


def test_fix_edits_a_note_on_the_page_of_its_branch(project):
    project.write("shiftkit.toml", '[relay]\non_branch = "package"\n')
    project.write("api.py", "PAGE_SIZE = 500\n")
    project.commit()
    project.git("switch", "-qc", "topic")
    project.ok("relay", "--pitfall", "PAGE_SIZE is 500")
    status = outdate(project, {}).read()
    [fixed] = project.json("check", "--fix")["fixed"]
    assert project.read(fixed["file"]).splitlines()[fixed["line"] - 1] == "- PAGE_SIZE is 200"
    assert project.read() == status and project.ok("check").endswith("No problems found.\n")


def test_a_long_note_is_shown_where_the_mark_is(repo):
    outdate(repo, {"AGENTS.md": "The gateway is slow and often down, so mind that on any plan PAGE_SIZE is 500.\n"})
    assert repo.run("check").lines[0].endswith("): …that on any plan PAGE_SIZE is 500.")


def test_a_mark_in_a_nested_file_can_be_kept(project):
    outdate(project, {"web/AGENTS.md": CLAIM}).ok("capture", "--keep", "PAGE_SIZE")
    assert marked(project) == []


def test_base_keeps_only_the_marks_that_the_changes_caused(repo):
    outdate(
        repo, {"AGENTS.md": f"{CLAIM}- LIMIT is 7.\n- Run `seed.py`.\n", "b.py": "LIMIT = 7\n", "seed.py": "pass\n"}
    )
    repo.git("switch", "-qc", "topic")
    assert repo.run("check", "--strict", "--base", "main").code == 0
    repo.write("b.py", "LIMIT = 8\n")
    repo.commit()
    repo.git("rm", "-q", "seed.py")
    for args, lines in [(["main"], [2, 3]), (["main", "AGENTS.md"], [2, 3]), (["HEAD"], [3])]:
        assert [each["line"] for each in repo.json("check", "--base", *args)["stale"]] == lines


def test_an_annotation_holds_text_as_text(repo):
    outdate(repo, {"a,b::c%/AGENTS.md": "- PAGE_SIZE is 500 (%0A::stop-commands::x)\n", "##[x]/AGENTS.md": "- Hi.\n"})
    first, *rest = repo.run("check", "--format", "github").lines
    assert first.startswith("::warning file=a%2Cb%3A%3Ac%25/AGENTS.md,line=1,title=shiftkit::outdated: `PAGE_SIZE`")
    assert first.endswith("(%250A::stop-commands::x)")
    assert all(line.startswith("shiftkit: ") and "##[" not in line for line in rest)
    assert repo.run("check", "--format", "xml").code == 2


def test_the_action_annotates_a_shallow_checkout_of_a_subproject(repo):
    name = "$(touch x) y.md"
    outdate(repo, {f"app/{name}": "- LIMIT is 7.\n", "app/b.py": "LIMIT = 7\n", "app/shiftkit.toml": ""})
    base = repo.git("rev-parse", "HEAD").strip()
    repo.write("app/b.py", "LIMIT = 8\n")
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), "../runner")
    steps = {step["id"]: step.get("run", "") for step in YAML().load(CHECKOUT / "action.yml")["runs"]["steps"]}
    assert not any("${{" in script for script in steps.values())
    given = {"SHIFTKIT": str(Path(sys.executable).with_name("shiftkit")), "BASE": base, "FILES": f"{name}\n"}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", steps["history"] + steps["check"]],
        cwd=repo.path.parent / "runner/app",
        env={**os.environ, **given, "STRICT": "true"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout.partition("::outdated")[0]) == (
        1,
        f"::error file=app/{name},line=1,title=shiftkit",
    )


def test_progress_is_told_while_a_check_is_slow(repo, monkeypatch):
    told, has_told, review = [], threading.Event(), survey.review
    monkeypatch.setattr(survey, "review", lambda *args, **options: has_told.wait(60) and review(*args, **options))
    outdate(repo, {"AGENTS.md": CLAIM})
    assert Project(repo.path, progress=lambda line: (told.append(line), has_told.set())).check().stale
    assert told[0].startswith("checking 1 note in AGENTS.md")
