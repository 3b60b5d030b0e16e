"""Rules in the briefing."""

from collections import Counter

from shiftkit.base import phrases
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg
from shiftkit.base.records import Record
from shiftkit.team.rules.standing import KIND, fold_rules, in_full
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Feature, Shown
from shiftkit.workspace.state import State


class RuleFeature(Feature):
    def findings(self, state: State) -> list[Finding]:
        active = [rule for rule in fold_rules(state.facts.recent()) if rule.state == "active"]
        twice = [old for old, count in Counter(old for rule in active for old in rule.replaces).items() if count > 1]
        if not twice:
            return []
        names = phrases.names(rule.id for rule in active if twice[0] in rule.replaces)
        text = msg("Two rules replace the same one ({names}): ask the owner which holds", names=names)
        return [Finding("rule_conflict", Urgency.COLLISION, text)]

    def briefing(self, state: State) -> list[BriefingSection]:
        rules = fold_rules(state.facts.recent())
        titles = {"active": state.say("Rules"), "pending": state.say("Pending rules, not settled by the owner")}
        texts = {title: [rule.text for rule in rules if rule.state == wanted] for wanted, title in titles.items()}
        return [BriefingSection(BriefingOrder.RULES, title, texts[title], "`shiftkit rule list`") for title in texts]

    def for_owner(self, state: State) -> int:
        return sum(rule.state == "pending" for rule in fold_rules(state.facts.recent()))

    def show(self, state: State, record: Record) -> Shown | None:
        if record["kind"] != KIND:
            return None
        rules = {rule.id: rule for rule in fold_rules([*state.facts.recent(), record])}
        rule = rules[record["id"]]
        related = (*rule.replaces, rule.id, rule.replaced_by)
        history = tuple(each for each in state.facts.of_kind(KIND) if each["id"] in related)
        lines = tuple(in_full(rules[name], state.say) for name in related if name in rules)
        return Shown(rule.id, KIND, rule.state, rule.text, record, history, lines)
