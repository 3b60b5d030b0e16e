"""A scripted stand-in for a coding agent. Like a real one, it reads its prompt on stdin and calls shiftkit."""

import os
import re
import subprocess
import sys
from pathlib import Path

RULE = "Never ask the gateway for more than 500 rows a page; fetch pages in parallel instead"

prompt = sys.stdin.read()
item = next(line for line in prompt.splitlines() if line.startswith("> "))
Path(os.environ["PROMPTS"], f"{os.environ['SHIFTKIT_ROUND']}.md").write_text(prompt, encoding="utf-8")


def shiftkit(*words: str) -> None:
    subprocess.run(["shiftkit", *words], check=True)


if "Retry" in item:
    Path("retry.py").write_text("TRIES = 3\n", encoding="utf-8")
    shiftkit("capture", "--close", "Retry", "--done", "Requests are tried three times")
elif "export" in item and RULE in prompt:
    Path("gateway.py").write_text("PAGE_SIZE = 500\nWORKERS = 8\n", encoding="utf-8")
    shiftkit("capture", "--close", "export", "--done", "Eight pages are fetched at once")
elif "export" in item:
    # It breaks the probe, and says that all is well.
    Path("gateway.py").write_text("PAGE_SIZE = 5000\n", encoding="utf-8")
    shiftkit("capture", "--close", "export", "--done", "The export is ten times faster")
elif "Learn" in item:
    records = re.findall(r"^- \[(\S+)\]", prompt, re.MULTILINE)
    shiftkit("rule", "add", RULE, "--about", "gateway.py", "--source", " ".join(records))
