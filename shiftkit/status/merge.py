"""The three-way merge of a status file, by item."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.files import newline_of
from shiftkit.status.bullets import with_box
from shiftkit.status.document import Read, read_plain
from shiftkit.status.matching import interleave, match_sides, same_keys
from shiftkit.status.nodes import Kind, Node, node_tree
from shiftkit.status.outline import relay_order, split_lines
from shiftkit.status.reconcile import is_reworded, merged_lines, pick
from shiftkit.status.syntax import GLANCE

OPENING, DIVIDER, CLOSING = "<<<<<<< ours", "=======", ">>>>>>> theirs"
_GLANCE_LINE = rf"(?m)^(?:\r?\n)?(.*{GLANCE})[ \t]*(?:\r?\n|\Z)"


class Merged(NamedTuple):
    text: str
    conflicts: int


def merge(base: str, ours: str, theirs: str, read: Read = read_plain, *, prefer_ours: bool = False) -> Merged:
    """Conflicts are left between markers. With `prefer_ours` they go our way, and none is left."""
    if base == ours or theirs in (base, ours):
        return Merged(pick(base, ours, theirs), 0)
    versions = [_Version(_without_glance(text), read) for text in (base, ours, theirs)]
    merger = _Merger(*versions, prefer_ours=prefer_ours)
    root = merger.both(*(version.root for version in versions))
    lines = root.rendered()
    # The next write makes this line anew, so either side's will do.
    glance = re.search(_GLANCE_LINE, ours) or re.search(_GLANCE_LINE, theirs)
    if glance and lines and (GLANCE in ours or GLANCE not in base):
        at = next((number + 1 for number, line in enumerate(lines) if line.startswith("# ")), 0)
        lines[at:at] = ["", glance[1]]
    return Merged(_joined(lines, versions), merger.conflicts)


def _without_glance(text: str) -> str:
    return re.sub(_GLANCE_LINE, "", text) if GLANCE in text else text


class _Version:
    def __init__(self, text: str, read: Read) -> None:
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.ending = newline_of(text)
        body = text.removeprefix(self.mark)
        raw = split_lines(body)
        lines = [line.rstrip("\r\n") for line in raw]
        self.odd_ends = {line: full for line, full in zip(lines, raw, strict=True) if full[len(line) :] != self.ending}
        while lines and not lines[-1].strip():
            lines.pop()
        self.tail = body[len("".join(raw[: len(lines)]).rstrip("\r\n")) :]
        self.root = node_tree(lines, read(text))
        sections = [self.root, *(node for node in self.root.walk() if node.kind == "section")]
        # The relay line beside each goal: the project's, or a stream's.
        self.relay_of = {n: _relay_line(each) for each in sections for n in each.children if n.kind == "goal"}
        self.relays = {_relay_line(section) for section in sections} - {""}
        bullets = [node for section in sections for node in section.children if node.kind == "bullet"]
        self.counts = Counter(node.key for node in bullets)
        self.bullets = {node.key: node for node in bullets}


def _relay_line(section: Node) -> str:
    return next((node.lines[0] for node in section.children if node.kind == "relay"), "")


def _joined(lines: Sequence[str], versions: Sequence[_Version]) -> str:
    """Put back the line ends, the byte order mark and the way the file ends."""
    ending = pick(*(version.ending for version in versions))
    odd = {
        line: full
        for version in versions[1:]
        if version.ending == ending
        for line, full in version.odd_ends.items()
        if line and full != line
    }
    text = "".join(odd.get(line, line + ending) for line in lines).rstrip("\r\n")
    tail = pick(*(version.tail.replace(version.ending, ending) for version in versions))
    return pick(*(version.mark for version in versions)) + (text + tail if text else "")


class _Merger:
    def __init__(self, base: _Version, ours: _Version, theirs: _Version, *, prefer_ours: bool) -> None:
        self.base, self.ours, self.theirs = base, ours, theirs
        self.prefer_ours = prefer_ours
        self.conflicts = 0

    def both(self, base: Node | None, ours: Node, theirs: Node) -> Node:
        """A node that both sides have."""
        lines = merged_lines(base, ours, theirs)
        node = Node(ours.kind, ours.role, ours.key, self._settle(ours, theirs) if lines is None else lines)
        node.children = self._children(base.children if base else [], ours.children, theirs.children)
        return node

    def _settle(self, ours: Node, theirs: Node) -> list[str]:
        # Even if one side has the base's relay line: an earlier relay that it merged in may have set its goal.
        our_relay, their_relay = self.ours.relay_of.get(ours, ""), self.theirs.relay_of.get(theirs, "")
        if our_relay != their_relay:
            return ours.lines if relay_order(our_relay) > relay_order(their_relay) else theirs.lines
        if self.prefer_ours:
            return ours.lines
        self.conflicts += 1
        return [OPENING, *ours.lines, DIVIDER, *theirs.lines, CLOSING]

    def _children(self, base: Sequence[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> list[Node]:
        relayed = [side.relays != self.base.relays for side in (self.ours, self.theirs)]
        in_ours, in_theirs = match_sides(base, ours, theirs, relayed)
        # A thing goes by the first version that has it: the base's node, else ours, else theirs.
        name = {node: old for pairs in (in_ours, in_theirs) for old, node in pairs.items()}
        twins = same_keys([n for n in theirs if n not in name], [n for n in ours if n not in name])
        name |= twins
        our_nodes, their_nodes = ({name.get(node, node): node for node in side} for side in (ours, theirs))
        known = set(base)
        we_reordered = [node for node in our_nodes if node in known] != [node for node in base if node in in_ours]
        they_reordered = [node for node in their_nodes if node in known] != [node for node in base if node in in_theirs]
        sides = (their_nodes, our_nodes) if they_reordered and not we_reordered else (our_nodes, their_nodes)
        merged: list[Node] = []
        # Whatever followed a sub-heading would become part of it.
        for thing in sorted(
            interleave(list(sides[0]), list(sides[1])), key=lambda n: n.kind in ("section", "question")
        ):
            versions = (thing if thing in known else None, our_nodes.get(thing), their_nodes.get(thing))
            if node := self._resolve(*versions):
                copy = Node(node.kind, node.role, node.key, node.lines)
                copy.children = node.children
                copy.gap = _gap(versions, node.kind, merged[-1].kind if merged else None)
                merged.append(copy)
        return merged

    def _resolve(self, base: Node | None, ours: Node | None, theirs: Node | None) -> Node | None:
        if ours and theirs:
            return self.both(base, ours, theirs)
        node = ours or theirs
        if node is None:
            return None
        side, other = (self.ours, self.theirs) if ours else (self.theirs, self.ours)
        return self._against_removal(base, node, side) if base else self._added(node, side, other)

    def _added(self, node: Node, side: _Version, other: _Version) -> Node | None:
        """What one side added stays. A bullet that it only moved here still follows the other side's changes."""
        if node.kind == "section":
            node.children = [kept for child in node.children if (kept := self._added(child, side, other))]
        if side.bullets.get(node.key) is not node or side.counts[node.key] != 1 or self.base.counts[node.key] != 1:
            return node
        old = self.base.bullets[node.key]
        if old.role != node.role and "next" not in (old.role, node.role):
            return node
        if node.key not in other.bullets:
            return None if node.role != "progress" and node.rendered() == old.rendered() else node
        pair = (node, other.bullets[node.key])
        moved = self.both(old, *(pair if side is self.ours else pair[::-1]))
        moved.gap = node.gap
        return moved

    def _against_removal(self, base: Node, node: Node, side: _Version) -> Node | None:
        """The other side removed it. It stays only if this side wrote words into it, or opened it again."""
        if node.kind == "section":
            sides = (node.children, []) if side is self.ours else ([], node.children)
            node.children = self._children(base.children, *sides)
            return node if node.children or is_reworded(base, node) else None
        if node.is_generated and not node.children:
            return None
        if node.role == "next" and base.ticked and not node.ticked:
            return node
        old_words = {child.text for child in base.walk()}
        if not is_reworded(base, node) and all(child.text in old_words for child in node.walk()):
            return None
        if node.kind == "bullet" and node.role == "next":
            # The new words are kept, and the step stays closed.
            node.lines = [with_box(node.lines[0], "x"), *node.lines[1:]]
        return node


def _gap(versions: Sequence[Node | None], kind: Kind, follows: Kind | None) -> tuple[str, ...]:
    """The blank lines above a node, from a version in which it follows the same kind of thing."""
    base, ours, theirs = (node.gap if node and node.follows == follows else None for node in versions)
    gap = pick(base, ours, theirs)
    if usable := [each for each in (gap, ours, theirs, base) if each is not None]:
        return usable[0]
    if follows is None:
        return next(node.gap for node in versions if node) if kind == "section" else ()
    return () if kind == follows and kind in ("bullet", "row", "line") else ("",)
