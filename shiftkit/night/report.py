"""The morning report: at most 15 lines, made from the records."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, cast

from shiftkit.base import times
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import MAX_COLUMNS, clip, one_line, some_of
from shiftkit.evidence.probes.results import ProbeState
from shiftkit.night import shared
from shiftkit.night.folder import NightFolder, folder_of, patch_name
from shiftkit.night.history import (
    LESSON_KINDS,
    LISTED_ELSEWHERE,
    OUTCOMES,
    Lesson,
    NightHistory,
    NightRound,
    Reason,
    idle_streak,
    whole,
)
from shiftkit.night.protection import is_check_settings
from shiftkit.team.decisions import card
from shiftkit.team.decisions.questions import answers, waiting
from shiftkit.workspace.state import State

NightStage = Literal["running", "ended", "adopted", "discarded"]
MAX_LINES = 15
_MOST_QUESTIONS = 3
_LEAST_ROUNDS = 3
_MOST_FOR_ATTENTION = 8
_REASONS: dict[str, str] = {
    "deadline": msg("the time was up"),
    "rounds": msg("it reached the limit of rounds"),
    "max_cost": msg("it reached the cost cap"),
    "cost_unknown": msg("a round did not report its cost, so the cap could not be held"),
    "usage_limit": msg("a usage limit, with no reset before the deadline"),
    "login_failed": msg("the agent's login failed"),
    "no_credit": msg("the agent's account has no credit"),
    "unavailable": msg("the agent's service was overloaded or out of reach until the deadline"),
    "stopped": msg("it was stopped"),
    "ended": msg("`night end` was run"),
    "killed": msg("the supervisor was killed"),
    "error": msg("an error"),
}


class NightReport(NamedTuple):
    """`reason` says why the night ended, and `doing` what it is at while it runs.

    `checked` says that probes judged all the work. `cost` is in US dollars, as far as the agent reported it.
    `lessons` are those that wait for an answer.
    """

    id: str
    state: NightStage
    reason: Reason | None
    branch: str | None
    base: str | None
    until: str
    doing: str | None
    rounds: tuple[NightRound, ...]
    probes_before: dict[str, ProbeState]
    probes_after: dict[str, ProbeState]
    checked: bool
    seconds: int
    cost: float | None
    unverified: tuple[str, ...]
    questions: tuple[str, ...]
    warnings: tuple[str, ...]
    lines: tuple[str, ...]
    lessons: tuple[Lesson, ...] = ()


def headline(history: NightHistory, say: Language) -> str:
    """`Night: 2 kept, 1 rolled back`."""
    return say("Night: {tally}", tally=_tally(history.rounds, say))


def _tally(rounds: Sequence[NightRound], say: Language) -> str:
    counts = Counter({"kept": 0})
    counts.update(each.outcome for each in rounds)
    kept, *others = (say("{count} {outcome}", count=n, outcome=OUTCOMES.get(each, each)) for each, n in counts.items())
    if left_open := sum(map(_is_left_open, rounds)):
        kept = say("{kept} ({count} unfinished)", kept=kept, count=left_open)
    return say(", ").join((kept, *others))


def night_report(state: State, history: NightHistory) -> NightReport:
    folder, say = folder_of(state, history.id), state.say
    running = folder is not None and folder.is_running(state)
    stage: NightStage = "running" if running else "ended"
    if history.settled:
        stage = "adopted" if history.adopted or history.settled[-1]["kind"] == "night.adopt" else "discarded"
    reason: Reason | None
    if running:
        reason, seconds = None, history.seconds_until(state.now)
    elif history.end:
        reason, seconds = cast(Reason, text_of(history.end, "reason")), whole(history.end, "seconds")
    else:
        reason, seconds = "killed" if history.branch else "deadline", sum(each.seconds for each in history.rounds)
    answered = answers(state)
    report = NightReport(
        id=history.id,
        state=stage,
        reason=reason,
        branch=history.branch,
        base=text_of(history.start, "base") or None,
        until=times.stamp(history.limits.until),
        doing=(text_of(folder.load("doing"), "text") or None) if folder and running else None,
        rounds=history.rounds,
        probes_before=history.probes_before,
        probes_after={} if history.unjudged else history.probes_now,
        checked=bool(history.probes_before) and not history.unjudged,
        seconds=seconds,
        cost=history.cost,
        unverified=_still_unverified(history),
        questions=_still_open(answered, history),
        warnings=texts_of(folder.load("warnings"), "lines") if folder else (),
        lines=(),
        lessons=tuple(lesson for each in history.rounds for lesson in each.lessons if lesson.question not in answered),
    )
    head = [_opening(report, history, say), _effort(report, say), _probes(history, say)]
    lessons = list(_lessons(state, report.lessons))
    attention = _fitted([*map(clip, _attention(report, history, say))], _MOST_FOR_ATTENTION - len(lessons), say)
    tail = [*attention, *lessons, *_next(report, history, folder, say)]
    in_git, room = shared.changes(state, folder) if folder else [], MAX_LINES - len(head) - len(tail)
    undo = _fitted(in_git, max(1, room - min(len(history.rounds), _LEAST_ROUNDS)), say)
    lines = (*map(clip, (*head, *_rounds(history.rounds, room - len(undo), say))), *undo, *tail)
    return report._replace(lines=tuple(map(one_line, lines)), warnings=(*in_git, *report.warnings))


def _fitted(lines: list[str], room: int, say: Language) -> list[str]:
    return lines if len(lines) <= room else [*lines[: room - 1], _more(len(lines) - room + 1, say)]


def _more(left: int, say: Language) -> str:
    return say("+{left} more: `{command}`", left=left, command="shiftkit night report --json")


def _lessons(state: State, lessons: Sequence[Lesson]) -> Iterator[str]:
    """Under the numbers that `decide` takes now."""
    say, by_question = state.say, {each.question: each for each in lessons}
    asked = sorted(waiting(state) if lessons else (), key=lambda question: question.id not in by_question)
    listed = [by_question[question.id] for question in asked if question.id in by_question]
    shown = card.for_card(state, asked, min(len(listed), _MOST_QUESTIONS)) if listed else []
    for number, lesson in zip(shown, listed, strict=False):
        kind = LESSON_KINDS.get(lesson.kind, lesson.kind)
        yield clip(say("Lesson {number}, {kind}: {text}", number=number, kind=kind, text=lesson.text), 2 * MAX_COLUMNS)
    if shown:
        command = " ".join(("shiftkit decide", *(f"{number}A" for number in shown)))
        line = say("To adopt: `{command}` (B rejects)", command=command)
        yield f"{line} {_more(len(listed) - len(shown), say)}" if len(listed) > len(shown) else line


def _still_unverified(history: NightHistory) -> tuple[str, ...]:
    """What a round left unverified, unless a later one that was kept has done it."""
    claims: list[str] = []
    for each in history.rounds:
        done = each.done if each.outcome == "kept" else ()
        claims = [*(text for text in claims if text not in done), *each.unverified]
    return tuple(dict.fromkeys(claims))


def _still_open(given: Mapping[str, Record], history: NightHistory) -> tuple[str, ...]:
    answered = {text_of(record, "title") for record in given.values() if record["at"] >= history.start["at"]}
    return tuple(dict.fromkeys(title for each in history.rounds for title in each.questions if title not in answered))


def _opening(report: NightReport, history: NightHistory, say: Language) -> str:
    if report.reason is None:
        until = times.local_stamp(history.limits.until)
        return say.render(labelled(say("Night {id} is running until {until}", id=report.id, until=until), report.doing))
    why = _REASONS.get(report.reason, report.reason)
    if report.reason == "no_progress":
        why = say("{count} rounds in a row made no progress", count=len(idle_streak(history.served)))
    detail = text_of(history.end or {}, "detail")
    return say("Night {id} ended: {why}", id=report.id, why=noted(why, detail))


def _effort(report: NightReport, say: Language) -> str:
    hours, minutes = divmod(report.seconds // 60, 60)
    if hours:
        length = say("{hours}h {minutes}m", hours=hours, minutes=minutes)
    else:
        length = say("{minutes} min", minutes=minutes) if report.seconds >= 60 else say("under a minute")
    cost = say("cost not reported")
    if report.cost is not None:
        partial = any(each.cost is None for each in report.rounds)
        amount = f"${report.cost:.2f}"
        cost = say("cost at least {amount}", amount=amount) if partial else say("cost {amount}", amount=amount)
    return say.plural(
        "{count} round in {length}, {cost}: {tally}",
        "{count} rounds in {length}, {cost}: {tally}",
        len(report.rounds),
        length=length,
        cost=cost,
        tally=_tally(report.rounds, say),
    )


def _probes(history: NightHistory, say: Language) -> str:
    def score(states: Mapping[str, str]) -> str:
        others = [
            labelled(name, msg("not run") if state == "not_run" else word(state))
            for name, state in states.items()
            if state != "pass"
        ]
        return noted(f"{len(states) - len(others)}/{len(states)}", some_of(others, 2))

    if not history.probes_before:
        return say("No probes, so all of this work is unchecked.")
    before, after = score(history.probes_before), score(history.probes_now)
    if history.unjudged:
        return say("Probes: {before} before, not run on the last changes", before=before)
    return say("Probes: {before} before, {after} after", before=before, after=after)


def verdict(result: NightRound) -> str:
    """What happened to the item. Beside a step's own words, a plain "kept" would read as "done"."""
    if result.outcome != "kept":
        return OUTCOMES.get(result.outcome, result.outcome)
    if result.item.kind == "exploration":
        return msg("kept as a proposal")
    if result.closed_its_step:
        return OUTCOMES["kept"] if result.changed else msg("found already done")
    if not _is_left_open(result):
        return OUTCOMES["kept"]
    if result.questions:
        return msg("not finished, code kept, waits for you") if result.changed else msg("not done, waits for you")
    return msg("code kept, still open") if result.changed else msg("not done, notes kept")


