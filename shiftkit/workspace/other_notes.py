"""Notes that a project keeps beside the file that shiftkit writes."""

import re
from typing import NamedTuple

from shiftkit.status.document import Document
from shiftkit.workspace.paths import STATUS_NAMES
from shiftkit.workspace.plan import Plan, plan_in_use
from shiftkit.workspace.state import State


class OtherNotes(NamedTuple):
    """`status_file` is the file to name as the project's notes, or None while it has none.

    `read_only` has the files whose text and steps count too, though nothing is written to them.
    `passed_over` has those that merely look like status files. `plan` is the plan in use.
    """

    status_file: str | None
    read_only: dict[str, Document]
    passed_over: tuple[str, ...]
    plan: Plan | None


def named_notes(state: State) -> list[str]:
    linked = re.findall(r"\[([^\]]+)\]\(", state.status.field("read") or "")
    return [name for name in dict.fromkeys((state.paths.read_only, *linked)) if name and name != state.paths.status]


def read_only_notes(state: State) -> dict[str, Document]:
    return {name: document for name in named_notes(state) if (document := state.stored.site.notes(name))}


def all_notes(state: State) -> dict[str, Document]:
    """The status file first."""
    return {state.paths.status: state.status} | read_only_notes(state)


def unclear_notes(state: State) -> str | None:
    """The first file that may hold work, though it has no list of steps."""
    return next((name for name, document in all_notes(state).items() if document.is_unclear), None)


def notes_and_plan(state: State) -> dict[str, Document]:
    """The files that are only read, and whose lines can be taken or closed."""
    plan = plan_in_use(state)
    return read_only_notes(state) | ({plan.name: plan.document} if plan else {})


def other_notes(state: State) -> OtherNotes:
    """This may search the project's folders."""
    paths, read_only, plan = state.paths, read_only_notes(state), plan_in_use(state)
    main = paths.status if state.status_file or state.status.text else next(iter(read_only), None)
    if not named_notes(state) and (main is None or paths.status.upper() in map(str.upper, STATUS_NAMES)):
        return OtherNotes(main, {}, (), plan)
    from shiftkit.workspace.status_search import candidates

    taken = (paths.status, *read_only, plan and plan.name)
    passed_over = tuple(each.name for each in candidates(state.root) if each.name not in taken)
    return OtherNotes(main, read_only, passed_over, plan)
