"""The morning report: at most 15 lines, made from the records."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.text import clip, plural, some_of
from shiftkit.night.journal import NightJournal, patch_name
from shiftkit.night.limits import IDLE_ROUNDS
from shiftkit.night.story import Round, Story
from shiftkit.owner.decisions.questions import answers
from shiftkit.render.report import MAX_COLUMNS
from shiftkit.store.records import text_of, texts_of
from shiftkit.workspace.workspace import Workspace

MAX_LINES = 15
_MOST_QUESTIONS = 3
_OUTCOMES = {
    "kept": ("kept", "保留"),
    "rolled_back": ("rolled back", "回滚"),
    "no_progress": ("without progress", "无进展"),
    "timeout": ("timed out", "超时"),
    "denied": ("denied permission", "权限被拒"),
    "failed": ("failed", "出错"),
    "stopped": ("stopped", "中止"),
    "usage_limit": ("at a usage limit", "额度用尽"),
    "login_failed": ("not logged in", "登录失败"),
    "no_credit": ("out of credit", "余额不足"),
}
_REASONS = {
    "deadline": ("the time was up", "时间到了"),
    "rounds": ("it reached the limit of rounds", "达到轮数上限"),
    "max_cost": ("it reached the cost cap", "达到费用上限"),
    "cost_unknown": (
        "a round did not report its cost, so the cap could not be held",
        "有一轮没有报告费用，无法守住上限",
    ),
    "no_progress": (f"{IDLE_ROUNDS} rounds in a row made no progress", f"连续 {IDLE_ROUNDS} 轮没有进展"),
    "usage_limit": ("a usage limit, with no reset before the deadline", "额度用尽，截止前不会恢复"),
    "login_failed": ("the agent's login failed", "智能体登录失败"),
    "no_credit": ("the agent's account has no credit", "智能体的账户余额不足"),
    "stopped": ("it was stopped", "被叫停"),
    "ended": ("`night end` was run", "运行了 `night end`"),
    "killed": ("the supervisor was killed", "监督进程被杀掉"),
    "error": ("an error", "出错"),
}


class NightReport(NamedTuple):
    """`state` is `running`, `ended`, `adopted` or `discarded`; `reason` says why it ended, and `doing` what it is at.

    `checked` says that probes judged all the work. `cost` is in US dollars, as far as the agent reported it.
    """

    id: str
    state: str
    reason: str | None
    branch: str | None
    base: str | None
    until: str
    doing: str | None
    rounds: tuple[Round, ...]
    probes_before: dict[str, str]
    probes_after: dict[str, str]
    checked: bool
    seconds: int
    cost: float | None
    unverified: tuple[str, ...]
    questions: tuple[str, ...]
    warnings: tuple[str, ...]
    lines: tuple[str, ...]


def _outcome_words(outcome: str, say: Language) -> str:
    return say(*_OUTCOMES.get(outcome, (outcome, outcome)))


def headline(story: Story, say: Language) -> str:
    """`Night: 2 kept, 1 rolled back`."""
    return say("Night: ", "夜班：") + _tally(story.rounds, say)


def _tally(rounds: Sequence[Round], say: Language) -> str:
    counts = Counter(each.outcome for each in rounds)
    ordered = ["kept", *(outcome for outcome in counts if outcome != "kept")]
    parts = (say(f"{counts[each]} ", f"{counts[each]} 轮") + _outcome_words(each, say) for each in ordered)
    return say(", ", "，").join(parts)


def night_report(ws: Workspace, story: Story, journal: NightJournal | None) -> NightReport:
    """`journal` is None for a night that only the trail knows of."""
    running = journal is not None and journal.is_running(ws)
    state = "running" if running else "ended"
    if story.settled:
        state = "adopted" if story.adopted or story.settled[-1]["kind"] == "night.adopt" else "discarded"
    unended = "killed" if story.branch else "deadline"
    seconds = (story.end or {}).get("seconds", 0 if story.end else sum(each.seconds for each in story.rounds))
    if running:
        seconds = int((ws.now - (times.parse_stamp(story.start["at"]) or ws.now)).total_seconds())
    report = NightReport(
        id=story.id,
        state=state,
        reason=None if running else text_of(story.end, "reason") if story.end else unended,
        branch=story.branch,
        base=text_of(story.start, "base") or None,
        until=times.stamp(story.limits.until),
        doing=(text_of(journal.load("doing"), "text") or None) if journal and running else None,
        rounds=story.rounds,
        probes_before=story.probes_before,
        probes_after={} if story.unjudged else story.probes_now,
        checked=bool(story.probes_before) and not story.unjudged,
        seconds=seconds if isinstance(seconds, int) else 0,
        cost=story.cost,
        unverified=_still_unverified(story),
        questions=_still_open(ws, story),
        warnings=texts_of(journal.load("warnings"), "lines") if journal else (),
        lines=(),
    )
    head = [_opening(report, story, ws.say), _effort(report, ws.say), _probes(story, ws.say)]
    tail = [*_attention(report, story, ws.say), *_next(report, story, journal, ws.say)]
    middle = _rounds(story.rounds, MAX_LINES - len(head) - len(tail), ws.say)
    return report._replace(lines=tuple(clip(line, MAX_COLUMNS) for line in (*head, *middle, *tail)))


def _still_unverified(story: Story) -> tuple[str, ...]:
    """What a round left unverified, unless a later one that was kept has done it."""
    claims: list[str] = []
    for each in story.rounds:
        done = each.done if each.outcome == "kept" else ()
        claims = [*(text for text in claims if text not in done), *each.unverified]
    return tuple(dict.fromkeys(claims))


def _still_open(ws: Workspace, story: Story) -> tuple[str, ...]:
    answered = {text_of(record, "title") for record in answers(ws).values() if record["at"] >= story.start["at"]}
    return tuple(dict.fromkeys(title for each in story.rounds for title in each.questions if title not in answered))


def _opening(report: NightReport, story: Story, say: Language) -> str:
    if report.reason is None:
        until = times.local_stamp(story.limits.until)
        doing = f": {report.doing}" if report.doing else ""
        return say(f"Night {report.id} is running until {until}", f"夜班 {report.id} 进行中，到 {until}") + doing
    why = say(*_REASONS.get(report.reason, (report.reason, report.reason)))
    detail = text_of(story.end or {}, "detail")
    return say(f"Night {report.id} ended: ", f"夜班 {report.id} 已结束：") + why + (f" ({detail})" if detail else "")


def _effort(report: NightReport, say: Language) -> str:
    hours, minutes = divmod(report.seconds // 60, 60)
    length = (
        say(f"{hours}h {minutes}m", f"{hours} 小时 {minutes} 分钟")
        if hours
        else say(f"{minutes} min", f"{minutes} 分钟")
    )
    length = length if report.seconds >= 60 else say("under a minute", "不到一分钟")
    cost = say("cost not reported", "未报告费用")
    if report.cost is not None:
        partial = any(each.cost is None for each in report.rounds)
        cost = say("cost ", "费用 ") + (say("at least ", "至少 ") if partial else "") + f"${report.cost:.2f}"
    count = len(report.rounds)
    return say(f"{plural(count, 'round')} in {length}, {cost}: ", f"共 {count} 轮，用时{length}，{cost}：") + _tally(
        report.rounds, say
    )


def _probes(story: Story, say: Language) -> str:
    def score(states: Mapping[str, str]) -> str:
        others = [f"{name}: {state}" for name, state in states.items() if state != "pass"]
        return f"{len(states) - len(others)}/{len(states)}" + (f" ({some_of(others, 2)})" if others else "")

    if not story.probes_before:
        return say("No probes, so all of this work is unchecked.", "没有探针，所有工作都未经检查。")
    before, after = score(story.probes_before), score(story.probes_now)
    if story.unjudged:
        return say(f"Probes: {before} before, not run on the last changes", f"探针：之前 {before}，最后的改动没有跑过")
    return say(f"Probes: {before} before, {after} after", f"探针：之前 {before}，之后 {after}")


def round_line(result: Round, say: Language) -> str:
    proposal = result.outcome == "kept" and result.item.kind == "exploration"
    verdict = say("kept as a proposal", "作为提案保留") if proposal else _outcome_words(result.outcome, say)
    note = result.why or some_of(result.files)
    return f"{result.number}. {verdict}: {clip(result.item.title, 70)}" + (f" ({note})" if note else "")


def _rounds(rounds: Sequence[Round], room: int, say: Language) -> list[str]:
    """When not all fit, the kept and the rolled back take turns, since the owner must hear of both."""
    told = [each for each in rounds if each.outcome != "no_progress"]
    if len(told) <= room:
        return [round_line(each, say) for each in told]
    groups = [[each for each in told if (each.outcome == "kept") == kept] for kept in (True, False)]
    ranked = sorted((sorted(group, key=lambda each: not each.changed) for group in groups), key=len)
    places = {each.number: place for group in ranked for place, each in enumerate(group)}
    shown = sorted(sorted(told, key=lambda each: places[each.number])[: room - 1], key=lambda each: each.number)
    left = len(told) - len(shown)
    more = say(f"+{left} more: `shiftkit night report --json`", f"另有 {left} 轮：`shiftkit night report --json`")
    return [*(round_line(each, say) for each in shown), more]


def _attention(report: NightReport, story: Story, say: Language) -> Iterator[str]:
    if story.unjudged:
        yield say("Left as they are, unchecked: ", "原样保留，未经检查：") + some_of(story.unjudged, 4)
    if tests := list(dict.fromkeys(path for each in story.kept for path in each.tests)):
        yield say("Tests or probe scripts changed: ", "测试或探针脚本有改动：") + some_of(tests, 4)
    if report.unverified:
        yield say("Unverified: ", "未验证：") + some_of([clip(text, 60) for text in report.unverified], 2)
    if denied := [clip(call, 40) for each in story.rounds for call in each.denied]:
        yield say("Denied (see `[night] allow`): ", "权限被拒（见 `[night] allow`）：") + some_of(
            [*dict.fromkeys(denied)]
        )
    for place, title in enumerate(report.questions[:_MOST_QUESTIONS], 1):
        left = len(report.questions) - place if place == _MOST_QUESTIONS else 0
        more = say(f" (+{left} more: `shiftkit decide`)", f"（另有 {left} 项：`shiftkit decide`）") if left else ""
        yield say("To decide: ", "待拍板：") + clip(title, 110) + more
    if report.warnings:
        yield say("Warning: ", "警告：") + "; ".join(reversed(report.warnings))


def _next(report: NightReport, story: Story, journal: NightJournal | None, say: Language) -> Iterator[str]:
    if journal and (lost := [each for each in story.rounds if each.outcome != "kept" and each.changed]):
        yield (
            say("What was rolled back: ", "回滚掉的补丁：")
            + journal.shown(patch_name(lost[0].number))
            + (f" +{len(lost) - 1}" if lost[1:] else "")
        )
    which = journal.argument if journal else ""
    if report.state == "running":
        yield say("To end it now: `shiftkit night stop`", "立即结束：`shiftkit night stop`")
    elif report.state == "discarded":
        yield say("It was discarded.", "已丢弃。")
    elif report.state == "adopted":
        yield say("Adopted rounds: ", "已采纳的轮次：") + (", ".join(map(str, sorted(story.adopted))) or "-")
    elif report.branch:
        adopt, discard = f"shiftkit night adopt{which}", f"shiftkit night discard{which}"
        yield say(
            f"The work is on {report.branch}: `{adopt} [ROUND]...` or `{discard}`",
            f"成果在 {report.branch}：`{adopt} [轮次]...` 或 `{discard}`",
        )
    elif any(each.changed for each in story.kept):
        discard = f"shiftkit night discard{which}"
        yield say(
            f"The kept rounds are in this checkout; `{discard}` undoes them.",
            f"保留的成果就在当前工作区；`{discard}` 可撤销。",
        )
