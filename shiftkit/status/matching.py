"""Which node of an edited version stands for which node of the base."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial

from shiftkit.status import rewording
from shiftkit.status.nodes import Node

Pairs = dict[Node, Node]
Likeness = Callable[[Node, Node], float]


def match_sides(
    base: Sequence[Node], ours: Sequence[Node], theirs: Sequence[Node], relayed: Sequence[bool]
) -> list[Pairs]:
    """For ours and then theirs, the side's version of each base node. `relayed` says which of them has relayed."""
    sides = list(zip((ours, theirs), relayed, strict=True))
    sure = [_match(base, side, partial(_likeness, relayed=flag)) for side, flag in sides]
    # Where the base has an item twice and each side kept another copy, they kept the same thing.
    kept_alone = ([old for old in base if old in own and old not in other] for own, other in (sure, sure[::-1]))
    for ours_kept, theirs_kept in same_keys(*kept_alone).items():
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


def _match(base: Sequence[Node], side: Sequence[Node], likeness: Likeness, *, by_place: bool = False) -> Pairs:
    """Each base node that the side still has, kept, moved or reworded, with the side's version of it."""
    pairs: Pairs = {}
    changes = []
    matcher = SequenceMatcher(None, [node.key for node in base], [node.key for node in side], autojunk=False)
    for tag, start, end, side_start, side_end in matcher.get_opcodes():
        if tag == "equal":
            pairs.update(zip(base[start:end], side[side_start:side_end], strict=True))
        else:
            changes.append((base[start:end], side[side_start:side_end]))
    taken = set(pairs.values())
    pairs |= same_keys([node for node in base if node not in pairs], [node for node in side if node not in taken])
    for old, new in changes:
        taken = set(pairs.values())
        gone, come = [n for n in old if n not in pairs], [n for n in new if n not in taken]
        pairs |= _reworded(gone, come, likeness) or (_written_over(gone, come) if by_place else {})
    return pairs


def _written_over(old: Sequence[Node], new: Sequence[Node]) -> Pairs:
    """One item in the place of one other, in whatever words. Not a step: the next one is typed over a finished one."""
    match old, new:
        case [before], [after] if before.kind == after.kind in ("bullet", "row") and before.role != "next":
            return {} if before.has_id or after.has_id else {before: after}
    return {}


def same_keys(first: Sequence[Node], second: Sequence[Node]) -> Pairs:
    waiting: dict[str, list[Node]] = {}
    for node in second:
        waiting.setdefault(node.key, []).append(node)
    return {node: waiting[node.key].pop(0) for node in first if waiting.get(node.key)}


def _reworded(old: Sequence[Node], new: Sequence[Node], likeness: Likeness) -> Pairs:
    pairs = rewording.best_pairs(old, new, likeness)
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
        lost_words = rewording.tokens(before.text) - rewording.tokens(after.text)
        return len(kept) / len(before.children) if kept else float(not lost_words)
    # A relay rewrites these sections.
    if before.kind == "bullet" and before.role in ("progress", "index") and relayed:
        return 0
    is_relayed_step = relayed and before.role == "next"
    if before.kind in ("line", "code"):
        needed = rewording.KEPT_IN_PROSE
    elif disputed:
        needed = rewording.KEPT_BY_HAND if is_relayed_step else rewording.KEPT_BY_BOTH
    else:
        needed = rewording.KEPT_BY_RELAY if relayed else rewording.KEPT_BY_HAND
    figures_count = before.kind == "bullet" and (not disputed or is_relayed_step)
    return rewording.likeness(before.text, after.text, needed, figures_count=figures_count)


def interleave(leader: Sequence[Node], other: Sequence[Node]) -> list[Node]:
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
