import hashlib
import json
import os
import shutil

import pytest

from shiftkit.base.errors import BadInput
from shiftkit.base.git import fingerprints
from shiftkit.base.git.fingerprints import LISTED_FILES, Fingerprint, project_path
from shiftkit.base.git.repository import Git
from tests.support import Repo


def take(repo, spec):
    """Taken, stored and read back."""
    taken = fingerprints.take(repo.path, spec, Git(repo.path))
    assert Fingerprint.from_json(json.loads(json.dumps(taken.to_json()))) == taken
    return taken


def difference(repo, fingerprint):
    return fingerprints.difference(repo.path, fingerprint, Git(repo.path))


def names(fingerprint):
    return [name for name, _ in fingerprint.files]


def test_a_file(repo):
    taken = take(repo, "app.py")
    assert taken.to_json() == {"path": "app.py", "size": 12, "sha256": hashlib.sha256(b"LIMIT = 500\n").hexdigest()}
    assert difference(repo, taken) is None
    repo.write("app.py", "LIMIT = 600\n")
    assert difference(repo, taken) == "changed (same size, 12 bytes)"
    repo.write("app.py", "")
    assert difference(repo, taken) == "changed (12 -> 0 bytes)"
    (repo.path / "app.py").unlink()
    assert difference(repo, taken) == "is missing"
    os.mkfifo(repo.path / "app.py")
    assert difference(repo, taken) == "is no longer a regular file"


@pytest.mark.parametrize("chunk", [1, 2, 3, 64])
def test_line_ends_count_only_in_binary_files(repo, monkeypatch, chunk):
    monkeypatch.setattr(fingerprints, "MEGABYTE", chunk)
    crlf, lf = b"a\r\nb\rc\r\n\r", b"a\nb\rc\n\r"
    for end, same in ((b"", True), (b"\0", False)):
        for before, after in ((crlf, lf), (lf, crlf)):
            repo.write("data", before + end)
            taken = take(repo, "data")
            assert (taken.size, taken.sha256) == (len(before + end), hashlib.sha256(before + end).hexdigest())
            repo.write("data", after + end)
            assert (difference(repo, taken) is None) == same


def test_a_crlf_clone_is_no_change(repo):
    taken = [take(repo, spec) for spec in (".", "app.py", "app.py#LIMIT")]
    clone = repo.clone("windows", "-c", "core.autocrlf=true")
    assert "\r\n" in clone.read("app.py")
    assert [difference(clone, each) for each in taken] == [None] * 3


def test_lines(repo):
    taken = take(repo, "app.py#LIMIT, 上限")
    assert taken.spec == "app.py#LIMIT,上限"
    repo.write("app.py", "import os\nLIMIT = 500".encode("utf-16"))
    assert difference(repo, taken) is None
    repo.write("app.py", "LIMIT = 500\n# 上限\n")
    assert difference(repo, taken) == "changed in the lines with LIMIT, 上限 (1 -> 2 lines)"
    repo.write("app.py", "pass\n")
    assert difference(repo, taken) == "no longer has a line with LIMIT, 上限"


def test_a_real_name_with_a_hash_wins(repo):
    repo.write("app.py#LIMIT", "one\n")
    assert take(repo, "app.py#LIMIT").kind == "file"
    assert take(repo, "app.py#LIMIT#one").path == "app.py#LIMIT"


@pytest.mark.parametrize("spec", ["", "absent", "app.py#absent", "app.py#", "out#x", "out", "bare", "pipe", "x" * 5000])
def test_what_would_check_nothing_is_refused(repo, spec):
    repo.write("out/.gitignore", "*\n!.gitignore\n")
    repo.write("out/film.mp4", "frames")
    (repo.path / "bare").mkdir()
    os.mkfifo(repo.path / "pipe")
    with pytest.raises(BadInput):
        take(repo, spec)


def test_a_folder_names_what_differs(repo):
    repo.write("src/a.py", "a")
    repo.write("src/深/b.py", "b")
    repo.commit()
    taken = take(repo, "src/")
    (repo.path / "src/a.py").rename(repo.path / "src/c.py")
    repo.write("src/深/b.py", "B")
    assert difference(repo, taken) == "changed (added c.py; removed a.py; changed 深/b.py)"


def test_a_large_folder_says_that_it_kept_no_names(repo):
    for number in range(LISTED_FILES + 1):
        repo.write(f"many/{number}", "x")
    taken = take(repo, "many")
    repo.write("many/more", "x")
    assert difference(repo, taken) == "changed (51 -> 52 files, 51 -> 52 bytes; names are kept only up to 50 files)"


def test_ignored_files_are_left_out_unless_the_folder_itself_is_ignored(repo):
    repo.write(".gitignore", "out/\n*.log\n")
    for name in ("run.log", "out/deep/a.log", "out/kept", ".shiftkit/mark"):
        repo.write(name, "x")
    repo.git("add", "-f", "out/kept")
    assert names(take(repo, ".")) == [".gitignore", "app.py", "out/kept"]
    assert names(take(repo, "out")) == ["deep/a.log", "kept"]
    assert names(take(repo, "out/deep")) == ["a.log"]


def test_a_repository_inside_a_folder_counts(repo):
    Repo.create(repo.path / "vendor" / "lib")
    assert names(take(repo, "vendor")) == ["lib/app.py"]
    assert names(take(repo, "vendor/lib")) == ["app.py"]


@pytest.mark.parametrize("with_git", [True, False])
def test_a_folder_follows_no_link_and_opens_no_pipe(repo, tmp_path, with_git):
    outside = Repo(tmp_path / "outside")
    outside.write("notes", "one")
    (repo.path / "link").symlink_to(outside.path)
    os.mkfifo(repo.path / "pipe")
    if not with_git:
        shutil.rmtree(repo.path / ".git")
    taken = take(repo, ".")
    outside.write("notes", "two")
    assert names(taken) == ["app.py", "link"]
    assert difference(repo, taken) is None


def test_outside_paths(repo, tmp_path):
    (tmp_path / "film").write_text("frames")
    taken, inner = take(repo, "../film"), take(repo, "app.py")
    assert (taken.path, taken.portable, difference(repo, taken)) == ((tmp_path / "film").as_posix(), False, None)
    (repo.path / "app.py").unlink()
    (repo.path / "app.py").symlink_to(tmp_path / "film")
    assert difference(repo, inner) == "now leads outside the project"


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("a.py", "src/a.py"),
        ("app.py#LIMIT", "app.py#LIMIT"),
        ("../app.py", "app.py"),
        ("src\\a.py", "src/a.py"),
        ("later.py", "src/later.py"),
        ("..", "."),
    ],
)
def test_typed_paths(repo, given, stored):
    repo.write("src/a.py", "a")
    assert project_path(repo.path, given, base=repo.path / "src") == stored


@pytest.mark.parametrize("value", [None, [], {}, {"path": "a", "sha256": "b", "size": "big"}, {"path": 1, "size": 1}])
def test_a_damaged_fingerprint_is_refused(value):
    with pytest.raises(BadInput):
        Fingerprint.from_json(value)
