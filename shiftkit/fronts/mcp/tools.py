"""The tools. Each is a method of the library with some of its arguments. Every conversation pays for each word."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from shiftkit.base.messages import Language
from shiftkit.fronts.project import Project
from shiftkit.fronts.results import Briefing, Decisions, FactChange, Facts, Handoffs, Report
from shiftkit.notes.facts.doubt import describe

_PARTS = {"Facts": "facts", "Decisions": "decisions", "Handoffs": "handoffs"}


class ToolAnswer(NamedTuple):
    """`value` is the structured result, and `lines` the text for clients that read only that."""

    value: Any
    lines: Sequence[str]


class Tool(NamedTuple):
    """`effect` is the most that a call does: `reads`, `sets` (it can be repeated), `adds`, or `runs` probes.

    `arguments` name the method's parameters, with a `!` after one that only the tool requires.
    """

    name: str
    method: Callable[..., object]
    effect: Literal["reads", "sets", "adds", "runs"]
    arguments: str
    description: str

    def call(self, project: Project, given: Mapping[str, object]) -> ToolAnswer:
        part = _PARTS.get(self.method.__qualname__.partition(".")[0])
        return _answer(self.method(getattr(project, part) if part else project, **given))


def _answer(result: Any) -> ToolAnswer:
    match result:
        case ToolAnswer():
            return result
        case Briefing():
            return ToolAnswer(result, result.text.split("\n"))
        case Report() if result.briefing:
            return ToolAnswer(result, [*result.lines, "", *result.briefing.split("\n")])
        case FactChange():
            return ToolAnswer(result, [f"{result.id} {result.text}", *result.remarks])
    return ToolAnswer(result, result.lines)


def _newest_facts(project: Project, tag: str | None = None, all: bool = False, limit: int = 50) -> ToolAnswer:
    found, say = project.facts.list(all=all, tag=tag), Language(project.language)
    facts = found[-max(limit, 1) :]
    lines = [f"{fact.id} {describe(fact, say)}" for fact in facts] or [say("No facts.")]
    if more := len(found) - len(facts):
        lines.append(say("{more} older: use relay_search, or raise limit", more=more))
    skipped = project.facts.skipped()
    return ToolAnswer({"facts": facts, "more": more} | ({"skipped": skipped} if skipped else {}), [*lines, *skipped])


TOOLS = (
    Tool(
        "relay_context",
        Project.context,
        "reads",
        "about budget stream",
        "Read first: the briefing. about: a topic or path to put first.",
    ),
    Tool(
        "relay_open",
        Project.open,
        "runs",
        "full probes stream",
        "Start a shift: run probes and report. full adds the briefing. stream: name a parallel task.",
    ),
    Tool(
        "relay_capture",
        Project.capture,
        "runs",
        "notes stream idempotency_key",
        "Save as you go. done: checked; unverified: not checked; facts: confirmed, or {text, watch, evidence, "
        "assumption}; tried: a dead end and why; close, drop, take, keep (a marked note holds): a few of its words; "
        'files: "path: note".',
    ),
    Tool(
        "relay_end",
        Project.relay,
        "runs",
        "notes commit probes dry_run for_agent stream idempotency_key",
        "End the shift: save as relay_capture, and run probes. commit only if the user asks.",
    ),
    Tool("relay_facts", _newest_facts, "reads", "tag all limit", "List current facts."),
    Tool(
        "relay_fact_add",
        Facts.add,
        "sets",
        "text evidence watch assumption",
        "Record a fact. watch: paths it rests on.",
    ),
    Tool("relay_fact_correct", Facts.correct, "sets", "id text", "Replace a wrong fact."),
    Tool("relay_fact_retract", Facts.retract, "sets", "id why", "Withdraw a fact."),
    Tool("relay_fact_confirm", Facts.confirm, "adds", "id", "You checked: a fact still holds."),
    Tool("relay_search", Project.search, "reads", "query", "Search memory before asking the user."),
    Tool("relay_show", Project.show, "reads", "id", "Show any record."),
    Tool(
        "relay_ask",
        Decisions.ask,
        "adds",
        "details decide options recommend why due again title",
        "Leave the owner a question. recommend: an option's letter.",
    ),
    Tool("relay_inbox", Handoffs.inbox, "reads", "all", "Handoffs for you."),
    Tool(
        "relay_offer",
        Handoffs.offer,
        "adds",
        "to summary acceptance probes artifacts source_refs read_first outputs scope depends_on verifier step priority "
        "lease again refresh idempotency_key",
        'Hand a task to an agent, or "any". Needs acceptance or probe names. artifacts: input paths; '
        "step: words of its step; priority: urgent, high, normal or low; lease: as 90m; "
        "again: a lapsed handoff's id; refresh: an offer whose inputs changed.",
    ),
    Tool(
        "relay_accept",
        Handoffs.accept,
        "adds",
        "id summary allow_changed idempotency_key",
        "Claim a handoff; open its inputs first.",
    ),
    Tool("relay_reject", Handoffs.reject, "adds", "id summary", "Turn down an offer."),
    Tool("relay_heartbeat", Handoffs.heartbeat, "adds", "id", "Renew your lease."),
    Tool(
        "relay_complete",
        Handoffs.complete,
        "adds",
        "id summary artifacts source_refs idempotency_key",
        "Hand in the work, with evidence.",
    ),
    Tool("relay_fail", Handoffs.fail, "adds", "id summary!", "Give up: say what failed or is missing."),
    Tool(
        "relay_verify",
        Handoffs.verify,
        "runs",
        "id summary criteria accept_all_criteria idempotency_key",
        "Pass another's work; runs probes. criteria: numbers checked.",
    ),
    Tool("relay_revise", Handoffs.revise, "adds", "id summary!", "Send work back."),
    Tool("relay_cancel", Handoffs.cancel, "adds", "id summary", "Cancel a handoff."),
    Tool("relay_expire", Handoffs.expire, "adds", "id", "Close what ran out."),
)
