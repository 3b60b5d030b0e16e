"""Record ids for shell completion."""

from collections.abc import Sequence

from shiftkit.errors import ShiftkitError
from shiftkit.project import Project
from shiftkit.store.records import text_of
from shiftkit.text import clip

_MOST = 50


def ids(folder: str | None, prefixes: Sequence[str], incomplete: str) -> list[tuple[str, str]]:
    """Recent ids with a few words on each, newest first."""
    try:
        ws = Project(folder)._workspace()
        records = [*ws.facts.records, *(record for tree in (ws, *ws.siblings) for record in tree.trail.records)]
    except ShiftkitError:
        return []
    found = {
        record["id"]: clip(text_of(record, "text") or text_of(record, "summary") or record["kind"], 50)
        for record in sorted(records, key=lambda record: record["at"], reverse=True)
        if record["id"].startswith(incomplete) and record["id"].replace("-", "").isalnum()
        if not prefixes or record["id"].partition("-")[0] in prefixes
    }
    return list(found.items())[:_MOST]
