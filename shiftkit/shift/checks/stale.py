"""The notes that the code has overtaken: which are looked at, and how their marks are reported."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files, trust
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import labelled
from shiftkit.base.text import one_line
from shiftkit.evidence.model import Grade, Mark, Note
from shiftkit.evidence.notes import notes_in
from shiftkit.notes.conditions import TRIED
from shiftkit.notes.facts import marks
from shiftkit.notes.facts.recording import cited_by_line, hand_kept, split_line
from shiftkit.status.outline import HEADINGS, Item, Outline
from shiftkit.status.streams import FROM
from shiftkit.workspace.folds.facts import Statement
from shiftkit.workspace.instructions import daily_files, found_files, imported_files
from shiftkit.workspace.other_notes import read_only_notes
from shiftkit.workspace.state import State

GRADES = {"outdated": msg("outdated"), "maybe_done": msg("maybe done")}
HOW_TO_SETTLE = msg("Edit each marked note, or if it still holds: `shiftkit capture --keep FRAGMENT`")


class Stale(NamedTuple):
    """A note with evidence against it. `commit` is None where the change is not committed, or cannot be traced."""

    file: str
    line: int
    text: str
    grade: Grade
    reason: str
    commit: str | None


def mark(each: Stale, say: Language, told: Container[object] = ()) -> str:
    """What goes before the note's text. One that was `told` does not repeat its reason."""
    if each in told:
        return f"[{say.render(GRADES[each.grade])}] "
    return f"[{say.render(labelled(GRADES[each.grade], one_line(each.reason)))}] "


def file_notes(state: State, name: str, text: str) -> list[Note]:
    """Keyed as the ledger knows them, and with its baselines. A line that shows a fact has the fact's id."""
    if not text.strip():
        return []
    outline = state.status.outline if name == state.paths.status else None
    facts = {item.start + 1: item for item in state.status.items("facts")} if outline else {}
    own = _own_lines(outline, text)
    notes = []
    for note in notes_in(state, name, text):
        key = (note.line in facts and _fact_shown(state, facts[note.line])) or note.key
        if note.line - 1 not in own:
            # A dead end happened, whatever became of the code. A step in other notes is closed in the trail alone.
            is_over = note.text.startswith(TRIED + FROM) or (not outline and key in state.ledger.closed)
            role = "history" if is_over else note.role
            notes.append(note._replace(key=key, role=role, baseline=state.ledger.baselines.get(key)))
    return notes


def _own_lines(outline: Outline | None, text: str) -> set[int]:
    """The lines that shiftkit keeps up itself: title, headings, fields, cards, and its block in AGENTS.md."""
    own = {field.line for field in outline.fields if field.name != "goal"} if outline else set()
    own.update(stream.start for stream in (outline.streams if outline else ()))
    for section in outline.sections if outline else ():
        if section.heading in HEADINGS[section.role]:
            is_card = section.role in ("decisions", "handoffs")
            own.update(range(section.start, section.end if is_card else section.start + 1))
    if outline and text.lstrip("\ufeff").startswith("# "):
        own.add(0)
    if "<!-- shiftkit:" in text:
        for block in re.finditer(r"(?s)<!-- shiftkit:begin.*?<!-- shiftkit:end -->|<!-- shiftkit:[^>]*-->", text):
            own.update(range(text.count("\n", 0, block.start()), text.count("\n", 0, block.end()) + 1))
    return own


def _fact_shown(state: State, item: Item) -> str | None:
    words, name = split_line(item.text)
    if name or not (kept := hand_kept(state))[0]:
        return name
    cited = cited_by_line(words, *kept)
    return cited.id if cited and cited.state == "current" else None


