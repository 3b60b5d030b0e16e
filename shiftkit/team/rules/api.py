"""`project.rules`."""

from collections.abc import Callable

from shiftkit.base.errors import Refused
from shiftkit.base.messages import msg
from shiftkit.base.records import find
from shiftkit.base.text import normalized, one_line
from shiftkit.notes.facts.recording import add_record
from shiftkit.team.rules.standing import KIND, Rule, rules_in
from shiftkit.team.wording import required
from shiftkit.workspace.authority import is_owner, owner_authority, refuse_at_night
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
        idempotency_key: str | None = None,
    ) -> Rule:
        """Record a rule. Without the owner's word it is pending; the same text with their word settles it."""
        state, text = self._read(), required(text, msg("the rule"))
        refuse_at_night(state, msg("set a rule"))
        authority = owner_authority(state, msg("set a rule"), quote) if is_owner(state) or one_line(quote or "") else {}
        with write(state, key=idempotency_key, request=[text, quote, source, replaces]) as changes:
            rules = {rule.id: rule for rule in rules_in(changes.state)}
            if changes.repeat:
                return rules[changes.repeat["id"]]
            known = changes.state.facts.of_kind(KIND)
            old = [find(known, replaces, msg("rule"), "shiftkit rule list")["id"]] if replaces else []
            standing = (rule for rule in rules.values() if rule.state != "replaced")
            same = [rule for rule in standing if normalized(rule.text) == normalized(text)]
            for rule in same:
                if (rule.state == "active" or not authority) and set(old) <= set(rule.replaces):
                    return rule
            if old and (successor := rules[old[0]].replaced_by):
                reason = msg(
                    "{id} was already replaced by {successor}; replace that one", id=old[0], successor=successor
                )
                raise Refused(reason, code="replaced")
            ended = [*old, *(rule.id for rule in same)]
            # Settling a proposal also ends what it proposed to replace.
            ended += [name for each in ended if rules[each].state == "pending" for name in rules[each].replaces]
            ended = [name for name in dict.fromkeys(ended) if name in rules]
            record = add_record(changes, KIND, follows=ended, text=text, source=source, replaces=ended, **authority)
            changes.keyed(record)
            return rules_in(changes.state)[-1]

    def list(self) -> tuple[Rule, ...]:
        """Every rule: the active ones, then the pending, then the replaced."""
        return tuple(sorted(rules_in(self._read()), key=lambda rule: rule.state))
