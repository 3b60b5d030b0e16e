"""`check`: run every check, so that one pass can mend everything."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Problem
from shiftkit.base.messages import Language, msg, msg_plural
from shiftkit.base.text import clip, some_of
from shiftkit.evidence.drift.figures import figures_in
from shiftkit.evidence.probes import occasions
from shiftkit.evidence.probes.definition import load_probes
from shiftkit.shift.checks import catalogue, history, notes, wording
from shiftkit.shift.checks.stale import HOW_TO_SETTLE, Stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.logs.log_reader import parse_log
from shiftkit.workspace.state import State

_MOST_REMOVALS = 200


class CheckResult(NamedTuple):
    """`ok` is true when there is nothing but warnings, and for a strict check no outdated note.

    `restored` has the ids of the records put back.
    """

    ok: bool
    problems: tuple[Problem, ...]
    warnings: tuple[Problem, ...]
    restored: tuple[str, ...]
    lines: tuple[str, ...]
    stale: tuple[Stale, ...] = ()


def check(
    state: State,
    names: Sequence[str] = (),
    *,
    strict: bool = False,
    base: str | None,
    restore: bool,
    void: int | None,
    quote: str | None,
) -> CheckResult:
    """With `names`, only the notes in those files are checked."""
    only = [_notes_file(state, name) for name in names]
    if only and (base or restore or void is not None):
        raise BadInput(msg("--base, --restore and --void are for the state files; leave out FILE"))
    if base:
        # A mistyped --base is bad input, and no finding.
        history.baseline(state, base)
    lines, restored = [], []
    texts: list[str] = []
    if void is not None or restore:
        with write(state) as changes:
            if void is not None:
                _void(changes, void, quote)
                lines.append(msg("Voided line {line} of {file}.", line=void, file=state.paths.trail))
            if restore:
                from shiftkit.shift.restoring import restore_losses

                committed = _restore(changes, base)
                taken_away, texts = restore_losses(changes, has_restored=bool(committed))
                restored = [*committed, *taken_away]
        state = state.reread()
    if count := len(restored):
        ids = some_of(restored)
        lines.append(msg_plural("Restored {count} record: {ids}", "Restored {count} records: {ids}", count, ids=ids))
    lines += [msg("Restored: {text}", text=clip(text, 100)) for text in texts]
    if not only:
        _run_figure_probes(state)
    say, survey = _language(state), Survey(state, all_facts=True, base=base, only=only, patient=True)
    found = wording.problems(catalogue.findings(survey, "files" if only else "check"), say)
    stale: tuple[Stale, ...] = ()
    # The checks have reported a file that cannot be read.
    with suppress(BadInput):
        stale = survey.stale
    problems = tuple(problem for problem in found if not problem.warning)
    warnings = tuple(problem for problem in found if problem.warning)
    listed = [_line(problem, say) for problem in (*problems, *warnings)] or [say("No problems found.")]
    if stale:
        listed.append(say.render(HOW_TO_SETTLE))
    ok = not problems and not (strict and any(each.grade == "outdated" for each in stale))
    return CheckResult(ok, problems, warnings, tuple(restored), (*map(say.render, lines), *listed), stale)


def _line(problem: Problem, say: Language) -> str:
    place = f"{problem.file}:{problem.line}"
    return say("{place}: warning: {problem}", place=place, problem=problem.message) if problem.warning else str(problem)


def _notes_file(state: State, given: str) -> str:
    name = state.typed_path(given)
    if os.path.isabs(name):
        raise BadInput(msg("{path} is outside the project; name its own project with --project", path=name))
    if not state.path(name).is_file():
        raise BadInput(msg("{path} is not a file; name the Markdown files to check", path=name), code="no_file")
    return name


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
