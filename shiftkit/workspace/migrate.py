"""What earlier releases stored, in today's form. No other module knows their forms.

Each step runs where its file is read, and writes nothing: a checkout may be read-only, and a merge can bring old
records at any time. The next write stores today's form and removes the old file. No record or package is rewritten.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from shiftkit.base import times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.repository import Git
from shiftkit.base.local import LocalFolder
from shiftkit.base.messages import Language
from shiftkit.base.records import Record, is_framed, map_of, maps_of, tag, text_of, texts_of
from shiftkit.base.secrets import mask_unread
from shiftkit.base.text import one_line
from shiftkit.status.document import Document
from shiftkit.status.outline import ROLES, Item, Role, item_key, relay_order, spelling_key
from shiftkit.workspace.logs import packages

if TYPE_CHECKING:
    from shiftkit.status.folding import Bearing

CONVERSATION_FOLDERS = frozenset(("activity", "checkpoints", "shifts"))
_QUESTION_ID = r"\bq-[0-9a-z]{10}\b"
_EXCERPT_HINT = r"\A\ufeff?<!-- shiftkit: .*?-->"
_SPENDING, _MOVES = "spend/journal.json", "handoffs/steps.json"
_DAMAGED = (ValueError, LookupError, TypeError, AttributeError)
_POSIX_HOOK = r"shiftkit hook --shell [\w-]+ 2>/dev/null \|\| true"


# Up to 0.2, spending and the moves of handoffs each had a local file of copies.


def side_records(folder: LocalFolder, tree: str) -> list[Record]:
    """What those files hold, as a side log has it. The journal's `authorization` becomes a `grant`."""
    journal, moves = folder.load(_SPENDING), folder.load(_MOVES)
    spent = maps_of(journal, "records")
    spent = spent if journal.get("tree") == tree and all(map(is_framed, spent)) else []
    name = journal.get("authorization")
    grants = [each | {"id": f"grant-{name}", "kind": "grant", "of": [name]} for each in spent if each["id"] == name]
    return [*(move for handoff in moves for move in maps_of(moves, handoff) if is_framed(move)), *spent, *grants]


def remove_side_files(folder: LocalFolder) -> None:
    """Once the side log has their records."""
    for name in (_SPENDING, _MOVES):
        folder.remove(name)


# Up to 0.2, a conversation was spread over three local folders.


def conversations(folder: LocalFolder, tree: str) -> list[dict[str, Any]]:
    """What those hold, as the fields of each `Conversation`."""
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for name in folder.names("activity"):
        with suppress(*_DAMAGED):
            activity, words = _sealed(folder, name), _sealed(folder, name.replace("activity", "checkpoints", 1))
            found[activity["by"], activity["session"]] = _from_hooks(activity, words)
    for sign_in in map(folder.load, folder.names("shifts")):
        with suppress(*_DAMAGED):
            if sign_in["tree"] == tree:
                who = text_of(sign_in, "by"), text_of(sign_in, "session")
                found[who] = _with_sign_in(found.get(who, {}), sign_in)
    return [fields | {"agent": agent, "session": session} for (agent, session), fields in found.items()]


def remove_conversations(folder: LocalFolder) -> None:
    """Once each has its own file."""
    import shutil

    for name in CONVERSATION_FOLDERS:
        with suppress(ShiftkitError):
            shutil.rmtree(folder.path(name), ignore_errors=True)


def _sealed(folder: LocalFolder, name: str) -> dict[str, Any]:
    value = folder.load(name)
    return value if value.pop("seal", None) == tag(f"{folder.root}{json.dumps(value)}") else {}


def _from_hooks(activity: dict[str, Any], words: dict[str, Any]) -> dict[str, Any]:
    """Passwords were not masked then."""
    command, output = map(mask_unread, words.get("failure", ("", "")))
    requests, message = list(map(mask_unread, words.get("requests", ()))), mask_unread(words.get("message", ""))
    return {name: activity[name] for name in ("seen", "last", "worked", "saved") if name in activity} | {
        "turn": "answered" if activity.get("turn") == "done" else activity.get("turn", "open"),
        "phase": "closed" if "closed" in words else "passed" if "passed" in words else "at_work",
        "began": activity["seen"],
        "since": activity["first"],
        "edited": dict.fromkeys(words.get("closed", ()), activity.get("saved", 0.0)) | activity.get("edited", {}),
        "checkpoint": words
        and words | {"requests": requests, "message": message, "command": command, "output": output},
    }


