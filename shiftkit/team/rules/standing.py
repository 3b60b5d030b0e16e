"""Which rules hold."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

from shiftkit.base.messages import Language, joined, msg
from shiftkit.base.phrases import clauses, word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.team.wording import Authority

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


def describe(rule: Rule) -> str:
    """The rule with the words and the place that it comes from."""
    origin = clauses((msg('"{quote}"', quote=rule.quote) if rule.quote else "", rule.source or ""))
    return joined(" — ", (rule.text, origin)) if origin else rule.text


def in_full(rule: Rule, say: Language, *, origin: bool = True) -> str:
    return f"{rule.id} [{say.render(word(rule.state))}] {say.render(describe(rule)) if origin else rule.text}"
