"""Record ids for shell completion."""

from collections.abc import Sequence

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.records import Record, text_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.fronts.project import Project

_MOST = 50


def _description(record: Record) -> str:
    """zsh evaluates it, and Typer escapes everything for that but the backslash."""
    text = text_of(record, "text") or text_of(record, "summary") or record["kind"]
    return clip(mask(text), 50).replace("\\", "/")


def ids(folder: str | None, prefixes: Sequence[str], incomplete: str) -> list[tuple[str, str]]:
    """Recent ids with a few words on each, newest first."""
    try:
        state = Project(folder)._state()
        records = [*state.facts.recent(), *state.known.recent()]
    except ShiftkitError:
        return []
    found = {
        record["id"]: _description(record)
        for record in sorted(records, key=lambda record: record["at"], reverse=True)
        if record["id"].startswith(incomplete) and record["id"].replace("-", "").isalnum()
        if not prefixes or record["id"].partition("-")[0] in prefixes
    }
    return list(found.items())[:_MOST]
