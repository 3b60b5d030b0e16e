"""The Handoffs section of STATUS.md. Only words that shiftkit wrote are ever replaced or removed."""

import re
from collections.abc import Iterator

from shiftkit.base.messages import Language
from shiftkit.base.records import text_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.status.document import Document
from shiftkit.status.outline import Item
from shiftkit.status.syntax import LITERAL
from shiftkit.team.handoffs import wording
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.ledger import Ledger
from shiftkit.team.handoffs.table import TARGETS
from shiftkit.workspace.state import State


def with_handoffs(document: Document, ledger: Ledger) -> Document:
    """A handoff that only a sibling's trail holds is left to that sibling, which has its package."""
    state = ledger.state
    named = set(re.findall(r"h-\w+", "".join(document.block(item) for item in document.items("handoffs"))))
    for name in sorted(named & ledger.handoffs.offers.keys()):
        document = _updated(state, document, ledger.handoffs[name])
    listed = (h for h in ledger.recent if h.is_open and h.id in ledger.here and not _has_line(state, document, h))
    missing = [f"{_current_head(state, handoff)}: {_link(state, handoff)}" for handoff in listed]
    return document.add("handoffs", missing, state.file_language).drop_empty_section("handoffs")


def _plain(text: str) -> str:
    """Text that can neither end the link nor open a comment."""
    return mask(text).translate(str.maketrans("[]<>\\`", "()‹›/'"))


def _head(handoff: Handoff, phase: str, holder: str, say: Language) -> str:
    return f"{handoff.id} ({_plain(wording.standing(phase, handoff.to, holder, say))})"


def _link(state: State, handoff: Handoff) -> str:
    return f"[{clip(_plain(handoff.summary), 100)}]({state.paths.link(text_of(handoff.offer, 'package') or '.')})"


def _current_head(state: State, handoff: Handoff) -> str:
    return _head(handoff, handoff.recorded, handoff.holder.name if handoff.holder else "", state.file_language)


def _generated(document: Document, handoff: Handoff) -> Iterator[tuple[Item, str]]:
    """The items that start as a generated line of this handoff would, each with those words."""
    for item in document.items("handoffs"):
        if item.form == "bullet" and item.text.startswith(f"{handoff.id} ("):
            names = {record["by"] for record in handoff.records}
            heads = (_head(handoff, s, name, say) for s in set(TARGETS.values()) for name in names for say in Language)
            if head := next((head for head in heads if head in document.lines[item.start]), None):
                yield item, head


def _has_line(state: State, document: Document, handoff: Handoff) -> bool:
    link = _link(state, handoff).rpartition("]")[2]
    return any(link in document.block(item) for item in document.items("handoffs"))


def _updated(state: State, document: Document, handoff: Handoff) -> Document:
    found = sorted(_generated(document, handoff), key=lambda pair: pair[0].start)
    # Bottom first, so that the line numbers of the others stay true.
    for position, (item, head) in reversed(list(enumerate(found))):
        line = document.lines[item.start].rstrip("\r\n")
        ours = re.escape(f"{head}: {_link(state, handoff)}")
        untouched = re.fullmatch(rf"\s*\S+\s+{ours}(?: {LITERAL})?\s*", document.block(item))
        if untouched and (position or not handoff.is_open):
            document = document.remove([item])
        elif head != (current := _current_head(state, handoff)):
            document = document.splice(item.start, item.start + 1, [line.replace(head, current, 1)])
    return document
