"""`check`: run every check, so that one pass can mend everything."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place, Problem
from shiftkit.base.messages import Language, msg, msg_plural
from shiftkit.base.text import clip, some_of
from shiftkit.evidence.drift.figures import figures_in
from shiftkit.evidence.probes import occasions
from shiftkit.evidence.probes.definition import load_probes
from shiftkit.shift import fixing
from shiftkit.shift.checks import catalogue, history, notes, wording
from shiftkit.shift.checks.stale import Stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.audit import annotation, extent, log_line, problem_line, summary
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.logs.log_reader import parse_log
from shiftkit.workspace.roots import find_root, has_own_state, working_tree_of
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import located

_MOST_REMOVALS = 200


class CheckResult(NamedTuple):
    """`ok` is true when there is nothing but warnings, and for a strict check no outdated note.

    `restored` has the ids of the records put back, and `fixed` the marks that were mended.
    `files` are those whose notes were read, and `notes` is how many.
    """

    ok: bool
    problems: tuple[Problem, ...]
    warnings: tuple[Problem, ...]
    restored: tuple[str, ...]
    lines: tuple[str, ...]
    stale: tuple[Stale, ...] = ()
    fixed: tuple[Stale, ...] = ()
    files: tuple[str, ...] = ()
    notes: int = 0


class CheckRequest(NamedTuple):
    """The options of `Project.check`."""

    strict: bool
    fix: bool
    base: str | None
    format: str
    restore: bool
    void: int | None
    quote: str | None


def check(state: State, names: Sequence[str], asked: CheckRequest) -> CheckResult:
    """With `names`, only the notes in those files are checked, each file against its own repository."""
    by_root: dict[Path, list[str]] = {} if names else {state.root: []}
    for name in names:
        root, path = _own_root(state, name)
        by_root.setdefault(root, []).append(path)
    results = []
    for root, its in by_root.items():
        way = root.relative_to(state.root) if root.is_relative_to(state.root) else root
        prefix = "" if root == state.root else f"{way.as_posix()}/"
        results.append(_check(State(root, state.caller) if prefix else state, its, asked, prefix))
    # Their lists and counts add up.
    oks, *fields = zip(*results, strict=True)
    return CheckResult(all(oks), *(sum(each[1:], each[0]) for each in fields))


def _own_root(state: State, given: str) -> tuple[Path, str]:
    """The innermost repository or project that holds a file, and its name as that project takes it."""
    path, typed = state.root / state.typed_path(given), Path(os.path.abspath(state.caller.folder / given))
    tops = (working_tree_of(state.root), working_tree_of(typed.parent))
    # A link that leads out of a repository may have come with its clone.
    if any(each and typed.is_relative_to(each) and not path.is_relative_to(each.resolve()) for each in tops):
        raise BadInput(msg("{path} leads outside the project; name the file that it leads to", path=given))
    if not path.is_file():
        raise BadInput(msg("{path} is not a file; name the Markdown files to check", path=given), code="no_file")
    nearest, is_inside = find_root(path.parent), path.is_relative_to(state.root)
    roots = [working_tree_of(path.parent), state.root if is_inside else None]
    roots += [nearest] if has_own_state(nearest) or not is_inside else []
    root = max(filter(None, roots), key=lambda each: len(each.parts))
    return root, path.relative_to(root).as_posix()


def _check(state: State, only: Sequence[str], asked: CheckRequest, prefix: str) -> CheckResult:
    """`prefix` leads from the caller's project to this one."""
    if only and (asked.restore or asked.void is not None):
        raise BadInput(msg("--restore and --void are for the state files; leave out FILE"))
    if asked.format not in ("text", "github"):
        raise BadInput(msg("--format is text or github"))
    if asked.base:
        # A mistyped --base is bad input, and no finding.
        history.baseline(state, asked.base)
    restored: list[str] = []
    done: list[str] = []
    if asked.restore or asked.void is not None:
        restored, done = _mend_records(state, asked)
        state = state.reread()
    if not only:
        _run_figure_probes(state)
    say, survey = _language(state), _surveyed(state, only, asked.base)
    fixed = [each._replace(file=prefix + each.file) for each in fixing.fix(survey)] if asked.fix else []
    if fixed:
        done += [msg("{place}: fixed: {reason}", place=Place(*each[:2]), reason=each.reason) for each in fixed]
        survey = _surveyed(state.reread(), only, asked.base)
    found = wording.problems(catalogue.findings(survey, "files" if only else "check"), say)
    found = [each if each.file == "." else each._replace(file=prefix + each.file) for each in found]
    problems, warnings = (tuple(each for each in found if each.warning is kind) for kind in (False, True))
    result, ending = CheckResult(not problems, problems, warnings, tuple(restored), (), fixed=tuple(fixed)), []
    # The checks have reported a file that cannot be read.
    with suppress(BadInput):
        book, marks = survey.notebook, (located(survey.state, each) for each in survey.stale)
        stale = tuple(each._replace(file=prefix + each.file) for each in marks)
        read = [prefix + name for name in book.files]
        result = result._replace(stale=stale, files=tuple(read), notes=len(book.notes))
        ending = list(
            summary(extent(result.notes, read), stale, len(list(fixing.mendings(survey))), is_clean=not found)
        )
    failing = {each[:2] for each in result.stale if asked.strict and each.grade == "outdated"}
    done, ending = ([say.render(line) for line in lines] for lines in (done, ending))
    if asked.format == "github":
        folder = state.git.location.prefix if state.git.location and not prefix else ""
        listed = [annotation(each, folder, fails=each[:2] in failing) for each in (*problems, *warnings)]
        done, ending = (list(map(log_line, lines)) for lines in (done, ending))
    else:
        listed = [problem_line(each, say) for each in (*problems, *warnings)]
    return result._replace(ok=result.ok and not failing, lines=(*done, *listed, *ending))


