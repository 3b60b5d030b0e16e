"""What accept, complete, verify and revise check beyond the table. Each returns the fields of its record."""

import os
from collections.abc import Sequence

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import Language
from shiftkit.base.text import clip, plural, some_of
from shiftkit.handoffs import artifacts, work
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.presence import keep_uncommitted, presence
from shiftkit.handoffs.rules import cannot
from shiftkit.handoffs.state import Handoff
from shiftkit.handoffs.table import FREE_REVISIONS, PASSABLE
from shiftkit.handoffs.wording import caveats
from shiftkit.probes.definition import load_probes
from shiftkit.store.records import Record, map_of, tag, text_of, texts_of
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.workspace import Workspace

_MOST_NAMED = 10


def for_accept(ledger: Ledger, handoff: Handoff, summary: str, allow_changed: bool) -> Record:
    ws = ledger.ws
    if handoff.plays(ws.me, "holder"):
        # A late holder carries on: it checked the inputs before it began to change them.
        return {}
    _require_dependencies(ledger, handoff)
    changed = artifacts.differences(ws, handoff.inputs)
    if ledger.package(handoff) is None:
        reason = f"its package {text_of(handoff.offer, 'package')} is missing or was edited"
        if not allow_changed:
            mend = "Restore it with git, or take the task as the trail has it, with --allow-changed and --summary"
            raise cannot(handoff, "accept", f"{reason}\n{mend}", "package_changed")
        changed.append(reason)
    if changed and not allow_changed:
        where = artifacts.whereabouts(ws, handoff.inputs)
        again = f"--again {handoff.id}" if handoff.claim else f"--refresh {handoff.id}"
        reason = (
            f"since the offer, {some_of(changed, _MOST_NAMED)}\n{f'It was offered from {where}. ' if where else ''}"
            f"{handoff.offerer.name} can run `shiftkit offer {again}`, "
            'or accept with --allow-changed --summary "what differs"'
        )
        raise cannot(handoff, "accept", reason, "input_changed")
    if changed and not summary:
        raise BadInput(f"--allow-changed needs a --summary of the differences: {some_of(changed, _MOST_NAMED)}")
    return work.starting_point(ws) | {"changed": changed}


def _require_dependencies(ledger: Ledger, handoff: Handoff) -> None:
    unmet = ledger.unmet(handoff)
    for name, state in unmet.items():
        if ledger.is_closed(name):
            mend = f"pass that on with `shiftkit offer --again {name}`, or " if state in PASSABLE else ""
            reason = f"it depends on {name}, which is {state} and can never be verified; {mend}cancel this one"
            raise cannot(handoff, "accept", reason, "dependency_dead")
    if unmet:
        waiting = some_of([f"{name} ({state})" for name, state in unmet.items()], _MOST_NAMED)
        raise cannot(handoff, "accept", f"it waits for {waiting} to be verified", "dependency_open")


def for_complete(ledger: Ledger, handoff: Handoff, paths: Sequence[str], source_refs: Sequence[str]) -> Record:
    ws = ledger.ws
    if not paths and not source_refs:
        raise cannot(handoff, "complete", "it needs evidence; give --artifact PATH or --source-ref REF", "no_evidence")
    outputs = texts_of(handoff.offer, "outputs")
    if missing := [path for path in outputs if not os.path.exists(ws.root / path)]:
        reason = f"the promised output {some_of(missing, _MOST_NAMED)} is missing; make it, or `shiftkit fail` the task"
        raise cannot(handoff, "complete", reason, "output_missing")
    evidence = artifacts.pin(ws, [*artifacts.project_paths(ws, paths), *outputs])
    done = work.work_done(ws, handoff)
    keep_uncommitted(ledger, handoff, done)
    return {"artifacts": evidence, "source_refs": source_refs} | done


