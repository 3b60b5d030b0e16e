"""What accept, complete, verify and revise check beyond the table. Each returns the fields of its record.

A refusal gives only its reason: `moving` says which move of which handoff it stops.
"""

import os
from collections.abc import Sequence

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.git.fingerprints import Fingerprint, is_within
from shiftkit.base.messages import joined, msg
from shiftkit.base.phrases import clauses, noted, word
from shiftkit.base.records import Record, map_of, tag, text_of, texts_of
from shiftkit.base.text import clip, shell_word, some_of
from shiftkit.evidence.probes.definition import load_probes, refuse_unapproved
from shiftkit.evidence.probes.runner import run_probes
from shiftkit.team.handoffs import artifacts, work
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.handoffs.reviews import objections
from shiftkit.team.handoffs.status_lines import step_proof
from shiftkit.team.handoffs.table import FREE_REVISIONS, PASSABLE
from shiftkit.team.handoffs.wording import caveats, criterion_flags
from shiftkit.team.review.gate import require_open
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State


def for_accept(ledger: HandoffLedger, handoff: Handoff, summary: str, allow_changed: bool) -> Record:
    state = ledger.state
    if handoff.plays(state.me, "holder"):
        # A late holder carries on: it checked the inputs before it began to change them.
        return {}
    _require_dependencies(ledger, handoff)
    if stage := text_of(handoff.offer, "gate"):
        require_open(state, stage)
    changed = artifacts.differences(state, [*artifacts.pinned(handoff.inputs), *_awaited(ledger, handoff)])
    if ledger.package(handoff) is None:
        reason = msg("its package {package} is missing or was edited", package=text_of(handoff.offer, "package"))
        if not allow_changed:
            mend = msg("Restore it with git, or take the task as the trail has it, with --allow-changed and --summary")
            raise Refused(joined("\n", [reason, mend]), code="package_changed")
        changed.append(reason)
    if changed and not allow_changed:
        where = artifacts.whereabouts(state, handoff.inputs)
        again = f"--again {handoff.id}" if handoff.claim else f"--refresh {handoff.id}"
        mend = msg(
            '{offerer} can run `shiftkit offer {again}`, or accept with --allow-changed --summary "what differs"',
            offerer=handoff.offerer.name,
            again=again,
        )
        mend = msg("It was offered from {where}. {mend}", where=where, mend=mend) if where else mend
        reason = msg("since the offer, {changed}\n{mend}", changed=some_of(changed, 10), mend=mend)
        raise Refused(reason, code="input_changed")
    if changed and not summary.strip():
        reason = msg("--allow-changed needs a --summary of the differences: {changed}", changed=some_of(changed, 10))
        raise BadInput(reason)
    return work.starting_point(state) | {"changed": changed}


def _awaited(ledger: HandoffLedger, handoff: Handoff) -> list[Fingerprint]:
    """An input that a dependency had yet to make must be as that dependency completed it."""
    awaited = texts_of(handoff.offer, "awaited")
    completions = (each.completion for name in handoff.depends_on if (each := ledger.current(name)))
    made = (each for record in completions for each in artifacts.pinned(record))
    return [each for each in made if any(is_within(path, each.path) for path in awaited)]


def _require_dependencies(ledger: HandoffLedger, handoff: Handoff) -> None:
    unmet = ledger.unmet(handoff)
    if name := next(filter(ledger.is_closed, unmet), None):
        mend = msg("cancel this one")
        if unmet[name] in PASSABLE:
            mend = msg("pass that on with `shiftkit offer --again {name}`, or cancel this one", name=name)
        said = {"name": name, "phase": word(unmet[name]), "mend": mend}
        reason = msg("it depends on {name}, which is {phase} and can never be verified; {mend}", **said)
        raise Refused(reason, code="dependency_dead")
    if unmet:
        waiting = some_of([noted(name, word(phase)) for name, phase in unmet.items()], 10)
        raise Refused(msg("it waits for {waiting} to be verified", waiting=waiting), code="dependency_open")


def for_complete(ledger: HandoffLedger, handoff: Handoff, paths: Sequence[str], source_refs: Sequence[str]) -> Record:
    state = ledger.state
    outputs = texts_of(handoff.offer, "outputs")
    if not (paths or source_refs or outputs):
        reason = msg("it needs evidence; give --artifact PATH or --source-ref REF")
        raise Refused(reason, code="no_evidence")
    if missing := [path for path in outputs if not os.path.exists(state.root / path)]:
        listed = some_of(missing, 10)
        reason = msg("the promised output {missing} is missing; make it, or `shiftkit fail` the task", missing=listed)
        raise Refused(reason, code="output_missing")
    evidence = artifacts.pin(state, [*artifacts.project_paths(state, paths), *outputs])
    return {"artifacts": evidence, "source_refs": source_refs} | work.work_done(state, handoff)


