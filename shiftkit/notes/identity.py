"""Which item each line of the status file is, however it was reworded, ticked or moved since the last write."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.secrets import mask
from shiftkit.status.diff import KEPT_BY_HAND, KEPT_IN_DOUBT, best_pairs, diff, likeness
from shiftkit.status.outline import Item, Role, item_key, spelling_key
from shiftkit.workspace.folds.ledger import Edit, Ledger, LedgerEntry
from shiftkit.workspace.state import State


class Name(NamedTuple):
    """`key` stands for the line's present words in the records. `id` stays the same for as long as the item lasts."""

    role: Role
    key: str
    id: str

    @property
    def label(self) -> str:
        return f"{self.role}:{self.key}"

    def edit(self, op: str, text: str = "", *, hand: bool = False, below: str = "") -> Edit:
        """The text may be quoted from the file, where someone may have typed a credential."""
        text = mask(text)
        key = "" if text and item_key(text) == self.key else self.key
        return Edit(op, self.role, text, key, hand, mask(below), "" if self.id == self.key else self.id)


class Identified(NamedTuple):
    """One section's items against the ledger.

    Of the entries that no line stands for, `reworded` have a successor, and the others are `gone`. Some of those are
    `in_doubt`: a new line is like them, but not enough to take over their identity.
    """

    names: dict[Item, Name]
    reworded: dict[Name, Item]
    gone: dict[Name, LedgerEntry]
    in_doubt: dict[Name, Item]


def identify(state: State, role: Role) -> Identified:
    ledger = state.ledger
    entries = {key: ledger.entries[f"{role}:{key}"] for key in sorted(ledger.keys(role))}
    known = {Name(role, key, entry.id): entry for key, entry in entries.items()}
    keys, ids = _keys(ledger, role, state.status.items(role)), {entry.id for entry in entries.values()}
    closed = ledger.closed if role == "next" else {}

    def rewordings(old: Sequence[Name], new: Sequence[Item]) -> dict[Name, Item]:
        return best_pairs(old, [item for item in new if keys[item] not in entries and keys[item] not in closed], score)

    def score(old: Name, item: Item) -> float:
        is_typed_over = old.key in closed and not item.done
        return 0 if is_typed_over else likeness(known[old].text, item.text, KEPT_BY_HAND)

    found = diff({name: name.key for name in known}, keys, rewordings)
    names = {
        item: Name(role, key, entries[key].id if key in entries else _new_id(key, ids)) for item, key in keys.items()
    }
    names |= {item: names[item]._replace(id=old.id) for old, item in found.reworded.items()}
    new = [item for item in found.added if keys[item] not in entries]
    in_doubt = best_pairs(found.removed, new, lambda old, item: may_be_rewritten(known[old].text, item.text))
    return Identified(names, found.reworded, {name: known[name] for name in found.removed}, in_doubt)


def may_be_rewritten(before: str, after: str) -> float:
    """Above zero if so. This also allows for another number."""
    return likeness(before, after, KEPT_IN_DOUBT, figures_count=False)


def name_of(state: State, item: Item) -> Name:
    return identify(state, item.role).names[item]


def new_name(ledger: Ledger, role: Role, text: str) -> Name:
    """For a line that is about to be added, and that no line of the file is spelt like."""
    key = item_key(text)
    if f"{role}:{key}" in ledger.entries or _has_own_key(ledger, role, text):
        key = spelling_key(text)
    return Name(role, key, _new_id(key, {ledger.entries[f"{role}:{each}"].id for each in ledger.keys(role)}))


def _new_id(key: str, in_use: set[str]) -> str:
    """A reworded item keeps its first key as its id, and those first words may be used again."""
    return f"{key}+" if key in in_use else key


def _has_own_key(ledger: Ledger, role: Role, text: str) -> bool:
    """Whether the records tell this spelling from one that differs only in case."""
    spelt = spelling_key(text)
    if role == "next" and (spelt in ledger.closed or ledger.closed_as.get(item_key(text), spelt) != spelt):
        return True
    return f"{role}:{spelt}" in ledger.entries


def _keys(ledger: Ledger, role: Role, items: tuple[Item, ...]) -> dict[Item, str]:
    """A key disregards case. Among lines that differ only in that, the recorded spelling has it, or else the first."""
    holders: dict[str, str] = {}
    for text in (item.text for item in items if not _has_own_key(ledger, role, item.text)):
        entry = ledger.entries.get(f"{role}:{item_key(text)}")
        if item_key(text) not in holders or (entry and spelling_key(entry.text) == spelling_key(text)):
            holders[item_key(text)] = spelling_key(text)
    spelt = {item: spelling_key(item.text) for item in items}
    return {
        item: item_key(item.text) if holders.get(item_key(item.text)) == own else own for item, own in spelt.items()
    }
