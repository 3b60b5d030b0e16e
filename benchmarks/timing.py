"""Run and time whole processes. A command that fails, or does not show its data, ends the benchmark."""

import json
import re
import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_STOPWATCH = (sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py")))


class Failed(Exception):
    """A figure would mean nothing."""


class Command(NamedTuple):
    name: str
    argv: Sequence[str | Path]
    folder: Path
    stdin: str = ""
    shows: Sequence[str] = ()


class Sample(NamedTuple):
    seconds: float
    peak_bytes: int


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def execute(
    argv: Sequence[str | Path], folder: Path, stdin: str = "", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(argv, cwd=folder, input=stdin, env=env, capture_output=True, encoding="utf-8")
    except FileNotFoundError as error:
        raise Failed(f"{error.filename} is missing") from error
    if done.returncode:
        words = shlex.join(map(str, argv))[:400]
        raise Failed(f"`{words}` exited {done.returncode} in {folder}:\n{done.stdout}{done.stderr}")
    return done


def shown(items: Iterable[str], output: str) -> list[str]:
    """The items whose words the output holds, however it wraps, frames or marks them up."""

    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"\w+", text)) + " "

    everything = words(output)
    return [item for item in items if words(item) in everything]


def require(items: Sequence[str], output: str, where: str) -> None:
    if missing := sorted(set(items) - set(shown(items, output))):
        raise Failed(f"{where} does not show {missing[0]!r}:\n{output[-1000:]}")


def start_payload(folder: Path, conversation: str) -> str:
    """What Claude Code gives a hook when a conversation starts."""
    event = {"hook_event_name": "SessionStart", "source": "startup"}
    return json.dumps(event | {"session_id": conversation, "cwd": str(folder)})


def _for_the_agent(command: Command, stdout: str) -> str:
    """Of a hook's answer, an agent reads only the text inside."""
    if command.stdin and stdout:
        return str(json.loads(stdout)["hookSpecificOutput"]["additionalContext"])
    return stdout


def output_of(command: Command) -> str:
    return _for_the_agent(command, execute(command.argv, command.folder, command.stdin).stdout)


def measure(command: Command) -> Sample:
    done = execute([*_STOPWATCH, *command.argv], command.folder, command.stdin)
    require(command.shows, _for_the_agent(command, done.stdout), command.name)
    seconds, peak_bytes = done.stderr.split()[-2:]
    return Sample(float(seconds), int(peak_bytes))


def summarise(samples: Sequence[Sample]) -> Sample:
    """The median time and the highest peak."""
    return Sample(statistics.median(each.seconds for each in samples), max(each.peak_bytes for each in samples))
