"""Probes as the loop runs them and speaks of them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from shiftkit.base import files, times
from shiftkit.base.errors import BadInput
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import joined, msg
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.records import map_of
from shiftkit.base.text import clip, some_of
from shiftkit.base.trust import Approvals
from shiftkit.evidence.probes.definition import Probe, approval_command, how_to_approve, load_probes, select
from shiftkit.evidence.probes.results import RED_STATES, VERDICTS, ProbeResult, not_run
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.settings import SETTINGS_FILE, schema
from shiftkit.workspace.state import State

# An agent's call must come back before its shell gives up on it.
_BUDGETS = {"open": schema.OPEN_PROBE_SECONDS, "relay": schema.RELAY_PROBE_SECONDS}
_RUN_THEM = "shiftkit probe"
_MOST_COMMAND_TEXT = 240


def run(
    state: State, probes: Sequence[Probe], budget: float | None = None, *, named: bool = False
) -> tuple[ProbeResult, ...]:
    if not probes:
        return ()
    from shiftkit.evidence.probes.runner import run_probes

    return run_probes(probes, state.root, now=state.now, budget=budget, progress=state.caller.progress, approved=named)


def run_named(state: State, names: Sequence[str]) -> tuple[ProbeResult, ...]:
    """To name a probe is to approve its command, but not for a night's agent."""
    from shiftkit.workspace.authority import at_night

    probes = load_probes(state.settings)
    return run(state, select(probes, names) if names else probes, named=bool(names) and not at_night(state))


def add_probe(
    state: State, name: str, command: str, *, when: Sequence[str] | None, timeout: float | None, inputs: Sequence[str]
) -> None:
    from shiftkit.workspace.authority import refuse_at_night
    from shiftkit.workspace.commit import write_files

    refuse_at_night(state, msg("change {file}", file=SETTINGS_FILE))
    with write_files(state) as changes:
        plan_probe(changes, name, command, when=when, timeout=timeout, inputs=inputs)
    Approvals(state.root).add("run", command.strip())


def plan_probe(changes: Changes, name: str, command: str, **options: Any) -> None:
    from shiftkit.evidence.probes.editing import with_probe

    was = files.read_bytes(changes.state.path(SETTINGS_FILE), SETTINGS_FILE)
    file = files.decode(changes.state.rewritten.get(SETTINGS_FILE, was or b""), SETTINGS_FILE)
    changes.rewrite(SETTINGS_FILE, file.encode(with_probe(file.text, name, command, **options)), was=was)


def budget_for(state: State, occasion: str) -> float:
    return state.settings[_BUDGETS[occasion]]


def due(state: State, occasion: str) -> list[Probe]:
    return [probe for probe in load_probes(state.settings) if occasion in probe.when]


def run_for(state: State, occasion: str, *, enabled: bool = True) -> tuple[ProbeResult, ...]:
    probes = due(state, occasion)
    results = run(state, probes, budget_for(state, occasion)) if enabled else not_run(probes, state.root)
    return tuple(_with_last_relay(state, result) for result in results)


def _with_last_relay(state: State, result: ProbeResult) -> ProbeResult:
    """A fresh clone has no result of its own to show for a probe that did not run; the trail may have one."""
    for relay in state.trail.of_kind("relay") if result.state == "not_run" else ():
        verdict, at = map_of(relay, "probes").get(result.name), times.parse_stamp(relay["at"])
        if verdict in VERDICTS and at and (result.last_at is None or at > result.last_at):
            result = result._replace(last_state=verdict, last_at=at)
    return result


def score(results: Sequence[ProbeResult]) -> str:
    """`probes 2/3`. Only a pass counts."""
    if all(result.state == "not_run" for result in results):
        return msg("probes not run") if results else ""
    counts = {"passed": sum(result.state == "pass" for result in results), "total": len(results)}
    if reused := sum(result.reused for result in results):
        return msg("probes {passed}/{total} ({reused} reused)", reused=reused, **counts)
    return msg("probes {passed}/{total}", **counts)


