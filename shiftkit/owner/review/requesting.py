"""Ask for a review: take the fingerprints, and write the reviewer's package."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.owner.review import scope
from shiftkit.owner.review.gate import stage_of
from shiftkit.owner.review.package import Materials, request_text
from shiftkit.owner.review.report import checklist_items
from shiftkit.owner.review.rounds import REQUEST, Stage
from shiftkit.store import fingerprints
from shiftkit.store.fingerprints import Fingerprint
from shiftkit.store.records import Record, digest, text_of, texts_of
from shiftkit.workspace.transaction import Transaction, write
from shiftkit.workspace.workspace import Workspace


class Wanted(NamedTuple):
    """What the caller typed."""

    products: Sequence[str]
    basis: Sequence[str]
    checklist: str | None
    requirement: str | None
    source: str | None
    tool_reports: Sequence[str]
    focus: str | None
    full: bool


class Requested(NamedTuple):
    """`scope` is `full`, or `changes` when only the changed part is asked for."""

    id: str
    stage: str
    package: str
    scope: str
    lines: tuple[str, ...]


def draft_step(tx: Transaction, kind: str, name: str, **fields: object) -> Record:
    """A stage's next record, not yet added."""
    after = [record["id"] for record in stage_of(tx.ws, name).records[-1:]]
    return tx.keyed(tx.draft(kind, "v", stage=name, after=after, **fields))


def take(ws: Workspace, specs: Sequence[str]) -> list[Fingerprint]:
    return [fingerprints.take(ws.root, spec, ws.git) for spec in dict.fromkeys(specs)]


def _paths(ws: Workspace, typed: Sequence[str]) -> list[str]:
    return [fingerprints.project_path(ws.root, each, base=ws.caller.folder) for each in typed]


def _items(ws: Workspace, checklist: Sequence[Fingerprint]) -> list[str]:
    items = [item for each in checklist for item in checklist_items(scope.text_at(ws, each) or "")]
    if checklist and not items:
        raise BadInput(f"{checklist[0].path} has no numbered item; write each like `1. The title is readable`")
    return items


def _refuse_own_files(ws: Workspace, files: Sequence[Fingerprint]) -> None:
    for file in files:
        if file.kind != "lines" and f"/{ws.paths.trail}/".startswith(f"/{file.path}/".replace("/./", "/")):
            raise BadInput(f"{file.path} holds the trail, which the review itself changes; name the files inside it")


def request_review(ws: Workspace, name: str, wanted: Wanted, key: str | None) -> Requested:
    """What a later request leaves out carries over, so that the bar never drops by omission."""
    stage = stage_of(ws, name)
    last = stage.request or {}
    products = take(ws, _paths(ws, wanted.products) or texts_of(last, "products"))
    if not products:
        raise BadInput("name what is to be reviewed, with --product PATH")
    basis = take(ws, _paths(ws, wanted.basis) or texts_of(last, "basis"))
    checklist = take(ws, _paths(ws, [wanted.checklist]) if wanted.checklist else texts_of(last, "checklist"))
    _refuse_own_files(ws, [*products, *basis])
    requirement = wanted.requirement or text_of(last, "requirement")
    standard = digest([requirement, [(each.spec, scope.content(each)) for each in (*basis, *checklist)]])
    version = digest(sorted((each.spec, scope.content(each)) for each in products))
    changes = [] if wanted.full else scope.changed_part(ws, name, stage, products, standard)
    fields = {
        "products": [each.spec for each in products],
        "basis": [each.spec for each in basis],
        "checklist": [each.spec for each in checklist],
        "items": _items(ws, checklist),
        "requirement": requirement,
        "source": wanted.source or (text_of(last, "source") if requirement == last.get("requirement") else ""),
        "focus": wanted.focus,
        "scope": "changes" if changes else "full",
        "standard": standard,
        "version": version,
        "subject": digest([standard, version]),
        "files": [each.to_json() for each in (*products, *basis, *checklist)],
    }
    reports = [each.path for each in take(ws, _paths(ws, wanted.tool_reports))]
    with write(ws, key=key, request=[name, wanted]) as tx:
        record = tx.repeat
        if record is None:
            record = draft_step(tx, REQUEST, name, summary=f"Review of {name} requested", **fields)
            tx.package(
                record, request_text(ws, record, Materials(products, basis, reports, changes, _sent_back(stage)))
            )
            tx.add(ws.trail, record)
        requested = _requested(tx, record)
    scope.keep_copies(ws, name, stage, products)
    return requested


def _sent_back(stage: Stage) -> str:
    deciding = stage.deciding or {}
    return "" if deciding.get("verdict") == "PASS" else text_of(deciding, "package")


def _requested(tx: Transaction, record: Record) -> Requested:
    say, name, package = tx.ws.say, text_of(record, "stage"), text_of(record, "package")
    part = say(" (the changed part only)", "（只审改动部分）") if record.get("scope") == "changes" else ""
    lines = [
        say(f"Requested a review of {name}{part}: {package}", f"已请求审查 {name}{part}：{package}"),
        say("Give only that path to a reviewer in a fresh context.", "只把这个路径交给全新上下文的审查者。"),
    ]
    if stage_of(tx.ws, name).limit:
        lines[1] = say(
            "This stage is at its LIMIT: no verdict opens it before the owner's `shiftkit review rule`.",
            "该阶段已到 LIMIT：用户运行 `shiftkit review rule` 之前，任何结论都不能放行。",
        )
    return Requested(record["id"], name, package, text_of(record, "scope"), (*lines, *tx.remarks))
