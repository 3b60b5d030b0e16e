"""The three-way merge of a status file, by item."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from shiftkit.base.files import newline_of
from shiftkit.status.bullets import with_box
from shiftkit.status.diff import (
    KEPT_BY_BOTH,
    KEPT_BY_HAND,
    KEPT_BY_RELAY,
    KEPT_IN_PROSE,
    best_pairs,
    diff,
    likeness,
    tokens,
)
from shiftkit.status.document import Read, read_plain
from shiftkit.status.nodes import Kind, Node, node_tree
from shiftkit.status.outline import relay_order, split_lines
from shiftkit.status.reconcile import is_reworded, merged_lines, pick
from shiftkit.status.syntax import GLANCE

OPENING, DIVIDER, CLOSING = "<<<<<<< ours", "=======", ">>>>>>> theirs"
_GLANCE_LINE = rf"(?m)^(?:\r?\n)?(.*{GLANCE})[ \t]*(?:\r?\n|\Z)"
_Pairs = dict[Node, Node]
_Score = Callable[[Node, Node], float]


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
        in_ours, in_theirs = _match_sides(base, ours, theirs, relayed)
        # A thing goes by the first version that has it: the base's node, else ours, else theirs.
        name = {node: old for pairs in (in_ours, in_theirs) for old, node in pairs.items()}
        our_new, their_new = (_keyed([node for node in side if node not in name]) for side in (ours, theirs))
        name |= diff(their_new, our_new).kept
        our_nodes, their_nodes = ({name.get(node, node): node for node in side} for side in (ours, theirs))
        known = set(base)
        we_reordered = [node for node in our_nodes if node in known] != [node for node in base if node in in_ours]
        they_reordered = [node for node in their_nodes if node in known] != [node for node in base if node in in_theirs]
        sides = (their_nodes, our_nodes) if they_reordered and not we_reordered else (our_nodes, their_nodes)
        merged: list[Node] = []
        # Whatever followed a sub-heading would become part of it.
        for thing in sorted(
            _interleave(list(sides[0]), list(sides[1])), key=lambda n: n.kind in ("section", "question")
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


def _match_sides(
    base: Sequence[Node], ours: Sequence[Node], theirs: Sequence[Node], relayed: Sequence[bool]
) -> list[_Pairs]:
    """For ours and then theirs, the side's version of each base node. `relayed` says which of them has relayed."""
    sides = list(zip((ours, theirs), relayed, strict=True))
    sure = [_match(base, side, partial(_likeness, relayed=flag)) for side, flag in sides]
    # Where the base has an item twice and each side kept another copy, they kept the same thing.
    kept_alone = ([old for old in base if old in own and old not in other] for own, other in (sure, sure[::-1]))
    for ours_kept, theirs_kept in diff(_keyed(next(kept_alone)), _keyed(next(kept_alone))).kept.items():
        sure[1][ours_kept] = sure[1].pop(theirs_kept)
    disputed = [old for old in base if all(old not in pairs or pairs[old].key != old.key for pairs in sure)]
    if disputed:
        likely = [
            _match(base, side, partial(_likeness, relayed=flag, disputed=True), by_place=not any(relayed))
            for side, flag in sides
        ]
        for old in disputed:
            found = [pairs.get(old) or guess.get(old) for pairs, guess in zip(sure, likely, strict=True)]
            free = (old in pairs or node not in pairs.values() for pairs, node in zip(sure, found, strict=True))
            if found[0] and found[1] and found[0].key != found[1].key and all(free):
                sure[0][old], sure[1][old] = found[0], found[1]
    return sure


def _keyed(nodes: Sequence[Node]) -> dict[Node, str]:
    return {node: node.key for node in nodes}


def _match(base: Sequence[Node], side: Sequence[Node], score: _Score, *, by_place: bool = False) -> _Pairs:
    """Each base node that the side still has, kept, moved or reworded, with the side's version of it."""

    def rewordings(old: Sequence[Node], new: Sequence[Node]) -> _Pairs:
        return _reworded(old, new, score) or (_written_over(old, new) if by_place else {})

    found = diff(_keyed(base), _keyed(side), rewordings, in_place=True)
    return found.kept | found.reworded


def _written_over(old: Sequence[Node], new: Sequence[Node]) -> _Pairs:
    """One item in the place of one other, in whatever words. Not a step: the next one is typed over a finished one."""
    match old, new:
        case [before], [after] if before.kind == after.kind in ("bullet", "row") and before.role != "next":
            return {} if before.has_id or after.has_id else {before: after}
    return {}


def _reworded(old: Sequence[Node], new: Sequence[Node], score: _Score) -> _Pairs:
    pairs = best_pairs(old, new, score)
    # A line of prose written over another is an edit of it, however unlike they are.
    old_lines = [node for node in old if node.kind == "line" and node not in pairs]
    new_lines = [node for node in new if node.kind == "line" and node not in pairs.values()]
    return pairs | dict(zip(old_lines, new_lines, strict=False))


def _likeness(before: Node, after: Node, *, relayed: bool, disputed: bool = False) -> float:
    """Above zero if `after` can be an edit of `before`."""
    if (
        before.kind != after.kind
        or before.has_id
        or (disputed and after.has_id)
        or (before.ticked and not after.ticked)
    ):
        return 0
    if before.kind == "section":
        kept = {child.key for child in before.children} & {child.key for child in after.children}
        lost_words = tokens(before.text) - tokens(after.text)
        return len(kept) / len(before.children) if kept else float(not lost_words)
    # A relay rewrites these sections.
    if before.kind == "bullet" and before.role in ("progress", "index") and relayed:
        return 0
    is_relayed_step = relayed and before.role == "next"
    if before.kind in ("line", "code"):
        needed = KEPT_IN_PROSE
    elif disputed:
        needed = KEPT_BY_HAND if is_relayed_step else KEPT_BY_BOTH
    else:
        needed = KEPT_BY_RELAY if relayed else KEPT_BY_HAND
    figures_count = before.kind == "bullet" and (not disputed or is_relayed_step)
    return likeness(before.text, after.text, needed, figures_count=figures_count)


def _interleave(leader: Sequence[Node], other: Sequence[Node]) -> list[Node]:
    """The leader's order, with each node that only the other has put after the one it follows there."""
    shared = set(leader) & set(other)
    runs: dict[Node | None, list[Node]] = {}
    anchor = None
    for node in other:
        if node in shared:
            anchor = node
        else:
            runs.setdefault(anchor, []).append(node)
    # What was added last stays last, even if the leader moved the node before it.
    last = runs.pop(anchor, [])
    order: list[Node] = []
    waiting = runs.get(None, [])
    for node in leader:
        if node in shared:
            order += waiting
            waiting = runs.get(node, [])
        order.append(node)
    return order + waiting + last
