"""The lines that tell git how to merge the state files, and a forge which of them to fold away in a review."""

from pathlib import Path

from shiftkit.base import files
from shiftkit.base.git.repository import pattern
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

MERGE_DRIVER = "shiftkit"
GENERATED = "linguist-generated=true"


def _place(state: State) -> tuple[Path, str] | None:
    """The attributes file, and what its patterns start with."""
    if not state.settings[schema.PRIVATE]:
        return state.path(ATTRIBUTES_FILE), ""
    location = state.git.location
    return (location.common_dir / "info" / "attributes", location.prefix) if location else None


def _is_facts_union(state: State, prefix: str, line: bytes) -> bool:
    """Whether this is the line that releases up to 0.2 wrote for the facts."""
    return line.split() == f"{pattern(prefix + state.paths.facts)} merge=union".encode().split()


def has_outdated_attributes(state: State) -> bool:
    if not (place := _place(state)):
        return False
    lines = (files.read_bytes(place[0], ATTRIBUTES_FILE) or b"").splitlines()
    return any(_is_facts_union(state, place[1], line) for line in lines)


def attributes_change(state: State, *, driver: bool = False) -> tuple[Path, bytes] | None:
    """The attributes file with the missing lines added, or None when it is as it should be."""
    if not (place := _place(state)):
        return None
    path, prefix = place
    # People type facts over several lines, and a union keeps only once the lines that two such facts end in.
    merges = {state.paths.facts: MERGE_DRIVER, state.paths.trail: "union"}
    if driver:
        merges[state.paths.status] = MERGE_DRIVER
    lines = [f"{pattern(prefix + name)} merge={how}" for name, how in merges.items()]
    if driver and not state.settings[schema.PRIVATE]:
        # The status file, or a branch's page, tells the reviewer what the logs and the packages hold.
        paths = state.paths
        generated = [pattern(paths.trail), f"{pattern(paths.handoffs)}/????-??-??-*.md"]
        if state.settings[schema.RELAY_ON_BRANCH] == "package":
            generated += [pattern(paths.facts), f"{pattern(paths.unbooked)}/*", f"{pattern(paths.streams)}/.gitkeep"]
        lines += [f"{each} {GENERATED}" for each in generated]
    before = files.read_bytes(path, ATTRIBUTES_FILE) or b""
    wanted = (files.with_lines(path, lines) or before).splitlines(keepends=True)
    after = b"".join(line for line in wanted if not _is_facts_union(state, prefix, line))
    return None if after == before else (path, after)


def ensure_attributes(state: State, *, driver: bool = False) -> None:
    if change := attributes_change(state, driver=driver):
        files.replace(*change)
