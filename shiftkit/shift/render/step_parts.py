"""The steps in the briefing: the one in hand in full, the next few in a line each, and those that wait."""

from collections.abc import Container, Iterator, Mapping, Sequence

from shiftkit.base.text import one_line
from shiftkit.notes.steps import Step, answer_label, own_step_keys
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.budget import Entry, Part, bullet
from shiftkit.shift.render.known import own_items
from shiftkit.shift.render.notes_file import NotesFile
from shiftkit.shift.render.report import origin_of
from shiftkit.status.outline import Item, item_key
from shiftkit.workspace.feature import BriefingOrder

_FEW = 5
_MOST_MARKED = 12
_IN_HAND, _STEP_LIMIT, _BELOW_WEIGHT = 1000, 1000, 8
# The first step may prove to be done, so the next few must all fit, however many sections the file has.
_WEIGHTS = {BriefingOrder.STEPS: 24}


def step_parts(found: Survey, files: Mapping[str, NotesFile], said: Container[object]) -> Iterator[Part]:
    """What the report has `said` of the first step is not repeated."""
    say, steps = found.state.say, found.steps
    lists = [_StepsOfFile(found, file) for file in files.values()]
    for each in lists:
        if steps.mine and each.has(steps.mine[0]):
            yield each.in_hand(steps.mine[0], said)
    for each in lists if steps.mine else ():
        yield each.queue(say("After that") if each.has(steps.mine[0]) else say("Steps in {file}", file=each.file.name))
    apart = (
        (BriefingOrder.WAITING, say("Waiting, cannot start yet"), [step for step in steps.waiting if not step.refused]),
        (
            BriefingOrder.WAITING,
            say("Refused by the owner: do not do, but drop"),
            [s for s in steps.waiting if s.refused],
        ),
        (BriefingOrder.WAITING, say("Finished by the night, not adopted yet"), [s for s in steps.others if s.night]),
        (BriefingOrder.PROGRESS, say("With others"), [step for step in steps.others if not step.night]),
    )
    for order, heading, listed in apart:
        yield from (each.part(order, heading, list(filter(each.has, listed)), _FEW, named=True) for each in lists)


class _StepsOfFile:
    def __init__(self, found: Survey, file: NotesFile) -> None:
        self.file, self._state, self._mine = file, found.state, found.steps.mine
        self._items = {item.start + 1: item for item in file.document.steps()}
        if file.name != found.state.paths.status and (known := own_step_keys(found.state)):
            from shiftkit.notes.fragments import closable

            for item in closable(file.document):
                if item_key(item.text) in known:
                    file.pass_over(item.start)

    def has(self, step: Step) -> bool:
        return (step.file or self._state.paths.status) == self.file.name

    def in_hand(self, step: Step, said: Container[object]) -> Part:
        say, file, item = self._state.say, self.file, self._items[step.line]
        below = [text for text in file.below(item) if one_line(text).removeprefix("- ") not in said]
        lines = file.claim(item.start, item.end)
        inside = [Entry(_indented(text), _BELOW_WEIGHT, lines, _STEP_LIMIT) for text in below]
        if step.text in said:
            return Part(BriefingOrder.STEPS, say("Under that step"), inside, file.name)
        first = bullet(file.marks_of(item) + self._labels(step, item) + item.text, _IN_HAND, lines, _STEP_LIMIT)
        return Part(BriefingOrder.STEPS, say("Next"), [first, *inside], file.name)

    def queue(self, heading: str) -> Part:
        """The next few, and any marked one further down, since the agent is asked to settle it."""
        later = list(filter(self.has, self._mine[1:]))
        marked = [step for step in later if self.file.mark(step.line - 1, step.line)]
        shown = later[: _how_many([step in marked for step in later])]
        shown += [step for step in marked if step not in shown][: max(_MOST_MARKED - len(shown), 0)]
        # The rest of a short list of someone's own, such as the open problems, is told under its heading.
        queued = self.file.in_long_lists([step.line - 1 for step in later])
        if self.file.name == self._state.paths.status:
            queued |= {item.start for item in own_items(self._state, "next")}
        counted = [step for step in later if step not in shown and (step.stream or step.line - 1 in queued)]
        return self.part(BriefingOrder.STEPS, heading, shown + counted, len(shown))

    def part(
        self, order: BriefingOrder, heading: str, steps: Sequence[Step], most: int, *, named: bool = False
    ) -> Part:
        """Those after the first `most` are only counted. An age that all the others share is said once."""
        file, entries = self.file, []
        shared_age = file.shared_age([self._items[step.line] for step in steps[:most]])
        for at, step in enumerate(steps):
            item = self._items[step.line]
            # One that was just typed, and is not shown here, is told among the added lines.
            lines = (
                range(item.start, item.end) if at >= most and file.is_added(item) else file.claim(item.start, item.end)
            )
            if at >= most:
                entries.append(Entry("", 0, lines))
                continue
            lead = (f"{step.owner}: " if named and step.owner else "") + self._labels(step, item)
            entries.append(
                bullet(lead + file.in_one_line(item, dated=not shared_age), _WEIGHTS.get(order, 4), lines, _STEP_LIMIT)
            )
        return Part(order, heading, entries, file.name, most=most, mark=shared_age)

    def _labels(self, step: Step, item: Item) -> str:
        say = self._state.say
        labels = [f"[{text}]" for text in origin_of(self._state, step)]
        labels += [say("[came back, closed on {day}]", day=step.closed_on)] if step.closed_on else []
        labels += [say("[just added]")] if self.file.is_added(item) else []
        return "".join(f"{label} " for label in labels) + answer_label(step, say)


def _how_many(marked: list[bool]) -> int:
    """A step that looks finished is not one of the few."""
    unmarked = [at for at, is_marked in enumerate(marked) if not is_marked]
    return min(unmarked[_FEW - 2] + 1 if len(unmarked) >= _FEW - 1 else len(marked), _MOST_MARKED)


def _indented(text: str) -> str:
    return text if text.startswith(" ") else f"  {text}"
