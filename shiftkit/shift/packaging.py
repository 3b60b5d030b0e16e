"""What a relay puts in its package, and which lines of STATUS.md it may then retire or move."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import msg
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.records import Record, map_of, tag, text_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import one_line
from shiftkit.evidence.drift.figures import figures_in
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.notes.facts.recording import split_line
from shiftkit.notes.identity import Name, identify
from shiftkit.notes.steps import Steps
from shiftkit.status.document import Document
from shiftkit.status.outline import UNVERIFIED, Item, Role, item_key
from shiftkit.workspace.folds.ledger import edits_in
from shiftkit.workspace.logs import packages
from shiftkit.workspace.state import State

UNVERIFIED_DAYS = 7
_MOST_LISTED = 30


class Lines(NamedTuple):
    """The lines that go into this package, with their digests by label; and those that leave the file."""

    packed: dict[Item, Name]
    digests: dict[str, str]
    retired: dict[str, Item]


def names_in(state: State, role: Role) -> dict[Item, Name]:
    """A fact's line goes by the fact's id."""
    if role != "facts":
        return identify(state, role).names
    return {
        item: Name(role, fact, fact) for item in state.status.items(role) for fact in [split_line(item.text)[1] or ""]
    }


def raw_lines(state: State, item: Item) -> list[str]:
    """An item as it was typed, for a package."""
    return mask("\n".join(state.status.bare_lines(item.start, item.end))).rstrip().split("\n")


def is_old(state: State, item: Item, packaged_at: str) -> bool:
    """Of an earlier day. Unverified work stays in sight for longer, and a tied figure is still kept fresh."""
    moment = times.parse_stamp(packaged_at)
    days = UNVERIFIED_DAYS if item.text.startswith(UNVERIFIED) else 1
    is_due = moment is not None and (state.now.astimezone().date() - moment.astimezone().date()).days >= days
    return is_due and not any(figures_in(state.status.block(item)))


def sort_lines(state: State) -> Lines:
    """A line retires once an earlier day's relay has packaged it exactly as it is, and there is newer work."""
    ticked = {item: name for item, name in names_in(state, "next").items() if item.done}
    # A ticked step stays while a step under it is open.
    lines, steps = Lines({}, {}, {}), state.status.steps()
    for item, name in (names_in(state, "progress") | names_in(state, "facts") | ticked).items():
        if item.form != "bullet" or not state.ledger.is_ours(name.label):
            continue
        digest, entry = tag("\n".join(raw_lines(state, item))), state.ledger.entries[name.label]
        if entry.packaged != digest:
            lines.packed[item] = name
            lines.digests.setdefault(name.label, digest)
        elif is_old(state, item, entry.packaged_at) and not any(item.start < s.start < item.end for s in steps):
            lines.retired[name.label] = item
    return lines._replace(retired={s: i for s, i in lines.retired.items() if s not in lines.digests and lines.packed})


def with_open_steps_together(state: State) -> Document:
    """In a plain list, a ticked step of ours moves above the open ones. No other line changes its order."""
    status, names = state.status, names_in(state, "next")
    top = end = None
    for step in sorted(names, key=lambda step: step.start):
        if state.status.lines[step.start].startswith(("- [", "* [")) and not step.stream:
            top, end = top if step.start == end else None, step.end
            if not step.done:
                top = step.start if top is None else top
            elif top is not None and state.ledger.is_ours(names[step].label) and "[ ]" not in state.status.block(step):
                moved, passed = status.bare_lines(step.start, step.end), status.bare_lines(top, step.start)
                status, top = status.splice(top, step.end, [*moved, *passed]), top + len(moved)
    return status


def _bullets(texts: Sequence[str], more: str = "") -> list[str]:
    extra = [f"- +{len(texts) - _MOST_LISTED} {more}".rstrip()] if len(texts) > _MOST_LISTED else []
    return [packages.bullet(mask(text)) for text in texts[:_MOST_LISTED]] + extra


