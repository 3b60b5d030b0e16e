"""Build a project of a given size, in the files that years of real relays would leave."""

import random
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from shiftkit import Project
from shiftkit.base import times
from shiftkit.base.git import fingerprints
from shiftkit.base.git.repository import Git
from shiftkit.base.records import content_id, to_line
from shiftkit.status.outline import item_key
from shiftkit.workspace.logs import packages
from shiftkit.workspace.logs.log_writer import HEADER

END = datetime(2026, 11, 30, 10, tzinfo=UTC)
# What the last relay says.
SUMMARY = "Export streams"
NEXT = ("Review the retry policy", "Document the page size")
PITFALLS = ("The suite hangs unless TZ=UTC is set",)
FILES = ("src/module_0.py: the limits",)


def fact_text(number: int) -> str:
    return f"Service {number} returns at most {random.Random(number).randint(10, 999)} rows for one page of invoices"


def git(folder: Path, *args: str) -> None:
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0")
    subprocess.run(["git", *identity, *args], cwd=folder, check=True, capture_output=True)


def commit(folder: Path) -> None:
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Work")


def new_repository(folder: Path, source_files: int) -> None:
    for number in range(source_files):
        path = folder / (f"src/module_{number}.py" if number < 200 else f"vendor/{number // 100}/file_{number}.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"LIMIT = {number}\n" * 20, encoding="utf-8")
    git(folder, "init", "-q", "-b", "main")
    commit(folder)


def build_project(
    folder: Path, *, facts: int, watched: int = 200, source_files: int = 200, per_relay: int = 10, tied: int = 0
) -> Path:
    """The oldest facts watch the files, and the latest `tied` ones name a file. The last relay is a real one.

    With none tied, the facts have no baseline, as version 0.1 stored them.
    """
    new_repository(folder, max(source_files, watched))
    folder = folder.resolve()
    project = Project(folder, agent="claude", clock=lambda: END)
    project.init()
    (folder / "handoffs").mkdir()
    fact_lines, trail_lines = [], []
    last: list[object] = []
    relays = facts // per_relay
    head = str(Git(folder).head())
    watching = -(-watched // facts)

    def record(prefix: str, kind: str, number: int, shift: int) -> dict[str, object]:
        at = times.stamp(END - timedelta(hours=4 * (relays - shift), seconds=-(number % per_relay)))
        return {
            "v": 1,
            "id": content_id(prefix, [kind, number]),
            "at": at,
            "by": "claude",
            "kind": kind,
            "tree": "0" * 8,
        }

    for shift in range(relays):
        booked = []
        for number in range(shift * per_relay, (shift + 1) * per_relay):
            fact = record("f", "fact", number, shift) | {"text": fact_text(number)}
            if tied:
                fact["baseline"] = {"at": head[:12]}
            if number >= facts - tied:
                path = f"src/module_{number % 200}.py"
                fact["text"] = f"{fact_text(number)}; see {path}"
                fact["baseline"] = {"at": head[:12], "ties": [["path", path]]}
            if paths := [f"src/module_{n}.py" for n in range(number * watching, min((number + 1) * watching, watched))]:
                fact["watch"] = [fingerprints.take(folder, path, Git(folder)).to_json() for path in paths]
            booked.append(fact)
        step, slots = f"Review batch {shift}", [f"facts:{fact['id']}" for fact in booked]
        edits = [{"op": "add", "in": "facts", "key": fact["id"]} for fact in booked]
        edits += [{"op": op, "in": "next", "text": step} for op in ("add", "close")]
        capture = record("c", "capture", shift * per_relay, shift) | {"after": last, "edits": edits}
        relay = record("r", "relay", shift * per_relay, shift) | {"after": [capture["id"]], "summary": step}
        relay |= {"head": "1" * 40, "branch": "main", "base": "1" * 40, "retired": [*slots, f"next:{item_key(step)}"]}
        text = packages.render({"id": relay["id"]}, step, [("Input", [f"- {f['text']} ({f['id']})" for f in booked])])
        relay |= {"package": f"handoffs/{packages.file_name(relay)}", "digest": packages.digest(text)}
        (folder / str(relay["package"])).write_text(text, encoding="utf-8")
        fact_lines += [f"- {to_line(fact)}\n" for fact in booked]
        trail_lines += [f"- {to_line(each)}\n" for each in (capture, relay)]
        last = [relay["id"]]
    (folder / "FACTS.yaml").write_text(HEADER + "".join(fact_lines), encoding="utf-8")
    (folder / "handoffs" / "TRAIL.yaml").write_text(HEADER + "".join(trail_lines), encoding="utf-8")
    commit(folder)
    project.relay(summary=SUMMARY, next=list(NEXT), pitfalls=list(PITFALLS), files=list(FILES))
    commit(folder)
    return folder
