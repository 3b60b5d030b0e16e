"""Whether a stage's gate is open, by its records and the files as they are now, and who acts next."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import Literal, NamedTuple, TypeVar, get_args

from shiftkit.base import phrases, times
from shiftkit.base.errors import BadInput, Place, Refused
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import Message, msg
from shiftkit.base.phrases import labelled
from shiftkit.base.records import Record, maps_of, tag, text_of, texts_of
from shiftkit.base.text import normalized, shell_word, some_of
from shiftkit.base.unchanged import WhileUnchanged
from shiftkit.team.decisions.questions import answers
from shiftkit.team.wording import glossed, on_whose_word
from shiftkit.workspace.feature import Feature, Shown
from shiftkit.workspace.state import State

REQUEST, VERDICT, RULING, APPROVAL = "review.request", "review.record", "review.rule", "review.approve"
Verdict = Literal["PASS", "REVISE", "NEEDS_EVIDENCE", "NEEDS_DECISION"]
Mode = Literal["independent", "degraded", "self"]
Scope = Literal["full", "changes"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
MODES: tuple[Mode, ...] = get_args(Mode)
SCOPES: tuple[Scope, ...] = get_args(Scope)
_Word = TypeVar("_Word", bound=str)
REWORKS = 2
GateState = Literal[Verdict, "RULED", "SELF_REVIEW", "STALE", "MISSING", "LIMIT", "APPROVED"]
Actor = Literal["executor", "reviewer", "owner"]
OPEN_STATES = ("PASS", "RULED")
# Work moves on from a stage that passed, and its files then change for good reason.
_WATCHED_FOR = timedelta(days=7)
_QUICK_FOLDER_BYTES = 8 << 20


class Stage(NamedTuple):
    """`deciding` is the latest verdict or ruling. `limit` is `reworks` or `stuck` once the owner must step in."""

    records: tuple[Record, ...] = ()
    request: Record | None = None
    deciding: Record | None = None
    approval: Record | None = None
    failed: tuple[Record, ...] = ()
    limit: str = ""


def fold_stages(records: Iterable[Record]) -> dict[str, Stage]:
    """Each stage by its normalized name. `records` are in order."""
    stages: dict[str, Stage] = {}
    for record in records:
        if record["kind"] in (REQUEST, VERDICT, RULING, APPROVAL):
            name = normalized(text_of(record, "stage"))
            stage = stages.get(name, Stage())
            stages[name] = _after(stage._replace(records=(*stage.records, record)), record)
    return stages


def _after(stage: Stage, record: Record) -> Stage:
    if record["kind"] == REQUEST:
        return stage._replace(request=record)
    if record["kind"] == APPROVAL:
        return stage._replace(approval=record)
    if record["kind"] == RULING:
        return stage._replace(deciding=stage.deciding if record.get("rework") else record, failed=(), limit="")
    if is_pass(record):
        return stage._replace(deciding=record, failed=())
    if record.get("verdict") not in ("REVISE", "NEEDS_EVIDENCE"):
        return stage._replace(deciding=record)
    # Two reports on one request are one round.
    failed = (*(each for each in stage.failed if each.get("of") != record.get("of")), record)
    return stage._replace(deciding=record, failed=failed, limit=stage.limit or _limit(failed))


def _limit(failed: Sequence[Record]) -> str:
    if sum(record.get("verdict") == "REVISE" for record in failed) > REWORKS:
        return "reworks"
    faults = [set(texts_of(record, "faults")) for record in failed[-2:]]
    return "stuck" if len(faults) == 2 and faults[0] and faults[0] <= faults[1] else ""


def word_of(record: Record, key: str, known: Sequence[_Word]) -> _Word | None:
    """A field that holds one of a few words. A record typed by hand may hold anything."""
    return next((word for word in known if word == record.get(key)), None)


def is_pass(record: Record) -> bool:
    """Whether this is a PASS by someone other than the author."""
    return record.get("verdict") == "PASS" and record.get("mode") in ("independent", "degraded")


class ReviewGate(NamedTuple):
    """`next` is `executor`, `reviewer` or `owner`, and None for an open gate or an approved version.

    `approved` is only ever the owner's act.
    `scope` is `changes` after a review of the changed part only. `changed` says what differs from what was reviewed.
    """

    stage: str
    state: GateState
    open: bool
    next: Actor | None
    approved: bool
    reviewer: str | None
    mode: Mode | None
    scope: Scope | None
    report: str | None
    changed: tuple[str, ...]
    lines: tuple[str, ...]


def stage_of(state: State, name: str) -> Stage:
    return fold_stages(state.trail.of_family("review")).get(normalized(name), Stage())


def differences(state: State, record: Record) -> list[str]:
    """How the files differ from the fingerprints in a record."""
    known = WhileUnchanged(state.root, state.cache, f"review-{tag(text_of(record, 'stage') + record['kind'])}")
    found: list[str] = [] if maps_of(record, "files") else [msg("{id} names no files", id=record["id"])]
    for then in maps_of(record, "files"):
        path = text_of(then, "path")
        witness, contents = _latest_in(state, path) if then.get("kind") == "folder" else (path, "")
        question = f"{path} {texts_of(then, 'words')} {text_of(then, 'sha256')} {state.say}{contents}"
        differs = known.get(witness, question)
        if differs is None:
            from shiftkit.base.git.fingerprints import Fingerprint, difference

            differs = state.say.render(difference(state.root, Fingerprint.from_json(then), state.git) or "")
            known.put(question, differs)
        found += [f"{path} {differs}"] if differs else []
    known.save()
    return found


def _latest_in(state: State, folder: str) -> tuple[str, str]:
    """The file of a folder that changed last, and a digest of all their sizes and times. No file is read."""
    try:
        files = {path: path.lstat() for path in sorted((state.root / folder).rglob("*")) if not path.is_dir()}
    except (OSError, ValueError):
        # A file went meanwhile, or is out of reach. No answer is remembered for a folder itself.
        return folder, ""
    latest = max(files, key=lambda path: files[path].st_ctime_ns, default=state.root / folder)
    listing = [(str(path), info.st_size, info.st_mtime_ns, info.st_ctime_ns) for path, info in files.items()]
    return os.path.relpath(latest, state.root), tag(repr(listing))


def _outcome(state: State, stage: Stage) -> tuple[GateState, list[str], bool]:
    """The gate's state, what differs from what was reviewed, and whether this version is approved."""
    changed = differences(state, stage.deciding) if stage.deciding else []
    outcome, approved = _by_verdict(stage, changed), bool(stage.approval and not differences(state, stage.approval))
    return "APPROVED" if approved and outcome in ("MISSING", "STALE") else outcome, changed, approved