def relay_package(
    state: State,
    record: Record,
    captures: list[Record],
    lines: Lines,
    changed: Sequence[str],
    probes: Sequence[ProbeResult],
    steps: Steps,
) -> str:
    """What this shift changed, and no more. The record has the position, and STATUS.md all that still holds."""
    say = state.file_language
    edits = edits_in(captures)

    def packed(role: str, op: str) -> list[str]:
        """The lines as they stand, and what this shift wrote that no longer does or that is not ours to retire."""
        items = [item for item in lines.packed if item.role == role]
        keys = {lines.packed[item].id for item in items}
        rest = {edit.identity: edit.text for edit in edits if (edit.role, edit.op) == (role, op) and edit.text}
        return [line for item in items for line in raw_lines(state, item)] + [
            packages.bullet(text) for key, text in rest.items() if key not in keys
        ]

    summary = text_of(record, "summary")
    earlier = [s for capture in captures if (s := text_of(capture, "summary")) and s != summary]
    lead = [packages.paragraph(summary)] if summary else []
    said = [packages.bullet(summary)]
    if name := text_of(record, "for"):
        warning = say("Unverified: closed for {agent}, from its captures and its diff.", agent=name)
        lead = [packages.paragraph(warning), *[""] * bool(lead), *lead]
    # An unverified line that was checked since is under Done.
    drops = (edit for edit in edits if edit.op == "drop" and not (edit.replaced and edit.role == "progress"))
    dropped = [f"{edit.text} {edit.below}" for edit in drops if edit.text]
    added = {edit.item for edit in edits if edit.role == "next" and edit.op in ("add", "first", "reopen")}
    new_steps = [step.text for group in steps for step in group if item_key(step.text) in added]
    goals = [goal for capture in captures if (goal := text_of(capture, "goal"))]
    progress = packed("progress", "add") + _bullets(earlier)
    done, unverified = _sorted_by_proof([line for line in progress if line not in said])
    sections = [
        (say("Goal"), [packages.paragraph(mask(goal)) for goal in goals[-1:]]),
        (say("Done"), done),
        (say("Not checked"), unverified),
        (say("Steps closed"), packed("next", "close")),
        (say("Dropped"), _bullets(dropped)),
        (say("New steps"), _bullets(new_steps, state.paths.status)),
        (say("New facts"), packed("facts", "add")),
        (say("New pitfalls"), packed("pitfalls", "add")),
        (say("Dead ends"), _bullets([edit.text for edit in edits if edit.op == "tried"])),
        (say("New in the file index"), packed("index", "add")),
        (say("Files changed"), _bullets([f"`{path}`" for path in changed], "(`git status`)")),
        (say("Probes"), _bullets([say.render(_probe(result)) for result in probes if _is_news(state, result)])),
    ]
    meta = {key: record.get(key) for key in ("id", "kind", "by", "for", "at")}
    return packages.render(meta, say("Relay by {agent}", agent=record["by"]), [("", lead), *sections])


def _sorted_by_proof(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """The lines of what was checked, and those of what was not. An indented one goes with the bullet above it."""
    done: list[str] = []
    unverified: list[str] = []
    own = done
    for line in lines:
        if line[:1].strip():
            own = unverified if line.partition(" ")[2].startswith(UNVERIFIED) else done
        own.append(line)
    return done, unverified


def _is_news(state: State, result: ProbeResult) -> bool:
    """A failure, or another result than the relay before had."""
    earlier = (map_of(relay, "probes").get(result.name, result.state) for relay in state.last_relays())
    return result.red or any(was != result.state for was in earlier)


def _probe(result: ProbeResult) -> str:
    last = one_line(result.tail.strip().rpartition("\n")[2])[:200] if result.red else ""
    return labelled(noted(labelled(result.name, word(result.state)), msg("reused") if result.reused else ""), last)
