"""Making an offer, and its package: all that the receiver needs, also without shiftkit."""

import math
import os
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.git.fingerprints import Fingerprint, is_within
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import clauses, labelled, names, noted, word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.secrets import refuse_credentials
from shiftkit.base.text import as_texts, clip, did_you_mean, normalized
from shiftkit.evidence.probes.definition import load_probes, select
from shiftkit.status.formatters import without_exclusions
from shiftkit.team.handoffs import artifacts, wording
from shiftkit.team.handoffs.artifacts import pinned
from shiftkit.team.handoffs.checks import probe_tag
from shiftkit.team.handoffs.handoff import KIND, Handoff
from shiftkit.team.handoffs.ledger import HandoffLedger, adopt
from shiftkit.team.handoffs.moving import Moved, Request, make_move
from shiftkit.team.handoffs.status_lines import remark_on_tie, step_for
from shiftkit.team.handoffs.table import ANY, PASSABLE, PRIORITIES
from shiftkit.team.review.gate import require_open
from shiftkit.team.wording import glossed
from shiftkit.workspace.commit import write
from shiftkit.workspace.identity import check_name
from shiftkit.workspace.logs import packages
from shiftkit.workspace.settings.schema import TIERS
from shiftkit.workspace.state import State

Duration = str | float | timedelta
_RULE_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_FRONT = ("id", "kind", "by", "at", "to", "verifier", "priority", "tier", "gate", "parent", "again", "depends_on")


class Terms(NamedTuple):
    """What the caller asked for, named as the record names it. What is empty was not given."""

    summary: str
    to: str | None
    acceptance: Sequence[str]
    probes: Sequence[str]
    artifacts: Sequence[str]
    source_refs: Sequence[str]
    read_first: Sequence[str]
    outputs: Sequence[str]
    scope: Sequence[str]
    verifier: str | None
    priority: str | None
    depends_on: Sequence[str]
    parent: str | None
    expires_in: Duration | None
    lease: Duration | None
    no_expiry: bool
    gate: str | None
    tier: str | None
    step: str | None


def seconds(duration: Duration | None) -> int | None:
    if duration is None:
        return None
    typed = duration.total_seconds() if isinstance(duration, timedelta) else duration
    return math.ceil(times.parse_duration(str(typed)).total_seconds())


def filled(texts: str | Sequence[str] | None) -> list[str]:
    return list(dict.fromkeys(text.strip() for text in as_texts(texts) if text.strip()))


def make_offer(state: State, terms: Terms, again: str | None, key: str | None) -> Moved:
    ledger = HandoffLedger(state)
    old = ledger.find(again) if again is not None else None
    repeated = key is not None and any(offer.get("key") == key for offer in ledger.handoffs.offers.values())
    fields = {} if repeated else _fields(ledger, terms, old)
    if old and old.is_open and not repeated:
        make_move(state, Request("expire", old.id, "", None))
    with write(state, key=key, request=["offer", terms, old and old.id]) as changes:
        if changes.repeat:
            return Moved(changes.state, changes.repeat, changes.repeat["id"])
        ledger = HandoffLedger(changes.state)
        if old:
            _require_passable(ledger, ledger.find(old.id))
        record = changes.keyed(changes.draft(KIND + "offer", "h", **fields))
        for name in (*texts_of(record, "depends_on"), *texts_of(record, "parent"), *texts_of(record, "again")):
            if name in ledger.handoffs:
                adopt(changes, ledger, ledger.handoffs[name])
        changes.package(record, offer_package(changes.state, record, _attempts(ledger, text_of(record, "again"))))
        changes.add_to_trail(record)
        remark_on_tie(changes, record)
    return Moved(changes.state, record, record["id"], tuple(changes.remarks))


def _attempts(ledger: HandoffLedger, last: str) -> list[Handoff]:
    found: dict[str, Handoff] = {}
    while last in ledger.handoffs and last not in found:
        found[last] = ledger.handoffs[last]
        last = text_of(found[last].offer, "again")
    return list(found.values())[::-1]


