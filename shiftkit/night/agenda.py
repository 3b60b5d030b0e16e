"""What a night works on: unfinished work first, then a retrospective, then the other kinds in turn."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import combinations, count

from shiftkit.base.messages import msg
from shiftkit.base.phrases import labelled, noted
from shiftkit.base.records import digest
from shiftkit.base.terms import likeness, terms
from shiftkit.base.text import clip, normalized, shell_word, some_of
from shiftkit.evidence.probes.results import RED_STATES
from shiftkit.night.folder import known_nights
from shiftkit.night.history import LISTED_ELSEWHERE, AgendaItem, NightRound, failures, idle_streak
from shiftkit.night.limits import IDLE_ROUNDS
from shiftkit.night.parking import FAILURES_TO_PARK, not_for_the_night
from shiftkit.night.retrospective import retrospective
from shiftkit.notes.facts.doubt import Fact, describe
from shiftkit.notes.identity import identify
from shiftkit.notes.steps import answer_label, open_steps
from shiftkit.shift.checks.catalogue import findings
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.checks.wording import problems
from shiftkit.status.outline import ROLES
from shiftkit.team.handoffs.inbox import waiting_for
from shiftkit.workspace.folds.facts import RECENT_FACTS
from shiftkit.workspace.state import State

KINDS: dict[str, str] = {
    "inbox": msg("inbox"),
    "probe": msg("probe"),
    "step": msg("step"),
    "goal": msg("goal"),
    "collision": msg("collision"),
    "audit": msg("audit"),
    "exploration": msg("exploration"),
    "retrospective": msg("retrospective"),
}
_NOT_AT_NIGHT = r"\( ?(?:not at night|夜班不做|夜间不做|不在夜班) ?\)"
_FILE_NAME = r"[\w./-]*[\w-]{2}\.[A-Za-z][A-Za-z0-9]{0,4}\b"
_IN_TURN = ("collision", "audit", "exploration")
# An item that keeps making progress gives way after this many rounds, so that it cannot take the whole night.
_TURNS = 3
_MOST_DETAILS = 8
# A long list of steps must not keep every night from looking back.
_ROUNDS_TO_LOOK_BACK = 8
# How alike two notes must be, by the number of terms that they share.
_ALIKE = (math.inf, math.inf, 0.4, 0.25)
_UNCHECKED = r"(?:un(?:verified|confirmed|tested)|not (?:yet )?verified|to verify|[未待][验驗][证證]|[未待]核[实實])"
# As a label or an aside. "Reject unverified accounts" has no mark.
_MARKED = rf"(?i)(?:^|[(\[（【,，;；:：—–]|\s-\s|\.\s)\W*{_UNCHECKED}[\s*_?？]*(?:$|[)\]）】:：,，;；.。—–])"


def agenda(
    state: State, probes: Mapping[str, str], goal: str, rounds: Sequence[NightRound] = ()
) -> Iterator[AgendaItem]:
    """The items still to do, best first. It never runs out. `rounds` are those in which the agent got to work."""
    nights = known_nights(state)
    earlier = [each for history in nights for each in history.rounds]
    parked, survey = not_for_the_night(state, earlier), Survey(state)
    work = [item for item in unfinished(state, probes) if _in_scope(item, goal)]
    if goal and not work and not any(each.item.is_unfinished_work and not each.failed for each in rounds):
        work = [AgendaItem("goal", "goal", goal)]
    work = [item for item in work if item.key not in parked and not _is_set_aside(item, rounds)]
    turns, idle = Counter(each.item.key for each in rounds), len(idle_streak(rounds))
    if idle >= IDLE_ROUNDS:
        # What has not been tried gets one try, and then the other kinds of work have their turn.
        work = [item for item in work if not turns[item.key] and idle < 2 * IDLE_ROUNDS]
    hints = _maybe_done(survey, rounds) if work else {}
    work.sort(key=lambda item: turns[item.key] // _TURNS)
    work = [item._replace(maybe_done=hints.get(item.key, "")) for item in work]
    is_overdue = len(rounds) >= _ROUNDS_TO_LOOK_BACK
    yield from () if is_overdue else work
    if not turns["retrospective"] and (looking_back := retrospective(state)) and _in_scope(looking_back, goal):
        yield looking_back
    yield from work if is_overdue else ()

    concluded = (each for night in nights if not night.is_discarded for each in night.rounds if each.has_concluded)
    compared = {each.item.key for each in concluded if each.item.kind == "collision"}
    seen = compared | {each.item.key for each in rounds}
    lanes = {
        kind: (item for item in items if item.key not in seen and _in_scope(item, goal))
        for kind, items in (("collision", _collisions(state, survey.facts)), ("audit", _audits(survey, rounds, goal)))
    }
    last = next((each.item.kind for each in reversed(rounds) if each.item.kind in _IN_TURN), _IN_TURN[-1])
    for turn in count(_IN_TURN.index(last) + 1):
        kind = _IN_TURN[turn % len(_IN_TURN)]
        if kind == "exploration":
            yield _exploration(state, earlier)
        elif item := next(lanes[kind], None):
            yield item


def unfinished(state: State, probes: Mapping[str, str]) -> Iterator[AgendaItem]:
    for entry in waiting_for(state):
        details = (f"shiftkit show {entry.id}", entry.command)
        # Anyone may have pushed a branch, and nobody watches a night.
        if entry.action != "wait" and not entry.branch and not re.search(_NOT_AT_NIGHT, normalized(entry.summary)):
            yield AgendaItem("inbox", f"inbox:{entry.id}", state.say.render(noted(entry.summary, entry.id)), details)
    for name, result in probes.items():
        if result in RED_STATES:
            title = state.say("Make probe {name} pass", name=name)
            yield AgendaItem("probe", f"probe:{name}", title, (f"shiftkit probe {shell_word(name)}",))
    ids = {item.start + 1: name.id for item, name in identify(state, "next").names.items()}
    for step in open_steps(state, everywhere=True).mine:
        if not step.closed_on and not re.search(_NOT_AT_NIGHT, normalized(" ".join((step.text, *step.notes)))):
            file = step.file
            where = state.say("It is listed in {file}. Tick it there once it is done.", file=file)
            key = f"{LISTED_ELSEWHERE}{digest(step.text)}" if file else f"step:{ids[step.line]}"
            told = (answer_label(step, state.say).strip(), *step.notes, where if file else "")
            yield AgendaItem("step", key, step.text, tuple(filter(None, told)))


def _maybe_done(survey: Survey, rounds: Sequence[NightRound]) -> dict[str, str]:
    """The evidence for each step that looks finished, by its key."""
    state = survey.state
    marks = [each for each in survey.stale if each.grade == "maybe_done" and each.file == state.paths.status]
    # A round's commit is named after its step, and so matches it however little it did.
    begun = {each.item.key for each in rounds if each.outcome == "kept" and each.changed}
    return {
        f"step:{name.id}": state.say.render(mark.reason)
        for item, name in identify(state, "next").names.items()
        for mark in reversed(marks)
        if mark.line == item.start + 1 and f"step:{name.id}" not in begun
    }


def _is_set_aside(item: AgendaItem, rounds: Sequence[NightRound]) -> bool:
    """It failed too often, or its round asked the owner something."""
    asked = any(each.questions for each in rounds if each.item.key == item.key)
    return asked or len(failures(item, rounds)) >= FAILURES_TO_PARK


def _in_scope(item: AgendaItem, goal: str) -> bool:
    return not goal or not set(terms(goal)).isdisjoint(terms(" ".join((item.title, *item.details))))


def _fact_line(state: State, fact: Fact) -> str:
    return state.say.render(noted(describe(fact, state.say), fact.id))


def _collisions(state: State, facts: Sequence[Fact]) -> Iterator[AgendaItem]:
    """Notes that name one file or have one tag, then pairs that say much the same."""
    notes = {_fact_line(state, fact): _subject_of(fact) for fact in facts[-RECENT_FACTS:]}
    notes |= {state.say("Pitfall: {text}", text=item.text): (item.text, ()) for item in state.status.items("pitfalls")}
    files = {line: re.findall(_FILE_NAME, " ".join((text, *ties))) for line, (text, ties) in notes.items()}
    paths = {path.removeprefix("./") for named in files.values() for path in named}
    named: dict[str, dict[str, None]] = defaultdict(dict)
    for line, (_, ties) in notes.items():
        tags = (tie.removeprefix("#") for tie in ties if tie.startswith("#"))
        for subject in (*(_in_full(path.removeprefix("./"), paths) for path in files[line]), *tags):
            named[subject][line] = None
    groups = {tuple(lines)[-_MOST_DETAILS:]: subject for subject, lines in named.items() if len(lines) > 1}
    for group, subject in groups.items():
        yield _collision(group, state.say("Compare {count} notes on {subject}", count=len(group), subject=subject))
    said = {line: terms(re.sub(_FILE_NAME, "", text)) for line, (text, _) in notes.items()}
    words = {line: {term for term in its if not term.isdecimal()} for line, its in said.items()}
    for one, other in combinations(notes, 2):
        shared = words[one] & words[other]
        is_alike = likeness(words[one], words[other]) >= _ALIKE[min(len(shared), len(_ALIKE) - 1)]
        if is_alike and not any(one in group and other in group for group in groups):
            subject = _spelling(shared, notes[one][0], notes[other][0])
            yield _collision((one, other), state.say("Compare {count} notes on {subject}", count=2, subject=subject))


def _spelling(shared: set[str], one: str, other: str) -> str:
    """The words that these terms came from, or in a script without spaces, the longest stretch in common."""
    words = [word for word in re.findall(r"\w+", one) if terms(word) and shared.issuperset(terms(word))]
    start, _, size = SequenceMatcher(None, one, other, autojunk=False).find_longest_match()
    return some_of([*dict.fromkeys(words)][:3]) if words else clip(one[start : start + size], 24)


def _subject_of(fact: Fact) -> tuple[str, tuple[str, ...]]:
    """Its own words, and its files and #tags. What shiftkit adds to every answer relates none of them."""
    text = re.sub(r"^[^:：]*[)）][:：]\s*", "", fact.text) if "decision" in fact.tags else fact.text
    return text, (*fact.evidence, *fact.watch, *(f"#{tag}" for tag in fact.tags if tag != "decision"))


