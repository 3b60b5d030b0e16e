"""`check --fix`: put a mark's proven replacement into its note, and change no other byte."""

import posixpath
import re
from collections.abc import Sequence

from shiftkit.base import files
from shiftkit.evidence.model import Mark, Note, whole
from shiftkit.notes.facts.api import Facts
from shiftkit.shift.checks.stale import Stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.status.outline import split_lines
from shiftkit.workspace.commit import write_files

# What could end a link, a code span, a cell or the line.
_MARKUP = r"[\s`|<>()]"


def mendable(survey: Survey) -> dict[Stale, str]:
    """Each note's new lines, or a fact's new text. An edit settles every mark on a note, so it must mend them all."""
    state, book, found = survey.state, survey.notebook, {}
    for each, (first, *_) in survey.marked.items():
        note = first.note
        is_fact = note.key in book.facts
        old = book.facts[note.key].text if is_fact else "".join(split_lines(book.texts[note.file])[_lines_of(note)])
        # The status may hold lines of other files, which no write has folded in yet.
        is_stored = is_fact or note.file != state.paths.status or state.status.text == state.stored_text
        if is_stored and (new := _mended(old, [mark for mark in survey.review.marks if mark.note == note])):
            found[each] = new
    return found


def _lines_of(note: Note) -> slice:
    return slice(note.line - 1, max(note.line, note.last))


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
    """Returns the notes that it mended. A file that was saved since it was reviewed is left alone."""
    state, book, mended = survey.state, survey.notebook, mendable(survey)
    notes = {each: survey.marked[each][0].note for each in mended}
    facts = [each for each in mended if notes[each].key in book.facts]
    typed, fixed = [each for each in mended if each not in facts], []
    for name in dict.fromkeys(notes[each].file for each in typed):
        its, lines = [each for each in typed if notes[each].file == name], split_lines(book.texts[name])
        for each in its:
            lines[_lines_of(notes[each])] = split_lines(mended[each])
        with write_files(state) as changes:
            data = files.read_bytes(state.path(name), name) or b""
            if (file := files.decode(data, name)).text == book.texts[name]:
                changes.rewrite(name, file.encode("".join(lines)), was=data)
                fixed += its
    for each in facts:
        fact = book.facts[notes[each].key]
        Facts(state.reread).correct(fact.id, mended[each], assumption=bool(fact.record.get("assumption")))
    return [*fixed, *facts]
