"""Making an offer: a new one, or one that passes an earlier handoff on."""

import math
import os
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.text import as_texts, clip, did_you_mean, normalized
from shiftkit.handoffs import artifacts
from shiftkit.handoffs.checks import probe_tag
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.package import offer_package
from shiftkit.handoffs.recording import adopt
from shiftkit.handoffs.state import KIND, Handoff
from shiftkit.handoffs.stepping import Request, Taken, take_step
from shiftkit.handoffs.table import ANY, PASSABLE, PRIORITIES
from shiftkit.probes.definition import load_probes, select
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.store.secrets import refuse_credentials
from shiftkit.workspace.identity import check_name
from shiftkit.workspace.transaction import write
from shiftkit.workspace.workspace import Workspace

Duration = str | float | timedelta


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


def seconds(duration: Duration | None) -> int | None:
    if duration is None:
        return None
    typed = duration.total_seconds() if isinstance(duration, timedelta) else duration
    return math.ceil(times.parse_duration(str(typed)).total_seconds())


def filled(texts: str | Sequence[str] | None) -> list[str]:
    return list(dict.fromkeys(text.strip() for text in as_texts(texts) if text.strip()))


def make_offer(ws: Workspace, terms: Terms, again: str | None, key: str | None) -> Taken:
    ledger = Ledger(ws)
    old = ledger.find(again) if again is not None else None
    repeated = key is not None and any(offer.get("key") == key for offer in ledger.handoffs.offers.values())
    fields = {} if repeated else _fields(ledger, terms, old)
    if old and old.is_open and not repeated:
        take_step(ws, Request("expire", old.id, "", None))
    with write(ws, key=key, request=["offer", terms, old and old.id]) as tx:
        if tx.repeat:
            return Taken(tx.repeat, tx.repeat["id"])
        ledger = Ledger(ws)
        if old:
            _require_passable(ledger, ledger.find(old.id))
        record = tx.keyed(tx.draft(KIND + "offer", "h", **fields))
        for name in (*texts_of(record, "depends_on"), *texts_of(record, "parent"), *texts_of(record, "again")):
            if name in ledger.handoffs:
                adopt(tx, ledger, ledger.handoffs[name])
        tx.package(record, offer_package(ws, record, _attempts(ledger, text_of(record, "again"))))
        return Taken(tx.add(ws.trail, record), record["id"], tuple(tx.remarks))


def _attempts(ledger: Ledger, last: str) -> list[Handoff]:
    found: dict[str, Handoff] = {}
    while last in ledger.handoffs and last not in found:
        found[last] = ledger.handoffs[last]
        last = text_of(found[last].offer, "again")
    return list(found.values())[::-1]


def _require_passable(ledger: Ledger, old: Handoff) -> None:
    if (state := old.state(ledger.ws.now)) not in PASSABLE:
        reason = f"it is {state}; only an expired, failed or rejected handoff can be"
        raise Refused(f"{old.id} cannot be offered again: {reason}", code="wrong_state")
    if successor := ledger.successors.get(old.id):
        raise Refused(f"{old.id} was already passed on, as {successor}", code="passed_on")


def _fields(ledger: Ledger, terms: Terms, old: Handoff | None) -> Record:
    """The offer's record, checked. The artifacts come last, since hashing them is slow."""
    ws = ledger.ws
    fields = {name: value for name, value in _given(ledger, terms).items() if value}
    if old:
        _require_passable(ledger, old)
        fields = _inherited(old, keep_expiry="expires_in" not in fields) | fields
    if not fields.get("summary"):
        raise BadInput("say what the task is, with --summary")
    if not fields.get("to"):
        raise BadInput("say who it is for, with --to NAME or --to any")
    if not fields.get("acceptance") and not fields.get("probes"):
        raise BadInput("an offer needs at least one criterion; give --acceptance TEXT or --probe NAME")
    refuse_credentials(fields)
    if probes := texts_of(fields, "probes"):
        select(load_probes(ws.settings), probes)
    if stage := text_of(fields, "gate"):
        from shiftkit.owner.review.gate import require_open

        require_open(ws, stage)
    artifacts.refuse_own_files(ws, texts_of(fields, "outputs"))
    pinned = {"artifacts": artifacts.pin(ws, texts_of(fields, "artifacts"))}
    return fields | pinned | {"probe_tags": {name: probe_tag(ws, name) for name in probes}} | artifacts.git_position(ws)


def _given(ledger: Ledger, terms: Terms) -> Record:
    ws = ledger.ws
    if terms.no_expiry and terms.expires_in is not None:
        raise BadInput("--expires-in and --no-expiry contradict each other; give one")
    to = None if terms.to is None else check_name(terms.to)
    return {
        "summary": terms.summary.strip(),
        "to": ANY if to and normalized(to) in (ANY, "anyone") else to,
        "verifier": None if terms.verifier is None else check_name(terms.verifier),
        **{name: filled(getattr(terms, name)) for name in ("acceptance", "probes", "source_refs", "scope")},
        **{name: artifacts.project_paths(ws, as_texts(getattr(terms, name))) for name in ("artifacts", "outputs")},
        "read_first": [_reading(ws, typed) for typed in filled(terms.read_first)],
        "priority": None if terms.priority is None else _one_of(terms.priority, PRIORITIES, "--priority"),
        "depends_on": filled([ledger.find(name).id for name in as_texts(terms.depends_on)]),
        "parent": None if terms.parent is None else ledger.find(terms.parent).id,
        "expires_in": seconds(terms.expires_in),
        "lease": seconds(terms.lease),
        "no_expiry": terms.no_expiry,
        "gate": terms.gate,
        "tier": None if terms.tier is None else _tier(terms.tier),
    }


def _reading(ws: Workspace, typed: str) -> str:
    """A path as files hold it. Anything else, such as an address, stays as it was typed."""
    (path,) = artifacts.project_paths(ws, [typed])
    return path if os.path.exists(ws.root / path) else typed


def _inherited(old: Handoff, *, keep_expiry: bool) -> Record:
    """The verifier stays, so that a holder who passes a task on does not become its judge."""
    kept = {name: old.offer[name] for name in Terms._fields if name in old.offer}
    return kept | {
        "artifacts": [each.spec for each in artifacts.pinned(old.inputs)],
        "verifier": text_of(old.offer, "verifier") or old.offerer.name,
        "no_expiry": keep_expiry and bool(old.offer.get("no_expiry")),
        "again": old.id,
    }


def _one_of(typed: str, choices: Sequence[str], flag: str) -> str:
    if found := next((choice for choice in choices if normalized(choice) == normalized(typed)), None):
        return found
    raise BadInput(f"{flag} is one of {', '.join(choices)}, not {clip(typed, 40)!r}{did_you_mean(typed, choices)}")


def _tier(typed: str) -> str:
    from shiftkit.owner.tiers.scoring import TIERS

    return _one_of(typed, list(TIERS), "--tier")
