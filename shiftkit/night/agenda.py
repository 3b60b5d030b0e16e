"""What a night works on: unfinished work first, then collisions, self-audit and exploration in turn."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from shiftkit.base.messages import msg
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.records import digest
from shiftkit.base.terms import terms
from shiftkit.base.text import clip, normalized, shell_word, some_of
from shiftkit.evidence.probes.results import RED_STATES
from shiftkit.night.history import LISTED_ELSEWHERE, AgendaItem, NightRound, failures, fold_nights, idle_streak
from shiftkit.night.limits import IDLE_ROUNDS
from shiftkit.night.parking import FAILURES_TO_PARK, not_for_the_night
from shiftkit.notes.facts.doubt import Fact, describe
from shiftkit.notes.identity import identify
from shiftkit.notes.steps import answer_label, open_steps
from shiftkit.shift.checks.catalogue import findings
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.checks.wording import problems
from shiftkit.status.outline import UNVERIFIED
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
}
_NOT_AT_NIGHT = r"\( ?(?:not at night|夜班不做|夜间不做|不在夜班) ?\)"
_FILE_NAME = r"[\w./-]*[\w-]{2}\.[A-Za-z][A-Za-z0-9]{0,4}\b"
_IN_TURN = ("collision", "audit", "exploration")
# An item that keeps making progress gives way after this many rounds, so that it cannot take the whole night.
_TURNS = 3
_MOST_DETAILS = 8


def agenda(
    state: State, probes: Mapping[str, str], goal: str, rounds: Sequence[NightRound] = ()
) -> Iterator[AgendaItem]:
    """The items still to do, best first. It never runs out. `rounds` are those in which the agent got to work."""
    earlier = [each for history in fold_nights(state.trail.of_family("night")) for each in history.rounds]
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
    yield from (item._replace(maybe_done=hints.get(item.key, "")) for item in work)

    seen = {each.item.key for each in rounds} | {
        each.item.key for each in earlier if each.item.kind == "collision" and each.outcome in ("kept", "no_progress")
    }
    lanes = {
        kind: (item for item in items if item.key not in seen and _in_scope(item, goal))
        for kind, items in (("collision", _collisions(state, survey.facts)), ("audit", _audits(survey, rounds, goal)))
    }
    last = next((each.item.kind for each in reversed(rounds) if each.item.kind in _IN_TURN), _IN_TURN[-1])
    for turn in count(_IN_TURN.index(last) + 1):
        kind = _IN_TURN[turn % len(_IN_TURN)]
        if kind == "exploration":
            yield _exploration(state, rounds)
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
    """Notes that name one file or share a tag, then those that share rare words."""
    notes = [
        (_fact_line(state, fact), " ".join((fact.text, *fact.evidence, *fact.watch)), fact.tags)
        for fact in facts[-RECENT_FACTS:]
    ]
    notes += [(state.say("Pitfall: {text}", text=item.text), item.text, ()) for item in state.status.items("pitfalls")]
    named: dict[str, list[str]] = defaultdict(list)
    by_word: dict[str, list[str]] = defaultdict(list)
    for line, text, tags in notes:
        for subject in dict.fromkeys([*(path.rpartition("/")[2] for path in re.findall(_FILE_NAME, text)), *tags]):
            named[subject].append(line)
        for term in dict.fromkeys(terms(text)):
            by_word[term].append(line)
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for term, lines in by_word.items():
        if len(lines) <= _MOST_DETAILS and not term.isdecimal():
            groups[tuple(lines)].append(term)
    subjects: dict[tuple[str, ...], str] = {
        tuple(lines[-_MOST_DETAILS:]): _named(subject) for subject, lines in named.items()
    }
    for group in sorted(groups, key=lambda group: -len(groups[group])):
        if len(groups[group]) > 1:
            subjects.setdefault(group, _spelling(groups[group], group))
    for group, subject in subjects.items():
        if len(group) > 1:
            if subject:
                title = state.say("Compare {count} notes on {subject}", count=len(group), subject=subject)
            else:
                title = state.say("Compare {count} related notes", count=len(group))
            yield AgendaItem("collision", f"collision:{digest(sorted(group))}", title, group)


def _named(subject: str) -> str:
    """The tag that shiftkit gives to an answer is a code. Any other subject is the project's own word."""
    return word(subject) if subject == "decision" else subject


def _spelling(stems: Sequence[str], texts: Sequence[str]) -> str:
    """The words that these search terms came from. Pairs of characters show as the stretch that the texts share."""
    text, shared = texts[0], set.intersection(*(set(terms(each)) for each in texts))
    words = [word for word in re.findall(r"[^\W_\u0e00-\u0e7f\u3040-\ud7af]+", text) if set(terms(word)) & set(stems)]
    # An x stands under each character that starts a shared pair.
    pairs = "".join("x" if not char.isascii() and text[at : at + 2] in shared else " " for at, char in enumerate(text))
    stretches = (text[run.start() : run.end() + 1] for run in re.finditer("xx+", pairs))
    words += [stretch for stretch in stretches if not set(terms(stretch)).isdisjoint(stems)]
    return some_of([clip(word, 24) for word in dict.fromkeys(words)][:3])


def _audits(survey: Survey, rounds: Sequence[NightRound], goal: str) -> Iterator[AgendaItem]:
    state, facts, say = survey.state, survey.facts, survey.state.say
    # What tonight's failed rounds left in doubt would only be tried a third time.
    tonight = {text for each in rounds for text in each.unverified}
    claims = [item.text for item in state.status.items("progress") if item.text.startswith(UNVERIFIED)]
    claims = [text for text in claims if not text.endswith(tuple(tonight))]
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
