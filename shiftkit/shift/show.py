"""`show`: any record, with its history."""

import json

from shiftkit.base import files, times
from shiftkit.base.messages import Language, joined
from shiftkit.base.phrases import labelled, names, word
from shiftkit.base.records import Record, find, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, one_line
from shiftkit.notes.facts.doubt import assess, describe, skipped_remarks
from shiftkit.status.formatters import without_exclusions
from shiftkit.workspace.feature import Shown
from shiftkit.workspace.folds.facts import fold_facts
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.logs import packages
from shiftkit.workspace.state import State

_FRAME = ("v", "id", "at", "by", "kind", "shift", "tree", "session", "after", "text", "summary", "request", "notes")


def gist(record: Record) -> str:
    """What a record says, in its own words."""
    return next((text for key in ("summary", "text", "title", "why") if (text := text_of(record, key))), "")


def _headline(record: Record, say: Language) -> str:
    when = times.local_stamp(moment) if (moment := times.parse_stamp(record["at"])) else record["at"]
    author = record["by"] and say("by {name}", name=record["by"])
    frame = " ".join(filter(None, (when, say.render(word(record["kind"])), record["id"], author)))
    return say.render(labelled(frame, one_line(gist(record))))


def show(state: State, record_id: str) -> Shown:
    record = find([*state.known.recent(), *state.trail.everything(), *state.facts.everything()], record_id)
    by_features = (feature.show(state, record) for feature in state.features())
    shown = next(filter(None, by_features), None) or (_fact if record["kind"] == "fact" else _any)(state, record)
    return shown._replace(lines=(*map(mask, shown.lines), *skipped_remarks(state)))


def _fact(state: State, record: Record) -> Shown:
    say, records = state.say, state.facts.everything()
    statements = fold_facts(records)
    if record["id"] not in statements:
        return _any(state, record)
    family = {name for name, each in statements.items() if each.family == statements[record["id"]].family}
    history = [each for each in records if each["id"] in family or not family.isdisjoint(texts_of(each, "of"))]
    related = assess(state, {name: each for name, each in statements.items() if name in family})
    fact = next(each for each in related if each.id == record["id"])
    details = {
        say("Evidence"): names(fact.evidence),
        say("Watches"): names(fact.watch),
        say("Probe"): fact.probe,
        say("Until"): fact.until,
        say("Tags"): names(fact.tags),
        say("Authority"): " ".join(filter(None, (text_of(record, "authority"), text_of(record, "quote")))),
    }
    lines = [
        f"{fact.id} {describe(fact, say)}",
        *(say.render(labelled(label, value)) for label, value in details.items() if value),
    ]
    lines += [clip(_headline(each, state.say), 200) for each in history]
    return Shown(fact.id, "fact", fact.state, fact.text, record, tuple(history), tuple(lines))


def _value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _any(state: State, record: Record) -> Shown:
    """A relay comes with the captures of its shift and its package; anything else with what speaks of it."""
    shift = text_of(record, "shift")
    history = [
        each
        for each in (*state.facts.everything(), *state.trail.everything())
        if each is record or record["id"] in texts_of(each, "of") or (shift and each.get("shift") == shift)
    ]
    lines = [_headline(record, state.say)]
    name = state.package_of(record)
    if name and (file := files.read_text(state.path(name), name)):
        lines += [name, *without_exclusions(packages.split(file, name)[1]).rstrip().split("\n")]
    else:
        lines += [
            state.say.render(labelled(joined(" ", (" ", word(edit.op), word(edit.role))), edit.text or edit.key))
            for edit in edits_of(record)
        ]
        lines += [
            clip(f"  {key}: {_value(value)}", 200) for key, value in record.items() if key not in (*_FRAME, "edits")
        ]
    lines += [clip(_headline(each, state.say), 200) for each in history if each is not record]
    return Shown(record["id"], record["kind"], None, gist(record), record, tuple(history), tuple(lines))
