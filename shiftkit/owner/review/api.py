"""`project.reviews`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import Language
from shiftkit.base.text import as_texts, one_line
from shiftkit.owner.decisions import questions
from shiftkit.owner.decisions.answering import book_answer
from shiftkit.owner.decisions.asking import ask_in
from shiftkit.owner.review.gate import Gate, gate, stage_of
from shiftkit.owner.review.package import report_text
from shiftkit.owner.review.report import Report, read_report
from shiftkit.owner.review.requesting import Requested, Wanted, draft_step, request_review, take
from shiftkit.owner.review.rounds import APPROVAL, REQUEST, RULING, VERDICT, Stage
from shiftkit.owner.wording import on_whose_word, required
from shiftkit.store import files, fingerprints, packages
from shiftkit.store.fingerprints import Fingerprint
from shiftkit.store.records import Record, maps_of, text_of, texts_of
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.identity import Party, check_name
from shiftkit.workspace.transaction import Transaction, write
from shiftkit.workspace.workspace import Workspace

MODES = ("independent", "degraded", "self")


class Reviewed(NamedTuple):
    """`state` is the gate's, afterwards. `question` is the one that NEEDS_DECISION put to the owner."""

    id: str
    stage: str
    verdict: str | None
    state: str
    report: str | None
    question: str | None
    lines: tuple[str, ...]


class Reviews:
    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace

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
    ) -> Requested:
        """Write the reviewer's package. After a PASS and a small edit it asks for the changed part, unless `full`."""
        wanted = Wanted(
            as_texts(products), as_texts(basis), checklist, requirement, source, as_texts(tool_reports), scope, full
        )
        return request_review(self._workspace(), required(stage, "the stage"), wanted, idempotency_key)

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
        ws, name = self._workspace(), required(stage, "the stage")
        if mode not in MODES:
            raise BadInput(f"--mode is one of {', '.join(MODES)}, not {mode!r:.40}")
        who = ws.me if reviewer is None or ws.me.is_named(reviewer) else Party(check_name(reviewer), "", ws.me.tree)
        file = files.read_text(ws.root / fingerprints.project_path(ws.root, report, base=ws.caller.folder), report)
        if file is None:
            raise BadInput(f"{report} does not exist", code="missing")
        with write(ws, key=idempotency_key, request=[name, file.text, reviewer, mode]) as tx:
            record = tx.repeat or _add_verdict(tx, name, file.text, report, who, mode)
        return _reviewed(ws, record, tx.remarks)

    def check(self, stage: str) -> Gate:
        """The gate's state for the files as they are now."""
        ws = self._workspace()
        ws.require_sound_trail("a verdict")
        return gate(ws, required(stage, "the stage"), ws.say)

    def rule(
        self, stage: str, *, quote: str | None = None, rework: bool = False, idempotency_key: str | None = None
    ) -> Reviewed:
        """The owner lets this version through, whatever the verdict; with `rework`, grants new rounds instead."""
        return self._owner_step(RULING, "overrule a review", stage, quote, idempotency_key, rework)

    def approve(self, stage: str, *, quote: str | None = None, idempotency_key: str | None = None) -> Reviewed:
        """The owner approves this version. That is no review, and opens no gate."""
        return self._owner_step(APPROVAL, "approve work", stage, quote, idempotency_key, False)

    def _owner_step(
        self, kind: str, act: str, stage: str, quote: str | None, key: str | None, rework: bool
    ) -> Reviewed:
        ws, name = self._workspace(), required(stage, "the stage")
        authority = owner_authority(ws, act, quote)
        request = _request_of(stage_of(ws, name), name)
        current = take(ws, [Fingerprint.from_json(each).spec for each in maps_of(request, "files")])
        done = "approved" if kind == APPROVAL else "sent back" if rework else "ruled on"
        summary = f"{name} {done} ({on_whose_word(authority | {'by': ws.me.name}, Language.EN)})"
        fields = {"of": [request["id"]], "subject": request.get("subject"), "rework": rework, **authority}
        with write(ws, key=key, request=[kind, name, quote, rework]) as tx:
            if kind == RULING and not tx.repeat:
                _close_question(tx, name, authority.get("quote") or done, authority)
            record = tx.repeat or tx.add(
                ws.trail, draft_step(tx, kind, name, summary=summary, files=[f.to_json() for f in current], **fields)
            )
        return _reviewed(ws, record, tx.remarks)


def _request_of(stage: Stage, name: str) -> Record:
    if stage.request is None:
        raise Refused(
            f"no review of {name} was requested; run `shiftkit review request {name} --product PATH`", code="no_request"
        )
    return stage.request


def _add_verdict(tx: Transaction, name: str, text: str, file_name: str, who: Party, mode: str) -> Record:
    ws = tx.ws
    stage = stage_of(ws, name)
    request = _request_of(stage, name)
    report = read_report(text, file_name, texts_of(request, "items"))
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
    summary = f"{name}: {report.verdict} by {who.name} ({fields['mode']})"
    record = draft_step(tx, VERDICT, name, summary=summary, **fields, faults=report.faults, **copied)
    tx.package(record, report_text(record, text, ws.file_language))
    if report.verdict == "NEEDS_DECISION":
        record["question"] = _ask_owner(tx, record, report)["id"]
    if report.verdict == "REVISE" and not report.faults:
        tx.remarks.append(ws.say("The report lists no finding to fix.", "报告里没有列出要改的问题。"))
    return tx.add(ws.trail, record)


def _require_same_subject(stage: Stage, request: Record, answered: str, file_name: str) -> None:
    """A report that was overtaken by a new request must not pass files that its reviewer never saw."""
    if not any(each["id"] == answered and each.get("subject") == request.get("subject") for each in stage.records):
        raise Refused(
            f"{file_name} answers {answered}, which asked for other files or another version; "
            f"have {text_of(request, 'package')} reviewed",
            code="stale",
        )


def _ask_owner(tx: Transaction, record: Record, report: Report) -> Record:
    say, name = tx.ws.file_language, record["stage"]
    return ask_in(
        tx,
        report.question or say(f"How should {name} go on?", f"{name} 接下来怎么做？"),
        details=say(
            f"{record['reviewer']} reviewed {name} and needs your decision; the report is `{record['package']}`",
            f"{record['reviewer']} 审查了 {name}，需要你拍板；报告见 `{record['package']}`",
        ),
        decide=say(
            f"answer in words, or let this version through with `shiftkit review rule {name}`",
            f"用文字答复，或用 `shiftkit review rule {name}` 放行这一版",
        ),
    )


def _close_question(tx: Transaction, name: str, words: str, authority: Record) -> None:
    """A ruling answers the question that the last verdict raised."""
    raised = text_of(stage_of(tx.ws, name).deciding or {}, "question")
    for question in questions.in_file(tx.ws):
        if question.id == raised:
            book_answer(tx, question, questions.Choice("", one_line(words)), authority)
            return


def _reviewed(ws: Workspace, record: Record, remarks: Sequence[str]) -> Reviewed:
    found = gate(ws, text_of(record, "stage"), ws.say)
    verdict, report, question = (text_of(record, key) or None for key in ("verdict", "package", "question"))
    lines = (ws.say("Recorded ", "已记录 ") + record["id"], *found.lines, *remarks)
    return Reviewed(record["id"], found.stage, verdict, found.state, report, question, lines)