def _with_sign_in(fields: dict[str, Any], sign_in: dict[str, Any]) -> dict[str, Any]:
    if sign_in.get("rested", 0) > fields.get("worked", 0) and fields.get("phase", "at_work") == "at_work":
        fields["phase"] = "passed" if sign_in.get("relayed") and not fields.get("checkpoint") else "overtaken"
    return fields | {
        "began": str(sign_in["at"]),
        "seen": max(fields.get("seen", ""), sign_in["seen"]),
        "since": float(sign_in.get("since", 0)),
        "captured": float(sign_in.get("captured", 0)),
        "start": (dict(sign_in["files"]), str(sign_in["head"])) if sign_in["head"] else None,
    }


# Up to 0.2, a record had the `digest` of its package's exact text. In 0.1 it had no `words`, nor had a redaction.


def is_exact_package(git: Git, name: str | None, text: str, digests: Sequence[object]) -> bool:
    """Whether `text` has one of these digests, or the words of a committed version that has."""
    if not any(digests) or packages.digest(text) in digests:
        return any(digests)
    blobs = (git.blob(blob) or b"" for _, blob in git.versions("HEAD", [name] if name else []))
    texts, words = (blob.decode(errors="replace") for blob in blobs), packages.words_digest(text)
    return any(packages.digest(old) in digests and packages.words_digest(old) == words for old in texts)


# Up to 0.2, a formatter broke the digest in a file that setup wrote. These are today's digests of what 0.2 shipped.
_SHIPPED_TEXTS = """
    cf4f6565f564 7476ee502dc7 c190c215b4ae b2a9b2f16da1 b002952d61b6 eebc58eafc6b 7e85ab94410f 59af0bc4b1b6 b61091d87e1e
    0fa190b881cf 08a715fd7537 54abc69cd4bd da3cfdbdfe96 65829e482c8f a56e676f9382 c0873340b4f3 7a79e0a0f05e 500aea2c1c7f
    1ef84835d1de c3e4de16d2b2 e2278bdcca0f 0ee0c6850e02 0ec8053e992c 381b0c4ba689 97114c70a6e7
"""


def is_earlier_text(text: str, stamp: str, digest: str) -> bool:
    """Whether `text`, which bears `stamp` and has `digest` today, is as an earlier release wrote it."""
    import hashlib

    lines = "\n".join(line.rstrip() for line in text.splitlines() if line.strip())
    return digest in _SHIPPED_TEXTS.split() or hashlib.sha256(lines.encode()).hexdigest()[:12] == stamp


# In 0.1, setup wrote the POSIX line for a hook in every shell.


def is_earlier_hook(found: object, wanted: Mapping[str, object]) -> bool:
    """Whether an installed hook differs from the `wanted` one only in that way, and so was not edited."""
    if not isinstance(found, dict) or found.keys() != wanted.keys():
        return False
    return all(value == wanted[key] or re.fullmatch(_POSIX_HOOK, str(value)) for key, value in found.items())


# In 0.2, a page was an excerpt of STATUS.md. Its record's `was` marked the lines that it stood in place of, each by a
# hash of its place in the tree.


def is_excerpt(page: Document, record: Record) -> bool:
    return "was" in record or re.match(_EXCERPT_HINT, page.text) is not None


