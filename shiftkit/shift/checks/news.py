"""Checks of what has happened since the last relay."""

from collections.abc import Iterable, Iterator

from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import joined, msg, msg_plural
from shiftkit.base.phrases import noted
from shiftkit.base.text import clip, shell_word, some_of
from shiftkit.evidence.probes import occasions
from shiftkit.shift.checks.survey import Survey


def probes(survey: Survey) -> Iterable[Finding]:
    state = survey.state
    return occasions.probe_findings(state, survey.probes) if survey.has_probes else occasions.red_when_last_run(state)


def interruption(survey: Survey) -> Iterator[Finding]:
    if not (shift := survey.interrupted):
        return
    agent, when, mend = shift.agent, survey.state.age(shift.at), ""
    if shift.running:
        parts = [msg("{agent} has not relayed, may still be running ({when})", agent=agent, when=when)]
    else:
        parts = [msg("Interrupted: {agent} never relayed ({when})", agent=agent, when=when)]
        mend = f"shiftkit relay --for {shell_word(agent)}"
    if shift.last_capture:
        parts.append(msg("last: {capture}", capture=clip(shift.last_capture, 45)))
    if shift.files:
        parts.append(msg("left {files}", files=some_of(shift.files, 2)))
    message = joined(msg("; "), [*parts, *([f"`{mend}`"] if mend else [])])
    yield Finding("interrupted", Urgency.INTERRUPTED, message, mend=mend)


def drift(survey: Survey) -> Iterator[Finding]:
    found, shift = survey.drift, survey.interrupted
    files = some_of(found.files)
    if found.files and found.absent == tuple(sorted(found.files)) and not found.commits:
        message = msg("The relay saw changes that this tree lacks (never committed?): {files}", files=files)
        yield Finding("drift", Urgency.DRIFT, message)
    elif found.files and not (shift and not found.commits and set(found.files) <= set(shift.files[:2])):
        changed = msg_plural(
            "{count} file changed since the relay: {files}",
            "{count} files changed since the relay: {files}",
            len(found.files),
            files=files,
        )
        causes = []
        if found.commits:
            authors = some_of(list(dict.fromkeys(commit.author for commit in found.commits)), 2)
            commits = some_of([commit.id for commit in found.commits], 2)
            causes.append(msg("{commits} by {authors}", commits=commits, authors=authors))
        if found.uncommitted:
            causes.append(msg("{count} uncommitted", count=len(found.uncommitted)))
        yield Finding("drift", Urgency.DRIFT, noted(changed, joined(msg("; "), causes)))
    # Where git refuses the folder, a finding of its own gives the cause.
    if found.unknown and not survey.state.git.refusal():
        message = msg("Changes since the relay are unknown: {reason}", reason=found.unknown)
        yield Finding("drift_unknown", Urgency.OTHERS, message)
