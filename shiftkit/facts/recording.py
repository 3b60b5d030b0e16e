"""Add fact records to a write, and keep their lines under New facts in step."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language
from shiftkit.base.terms import likeness, terms
from shiftkit.base.text import one_line
from shiftkit.facts.doubt import has_lapsed
from shiftkit.folds.facts import RECENT_FACTS, Statement, fold_facts
from shiftkit.status.document import Document
from shiftkit.status.outline import Item
from shiftkit.store.records import Record, to_line
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.workspace.transaction import Transaction

# The last id is the line's own; a fact may cite others.
_LINE_ID = r"(.*)[(（](f-[0-9a-z]{10})[)）](.*)"
_ASSUMED = ("Assumption: ", "假设：")
_NEARLY_THE_SAME = 0.72
_LINE_LIMIT = 1000


def line_text(record: Record, language: Language) -> str:
    """What a fact's line says before its id."""
    text = one_line(str(record.get("text", "")))
    shown = text if len(text) <= _LINE_LIMIT else text[:_LINE_LIMIT] + "…"
    return (language(*_ASSUMED) if record.get("assumption") else "") + shown


def fact_line(record: Record, language: Language) -> str:
    return f"{line_text(record, language)} ({record['id']})"


def split_line(text: str) -> tuple[str, str | None]:
    """A line's words, and the id of the fact that it shows."""
    found = re.fullmatch(_LINE_ID, text) if "f-" in text else None
    return (f"{found[1].strip()} {found[3].strip()}".strip(), found[2]) if found else (text, None)


def read_line(item: Item) -> tuple[str, str | None]:
    """Like `split_line`, with the list that a line ending in a colon leads in."""
    words, name = split_line(item.text)
    return (f"{words} {'; '.join(item.children)}" if item.children and words.endswith((":", "：")) else words), name


def typed_fields(words: str) -> Record:
    """The fact that a typed line states."""
    found = re.match(r"(?i)(?:assumption|假设)\s*[:：]\s*(.+)", words)
    return {"text": found[1], "assumption": True} if found else {"text": words, "assumption": False}


def says_the_same(words: str, record: Record) -> bool:
    """Whether a line still says what its record does. A formatter's escapes and spacing are no edit."""

    def bare(text: str) -> str:
        return re.sub(r"<!--.*?-->|[\s\\*_]", "", text)

    return any(bare(words) == bare(line_text(record, language)) for language in Language)


def lines_of(ws: Workspace, fact_ids: Iterable[str]) -> list[Item]:
    wanted = set(fact_ids)
    return [item for item in ws.status.items("facts") if split_line(item.text)[1] in wanted]


def statements(ws: Workspace, *, needing: Iterable[str] = ()) -> dict[str, Statement]:
    """The working set's statements, or all of them where one of these ids is older than that."""
    recent = fold_facts(ws.facts.records)
    if any(name not in recent and ws.facts.may_mention(name) for name in needing):
        return fold_facts(ws.facts.everything())
    return recent


def already_recorded(ws: Workspace, text: str) -> Statement | None:
    """The current statement with this very text."""

    def among(records: list[Record]) -> Statement | None:
        if not any(record.get("text") == text for record in records):
            return None
        return next((s for s in fold_facts(records).values() if s.state == "current" and s.text == text), None)

    found = among(ws.facts.records)
    if found is None and ws.facts.settled.get("older") and ws.facts.may_mention(to_line({"": text})[5:-1]):
        return among(ws.facts.everything())
    return found


def nearly_repeated(text: str, known: Iterable[Statement]) -> Statement | None:
    """The current statement that `text` comes closest to, if it is close enough to be a correction."""
    wanted = set(terms(text))

    def closeness(other: set[str]) -> float:
        only_figures_differ = all(term.isdecimal() for term in wanted ^ other) and not all(map(str.isdecimal, wanted))
        return max(likeness(wanted, other), _NEARLY_THE_SAME * only_figures_differ)

    def may_be_close(other: str) -> bool:
        """Far cheaper than splitting it into terms."""
        return 2 * sum(start in other for start in starts) >= len(starts)

    starts = [term[:-1] if len(term) > 3 else term for term in wanted if not term.isdecimal()]
    candidates = (s for s in known if s.state == "current" and s.text != text and may_be_close(s.text.casefold()))
    scored = ((closeness(set(terms(s.text))), s) for s in candidates)
    score, nearest = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return nearest if score >= _NEARLY_THE_SAME else None


