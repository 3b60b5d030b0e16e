"""`python -m benchmarks.tool_hook [FACTS]`: the hooks against `python -c pass`, as medians of interleaved runs."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.projects import build_project

RUNS = 31
FAILURE = (
    "Exit code 1\n" + "    @login(password=given)\n" * 1000 + "FAILED tests/test_api.py::test_key - KeyError: 'token'"
)


def tool(name: str, event: str = "PostToolUse", **given: str) -> dict[str, object]:
    return {"hook_event_name": event, "tool_name": name, "tool_input": given}


EVENTS: dict[str, dict[str, object]] = {
    "read": tool("Read", file_path="src/module_7.py"),
    "edit": tool("Edit", file_path="src/module_7.py"),
    "command": tool("Bash", command="make"),
    "failed command": tool("Bash", "PostToolUseFailure", command="pytest") | {"error": FAILURE},
    "request": {"hook_event_name": "UserPromptSubmit", "prompt": "Carry on"},
    "start": {"hook_event_name": "SessionStart", "source": "startup"},
}


def seconds(command: list[str], folder: Path, event: dict[str, object]) -> float:
    payload, start = json.dumps(event | {"session_id": "one"}).encode(), time.perf_counter()
    subprocess.run(command, cwd=folder, input=payload, capture_output=True, check=True)
    return time.perf_counter() - start


def main(facts: int) -> None:
    hook = [str(Path(sys.executable).with_name("shiftkit")), "hook", "--shell", "claude"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = build_project(Path(scratch), facts=facts)
        seconds(hook, folder, EVENTS["start"])
        print(f"building the index: {seconds(hook, folder, EVENTS['request']) * 1000:.0f} ms")
        for name, event in EVENTS.items():
            pairs = [
                [seconds(each, folder, event) for each in (hook, [sys.executable, "-c", "pass"])] for _ in range(RUNS)
            ]
            own, bare = map(statistics.median, zip(*pairs, strict=True))
            print(f"{name}: {own * 1000:.0f} ms, {own / bare:.1f} times {bare * 1000:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
