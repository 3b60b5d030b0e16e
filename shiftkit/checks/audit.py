"""`check`: run every check, so that one pass can mend everything."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Problem
from shiftkit.base.text import plural, some_of
from shiftkit.checks import history, integrity
from shiftkit.checks.settings import as_problem, settings_problems
from shiftkit.drift.figures import figures_in
from shiftkit.probes import occasions
from shiftkit.probes.definition import load_probes
from shiftkit.store.secrets import mask
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.transaction import write
from shiftkit.workspace.workspace import Workspace


class Check(NamedTuple):
    """`ok` is true when there is nothing but warnings. `restored` has the ids of the records put back."""

    ok: bool
    problems: tuple[Problem, ...]
    warnings: tuple[Problem, ...]
    restored: tuple[str, ...]
    lines: tuple[str, ...]


def find_problems(ws: Workspace, base: str | None = None) -> list[Problem]:
    """Warnings too, in the order of the files. Runs no probe."""
    commit = history.baseline(ws, base) if base else None

    def against_git(ws: Workspace) -> Iterable[Problem]:
        since = commit or history.baseline(ws, None)
        return history.history_problems(ws, since, base or "HEAD") if since else ()

    def of_features(ws: Workspace) -> Iterable[Problem]:
        return (
            Problem(*f.place, ws.say.render(f.message), f.warning)
            for feature in ws.features()
            for f in feature.audit(ws)
        )

    checks: tuple[Callable[[Workspace], Iterable[Problem]], ...] = (
        settings_problems,
        *integrity.CHECKS,
        against_git,
        of_features,
    )
    found: list[Problem] = []
    for run in checks:
        try:
            found.extend(run(ws))
        except BadInput as error:
            found.append(as_problem(ws, error))
    return sorted({problem._replace(message=mask(problem.message)) for problem in found})


def check(ws: Workspace, *, base: str | None, restore: bool, void: int | None, quote: str | None) -> Check:
    lines = []
    if void is not None:
        _void(ws, void, quote)
        lines.append(ws.say(f"Voided line {void} of {ws.paths.trail}.", f"已作废 {ws.paths.trail} 第 {void} 行。"))
    restored = history.restore(ws, base) if restore else []
    if restored:
        lines.append(
            ws.say(f"Restored {plural(len(restored), 'record')}: ", f"已恢复 {len(restored)} 条记录：")
            + some_of(restored)
        )
    _run_figure_probes(ws)
    found = find_problems(ws, base)
    problems = tuple(problem for problem in found if not problem.warning)
    warnings = tuple(problem for problem in found if problem.warning)
    lines += [str(problem) for problem in (*problems, *warnings)] or [ws.say("No problems found.", "没有发现问题。")]
    return Check(not problems, problems, warnings, tuple(restored), tuple(lines))


def _run_figure_probes(ws: Workspace) -> None:
    """A figure that is tied to a probe can only be checked by running it."""
    # The checks themselves report a file that cannot be read.
    with suppress(BadInput):
        wanted = {figure.probe for text in integrity.figure_texts(ws).values() for figure in figures_in(text or "")}
        occasions.run(
            ws, [probe for probe in load_probes(ws.settings) if probe.name in wanted], occasions.budget_for(ws, "relay")
        )


def _void(ws: Workspace, line: int, quote: str | None) -> None:
    authority = owner_authority(ws, "void a damaged line", quote)
    with write(ws) as tx:
        damage = next((each for each in ws.trail_damage() if each.line == line), None)
        if damage is None:
            raise BadInput(f"line {line} of {ws.paths.trail} is not damaged; `shiftkit check` lists those that are")
        summary = f"Voided a damaged line ({damage.file}:{line})"
        tx.add(ws.trail, tx.draft("void", "e", summary=summary, digest=damage.digest, **authority))
