"""Rules in the briefing."""

from collections import Counter

from shiftkit.owner.rules.book import KIND, describe, fold_rules
from shiftkit.store.records import Record
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Feature, Notice, Shown, Urgency
from shiftkit.workspace.workspace import Workspace


class RuleFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        active = [rule for rule in fold_rules(ws.facts.records) if rule.state == "active"]
        twice = [old for old, count in Counter(old for rule in active for old in rule.replaces).items() if count > 1]
        if not twice:
            return []
        names = ", ".join(rule.id for rule in active if twice[0] in rule.replaces)
        text = ws.say(
            f"Two rules replace the same one ({names}): ask the owner which holds",
            f"两条规则替换了同一条（{names}）：请问用户以哪条为准",
        )
        return [Notice(Urgency.COLLISION, "rule_conflict", text)]

    def briefing(self, ws: Workspace) -> list[BriefingSection]:
        rules = fold_rules(ws.facts.records)
        titles = {
            "active": ws.say("Rules", "规则"),
            "pending": ws.say("Pending rules, not settled by the owner", "待定规则，用户尚未确认"),
        }
        return [
            BriefingSection(
                BriefingOrder.RULES, title, [rule.text for rule in rules if rule.state == state], "`shiftkit rule list`"
            )
            for state, title in titles.items()
        ]

    def show(self, ws: Workspace, record: Record) -> Shown | None:
        if record["kind"] != KIND:
            return None
        rules = {rule.id: rule for rule in fold_rules([*ws.facts.records, record])}
        rule = rules[record["id"]]
        related = (*rule.replaces, rule.id, rule.replaced_by)
        history = tuple(each for each in ws.facts.of_kind(KIND) if each["id"] in related)
        lines = tuple(f"{name} [{rules[name].state}] {describe(rules[name])}" for name in related if name in rules)
        return Shown(rule.id, KIND, rule.state, rule.text, record, history, lines)
