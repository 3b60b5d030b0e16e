"""`project.reviews`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shiftkit.base import files, phrases
from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.git.fingerprints import listed_in
from shiftkit.base.messages import msg
from shiftkit.base.phrases import noted
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import as_texts, one_line, shell_word
from shiftkit.team.decisions import questions
from shiftkit.team.decisions.answering import record_answer
from shiftkit.team.decisions.asking import ask_in
from shiftkit.team.review import gate
from shiftkit.team.review.gate import APPROVAL, MODES, REQUEST, RULING, VERDICT, ReviewGate, Stage, stage_of
from shiftkit.team.review.package import report_text
from shiftkit.team.review.report import ReviewerReport, read_report
from shiftkit.team.review.requesting import ReviewRequest, Wanted, draft_next, refuse_own_files, request_review, take
from shiftkit.team.wording import glossed, on_whose_word, required
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.identity import Party, check_name
from shiftkit.workspace.logs import packages
from shiftkit.workspace.state import State


class Reviewed(NamedTuple):
    """`state` is the gate's, afterwards. `question` is the one that NEEDS_DECISION put to the owner."""

    id: str
    stage: str
    verdict: gate.Verdict | None
    state: gate.GateState
    report: str | None
    question: str | None
    lines: tuple[str, ...]


class ReviewGates(NamedTuple):
    gates: tuple[ReviewGate, ...]
    lines: tuple[str, ...]


class Reviews:
    def __init__(self, read: Callable[[], State]) -> None:
        self._read = read

    def request(
        self,
        stage: str,
        *,
        products: Sequence[str] = (),
        basis: Sequence[str] = (),
        checklist: str | None = None,
        requirement: str | None = None,
        source: str | None = None,
        tool_reports: Sequence[str] = (),
        scope: str | None = None,
        full: bool = False,
        idempotency_key: str | None = None,
    ) -> ReviewRequest:
        """Write the reviewer's package. After a PASS and a small edit it asks for the changed part, unless `full`."""
        given, reports = (as_texts(products), as_texts(basis)), as_texts(tool_reports)
        wanted = Wanted(*given, checklist, requirement, source, reports, scope, full)
        return request_review(self._read(), required(stage, msg("the stage")), wanted, idempotency_key)

    def record(
        self,
        stage: str,
        *,
        report: str,
        reviewer: str | None = None,
        mode: str = "independent",
        idempotency_key: str | None = None,
    ) -> Reviewed:
        """Keep the report in the file `report`, as the verdict on the files as they were when it was requested."""
        state, name = self._read(), required(stage, msg("the stage"))
        if mode not in MODES:
            raise BadInput(msg("--mode is one of {modes}, not {mode!r:.40}", modes=phrases.names(MODES), mode=mode))
        me = state.me
        who = me if reviewer is None or me.is_named(reviewer) else Party(check_name(reviewer), "", me.tree)
        path = state.typed_path(report)
        file = files.read_text(state.root / path, report)
        if file is None:
            raise BadInput(msg("{report} does not exist", report=report), code="missing")
        with write(state, key=idempotency_key, request=[name, file.text, reviewer, mode]) as changes:
            record = changes.repeat or _add_verdict(changes, name, file.text, report, who, mode)
        return _reviewed(changes.state, record, changes.remarks)

    def check(self, stage: str) -> ReviewGate:
        """The gate's state for the files as they are now."""
        state = self._read()
        state.require_sound_trail(msg("a verdict"))
        return gate.gate(state, required(stage, msg("the stage")))

    def gates(self) -> ReviewGates:
        """The gate of every stage that has a record, by name."""
        state = self._read()
        state.require_sound_trail(msg("a verdict"))
        stages = gate.fold_stages(state.trail.of_family("review")).values()
        gates = tuple(gate.gate(state, name) for name in sorted(text_of(each.records[-1], "stage") for each in stages))
        return ReviewGates(gates, tuple(each.lines[0] for each in gates) or (state.say("No review was requested."),))

    def rule(
        self, stage: str, *, quote: str | None = None, rework: bool = False, idempotency_key: str | None = None
    ) -> Reviewed:
        """The owner lets this version through, whatever the verdict; with `rework`, grants new rounds instead."""
        state, name = self._read(), required(stage, msg("the stage"))
        authority = owner_authority(state, msg("overrule a review"), quote)
        done = state.file_language("sent back") if rework else state.file_language("ruled on")
        fields = _as_requested(state, name) | {"rework": rework}
        with write(state, key=idempotency_key, request=[RULING, name, quote, rework]) as changes:
            if not changes.repeat:
                _close_question(changes, name, authority.get("quote") or done, authority)
            record = changes.repeat or _add_act(changes, RULING, name, done, fields | authority)
        return _reviewed(changes.state, record, changes.remarks)

    def approve(
        self, stage: str, *, products: Sequence[str] = (), quote: str | None = None, idempotency_key: str | None = None
    ) -> Reviewed:
        """The owner approves this version, or these `products`. That is no review, and opens no gate."""
        state, name, typed = self._read(), required(stage, msg("the stage")), as_texts(products)
        authority, known = owner_authority(state, msg("approve work"), quote), stage_of(state, name)
        if known.request and not typed:
            fields = _as_requested(state, name)
        elif current := take(state, typed, texts_of(known.approval or {}, "products")):
            refuse_own_files(state, current)
            fields = {"files": [each.to_json() for each in current], "products": [each.spec for each in current]}
        else:
            raise Refused(msg("name what is approved, with --product PATH"), code="no_request")
        with write(state, key=idempotency_key, request=[APPROVAL, name, quote, False, *typed]) as changes:
            done = changes.state.file_language("approved")
            record = changes.repeat or _add_act(changes, APPROVAL, name, done, fields | authority)
        return _reviewed(changes.state, record, changes.remarks)


