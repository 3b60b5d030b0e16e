"""Probes as the loop runs them and speaks of them."""

from collections.abc import Sequence
from itertools import groupby

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language
from shiftkit.base.text import clip, some_of
from shiftkit.probes.definition import Probe, load_probes, select
from shiftkit.probes.results import RED_STATES, VERDICTS, ProbeResult, not_run
from shiftkit.settings import SETTINGS_FILE
from shiftkit.store import files
from shiftkit.store.records import map_of
from shiftkit.workspace.feature import Notice, Urgency
from shiftkit.workspace.workspace import Workspace

# An agent's call must come back before its shell gives up on it.
BUDGET_SECONDS = {"open": 15, "relay": 60}


def run(ws: Workspace, probes: Sequence[Probe], budget: float | None = None) -> tuple[ProbeResult, ...]:
    if not probes:
        return ()
    from shiftkit.probes.runner import run_probes

    return run_probes(probes, ws.root, now=ws.now, budget=budget, progress=ws.caller.progress)


def run_named(ws: Workspace, names: Sequence[str]) -> tuple[ProbeResult, ...]:
    probes = load_probes(ws.settings)
    return run(ws, select(probes, names) if names else probes)


def add_probe(
    ws: Workspace, name: str, command: str, *, when: Sequence[str] | None, timeout: float | None, inputs: Sequence[str]
) -> None:
    from shiftkit.probes.editing import with_probe
    from shiftkit.workspace.authority import refuse_at_night
    from shiftkit.workspace.transaction import exclusive

    refuse_at_night(ws, f"change {SETTINGS_FILE}")
    with exclusive(ws):
        path = ws.path(SETTINGS_FILE)
        file = files.read_text(path, SETTINGS_FILE) or files.TextFile("")
        files.replace(
            path, file.encode(with_probe(file.text, name, command, when=when, timeout=timeout, inputs=inputs))
        )


def budget_for(ws: Workspace, occasion: str) -> float:
    return ws.settings.table(occasion).positive("probe_seconds", BUDGET_SECONDS[occasion])


def due(ws: Workspace, occasion: str) -> list[Probe]:
    return [probe for probe in load_probes(ws.settings) if occasion in probe.when]


def run_for(ws: Workspace, occasion: str, *, enabled: bool = True) -> tuple[ProbeResult, ...]:
    probes = due(ws, occasion)
    results = run(ws, probes, budget_for(ws, occasion)) if enabled else not_run(probes, ws.root)
    return tuple(_with_last_relay(ws, result) for result in results)


def _with_last_relay(ws: Workspace, result: ProbeResult) -> ProbeResult:
    """A fresh clone has no result of its own to show for a probe that did not run; the trail may have one."""
    for relay in ws.trail.of_kind("relay") if result.state == "not_run" else ():
        state, at = map_of(relay, "probes").get(result.name), times.parse_stamp(relay["at"])
        if state in VERDICTS and at and (result.last_at is None or at > result.last_at):
            result = result._replace(last_state=state, last_at=at)
    return result


def score(results: Sequence[ProbeResult], say: Language) -> str:
    """`probes 2/3`. Only a pass counts."""
    if all(result.state == "not_run" for result in results):
        return say("probes not run", "探针未运行") if results else ""
    reused = sum(result.reused for result in results)
    passed = say("probes ", "探针 ") + f"{sum(result.state == 'pass' for result in results)}/{len(results)}"
    return passed + (say(f" ({reused} reused)", f"（{reused} 项沿用）") if reused else "")


def last_known(result: ProbeResult, ws: Workspace) -> str:
    if result.last_at is None:
        return ws.say("never run", "从未运行")
    return f"{result.last_state} {times.ago(result.last_at, ws.now, ws.say)}"


def red_when_last_run(ws: Workspace) -> list[Notice]:
    """For a briefing, which runs no probe."""
    try:
        results = [_with_last_relay(ws, result) for result in not_run(load_probes(ws.settings), ws.root)]
    except BadInput as error:
        return [Notice(Urgency.DAMAGE, "settings", error.message)]
    red = [f"{result.name} ({last_known(result, ws)})" for result in results if result.last_state in RED_STATES]
    text = ws.say("Red when last run: ", "上次运行未通过：") + some_of(red)
    return [Notice(Urgency.RED_PROBE, "probe_red", text)] if red else []


def _red_lines(ws: Workspace, results: Sequence[ProbeResult]) -> list[str]:
    """Newly red ones first. Many share one line, so that they do not crowd out everything else."""
    say = ws.say
    before = {name: state for relay in ws.last_relays() for name, state in map_of(relay, "probes").items()}
    red = sorted((result for result in results if result.red), key=lambda each: before.get(each.name) in RED_STATES)

    def history(result: ProbeResult) -> str:
        if before.get(result.name) in RED_STATES:
            return say("red at the last relay too", "上次交班时也未通过")
        return say("newly red", "新出现") if before.get(result.name) in VERDICTS else say("red", "未通过")

    if len(red) > 2:
        groups = (f"{label}: {some_of([each.name for each in group], 6)}" for label, group in groupby(red, history))
        return [say(f"{len(red)} probes, ", f"{len(red)} 个探针，") + "; ".join(groups) + " (`shiftkit probe`)"]
    lines = []
    for result in red:
        tail = clip(result.tail.strip().rpartition("\n")[2], 70)
        text = say(f"Probe {result.name}: {result.state}, ", f"探针 {result.name}：{result.state}，") + history(result)
        lines.append(text + (f": {tail}" if tail else "") + f" ({result.log or '`shiftkit probe`'})")
    return lines


def probe_notices(ws: Workspace, results: Sequence[ProbeResult]) -> list[Notice]:
    """Call it before the relay that holds these results is recorded."""
    say = ws.say
    notices = [Notice(Urgency.RED_PROBE, "probe_red", text) for text in _red_lines(ws, results)]
    if flaky := [result.name for result in results if result.state == "flaky"]:
        text = say("Flaky, passed only on a second run: ", "不稳定，重跑才通过：") + some_of(flaky)
        notices.append(Notice(Urgency.RETURNED, "probe_flaky", text))
    if skipped := [result for result in results if result.state == "not_run"]:
        was_red = any(result.last_state in RED_STATES for result in skipped)
        skipped.sort(key=lambda result: result.last_state not in RED_STATES)
        text = say("Not run: ", "未运行：") + some_of([f"{r.name} ({last_known(r, ws)})" for r in skipped])
        notices.append(Notice(Urgency.RED_PROBE if was_red else Urgency.HINT, "probe_not_run", text))
    return notices