def _require_passable(ledger: HandoffLedger, old: Handoff) -> None:
    if (phase := old.state(ledger.state.now)) not in PASSABLE:
        why = msg("it is {phase}; only an expired, failed or rejected handoff can be", phase=word(phase))
        reason = msg("{id} cannot be offered again: {why}", id=old.id, why=why)
        raise Refused(reason, code="wrong_state")
    if successor := ledger.successors.get(old.id):
        reason = msg("{id} was already passed on, as {successor}", id=old.id, successor=successor)
        raise Refused(reason, code="passed_on")


def _fields(ledger: HandoffLedger, terms: Terms, old: Handoff | None) -> Record:
    """The offer's record, checked. The artifacts come last, since hashing them is slow."""
    state = ledger.state
    fields = {name: value for name, value in _given(ledger, terms).items() if value}
    if old:
        _require_passable(ledger, old)
        fields = _inherited(old, keep_expiry="expires_in" not in fields) | fields
    if not fields.get("summary"):
        raise BadInput(msg("say what the task is, with --summary"))
    if not fields.get("to"):
        raise BadInput(msg("say who it is for, with --to NAME or --to any"))
    if not fields.get("acceptance") and not fields.get("probes"):
        raise BadInput(msg("an offer needs at least one criterion; give --acceptance TEXT or --probe NAME"))
    refuse_credentials(fields)
    if probes := texts_of(fields, "probes"):
        select(load_probes(state.settings), probes)
    if stage := text_of(fields, "gate"):
        require_open(state, stage)
    artifacts.refuse_own_files(state, texts_of(fields, "outputs"))
    dependencies = (each for name in texts_of(fields, "depends_on") if (each := ledger.current(name)) and each.is_open)
    promised = [path for each in dependencies for path in texts_of(each.offer, "outputs")]
    inputs = texts_of(fields, "artifacts")
    awaited = [path for path in inputs if any(is_within(path, output) for output in promised)]
    pinned = artifacts.pin(state, [path for path in inputs if path not in awaited])
    step = step_for(state, terms.step, fields["summary"]) or fields.get("step")
    tags = {name: probe_tag(state, name) for name in probes}
    fields |= {"artifacts": pinned, "awaited": awaited, "step": step, "probe_tags": tags}
    return fields | artifacts.git_position(state)


def _given(ledger: HandoffLedger, terms: Terms) -> Record:
    state = ledger.state
    if terms.no_expiry and terms.expires_in is not None:
        raise BadInput(msg("--expires-in and --no-expiry contradict each other; give one"))
    to = None if terms.to is None else check_name(terms.to)
    return {
        "summary": terms.summary.strip(),
        "to": ANY if to and normalized(to) in (ANY, "anyone") else to,
        "verifier": None if terms.verifier is None else check_name(terms.verifier),
        **{name: filled(getattr(terms, name)) for name in ("acceptance", "probes", "source_refs", "scope")},
        **{name: artifacts.project_paths(state, as_texts(getattr(terms, name))) for name in ("artifacts", "outputs")},
        "read_first": [_reading(state, typed) for typed in filled(terms.read_first)],
        "priority": None if terms.priority is None else _one_of(terms.priority, PRIORITIES, "--priority"),
        "depends_on": filled([ledger.find(name).id for name in as_texts(terms.depends_on)]),
        "parent": None if terms.parent is None else ledger.find(terms.parent).id,
        "expires_in": seconds(terms.expires_in),
        "lease": seconds(terms.lease),
        "no_expiry": terms.no_expiry,
        "gate": terms.gate,
        "tier": None if terms.tier is None else _one_of(terms.tier, TIERS, "--tier"),
    }


def _reading(state: State, typed: str) -> str:
    """A path as files hold it. Anything else, such as an address, stays as it was typed."""
    (path,) = artifacts.project_paths(state, [typed])
    return path if os.path.exists(state.root / path) else typed


def _inherited(old: Handoff, *, keep_expiry: bool) -> Record:
    """The verifier stays, so that a holder who passes a task on does not become its judge."""
    kept = {name: old.offer[name] for name in Terms._fields if name in old.offer}
    return kept | {
        "artifacts": [*(each.spec for each in artifacts.pinned(old.inputs)), *texts_of(old.offer, "awaited")],
        "verifier": text_of(old.offer, "verifier") or old.offerer.name,
        "no_expiry": keep_expiry and bool(old.offer.get("no_expiry")),
        "again": old.id,
    }


