import os
import shutil
from pathlib import Path

import pytest

from shiftkit.base import unchanged
from shiftkit.base.snapshot import LARGE
from shiftkit.workspace import contents
from tests.support import Repo

FILM = "第1集/成片.mp4"


@pytest.fixture
def folder(tmp_path):
    folder = Repo(tmp_path / "剧")
    folder.write("第1集/剧本.md", "one\ntwo\n")
    folder.write("notes.txt", "a\n")
    folder.write(FILM, bytes(LARGE))
    folder.ok("init")
    folder.ok("relay", "--next", "Cut the film")
    return folder


@pytest.fixture
def reads(monkeypatch):
    """The times that the film is opened, with no wait for a new file to settle."""
    found, real = [], Path.open

    def counting(path, *args, **options):
        found.extend([path] if path.suffix == ".mp4" and args == ("rb",) else [])
        return real(path, *args, **options)

    monkeypatch.setattr(unchanged, "_SETTLING_NS", 0)
    monkeypatch.setattr(Path, "open", counting)
    return found


def drift(folder):
    found = folder.json("open", agent="codex")["drift"]
    return found["state"], sorted(found["files"])


def test_added_changed_and_removed_files_are_named_until_the_next_relay(folder):
    assert drift(folder) == ("none", [])
    folder.write(FILM, bytes(LARGE // 2) + b"x" + bytes(LARGE // 2 - 1))
    folder.write("第2集/剧本.md", "")
    (folder.path / "notes.txt").unlink()
    assert drift(folder) == ("changed", ["notes.txt", FILM, "第2集/剧本.md"])
    folder.ok("relay", "--dry-run", "--done", "Cut it", agent="codex")
    assert "3 files changed since the relay" in folder.ok("open", agent="codex")
    assert FILM in folder.read(folder.json("relay", "--done", "Cut it", agent="gemini")["package"])
    assert drift(folder) == ("none", [])


def test_a_package_names_the_files_that_its_shift_changed(folder):
    folder.write("notes.txt", "by someone else\n")
    os.utime(folder.path / "notes.txt", (1, 1))
    folder.ok("open", agent="codex")
    folder.write("titles.txt", "")
    package = folder.read(folder.json("relay", "--done", "Titled", agent="codex")["package"])
    assert "titles.txt" in package
    assert "notes.txt" not in package


def test_times_line_ends_litter_and_a_copy_are_no_drift(folder, tmp_path):
    os.utime(folder.path / FILM, (1, 1))
    folder.write("第1集/剧本.md", "one\r\ntwo\r\n")
    for name in (".DS_Store", "第1集/Thumbs.db", "~$剧本.docx", "node_modules/a.js", "inner/FACTS.yaml", "inner/a.py"):
        folder.write(name, "x")
    folder.ok("capture", "--fact", "The film is short")
    assert drift(folder) == ("none", [])
    assert drift(Repo(shutil.copytree(folder.path, tmp_path / "copy"))) == ("none", [])


def test_a_name_with_a_dot_counts_and_a_tools_cache_does_not(folder):
    for name in (".htaccess", ".github/ci.yml", ".ruff_cache/CACHEDIR.TAG", ".env3/pyvenv.cfg", ".notes.txt.swp"):
        folder.write(name, "x")
    (folder.path / "loop").symlink_to(".")
    assert drift(folder) == ("changed", [".github/ci.yml", ".htaccess", "loop"])


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_relay_that_listed_no_dot_names_is_compared_without_them(folder, is_kept):
    folder.edit("handoffs/TRAIL.yaml", ', "dotfiles": true', "")
    folder.write(".htaccess", "there all along")
    if not is_kept:
        (folder.path / ".shiftkit/listings").unlink()
    assert drift(folder) == ("none", [])


def test_a_figure_that_the_relay_refreshes_is_no_drift(folder):
    folder.write("count.json", '{"shots": 9}')
    folder.write("README.md", "8<!-- source: count.json#shots --> shots\n")
    folder.write("shiftkit.toml", '[figures]\nfiles = ["README.md"]\n')
    folder.ok("relay", "--done", "Counted")
    assert folder.read("README.md").startswith("9")
    assert drift(folder) == ("none", [])


@pytest.mark.parametrize("saved", [b"", b"[1]", b'{"x": {"notes.txt": 1}}'])
def test_without_the_listing_it_is_still_known_whether_anything_changed(folder, saved):
    folder.write(".shiftkit/listings", saved)
    assert drift(folder) == ("none", [])
    folder.write("notes.txt", "b\n")
    assert drift(folder) == ("unknown", [])
    assert "some file changed" in folder.ok("open")


def test_too_many_files_are_not_compared(folder, monkeypatch):
    monkeypatch.setattr(contents, "MOST_FILES", 2)
    assert drift(folder) == ("unknown", [])
    folder.ok("relay", "--done", "Grew")
    assert drift(folder) == ("unchecked", [])


def test_a_large_file_is_read_once_for_drift_gates_offers_and_watches(folder, reads):
    folder.ok("relay", "--done", "Looked")
    folder.ok("review", "request", "cut", "--product", FILM)
    offer = folder.json("offer", "--summary", "Title", "--to", "codex", "--artifact", "第1集", "--acceptance", "Titled")
    folder.ok("accept", offer["id"], agent="codex")
    folder.ok("fact", "add", "The film is black", "--watch", FILM)
    folder.ok("relay", "--done", "Offered")
    assert drift(folder) == ("none", [])
    assert len(reads) == 1


def test_a_large_file_that_is_new_or_of_another_size_is_not_read_by_open(folder, reads):
    folder.write(FILM, bytes(LARGE + 1))
    folder.write("new.mp4", bytes(LARGE))
    assert drift(folder) == ("changed", ["new.mp4", FILM])
    assert reads == []
