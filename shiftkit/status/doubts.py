"""Whether a file shows which of its steps comes first. Where it does not, none is named."""

import re
from collections.abc import Mapping, Sequence

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece
from shiftkit.status.headings import MAPPED, STRONG, meaning_of, stamp_of
from shiftkit.status.outline import HEADINGS, Item
from shiftkit.status.sections import Found
from shiftkit.status.words import looks_done, mentions, parts, words

_STEM = 5
_LEAST_STEMS = 3


def with_doubts(
    steps: list[Item], lists: Sequence[Found], in_hand: Sequence[Item], added: Sequence[Item], blocks: Sequence[Piece]
) -> list[Item]:
    """`blocks` are all under the title. A step that we `added`, or under a mapped heading, is never unsure."""
    homes = {step: _list_of(step, lists) for step in steps if not (step.done or step.deferred or step in added)}
    first = next(iter(homes), None)
    unsure = {step for step, its in homes.items() if not (its and its.rank == MAPPED)}
    if first in in_hand:
        # The work in hand may have to wait, and the rest with it.
        unsure = {step for step in unsure if step not in in_hand and not _is_ours(homes[step])}
    elif first is None or first not in unsure or _is_first(first, homes, blocks):
        return steps
    return [step._replace(unsure=step in unsure) for step in steps]


def _is_first(step: Item, homes: Mapping[Item, Found | None], blocks: Sequence[Piece]) -> bool:
    home = homes[step]
    if not _leads(home, [each for each in homes.values() if each is not home]):
        return False
    return _is_ours(home) or not (_is_old(step, blocks) or _may_be_no_step(step, home, list(homes), blocks))


def _is_ours(home: Found | None) -> bool:
    return home is not None and home.block.level == 2 and home.block.text in HEADINGS["next"]


def _list_of(step: Item, lists: Sequence[Found]) -> Found | None:
    """The innermost. Steps outside any are one list."""
    around = (each for each in lists if each.block.start <= step.start < each.block.end)
    return max(around, key=lambda each: each.block.start, default=None)


def _leads(home: Found | None, rivals: Sequence[Found | None]) -> bool:
    """A list leads when it is alone, or when it has a heading that says "next" and nothing else does."""
    if home is None or home.is_local:
        return home is None and not rivals
    says_next = home.rank == STRONG and not home.block.is_label
    return not rivals or (says_next and not any(each and each.rank == STRONG for each in rivals))


def _is_old(step: Item, blocks: Sequence[Piece]) -> bool:
    """Whether the log has gone on since the step's entry, or another line says that the same thing is done."""
    above = (each for each in blocks if each.kind == "heading" and each.start <= step.start < each.end)
    stamp = max((stamp_of(each.text) for each in above), default=())
    if stamp and any(stamp_of(each.text) > stamp for each in blocks if each.kind == "heading"):
        return True
    own = _stems("".join(parts(step.text)[0][:1]))
    others = (each for each in blocks if each.bullet and not step.start <= each.start < step.end)
    twins = (each for each in others if len(own) >= _LEAST_STEMS and own <= _stems(each.text))
    return any(each.bullet and each.bullet.ticked if each.boxed else looks_done(each.text) for each in twins)


def _stems(text: str) -> set[str]:
    """`Create the tables` has those of `Created the table`. A number counts whole, and Chinese by the character."""
    found = re.findall(r"\d+|[\u3040-\u9fff]|[^\d\s\u3040-\u9fff]{2,}", " ".join(words(text)))
    return {each if each.isdigit() else each[:_STEM] for each in found}


def _may_be_no_step(step: Item, home: Found | None, steps: Sequence[Item], blocks: Sequence[Piece]) -> bool:
    """A paragraph may be a lead-in, a checklist a form, and an entry under `### Database` only a detail of that."""
    if step.form == "prose":
        return any(each.form == "prose" for each in steps[1:2])
    start = home.block.start if home else -1
    above = [each for each in blocks if start < each.start <= step.start < each.end]
    headings = [each for each in above if each.kind == "heading" and each.start < step.start]
    if step.form == "heading" or any(each.boxed for each in above):
        return home is None and any(mentions(each.text, vocabulary.CHECKLISTS) for each in headings)
    is_numbered = any(each.bullet and each.bullet.marker[:1].isdigit() for each in above)
    subjects = (each.text for each in headings if not (is_numbered and each.is_label))
    return not all(meaning_of(text, {}) or mentions(text, vocabulary.OTHER) for text in subjects)
