"""`project.rules`."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from shiftkit.base.errors import Refused
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, find
from shiftkit.base.text import as_texts, normalized, one_line
from shiftkit.notes.facts.recording import add_record
from shiftkit.team.rules.standing import KIND, Rule, is_path, rules_in
from shiftkit.team.wording import required
from shiftkit.workspace.authority import is_night_run, is_owner, owner_authority
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.state import State


class Rules:
    def __init__(self, read: Callable[[], State]) -> None:
        self._read = read

    def add(
        self,
        text: str,
        *,
        quote: str | None = None,
        source: str | None = None,
        replaces: str | None = None,
        about: str | Sequence[str] = (),
        idempotency_key: str | None = None,
    ) -> Rule:
        """Record a rule. Without the owner's word, and at night, it is pending; the same text with it settles it.

        One that is `about` some paths or words is shown only for work that names one of them.
        """
        state, text = self._read(), required(text, msg("the rule"))
        scope = [_as_scope(state, each) for each in as_texts(about)]
        fields: Record = {"source": source}
        if is_night_run(state):
            fields["night"] = True
        elif is_owner(state) or one_line(quote or ""):
            fields |= owner_authority(state, msg("set a rule"), quote)
        with write(state, key=idempotency_key, request=[text, quote, source, replaces, *scope]) as changes:
            if changes.repeat:
                return next(rule for rule in rules_in(changes.state) if rule.id == changes.repeat["id"])
            known = changes.state.facts.of_kind(KIND)
            old = [find(known, replaces, msg("rule"), "shiftkit rule list")["id"]] if replaces else []
            same = _same(changes.state, text)
            for rule in same:
                if rule.state == "rejected" and "authority" not in fields:
                    raise Refused(msg("the owner has rejected this rule ({id})", id=rule.id), code="rejected")
                is_known = set(old) <= set(rule.replaces) and set(scope) in (set(), set(rule.about))
                if is_known and (rule.state == "active" or "authority" not in fields):
                    return rule
            if successor := next((rule.replaced_by for rule in rules_in(changes.state) if rule.id in old), None):
                reason = msg(
                    "{id} was already replaced by {successor}; replace that one", id=old[0], successor=successor
                )
                raise Refused(reason, code="replaced")
            changes.keyed(set_rule(changes, text, scope or (same[-1].about if same else ()), old, **fields))
            return rules_in(changes.state)[-1]

    def list(self) -> tuple[Rule, ...]:
        """Every rule: the active ones, then the pending, then the rejected and the replaced."""
        return tuple(sorted(rules_in(self._read()), key=lambda rule: rule.state))


def _as_scope(state: State, typed: str) -> str:
    """A path is kept from the project's root, and a folder's ends in a slash."""
    words = required(typed, "--about")
    if os.path.lexists(state.caller.folder / words) or is_path(words):
        path = state.typed_path(words)
        return path.rstrip("/") + "/" if words.endswith(("/", "\\")) or os.path.isdir(state.root / path) else path
    return words


def _same(state: State, text: str) -> list[Rule]:
    return [rule for rule in rules_in(state) if rule.state != "replaced" and normalized(rule.text) == normalized(text)]


def set_rule(changes: Changes, text: str, about: Sequence[str], old: Sequence[str], **fields: Any) -> Record:
    """Add a rule in place of the `old` ones and of those with its text. A rejection ends only proposals."""
    rules = {rule.id: rule for rule in rules_in(changes.state)}
    same = [rule.id for rule in _same(changes.state, text) if rule.state != "active" or not fields.get("rejected")]
    ended = [*old, *same]
    if not fields.get("rejected"):
        # Settling a proposal also ends what it proposed to replace.
        ended += [
            name for each in rules.values() if each.id in ended and each.state == "pending" for name in each.replaces
        ]
    ended = list(dict.fromkeys(ended))
    # A night's proposal is not here until that night is adopted.
    follows = [name for name in ended if name in rules]
    return add_record(changes, KIND, follows=follows, text=text, about=tuple(about), replaces=ended, **fields)
