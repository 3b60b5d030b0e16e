"""Finding the one note that a few typed words stand for, and the words that stand for a note."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Protocol, TypeVar

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.phrases import names
from shiftkit.base.records import text_of
from shiftkit.base.text import clip, normalized, shell_word
from shiftkit.notes.conditions import TRIED, order_clauses, own_words, title_of
from shiftkit.status.document import Document
from shiftkit.status.outline import UNVERIFIED, Item, Role, item_key, spelling_key
from shiftkit.status.streams import FROM
from shiftkit.status.syntax import parse_bullet
from shiftkit.workspace.folds.ledger import edits_in, edits_of
from shiftkit.workspace.other_notes import read_only_notes
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream, streams_in_reach

# The line of a note that has left the file.
GONE = -1
# A letter or digit of a script that puts spaces between its words: not Thai, Chinese, Japanese or Korean.
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
# A place in the middle of `latest`, `412` or `1.5`.
_INSIDE_A_WORD = rf"(?<={_LETTER}){_LETTER}|(?<=\d)[.,]\d|(?<=\d[.,])\d"
_LEAST_SUGGESTED = 30


class Worded(Protocol):
    @property
    def text(self) -> str: ...


_Named = TypeVar("_Named", bound=Worded)


def holds(text: str, fragment: str) -> bool:
    """Whether the fragment stands in the text, as whole words and whole numbers."""
    text, fragment = _plain(text), _plain(fragment)
    at = text.find(fragment) if fragment else -1
    while at >= 0 and any(re.compile(_INSIDE_A_WORD).match(text, edge) for edge in (at, at + len(fragment))):
        at = text.find(fragment, at + 1)
    return at >= 0


def is_whole(text: str, fragment: str) -> bool:
    """Whether the fragment is all of the text, apart from markup, done marks, a full stop, conditions and our label."""
    spellings = {text, title_of(text), *map(text.removeprefix, UNVERIFIED)}
    return item_key(_plain(fragment).rstrip(".。")) in {item_key(_plain(each).rstrip(".。")) for each in spellings}


def _plain(text: str) -> str:
    # Gemini CLI escapes angle brackets in what a hook says, also in a command.
    return normalized(text).replace("`", "").replace("**", "").replace("&lt;", "<").replace("&gt;", ">")


def match(fragment: str, notes: Sequence[_Named], prefer: Collection[_Named] = ()) -> _Named | None:
    """The note whose whole text this is, or else the only one that holds it. Of notes with one text, the first.

    Where it is a part of several, those in `prefer` go before the others. Raises `BadInput` if it still fits several.
    """
    holding = [note for note in notes if holds(note.text, fragment) and not _names_another(note.text, fragment)]
    whole = [note for note in holding if is_whole(note.text, fragment)]
    fitting = whole or [note for note in holding if note in prefer] or holding
    fitting = list({spelling_key(note.text): note for note in reversed(fitting)}.values())[::-1]
    if len({item_key(note.text) for note in fitting}) == 1 or whole:
        # `ls -r` is not `ls -R`.
        fitting = [note for note in fitting if fragment in note.text] or fitting
    if len(fitting) > 1 and not all(map(_is_finished, fitting)):
        reason = msg(
            "{fragment!r} fits {count} items; give more of the text:\n{items}",
            fragment=clip(fragment, 40),
            count=len(fitting),
            items=_listed(fitting),
        )
        raise BadInput(reason, code="ambiguous")
    return fitting[0] if fitting else None


def _names_another(text: str, fragment: str) -> bool:
    """In "Deploy (after: the migration)", the migration is another step."""
    return any(holds(each.words, fragment) for each in order_clauses(text)) and not holds(own_words(text), fragment)


def _is_finished(note: Worded) -> bool:
    return isinstance(note, Item) and (note.start == GONE or (note.done and note.role == "next"))


def find(
    state: State, fragment: str, items: Sequence[Item], lesser: Sequence[Item] = (), gone: Sequence[Role] = ("next",)
) -> Item | None:
    """The item that a command means. It may be `done`, or `GONE`: a fragment that is given twice hits no second note.

    `lesser` items count by their whole text, or when no other holds the fragment. `gone` has the sections whose former
    notes are rivals. Where the words fit steps of several streams, this stream's is meant, or one that it is offered.
    """
    rivals = [*items, *_gone(state, fragment, gone)]
    rivals = [item for item in rivals if holds(item.text, fragment)]
    rivals = [*rivals, *(item for item in lesser if is_whole(item.text, fragment))] if rivals else list(lesser)
    stream, reach = current_stream(state), streams_in_reach(state)
    rivals.sort(key=lambda item: (_is_finished(item), item.stream != stream))
    offered = [item for item in rivals if item.stream in reach]
    own = [item for item in offered if item.stream == stream or item.role != "next"]
    return match(fragment, offered, prefer=own) or match(fragment, rivals)


def _gone(state: State, fragment: str, roles: Collection[Role]) -> list[Item]:
    """What was closed or dropped since the last relay, and from before that, what had just these words."""
    recent = {record["id"] for record in state.unrelayed()}
    gone = [
        Item(role, edit.text, GONE, GONE, done=True, stream=text_of(record, "stream") if role == "next" else "")
        for record in state.trail.recent()
        for edit in edits_of(record)
        for role in roles
        if edit.role == role and edit.op in ("close", "drop") and holds(edit.text, fragment) and not edit.replaced
        if record["id"] in recent or is_whole(edit.text, fragment)
    ]
    if not gone and item_key(fragment) in state.ledger.closed:
        return [Item("next", fragment, GONE, GONE, done=True)]
    return gone


def open_step(state: State, fragment: str) -> Item:
    """The step that is to be taken or handed off."""
    step = find(state, fragment, state.status.items("next"))
    if step is None:
        raise no_match(state, fragment, state.status.steps())
    if step.done:
        raise BadInput(msg("Already closed: {step}", step=clip(step.text, 80)), code="no_match")
    return step


def open_parts(notes: Document) -> list[Item]:
    """The bullets directly under open steps that are not ticked, apart from the dead ends and origins that we note."""
    parts = (
        Item("next", text, start, end, done=False, stream=step.stream)
        for step in notes.steps()
        for text, (start, end) in zip(step.children, step.child_spans, strict=True)
        if not text.startswith(TRIED + FROM)
    )
    return [part for part in parts if (bullet := parse_bullet(notes.lines[part.start])) and not bullet.ticked]


def other_boxes(notes: Document) -> list[Item]:
    """The checkboxes that are no steps, ticked or not. An option of a question is the owner's to tick."""
    taken = {step.start for step in notes.items("next")}
    taken.update(number for each in notes.sections("decisions") for number in range(each.start, each.end))
    streams = {number: each.name for each in notes.streams for number in range(each.start, each.end)}
    bullets = ((at, parse_bullet(line)) for at, line in enumerate(notes.lines) if "]" in line and at not in taken)
    return [
        Item("next", bullet.text, at, at + 1, bullet.ticked, stream=streams.get(at, ""))
        for at, bullet in bullets
        if bullet and (bullet.ticked or bullet.box == " ")
    ]


