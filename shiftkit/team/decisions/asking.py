"""Put a question to the owner, inside a write."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import as_texts, normalized, one_line
from shiftkit.team.decisions.blocks import read_blocks
from shiftkit.team.decisions.card import next_number
from shiftkit.team.decisions.layout import LETTERS, render
from shiftkit.team.decisions.questions import ASK, answers, in_file
from shiftkit.team.wording import required
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State


def _plain(title: str) -> str:
    return normalized(title).rstrip("?.!。 ")


def answered_before(state: State, title: str) -> Record | None:
    same = [record for record in answers(state).values() if _plain(text_of(record, "title")) == _plain(title)]
    return same[-1] if same else None


def already_open(state: State, title: str) -> Record | None:
    """The record of an open question with this title."""
    open_here = (each for each in in_file(state) if not each.earlier)
    names = {each.id for each in open_here if _plain(each.block.title) == _plain(title)}
    return next((record for record in state.trail.of_kind(ASK) if record["id"] in names), None)


def ask_in(
    changes: Changes,
    title: str,
    *,
    details: str | None = None,
    decide: str | None = None,
    options: Sequence[str] = (),
    recommend: str | None = None,
    why: str | None = None,
    due: str | date | None = None,
    **fields: Any,
) -> Record:
    """Add a question, or return the record of the same one if it is open. An earlier answer is shown under it."""
    title = required(title, msg("the question"))
    offered = _offer(as_texts(options), one_line(recommend or ""), one_line(why or ""))
    day = times.parse_date(str(due), today=changes.state.now.astimezone().date()).isoformat() if due else ""
    said: Record = {"details": one_line(details or ""), "decide": one_line(decide or ""), "due": day, **offered}
    same = already_open(changes.state, title)
    if same and all(same.get(key) == value for key, value in (said | fields).items() if value):
        return same
    if earlier := answered_before(changes.state, title):
        said["before"] = f"{text_of(earlier, 'answer')} ({times.local_day(earlier['at'])})"
    record = changes.draft(ASK, "q", summary=title, number=next_number(changes.state), **said, **fields)
    marked = (block for block in read_blocks(changes.status) if block.marked)
    later = next((block.item for block in marked if day and block.sort_day > day), None)
    language = changes.state.file_language
    changes.status = changes.status.insert_block("decisions", render(record, language), language, before=later)
    return changes.add_to_trail(record)


def _offer(options: Sequence[str], recommend: str, why: str) -> Record:
    """The options with the recommended one first; without options, a recommendation in words."""
    lettered = zip(LETTERS, options, strict=False)
    texts = [_unlettered(required(text, msg("an option")), letter) for letter, text in lettered]
    if len(options) > len(LETTERS) or len(set(map(normalized, texts))) < len(texts):
        raise BadInput(msg("give at most {most} options, all different", most=len(LETTERS)))
    if not texts or not recommend:
        return {"options": texts, "recommendation": "; ".join(filter(None, (recommend, why)))}
    spellings = [LETTERS[: len(texts)], texts, [str(place + 1) for place in range(len(texts))]]
    wanted = normalized(recommend)
    places = [place for names in spellings for place, name in enumerate(names) if normalized(name) == wanted]
    if not places:
        got = {"last": LETTERS[len(texts) - 1], "recommend": f"{recommend!r:.40}"}
        raise BadInput(msg("--recommend takes an option's letter, A to {last}, not {recommend}", **got))
    return {"options": [texts.pop(places[0]), *texts], "recommend": "A", "why": why}


def _unlettered(text: str, letter: str) -> str:
    """An option given as `B. Drop it` may end up under another letter."""
    lettered = text.startswith(tuple(letter + mark for mark in (". ", ") ", ": ", "、", "：")))
    return text[2:].strip() or text if lettered else text
