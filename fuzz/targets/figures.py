"""Refreshing any text changes only tied numbers, and once is enough. A NUL parts the text from its source file."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

from shiftkit.evidence.drift.figures import STALE, figures_in, refresh
from shiftkit.workspace.state import Caller, State

SEEDS = [
    'At 87.5%<!-- source: a.json#totals.percent --> of -1,200<!-- source: a.json#n -->\0{"totals": {"percent": 9e-7}}',
    "| **1,200** ms <!--source: a.yaml#runs.0--> | v1.2<!-- source: a.yaml#n -->\r\n\0runs: [-12345.5]\nn: '1,000'",
    "```\n1<!-- source: a.json#0 -->\n```\n`2<!-- source: probe:t#passed -->` 3-4<!-- source: a.json#0 -->\0[-1e+30]",
]

_FOLDER = tempfile.TemporaryDirectory()
_ROOT = Path(_FOLDER.name).resolve()
_STATE = State(_ROOT, Caller(_ROOT, lambda: datetime.now(UTC), lambda _: []))


def check(data: bytes) -> None:
    markdown, _, source = data.partition(b"\0")
    text = markdown.decode(errors="replace")
    for name in ("a.json", "a.yaml"):
        (_ROOT / name).write_bytes(source)
    fresh = refresh(_STATE, "README.md", text)
    assert any(each.code == STALE for each in fresh.findings) or fresh.text == text
    assert [each.source for each in figures_in(fresh.text)] == [each.source for each in figures_in(text)]
    again = refresh(_STATE, "README.md", fresh.text)
    assert all(each.code != STALE for each in again.findings), "still stale after a refresh"
