"""What an edit or a commit has just done to the notes, each in one line with the command that settles it."""

from collections.abc import Iterator, Sequence

from shiftkit.base.records import tag
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, one_line
from shiftkit.evidence.baselines import present_ties
from shiftkit.evidence.likeness import reads_like
from shiftkit.evidence.model import is_within
from shiftkit.evidence.ties.kinds import recorded
from shiftkit.notes.fragments import fragment_for, rival_texts
from shiftkit.shift.checks.survey import Survey


def note_id(text: str) -> str:
    return tag(mask(one_line(text)))


def tied_names(survey: Survey) -> dict[str, set[str]]:
    """For each file, the names in it that notes rest on. An empty name stands for a watch on the whole file."""
    notes = [note for note in survey.notebook.notes if note.role != "history"]
    ties = [tie for note in notes for tie in recorded(note.baseline)[1]]
    # Only changes from here on matter, so a typed note needs no history, and one search serves all files.
    ties += [
        tie for its in present_ties(survey.state, [note for note in notes if note.baseline is None]) for tie in its
    ]
    names: dict[str, set[str]] = {}
    for tie in (tie for tie in ties if tie.path):
        names.setdefault(tie.path, set()).update(() if tie.kind == "path" else tie.name.split()[-1:])
    # The change that broke a tie may be the very one that the hook is called for.
    for mark in (mark for mark in survey.review.marks if mark.grade == "outdated"):
        names.setdefault(mark.paths[0], set()).add(mark.subject.split()[-1])
    for tie in (tie for note in notes for tie in note.given if tie.kind == "watch"):
        names.setdefault(tie.path, set()).update(("", tie.name.partition("#")[2]))
    return names


def verdicts(survey: Survey, paths: Sequence[str], commits: Sequence[str], shown: str) -> list[tuple[str, str]]:
    """Each with its id. What the briefing has `shown` is no news."""
    found = (*_finished(survey, commits), *(_outdated(survey, paths, shown) if paths else ()))
    return [(name, mask(line)) for name, line in dict(found).items()]


def _finished(survey: Survey, commits: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The agent that has just committed knows whether the step is done, so a likeness is enough to ask."""
    state = survey.state
    steps = [note for note in survey.notebook.notes if note.role == "step" and note.file == state.paths.status]
    for commit in state.git.commits(commits) if steps and commits else ():
        shown = [mark.note for mark in survey.review.marks if mark.grade == "maybe_done" and mark.commit == commit.id]
        for step in (step for step in steps if step in shown or reads_like(commit.subject, step.text)):
            line = state.say(
                "Commit {commit} looks like the step '{step}'. If that is done: `{command}`",
                commit=commit.id[:7],
                step=clip(step.text, 80),
                command=f"shiftkit capture --close {fragment_for(step.text, rival_texts(state))}",
            )
            yield tag(f"done {step.key}"), line


def _outdated(survey: Survey, paths: Sequence[str], shown: str) -> Iterator[tuple[str, str]]:
    say, book = survey.state.say, survey.notebook
    # Of two marks on one note the last is told, and that should be the one which its own words gave.
    for mark in sorted(survey.review.marks, key=lambda mark: mark.grade == "outdated"):
        note, reason = mark.note, say.render(mark.reason)
        is_here = any(is_within(path, place) for path in paths for place in mark.paths)
        if mark.grade == "maybe_done" or not is_here or reason in shown:
            continue
        if note.key in book.facts:
            line = say(
                "May be outdated now ({reason}): '{note}'."
                " `shiftkit fact correct {id} TEXT`, or `shiftkit fact confirm {id}`",
                reason=clip(reason, 100),
                note=clip(note.text, 80),
                id=note.key,
            )
        else:
            line = say(
                "Now outdated ({reason}): '{note}'. Reword it in {file}, or if it still holds: `{command}`",
                reason=clip(reason, 100),
                note=clip(note.text, 80),
                file=note.file,
                command=f"shiftkit capture --keep {fragment_for(note.text, (each.text for each in book.notes))}",
            )
        yield f"!{note_id(note.text)}", line
