"""The briefing: what an agent needs in order to carry on, most needed first."""

from collections.abc import Sequence

from shiftkit.base.messages import Language
from shiftkit.base.terms import mentions, terms
from shiftkit.base.text import clip, one_line
from shiftkit.checks.survey import Survey
from shiftkit.facts.doubt import Fact, describe
from shiftkit.facts.typed import typed_lines
from shiftkit.items.hand_edits import is_past, slot_of
from shiftkit.items.steps import Step
from shiftkit.render.budget import Fit, fit
from shiftkit.render.report import Fitted, next_line, relayed_by
from shiftkit.shift.notes import UNVERIFIED
from shiftkit.status.outline import Item
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Notice, Urgency
from shiftkit.workspace.workspace import Workspace

_MOST_PROGRESS = 5
_MOST_RELATED = 20
_TAIL_LINES = 8


def briefing(
    ws: Workspace, found: Survey, budget: int, about: str | None = None, *, report: Fitted | None = None
) -> Fit:
    """Where the `report` stands above the briefing, what it shows whole is not said twice."""
    say, status, name = ws.say, ws.status, ws.paths.status
    pitfalls = [_with_notes(item) for item in status.items("pitfalls") if not is_past(ws, item)]
    facts = _fact_entries(ws, found.facts)
    related = _related(ws, about, [*((text, "") for text in pitfalls), *facts]) if about else []
    progress = [item.text for item in status.items("progress")]
    own = _own_progress(ws)
    parts = [
        BriefingSection(
            BriefingOrder.ABOUT,
            say(f"About {clip(about or '', 40)}", f"关于 {clip(about or '', 40)}"),
            related,
            "`shiftkit search`",
        ),
        BriefingSection(
            BriefingOrder.STEPS, say("Next", "下一步"), [_step(step, say) for step in found.steps.mine], name
        ),
        BriefingSection(
            BriefingOrder.PITFALLS, say("Pitfalls", "环境坑"), [text for text in pitfalls if text not in related], name
        ),
        BriefingSection(
            BriefingOrder.WAITING,
            say("Attention", "注意"),
            _attention(found, report.whole if report else (), progress),
            "`shiftkit open --json`",
        ),
        BriefingSection(
            BriefingOrder.FACTS,
            say("Facts", "事实"),
            [t for t, _ in facts if t not in related],
            "`shiftkit fact list`",
            found.older_facts,
        ),
        BriefingSection(BriefingOrder.FILES, say("Files", "文件"), [item.text for item in status.items("index")], name),
        BriefingSection(
            BriefingOrder.PROGRESS,
            say("Done lately", "最近完成"),
            own[:_MOST_PROGRESS],
            name,
            len(own[_MOST_PROGRESS:]),
        ),
        BriefingSection(
            BriefingOrder.PROGRESS,
            say("With others", "别人在做"),
            [f"{s.owner}: {s.text}" for s in found.steps.others],
            name,
        ),
        *(part for feature in ws.features() for part in feature.briefing(ws)),
    ]
    return fit(_head(ws, found, "\n".join(report.lines) if report else ""), parts, budget, say)


def _head(ws: Workspace, found: Survey, said: str) -> list[str]:
    """The lines above the parts, less what the report has `said`."""
    say, status, goal = ws.say, ws.status, ws.status.field("goal") or ""
    lines = [status.purpose] if status.purpose not in said else []
    lines += [say("Goal: ", "目标：") + goal] if goal not in said else []
    for relay in found.relays[::-1][:3]:
        if not said or one_line(relay.summary) not in said:
            summary = f": {relay.summary}" if relay.summary else ""
            lines.append(say("Last relay ", "上次交班：") + relayed_by(ws, relay) + summary)
    if found.drift.branch and not said:
        lines.append(
            say(f"That was on another branch, {found.drift.branch}.", f"那次交班在另一个分支 {found.drift.branch}。")
        )
    if not found.steps.mine and not said and not found.has_inbox:
        lines.append(next_line(ws, found.steps))
    return lines


def _with_notes(item: Item) -> str:
    return " — ".join((item.text, *item.children))


def _step(step: Step, say: Language) -> str:
    mark = say(f"[came back, closed on {step.closed_on}] ", f"[{step.closed_on} 已关闭过] ") if step.closed_on else ""
    return mark + " — ".join((step.text, *step.notes))


def _own_progress(ws: Workspace) -> list[str]:
    """Newest first. A list from before shiftkit may be a whole changelog, and is left to the file."""
    known = ws.book().lines
    summaries = {relay.get("summary") for relay in ws.last_relays() if isinstance(relay.get("summary"), str)}
    items = [item for item in ws.status.items("progress") if known.get(slot_of(item)) is False]
    return [item.text for item in items[::-1] if item.text not in summaries and not item.text.startswith(UNVERIFIED)]


def _attention(found: Survey, reported: Sequence[Notice], progress: list[str]) -> list[str]:
    # The inbox has a part of its own, and a doubtful fact is marked where it stands.
    fresh = (n for n in found.notices if n not in reported and n.urgency not in (Urgency.INBOX, Urgency.DOUBT))
    entries = [notice.text for notice in fresh] + [text for text in progress if text.startswith(UNVERIFIED)]
    for result in found.probes:
        if result.red and len(tail := result.tail.strip().splitlines()) > 1:
            entries.append(f"{result.name}: " + " ⏎ ".join(tail[-_TAIL_LINES:])[-380:])
    return entries


def _fact_entries(ws: Workspace, facts: list[Fact]) -> list[tuple[str, str]]:
    """Each fact's line, and what else it is tied to. Those in doubt come first, then the newest."""
    typed = typed_lines(ws)
    edited = {each.corrects.id for each in typed if each.corrects}
    ordered = sorted(facts, key=lambda fact: fact.state == "doubtful")[::-1]
    return [(each.words, "") for each in typed] + [
        (f"{describe(fact, ws.say)} ({fact.id})", " ".join((*fact.tags, *fact.evidence, *fact.watch)))
        for fact in ordered
        if fact.id not in edited
    ]


def _related(ws: Workspace, about: str, entries: list[tuple[str, str]]) -> list[str]:
    """The entries that name this path, or share words with this text; rarer words count for more."""
    from shiftkit.store.fingerprints import project_path

    path = project_path(ws.root, about, base=ws.caller.folder) if about.isprintable() else about
    wanted = set(terms(about.rpartition(".")[0] if "." in about and " " not in about else about))
    shared = [wanted & set(terms(f"{text} {ties}")) for text, ties in entries]
    rarity = {term: 1 / max(sum(term in each for each in shared), 1) for term in wanted}
    scores = [
        sum(rarity[term] for term in common) + 10 * mentions(f"{text} {ties.replace('#', ' ')}", path)
        for (text, ties), common in zip(entries, shared, strict=True)
    ]
    ranked = sorted(range(len(entries)), key=lambda position: -scores[position])
    return [entries[position][0] for position in ranked[:_MOST_RELATED] if scores[position]]
