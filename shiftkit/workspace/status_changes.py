"""Changes to STATUS.md as data, so that they can be made to another branch's copy of the file."""

import re
from collections.abc import Iterable, Iterator

from shiftkit import times
from shiftkit.status.document import Document
from shiftkit.status.outline import ROLES, Item, Role, item_key
from shiftkit.store.records import Record, maps_of, text_of, texts_of
from shiftkit.text import Language, one_line

_QUESTION_ID = re.compile(r"\bq-[0-9a-z]{10}\b")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d [+-]\d\d:\d\d")


def _items(document: Document, role: Role) -> dict[str, Item]:
    def key(item: Item) -> str:
        # A question's heading changes with its number.
        named = _QUESTION_ID.search(document.block(item)) if role == "decisions" else None
        return named[0] if named else item_key(item.text)

    return {key(item): item for item in reversed(document.items(role))}


def changes_between(before: Document, after: Document) -> list[Record]:
    changes: list[Record] = [
        {"op": "set", "field": name, "text": after.field(name)}
        for name in ("goal", "relay")
        if after.field(name) and after.field(name) != before.field(name)
    ]
    for role in ROLES:
        changes += ({"in": role} | change for change in _item_changes(before, after, role))
    return changes


def _item_changes(before: Document, after: Document, role: Role) -> Iterator[Record]:
    old, new = _items(before, role), _items(after, role)
    yield from ({"op": "drop", "key": key} for key in old if key not in new)
    first_kept = min((item.start for key, item in new.items() if key in old and not item.done), default=-1)
    leading = [(key, item) for key, item in new.items() if item.start < first_kept]
    # Each one added at the top pushes the one before it down, so those go in bottom first.
    for key, item in leading + [entry for entry in reversed(new.items()) if entry not in leading]:
        was = old.get(key)
        if role == "decisions":
            if was is None or before.block(was).splitlines()[1:] != after.block(item).splitlines()[1:]:
                yield {"op": "block", "key": key, "lines": after.block(item).rstrip().splitlines()}
            continue
        if was is None:
            yield {"op": "first" if item.start < first_kept else "add", "key": key, "text": item.text}
            was = item._replace(done=False, children=())
        if item.done != was.done:
            yield {"op": "close" if item.done else "reopen", "key": key}
        yield from ({"op": "note", "key": key, "text": text} for text in item.children if text not in was.children)
        yield from ({"op": "unnote", "key": key, "text": text} for text in was.children if text not in item.children)


def with_changes(document: Document, records: Iterable[Record], language: Language) -> Document:
    """Make the changes that the `status` records hold. One that no longer applies is passed over."""
    for record in records:
        for change in maps_of(record, "changes") if record["kind"] == "status" else ():
            if change.get("op") == "set":
                document = _with_field(document, change, language)
            elif change.get("in") in ROLES:
                document = _with_item_change(document, change, language)
    return document


def _with_field(document: Document, change: Record, language: Language) -> Document:
    text = text_of(change, "text")
    if change.get("field") == "goal":
        return document.with_field("goal", text, language)
    old, new = (
        times.parse_stamp(m[0]) if (m := _MOMENT.search(t)) else None for t in (document.field("relay") or "", text)
    )
    return document if old and new and old > new else document.with_field("relay", text, language)


def _with_item_change(document: Document, change: Record, language: Language) -> Document:
    role, op, text = change["in"], change.get("op"), text_of(change, "text")
    item = _items(document, role).get(text_of(change, "key"))
    if op == "block":
        document = document.remove([item]) if item else document
        return document.insert_block(role, [one_line(line) for line in texts_of(change, "lines")], language)
    if item is None:
        return document.add(role, [text], language, first=op == "first") if op in ("add", "first") else document
    match op:
        case "drop":
            return document.remove([item])
        case "close" if not item.done:
            return document.tick(item)
        case "reopen" if item.done:
            return document.untick(item)
        case "note" if text not in item.children:
            return document.add_child(item, text)
        case "unnote":
            return document.remove_children(item, [text])
    return document
