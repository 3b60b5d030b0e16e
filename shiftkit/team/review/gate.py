"""Whether a stage's gate is open, by its records and the files as they are now, and who acts next."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import Literal, NamedTuple, TypeVar, get_args

from shiftkit.base import phrases, times
from shiftkit.base.errors import BadInput, Place, Refused
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.git.fingerprints import difference, is_within, listed_in
from shiftkit.base.messages import Message, joined, msg
from shiftkit.base.phrases import labelled
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import normalized, shell_word, some_of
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
_WATCHED_FOR = timedelta(days=7)


class Stage(NamedTuple):
    """`deciding` is the latest verdict or ruling. `limit` is `reworks` or `stuck` once the owner must step in.

    `objection` is the latest REVISE, until a pass or a ruling opens the gate.
    """

    records: tuple[Record, ...] = ()
    request: Record | None = None
    deciding: Record | None = None
    approval: Record | None = None
    failed: tuple[Record, ...] = ()
    limit: str = ""
    objection: Record | None = None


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
    if record.get("rework"):
        return stage._replace(failed=(), limit="")
    if record["kind"] == RULING:
        return stage._replace(deciding=record, failed=(), limit="", objection=None)
    if is_pass(record):
        return stage._replace(deciding=record, failed=(), objection=stage.objection if stage.limit else None)
    if record.get("verdict") not in ("REVISE", "NEEDS_EVIDENCE"):
        return stage._replace(deciding=record)
    # Two reports on one request are one round.
    failed = (*(each for each in stage.failed if each.get("of") != record.get("of")), record)
    objection = record if record["verdict"] == "REVISE" else stage.objection
    return stage._replace(deciding=record, failed=failed, limit=stage.limit or _limit(failed), objection=objection)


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
    files = listed_in(record, "files")
    found = [joined(" ", (each.path, how)) for each in files if (how := difference(state.root, each, state.git))]
    return list(map(state.say.render, found if files else [msg("{id} names no files", id=record["id"])]))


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
    part = msg("changed part only") if deciding.get("scope") == "changes" else ""
    used_up = msg("{reworks} reworks are used up", reworks=REWORKS)
    grounds = {
        "MISSING": "",
        "APPROVED": "",
        "LIMIT": used_up if stage.limit == "reworks" else msg("two rounds, no improvement"),
        "STALE": some_of(changed),
        "RULED": Message(partial(on_whose_word, deciding)),
    }
    verdict = phrases.clauses([text_of(deciding, "reviewer"), phrases.word(text_of(deciding, "mode")), part])
    return phrases.noted(labelled(name, glossed(outcome)), grounds.get(outcome, verdict))


def _next(state: State, name: str, stage: Stage, outcome: GateState) -> tuple[Actor | None, str, str]:
    """Who acts next, with which command, and a sentence that says so."""
    word, deciding = shell_word(name), stage.deciding or {}
    if outcome in OPEN_STATES:
        return None, "", ""
    if outcome == "APPROVED":
        return None, "", msg("An approval is no review, so it does not satisfy `--gate`.")
    if outcome == "LIMIT":
        command = f"shiftkit review rule {word}"
        advice = msg("Next, the owner: `{command}` lets it through, or with --rework sends it back", command=command)
        return "owner", command, advice
    awaits_report = stage.request and _is_unanswered(stage) and not differences(state, stage.request)
    if stage.request and (outcome == "SELF_REVIEW" or awaits_report):
        command = f"shiftkit review record {word} --report FILE --reviewer NAME"
        said = {"package": text_of(stage.request, "package"), "command": command}
        return "reviewer", command, msg("Next, a reviewer in a fresh context: read {package}, then `{command}`", **said)
    if outcome == "NEEDS_DECISION" and text_of(deciding, "question") not in answers(state):
        return "owner", "shiftkit decide", msg("Next, the owner: `shiftkit decide`")
    command = f"shiftkit review request {word}" + ("" if stage.request else " --product PATH")
    said = {"report": text_of(deciding, "package"), "command": command}
    first = {
        "REVISE": msg("Next, the executor: fix the findings in {report}, then `{command}`", **said),
        "NEEDS_EVIDENCE": msg("Next, the executor: supply what {report} asks for, then `{command}`", **said),
        "NEEDS_DECISION": msg("Next, the executor: carry out the owner's answer, then `{command}`", command=command),
    }
    return "executor", command, first.get(outcome, msg("Next, the executor: `{command}`", command=command))


def stages_about(records: Sequence[Record], products: Collection[str]) -> Iterable[Stage]:
    """One name may serve several sets of files in turn, so only its records about one of these products count."""
    about = {record["id"] for record in records if any(each in products for each in texts_of(record, "products"))}
    return fold_stages(each for each in records if about.intersection((each["id"], *texts_of(each, "of")))).values()


def has_passed(state: State, paths: Sequence[str]) -> bool:
    """Whether each of these files, as it is now, passed a review or has the owner's approval, under whatever name."""
    records = state.trail.of_family("review")
    known = {each for record in records for each in texts_of(record, "products")}
    covers = {frozenset(each for each in known if is_within(path, each)) for path in paths}
    outcomes = ((_outcome(state, stage)[0] for stage in stages_about(records, products)) for products in covers)
    return all(any(outcome in (*OPEN_STATES, "APPROVED") for outcome in each) for each in outcomes)


def require_open(state: State, stage: str, *, full: bool = False) -> None:
    """Refuse unless the gate is open. With `full`, a review of the changed part only is not enough."""
    state.require_sound_trail(msg("a verdict"))
    found, _ = unworded_gate(state, stage)
    if not found.open:
        standing, advice = found.lines[:2]
        raise Refused(msg("the gate is shut. {standing}\n{advice}", standing=standing, advice=advice), code="gate")
    if full and found.scope == "changes":
        reason = msg("{stage} passed a review of the changed part only, and paying needs a full one", stage=stage)
        raise Refused(labelled(reason, f"`shiftkit review request {shell_word(stage)} --full`"), code="gate")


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
        told = ((each["at"], each["id"], text_of(each, "summary"), text_of(each, "package")) for each in history)
        lines = (*found.lines, *(f"  {' '.join(words)}".rstrip() for words in told))
        return Shown(record["id"], record["kind"], found.state, text_of(record, "summary"), record, history, lines)


def _is_worth_a_look(state: State, stage: Stage) -> bool:
    """Work moves on from a stage that passed, with the next relay. Its files then change for good reason."""
    last, deciding = stage.records[-1], stage.deciding
    has_opened = deciding is not None and (is_pass(deciding) or deciding["kind"] == RULING)
    if stage.request and (stage.limit or last is stage.request or not has_opened):
        return True
    relays = (relay["at"] for relay in state.trail.of_kind("relay"))
    return bool(last["at"] > max([times.stamp(state.now - _WATCHED_FOR), *relays]))
