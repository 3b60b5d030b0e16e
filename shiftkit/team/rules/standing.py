"""Which rules hold, and how they are shown."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

from shiftkit.base import phrases
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import Language, joined, msg
from shiftkit.base.phrases import clauses, word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.team.wording import Authority
from shiftkit.workspace.feature import BriefingSection, Feature, Shown
from shiftkit.workspace.state import State

KIND = "rule"


class Rule(NamedTuple):
    """A rule is `pending` while the owner has not said it."""

    id: str
    text: str
    state: Literal["active", "pending", "replaced"]
    quote: str | None
    source: str | None
    authority: Authority | None
    by: str
    replaces: tuple[str, ...]
    replaced_by: str | None


def _is_settled(record: Record) -> bool:
    return record.get("authority") == "owner" or bool(text_of(record, "quote").strip())


def fold_rules(records: Iterable[Record]) -> list[Rule]:
    """Oldest first. A pending rule can replace only another pending one."""
    rules = {record["id"]: record for record in records if record["kind"] == KIND}
    successors = {
        old: name
        for name, record in rules.items()
        for old in texts_of(record, "replaces")
        if old in rules and old != name and (_is_settled(record) or not _is_settled(rules[old]))
    }
    return [
        Rule(
            name,
            text_of(record, "text"),
            "replaced" if name in successors else "active" if _is_settled(record) else "pending",
            text_of(record, "quote") or None,
            text_of(record, "source") or None,
            cast(Authority, text_of(record, "authority")) or None,
            text_of(record, "by"),
            texts_of(record, "replaces"),
            successors.get(name),
        )
        for name, record in rules.items()
    ]


def rules_in(state: State) -> list[Rule]:
    return fold_rules(state.facts.of_kind(KIND))


def describe(rule: Rule) -> str:
    """The rule with the words and the place that it comes from."""
    origin = clauses((msg('"{quote}"', quote=rule.quote) if rule.quote else "", rule.source or ""))
    return joined(" — ", (rule.text, origin)) if origin else rule.text


def in_full(rule: Rule, say: Language, *, origin: bool = True) -> str:
    return f"{rule.id} [{say.render(word(rule.state))}] {say.render(describe(rule)) if origin else rule.text}"


class RuleFeature(Feature):
    def findings(self, state: State) -> list[Finding]:
        active = [rule for rule in rules_in(state) if rule.state == "active"]
        twice = [old for old, count in Counter(old for rule in active for old in rule.replaces).items() if count > 1]
        if not twice:
            return []
        names = phrases.names(rule.id for rule in active if twice[0] in rule.replaces)
        text = msg("Two rules replace the same one ({names}): ask the owner which holds", names=names)
        return [Finding("rule_conflict", Urgency.COLLISION, text)]

    def briefing(self, state: State) -> list[BriefingSection]:
        rules = rules_in(state)
        titles = {"active": state.say("Rules"), "pending": state.say("Pending rules, not settled by the owner")}
        texts = {title: [rule.text for rule in rules if rule.state == wanted] for wanted, title in titles.items()}
        return [BriefingSection(title, texts[title], "`shiftkit rule list`") for title in texts]

    def for_owner(self, state: State) -> int:
        return sum(rule.state == "pending" for rule in rules_in(state))

    def show(self, state: State, record: Record) -> Shown | None:
        if record["kind"] != KIND:
            return None
        rules = {rule.id: rule for rule in fold_rules([*state.facts.of_kind(KIND), record])}
        rule = rules[record["id"]]
        related = (*rule.replaces, rule.id, rule.replaced_by)
        history = tuple(each for each in state.facts.of_kind(KIND) if each["id"] in related)
        lines = tuple(in_full(rules[name], state.say) for name in related if name in rules)
        return Shown(rule.id, KIND, rule.state, rule.text, record, history, lines)
