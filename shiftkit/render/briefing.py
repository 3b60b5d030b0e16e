"""The briefing: what an agent needs in order to carry on, most needed first."""

from collections.abc import Sequence

from shiftkit.base.findings import Urgency
from shiftkit.base.messages import Language
from shiftkit.base.terms import mentions, terms
from shiftkit.base.text import clip, one_line
from shiftkit.checks.survey import Survey
from shiftkit.facts.doubt import Fact, describe
from shiftkit.facts.typed import typed_lines
from shiftkit.items.hand_edits import is_past
from shiftkit.items.identity import identify
from shiftkit.items.steps import Step
from shiftkit.render.budget import Fit, fit
from shiftkit.render.report import Fitted, has_inbox, next_line, relayed_by
from shiftkit.status.outline import UNVERIFIED, Item
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Notice
from shiftkit.workspace.state import State

_MOST_PROGRESS = 5
_MOST_RELATED = 20
_TAIL_LINES = 8


def briefing(
    found: Survey, notices: Sequence[Notice], budget: int, about: str | None = None, *, report: Fitted | None = None
) -> Fit:
    """Where the `report` stands above the briefing, what it shows whole is not said twice."""
    state = found.state
    say, status, name = state.say, state.status, state.paths.status
    pitfalls = [_with_notes(item) for item in status.items("pitfalls") if not is_past(state, item)]
    facts = _fact_entries(state, found.facts)
    related = _related(state, about, [*((text, "") for text in pitfalls), *facts]) if about else []
    progress = [item.text for item in status.items("progress")]
    own = _own_progress(state)
    unreported = [notice for notice in notices if not report or notice not in report.whole]
    other_facts, taken = [text for text, _ in facts if text not in related], found.steps.others
    section, order = BriefingSection, BriefingOrder
    parts = [
        section(order.ABOUT, say("About {topic}", topic=clip(about or "", 40)), related, "`shiftkit search`"),
        section(order.STEPS, say("Next"), [_step(step, say) for step in found.steps.mine], name),
        section(order.PITFALLS, say("Pitfalls"), [text for text in pitfalls if text not in related], name),
        section(order.WAITING, say("Attention"), _attention(found, unreported, progress), "`shiftkit open --json`"),
        section(order.FACTS, say("Facts"), other_facts, "`shiftkit fact list`", found.older_facts),
        section(order.FILES, say("Files"), [item.text for item in status.items("index")], name),
        section(order.PROGRESS, say("Done lately"), own[:_MOST_PROGRESS], name, len(own[_MOST_PROGRESS:])),
        section(order.PROGRESS, say("With others"), [f"{step.owner}: {step.text}" for step in taken], name),
        *(part for feature in state.features() for part in feature.briefing(state)),
    ]
    return fit(_head(found, has_inbox(notices), "\n".join(report.lines) if report else ""), parts, budget, say)


def _head(found: Survey, inbox_waits: bool, said: str) -> list[str]:
    """The lines above the parts, less what the report has `said`."""
    state = found.state
    say, status, goal = state.say, state.status, state.status.field("goal") or ""
    lines = [status.purpose] if status.purpose not in said else []
    lines += [say("Goal: {goal}", goal=goal)] if goal not in said else []
    for relay in found.relays[::-1][:3]:
        if not said or one_line(relay.summary) not in said:
            summary = f": {relay.summary}" if relay.summary else ""
            lines.append(say("Last relay {when_and_who}", when_and_who=relayed_by(state, relay)) + summary)
    if found.drift.branch and not said:
        lines.append(say("That was on another branch, {branch}.", branch=found.drift.branch))
    if not found.steps.mine and not said and not inbox_waits:
        lines.append(next_line(state, found.steps))
    return lines


def _with_notes(item: Item) -> str:
    return " — ".join((item.text, *item.children))


def _step(step: Step, say: Language) -> str:
    text = " — ".join((step.text, *step.notes))
    return say("[came back, closed on {day}] {step}", day=step.closed_on, step=text) if step.closed_on else text


def _own_progress(state: State) -> list[str]:
    """Newest first. A list from before shiftkit may be a whole changelog, and is left to the file."""
    summaries = {relay.get("summary") for relay in state.last_relays() if isinstance(relay.get("summary"), str)}
    items = [item for item, name in identify(state, "progress").names.items() if state.ledger.is_ours(name.label)]
    return [item.text for item in items[::-1] if item.text not in summaries and not item.text.startswith(UNVERIFIED)]


def _attention(found: Survey, unreported: Sequence[Notice], progress: list[str]) -> list[str]:
    # The inbox has a part of its own, and a doubtful fact is marked where it stands.
    fresh = (n for n in unreported if n.urgency not in (Urgency.INBOX, Urgency.DOUBT))
    entries = [notice.text for notice in fresh] + [text for text in progress if text.startswith(UNVERIFIED)]
    for result in found.probes:
        if result.red and len(tail := result.tail.strip().splitlines()) > 1:
            entries.append(f"{result.name}: " + " ⏎ ".join(tail[-_TAIL_LINES:])[-380:])
    return entries


def _fact_entries(state: State, facts: list[Fact]) -> list[tuple[str, str]]:
    """Each fact's line, and what else it is tied to. Those in doubt come first, then the newest."""
    typed = typed_lines(state)
    edited = {each.corrects.id for each in typed if each.corrects}
    ordered = sorted(facts, key=lambda fact: fact.state == "doubtful")[::-1]
    return [(each.words, "") for each in typed] + [
        (f"{describe(fact, state.say)} ({fact.id})", " ".join((*fact.tags, *fact.evidence, *fact.watch)))
        for fact in ordered
        if fact.id not in edited
    ]


def _related(state: State, about: str, entries: list[tuple[str, str]]) -> list[str]:
    """The entries that name this path, or share words with this text; rarer words count for more."""
    from shiftkit.git.fingerprints import project_path

    path = project_path(state.root, about, base=state.caller.folder) if about.isprintable() else about
    wanted = set(terms(about.rpartition(".")[0] if "." in about and " " not in about else about))
    shared = [wanted & set(terms(f"{text} {ties}")) for text, ties in entries]
    rarity = {term: 1 / max(sum(term in each for each in shared), 1) for term in wanted}
    scores = [
        sum(rarity[term] for term in common) + 10 * mentions(f"{text} {ties.replace('#', ' ')}", path)
        for (text, ties), common in zip(entries, shared, strict=True)
    ]
    ranked = sorted(range(len(entries)), key=lambda position: -scores[position])
    return [entries[position][0] for position in ranked[:_MOST_RELATED] if scores[position]]
