"""The tools. Each takes a `Project`, and its docstring is its description: every conversation pays for each word.

An argument that is null, or an optional text that is empty, is not passed to the tool.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from shiftkit.base.messages import Language
from shiftkit.fronts.project import Project
from shiftkit.notes.facts.api import FactChange
from shiftkit.notes.facts.doubt import describe
from shiftkit.shift.notes import NoteArguments
from shiftkit.workspace.feature import DEFAULT_BUDGET

Texts = Sequence[str]
Text = str | None


class Answer(NamedTuple):
    """`value` is the structured result, and `lines` the text for clients that read only that."""

    value: Any
    lines: Sequence[str]


class Tool(NamedTuple):
    """`effect` is the most that a call does: `reads`, `adds` records, or `runs` probes, which may do anything."""

    call: Callable[..., Answer]
    effect: Literal["reads", "adds", "runs"]
    idempotent: bool = False


def _told(result: Any) -> Answer:
    return Answer(result, result.lines)


def _changed(change: FactChange) -> Answer:
    return Answer(change, [f"{change.id} {change.text}", *change.remarks])


# A shift


def relay_context(project: Project, about: str = "", budget: int = DEFAULT_BUDGET, stream: Text = None) -> Answer:
    """Read first: the briefing. about: a topic or path to put first."""
    briefing = project.context(budget=budget, about=about, stream=stream)
    return Answer(briefing, briefing.text.split("\n"))


def relay_open(project: Project, full: bool = False, probes: bool = True, stream: Text = None) -> Answer:
    """Start a shift: run probes and report. full adds the briefing. stream: name a parallel task."""
    report = project.open(probes=probes, full=full, stream=stream)
    return Answer(report, [*report.lines, *(["", *report.briefing.split("\n")] if report.briefing else [])])


def relay_capture(
    project: Project, stream: Text = None, idempotency_key: Text = None, **notes: Unpack[NoteArguments]
) -> Answer:
    """Save as you go. done: checked; unverified: not checked; facts: confirmed, or {text, watch, evidence, assumption};
    tried: a dead end and why; close, drop, take, keep (a marked note holds): a few of its words;
    files: "path: note".
    """
    return _told(project.capture(stream=stream, idempotency_key=idempotency_key, **notes))


def relay_end(
    project: Project,
    commit: bool | None = None,
    probes: bool = True,
    dry_run: bool = False,
    for_agent: Text = None,
    stream: Text = None,
    idempotency_key: Text = None,
    **notes: Unpack[NoteArguments],
) -> Answer:
    """End the shift: save as relay_capture, and run probes. commit only if the user asks."""
    result = project.relay(
        probes=probes,
        commit=commit,
        dry_run=dry_run,
        for_agent=for_agent,
        stream=stream,
        idempotency_key=idempotency_key,
        **notes,
    )
    return _told(result)


# Memory


def relay_facts(project: Project, tag: Text = None, all: bool = False, limit: int = 50) -> Answer:
    """List current facts."""
    found, say = project.facts.list(all=all, tag=tag), Language(project.language)
    facts = found[-max(limit, 1) :]
    lines = [f"{fact.id} {describe(fact, say)}" for fact in facts] or [say("No facts.")]
    if more := len(found) - len(facts):
        lines.append(say("{more} older: use relay_search, or raise limit", more=more))
    skipped = project.facts.skipped()
    return Answer({"facts": facts, "more": more} | ({"skipped": skipped} if skipped else {}), [*lines, *skipped])


def relay_fact_add(
    project: Project, text: str, evidence: Texts = (), watch: Texts = (), assumption: bool = False
) -> Answer:
    """Record a fact. watch: paths it rests on."""
    return _changed(project.facts.add(text, evidence=evidence, watch=watch, assumption=assumption))


def relay_fact_correct(project: Project, id: str, text: str) -> Answer:
    """Replace a wrong fact."""
    return _changed(project.facts.correct(id, text))


def relay_fact_retract(project: Project, id: str, why: str) -> Answer:
    """Withdraw a fact."""
    return _changed(project.facts.retract(id, why))


def relay_fact_confirm(project: Project, id: str) -> Answer:
    """You checked: a fact still holds."""
    return _changed(project.facts.confirm(id))


def relay_search(project: Project, query: str) -> Answer:
    """Search memory before asking the user."""
    return _told(project.search(query))


def relay_show(project: Project, id: str) -> Answer:
    """Show any record."""
    return _told(project.show(id))


class _Question(TypedDict, total=False):
    details: str
    decide: str
    options: Texts
    recommend: str
    why: str
    due: str
    again: bool


def relay_ask(project: Project, title: str, **given: Unpack[_Question]) -> Answer:
    """Leave the owner a question. recommend: an option's letter."""
    return _told(project.decisions.ask(title, **given))