def _surveyed(state: State, only: Sequence[str], base: str | None) -> Survey:
    """With the slow part done. The checks report a file that cannot be read."""
    survey = Survey(state, all_facts=True, base=base, only=only, patient=True)
    with suppress(BadInput), _progress(survey):
        _ = survey.review
    return survey


@contextmanager
def _progress(survey: Survey) -> Iterator[None]:
    """Silent for the first second, and then a line now and again."""
    tell, say, is_over = survey.state.caller.progress, _language(survey.state), threading.Event()

    def keep_telling() -> None:
        seconds, pause = 0, 1
        while tell and not is_over.wait(pause):
            seconds, pause, book = seconds + pause, 5, vars(survey).get("notebook")
            doing = (
                msg("checking {extent}", extent=extent(len(book.notes), book.files))
                if book
                else msg("reading the notes")
            )
            tell(say("{doing}: {seconds}s", doing=doing, seconds=seconds))

    teller = threading.Thread(target=keep_telling)
    teller.start()
    try:
        yield
    finally:
        is_over.set()
        teller.join()


def _mend_records(state: State, asked: CheckRequest) -> tuple[list[str], list[str]]:
    """The ids of the records that were put back, and a line for each thing that was done."""
    lines, restored = [], []
    texts: list[str] = []
    with write(state) as changes:
        if asked.void is not None:
            _void(changes, asked.void, asked.quote)
            lines.append(msg("Voided line {line} of {file}.", line=asked.void, file=state.paths.trail))
        if asked.restore:
            from shiftkit.shift.restoring import restore_losses

            committed = _restore(changes, asked.base)
            taken_away, texts = restore_losses(changes, has_restored=bool(committed))
            restored = [*committed, *taken_away]
    if count := len(restored):
        ids = some_of(restored)
        lines.append(msg_plural("Restored {count} record: {ids}", "Restored {count} records: {ids}", count, ids=ids))
    return restored, [*lines, *(msg("Restored: {text}", text=clip(text, 100)) for text in texts)]


def _language(state: State) -> Language:
    """The files that name it may be the very ones that cannot be read."""
    try:
        return state.say
    except BadInput:
        return Language.EN


def _run_figure_probes(state: State) -> None:
    """A figure that is tied to a probe can only be checked by running it."""
    # The checks themselves report a file that cannot be read.
    with suppress(BadInput):
        wanted = {figure.probe for text in notes.figure_texts(state).values() for figure in figures_in(text or "")}
        probes = [probe for probe in load_probes(state.settings) if probe.name in wanted]
        occasions.run(state, probes, occasions.budget_for(state, "relay"))


def _restore(changes: Changes, base: str | None) -> list[str]:
    """Append again the records that are gone, with their packages. Returns their ids."""
    state = changes.state
    commit = history.baseline(state, base)
    earlier = [] if base or not commit else history.before_removals(state)
    commits = [commit, *earlier[:_MOST_REMOVALS]] if commit else []
    restored = []
    for log in (state.facts, state.trail):
        # Two records that dispute an id are skipped as damage, but they are not gone.
        present = {e.record["id"] for e in (*log.parsed.entries, *parse_log(log.data, log.name).entries)}
        for source in commits:
            for (_, _, record), _ in history.committed(state, log, source):
                if record["id"] in present:
                    continue
                present.add(record["id"])
                changes.copy_in(**{"facts" if log.name == state.paths.facts else "trail": [record]})
                restored.append(record["id"])
                package = state.package_of(record)
                is_gone = package and not state.path(package).exists()
                if package and is_gone and (data := history.files_at(state, source, package).get(package)):
                    changes.packages[package] = files.decode(data, package).text
    return restored


def _void(changes: Changes, line: int, quote: str | None) -> None:
    state, file = changes.state, changes.state.paths.trail
    authority = owner_authority(state, msg("void a damaged line"), quote)
    damage = next((each for each in state.trail_damage() if each.line == line), None)
    if damage is None:
        why = msg("line {line} of {file} is not damaged; `shiftkit check` lists those that are", line=line, file=file)
        raise BadInput(why)
    summary = state.file_language("Voided a damaged line ({file}:{line})", file=damage.file, line=line)
    changes.add_to_trail(changes.draft("void", "e", summary=summary, digest=damage.digest, **authority))