def other_notes_in(notes: Document) -> list[Item]:
    """Any other line of the owner's, which an agent may choose as its work. No record's line, and nothing finished."""
    listed = {item.start for item in (*notes.items("next"), *closable(notes))}
    listed.update(field.line for field in notes.outline.fields)
    return [
        Item("next", block.plain, block.start, block.end, False, form=block.kind, text_end=block.text_end)
        for block, above in notes.outline.walk()
        if block.kind in ("bullet", "prose", "row", "quote") or (block.kind == "heading" and above and not block.role)
        if block.role not in ("facts", "decisions", "handoffs", "index") and not block.done and block.box is None
        if block.start not in listed and not block.text.startswith(TRIED + FROM + UNVERIFIED)
    ]


def closable(notes: Document) -> list[Item]:
    """All that `--close` can tick, in the order in which it is offered."""
    return [*notes.steps(), *open_parts(notes), *(box for box in other_boxes(notes) if not box.done)]


def no_match(state: State, fragment: str, items: Sequence[Item], *, of_any_kind: bool = False) -> BadInput:
    read_only = read_only_notes(state)
    holders = (name for name, notes in read_only.items() if any(holds(step.text, fragment) for step in notes.steps()))
    elsewhere = next(holders, None)
    file, fragment = elsewhere or names([state.paths.status, *read_only]), clip(fragment, 40)
    if elsewhere:
        reason = msg(
            "{fragment!r} is in {file}, which shiftkit only reads; edit it there", fragment=fragment, file=file
        )
        return BadInput(reason, code="no_match")
    if of_any_kind:
        reason = msg("no open step, pitfall or index entry in {file} holds {fragment!r}", file=file, fragment=fragment)
    else:
        reason = msg("no open step in {file} holds {fragment!r}", file=file, fragment=fragment)
    listing = msg("{reason}; there is:\n{items}", reason=reason, items=_listed(items))
    return BadInput(listing if items else reason, code="no_match")


def _listed(notes: Sequence[Worded]) -> str:
    shown = " | ".join("[x] " * _is_finished(note) + clip(note.text, 60) for note in notes[:5])
    return msg("{items} | and {count} more", items=shown, count=len(notes) - 5) if notes[5:] else shown


def fragment_for(text: str, rivals: Iterable[str]) -> str:
    """Enough of a note's words to tell it from the others, quoted for the shell. Backticks would end a code span."""
    others = [other for other in rivals if other != text]
    pieces = sorted((piece.strip(" -:,.") for piece in text.split("`")), key=len, reverse=True)
    for piece in (piece for piece in pieces if len(piece) >= _LEAST_SUGGESTED // 4):
        ends = (end for end in range(_LEAST_SUGGESTED, len(piece)) if not piece[end].isascii() or piece[end] == " ")
        for words in (piece[:end] for end in (*ends, None)):
            if holds(text, words) and not any(holds(other, words) for other in others):
                return shell_word(words)
    return shell_word(text.replace("`", ""))


def rival_texts(state: State) -> list[str]:
    """All that a fragment could also mean: what the status file holds, and what left it since the last relay."""
    status, edits = state.status, edits_in(state.unrelayed())
    standing = (item.text for item in (*status.outline.items, *other_boxes(status)))
    return [*standing, *(edit.text for edit in edits if edit.op in ("close", "drop"))]
