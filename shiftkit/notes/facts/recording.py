"""Add fact records to a write, and keep their lines under New facts in step."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.records import Record, to_line
from shiftkit.base.terms import likeness, terms
from shiftkit.base.text import one_line
from shiftkit.evidence.ties import given
from shiftkit.notes.facts.marks import fresh_baselines
from shiftkit.status.document import Document
from shiftkit.status.outline import Item
from shiftkit.status.syntax import LITERAL
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.folds import citations
from shiftkit.workspace.folds.facts import RECENT_FACTS, Statement
from shiftkit.workspace.state import State

# The last id is the line's own; a fact may cite others.
_LINE_ID = r"(.*)[(（](f-[0-9a-z]{10})[)）](.*)"
_ASSUMED = ("Assumption: ", "假设：")
_NEARLY_THE_SAME = 0.72
_LINE_LIMIT = 1000
_MOST_LINES = 30


def line_text(record: Record, language: Language) -> str:
    """What a fact's line says before its id."""
    text = one_line(str(record.get("text", "")))
    shown = text if len(text) <= _LINE_LIMIT else text[:_LINE_LIMIT] + "…"
    return (language.pick(_ASSUMED) if record.get("assumption") else "") + shown


def fact_line(record: Record, language: Language) -> str:
    return f"{line_text(record, language)} ({record['id']})"


def split_line(text: str) -> tuple[str, str | None]:
    """A line's words, and the id of the fact that it shows."""
    found = re.fullmatch(_LINE_ID, text) if "f-" in text else None
    return (f"{found[1].strip()} {found[3].strip()}".strip(), found[2]) if found else (text, None)


def fact_lines(items: Iterable[Item]) -> Iterator[tuple[Item, str, str | None]]:
    """Each item with its words and its id. A line that ends in a colon includes the list that it leads in."""
    for item in items:
        words, name = split_line(item.text)
        leads_in = item.children and words.endswith((":", "："))
        yield item, f"{words} {'; '.join(item.children)}" if leads_in else words, name


def says_the_same(words: str, record: Record) -> bool:
    """Whether a line still says what its record does. A formatter's escapes and spacing are no edit."""

    def bare(text: str) -> str:
        return re.sub(r"<!--.*?-->|[\s\\*_]", "", text)

    return any(bare(words) == bare(line_text(record, language)) for language in Language)


def statements(state: State, *, needing: Iterable[str] = ()) -> dict[str, Statement]:
    """The working set's statements, or all of them where one of these ids is older than that."""
    if any(name not in state.statements and state.facts.may_mention(name) for name in needing):
        return state.all_statements()
    return state.statements


def already_recorded(state: State, text: str) -> Statement | None:
    """The current statement with this very text."""

    def among(known: dict[str, Statement]) -> Statement | None:
        return next((s for s in known.values() if s.state == "current" and s.text == text), None)

    found = among(state.statements) if any(record.get("text") == text for record in state.facts.recent()) else None
    if found is None and state.older_facts and state.facts.may_mention(to_line({"": text})[5:-1]):
        return among(state.all_statements())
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


def remark_on_repeat(changes: Changes, record: Record, *, everywhere: bool = False) -> str | None:
    """Point to `fact correct` when a new fact looks like a new version of a current one. Returns that one's id.

    It is compared with the latest facts, or with all of them.
    """
    before = changes.before
    known = list((before.all_statements() if everywhere else before.statements).values())
    nearest = nearly_repeated(record["text"], known if everywhere else known[-RECENT_FACTS:])
    if nearest is None or nearest.id in record.get("corrects", ()):
        return None
    new, old, say = record["id"], nearest.id, changes.state.say
    remark = say("{new} nearly repeats {old}. If it replaces it: `shiftkit fact correct {old} {new}`", new=new, old=old)
    changes.remarks.append(remark)
    return old


def add_record(changes: Changes, kind: str, *, follows: Iterable[str] = (), **fields: Any) -> Record:
    """Add any record to the facts log."""
    last = changes.state.facts.recent()[-1:]
    record = changes.draft(kind, "f" if kind == "fact" else "e", **fields)
    # Within one second, or on a slow clock, only `after` keeps facts in the order they were written.
    after = list(dict.fromkeys([*follows, *(each["id"] for each in last if each["at"] >= record["at"])]))
    return changes.add_to_facts(record | ({"after": after} if after else {}))


def record_fact(changes: Changes, text: str, *, corrects: Sequence[str] = (), **fields: Any) -> Record:
    """Add a fact, without its line."""
    if not one_line(text):
        raise BadInput(msg("a fact needs some text"))
    if "baseline" not in fields:
        fields["baseline"] = fresh_baselines(changes.state, [text])[0]
    said = [] if corrects else [old.record for old in said_to_correct(changes.state, text) if old.state == "current"]
    replaced = [*corrects, *(old["id"] for old in said)]
    record = add_record(changes, "fact", follows=replaced, text=text, **fields, corrects=replaced)
    say = changes.state.say
    changes.remarks.extend(say("Recorded {new} to correct {old}.", new=record["id"], old=old["id"]) for old in said)
    if (count := len(text.splitlines())) > _MOST_LINES:
        mend = f"shiftkit fact retract {record['id']} --why pasted"
        changes.remarks.append(
            say("A fact of {count} lines? If it was pasted by mistake: `{command}`", count=count, command=mend)
        )
    return record


