"""What a year does to a project: long logs, a long status file, many worktrees, many commits."""

import json
import re
import subprocess
from datetime import timedelta
from pathlib import Path

from benchmarks.projects import END, NEXT, SUMMARY, build_project, commit, git
from shiftkit import Project
from shiftkit.base.records import content_id, to_line
from shiftkit.workspace.logs import packages

RELAYS, FACTS, HANDOFFS, STEPS, PITFALLS = 1000, 5000, 500, 300, 200


def year_old_project(folder: Path) -> Path:
    """A fifth of the facts, steps and pitfalls name a file. The steps and pitfalls all stand in the status file."""
    folder = build_project(folder, facts=FACTS, per_relay=FACTS // RELAYS, tied=FACTS // 5)
    _add_handoffs(folder)

    def place(number: int) -> str:
        return f"region {number}" if number % 5 else f"src/module_{number % 200}.py (case {number})"

    Project(folder, agent="claude", clock=lambda: END).relay(
        summary=SUMMARY,
        next=[f"Raise the page size for {place(number)}" for number in range(STEPS - len(NEXT))],
        pitfalls=[f"The export times out in {place(number)}" for number in range(PITFALLS - 1)],
    )
    commit(folder)
    return folder


def _add_handoffs(folder: Path) -> None:
    """One was verified a month ago. The others are copies of its records and packages."""
    trail = folder / "handoffs" / "TRAIL.yaml"
    before = trail.stat().st_size
    then = END - timedelta(days=30)
    giver, taker = (Project(folder, agent=name, clock=lambda: then).handoffs for name in ("claude", "codex"))
    name = giver.offer("Page the export", to="codex", acceptance=["No page is over the limit"]).id
    taker.accept(name)
    taker.complete(name, "Paged", source_refs=["src/module_0.py"])
    giver.verify(name, "Checked", accept_all_criteria=True)
    lines = [line[2:] for line in trail.read_bytes()[before:].decode().splitlines()]
    own = "|".join(json.loads(line)["id"] for line in lines)

    def copy(text: str, number: int) -> str:
        return re.sub(own, lambda old: content_id(old[0][0], [old[0], number]), text)

    with trail.open("a", encoding="utf-8") as log:
        for number, line in ((number, line) for number in range(1, HANDOFFS) for line in lines):
            record = json.loads(copy(line, number))
            if "words" in record and "package" in record:
                text = copy((folder / json.loads(line)["package"]).read_text(encoding="utf-8"), number)
                (folder / record["package"]).write_text(text, encoding="utf-8")
                record["words"] = packages.words_digest(text)[: len(record["words"])]
            log.write(f"- {to_line(record)}\n")


def add_worktrees(folder: Path, count: int) -> None:
    """Each on a branch with one capture of its own, so that no two trails are the same, and with no cache."""
    shifts = (json.loads(line[2:]) for line in (folder / "handoffs/TRAIL.yaml").read_bytes().splitlines()[2:])
    last = [record for record in shifts if record["kind"] == "relay"][-1]
    for number in range(count):
        tree = folder.with_name(f"{folder.name}-{number}")
        git(folder, "worktree", "add", "-q", "-b", f"task-{number}", str(tree))
        capture = {key: last[key] for key in ("v", "at", "by", "tree")} | {"kind": "capture", "after": [last["id"]]}
        with (tree / "handoffs/TRAIL.yaml").open("a", encoding="utf-8") as log:
            log.write(f"- {to_line(capture | {'id': content_id('c', number), 'summary': f'Task {number}'})}\n")


def add_commits(folder: Path, count: int) -> None:
    """On `main`, each changing one of 200 source files."""
    stream = []
    for number in range(count):
        subject, text = f"Tune batch {number}", f"LIMIT = {number % 200}\nBATCH = {number}\n"
        stream += [
            "commit refs/heads/main",
            f"committer Benchmark <benchmark@example.invalid> {int(END.timestamp()) + number} +0000",
            f"data {len(subject)}\n{subject}",
            *([] if number else ["from refs/heads/main^0"]),
            f"M 100644 inline src/module_{number % 200}.py",
            f"data {len(text)}\n{text}",
        ]
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="\n".join(stream).encode(), check=True)
    git(folder, "reset", "-q", "--hard")
