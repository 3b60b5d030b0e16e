"""Ask for a review: take the fingerprints, and write the reviewer's package."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.git import fingerprints
from shiftkit.base.git.fingerprints import Fingerprint, listed_in
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, digest, text_of, texts_of
from shiftkit.base.text import as_texts
from shiftkit.team.review.gate import REQUEST, Scope, stage_of
from shiftkit.team.review.package import changed_part, keep_copies, request_text, text_at
from shiftkit.team.review.report import checklist_items
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.state import State


class Wanted(NamedTuple):
    """What the caller typed."""

    products: Sequence[str] = ()
    basis: Sequence[str] = ()
    checklist: str | None = None
    requirement: str | None = None
    source: str | None = None
    tool_reports: Sequence[str] = ()
    focus: str | None = None
    full: bool = False


class ReviewRequest(NamedTuple):
    """`scope` is `full`, or `changes` when only the changed part is asked for."""

    id: str
    stage: str
    package: str
    scope: Scope
    lines: tuple[str, ...]


def draft_next(changes: Changes, kind: str, name: str, **fields: object) -> Record:
    """A stage's next record, not yet added."""
    after = [record["id"] for record in stage_of(changes.state, name).records[-1:]]
    return changes.keyed(changes.draft(kind, "v", stage=name, after=after, **fields))


def take(state: State, typed: Iterable[str], otherwise: Iterable[str] = ()) -> list[Fingerprint]:
    """The fingerprints of the paths that the caller typed or, with none, of those that a record names."""
    specs = [state.typed_path(each) for each in typed] or otherwise
    return [fingerprints.take(state.root, spec, state.git) for spec in dict.fromkeys(specs)]


def _take_quoted(state: State, typed: Sequence[str], last: Record, role: str) -> list[Fingerprint]:
    """The `last` request may have come with a clone, so it alone cannot have new lines of a private file quoted."""
    taken = take(state, typed, texts_of(last, role))
    known = {(each.spec, each.content) for each in listed_in(last, "files")}
    for file in () if typed else taken:
        if (file.words or role == "checklist") and (file.spec, file.content) not in known:
            try:
                state.path(file.path)
            except BadInput as error:
                why = msg(
                    "{path} is not the project's to share, and it has changed; to quote it, name it again with {flag}",
                    path=file.spec,
                    flag=f"--{role}",
                )
                raise BadInput(why, code=error.code) from None
    return taken


def _items(state: State, checklist: Sequence[Fingerprint]) -> Record:
    items = [item for each in checklist for item in checklist_items(text_at(state, each) or "")]
    if checklist and not items:
        reason = msg("{path} has no numbered item; write each like `1. The title is readable`", path=checklist[0].path)
        raise BadInput(reason)
    numbers = [number for number, _ in items]
    return {"items": [words for _, words in items], "numbers": [] if all(map(str.isdecimal, numbers)) else numbers}


def refuse_own_files(state: State, files: Sequence[Fingerprint]) -> None:
    for path in (file.path for file in files if file.kind != "lines"):
        if path == "." or fingerprints.is_within(state.paths.trail, path):
            why = msg("{path} holds the trail, which the review itself changes; name the files inside it", path=path)
            raise BadInput(why)


def request_review(state: State, name: str, wanted: Wanted, key: str | None) -> ReviewRequest:
    """What a later request leaves out carries over, so that the bar never drops by omission."""
    stage = stage_of(state, name)
    last = stage.request or {}
    products = take(state, wanted.products, texts_of(last, "products"))
    if not products:
        raise BadInput(msg("name what is to be reviewed, with --product PATH"))
    basis = _take_quoted(state, wanted.basis, last, "basis")
    checklist = _take_quoted(state, as_texts(wanted.checklist or None), last, "checklist")
    refuse_own_files(state, [*products, *basis])
    requirement = wanted.requirement or text_of(last, "requirement")
    standard = digest([requirement, [(each.spec, each.content) for each in (*basis, *checklist)]])
    version = digest(sorted((each.spec, each.content) for each in products))
    part = [] if wanted.full else changed_part(state, name, stage, products, standard)
    fields = {
        "products": [each.spec for each in products],
        "basis": [each.spec for each in basis],
        "checklist": [each.spec for each in checklist],
        **_items(state, checklist),
        "requirement": requirement,
        "source": wanted.source or (text_of(last, "source") if requirement == last.get("requirement") else ""),
        "focus": wanted.focus,
        "scope": "changes" if part else "full",
        "standard": standard,
        "version": version,
        "subject": digest([standard, version]),
        "files": [each.to_json() for each in (*products, *basis, *checklist)],
    }
    reports = [each.path for each in take(state, wanted.tool_reports)]
    deciding = stage.deciding or {}
    earlier = "" if deciding.get("verdict") == "PASS" else text_of(deciding, "package")
    with write(state, key=key, request=[name, wanted]) as changes:
        if not (record := changes.repeat):
            summary = changes.state.file_language("Review of {name} requested", name=name)
            record = draft_next(changes, REQUEST, name, summary=summary, **fields)
            changes.package(record, request_text(changes.state, record, reports, part, earlier))
            changes.add_to_trail(record)
        requested = _requested(changes, record)
    keep_copies(state, name, stage, products)
    return requested


def _requested(changes: Changes, record: Record) -> ReviewRequest:
    say, name, package = changes.state.say, text_of(record, "stage"), text_of(record, "package")
    asked: Scope = "changes" if record.get("scope") == "changes" else "full"
    lead = say("Requested a review of {name}: {package}", name=name, package=package)
    if asked == "changes":
        lead = say("Requested a review of {name} (the changed part only): {package}", name=name, package=package)
    advice = say("Give only that path to a reviewer in a fresh context.")
    if stage_of(changes.state, name).limit:
        advice = say("This stage is at its LIMIT: no verdict opens it before the owner's `shiftkit review rule`.")
    return ReviewRequest(record["id"], name, package, asked, (lead, advice, *map(say.render, changes.remarks)))