def _in_full(path: str, paths: set[str]) -> str:
    """`config.py` is `api/config.py` only where the notes name no other."""
    longer = [each for each in paths if each.endswith(f"/{path}")]
    return longer[0] if len(longer) == 1 else path


def _collision(lines: tuple[str, ...], title: str) -> AgendaItem:
    return AgendaItem("collision", f"collision:{digest(sorted(lines))}", title, lines)


def _unverified(state: State) -> list[str]:
    """The lines that say so, wherever they stand and whoever wrote them."""
    status = state.status
    items = [item for role in ROLES for item in status.items(role)]
    inside = {number for item in items for number in range(item.start, item.end)}
    texts = [text for item in items if item.role != "decisions" for text in (item.text, *item.children)]
    texts += [line.strip("-*+> \r\n") for at, line in enumerate(status.lines) if at not in inside and line[:1] != "#"]
    return [text for text in dict.fromkeys(texts) if re.search(_MARKED, text)]


def _audits(survey: Survey, rounds: Sequence[NightRound], goal: str) -> Iterator[AgendaItem]:
    state, facts, say = survey.state, survey.facts, survey.state.say
    # What tonight's failed rounds left in doubt would only be tried a third time.
    tonight = {text for each in rounds for text in each.unverified}
    claims = [text for text in _unverified(state) if not text.endswith(tuple(tonight))]
    doubts = [_fact_line(state, f) for f in facts if f.state == "doubtful" and f.text not in tonight]
    guesses = [_fact_line(state, f) for f in facts if f.state == "current" and f.assumption]
    faults = [str(each) for each in problems(findings(survey, "night"), say) if not each.warning]
    lists: tuple[tuple[list[str], Callable[[int], str]], ...] = (
        (doubts, lambda n: say.plural("Check {count} doubtful fact", "Check {count} doubtful facts", n)),
        (guesses, lambda n: say.plural("Check {count} assumption", "Check {count} assumptions", n)),
        (claims, lambda n: say.plural("Check {count} unverified claim", "Check {count} unverified claims", n)),
        (faults, lambda n: say.plural("Check {count} problem", "Check {count} problems", n)),
    )
    for lines, title_for in lists:
        for start in range(0, len(lines), _MOST_DETAILS):
            batch = tuple(lines[start : start + _MOST_DETAILS])
            yield AgendaItem("audit", f"audit:{digest(batch)}", title_for(len(batch)), batch)
    if changed := [each for each in rounds if each.outcome == "kept" and each.changed and each.item.kind != "audit"]:
        title = say.render(noted(say("Review tonight's own changes"), goal))
        details = tuple(say.render(_change_line(each)) for each in changed[-_MOST_DETAILS:])
        yield AgendaItem("audit", f"audit:diff:{changed[-1].number}", title, details)


def _change_line(kept: NightRound) -> str:
    return labelled(clip(kept.item.title, 80), noted(some_of(kept.files), kept.commit and f"git show {kept.commit}"))


def _exploration(state: State, rounds: Sequence[NightRound]) -> AgendaItem:
    proposed = [title for each in rounds if each.item.kind == "exploration" for title in each.questions]
    details = tuple(state.say("Already proposed: {title}", title=title) for title in proposed[-_MOST_DETAILS:])
    return AgendaItem("exploration", "exploration", state.say("Explore one improvement"), details)
