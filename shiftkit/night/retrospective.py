"""What there is to learn from since the last retrospective, and the evidence that its prompt quotes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import msg
from shiftkit.base.phrases import clauses, labelled, noted
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import clip, some_of
from shiftkit.base.trust import inside
from shiftkit.night.folder import NightFolder, folders_nearby, known_rounds, night_records, patch_name
from shiftkit.night.history import OUTCOMES, AgendaItem, NightRound, round_of
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.state import State

_MOST_RECORDS = 12
_MOST_QUOTED = 24
_QUOTED_COLUMNS = 200
_HANDOFF_ENDS = {
    "handoff.fail": msg("A handoff failed"),
    "handoff.reject": msg("A handoff was refused"),
    "handoff.revise": msg("A handoff was sent back"),
}


class Setback(NamedTuple):
    """`quotes` are stretches of a patch, a log or a report, each under its title."""

    record: Record
    text: str
    quotes: tuple[tuple[str, str], ...] = ()


def retrospective(state: State) -> AgendaItem | None:
    """It takes the newest records. What is older than all that any retrospective took is let go."""
    taken = {name for each in known_rounds(state) if each.has_concluded or each.lessons for name in each.item.records}
    found = sorted(setbacks(state), key=lambda each: each.record["at"])
    since = min((each.record["at"] for each in found if each.record["id"] in taken), default="")
    new = [each for each in found if each.record["id"] not in taken and each.record["at"] >= since][-_MOST_RECORDS:]
    if not new:
        return None
    title = state.say.plural("Learn from {count} setback", "Learn from {count} setbacks", len(new))
    lines = tuple(f"[{each.record['id']}] {clip(state.say.render(each.text), 700)}" for each in new)
    return AgendaItem("retrospective", "retrospective", title, lines, records=tuple(each.record["id"] for each in new))


def quoted(title: str, text: str) -> list[str]:
    """Indented, so that nothing in it can pass for a part of the prompt."""
    lines = [clip(f"| {line.expandtabs(4)}", _QUOTED_COLUMNS) for line in text.splitlines() if line.strip()]
    rest = [f"… +{len(lines) - _MOST_QUOTED}"] if lines[_MOST_QUOTED:] else []
    return [f"  {title}", *(f"  {line}" for line in (*lines[:_MOST_QUOTED], *rest))] if lines else []


def setbacks(state: State) -> Iterator[Setback]:
    folders = {folder.id: folder for folder in folders_nearby(state)}
    for record in (each for each in night_records(state) if each["kind"] == "night.round"):
        result = round_of(record)
        if result.outcome in ("rolled_back", "denied", "timeout") and result.item.kind != "retrospective":
            folder = folders.get(next(iter(texts_of(record, "of")), ""))
            yield Setback(record, _of_round(result), _evidence(folder, result) if folder else ())
    yield from _in_trail(state)
    yield from _in_facts(state)


def _of_round(result: NightRound) -> str:
    what = msg(
        'Night round {number} on "{title}", {outcome}: {why}',
        number=result.number,
        title=result.item.title,
        outcome=OUTCOMES[result.outcome],
        why=result.why,
    )
    besides = {
        msg("it changed"): some_of(result.files, 6),
        msg("it claimed"): some_of([*dict.fromkeys((*result.done, *result.unverified))]),
        msg("it was denied"): some_of(result.denied) if result.outcome != "denied" else "",
    }
    return noted(what, clauses(labelled(label, text) for label, text in besides.items() if text))


def _evidence(folder: NightFolder, result: NightRound) -> tuple[tuple[str, str], ...]:
    patch = _read(folder.root, folder.shown(patch_name(result.number))).splitlines()
    changes = (line for line in patch if line.startswith(("+", "-", " ")) and not line.startswith("--- "))
    output = text_of(folder.load(f"round-{result.number}"), "red").splitlines()[-_MOST_QUOTED:]
    return (msg("Its change:"), "\n".join(changes)), (msg("The probe's output ended:"), "\n".join(output))


def _in_trail(state: State) -> Iterator[Setback]:
    records = {record["id"]: record for record in state.trail.recent()}
    steps = {edit.item: edit.text for record in records.values() for edit in edits_of(record) if edit.op == "add"}
    for record in records.values():
        kind, summary = record["kind"], text_of(record, "summary")
        if tried := [noted(edit.text, steps.get(edit.key)) for edit in edits_of(record) if edit.op == "tried"]:
            yield Setback(record, labelled(msg("A dead end"), clauses(tried)))
        elif kind in _HANDOFF_ENDS:
            task = clauses(text_of(records.get(name, {}), "summary") for name in texts_of(record, "of"))
            yield Setback(record, labelled(noted(_HANDOFF_ENDS[kind], task), summary))
        elif kind == "review.record" and record.get("verdict") in ("REVISE", "NEEDS_EVIDENCE"):
            report = _read(state.root, text_of(record, "package")).partition("\n# ")[2].partition("\n")[2]
            report = re.sub(r"(?m)^<!--.*-->$", "", report)
            yield Setback(record, labelled(msg("A review found fault"), summary), ((msg("Its report:"), report),))
        elif kind == "review.rule":
            ruling = noted(summary, text_of(record, "quote"))
            yield Setback(record, labelled(msg("The owner ruled on a review"), ruling))


def _in_facts(state: State) -> Iterator[Setback]:
    records = {record["id"]: record for record in state.facts.recent() if not record.get("redacted")}

    def texts(names: Sequence[str]) -> str:
        return some_of([text_of(records[name], "text") for name in names if name in records])

    for record in (record for record in records.values() if not record.get("lesson")):
        kind, text = record["kind"], text_of(record, "text")
        if kind == "fact" and (old := texts(texts_of(record, "corrects"))) and old != text:
            yield Setback(record, msg('The fact "{old}" was corrected to "{new}"', old=old, new=text))
        elif kind == "retract" and (old := texts(texts_of(record, "of"))):
            yield Setback(record, noted(labelled(msg("A fact was retracted"), old), text_of(record, "why")))
        elif kind == "rule" and record.get("authority"):
            yield Setback(record, noted(labelled(msg("The owner had to set a rule"), text), text_of(record, "quote")))


def _read(root: Path, name: str) -> str:
    with suppress(ShiftkitError):
        if name and (file := files.read_text(inside(root, name), name)):
            return file.text
    return ""
