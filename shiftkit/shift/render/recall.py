"""The recorded facts and dead ends that the status file no longer shows, and which of them bear on a subject."""

import re
from collections import Counter
from collections.abc import Container, Sequence

from shiftkit.base.phrases import noted
from shiftkit.base.records import Record, in_order, maps_of
from shiftkit.base.terms import mentions, terms
from shiftkit.base.text import clip
from shiftkit.notes.conditions import TRIED
from shiftkit.notes.facts.doubt import Fact, assess, describe, plain_fact
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.ages import age_mark
from shiftkit.workspace.folds.facts import fold_facts
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.logs.log_reader import is_plain, parse_log
from shiftkit.workspace.state import State

# Any step may use these, so sharing one shows nothing.
_EMPTY_WORDS = """
add after all also before but can change check create do done each feat file finish first fix get implement into make
more move must need new next no not now one only out part remove run see set should so some step test than then there
up update use when will work write 添加 增加 实现 修复 完成 更新 使用 需要 一个 进行 文件 测试 支持 可以 问题
"""
_PATH = r"[\w./-]*[\w-]{2}\.[A-Za-z][A-Za-z0-9]{0,4}\b|[\w.-]+/[\w./-]*"
_MOST_WANTED = 40
_MOST_RECALLED = 200
_FACT_COLUMNS = 560


class Subject:
    """A text to find notes for. A `loose` one, which someone asked for, is content with any word in common."""

    def __init__(self, text: str, *, loose: bool = False) -> None:
        text, self._loose = text[:2000], loose
        self._paths = [path.removeprefix("./").rstrip(".") for path in re.findall(_PATH, text, re.ASCII)]
        # Many files share a folder and an ending.
        words = terms(re.sub(r"(?a)[\w.-]+/(?=[\w./-]+\.\w)|(?<=\w)\.[a-z]{1,4}\b", " ", text))
        empty = set(terms(_EMPTY_WORDS))
        wanted = (term for term in words if loose or (term not in empty and len(term) > 1 and not term.isdecimal()))
        self._terms = list(dict.fromkeys(wanted))[:_MOST_WANTED]

    def best(self, texts: Sequence[str], most: int) -> list[int]:
        """The places of the texts that share a path or a rare word with it, or several common ones."""
        shared = [self._shared(text) for text in texts]
        counts, rare = Counter(term for each in shared for term in each), max(3, len(texts) // 30)
        scores = [
            sum(1 if counts[term] <= rare or self._loose else 0.34 for term in common)
            + 10 * sum(mentions(text, path) for path in self._paths if common or "/" in text)
            for text, common in zip(texts, shared, strict=True)
        ]
        return sorted((at for at, score in enumerate(scores) if score >= 1), key=lambda at: -scores[at])[:most]

    def _shared(self, text: str) -> set[str]:
        lowered = text.casefold()
        likely = [term for term in self._terms if _root(term) in lowered]
        return set(likely).intersection(terms(text)) if likely else set()

    def records(self, log: Log, holding: bytes = b"") -> list[Record]:
        """Those that have its rarest words, and those that amend any, without parsing the whole log."""
        if not is_plain(log.data) or log.unbooked_files or log.data.count(b"\n  ") or b"\\u" in log.data:
            return log.everything()
        data = b"\n".join([*(line for line in log.data.split(b"\n") if holding in line), b""]) if holding else log.data
        lowered = data.lower()
        needles = {word.lower().encode() for word in (*self._paths[:_MOST_WANTED], *map(_root, self._terms))}
        starts: set[int] = set()
        for needle in sorted(sorted(needles), key=lowered.count):
            at = len(data)
            while len(starts) < _MOST_RECALLED and (at := lowered.rfind(needle, 0, at)) >= 0:
                starts.add(at := data.rfind(b"\n", 0, at) + 1)
        starts.update(data.rfind(b"\n", 0, each.start()) + 1 for each in re.finditer(rb'"(?:of|corrects)": ', data))
        lines = (data[at : data.find(b"\n", at) + 1] for at in sorted(starts))
        found = b"".join(line for line in lines if line.startswith(b'- {"'))
        return in_order(entry.record for entry in parse_log(found, log.name).entries) if found else []


def _root(term: str) -> str:
    """What every form of a word contains: "retry" is the stem of "retries"."""
    return term[:-1] if term.endswith("y") and len(term) > 3 else term


def redefined_mark(found: Survey, fact: str) -> str:
    """The fact may well hold, so this is no doubt: only something for its reader to weigh."""
    say = found.state.say
    return "".join(f"[{say.render(each.reason)}] " for each in found.review.redefined if each.note.key == fact)


def fact_entry(found: Survey, fact: Fact) -> str:
    state = found.state
    checked = state.statements[fact.id].checked["at"] if fact.id in state.statements else fact.at
    marks = age_mark(state, checked) + redefined_mark(found, fact.id)
    return state.say.render(noted(marks + clip(describe(fact, state.say), _FACT_COLUMNS), fact.id))


def bearing_on(found: Survey, subject: Subject, most: int, told: Container[object]) -> dict[str, str]:
    """Entries, by a fact's id or a dead end's text. Only the old facts that are chosen are checked against the code."""
    state, facts = found.state, {fact.id: fact for fact in found.facts[::-1]}
    recalled = fold_facts(subject.records(state.facts)) if found.older_facts else {}
    older = {name: each for name, each in recalled.items() if name not in found.statements and each.state == "current"}
    facts |= {name: plain_fact(each) for name, each in reversed(older.items())}
    tried = _dead_ends(state, subject)
    texts = {text: text for text in tried}
    texts |= {f.id: " ".join((f.text, *f.tags, *f.evidence, *f.watch)).replace("#", " ") for f in facts.values()}
    names = [name for name in texts if name not in told]
    chosen = [names[at] for at in subject.best([texts[name] for name in names], most)]
    if unchecked := {name: older[name] for name in chosen if name in older}:
        facts |= {fact.id: fact for fact in assess(state, unchecked)}
    return {
        name: age_mark(state, tried[name]) + state.say.pick(TRIED) + name
        if name in tried
        else fact_entry(found, facts[name])
        for name in chosen
        if name in tried or facts[name].holds
    }


def _dead_ends(state: State, subject: Subject) -> dict[str, str]:
    """When each was met, latest first, of those that have left the status file."""
    trail = state.trail
    older = subject.records(trail, b'"tried"') if trail.has_older and trail.may_mention('"tried"') else []
    records = (r for r in (*older, *trail.recent()) if any(e.get("op") == "tried" for e in maps_of(r, "edits")))
    tried = {edit.text: record["at"] for record in records for edit in edits_of(record) if edit.op == "tried"}
    return {text: at for text, at in reversed(tried.items()) if text not in state.status.text}