def _last_known(result: ProbeResult, now: datetime) -> str:
    if result.last_at is None or result.last_state is None:
        return msg("never run")
    return msg("{verdict} {ago}", verdict=word(result.last_state), ago=times.ago(result.last_at, now))


def _with_last_known(results: Sequence[ProbeResult], now: datetime) -> str:
    return some_of([noted(each.name, _last_known(each, now)) for each in results])


def last_known(state: State) -> list[ProbeResult]:
    """Each probe with its last result, from this working tree or from a relay. None is run."""
    return [_with_last_relay(state, result) for result in not_run(load_probes(state.settings), state.root)]


def red_when_last_run(state: State) -> list[Finding]:
    """For a briefing, which runs no probe."""
    try:
        results = last_known(state)
    except BadInput as error:
        return [Finding("settings", Urgency.DAMAGE, error.message, error.place)]
    red = _with_last_known([result for result in results if result.last_state in RED_STATES], state.now)
    return [Finding("probe_red", Urgency.RED_PROBE, msg("Red when last run: {probes}", probes=red))] if red else []


def _red_findings(state: State, results: Sequence[ProbeResult]) -> Iterator[Finding]:
    """Newly red ones first. Many share one line, so that they do not crowd out everything else."""
    before = {name: verdict for relay in state.last_relays() for name, verdict in map_of(relay, "probes").items()}
    red = sorted((result for result in results if result.red), key=lambda each: before.get(each.name) in RED_STATES)

    def history(result: ProbeResult) -> str:
        if before.get(result.name) in RED_STATES:
            return msg("red at the last relay too")
        return msg("newly red") if before.get(result.name) in VERDICTS else msg("red")

    if len(red) > 2:
        groups = (labelled(label, some_of([r.name for r in group], 6)) for label, group in groupby(red, history))
        message = msg("{count} probes, {groups} (`shiftkit probe`)", count=len(red), groups=joined(msg("; "), groups))
        yield Finding("probe_red", Urgency.RED_PROBE, message, mend=_RUN_THEM)
        return
    for result in red:
        said = {"name": result.name, "verdict": word(result.state), "history": history(result)}
        tail = clip(result.tail.strip().rpartition("\n")[2], 70)
        line = noted(labelled(msg("Probe {name}: {verdict}, {history}", **said), tail), result.log or f"`{_RUN_THEM}`")
        yield Finding("probe_red", Urgency.RED_PROBE, line, mend="" if result.log else _RUN_THEM)


def _unapproved(commands: dict[str, str]) -> Finding:
    """No one is asked to approve a command that was cut."""
    mend = approval_command(commands)
    message = how_to_approve(commands.values(), mend)
    if sum(map(len, commands.values())) > _MOST_COMMAND_TEXT:
        mend, names = _RUN_THEM, some_of(list(commands))
        message = msg("Not approved, so not run: {probes}. `shiftkit probe` shows the commands", probes=names)
    return Finding("probe_unapproved", Urgency.RED_PROBE, message, mend=mend)


def probe_findings(state: State, results: Sequence[ProbeResult]) -> list[Finding]:
    """Call it before the relay that holds these results is recorded."""
    findings = list(_red_findings(state, results))
    if flaky := [result.name for result in results if result.state == "flaky"]:
        message = msg("Flaky, passed only on a second run: {probes}", probes=some_of(flaky))
        findings.append(Finding("probe_flaky", Urgency.RETURNED, message))
    if waiting := {result.name: result.unapproved for result in results if result.unapproved}:
        findings.append(_unapproved(waiting))
    if skipped := [result for result in results if result.state == "not_run" and not result.unapproved]:
        skipped.sort(key=lambda result: result.last_state not in RED_STATES)
        urgency = Urgency.RED_PROBE if skipped[0].last_state in RED_STATES else Urgency.HINT
        message = msg("Not run: {probes}", probes=_with_last_known(skipped, state.now))
        findings.append(Finding("probe_not_run", urgency, message))
    return findings
