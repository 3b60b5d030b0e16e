"""Kill `relay` and `accept` at random moments, and check that nothing is lost: `python -m tests.loss.kills [COUNT]`."""

import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.support import Repo

RELAY = ("relay", "--fact", "Kept fact", "--next", "Kept step", "--idempotency-key", "once")


def prepare(folder):
    repo = Repo.create(folder)
    repo.ok("relay", "--fact", "Earlier fact", "--next", "Earlier step")
    repo.ok("probe", "add", "ok", "true")
    offer = repo.json("offer", "--to", "claude", "--summary", "Task", "--acceptance", "Done", agent="codex")["id"]
    repo.commit()
    repo.append("STATUS.md", "\n## Mine\nUncommitted paragraph\n")
    return repo, {"relay": RELAY, "accept": ("accept", offer, "--idempotency-key", "once")}


def run_until(repo, words, seconds):
    """The time counts from the first sign of a write, since most of a command is imports. Returns how long it ran."""
    with repo.spawn(*words) as process:
        while process.poll() is None and not (repo.path / ".shiftkit/write").exists():
            time.sleep(0.0002)
        started = time.monotonic()
        while process.poll() is None and time.monotonic() - started < seconds:
            time.sleep(0.0002)
        process.kill()
    return time.monotonic() - started, process.returncode


def kill_at_random(folder, command, count, seed=0):
    """Returns how many runs were cut short."""
    original, commands = prepare(folder / "original")
    shutil.rmtree(original.path / ".shiftkit")
    copies = (Repo(shutil.copytree(original.path, folder / f"copy{n}")) for n in range(count + 1))
    words, chance, killed = commands[command], random.Random(seed), 0
    length, _ = run_until(next(copies), words, 60)
    for repo in copies:
        killed += run_until(repo, words, length * chance.random() ** 2)[1] != 0
        repo.ok("context")
        repo.ok(*words)
        status, trail = repo.read(), repo.read("handoffs/TRAIL.yaml")
        texts = [
            "Earlier fact",
            "Earlier step",
            "Uncommitted paragraph",
            *(["Kept fact", "Kept step"] * (command == "relay")),
        ]
        assert [status.count(text) for text in texts] == [1] * len(texts), status
        assert trail.count('"key": "once"') == 1
        assert len(list(repo.path.glob("handoffs/*.md"))) == trail.count('"package": ')
        assert command == "relay" or repo.json("inbox")["handoffs"][0]["state"] == "accepted"
        assert repo.ok("check").endswith("No problems found.\n")
    return killed


if __name__ == "__main__":
    for name in ("relay", "accept"):
        with tempfile.TemporaryDirectory() as scratch:
            runs = int(sys.argv[1]) if sys.argv[1:] else 50
            print(f"{name}: nothing lost in {runs} runs, {kill_at_random(Path(scratch), name, runs)} of them killed")
