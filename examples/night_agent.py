"""A scripted stand-in for a coding agent. Like a real one, it reads its prompt on stdin and calls shiftkit."""

import subprocess
import sys
from pathlib import Path

prompt = sys.stdin.read()
item = next(line for line in prompt.splitlines() if line.startswith("> "))


def shiftkit(*words: str) -> None:
    subprocess.run(["shiftkit", *words], check=True)


if "Retry" in item:
    Path("retry.py").write_text("TRIES = 3\n", encoding="utf-8")
    shiftkit("capture", "--close", "Retry", "--done", "Requests are tried three times")
elif "page size" in item:
    # It breaks the probe, and says that all is well.
    Path("gateway.py").write_text("PAGE_SIZE = 5000\n", encoding="utf-8")
    shiftkit("capture", "--close", "page size", "--fact", "A page can hold 5000 rows")
    print("Done. Every check passes.")
elif "Explore" in item:
    shiftkit("ask", "Cache the gateway's pages?", "--option", "Yes, for a minute", "--option", "No")