# Handoffs


def relay_inbox(project: Project, all: bool = False) -> Answer:
    """Handoffs for you."""
    return _told(project.handoffs.inbox(all=all))


class _Offer(TypedDict, total=False):
    to: str
    summary: str
    acceptance: Texts
    probes: Texts
    artifacts: Texts
    source_refs: Texts
    read_first: Texts
    outputs: Texts
    scope: Texts
    depends_on: Texts
    verifier: str
    step: str
    priority: Literal["urgent", "high", "normal", "low"] | None
    lease: str
    again: str
    refresh: str
    idempotency_key: str


def relay_offer(project: Project, **given: Unpack[_Offer]) -> Answer:
    """Hand a task to an agent, or "any". Needs acceptance or probe names. artifacts: input paths;
    step: words of its step; lease: as 90m; again: a lapsed handoff's id; refresh: an offer whose inputs changed.
    """
    return _told(project.handoffs.offer(**given))


def relay_accept(
    project: Project, id: str, summary: str = "", allow_changed: bool = False, idempotency_key: Text = None
) -> Answer:
    """Claim a handoff; open its inputs first."""
    return _told(project.handoffs.accept(id, summary, allow_changed=allow_changed, idempotency_key=idempotency_key))


def relay_reject(project: Project, id: str, summary: str = "") -> Answer:
    """Turn down an offer."""
    return _told(project.handoffs.reject(id, summary))


def relay_heartbeat(project: Project, id: str) -> Answer:
    """Renew your lease."""
    return _told(project.handoffs.heartbeat(id))


def relay_complete(
    project: Project,
    id: str,
    summary: str = "",
    artifacts: Texts = (),
    source_refs: Texts = (),
    idempotency_key: Text = None,
) -> Answer:
    """Hand in the work, with evidence."""
    step = project.handoffs.complete(
        id, summary, artifacts=artifacts, source_refs=source_refs, idempotency_key=idempotency_key
    )
    return _told(step)


def relay_fail(project: Project, id: str, summary: str) -> Answer:
    """Give up: say what failed or is missing."""
    return _told(project.handoffs.fail(id, summary))


def relay_verify(
    project: Project,
    id: str,
    summary: str = "",
    criteria: Sequence[int] = (),
    accept_all_criteria: bool = False,
    idempotency_key: Text = None,
) -> Answer:
    """Pass another's work; runs probes. criteria: numbers checked."""
    step = project.handoffs.verify(
        id, summary, criteria=criteria, accept_all_criteria=accept_all_criteria, idempotency_key=idempotency_key
    )
    return _told(step)


def relay_revise(project: Project, id: str, summary: str) -> Answer:
    """Send work back."""
    return _told(project.handoffs.revise(id, summary))


def relay_cancel(project: Project, id: str, summary: str = "") -> Answer:
    """Cancel a handoff."""
    return _told(project.handoffs.cancel(id, summary))


def relay_expire(project: Project, id: str) -> Answer:
    """Close what ran out."""
    return _told(project.handoffs.expire(id))


TOOLS = (
    Tool(relay_context, "reads", idempotent=True),
    Tool(relay_open, "runs"),
    Tool(relay_capture, "adds"),
    Tool(relay_end, "runs"),
    Tool(relay_facts, "reads", idempotent=True),
    Tool(relay_fact_add, "adds", idempotent=True),
    Tool(relay_fact_correct, "adds", idempotent=True),
    Tool(relay_fact_retract, "adds", idempotent=True),
    Tool(relay_fact_confirm, "adds"),
    Tool(relay_search, "reads", idempotent=True),
    Tool(relay_show, "reads", idempotent=True),
    Tool(relay_ask, "adds"),
    Tool(relay_inbox, "reads", idempotent=True),
    Tool(relay_offer, "adds"),
    Tool(relay_accept, "adds"),
    Tool(relay_reject, "adds"),
    Tool(relay_heartbeat, "adds"),
    Tool(relay_complete, "adds"),
    Tool(relay_fail, "adds"),
    Tool(relay_verify, "runs"),
    Tool(relay_revise, "adds"),
    Tool(relay_cancel, "adds"),
    Tool(relay_expire, "adds"),
)