def _by_verdict(stage: Stage, changed: list[str]) -> GateState:
    deciding = stage.deciding
    if stage.limit:
        return "LIMIT"
    if deciding is None:
        return "MISSING"
    if changed:
        return "STALE"
    if stage.request and _is_unanswered(stage) and stage.request.get("subject") != deciding.get("subject"):
        return "MISSING"
    if deciding["kind"] == RULING:
        return "RULED"
    verdict = word_of(deciding, "verdict", VERDICTS)
    if verdict == "PASS" and not is_pass(deciding):
        return "SELF_REVIEW"
    return verdict or "MISSING"


def _is_unanswered(stage: Stage) -> bool:
    return stage.request is not None and stage.request["id"] not in texts_of(stage.deciding or {}, "of")


def gate(state: State, name: str) -> ReviewGate:
    found, _ = unworded_gate(state, name)
    return found._replace(lines=tuple(map(state.say.render, found.lines)))


def unworded_gate(state: State, name: str) -> tuple[ReviewGate, str]:
    """The gate with messages for its lines, and the command that comes next."""
    stage = stage_of(state, name)
    deciding = stage.deciding or {}
    outcome, changed, approved = _outcome(state, stage)
    actor, command, advice = _next(state, name, stage, outcome)
    lines = [_standing(name, stage, outcome, changed), *([advice] if advice else [])]
    if stage.approval:
        source = Message(partial(on_whose_word, stage.approval))
        current = msg("This version is approved ({source}).", source=source)
        lines.append(current if approved else msg("The approval is stale: files changed."))
    reviewer, report = (text_of(deciding, key) or None for key in ("reviewer", "package"))
    mode, scope = word_of(deciding, "mode", MODES), word_of(deciding, "scope", SCOPES)
    is_open = outcome in OPEN_STATES
    found = ReviewGate(name, outcome, is_open, actor, approved, reviewer, mode, scope, report, (*changed,), (*lines,))
    return found, command


def _standing(name: str, stage: Stage, outcome: GateState, changed: list[str]) -> str:
    deciding = stage.deciding or {}
    grounds = [text_of(deciding, "reviewer"), phrases.word(text_of(deciding, "mode"))]
    match outcome:
        case "MISSING" | "APPROVED":
            grounds = []
        case "LIMIT" if stage.limit == "reworks":
            grounds = [msg("{reworks} reworks are used up", reworks=REWORKS)]
        case "LIMIT":
            grounds = [msg("two rounds, no improvement")]
        case "STALE":
            grounds = [some_of(changed)]
        case "RULED":
            grounds = [Message(partial(on_whose_word, deciding))]
        case _ if deciding.get("scope") == "changes":
            grounds.append(msg("changed part only"))
    return phrases.noted(phrases.labelled(name, glossed(outcome)), phrases.clauses(grounds))


