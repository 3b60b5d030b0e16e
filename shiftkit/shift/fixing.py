"""`check --fix`: put a mark's proven replacement into its note, and change no other byte."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.evidence.model import Mark, whole
from shiftkit.notes.facts.api import Facts
from shiftkit.shift.checks.stale import Stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.status.outline import split_lines
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write_files
from shiftkit.workspace.streams import located

# What could end a link, a code span, a cell or the line.
_MARKUP = r"[\s`|<>()]"


class Mending(NamedTuple):
    """A note's lines as they are, and as they should be. For a fact, `fact` is its id and these are its text."""

    stale: Stale
    old: str
    new: str
    fact: str | None


def mendings(survey: Survey) -> Iterator[Mending]:
    """An edit settles every mark on a note, so it must mend them all. A correction would end a contradiction, too."""
    book = survey.notebook
    for stale, (first, *_) in survey.marked.items():
        note, fact = first.note, book.facts.get(first.note.key)
        if fact and any(each.id == fact.id and each.contradicts for each in survey.facts):
            continue
        lines = [fact.text] if fact else split_lines(book.texts[note.file])[note.line - 1 : max(note.line, note.last)]
        if new := _mended("".join(lines), [mark for mark in survey.review.marks if mark.note == note]):
            yield Mending(stale, "".join(lines), new, fact.id if fact else None)


def _mended(text: str, marks: Sequence[Mark]) -> str | None:
    original = text
    for mark in map(_from_own_folder, marks):
        adds_markup = set(re.findall(_MARKUP, mark.new)) - set(mark.old)
        # What one mark put in must not be taken for what the next one replaces.
        times = {len(re.findall(whole(mark.old), each)) for each in (original, text)}
        if not mark.old or adds_markup or len(times) > 1 or 0 in times:
            return None
        text = mark.mended(text)
    return text


def _from_own_folder(mark: Mark) -> Mark:
    """A path that started at the note's folder, as a link or an import must, goes on doing so."""
    folder = posixpath.dirname(f"/{mark.note.file}")
    if mark.paths[1:] and posixpath.normpath(posixpath.join(folder, mark.old)) == f"/{mark.paths[0]}".rstrip("/"):
        return mark._replace(new=posixpath.relpath(f"/{mark.paths[-1]}", folder) + "/" * mark.old.endswith("/"))
    return mark


def fix(survey: Survey) -> list[Stale]:
    """Returns the marks that it mended. Facts come last, since a correction may move the status file's lines."""
    state, planned = survey.state, list(mendings(survey))
    missed = []
    if typed := [each for each in planned if not each.fact]:
        with write_files(state) as changes:
            missed = [each for each in typed if not _edit(changes, located(state, each.stale), each)]
    for each in planned:
        if each.fact:
            is_assumed = bool(survey.notebook.facts[each.fact].record.get("assumption"))
            Facts(state.reread).correct(each.fact, each.new, assumption=is_assumed)
    return [located(state, each.stale) for each in planned if each not in missed]


def _edit(changes: Changes, at: Stale, mending: Mending) -> bool:
    """False where the lines are no longer those that were reviewed."""
    data = changes.state.rewritten.get(at.file) or files.read_bytes(changes.before.path(at.file), at.file) or b""
    file = files.decode(data, at.file)
    before = "".join(split_lines(file.text)[: at.line - 1])
    if is_there := file.text.startswith(before + mending.old):
        changes.rewrite(at.file, file.encode(before + mending.new + file.text[len(before + mending.old) :]), was=data)
    return is_there