def _one_of(typed: str, choices: Sequence[str], flag: str) -> str:
    if found := next((each for each in choices if normalized(typed) in (each, Language.ZH.render(word(each)))), None):
        return found
    hint, listed, typed = did_you_mean(typed, choices), names(choices), clip(typed, 40)
    reason = msg("{flag} is one of {choices}, not {typed!r}{hint}", flag=flag, choices=listed, typed=typed, hint=hint)
    raise BadInput(reason)


def offer_package(state: State, offer: Record, earlier: Sequence[Handoff]) -> str:
    """`earlier` are the attempts that this offer passes on, oldest first."""
    say, handoff = state.file_language, Handoff.offered(offer)
    # A folder's list of files is left to the trail: it only serves to say which of them changed.
    digests = [each._replace(files=()).to_json() for each in pinned(offer)]
    meta = {key: offer.get(key) for key in (*_FRONT, "head", "branch")} | {"fingerprints": digests}
    inputs = [*(_input(each, say) for each in pinned(offer)), *texts_of(offer, "source_refs")]
    inputs += [f"`{path}`" for path in texts_of(offer, "awaited")]
    inputs += [say("The verified result of {name}", name=name) for name in handoff.depends_on]
    criteria = [f"{n}. {packages.paragraph(text)}" for n, text in enumerate(wording.criteria(offer, say), 1)]
    history = [say.render(labelled(old.id, line)) for old in earlier for line in wording.history(old)]
    sections = [
        ("", [_terms(handoff, say)]),
        (say("Read first"), _bullets([_rules(state, say), *(f"`{p}`" for p in texts_of(offer, "read_first"))])),
        (say("Goal"), [packages.paragraph(handoff.summary)]),
        (say("Input"), _bullets(inputs)),
        (say("Output"), _bullets([f"`{path}`" for path in texts_of(offer, "outputs")])),
        (say("Scope"), _bullets(texts_of(offer, "scope"))),
        (say("Acceptance"), criteria),
        (say("Earlier attempts"), _bullets(history)),
    ]
    return packages.render(meta, say("Handoff: {summary}", summary=clip(handoff.summary, 80)), sections)


def body(text: str) -> list[str]:
    """A package's lines, without its front matter."""
    return without_exclusions(text.partition("\n---\n")[2]).strip("\n").split("\n")


def _bullets(texts: Sequence[str]) -> list[str]:
    return [packages.bullet(text) for text in texts]


def _rules(state: State, say: Language) -> str:
    files = [name for name in _RULE_FILES if os.path.exists(state.root / name)]
    files += [state.paths.facts] if state.facts.of_kind("rule") else []
    listed = names(f"`{name}`" for name in files) or say("`AGENTS.md` (if any)")
    return say(
        "Load the skill `shiftkit-handoff` and the rules in {listed}. Where the rules conflict with this "
        "package, the rules win.",
        listed=listed,
    )


def _terms(handoff: Handoff, say: Language) -> str:
    by, to, verifier = handoff.offerer.name, wording.addressee(handoff.to, say), handoff.verifier
    parts = [say("From {by} to {to}; {verifier} verifies.", by=by, to=to, verifier=verifier)]
    if handoff.priority != "normal":
        parts.append(say("Priority: {priority}.", priority=word(handoff.priority)))
    if tier := text_of(handoff.offer, "tier"):
        parts.append(say("Tier: {tier}.", tier=glossed(tier)))
    if parent := text_of(handoff.offer, "parent"):
        parts.append(say("Split from {parent}.", parent=parent))
    return packages.paragraph(say.pick((" ", "")).join(parts))


def _input(each: Fingerprint, say: Language) -> str:
    notes = [say.plural("{count} file", "{count} files", each.items)] if each.kind == "folder" else []
    notes.append(say.plural("{count} byte", "{count} bytes", each.size))
    if not each.portable:
        notes.append(say("outside the project, not portable"))
    return say.render(noted(f"`{each.spec}`", clauses(notes)))