def _is_left_open(result: NightRound) -> bool:
    """Whether a round was kept, and its item is not finished all the same."""
    item = result.item
    if result.outcome != "kept" or item.kind == "exploration" or result.closed_its_step or not item.is_unfinished_work:
        return False
    is_ours_to_close = item.kind in ("step", "goal") and not item.key.startswith(LISTED_ELSEWHERE)
    return bool(result.questions or result.failed or is_ours_to_close)


def round_line(result: NightRound, say: Language) -> str:
    what = noted(clip(result.item.title, 70), result.why or some_of(result.files))
    return f"{result.number}. {say.render(labelled(verdict(result), what))}"


def _rounds(rounds: Sequence[NightRound], room: int, say: Language) -> list[str]:
    """When not all fit, the kept and the rolled back take turns, since the owner must hear of both."""
    told = [each for each in rounds if each.outcome != "no_progress"]
    if len(told) <= room:
        return [round_line(each, say) for each in told]
    code_first = sorted(told, key=lambda each: not each.changed)
    groups = ([each for each in code_first if (each.outcome == "kept") == kept] for kept in (True, False))
    places = {each.number: place for group in groups for place, each in enumerate(group)}
    in_turn = sorted(told, key=lambda each: places[each.number])
    shown = sorted(in_turn[: room - 1], key=lambda each: each.number)
    return [*(round_line(each, say) for each in shown), _more(len(told) - len(shown), say)]


