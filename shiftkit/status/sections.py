"""Finding the sections of a file, and ranking those that share a role."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece, is_label, split_lead
from shiftkit.status.headings import FAIR, MAPPED, STRONG, WEAK, Meaning, is_finished, is_past, meaning_of, stamp_of
from shiftkit.status.outline import INLINE_LEVEL, LABEL_LEVEL, Role
from shiftkit.status.words import is_one_of, words

LAST_RESORT = WEAK + 1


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
        kept = []
        for block in parent.children:
            if block.kind != "heading":
                if around.role != "next" and (inline := _inline_section(block, parent, around, mapped)):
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
                rank = _rank(block, meaning, around)
                found.append(Found(meaning.role, block, rank, meaning.exact, done, inner.stamp, inner.entry))
                visit(block, inner)
            elif not _is_ruled_out(block, meaning, around):
                visit(block, _enter(block, around))
                kept.append(block)
            elif meaning and meaning.rank != MAPPED and not is_past(block.text):
                visit(block, _enter(block, around)._replace(role=None))
        parent.children = kept

    visit(root, _Around(root))
    return found


def ranked(found: Sequence[Found], updated: tuple[int, ...]) -> list[Found]:
    """Sections of one role, best first, without those that a newer block of a log has replaced.

    `updated` is the date that the file gives for itself.
    """
    dated = [each for each in found if each.stamp and each.rank <= FAIR and not each.done]
    current = sorted(found, key=lambda each: (each.block.level > 2, not each.exact))
    if dated:
        newest_first = dated[0].stamp > dated[-1].stamp
        newest = max(dated if newest_first else reversed(dated), key=lambda each: each.stamp)
        current = [each for each in current if not each.stamp or each.stamp >= newest.stamp]
        if not newest_first and not (updated and updated >= newest.stamp[:3]):
            current = [each for each in current if not _is_overtaken(each, newest)]
        current.sort(
            key=lambda each: (each.block.level > 2 and not each.stamp, bool(each.stamp), each.entry is not newest.entry)
        )
    return sorted(current, key=lambda each: (each.done, each.rank, not _names_next(each)))


def _names_next(section: Found) -> bool:
    """`Next patch` and `**Next steps:**` are no sure headings, but say more than `Unfinished work` does."""
    if section.role != "next" or section.rank != FAIR:
        return False
    meaning = meaning_of(section.block.text, {})
    return "next" in words(section.block.text) or bool(meaning and meaning.rank == STRONG)


def _is_overtaken(section: Found, newest: Found) -> bool:
    """Whether a dated update was appended that repeats this section one level down."""
    if any(block.kind == "added" for block in section.block.children):
        return False
    repeated = newest.entry.level <= section.block.level < newest.block.level < LABEL_LEVEL
    return repeated and not section.stamp and section.rank == newest.rank and section.block.start < newest.block.start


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


def _rank(block: Piece, meaning: Meaning, around: _Around) -> int:
    if meaning.rank == MAPPED:
        return MAPPED
    if meaning.role == "next" and around.done and around.role != "progress" and not around.stamp:
        return LAST_RESORT
    if block.is_label:
        return min(meaning.rank + 1, LAST_RESORT) if meaning.role == "next" else WEAK
    # A phrase that is only part of a heading is not enough to write anything but steps under it.
    return meaning.rank if meaning.exact or meaning.role == "next" else WEAK


def _inline_section(block: Piece, parent: Piece, around: _Around, mapped: Mapping[str, Role | None]) -> Found | None:
    """`Next: ship it` on one line, or a bullet `Next steps:` over its own list."""
    if block.kind not in ("prose", "bullet", "quote") or block.boxed or around.role not in (None, "progress"):
        return None
    lead = split_lead(block.text)
    label = lead[0] if lead else block.text if block.children and is_label(block.text) else ""
    meaning = meaning_of(label, mapped) if label else None
    if not meaning or meaning.role != "next" or meaning.rank == WEAK or not (meaning.exact or meaning.rank == STRONG):
        return None
    # `Remaining: 40 lines` and `Open: 3` tell how things stand.
    if (lead and is_one_of(label, vocabulary.TO_DO_ALONE)) or (block.kind == "bullet" and block.text.endswith("-->")):
        return None
    section = Piece("heading", label, block.start, INLINE_LEVEL)
    section.end = block.end
    section.children = [block] if lead else block.children
    return Found("next", section, FAIR if around.stamp else WEAK, meaning.exact, False, around.stamp, around.entry)
