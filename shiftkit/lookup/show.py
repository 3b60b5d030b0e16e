"""`show`: any record, with its history."""

from shiftkit.base.text import clip, one_line
from shiftkit.facts.doubt import assess, describe
from shiftkit.folds.facts import fold_facts
from shiftkit.folds.shifts import edits_of
from shiftkit.store import files, packages
from shiftkit.store.records import Record, find, text_of, texts_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.feature import Shown
from shiftkit.workspace.workspace import Workspace

_FRAME = ("v", "id", "at", "by", "kind", "shift", "tree", "session", "after", "text", "summary", "request", "notes")


def gist(record: Record) -> str:
    """What a record says, in its own words."""
    return next((text for key in ("summary", "text", "title", "why") if (text := text_of(record, key))), "")


def headline(record: Record) -> str:
    when = record["at"][:16].replace("T", " ") + "Z" if record["at"] else ""
    frame = " ".join(filter(None, (when, record["kind"], record["id"], record["by"] and f"by {record['by']}")))
    return frame + (f": {one_line(gist(record))}" if gist(record) else "")


def show(ws: Workspace, record_id: str) -> Shown:
    nearby = [record for sibling in ws.siblings for record in sibling.trail.records]
    record = find([*nearby, *ws.trail.everything(), *ws.facts.everything()], record_id)
    by_features = (feature.show(ws, record) for feature in ws.features())
    shown = next(filter(None, by_features), None) or (_fact if record["kind"] == "fact" else _any)(ws, record)
    return shown._replace(lines=tuple(map(mask, shown.lines)))


def _fact(ws: Workspace, record: Record) -> Shown:
    say, records = ws.say, ws.facts.everything()
    statements = fold_facts(records)
    if record["id"] not in statements:
        return _any(ws, record)
    family = {name for name, each in statements.items() if each.family == statements[record["id"]].family}
    history = [each for each in records if each["id"] in family or not family.isdisjoint(texts_of(each, "of"))]
    fact = next(each for each in assess(ws, history) if each.id == record["id"])
    details = {
        say("Evidence", "证据"): ", ".join(fact.evidence),
        say("Watches", "监视"): ", ".join(fact.watch),
        say("Probe", "探针"): fact.probe,
        say("Until", "有效期至"): fact.until,
        say("Tags", "标签"): ", ".join(fact.tags),
        say("Authority", "授权"): " ".join(filter(None, (text_of(record, "authority"), text_of(record, "quote")))),
    }
    lines = [f"{fact.id} {describe(fact, say)}", *(f"{label}: {value}" for label, value in details.items() if value)]
    lines += [clip(headline(each), 200) for each in history]
    return Shown(fact.id, "fact", fact.state, fact.text, record, tuple(history), tuple(lines))


def _any(ws: Workspace, record: Record) -> Shown:
    """A relay comes with the captures of its shift and its package; anything else with what speaks of it."""
    shift = text_of(record, "shift")
    history = [
        each
        for each in (*ws.facts.everything(), *ws.trail.everything())
        if each is record or record["id"] in texts_of(each, "of") or (shift and each.get("shift") == shift)
    ]
    lines = [headline(record)]
    name = ws.package_of(record)
    if name and (file := files.read_text(ws.path(name), name)):
        lines += [name, *packages.split(file, name)[1].split("\n")]
    else:
        lines += [f"  {edit.op} {edit.role}: {edit.text or edit.key}" for edit in edits_of(record)]
        lines += [clip(f"  {key}: {value}", 200) for key, value in record.items() if key not in (*_FRAME, "edits")]
    lines += [clip(headline(each), 200) for each in history if each is not record]
    return Shown(record["id"], record["kind"], None, gist(record), record, tuple(history), tuple(lines))
