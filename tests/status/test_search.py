"""Finding the file that people keep."""

import tomllib

import pytest

NOTES = "# Shop\n\n## Next steps\n- Print labels\n"
LIST = "# TODO\n\n- [ ] Order boxes\n"


def commit_on(repo, monkeypatch, day, **texts):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{day}T12:00:00Z")
    for stem, text in texts.items():
        repo.write(f"{stem}.md", text)
    repo.commit()


def written_to(repo):
    repo.ok("capture", "--pitfall", "The printer jams")
    return [name for name, data in repo.files().items() if b"printer jams" in data and "handoffs" not in name]


@pytest.mark.parametrize("name", ["PROGRESS.md", "next.md", "Next-Steps.md", "docs/交接.md", "docs/status.md"])
def test_kept_notes_are_read_and_written(repo, name):
    repo.write(name, NOTES)
    assert repo.json("open")["next"][0]["text"] == "Print labels"
    assert written_to(repo) == [name]


def test_a_page_of_the_manual_is_not_taken_for_notes(repo):
    repo.write("docs/progress.md", "# Progress\n\nA bar that fills up.\n\n## Props\n- `value`: a number\n")
    assert written_to(repo) == ["STATUS.md"]


@pytest.mark.parametrize("name", ["TODO.md", "memory-bank/activeContext.md", ".planning/STATE.md"])
@pytest.mark.parametrize("command", [["init"], ["capture", "--next", "Ship"], ["relay", "--summary", "Began"]])
def test_a_write_starts_a_status_file_beside_notes_that_are_only_read(repo, name, command):
    repo.write(name, LIST)
    assert f"{name} is only read, so this starts STATUS.md" in repo.ok(*command)
    assert repo.read(name) == LIST
    assert f"Also read: [{name}]({name})" in repo.read()
    assert "only read" not in repo.ok("capture", "--next", "Rest")


def test_the_setting_makes_any_file_the_status_file(repo):
    repo.write("TODO.md", LIST)
    repo.write("shiftkit.toml", '[paths]\nstatus = "TODO.md"\n')
    assert written_to(repo) == ["TODO.md"]


def test_the_file_that_is_kept_up_wins(repo, monkeypatch):
    for day in ("2025-01-01", "2025-01-02", "2025-01-03"):
        commit_on(repo, monkeypatch, day, PROGRESS=NOTES + f"- Step of {day}\n")
    commit_on(repo, monkeypatch, "2025-06-01", NEXT=NOTES, TODO=LIST)
    assert written_to(repo) == ["NEXT.md"]


@pytest.mark.parametrize("rival", ["HANDOFF", "STATUS", "NEXT"])
def test_a_project_keeps_the_file_that_it_writes_to(repo, monkeypatch, rival):
    commit_on(repo, monkeypatch, "2025-01-01", PROGRESS=NOTES)
    repo.ok("capture", "--next", "Ship")
    commit_on(repo, monkeypatch, "2025-01-02")
    commit_on(repo, monkeypatch, "2025-09-01", **{rival: NOTES})
    assert written_to(repo.clone("other")) == ["PROGRESS.md"]


def test_other_notes_do_not_stand_in_for_a_lost_status_file(repo):
    repo.ok("relay", "--summary", "Began", "--next", "Ship")
    (repo.path / "STATUS.md").unlink()
    repo.write("PROGRESS.md", NOTES)
    assert "STATUS.md is missing" in repo.ok("open")


@pytest.mark.parametrize(
    "settings", [None, "lock_seconds = 9", '[paths]\r\nfacts = "F.yaml"\r\n', 'paths.facts = "F.yaml"\n']
)
def test_init_records_the_choice(repo, settings):
    repo.write("交接.md", NOTES)
    if settings:
        repo.write("shiftkit.toml", settings)
    assert "The status file is 交接.md" in repo.ok("init")
    assert tomllib.loads(repo.read("shiftkit.toml"))["paths"]["status"] == "交接.md"
    assert repo.read("交接.md") == NOTES
    assert "STATUS.md" not in repo.files()
