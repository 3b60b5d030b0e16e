"""What an edit or a commit has just done to the notes, each in one line with the command that settles it."""

from collections.abc import Iterator, Sequence

from shiftkit.base.messages import Language
from shiftkit.base.records import tag
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, one_line
from shiftkit.evidence.baselines import recorded
from shiftkit.evidence.events import outdated_by, steps_like
from shiftkit.evidence.inherited import inherited
from shiftkit.evidence.model import Mark
from shiftkit.notes.fragments import fragment_for, rival_texts
from shiftkit.shift.checks.survey import Survey


def note_id(text: str) -> str:
    return tag(mask(one_line(text)))


def tied_names(survey: Survey) -> dict[str, set[str]]:
    """For each file, the names in it that notes rest on. An empty name stands for a watch on the whole file."""
    notes = [note for note in survey.notebook.notes if note.role != "history"]
    baselines = [note.baseline for note in notes]
    for file in {note.file for note in notes if note.baseline is None}:
        baselines += inherited(survey.state, [note for note in notes if note.baseline is None and note.file == file])
    names: dict[str, set[str]] = {}
    for baseline in baselines:
        for tie in (tie for tie in recorded(baseline)[2] if tie.path):
            names.setdefault(tie.path, set()).update(() if tie.kind == "path" else tie.name.split()[-1:])
    for fact in (fact for fact in survey.facts if fact.state == "current"):
        for path, _, anchor in (each.partition("#") for each in fact.watch):
            names.setdefault(path, set()).update(("", anchor))
    return names


def verdicts(survey: Survey, paths: Sequence[str], commits: Sequence[str], shown: str) -> list[tuple[str, str]]:
    """Each with its id. What the briefing has `shown` is no news."""
    found = (*_finished(survey, commits), *(_outdated(survey, paths, shown) if paths else ()))
    return [(name, mask(line)) for name, line in dict(found).items()]


def _finished(survey: Survey, commits: Sequence[str]) -> Iterator[tuple[str, str]]:
    state, notes = survey.state, survey.notebook.notes
    for commit in commits:
        for mark in _unsettled(steps_like(state, notes, commit)):
            if mark.note.file == state.paths.status:
                command = f"shiftkit capture --close {fragment_for(mark.note.text, rival_texts(state))}"
                line = state.say(
                    "Commit {commit} looks like the step '{step}'. If that is done: `{command}`",
                    commit=commit[:7],
                    step=clip(mark.note.text, 80),
                    command=command,
                )
                yield tag(f"done {mark.note.key}"), line


def _outdated(survey: Survey, paths: Sequence[str], shown: str) -> Iterator[tuple[str, str]]:
    state, book = survey.state, survey.notebook
    marks = _unsettled(outdated_by(state, book.notes, paths))
    for mark in marks:
        note, reason = mark.note, state.say.render(mark.reason)
        if reason in shown:
            continue
        if note.key in book.facts:
            line = _about_fact(state.say, note.key, note.text, reason)
        else:
            line = state.say(
                "Now outdated ({reason}): '{note}'. Reword it in {file}, or if it still holds: `{command}`",
                reason=clip(reason, 100),
                note=clip(note.text, 80),
                file=note.file,
                command=f"shiftkit capture --keep {fragment_for(note.text, (each.text for each in book.notes))}",
            )
        yield f"!{note_id(note.text)}", line
    marked = {mark.note.key for mark in marks}
    for fact in survey.facts:
        is_watched = any(each.partition("#")[0] in paths for each in fact.watch)
        if is_watched and fact.state == "doubtful" and fact.id not in marked:
            yield f"!{note_id(fact.text)}", _about_fact(state.say, fact.id, fact.text, fact.reason or "")


def _about_fact(say: Language, name: str, text: str, reason: str) -> str:
    return say(
        "May be outdated now ({reason}): '{note}'. `shiftkit fact correct {id} TEXT`, or `shiftkit fact confirm {id}`",
        reason=clip(say.render(reason), 100),
        note=clip(text, 80),
        id=name,
    )


def _unsettled(found: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in found if not mark.is_kept]
