"""What a relay puts in its package, and which lines of STATUS.md it may then retire."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import one_line
from shiftkit.drift.figures import figures_in
from shiftkit.drift.index import indexed_path
from shiftkit.facts.recording import split_line
from shiftkit.folds.ledger import edits_of
from shiftkit.items.identity import Name, identify
from shiftkit.items.steps import Steps
from shiftkit.probes.results import ProbeResult
from shiftkit.status.outline import UNVERIFIED, Item, Role
from shiftkit.store import packages
from shiftkit.store.records import Record, map_of, tag, text_of
from shiftkit.store.secrets import mask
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


def _group(label: str, lines: Sequence[str]) -> list[str]:
    return [f"### {label}", "", *lines, ""] if lines else []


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
    say, status = state.file_language, state.status
    edits = [edit for capture in captures for edit in edits_of(capture)]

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
    if name := text_of(record, "for"):
        warning = say("Unverified: closed for {agent}, from its captures and its diff.", agent=name)
        lead = [packages.paragraph(warning), *[""] * bool(lead), *lead]
    index = [item.text for item in status.items("index")]
    touched = [text for text in index if indexed_path(text) in changed]
    before = [f"`{package}`" for relay in state.last_relays() if (package := text_of(relay, "package"))]
    inputs = _group(say("The relay before"), _bullets(before))
    inputs += _group(say("New facts"), packed("facts", "add"))
    inputs += _group(say("New pitfalls"), packed("pitfalls", "add"))
    inputs += _group(say("Dead ends"), _bullets([edit.text for edit in edits if edit.op == "tried"]))
    outputs = _group(say("Done"), packed("progress", "add") + _bullets(earlier))
    outputs += _group(say("Steps closed"), packed("next", "close"))
    dropped = [f"{edit.text} {edit.below}" for edit in edits if edit.op == "drop" and edit.text]
    outputs += _group(say("Dropped"), _bullets(dropped))
    outputs += _group(say("Files changed"), _bullets([f"`{path}`" for path in changed], "(`git status`)"))
    outputs += _group(say("Probes"), _bullets([_probe(result) for result in probes]))
    left = [" — ".join((step.text, *step.notes)) for step in (*steps.mine, *steps.waiting, *steps.others)]
    goal = status.field("goal")
    known = map_of(record, "files")
    meta = {key: record.get(key) for key in ("id", "kind", "by", "for", "at", "head", "branch", "base")}
    meta["fingerprints"] = {path: known[path] for path in changed[:_MOST_LISTED] if path in known}
    sections = [
        ("", lead),
        (say("Read first"), _bullets([f"`{state.paths.status}`", *(touched or index[:5])])),
        (say("Goal"), [packages.paragraph(mask(goal))] if goal else []),
        (say("Input"), inputs[:-1]),
        (say("Output"), outputs[:-1]),
        (say("Scope"), _bullets(left, state.paths.status)),
    ]
    return packages.render(meta, say("Relay by {agent}", agent=record["by"]), sections)


def _probe(result: ProbeResult) -> str:
    last = one_line(result.tail.strip().rpartition("\n")[2])[:200] if result.red else ""
    return f"{result.name}: {result.state}" + (" (reused)" if result.reused else "") + (f": {last}" if last else "")
