"""The bytes that an agent reads to resume one small project after two days of work."""

import os
from datetime import timedelta
from pathlib import Path

from benchmarks.peers import PEERS, State
from benchmarks.projects import END, commit, new_repository
from benchmarks.report import Briefing
from benchmarks.timing import Command, execute, output_of, require, shown
from benchmarks.work import Work
from shiftkit.base import times

_SOURCE_FILES = 3
_CLOSED_STEP = "Stream the invoice export"
# What still holds at the end of the second day.
_STATE = State(
    summary="Export streams; retries are half done",
    done=("The export writes rows as they arrive", "Gateway calls time out after 10 seconds"),
    facts=(
        "The gateway caps a page at 500 rows",
        "Amounts are stored in whole cents",
        "A refund needs the id of the original charge",
        "The sandbox answers 429 above 20 calls a second",
    ),
    next=("Retry on 429 with a growing delay", "Document the page size", "Load-test the export with a million rows"),
    pitfalls=("The suite hangs unless TZ=UTC is set", "Sandbox data is wiped every Monday"),
    files=("src/module_0.py: every call to the gateway", "src/module_1.py: the export"),
    questions=("Drop the v1 endpoint in March?",),
)


def _options(**texts: tuple[str, ...]) -> list[str]:
    return [word for flag, values in texts.items() for value in values for word in (f"--{flag}", value)]


def _work_two_days(work: Work, folder: Path) -> None:
    def shiftkit(days_ago: int, *args: str) -> None:
        now = times.stamp(END - timedelta(days=days_ago))
        execute([work.shiftkit, *args], folder, env=os.environ | {"SHIFTKIT_NOW": now})
        commit(folder)

    facts, steps, pitfalls, files = _STATE.facts, _STATE.next, _STATE.pitfalls, _STATE.files
    new_repository(folder, _SOURCE_FILES)
    shiftkit(1, "init")
    first = _options(fact=facts[:2], next=(_CLOSED_STEP, steps[0]), pitfall=pitfalls[:1], file=files[:1])
    shiftkit(1, "relay", "--summary", "The client is paged", "--done", "The client follows page links", *first)
    shiftkit(0, "ask", *_STATE.questions)
    second = _options(done=_STATE.done, fact=facts[2:], next=steps[1:], pitfall=pitfalls[1:], file=files[1:])
    shiftkit(0, "relay", "--summary", _STATE.summary, "--close", _CLOSED_STEP, *second)


def _read(command: Command) -> Briefing:
    output = output_of(command)
    require([_STATE.summary], output, command.name)
    # Kept beside the project, for whoever wants to see where the bytes go.
    (command.folder.parent / f"{command.argv[1]}.txt").write_text(output, encoding="utf-8")
    found = shown(_STATE.items(), output)
    return Briefing(command.name, len(output.encode()), found, [item for item in _STATE.items() if item not in found])


def read_briefings(work: Work, *, with_peers: bool) -> tuple[Briefing, list[Briefing]]:
    """Ours, and the peers'. They are given only what ours shows, so that leaving something out wins nothing."""
    folder = work.scratch / "briefing" / "shiftkit" / "billing"
    _work_two_days(work, folder)
    ours = _read(Command("`context`", [work.shiftkit, "context"], folder))
    state = State(_STATE.summary, *(tuple(item for item in part if item in ours.shows) for part in _STATE[1:]))
    peers = [peer(work, "briefing", state, _SOURCE_FILES) for peer in PEERS if with_peers]
    return ours, [_read(command) for peer in peers for command in peer.resumes()]
