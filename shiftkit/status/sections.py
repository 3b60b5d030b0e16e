"""Finding the sections of a file, and ranking those that share a role."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece, is_label, split_lead
from shiftkit.status.headings import FAIR, MAPPED, STRONG, WEAK, Meaning, is_finished, is_past, meaning_of, stamp_of
from shiftkit.status.outline import INLINE_LEVEL, Role
from shiftkit.status.words import is_one_of


class Found(NamedTuple):
    """A section. Its block holds only the children that are its own."""

    role: Role
    block: Piece
    rank: int
    exact: bool
    done: bool
    stamp: tuple[int, ...]
    entry: Piece
    """The heading that gives the stamp, or else the whole file."""
    is_local: bool
    """A list of steps that may concern only the finished work or the other subject that it stands under."""


class _Around(NamedTuple):
    """What the headings above a block say about it."""

    entry: Piece
    role: Role | None = None
    done: bool = False
    stamp: tuple[int, ...] = ()


def take_sections(root: Piece, title: Piece | None, mapped: Mapping[str, Role | None]) -> list[Found]:
    """Cut every section, and all that is ruled out, from the tree. What stays has no known meaning."""
    found: list[Found] = []

    def visit(parent: Piece, around: _Around) -> None:
        kept, is_on_top = [], parent in (root, title)
        for block in parent.children:
            if block.kind != "heading":
                if around.role != "next" and (inline := _inline_section(block, is_on_top, around, mapped)):
                    found.append(inline)
                else:
                    kept.append(block)
                continue
            meaning = meaning_of(block.text, mapped)
            if block is title and not (meaning and meaning.rank == MAPPED):
                visit(block, around)
                kept.append(block)
            elif meaning and meaning.role and _stands_apart(block, meaning, around) and not _is_old(block, meaning):
                inner = _enter(block, around)._replace(role=meaning.role)
                done = meaning.role != "progress" and meaning.rank != MAPPED and is_finished(block.text)
                rank, is_local = _rank(block, meaning), around.done and around.role != "progress" and not around.stamp
                found.append(Found(meaning.role, block, rank, meaning.exact, done, inner.stamp, inner.entry, is_local))
                visit(block, inner)
            elif not _is_ruled_out(block, meaning, around):
                visit(block, _enter(block, around))
                kept.append(block)
            elif meaning and meaning.rank != MAPPED and not is_past(block.text):
                visit(block, _enter(block, around)._replace(role=None))
        parent.children = kept

    visit(root, _Around(root))
    return found


def in_force(found: Sequence[Found]) -> list[Found]:
    """Sections of one role, the most telling heading first, without those that a newer entry of a log has replaced."""
    dated = [each for each in found if each.stamp and each.rank <= FAIR and not each.done]
    if dated:
        newest = max(dated if dated[0].stamp > dated[-1].stamp else reversed(dated), key=lambda each: each.stamp)
        found = [each for each in found if not _is_replaced(each, newest)]
    return sorted(found, key=lambda each: (each.done, each.rank, each.block.level, bool(each.stamp), not each.exact))


def _is_replaced(section: Found, newest: Found) -> bool:
    """An undated one is, by an update that was appended and repeats its heading one level down."""
    if section.stamp:
        return section.stamp < newest.stamp
    old, new = section.block, newest.block
    is_repeated = old.text == new.text and old.start < new.start and newest.entry.level <= old.level < new.level
    return is_repeated and not any(block.kind == "added" for block in old.children)


def _enter(block: Piece, around: _Around) -> _Around:
    stamp = stamp_of(block.text)
    around = around._replace(done=around.done or is_finished(block.text))
    return around._replace(stamp=stamp, entry=block) if stamp > around.stamp else around


def _is_old(block: Piece, meaning: Meaning | None) -> bool:
    return not (meaning and meaning.rank == MAPPED) and is_past(block.text)


def _stands_apart(block: Piece, meaning: Meaning, around: _Around) -> bool:
    """Whether the heading starts a section, rather than a part of the one it is in."""
    if meaning.rank == MAPPED or around.role is None:
        return True
    if around.role == "decisions":
        return meaning.exact and meaning.role != "decisions" and not block.is_label and not _is_numbered(block)
    if around.role == meaning.role:
        return meaning.role == "next" and bool(stamp_of(block.text)) and meaning.rank == STRONG
    if around.role == "next":
        in_hand = is_one_of(block.text, vocabulary.IN_HAND)
        return not in_hand and (meaning.exact or (meaning.role == "decisions" and not _is_numbered(block)))
    return meaning.exact or meaning.rank == STRONG or not _is_numbered(block)


def _is_numbered(block: Piece) -> bool:
    """Such a sub-heading names an entry, whatever words it holds."""
    return block.text.lstrip("* ")[:1].isdigit()


def _is_ruled_out(block: Piece, meaning: Meaning | None, around: _Around) -> bool:
    if around.role == "decisions" and not (meaning and meaning.rank == MAPPED):
        return False
    if meaning and meaning.role is None:
        return meaning.exact or not _is_numbered(block)
    return _is_old(block, meaning)


def _rank(block: Piece, meaning: Meaning) -> int:
    """A label, or a phrase that is only part of a heading, is not enough to write anything but steps under it."""
    is_enough = meaning.rank == MAPPED or meaning.role == "next" or (meaning.exact and not block.is_label)
    return meaning.rank if is_enough else WEAK


def _inline_section(block: Piece, is_on_top: bool, around: _Around, mapped: Mapping[str, Role | None]) -> Found | None:
    """`Next: ship it` on one line, or a bullet `Next steps:` over its own list."""
    if block.kind not in ("prose", "bullet", "quote") or block.boxed or around.role not in (None, "progress"):
        return None
    lead = split_lead(block.text)
    label = lead[0] if lead else block.text if block.children and is_label(block.text) else ""
    meaning = meaning_of(label, mapped) if label else None
    # `Remaining: 40 lines` and `Open: 3` tell how things stand.
    if not meaning or meaning.role != "next" or meaning.rank > (STRONG if lead or not meaning.exact else FAIR):
        return None
    if block.kind == "bullet" and block.text.endswith("-->"):
        return None
    section = Piece("heading", label, block.start, INLINE_LEVEL)
    section.end = block.end
    section.children = [block] if lead else block.children
    is_local = not is_on_top and around.role is None
    return Found("next", section, meaning.rank, meaning.exact, False, around.stamp, around.entry, is_local)