def from_excerpt(status: Document, page: Document, record: Record) -> "tuple[Document, Document, Bearing]":
    """The status file less what the excerpt removed and with what it changed, and the page of what it added."""
    from shiftkit.status.folding import Bearing
    from shiftkit.status.nodes import Node, node_tree
    from shiftkit.status.parts import words_key

    def tree(document: Document) -> Node:
        return node_tree(re.split(r"\r?\n", document.text.lstrip("\ufeff").rstrip()), document.outline)

    def places(parent: Node, above: str = "") -> Iterator[tuple[str, Node, Node]]:
        """Each node with its parent, after all that stands under it."""
        keys = [node.key for node in parent.children]
        for at, node in enumerate(list(parent.children)):
            place = tag(f"{above} {node.key} {keys[: at + 1].count(node.key)}")
            yield from places(node, place)
            yield place, node, parent

    def is_unchanged(place: str, node: Node) -> bool:
        return was.get(place) == tag("\n".join(node.lines))[:4]

    was, page = map_of(record, "was"), Document(re.sub(_EXCERPT_HINT, "", page.text), status.read)
    root, excerpt = tree(status), tree(page)
    here, wanted = ({place: (node, parent) for place, node, parent in places(each)} for each in (root, excerpt))
    steps = {place: node for place, (node, _) in wanted.items() if (node.kind, node.role) == ("bullet", "next")}
    order, first = [place for place in (*was, *steps) if place in steps], list[str]()
    for section in dict.fromkeys(wanted[place][1] for place in steps):
        own = [place for place in steps if wanted[place][1] is section]
        first += own if own != sorted(own, key=order.index) else []
    for place, (node, parent) in here.items():
        if place in was and place in wanted and node.kind != "relay" and not is_unchanged(place, wanted[place][0]):
            node.lines = wanted[place][0].lines
        elif place in was and place not in wanted and not node.children and (node.ticked or is_unchanged(place, node)):
            parent.children.remove(node)
    for place, (node, parent) in wanted.items():
        is_told = is_unchanged(place, node) or (place in was and place in here and node.kind != "relay")
        if is_told and not node.children and node.kind != "title":
            parent.children.remove(node)
    copies = [words_key(node.lines[0]) for place, node in steps.items() if place in was]
    bearing = Bearing(copies, first=[words_key(steps[place].lines[0]) for place in first])
    status = status.splice(0, len(status.lines), root.rendered())
    return status, page.splice(0, len(page.lines), excerpt.rendered()), bearing


# In 0.1, a branch kept no page: its `status` records held its `changes` to STATUS.md.


def _key(items: dict[str, Item], text: str) -> str:
    """A text that differs from one of these only in case has a key of its own."""
    twin = items.get(item_key(text))
    return spelling_key(text) if twin and spelling_key(twin.text) != spelling_key(text) else item_key(text)


def _items(document: Document, role: Role) -> dict[str, Item]:
    def key(item: Item) -> str:
        # A question's heading changes with its number.
        named = re.search(_QUESTION_ID, document.block(item)) if role == "decisions" else None
        return named[0] if named else _key(items, item.text)

    items: dict[str, Item] = {}
    for item in document.items(role):
        # Of two with one text, the open one is meant.
        if key(item) not in items or (items[key(item)].done and not item.done):
            items[key(item)] = item
    return items


def with_changes(document: Document, records: Iterable[Record], language: Language) -> Document:
    """Make the changes that the `status` records hold. One that no longer applies is passed over."""
    for record in records:
        for change in maps_of(record, "changes") if record["kind"] == "status" else ():
            if change.get("op") == "set":
                document = _with_field(document, record, change, language)
            elif change.get("in") in ROLES:
                document = _with_item_change(document, change, language)
    return document


def _with_field(document: Document, record: Record, change: Record, language: Language) -> Document:
    """As in a merge, the later relay wins, and with it its goal if both sides set one."""
    text, relayed = text_of(change, "text"), relay_order(document.field("relay") or "")[0]
    if change.get("field") == "goal":
        overtaken = document.field("goal") != change.get("was") and relayed > (
            times.parse_stamp(record["at"]) or relayed
        )
        return document if overtaken else document.with_field("goal", text, language)
    return document if relayed > relay_order(text)[0] else document.with_field("relay", text, language)


def _with_item_change(document: Document, change: Record, language: Language) -> Document:
    role, op, text = change["in"], change.get("op"), text_of(change, "text")
    items, key = _items(document, role), text_of(change, "key")
    if op in ("add", "first") and key == item_key(text):
        key = _key(items, text)
    item = items.get(key) or next((each for each in items.values() if spelling_key(each.text) == key), None)
    if op == "block":
        lines = [line if line.isprintable() else one_line(line) for line in texts_of(change, "lines")]
        return document.splice(item.start, item.end, lines) if item else document.insert_block(role, lines, language)
    if item is None:
        return document.add(role, [text], language, first=op == "first") if op in ("add", "first") else document
    match op:
        case "first" if not item.done and item.form == "bullet" and not item.children:
            return document.remove([item]).add(role, [text], language, first=True)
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