def _as_requested(state: State, name: str) -> Record:
    """The fields that tie an act to the files of the latest request, as they are now."""
    request = _request_of(stage_of(state, name), name)
    current = take(state, (), [each.spec for each in listed_in(request, "files")])
    return {"files": [each.to_json() for each in current], "of": [request["id"]], "subject": request.get("subject")}


def _add_act(changes: Changes, kind: str, name: str, done: str, fields: Record) -> Record:
    say = changes.state.file_language
    summary = say.render(noted(f"{name} {done}", on_whose_word(fields | {"by": changes.state.me.name}, say)))
    return changes.add_to_trail(draft_next(changes, kind, name, summary=summary, **fields))


def _request_of(stage: Stage, name: str) -> Record:
    if stage.request is None:
        command = f"shiftkit review request {shell_word(name)} --product PATH"
        reason = msg("no review of {name} was requested; run `{command}`", name=name, command=command)
        raise Refused(reason, code="no_request")
    return stage.request


def _add_verdict(changes: Changes, name: str, text: str, file_name: str, who: Party, mode: str) -> Record:
    stage = stage_of(changes.state, name)
    request = _request_of(stage, name)
    report = read_report(text, file_name, texts_of(request, "items"), texts_of(request, "numbers"))
    if report.request:
        _require_same_subject(stage, request, report.request, file_name)
    # Having someone else request the same version again does not make its author a stranger to it.
    authors = [r for r in stage.records if r["kind"] == REQUEST and r.get("version") == request.get("version")]
    fields = {
        "of": [request["id"]],
        "verdict": report.verdict,
        "reviewer": who.name,
        "mode": "self" if any(who.same(Party.of(each)) for each in authors) else mode,
        "report_sha256": packages.digest(text),
    }
    if stage.deciding and all(stage.deciding.get(key) == value for key, value in fields.items()):
        return stage.deciding
    copied = {key: request.get(key) for key in ("scope", "subject", "files")}
    said = {"name": name, "verdict": glossed(report.verdict), "mode": phrases.word(str(fields["mode"]))}
    summary = changes.state.file_language("{name}: {verdict} by {reviewer} ({mode})", reviewer=who.name, **said)
    record = draft_next(changes, VERDICT, name, summary=summary, **fields, faults=report.faults, **copied)
    changes.package(record, report_text(record, text, changes.state.file_language))
    if report.verdict == "NEEDS_DECISION":
        record["question"] = _ask_owner(changes, record, report)["id"]
    if report.verdict == "REVISE" and not report.faults:
        changes.remarks.append(changes.state.say("The report lists no finding to fix."))
    return changes.add_to_trail(record)


def _require_same_subject(stage: Stage, request: Record, answered: str, file_name: str) -> None:
    """A report that was overtaken by a new request must not pass files that its reviewer never saw."""
    if not any(each["id"] == answered and each.get("subject") == request.get("subject") for each in stage.records):
        reason = msg(
            "{file_name} answers {answered}, which asked for other files or another version; have {package} reviewed",
            file_name=file_name,
            answered=answered,
            package=text_of(request, "package"),
        )
        raise Refused(reason, code="stale")


def _ask_owner(changes: Changes, record: Record, report: ReviewerReport) -> Record:
    say, name = changes.state.file_language, record["stage"]
    details = say("{reviewer} reviewed {stage} and needs your decision; the report is `{package}`", **record)
    command = f"shiftkit review rule {shell_word(name)}"
    decide = say("answer in words, or let this version through with `{command}`", command=command)
    title = report.question or say("How should {name} go on?", name=name)
    return ask_in(changes, title, details=details, decide=decide)


def _close_question(changes: Changes, name: str, words: str, authority: Record) -> None:
    """A ruling answers the question that the last verdict raised."""
    raised = text_of(stage_of(changes.state, name).deciding or {}, "question")
    for question in questions.in_file(changes.state):
        if question.id == raised:
            record_answer(changes, question, questions.Choice("", one_line(words)), authority)
            return


def _reviewed(state: State, record: Record, remarks: Sequence[str]) -> Reviewed:
    found = gate.gate(state, text_of(record, "stage"))
    report, question = (text_of(record, key) or None for key in ("package", "question"))
    verdict = gate.word_of(record, "verdict", gate.VERDICTS)
    lines = (state.say("Recorded {id}", id=record["id"]), *found.lines, *map(state.say.render, remarks))
    return Reviewed(record["id"], found.stage, verdict, found.state, report, question, lines)