def _next(state: State, name: str, stage: Stage, outcome: GateState) -> tuple[Actor | None, str, str]:
    """Who acts next, with which command, and a sentence that says so."""
    if outcome in OPEN_STATES:
        return None, "", ""
    word, report = shell_word(name), text_of(stage.deciding or {}, "package")
    if outcome == "APPROVED":
        return None, "", msg("An approval is no review, so nothing is paid for through this gate.")
    if outcome == "LIMIT":
        command = f"shiftkit review rule {word}"
        advice = msg("Next, the owner: `{command}` lets it through, or with --rework sends it back", command=command)
        return ("owner", command, advice)
    awaits_report = stage.request and _is_unanswered(stage) and not differences(state, stage.request)
    if stage.request and (outcome == "SELF_REVIEW" or awaits_report):
        package = text_of(stage.request, "package")
        command = f"shiftkit review record {word} --report FILE --reviewer NAME"
        advice = msg(
            "Next, a reviewer in a fresh context: read {package}, then `{command}`", package=package, command=command
        )
        return ("reviewer", command, advice)
    if outcome == "NEEDS_DECISION" and text_of(stage.deciding or {}, "question") not in answers(state):
        return "owner", "shiftkit decide", msg("Next, the owner: `shiftkit decide`")
    command = f"shiftkit review request {word}" + ("" if stage.request else " --product PATH")
    if outcome == "REVISE":
        advice = msg(
            "Next, the executor: fix the findings in {report}, then `{command}`", report=report, command=command
        )
    elif outcome == "NEEDS_EVIDENCE":
        advice = msg(
            "Next, the executor: supply what {report} asks for, then `{command}`", report=report, command=command
        )
    elif outcome == "NEEDS_DECISION":
        advice = msg("Next, the executor: carry out the owner's answer, then `{command}`", command=command)
    else:
        advice = msg("Next, the executor: `{command}`", command=command)
    return "executor", command, advice


def has_passed(state: State, paths: Sequence[str]) -> bool:
    """Whether each of these files, as it is now, passed a review or has the owner's approval, under whatever name."""
    from shiftkit.base.git.fingerprints import is_within

    reviewed: set[str] = set()
    for stage in fold_stages(state.trail.of_family("review")).values():
        # One name may serve several sets of files in turn, so each set's records are taken apart.
        for products, records in _by_products(stage).items():
            covered = {path for path in paths for product in products if is_within(path, product)}
            if covered <= reviewed:
                continue
            own = next(iter(fold_stages(records).values()))
            if _outcome(state, own)[0] in (*OPEN_STATES, "APPROVED"):
                reviewed |= covered
    return reviewed.issuperset(paths)


def _by_products(stage: Stage) -> dict[tuple[str, ...], list[Record]]:
    groups: dict[tuple[str, ...], list[Record]] = {}
    requested = {record["id"]: texts_of(record, "products") for record in stage.records}
    for record in stage.records:
        products = texts_of(record, "products") or requested.get("".join(texts_of(record, "of")), ())
        groups.setdefault(tuple(sorted(products)), []).append(record)
    return groups


def require_open(state: State, stage: str, *, full: bool = False) -> ReviewGate:
    """Refuse unless the gate is open. With `full`, a review of the changed part only is not enough."""
    state.require_sound_trail(msg("a verdict"))
    found, _ = unworded_gate(state, stage)
    if not found.open:
        standing, advice = found.lines[:2]
        raise Refused(msg("the gate is shut. {standing}\n{advice}", standing=standing, advice=advice), code="gate")
    if full and found.scope == "changes":
        reason = msg(
            "{stage} passed a review of the changed part only, and paying needs a full one: `shiftkit review "
            "request {word} --full`",
            stage=stage,
            word=shell_word(stage),
        )
        raise Refused(reason, code="gate")
    return found


class ReviewFeature(Feature):
    def findings(self, state: State) -> Iterator[Finding]:
        for stage in fold_stages(state.trail.of_family("review")).values():
            if not _is_worth_a_look(state, stage):
                continue
            try:
                found, mend = unworded_gate(state, text_of(stage.records[-1], "stage"))
            except BadInput as damage:
                yield Finding("damage", Urgency.DAMAGE, damage.message, Place(state.paths.trail))
                continue
            if found.next:
                standing, advice = found.lines[:2]
                if found.next != "owner" and not found.changed:
                    # The report names its reviewer, and the line has no room for both.
                    standing = labelled(found.stage, glossed(found.state))
                text = msg("Review of {standing}. {advice}", standing=standing, advice=advice)
                yield Finding("review", Urgency.QUESTION if found.next == "owner" else Urgency.OTHERS, text, mend=mend)

    def show(self, state: State, record: Record) -> Shown | None:
        if not record["kind"].startswith("review."):
            return None
        name = text_of(record, "stage")
        found, history = gate(state, name), stage_of(state, name).records
        told = (
            f"  {each['at']} {each['id']} {text_of(each, 'summary')} {text_of(each, 'package')}" for each in history
        )
        lines = (*found.lines, *(line.rstrip() for line in told))
        return Shown(record["id"], record["kind"], found.state, text_of(record, "summary"), record, history, lines)


def _is_worth_a_look(state: State, stage: Stage) -> bool:
    """A large folder would have to be read on every `open`, so once it has passed it is left to `review check`."""
    last, deciding = stage.records[-1], stage.deciding
    has_opened = deciding is not None and (is_pass(deciding) or deciding["kind"] == RULING)
    if stage.request and (stage.limit or last is stage.request or not has_opened):
        return True
    sizes = (each.get("size") for each in maps_of(last, "files") if each.get("kind") == "folder")
    recent = state.now - (times.parse_stamp(last["at"]) or state.now) < _WATCHED_FOR
    return recent and sum(size for size in sizes if isinstance(size, int)) <= _QUICK_FOLDER_BYTES
