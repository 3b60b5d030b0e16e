"""Notes that a project keeps beside the file that shiftkit writes."""

import re
from typing import NamedTuple

from shiftkit.status.document import Document
from shiftkit.workspace.paths import STATUS_NAMES
from shiftkit.workspace.state import State


class OtherNotes(NamedTuple):
    """`status_file` is the file to name as the project's notes, or None while it has none.

    `read_only` has the files whose text and steps count too, though nothing is written to them.
    `passed_over` has those that merely look like status files.
    """

    status_file: str | None
    read_only: dict[str, Document]
    passed_over: tuple[str, ...]


def other_notes(state: State) -> OtherNotes:
    paths = state.paths
    linked = re.findall(r"\[([^\]]+)\]\(", state.status.field("read") or "")
    names = [name for name in dict.fromkeys((paths.read_only, *linked)) if name and name != paths.status]
    read_only = {name: document for name in names if (document := state.outlines.other(state.root, name))}
    main = paths.status if state.status_file or state.status.text else next(iter(read_only), None)
    if not names and (main is None or paths.status.upper() in map(str.upper, STATUS_NAMES)):
        return OtherNotes(main, {}, ())
    from shiftkit.workspace.status_search import candidates

    taken = (paths.status, *read_only)
    return OtherNotes(main, read_only, tuple(each.name for each in candidates(state.root) if each.name not in taken))