def said_to_correct(state: State, text: str) -> list[Statement]:
    """The statements that a text such as "Corrects F-009: ..." names."""
    if not (words := citations.correcting_words(text)):
        return []
    known = state.all_statements()
    return [known[name] for name in citations.ids_in(words, citations.by_spelling(known))]


def cited_by_line(words: str, known: dict[str, Statement], spellings: dict[str, str]) -> Statement | None:
    """The hand-kept fact that a line such as "F-013: ..." stands for. One that only speaks of a fact is news."""
    corrected = citations.ids_in(citations.correcting_words(words), spellings)
    for name in citations.cited_in(words, spellings):
        cited = known[name]
        if name in corrected:
            successor = known.get(cited.ended_by["id"]) if cited.ended_by else None
            if successor and _repeats(words, successor):
                return successor
        elif re.search(
            rf"(?i)^\W*{re.escape(name)}|{re.escape(name)}\W*$|[(（\[【]{re.escape(name)}", words
        ) or _repeats(words, cited):
            return cited
    return None


def _repeats(words: str, statement: Statement) -> bool:
    return statement.text in words or likeness(set(terms(words)), set(terms(statement.text))) >= _NEARLY_THE_SAME


def hand_kept(state: State) -> tuple[dict[str, Statement], dict[str, str]]:
    """Every statement and the ids by spelling, where people keep facts under ids of their own; or else nothing."""
    if all(name.startswith("f-") and len(name) == 12 for name in state.statements):
        return {}, {}
    known = state.all_statements() if state.older_facts else state.statements
    return known, citations.by_spelling(known)


def adds_to(state: State, same: Statement, fields: Record) -> bool:
    """Whether stating a recorded text again says more: it confirms an assumption, renews it, or brings new ties."""
    differs = (same.record.get(key, False) != value for key, value in fields.items() if value or key == "assumption")
    return given.has_lapsed(state, same.record.get("until")) or any(differs)


def record_correction(changes: Changes, corrected: Sequence[Statement], text: str, fields: Record) -> Record:
    """Add a fact in place of others, without its line. It keeps their ties, but for a day that has passed."""
    state = changes.state
    kept: Record = {}
    for old in corrected:
        until = () if given.has_lapsed(state, old.record.get("until")) else ("until",)
        its = {key: old.record.get(key) for key in ("tags", "evidence", "probe", *until)}
        kept |= {key: value for key, value in (its | given.retaken(state, given.ties_of(old))[0]).items() if value}
    # New evidence brings its own files, or none.
    new = {key: value for key, value in fields.items() if value or (key == "files" and fields["evidence"])}
    return record_fact(changes, text, corrects=[old.id for old in corrected], **(kept | new))


def show_facts(changes: Changes, records: Iterable[Record]) -> None:
    """Give facts their lines under New facts."""
    language = changes.state.file_language
    changes.status = changes.status.add("facts", [fact_line(record, language) for record in records], language)


def is_annotated(status: Document, item: Item) -> bool:
    """Whether someone added a comment to a line, or notes under it. Such a line is never taken out."""
    return item.end > item.text_end or "<!--" in status.block(item).replace(LITERAL, "")


def _struck_through(status: Document, item: Item) -> Document:
    text = "\n".join(line.rstrip("\r\n") for line in status.lines[item.start : item.text_end])
    text = re.sub(rf"\s*[(（]{split_line(item.text)[1]}[)）]", "", text)
    return status.splice(item.start, item.text_end, re.sub(r"(?s)(\s*\S+\s+)(.*)", r"\1~~\2~~", text).split("\n"))


def is_struck(words: str) -> bool:
    """Struck through for the most part. One struck word is a correction."""
    return 2 * sum(map(len, re.findall(r"~~.+?~~", words))) > len(words) if "~~" in words else False


def replace_lines(changes: Changes, ended: Iterable[Record], successor: Record | None = None) -> None:
    """Take out the lines of facts that no longer hold, unless someone edited them, and show what follows them."""
    by_id = {record["id"]: record for record in ended}
    known, spellings = hand_kept(changes.before) if by_id else ({}, {})
    for item, words, name in reversed(list(fact_lines(changes.status.items("facts")))) if known else ():
        # A line with a person's own id is theirs, so it stays in sight.
        cited = None if name or is_struck(words) or item.form != "bullet" else cited_by_line(words, known, spellings)
        if cited and cited.id in by_id:
            changes.status = _struck_through(changes.status, item)
    lines = fact_lines(changes.status.items("facts"))
    untouched = [item for item, words, name in lines if name in by_id and says_the_same(words, by_id[name])]
    if successor and len(untouched) == 1 and not is_annotated(changes.status, untouched[0]):
        changes.status = changes.status.retext(untouched[0], fact_line(successor, changes.state.file_language))
        return
    for item in reversed(untouched):
        status = changes.status
        changes.status = _struck_through(status, item) if is_annotated(status, item) else status.remove([item])
    show_facts(changes, [successor] if successor else [])