def for_verify(state: State, handoff: Handoff, confirmed: Sequence[int], accept_all: bool) -> Record:
    criteria, probes = texts_of(handoff.offer, "acceptance"), texts_of(handoff.offer, "probes")
    count = len(criteria) + len(probes)
    if wrong := [number for number in confirmed if not 1 <= number <= count]:
        reason = msg(
            "{id} has no criterion {wrong}; they are numbered 1 to {count}", id=handoff.id, wrong=wrong[0], count=count
        )
        raise BadInput(reason)
    edited = _require_the_work(state, handoff)
    if verdicts := objections(state, handoff):
        stage, report = shell_word(verdicts[0]["stage"]), text_of(verdicts[0], "package")
        says = msg("the review {stage} says REVISE ({report})", stage=stage, report=report)
        said = {"id": handoff.id, "stage": stage}
        mend = msg("`shiftkit revise {id}`, or get a PASS or the owner's `shiftkit review rule {stage}`", **said)
        raise Refused(joined("\n", [says, mend]), code="gate")
    unconfirmed = [f"{n}. {clip(text, 80)}" for n, text in enumerate(criteria, 1) if n not in confirmed]
    if unconfirmed and not accept_all:
        reason = msg(
            "not confirmed: {listed}\nCheck each against the files, then pass {flags}, or `shiftkit revise` it",
            listed=some_of(unconfirmed, 10),
            flags=" ".join(criterion_flags(handoff)),
        )
        raise Refused(joined(msg(". "), [reason, *caveats(handoff)]), code="unconfirmed")
    how = "all" if accept_all and criteria else sorted(set(confirmed))
    results = _run_probes(state, handoff, probes)
    results |= step_proof(state, handoff, map_of(results, "probes"))
    return {"confirmed": how, "edited_files": edited} | results | artifacts.git_position(state)


def _require_the_work(state: State, handoff: Handoff) -> list[str]:
    """Returns the files that were edited: whether they still hold the work is for the verifier to see."""
    completion = handoff.completion or {}
    changed = artifacts.differences(state, artifacts.pinned(completion))
    lacking, edited = work.presence(state, handoff)
    if not changed and not lacking:
        return edited
    if where := artifacts.whereabouts(state, completion):
        untold = [path for path in lacking if not any(sentence.startswith(f"{path} ") for sentence in changed)]
        lacks = msg("this tree lacks the work as completed ({differing})", differing=some_of([*changed, *untold], 5))
        reason = joined("\n", [lacks, msg("Verify it in {where}, or bring that work here", where=where)])
        raise Refused(reason, code="work_missing")
    mend = msg("restore that, or send it back with `shiftkit revise {id}`", id=handoff.id)
    how = msg("the work on {lacking} was undone or replaced", lacking=some_of(lacking, 5))
    if changed:
        how = msg("the evidence {changed}", changed=some_of(changed, 10))
    reason = msg("since it was completed, {how}; {mend}", how=how, mend=mend)
    raise Refused(reason, code="evidence_changed")


def probe_tag(state: State, name: str) -> str:
    """Stands for a probe's command, which no record may hold."""
    return tag(state.settings[schema.PROBE_RUN.of(name)])


def _run_probes(state: State, handoff: Handoff, names: Sequence[str]) -> Record:
    if not names:
        return {}
    known = {probe.name: probe for probe in load_probes(state.settings)}
    if gone := [name for name in names if name not in known]:
        reason = msg(
            "shiftkit.toml no longer has the probe {gone}; restore it, or `shiftkit revise` the task",
            gone=some_of(gone),
        )
        raise Refused(reason, code="probe_missing")
    # With no inputs named, a probe cannot answer with an earlier pass, such as the holder's.
    fresh = [known[name]._replace(inputs=()) for name in names]
    refuse_unapproved(state.root, fresh)
    results = run_probes(fresh, state.root, now=state.now, progress=state.caller.progress)
    if bad := [result for result in results if result.state not in ("pass", "flaky")]:
        tail = clip(bad[0].tail.strip().rpartition("\n")[2], 100)
        red = clauses(msg("probe {result}: {state}", result=result.name, state=word(result.state)) for result in bad)
        command = f"shiftkit revise {handoff.id} --summary ..."
        mend = msg("Send it back with `{command}`", command=command)
        if bad[0].log:
            mend = msg("Send it back with `{command}`; the log is {log}", command=command, log=bad[0].log)
        raise Refused(joined("\n", [noted(red, tail), mend]), code="probe_red")
    offered = map_of(handoff.offer, "probe_tags")
    edited = [name for name in names if name in offered and offered[name] != probe_tag(state, name)]
    return {"probes": {result.name: result.state for result in results}, "edited_probes": edited}


def for_revise(state: State, handoff: Handoff, summary: str, quote: str | None) -> Record:
    findings = summary.strip() or ", ".join(text_of(each, "package") for each in objections(state, handoff))
    if not findings:
        raise BadInput(msg("say what must change, with --summary"))
    fields = {"round": len(handoff.revisions) + 1, "summary": findings}
    if len(handoff.revisions) < FREE_REVISIONS:
        return fields
    try:
        return fields | owner_authority(state, msg("order another round"), quote)
    except Refused as refused:
        reason = msg(
            "after {count} rounds it goes to the owner\n"
            "Put it to them with `shiftkit ask`; if they want another round, pass their words with --quote",
            count=len(handoff.revisions),
        )
        raise Refused(reason, code=refused.code) from None
