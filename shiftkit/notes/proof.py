"""Whether the probe that a step names shows it to be done. Probes are slow: never call this under the write lock."""

from collections.abc import Callable, Mapping, Sequence

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.text import clip
from shiftkit.evidence.probes import occasions
from shiftkit.evidence.probes.definition import Probe, approval_command, how_to_approve, load_probes, select
from shiftkit.evidence.probes.results import VERDICTS, ProbeResult
from shiftkit.notes.conditions import probes_of, title_of
from shiftkit.workspace.state import State

RunProbes = Callable[[Sequence[Probe]], Sequence[ProbeResult]]


def unproven(
    state: State, steps: Sequence[str], just_run: Sequence[ProbeResult] = (), run: RunProbes | None = None
) -> dict[str, str]:
    """The steps that must stay open, each with the reason. What has `just_run` is not run again."""
    if not (names := {name for step in steps for name in probes_of(step, state.settings)}):
        return {}
    results = {each.name: each for each in just_run if each.state in VERDICTS and not each.reused}
    # With no inputs named, a probe cannot answer with an earlier pass.
    due = [probe._replace(inputs=()) for probe in load_probes(state.settings) if probe.name in names - results.keys()]
    results |= {each.name: each for each in (run(due) if run and due else occasions.run(state, due))}
    reasons = ((step, _objection(state, name, results)) for step in steps for name in probes_of(step, state.settings))
    return {step: state.say.render(why) for step, why in reasons if why}


def still_open(step: str, why: str, say: Language) -> str:
    return say("Still open: {step}. {why}", step=clip(title_of(step), 60), why=why)


def unknown_probe(state: State, name: str) -> str:
    """What is wrong with the name, or nothing."""
    try:
        select(load_probes(state.settings), [name])
    except BadInput as error:
        return error.message
    return ""


def _objection(state: State, name: str, results: Mapping[str, ProbeResult]) -> str:
    if not (result := results.get(name)):
        return unknown_probe(state, name) or msg("Not run: {probes}", probes=name)
    if result.unapproved:
        return how_to_approve([result.unapproved], approval_command([name]))
    if result.state in ("pass", "flaky"):
        return ""
    verdict = msg("Probe {name}: {verdict}", name=name, verdict=word(result.state))
    return noted(labelled(verdict, clip(result.tail.strip().rpartition("\n")[2], 70)), result.log or "")
