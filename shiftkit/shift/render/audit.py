"""What `check` prints: for a person, or as the annotations of a GitHub workflow."""

from collections.abc import Iterator, Sequence

from shiftkit.base.errors import Problem
from shiftkit.base.messages import Language, msg, msg_plural
from shiftkit.base.phrases import names
from shiftkit.base.text import one_line, some_of
from shiftkit.shift.checks.stale import HOW_TO_SETTLE, Stale


def problem_line(problem: Problem, say: Language) -> str:
    if problem.file == ".":
        return say("warning: {problem}", problem=problem.message) if problem.warning else problem.message
    place = f"{problem.file}:{problem.line}"
    return say("{place}: warning: {problem}", place=place, problem=problem.message) if problem.warning else str(problem)


def extent(notes: int, files: Sequence[str]) -> str:
    """Empty where no file was read."""
    counted = msg_plural("{count} note", "{count} notes", notes)
    if len(files) > 2:
        return msg("{notes} in {count} files ({names})", notes=counted, count=len(files), names=some_of(files, 2))
    return msg("{notes} in {names}", notes=counted, names=names(files)) if files else ""


def summary(read: str, stale: Sequence[Stale], mendable: int, *, is_clean: bool) -> Iterator[str]:
    if not read:
        yield msg("No notes were read. Name a Markdown file: `shiftkit check FILE`")
    elif stale:
        outdated = sum(each.grade == "outdated" for each in stale)
        counts = [msg("{count} outdated", count=outdated)] if outdated else []
        counts += [msg("{count} maybe done", count=len(stale) - outdated)] if stale[outdated:] else []
        yield msg("Read {extent}: {counts}.", extent=read, counts=names(counts))
    elif is_clean:
        yield msg("Read {extent}. No problems found.", extent=read)
    else:
        yield msg("Read {extent}.", extent=read)
    if mendable:
        yield msg("Run this again with `--fix` to mend {count} of them.", count=mendable)
    if stale[mendable:]:
        yield HOW_TO_SETTLE


def annotation(problem: Problem, folder: str, *, fails: bool) -> str:
    """`folder` is the project's within its repository. Nothing in the text or the name can start another command."""
    file = _escaped(folder + problem.file).replace(":", "%3A").replace(",", "%2C")
    place = "" if problem.file == "." else f"file={file},line={problem.line},"
    level = "warning" if problem.warning and not fails else "error"
    return f"::{level} {place}title=shiftkit::{_escaped(one_line(problem.message))}"


def log_line(text: str) -> str:
    """The runner takes a line that starts with `::` for a command, and `##[` anywhere."""
    return f"shiftkit: {one_line(text).replace('##[', '## [')}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
