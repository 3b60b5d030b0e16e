"""What a step waits for, and the answer that it got. "Fix the blocked-users list" is work, and waits for nothing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.records import Record, in_order, text_of, texts_of
from shiftkit.base.text import normalized
from shiftkit.notes.conditions import Clause, order_clauses
from shiftkit.notes.fragments import GONE, holds, match
from shiftkit.status.outline import Item
from shiftkit.workspace.folds.facts import standing
from shiftkit.workspace.folds.ledger import edits_in
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.other_notes import read_only_notes
from shiftkit.workspace.state import State

_OWNER = r"(?:the |an? |your )?(?:owner|maintainer)\b"
_ANSWER = r"(?:approval|sign-?off|go-ahead|decision|answer|reply|review|confirmation|feedback|handoff|question)s?\b"
_OWNER_ZH = r"(?:用户|用戶|老板|负责人|負責人|你|您)"
_ANSWER_ZH = r"(?:拍板|确认|確認|决定|決定|批准|审批|审核|答复|回复|回覆|回答|验收|反馈|提供|授权|同意)"
# Each of these is a status only where it opens a clause.
_STATUS = rf"""
    (?:(?:is|it's|currently|still|now|status)\W+)*
    (?: (?:blocked|on\ hold|waiting|stalled|parked|paused)(?=\s*(?:$|[)\]:：,;*—–]|-\s|\.(?!\w))
          |\ (?:by|on|for|until|pending)\b)
      | awaiting\b | can(?:not|'t)\ (?:start|begin|proceed)\ (?:until|before|without|yet)\b
      | (?:waits?\ (?:for|on|until)|pending|needs?|requires?|depends\ on)
          \ (?:(?-x:{_OWNER})|@\w|(?:the\ )?user(?:'s)?\ {_ANSWER})
      | (?:waits?\ (?:for|on)|pending)\ (?:\w+(?:'s)?\ ){{0,2}}{_ANSWER} | waits\ (?:for|on)\b
      | (?:目前|仍|还|正)?(?:[已被受]?(?:阻塞|受阻|卡住|暂缓|暫緩|搁置|擱置)中?(?:\W|$|于|於|在)
          |被.{{1,20}}(?:阻塞|卡住)(?:\W|$)|卡在)
      | (?:先|需要?|还?在|正在)?(?:等待?|待)(?:中(?:\W|$)|\W*$|[:：\]】]|{_OWNER_ZH}|.{{0,12}}(?:{_ANSWER_ZH}|交接))
      | 需要?{_OWNER_ZH}先?{_ANSWER_ZH}
    )"""
_OPENS = r"(?:^(?:\W*[A-Z]{1,2}-?\d+\b)?|[(\[（【:：,，;；—–。]|\s-\s|\.\s)[\W_]*"
_ANYWHERE = rf"""(?-i:\b(?<!NOT\ )BLOCKED\b(?!\ [a-z]+\ )) | ⛔ | ⏸ | \b(?:is|are)\ (?:still\ )?blocked\ (?:on|until)\b
    | \b(?:once|after|until)\ (?-x:{_OWNER})(?:'s)?\ (?:has\ )?
        (?:approv|decid|decision|answer|confirm|sign|repl|agree|choos|pick)"""
_LABEL = r"""(?ix)\W*(?:status\W+|状态\W+)?
    (?:blocked(?:\ by|\ on|\W*$|\**[:：])|on\ hold|waiting\ (?:for|on)|阻塞[:：]|等待?用户)"""
# Most steps have none of these, and never pay for compiling the patterns above.
_HINTS = ("block", "wait", "hold", "pending", "owner", "maintainer", "stalled", "parked", "paused", "user", "cannot")
_MORE_HINTS = ("can't", "@", "q-", "h-", "question", "decision", "拍板", "问题", "决策", *"等待阻卡缓緩搁擱需⛔⏸")
_NAMED = r"(?<![A-Za-z0-9-])[qh]-[0-9a-z]{4,10}(?![A-Za-z0-9])"
_NUMBERED = r"(?:question|decision|拍板|问题|决策) ?(?:#|(?=\d+(?! ?\w)))(\d{1,6})"
_DEPENDS = r"(?i)\b(?:after|once|until|when|wait\w*|awaiting|needs?|depends?|blocked|pending)\b|[等待后後]|依赖|阻塞"
_ANSWERED = "question.answer"
_NO = r"""(?x)\W*(?:
    (?:no|nope|never|don['’]?t|do\ not|not|skip|reject(?:ed)?|declined?|den(?:y|ied)|refused?)\b
        (?!-|\ (?:problem|objection|worries|more\ than|later\ than|mind|only|wait)s?\b)
    | (?:先|暂时?|还是)?(?:不(?!错|反对|妨|过|超过|晚于|用等)|别|否|拒绝|算了|免了|无需|没必要))"""
_ENDINGS = ("handoff.verify", "handoff.cancel", "handoff.reject", "handoff.fail")


class Wait(NamedTuple):
    """`answer` is the owner's, to the questions that the step waited for. A `refused` step waits for good."""

    waits: bool = False
    answer: str | None = None
    refused: bool = False
    for_step: bool = False


def wait_of(state: State, text: str, notes: Sequence[str] = ()) -> Wait:
    """A step that names the step, question or handoff that it waits for can start as soon as that is settled."""
    for clause, earlier in named_steps(state, text, notes).items():
        if earlier and not earlier.done:
            return Wait(True, for_step=True)
        if earlier:
            text, *notes = (each.replace(clause.whole, "") for each in (text, *notes))
    # An editor may have put no-break spaces between the words.
    text, *notes = (" ".join(each.split()) for each in (text, *notes))
    whole = " ".join((text, *notes)).lower()
    if not any(hint in whole for hint in (*_HINTS, *_MORE_HINTS)):
        return Wait()
    says_so = _says_it_waits(text, notes)
    awaited = _awaited(state, whole) if says_so or re.search(_DEPENDS, whole) else []
    if not awaited:
        return Wait(says_so)
    answers = [_as_it_stands(state, record) for record in awaited if record and record["kind"] == _ANSWERED]
    refused = any(each.refused for each in answers)
    told = "; ".join(each.answer for each in answers if each.answer)
    return Wait(None in awaited or any(each.waits for each in answers), told or None, refused)


def _says_it_waits(text: str, notes: Sequence[str]) -> bool:
    plain = re.sub(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」", "code", text[:2000])
    if re.search(f"(?ix){_OPENS}{_STATUS}|{_ANYWHERE}", plain):
        return True
    # Under a step, only a label speaks for the whole of it: one of its parts may wait while the others can start.
    return any(re.match(_LABEL, note) for note in notes if not note.startswith("["))


def waits_for_owner(text: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:owner|maintainer|user|you)\b|{_OWNER_ZH}|拍板", text))


def steps_for_owner(state: State) -> list[str]:
    """Those that say that they wait for the owner. One that waits for a question counts as that question."""
    texts = (item.text for item in state.status.steps() if "q-" not in item.text)
    waiting = (text for text in texts if wait_of(state, text) == Wait(True) and waits_for_owner(text))
    return [text for text in waiting if not _awaited(state, text.lower())]


def _awaited(state: State, words: str) -> list[Record | None]:
    """For each question or handoff that these words name, the record that settled it, if one has."""
    names, numbers = tuple(re.findall(_NAMED, words)), re.findall(_NUMBERED, words)
    families = ("question", "handoff") if names or numbers else ()
    records = in_order(record for family in families for record in state.known.of_family(family))
    answers = [record for record in records if record["kind"] == _ANSWERED]
    settled = {name: record for record in records if record["kind"] in _ENDINGS for name in texts_of(record, "of")}
    settled |= {text_of(record, "question"): record for record in answers}
    begun = {record["id"]: record for record in records if record["kind"] in ("question.ask", "handoff.offer")}
    found = [settled.get(name) for name in begun | settled if name.startswith(names)]
    for number in map(int, numbers):
        latest = next((record for record in reversed(answers) if record.get("number") == number), None)
        if _is_open_in_file(state, number, latest):
            found.append(None)
        elif latest:
            found.append(latest)
    return found


def _is_open_in_file(state: State, number: int, answer: Record | None) -> bool:
    """A list of someone's own keeps a question that was answered, and may give its number to a new one."""
    lines = (state.status.lines[item.start] for item in state.status.items("decisions") if not item.done)
    answered = (text_of(answer, "title"), text_of(answer, "question")) if answer else ()
    return any(re.match(rf"(?i)\W*q?{number}\b", line) and not any(each in line for each in answered) for line in lines)


def _as_it_stands(state: State, answer: Record) -> Wait:
    """The answer is kept as a fact, which may have been corrected or retracted since."""
    name, words, quote = (text_of(answer, key) for key in ("fact", "answer", "quote"))
    known = state.statements if name in state.statements else state.all_statements()
    told = f'{words} ("{quote}")' if quote and quote != words else words
    if name in known and known[name].state != "current":
        heirs = standing(known).get(known[name].family)
        if not heirs:
            return Wait(True)
        told = heirs[-1].text
        words = told.rpartition("→")[2]
    refused = bool(re.match(_NO, normalized(words)))
    return Wait(refused, told, refused)


def named_steps(state: State, text: str, notes: Sequence[str] = ()) -> dict[Clause, Item | None]:
    """The step that each order clause names, open or finished. Words that fit none, or several open ones, name none."""
    # Under a step, only a line that is nothing but the clause speaks for the whole of it.
    below = (clause for note in notes for clause in order_clauses(note) if note.lstrip("*").startswith(clause.whole))
    return {clause: _named(state, clause.words, text) for clause in (*order_clauses(text), *below)}


def _named(state: State, words: str, own: str) -> Item | None:
    steps = [step for step in _listed(state) if step.text != own]
    with suppress(BadInput):
        return match(words, steps, prefer=[step for step in steps if not step.done]) or match(
            words, _ended(state, words)
        )
    return None


def _listed(state: State) -> Iterator[Item]:
    """Of two with one text the first counts, so the status file has the last word on a step that it copied."""
    for notes in (state.status, *read_only_notes(state).values()):
        yield from sorted(notes.items("next"), key=lambda step: step.done)


def _ended(state: State, words: str) -> list[Item]:
    """A closed step leaves the file after a day, and a dropped one at once."""
    edits = edits_in(state.trail.of_kind(*SHIFT_KINDS))
    ended = (edit.text for edit in edits if edit.role == "next" and edit.op in ("close", "drop"))
    return [Item("next", text, GONE, GONE, done=True) for text in ended if holds(text, words)]


def circle(state: State) -> list[str]:
    """Open steps that wait for one another, the first of them again at the end. Empty if there are none."""
    named = {step.text: named_steps(state, step.text, step.children) for step in _listed(state) if not step.done}
    earlier = {text: [step.text for step in each.values() if step] for text, each in named.items() if each}
    if earlier:
        from graphlib import CycleError, TopologicalSorter

        try:
            TopologicalSorter(earlier).prepare()
        except CycleError as error:
            return list(reversed(error.args[1]))
    return []