def for_verify(ws: Workspace, handoff: Handoff, confirmed: Sequence[int], accept_all: bool) -> Record:
    criteria, probes = texts_of(handoff.offer, "acceptance"), texts_of(handoff.offer, "probes")
    count = len(criteria) + len(probes)
    if wrong := [number for number in confirmed if not 1 <= number <= count]:
        raise BadInput(f"{handoff.id} has no criterion {wrong[0]}; they are numbered 1 to {count}")
    edited = _require_the_work(ws, handoff)
    unconfirmed = {n: text for n, text in enumerate(criteria, 1) if not accept_all and n not in confirmed}
    if unconfirmed:
        listed = some_of([f"{n}. {clip(text, 80)}" for n, text in unconfirmed.items()], _MOST_NAMED)
        flags = " ".join(f"--criterion {number}" for number in range(1, len(criteria) + 1))
        reason = f"not confirmed: {listed}\nCheck each against the files, then pass {flags}, or `shiftkit revise` it"
        raise cannot(handoff, "verify", ". ".join([reason, *caveats(handoff, Language.EN)]), "unconfirmed")
    how = "all" if accept_all and criteria else sorted(set(confirmed))
    return {"confirmed": how, "edited_files": edited} | _run_probes(ws, handoff, probes) | artifacts.git_position(ws)


def _require_the_work(ws: Workspace, handoff: Handoff) -> list[str]:
    """Returns the files that hold the work but were edited afterwards."""
    completion = handoff.completion or {}
    changed, (lacking, edited) = artifacts.differences(ws, completion), presence(ws, handoff)
    if not changed and not lacking:
        return edited
    back = f"send it back with `shiftkit revise {handoff.id}`"
    if where := artifacts.whereabouts(ws, completion):
        differing = some_of([*changed, *(p for p in lacking if not any(c.startswith(f"{p} ") for c in changed))], 5)
        reason = f"this tree lacks the work as completed ({differing})\nVerify it in {where}, or bring that work here"
        raise cannot(handoff, "verify", reason, "work_missing")
    undone = f"the work on {some_of(lacking, 5)} was undone or replaced"
    what = f"the evidence {some_of(changed, _MOST_NAMED)}" if changed else undone
    raise cannot(handoff, "verify", f"since it was completed, {what}; restore that, or {back}", "evidence_changed")


def probe_tag(ws: Workspace, name: str) -> str:
    """Stands for a probe's command, which no record may hold."""
    return tag(ws.settings.table("probes").table(name).text("run"))


def _run_probes(ws: Workspace, handoff: Handoff, names: Sequence[str]) -> Record:
    if not names:
        return {}
    from shiftkit.probes.runner import run_probes

    known = {probe.name: probe for probe in load_probes(ws.settings)}
    if gone := [name for name in names if name not in known]:
        reason = f"shiftkit.toml no longer has the probe {some_of(gone)}; restore it, or `shiftkit revise` the task"
        raise cannot(handoff, "verify", reason, "probe_missing")
    # With no inputs named, a probe cannot answer with an earlier pass, such as the holder's.
    fresh = [known[name]._replace(inputs=()) for name in names]
    results = run_probes(fresh, ws.root, now=ws.now, progress=ws.caller.progress)
    if bad := [result for result in results if result.state not in ("pass", "flaky")]:
        tail = clip(bad[0].tail.strip().rpartition("\n")[2], 100)
        states = ", ".join(f"probe {result.name}: {result.state}" for result in bad)
        reason = (
            f"{states}{f' ({tail})' if tail else ''}\nSend it back with `shiftkit revise {handoff.id} --summary ...`"
        )
        raise cannot(handoff, "verify", reason + (f"; the log is {bad[0].log}" if bad[0].log else ""), "probe_red")
    offered = map_of(handoff.offer, "probe_tags")
    edited = [name for name in names if name in offered and offered[name] != probe_tag(ws, name)]
    return {"probes": {result.name: result.state for result in results}, "edited_probes": edited}


def for_revise(ws: Workspace, handoff: Handoff, summary: str, quote: str | None) -> Record:
    if not summary:
        raise BadInput("say what must change, with --summary")
    if len(handoff.revisions) < FREE_REVISIONS:
        return {"round": len(handoff.revisions) + 1}
    try:
        return {"round": len(handoff.revisions) + 1} | owner_authority(ws, "order another round", quote)
    except Refused as refused:
        reason = (
            f"after {plural(len(handoff.revisions), 'round')} it goes to the owner\n"
            "Put it to them with `shiftkit ask`; if they want another round, pass their words with --quote"
        )
        raise cannot(handoff, "revise", reason, refused.code) from None