def _attention(report: NightReport, history: NightHistory, say: Language) -> Iterator[str]:
    if history.unjudged:
        yield say("Left as they are, unchecked: {files}", files=some_of(history.unjudged, 4))
    changed = dict.fromkeys(path for each in history.kept for path in each.tests)
    if tests := [path for path in changed if not is_check_settings(path)]:
        yield say("Tests or probe scripts changed: {files}", files=some_of(tests, 4))
    if settings := list(filter(is_check_settings, changed)):
        yield say("Settings of a test runner or linter changed: {files}", files=some_of(settings, 4))
    if report.unverified:
        yield say("Unverified: {claims}", claims=some_of([clip(text, 60) for text in report.unverified], 2))
    if denied := [clip(call, 40) for each in history.rounds for call in each.denied]:
        yield say("Denied (see `[night] allow`): {calls}", calls=some_of([*dict.fromkeys(denied)]))
    for place, title in enumerate(report.questions[:_MOST_QUESTIONS], 1):
        left = len(report.questions) - place if place == _MOST_QUESTIONS else 0
        question = clip(title, 100)
        if left:
            yield say("To decide: {question} (+{left} more: `shiftkit decide`)", question=question, left=left)
        else:
            yield say("To decide: {question}", question=question)
    if report.warnings:
        yield say("Warning: {text}", text=say("; ").join(reversed(report.warnings)))


def _next(report: NightReport, history: NightHistory, folder: NightFolder | None, say: Language) -> Iterator[str]:
    if folder and (lost := [each for each in history.rounds if each.outcome != "kept" and each.changed]):
        patches = folder.shown(patch_name(lost[0].number)) + (f" +{len(lost) - 1}" if lost[1:] else "")
        yield say("What was rolled back: {patches}", patches=patches)
    adopt, discard = (f"shiftkit night {verb}{folder.argument if folder else ''}" for verb in ("adopt", "discard"))
    if report.state == "running":
        yield say("To end it now: `shiftkit night stop`")
    elif report.state == "discarded":
        yield say("It was discarded.")
    elif report.state == "adopted":
        yield say("Adopted rounds: {numbers}", numbers=say(", ").join(map(str, sorted(history.adopted))) or "-")
    elif report.branch:
        yield say(
            "The work is on {branch}: `{adopt} [ROUND]...` or `{discard}`",
            branch=report.branch,
            adopt=adopt,
            discard=discard,
        )
    elif any(each.changed for each in history.kept):
        yield say("The kept rounds are in this checkout; `{discard}` undoes them.", discard=discard)
