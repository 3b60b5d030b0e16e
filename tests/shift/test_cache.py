import os
import random
import shutil
import time

import pytest

from benchmarks.projects import build_project
from shiftkit.base import unchanged
from tests.support import Repo

NOW = "2026-12-01T10:00:00Z"


def answers(repo):
    return [repo.ok("open", "--json", now=NOW), repo.ok("context", now=NOW)]


def without_cache(repo):
    shutil.rmtree(repo.path / ".shiftkit" / "cache")
    return answers(repo)


@pytest.fixture
def large(tmp_path, monkeypatch):
    """More facts and relays than the working set holds."""
    monkeypatch.setattr(unchanged, "_SETTLING_NS", 0)
    repo = Repo(build_project(tmp_path / "large", facts=900, watched=5))
    answers(repo)
    return repo


def test_answers_are_the_same_with_without_and_with_a_corrupt_cache(large):
    warm = answers(large)
    assert without_cache(large) == warm
    for spoil in (lambda data: data[: len(data) // 2], lambda data: data.replace(b"rows", b"cows"), lambda _: b"{}"):
        for path in (large.path / ".shiftkit" / "cache").iterdir():
            path.write_bytes(spoil(path.read_bytes()))
        assert answers(large) == warm


@pytest.mark.parametrize(
    ("name", "old", "new", "told"),
    [
        ("FACTS.yaml", "Service 899 ", "Servant 899 ", "Servant 899"),
        ("STATUS.md", "- [ ] Review", "- [ ] Remake", "Remake"),
        ("src/module_0.py", "LIMIT", "LIMIX", "doubtful"),
    ],
)
def test_a_same_size_edit_is_seen(large, name, old, new, told):
    before = (large.path / name).stat()
    time.sleep(0.02)
    large.edit(name, old, new)
    os.utime(large.path / name, ns=(before.st_atime_ns, before.st_mtime_ns))
    warm = answers(large)
    assert (told in warm[1], warm) == (True, without_cache(large))


def test_writes_and_branch_switches_agree_with_a_cold_read(large):
    rng = random.Random(5)
    ids = [fact["id"] for fact in large.json("fact", "list")["facts"]]
    large.git("checkout", "-q", "-b", "side")
    for number in range(8):
        large.ok("relay" if number % 2 else "capture", "--fact", f"New {number}", "--next", f"Go {number}", now=NOW)
        answers(large)
        large.ok("fact", *rng.choice([("correct", ids.pop(), "Now"), ("retract", ids.pop(9), "--why", "x")]), now=NOW)
        assert answers(large) == without_cache(large)
    large.commit()
    large.git("checkout", "-q", "main")
    warm = answers(large)
    assert ("Go 1" in warm[1], warm) == (False, without_cache(large))


def test_old_records_still_count(large):
    oldest = large.json("fact", "list")["facts"][10]
    assert large.json("capture", "--fact", oldest["text"])["facts"] == []
    large.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Review batch 3\n")
    assert "came back" in large.ok("open")