class Notebook(NamedTuple):
    """The notes under review. `shown` has the line of the status file for each fact that has one.

    `texts` has each file that was read, and `occasional` names those of them that no daily command reads.
    """

    notes: list[Note]
    facts: dict[str, Statement]
    shown: dict[str, int]
    texts: dict[str, str]
    occasional: set[str]
    unread: list[str]

    @property
    def files(self) -> list[str]:
        """With the log of facts, if it has one that no other file shows."""
        return list(dict.fromkeys([*self.texts, *(note.file for note in self.notes if note.key not in self.shown)]))


def notebook(state: State, facts: dict[str, Statement], only: Sequence[str], *, patient: bool) -> Notebook:
    """The status files, the facts and the instruction files; or `only` these files. It takes patience to search."""
    book = Notebook([], facts, {}, {}, set(), [])
    for name in only or (state.paths.status, *read_only_notes(state), *daily_files(state)):
        with nullcontext() if only else _or_unread(book, name):
            _read(state, book, name, state.path(name))
    # Where no one works in shifts, a check is quicker in one pass.
    daily = set() if only or (patient and not state.status.text) else set(book.texts)
    if patient and not only:
        _search(state, book)
    book.occasional.update(book.texts.keys() - daily)
    for note in (note for name, text in book.texts.items() for note in file_notes(state, name, text)):
        if note.key in facts or note.key.startswith("f-"):
            book.shown[note.key] = note.line
        else:
            book.notes.append(note)
    every = not only or state.paths.facts in only
    wanted = (each for each in facts.values() if every or each.id in book.shown)
    book.notes.extend(marks.fact_notes(state, wanted, patient=patient))
    return book


def _search(state: State, book: Notebook) -> None:
    found = found_files(state, book.unread)
    for name in found:
        with _or_unread(book, name):
            _read(state, book, name, trust.inside(state.root, name))
    for name in state.git.left_out(found):
        book.unread.append(msg("{file} was not checked: this sparse checkout leaves it out", file=name))
    followed = {state.paths.status}
    while waiting := [name for name in book.texts if name not in followed]:
        followed.update(waiting)
        for importer in waiting:
            for name in imported_files(state, importer, book.texts[importer]):
                with _or_unread(book, name):
                    _read(state, book, name, trust.inside(state.root, name, [importer]))


def _read(state: State, book: Notebook, name: str, path: Path) -> None:
    """A link, as CLAUDE.md often is, is read under the name of its target, which has the history."""
    if path == state.path(state.paths.status):
        book.texts.update({state.paths.status: state.status.text} if state.status.text else {})
    elif name != state.paths.facts and (file := files.read_text(path, name)):
        real = path.relative_to(state.folder_of(name)).as_posix()
        # This refuses a file that is too long.
        state.outlines.of(real, file.text)
        book.texts[real] = file.text


@contextmanager
def _or_unread(book: Notebook, name: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        book.unread.append(msg("{file} was not checked: {reason}", file=name, reason=error.reason))


def as_stale(state: State, book: Notebook, found: Sequence[Mark]) -> dict[Stale, list[Mark]]:
    """One entry for each note, in the order of the files, with the marks of its worst grade."""
    by_note: dict[tuple[str, int, str], list[Mark]] = {}
    for each in (each for each in found if each.grade in GRADES):
        by_note.setdefault((each.note.file, each.note.line, each.note.key), []).append(each)
    places = marks.places(state, [key for _, _, key in by_note if key in book.facts and key not in book.shown])
    places |= {key: Place(state.paths.status, line) for key, line in book.shown.items()}
    entries, say = {}, state.say
    for (file, line, key), its in by_note.items():
        worst = [each for each in its if each.grade == "outdated"] or its[:1]
        commit = next((each.commit for each in worst if each.commit), None)
        reason = say("; ").join(dict.fromkeys(say.render(each.reason_with_commit) for each in worst))
        entries[Stale(*places.get(key, (file, line)), worst[0].note.text, worst[0].grade, reason, commit)] = worst
    return dict(sorted(entries.items(), key=lambda pair: (pair[0].file != state.paths.status, pair[0][:2])))
