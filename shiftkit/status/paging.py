"""A stream's page: all that one status file has and another lacks, in the usual sections."""

from collections import Counter
from collections.abc import Sequence

from shiftkit.base.messages import Language
from shiftkit.status import streams
from shiftkit.status.document import Document
from shiftkit.status.folding import Bearing
from shiftkit.status.formatters import unformatted
from shiftkit.status.outline import FIELD_LABELS, HEADINGS, ROLES, Item, item_key
from shiftkit.status.parts import Part, is_ticked, laid_out, parts_of, words_key
from shiftkit.status.syntax import escape, parse_bullet


def page_of(shared: Document, status: Document, own: str, language: Language) -> tuple[list[str], Bearing]:
    """What makes `status` of `shared` when it is folded in. `own` is the branch's stream, if it has one."""
    before, after = parts_of(shared, shared), parts_of(status, shared)
    gone, new = _surplus(before, after), _surplus(after, before)
    kept: list[Part] = []
    copies: list[Part] = []
    for part in new:
        old = next((each for each in gone if (each.key, each.stream) == (part.key, part.stream)), None)
        if old and (copied := _copies(old, part)):
            gone.remove(old)
            copies += (each._replace(stream=own) for each in copied)
        elif old or part.step or _has_lines(status, shared, part):
            kept.append(part)
    # New bullets can make the reader cut the lines around them otherwise, and that drops nothing.
    moved = {part.key for part in kept}
    gone = [part for part in gone if part.item and (part.key in moved or _has_lines(shared, status, part))]
    names = ["", *(each.name for each in shared.streams)]
    bearing = Bearing(
        copies=tuple(part.key for part in copies),
        drops=tuple(part.digest + (f" {part.step.text}" if part.step and not part.step.done else "") for part in gone),
        first=tuple(key for name in names for key in _first(shared, status, name)),
        ends=tuple(name for name in names if name and not status.stream(name)),
    )
    return _written(shared, status, [*copies, *kept], own, language), bearing


def _surplus(parts: Sequence[Part], others: Sequence[Part]) -> list[Part]:
    left = Counter((part.stream, part.lines) for part in others)
    surplus = []
    for part in parts:
        left[part.stream, part.lines] -= 1
        if left[part.stream, part.lines] < 0:
            surplus.append(part)
    return surplus


def _has_lines(document: Document, other: Document, part: Part) -> bool:
    """Whether the other document lacks a line of this part, or has it less often."""
    here, there = ([line.strip() for line in each.lines] for each in (document, other))
    return any(here.count(line) > there.count(line) for line in here[part.start : part.end] if line)


def _copies(old: Part, new: Part) -> list[Part]:
    """The steps that tell how someone else's note changed, if it only gained ticks, or is a step and gained notes."""
    was, now = ({words_key(line): is_ticked(line) for line in part.below} for part in (old, new))
    if new.role == "decisions" or any(key not in now or now[key] < ticked for key, ticked in was.items()):
        return []
    changed = [line for line in new.below if was.get(words_key(line)) != is_ticked(line)]
    if old.step and new.step:
        return [_step(new.step.text, new.step.done, changed)] if new.step.done >= old.step.done else []
    boxes = filter(None, map(parse_bullet, changed))
    return [_step(box.text, done=True) for box in boxes] if was.keys() == now.keys() else []


def _step(text: str, done: bool, below: Sequence[str] = ()) -> Part:
    box = "x" if done else " "
    lines = (f"- [{box}] {escape(text, boxed=True)}", *("  " + line.removeprefix("  ") for line in below))
    return Part(lines, "next", item=Item("next", text, 0, 0, done))


def _first(shared: Document, status: Document, stream: str) -> list[str]:
    """The fewest leading steps without which the list is in its old order, with the new steps last."""
    old, new = ([item_key(step.text) for step in each.steps(stream)] for each in (shared, status))
    usual = sorted(new, key=lambda key: old.index(key) if key in old else len(old))
    counts = (n for n in range(len(new)) if new[n:] == [key for key in usual if key not in new[:n]])
    return new[: next(counts, 0)]


def _written(shared: Document, status: Document, parts: Sequence[Part], own: str, language: Language) -> list[str]:
    """With the blank lines that Markdown formatters want."""

    def fields(stream: str) -> list[list[str]]:
        changed = (f for f in status.outline.fields if f.stream == stream and f.value != shared.field(f.name, stream))
        return [[language.pick(FIELD_LABELS[field.name]) + escape(field.value, boxed=True)] for field in changed]

    def section(heading: str, *blocks: list[str]) -> list[list[str]]:
        return [[heading], *blocks] if any(blocks) else []

    blocks = [[streams.heading(own or streams.MAIN, bool(own), language)[1:]], *fields(own)]
    for role in ROLES:
        notes = [part for part in parts if part.role == role and (role != "next" or part.stream == own)]
        blocks += section(f"## {language.pick(HEADINGS[role])}", laid_out(notes))
    for name, is_branch in {"": False, **{each.name: each.is_branch for each in status.streams}}.items():
        if name != own:
            steps = laid_out([part for part in parts if part.role == "next" and part.stream == name])
            blocks += section(streams.heading(name or streams.MAIN, is_branch, language), *fields(name), steps)
    blocks.append(laid_out([part for part in parts if part.role is None]))
    return unformatted([line for block in blocks if block for line in ("", *block)][1:])
