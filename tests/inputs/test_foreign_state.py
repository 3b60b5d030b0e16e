"""State that someone else committed, or that was spoiled: no internal fault, and nothing outside is touched."""

import json
import os
import random
import re
import shutil

import pytest

from tests.inputs.busy import NOW, spoil_local_files, spoil_log, use_every_feature
from tests.support import Repo

PRIVATE = "walrus-in-the-attic"
LOGS = ("FACTS.yaml", "handoffs/TRAIL.yaml")
READERS = [("open", "--full"), ("context",), ("check",), ("log",), ("search", "e"), ("inbox",), ("decide",)]
WRITERS = [("capture", "--done", "One", "--fact", "Two"), ("relay", "--done", "Three")]


def run_all(repo, commands):
    """Everything that the commands print. Each may refuse, but none may end in a fault."""
    printed = ""
    for command in commands:
        result = repo.run(*command, now=NOW)
        assert "a fault in shiftkit" not in result.err and "not valid Unicode" not in result.err, (command, result)
        printed += result.out + result.err
    return printed


def ids_in(repo):
    return re.findall(r'"id": "([^"]+)"', "".join(map(repo.read, LOGS)))


@pytest.fixture
def outside(tmp_path):
    folder = Repo(tmp_path / "outside")
    folder.write(f"{PRIVATE}.txt", "")
    folder.write("notes.md", f"# {PRIVATE}\n\n## Next\n- {PRIVATE}\n")
    folder.write("numbers.json", '{"n": 73737373}')
    return folder


def test_fields_of_the_wrong_type_end_in_no_fault(project, tmp_path):
    use_every_feature(project)
    ids, saved = ids_in(project), shutil.copytree(project.path, tmp_path / "saved")
    for seed, share in enumerate((0.05, 0.15, 0.4, 0.4)):
        rng = random.Random(seed)
        shutil.copytree(saved, project.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        for name in LOGS:
            spoil_log(project, name, rng, share)
        if seed % 2:
            spoil_local_files(project, rng, share)
        run_all(project, [*READERS, *(("show", name) for name in rng.sample(ids, 5)), *WRITERS])


@pytest.mark.parametrize(
    "link",
    [
        *("STATUS.md", "FACTS.yaml", "handoffs", "handoffs/TRAIL.yaml", "handoffs/unbooked", "handoffs/old.md"),
        *("shiftkit.toml", ".gitattributes", "AGENTS.md", ".claude", ".mcp.json"),
        *(
            ".shiftkit",
            ".shiftkit/cache",
            ".shiftkit/write",
            ".shiftkit/shifts",
            ".shiftkit/conversations",
            ".shiftkit/.gitignore",
        ),
    ],
)
def test_a_symlink_leads_no_command_outside(project, outside, link):
    before, path = outside.files(), project.path / link
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(outside.path / "notes.md" if "." in path.name[1:] or ".git" in link else outside.path)
    printed = run_all(project, [("open", "--full"), ("search", "attic"), ("check",), *WRITERS, ("setup", "claude")])
    assert PRIVATE not in printed
    assert outside.files() == before


def test_a_path_in_a_record_or_a_setting_shows_nothing_outside(project, outside):
    project.write("docs/a.md", "A\n")
    project.ok("relay", "--fact", "Docs are short")
    fact = project.json("fact", "add", "Docs exist", "--watch", "docs")["id"]
    offer = project.json("offer", "--to=codex", "--summary=Read", "--acceptance=Done", "--artifact=docs")["id"]
    for name in LOGS:
        text = project.read(name).replace('"path": "docs"', f'"path": {json.dumps(outside.path.as_posix())}')
        project.write(name, re.sub(r'"handoffs/[^"]*-r-[^"]*"', '"handoffs/../../outside/notes.md"', text))
    project.append("STATUS.md", "\n1<!-- source: ../outside/numbers.json#n -->\n")
    before = outside.files()
    asking = [*READERS, *(("show", name) for name in ids_in(project)), ("accept", offer, "--agent=codex")]
    printed = run_all(project, [*asking, ("fact", "confirm", fact), ("offer", "--refresh", offer), *WRITERS])
    for setting in ('[figures]\nfiles = ["../outside/notes.md"]', '[paths]\nstatus = "../outside/notes.md"'):
        project.write("shiftkit.toml", setting)
        printed += run_all(project, [*READERS, *WRITERS])
    assert not re.search(f"{PRIVATE}|73737373", printed + str(project.files()))
    assert outside.files() == before


@pytest.mark.parametrize("link", ["shifts", "conversations", "cache", "write"])
def test_a_symlink_in_the_local_folder_costs_the_project_no_file(project, link):
    project.write("src/scratch", "Mine\n")
    shutil.rmtree(project.path / ".shiftkit", ignore_errors=True)
    (project.path / ".shiftkit").mkdir()
    (project.path / ".shiftkit" / link).symlink_to("../src")
    run_all(project, [("open",), *WRITERS])
    assert os.listdir(project.path / "src") == ["scratch"]


@pytest.mark.parametrize("name", ["STATUS.md", *LOGS, "shiftkit.toml"])
def test_a_pipe_in_place_of_a_file_blocks_nothing(project, name):
    path = project.path / name
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    os.mkfifo(path)
    assert "not a regular file" in project.run("relay", "--fact", "One").err