def remark_on_repeat(tx: "Transaction", record: Record, *, everywhere: bool = False) -> str | None:
    """Point to `fact correct` when a new fact looks like a new version of a current one. Returns that one's id.

    It is compared with the latest facts, or with all of them.
    """
    log = tx.ws.facts
    stored = (log.everything() if everywhere else log.records)[: -len(log.added)]
    known = list(fold_facts(stored).values())
    nearest = nearly_repeated(record["text"], known if everywhere else known[-RECENT_FACTS:])
    if nearest:
        mend = f"`shiftkit fact correct {nearest.id} {record['id']}`"
        tx.remarks.append(
            tx.ws.say(
                f"{record['id']} nearly repeats {nearest.id}. If it replaces it: {mend}",
                f"{record['id']} 与 {nearest.id} 很相近。若是更正：{mend}",
            )
        )
    return nearest.id if nearest else None


def add_record(tx: "Transaction", kind: str, *, follows: Iterable[str] = (), **fields: Any) -> Record:
    """Add any record to the facts log."""
    last = tx.ws.facts.records[-1:]
    record = tx.draft(kind, "f" if kind == "fact" else "e", **fields)
    # Within one second, or on a slow clock, only `after` keeps facts in the order they were written.
    after = list(dict.fromkeys([*follows, *(each["id"] for each in last if each["at"] >= record["at"])]))
    return tx.add(tx.ws.facts, record | ({"after": after} if after else {}))


def book_fact(tx: "Transaction", text: str, *, corrects: Iterable[str] = (), **fields: Any) -> Record:
    """Add a fact, without its line."""
    if not one_line(text):
        raise BadInput("a fact needs some text")
    replaced = list(corrects)
    return add_record(tx, "fact", follows=replaced, text=text, **fields, corrects=replaced)


def adds_to(ws: Workspace, same: Statement, fields: Record) -> bool:
    """Whether stating a recorded text again says more: it confirms an assumption, renews it, or brings new ties."""
    given = {key: value for key, value in fields.items() if value or key == "assumption"}
    return has_lapsed(ws, same.record) or any(same.record.get(key, False) != value for key, value in given.items())


def book_correction(tx: "Transaction", corrected: Sequence[Statement], text: str, fields: Record) -> Record:
    """Add a fact in place of others, without its line."""
    from shiftkit.facts.ties import carried_over

    # New evidence brings its own files, or none.
    given = {key: value for key, value in fields.items() if value or (key == "files" and fields["evidence"])}
    return book_fact(tx, text, corrects=[old.id for old in corrected], **(carried_over(tx.ws, corrected) | given))


def show_facts(tx: "Transaction", records: Iterable[Record]) -> None:
    """Give facts their lines under New facts."""
    language = tx.ws.file_language
    tx.status = tx.status.add("facts", [fact_line(record, language) for record in records], language)


def is_annotated(status: Document, item: Item) -> bool:
    """Whether someone added a comment to a line, or notes under it. Such a line is never taken out."""
    from shiftkit.status.syntax import LITERAL

    return item.end > item.text_end or "<!--" in status.block(item).replace(LITERAL, "")


def _struck_through(status: Document, item: Item) -> Document:
    text = "\n".join(line.rstrip("\r\n") for line in status.lines[item.start : item.text_end])
    text = re.sub(
        r"(?s)(\s*\S+\s+)(.*)", r"\1~~\2~~", re.sub(rf"\s*[(（]{split_line(item.text)[1]}[)）]", "", text), count=1
    )
    return status.splice(item.start, item.text_end, text.split("\n"))


def is_struck(words: str) -> bool:
    """Struck through for the most part. One struck word is a correction."""
    return 2 * sum(map(len, re.findall(r"~~.+?~~", words))) > len(words) if "~~" in words else False


def replace_lines(tx: "Transaction", ended: Iterable[Record], successor: Record | None = None) -> None:
    """Take out the lines of facts that no longer hold, unless someone edited them, and show what follows them."""
    by_id = {record["id"]: record for record in ended}
    shown = [(item, *read_line(item)) for item in lines_of(tx.ws, by_id)]
    untouched = [item for item, words, name in shown if says_the_same(words, by_id[name])]
    if successor and len(untouched) == 1 and not is_annotated(tx.status, untouched[0]):
        tx.status = tx.status.retext(untouched[0], fact_line(successor, tx.ws.file_language))
        return
    for item in reversed(untouched):
        tx.status = _struck_through(tx.status, item) if is_annotated(tx.status, item) else tx.status.remove([item])
    show_facts(tx, [successor] if successor else [])
