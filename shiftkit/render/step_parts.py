"""The steps in the briefing: the one in hand in full, the next few in a line each, and those that wait."""

from collections.abc import Iterator, Mapping

from shiftkit.base.text import one_line
from shiftkit.checks.survey import Survey
from shiftkit.items.steps import Step
from shiftkit.render.budget import Entry, Part, bullet
from shiftkit.render.known import own_items
from shiftkit.render.notes_file import NotesFile
from shiftkit.render.report import origin_of
from shiftkit.status.outline import Item
from shiftkit.workspace.feature import BriefingOrder

_FEW = 5
_MOST_MARKED = 12
_IN_HAND, _IN_HAND_LIMIT, _BELOW_WEIGHT, _WEIGHT = 1000, 1000, 8, 4


def step_parts(found: Survey, files: Mapping[str, NotesFile], said: str) -> Iterator[Part]:
    """What the report has `said` of the first step is not repeated."""
    say, steps, main = found.state.say, found.steps, found.state.paths.status
    items = {(name, item.start + 1): item for name, file in files.items() for item in file.document.steps()}

    def place(step: Step) -> tuple[NotesFile, Item]:
        return files[step.file or main], items[step.file or main, step.line]

    def entry(step: Step, lead: str = "", *, shown: bool = True) -> Entry:
        file, item = place(step)
        if not shown:
            # One that was just typed is told among the added lines.
            return Entry(
                "", 0, range(item.start, item.end) if file.is_added(item) else file.claim(item.start, item.end)
            )
        lead += "".join(f"[{text}] " for text in origin_of(found.state, step))
        lead += say("[came back, closed on {day}]", day=step.closed_on) + " " if step.closed_on else ""
        lead += say("[just added]") + " " if file.is_added(item) else ""
        return bullet(lead + file.in_one_line(item), _WEIGHT, file.claim(item.start, item.end))

    if steps.mine:
        file, item = place(steps.mine[0])
        below = [text for text in file.below(item) if one_line(text).removeprefix("- ") not in said]
        lines = file.claim(item.start, item.end)
        inside = [Entry(_indented(text), _BELOW_WEIGHT, lines, _IN_HAND_LIMIT) for text in below]
        marks = file.marks_of(item)
        if one_line(item.text) in said and file.marks_of(item, dated=False) in said:
            yield Part(BriefingOrder.STEPS, say("Under that step"), inside, file.name)
        else:
            marks += say("[came back, closed on {day}]", day=day) + " " if (day := steps.mine[0].closed_on) else ""
            marks += "".join(f"[{text}] " for text in origin_of(found.state, steps.mine[0]))
            marks += say("[just added]") + " " if file.is_added(item) else ""
            first = bullet(marks + item.text, _IN_HAND, lines, _IN_HAND_LIMIT)
            yield Part(BriefingOrder.STEPS, say("Next"), [first, *inside], file.name)
        for name in files:
            own = {each.start for each in own_items(found.state, "next")} if name == main else set()
            own |= {step.line - 1 for step in steps.mine if step.stream}
            later = [step for step in steps.mine[1:] if (step.file or main) == name]
            marked = [step for step in later if files[name].mark(step.line - 1, step.line)]
            shown = _how_many([step in marked for step in later])
            # The agent is asked to settle every marked step, so those further down are shown too.
            further = [step for step in marked if step not in later[:shown]][: max(_MOST_MARKED - shown, 0)]
            later[shown:] = [*further, *(step for step in later[shown:] if step not in further)]
            shown += len(further)
            # The rest of a short list of someone's own, such as the open problems, is told under its heading.
            queued = files[name].in_long_lists([step.line - 1 for step in later]) | own
            later[shown:] = (step for step in later[shown:] if step.line - 1 in queued)
            entries = [entry(step, shown=at < shown) for at, step in enumerate(later)]
            heading = say("After that") if name == file.name else say("Steps in {file}", file=name)
            yield Part(BriefingOrder.STEPS, heading, entries, name, most=shown)
    lists = (
        (BriefingOrder.WAITING, say("Waiting, cannot start yet"), steps.waiting),
        (BriefingOrder.WAITING, say("Finished by the night, not adopted yet"), [s for s in steps.others if s.night]),
        (BriefingOrder.PROGRESS, say("With others"), [step for step in steps.others if not step.night]),
    )
    for order, heading, listed in lists:
        for name in files:
            numbered = enumerate(step for step in listed if (step.file or main) == name)
            entries = [entry(step, f"{step.owner}: " if step.owner else "", shown=at < _FEW) for at, step in numbered]
            yield Part(order, heading, entries, name, most=_FEW)


def _how_many(marked: list[bool]) -> int:
    """A step that looks finished is not one of the few."""
    unmarked = [at for at, is_marked in enumerate(marked) if not is_marked]
    return min(unmarked[_FEW - 2] + 1 if len(unmarked) >= _FEW - 1 else len(marked), _MOST_MARKED)


def _indented(text: str) -> str:
    return text if text.startswith(" ") else f"  {text}"
