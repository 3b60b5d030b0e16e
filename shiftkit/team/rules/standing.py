"""Which rules hold, and how they are shown."""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple, cast

from shiftkit.base import phrases
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import Language, joined, msg
from shiftkit.base.phrases import clauses, noted, word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.terms import terms
from shiftkit.base.text import some_of
from shiftkit.team.wording import TICKED, Authority
from shiftkit.workspace.feature import BriefingSection, Feature, Shown
from shiftkit.workspace.state import State

KIND = "rule"
_MOST_SCOPES = 12


class Rule(NamedTuple):
    """A rule is `pending` while the owner has not said it. `night` marks one that a night proposed.

    `about` has the paths and words of its scope. With none, it holds for all work.
    """

    id: str
    text: str
    state: Literal["active", "pending", "rejected", "replaced"]
    quote: str | None
    source: str | None
    authority: Authority | None
    by: str
    replaces: tuple[str, ...]
    replaced_by: str | None
    about: tuple[str, ...] = ()
    night: bool = False

    @property
    def patterns(self) -> list[str]:
        """The files in its scope, from any folder on. A word takes in the files and folders of that name."""
        paths = [each + "*" * each.endswith("/") for each in self.about if is_path(each)]
        return paths + [each + end for each in self.about if not is_path(each) for end in ("", ".*", "/*")]

    def bears_on(self, work: str) -> bool:
        """Whether a text names a file in its scope, or has a word of it. In doubt it does: a missed rule costs more."""
        spelt = {*re.findall(r"[\w./-]+", work), *re.findall(r"(?a)[\w./-]+", work)}
        paths = {path for each in spelt if is_path(path := each.removeprefix("./").rstrip("."))}
        if not self.about or any(_meets(path, pattern) for path in paths for pattern in self.patterns):
            return True
        # `billing/` also bears on "Fix the billing".
        names = (re.sub(r".*/(?=.)|\.\w+$", "", each) if is_path(each) else each for each in self.about)
        return not set(terms(" ".join(names))).isdisjoint(terms(re.sub(r"(?a)\S*/\S*", " ", work)))


def is_path(words: str) -> bool:
    return bool(re.search(r"[/\\*]|\.\w+$", words))


def _meets(path: str, pattern: str) -> bool:
    """A text may name a file by the end of its path, or name a folder above it."""
    is_above = path.endswith("/") and pattern.startswith(path)
    return is_above or f"/{pattern}".endswith(f"/{path}") or fnmatchcase(f"/{path}", f"*/{pattern.replace('**/', '*')}")


def _is_settled(record: Record) -> bool:
    return record.get("authority") in ("owner", TICKED) or bool(text_of(record, "quote").strip())


def _standing(record: Record) -> Literal["active", "pending", "rejected"]:
    return "rejected" if record.get("rejected") else "active" if _is_settled(record) else "pending"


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
            "replaced" if name in successors else _standing(record),
            text_of(record, "quote") or None,
            text_of(record, "source") or None,
            cast(Authority, text_of(record, "authority")) or None,
            text_of(record, "by"),
            texts_of(record, "replaces"),
            successors.get(name),
            texts_of(record, "about"),
            bool(record.get("night")),
        )
        for name, record in rules.items()
    ]


def rules_in(state: State) -> list[Rule]:
    return fold_rules(state.facts.of_kind(KIND))


def describe(rule: Rule) -> str:
    """The rule with the words and the place that it comes from."""
    origin = clauses((msg('"{quote}"', quote=rule.quote) if rule.quote else "", rule.source or ""))
    return joined(" — ", (_scoped(rule), origin)) if origin else _scoped(rule)


def _scoped(rule: Rule) -> str:
    return noted(rule.text, msg("about {scope}", scope=phrases.names(rule.about)) if rule.about else "")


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

    def for_work(self, state: State, work: str) -> list[BriefingSection]:
        say, rules = state.say, rules_in(state)
        # A night's proposal is told as the question that it is.
        bearing = [rule for rule in rules if rule.bears_on(work) and not rule.night]
        active = [say.render(_scoped(rule)) for rule in bearing if rule.state == "active"]
        others = (each for rule in rules if rule.state == "active" and rule not in bearing for each in rule.about)
        if scopes := list(dict.fromkeys(others)):
            hint = msg("Before you work on {scopes}: `shiftkit rule list`", scopes=some_of(scopes, _MOST_SCOPES))
            active.append(say.render(hint))
        pending = [rule.text for rule in bearing if rule.state == "pending"]
        titled = {say("Rules"): active, say("Pending rules, not settled by the owner"): pending}
        return [BriefingSection(title, texts, "`shiftkit rule list`") for title, texts in titled.items()]

    def for_owner(self, state: State) -> int:
        return sum(rule.state == "pending" and not rule.night for rule in rules_in(state))

    def show(self, state: State, record: Record) -> Shown | None:
        if record["kind"] != KIND:
            return None
        rules = {rule.id: rule for rule in fold_rules([*state.facts.of_kind(KIND), record])}
        rule = rules[record["id"]]
        related = (*rule.replaces, rule.id, rule.replaced_by)
        history = tuple(each for each in state.facts.of_kind(KIND) if each["id"] in related)
        lines = tuple(in_full(rules[name], state.say) for name in related if name in rules)
        return Shown(rule.id, KIND, rule.state, rule.text, record, history, lines)
