"""A round: its start, the verdict on it, and its record."""

import os
import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import cast

from shiftkit.base import times
from shiftkit.base.git.snapshots import TreeChange
from shiftkit.base.messages import msg
from shiftkit.base.phrases import labelled
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, some_of
from shiftkit.evidence.mentions import paths_in
from shiftkit.evidence.probes.results import RED_STATES, ProbeResult
from shiftkit.night import protection, round_notes, shared
from shiftkit.night.agenda import agenda, unfinished
from shiftkit.night.headless import Ending, Headless
from shiftkit.night.history import IDLE, LISTED_ELSEWHERE, UNSERVED, AgendaItem, NightRound, RoundOutcome
from shiftkit.night.lessons import lessons_of_round, propose_pitfalls
from shiftkit.night.night_tree import NightTree
from shiftkit.night.parking import park
from shiftkit.night.prompt import round_prompt
from shiftkit.night.report import verdict
from shiftkit.night.rollback import RoundStart, begin_round, changed_submodules, keep_code, mend_notes, roll_back
from shiftkit.night.round_notes import RoundNotes
from shiftkit.notes.conditions import probes_of
from shiftkit.notes.proof import RunProbes, still_open, unproven
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.status.outline import UNVERIFIED
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write

MOST_LISTED = 30
_TICK = r"\[[xX]\]"
_COMMIT = r"(?a)\b[0-9a-f]{7,40}\b"
_ALREADY = r"(?i)\balready\b|早已|早就|本来就|原本就|[之此先]前[已就]|已经?存在|已经?有"


def next_round(night: NightTree, now: datetime, shell: Headless | None = None) -> tuple[RoundStart, str]:
    """Begin a round on the first item of the agenda. The text is its prompt."""
    state, history = night.read(), night.history
    item = next(agenda(state, history.probes_now, history.goal, history.served))
    seconds = min(history.limits.round_timeout, (history.limits.until - now).total_seconds())
    prompt = round_prompt(night, state, item, seconds, shell)
    return begin_round(night, item, now), prompt


def timed_out(night: NightTree) -> Ending:
    say = night.owner.file_language
    length = times.span(timedelta(seconds=night.history.limits.round_timeout))
    return Ending("timeout", say("no end after {length}", length=length))


def judge_round(
    night: NightTree, begun: RoundStart, ending: Ending, run_probes: RunProbes, clock: Callable[[], datetime]
) -> NightRound:
    """Audit the diff, run the probes, keep the code or roll it back, and record the round."""
    night.relink()
    shared.audit(night.owner, night.folder)
    after = night.snapshot()
    code = night.code_changes(begun.tree, after)
    intact = round_notes.is_intact(night.read(), begun.notes)
    if not intact:
        mend_notes(night, begun, after)
    if (name := night.snapshots.head().branch) and name != begun.head.branch:
        # A rollback moves no branch but the one that the round began on.
        switched = msg(
            "round {number} switched to branch {name}, and any commit that it made there stays",
            number=begun.number,
            name=name,
        )
        night.warn(switched)
    paths = listed_paths(night, code)
    draft = NightRound(
        number=begun.number,
        item=begun.item._replace(title=clip(mask(begun.item.title), 300), details=()),
        outcome="kept",
        agent=night.read().me.name,
        changed=len(code),
        files=paths[:MOST_LISTED],
        tests=listed_paths(night, [each for each in code if _alters_a_check(night, begun, after, each)])[:MOST_LISTED],
        denied=_masked(ending.denied),
        cost=ending.cost,
    )
    if ending.state != "finished":
        draft = draft._replace(outcome=cast(RoundOutcome, ending.state), why=ending.detail)
    elif why := _objection(night, begun, after, code, intact=intact):
        draft = draft._replace(outcome="rolled_back", why=why)
    else:
        draft = _probed(night, draft, results := run_probes(night.rules.probes))
        if draft.outcome == "kept":
            _reopen_unproven(night, begun, results, run_probes)
    if draft.outcome == "kept":
        draft = draft._replace(commit=keep_code(night, begun, after, code))
    else:
        roll_back(night, begun, after)
    seconds = int((clock() - begun.began).total_seconds())
    return _record(night, begun, draft._replace(why=clip(mask(draft.why), 300), seconds=seconds))


def listed_paths(night: NightTree, changes: Sequence[TreeChange]) -> tuple[str, ...]:
    """As a record can hold them."""
    return tuple(mask(os.fsencode(night.local(change.path)).decode("utf-8", "replace")) for change in changes)


def _alters_a_check(night: NightTree, begun: RoundStart, after: str, change: TreeChange) -> bool:
    if not protection.is_check_settings(path := change.path):
        return protection.is_test(night.local(path), night.rules)
    was, now = (protection.check_settings(path, night.snapshots.text(tree, path)) for tree in (begun.tree, after))
    return was != now


def _masked(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(clip(mask(text), 500) for text in dict.fromkeys(texts))[:MOST_LISTED]


def _probed(night: NightTree, draft: NightRound, results: Sequence[ProbeResult]) -> NightRound:
    """`kept` here only means that nothing speaks against the round."""
    say, before = night.owner.file_language, night.history.probes_now
    states = {result.name: result.state for result in results} or None
    if broken := [result for result in results if result.red and before.get(result.name) not in RED_STATES]:
        names, tail = some_of([result.name for result in broken]), broken[0].tail.strip().rpartition("\n")[2]
        why = say.render(labelled(say("probe {names} turned red", names=names), tail))
        night.folder.save(f"round-{draft.number}", {"red": broken[0].tail})
        return draft._replace(outcome="rolled_back", why=why, probes=states)
    if any(result.state == "not_run" for result in results):
        return draft._replace(outcome="stopped", why=say("the night ended before the probes did"))
    return draft._replace(probes=states)


def _reopen_unproven(night: NightTree, begun: RoundStart, results: Sequence[ProbeResult], run: RunProbes) -> None:
    """The agent may have ticked a step in the file, or broken its probe after closing it."""
    state = night.read()
    if failed := unproven(state, round_notes.read_notes(state, begun.notes).closed, results, run):
        with write(state) as changes:
            save_notes(changes, Notes(next=tuple(failed)))
        for step, why in failed.items():
            night.warn(still_open(step, why, state.say))


def _record(night: NightTree, begun: RoundStart, draft: NightRound) -> NightRound:
    state, folder = night.read(), night.folder
    with write(state) as changes:
        # Lines that were typed into STATUS.md.
        save_notes(changes, Notes())
    say, learnt = changes.state.file_language, round_notes.read_notes(state.reread(), begun.notes)
    if draft.outcome == "kept" and begun.item.kind == "audit":
        # The claims that it was asked to check are settled, whether or not that is progress.
        asked = {text for text in learnt.done for label in UNVERIFIED if label + text in begun.item.details}
        learnt = learnt._replace(done=tuple(text for text in learnt.done if text not in asked))
    with write(state) as changes:
        result = _with_notes(night, begun, draft, _put_to_the_owner(changes, begun.item, learnt))
        round_notes.restore_questions(changes, begun.notes)
        if result.outcome != "kept":
            why = say("night round {number} was not kept", number=begun.number)
            gone = result.outcome not in IDLE
            facts, done = (learnt.facts, learnt.done + learnt.unverified) if gone else ((), learnt.done)
            round_notes.withdraw(changes, why, facts=facts, closed=learnt.closed, done=done, gone=gone)
        elif unproved := tuple(text for text in learnt.closed if mask(text) not in result.closed):
            save_notes(changes, Notes(next=unproved))
        result = park(changes, folder, result)
        title = clip(result.item.title, 80)
        summary = say("Round {number}, {outcome}: {title}", number=result.number, outcome=verdict(result), title=title)
        folder.add(state, "night.round", {"summary": summary} | result.fields())
        folder.copy_into(changes)
    folder.remove("hand")
    return result


def _put_to_the_owner(changes: Changes, item: AgendaItem, learnt: RoundNotes) -> RoundNotes:
    """What the night thought up itself is only proposed."""
    if item.kind == "retrospective" and learnt.pitfalls:
        propose_pitfalls(changes, learnt.pitfalls)
        learnt = learnt._replace(lessons=lessons_of_round(changes.state))
    if learnt.steps and item.kind != "outside" and (learnt.questions or not item.is_unfinished_work):
        learnt = learnt._replace(questions=round_notes.hold_proposals(changes, learnt.steps, learnt.questions))
    return learnt


def _proof(night: NightTree, item: AgendaItem, learnt: RoundNotes) -> str:
    """What shows that a step was done before its round. Neither a bare claim nor a mark on the step does."""
    if probes := probes_of(item.title, night.owner.settings):
        # Otherwise the step was opened again.
        return night.owner.file_language("probe {name} passes", name=some_of(probes))
    return _evidence(night, learnt)


def _evidence(night: NightTree, learnt: RoundNotes) -> str:
    said = [text for text in learnt.done if re.search(_ALREADY, text) and _names_evidence(night, text)]
    return next(iter((*said, *(learnt.stated if learnt.has_evidence else ()))), "")


def _names_evidence(night: NightTree, text: str) -> bool:
    git, named = night.read().git, [f"/{each.text.removeprefix('./').strip('/')}/" for each in paths_in(text)]
    is_file = any(name in f"/{path}/" for name in named for path in git.unignored_files() or ())
    return is_file or any(map(git.commit_id, re.findall(_COMMIT, text)))


def _with_notes(night: NightTree, begun: RoundStart, draft: NightRound, learnt: RoundNotes) -> NightRound:
    say, outcome, why = night.owner.file_language, draft.outcome, draft.why
    draft, shown = draft._replace(closed=tuple(map(mask, learnt.closed))), ""
    if outcome == "kept" and not draft.changed:
        own = tuple(text for text in draft.closed if draft._replace(closed=(text,)).closed_its_step)
        shown = _proof(night, begun.item, learnt) if own and not learnt.questions else ""
        draft = draft._replace(closed=own if shown else ())
    if outcome == "kept" and not (draft.changed or learnt.has_evidence or learnt.questions or learnt.lessons or shown):
        if draft.denied:
            outcome, why = "denied", say("it was denied {calls}", calls=some_of(draft.denied, 2))
        else:
            outcome, why = "no_progress", say("no code, fact with evidence or question")
    if outcome == "kept":
        probes = draft.probes or night.history.probes_now
        still_open = any(item.key == draft.item.key for item in unfinished(night.read(), probes))
        failed = still_open and not learnt.questions and (draft.item.kind == "probe" or not draft.changed)
        why = say("the item is still not done") if failed else clip(mask(shown), 300)
        doubted = learnt.unverified
    else:
        failed = outcome not in (*UNSERVED, "stopped")
        doubted = learnt.unverified + learnt.done if outcome in IDLE else learnt.stated
    return draft._replace(
        outcome=outcome,
        why=why,
        failed=failed,
        facts=learnt.facts,
        done=_masked(learnt.done),
        questions=_masked(list(learnt.questions.values())),
        unverified=_masked(doubted),
        lessons=learnt.lessons,
    )


def _objection(night: NightTree, begun: RoundStart, after: str, code: Sequence[TreeChange], *, intact: bool) -> str:
    """Why the round cannot be kept, or nothing. `after` is the snapshot that it left."""
    say = night.owner.file_language
    if touched := [path for change in code if protection.is_protected(path := night.local(change.path), night.rules)]:
        return say("it changed protected {files}", files=some_of(touched))
    if submodules := changed_submodules(night):
        return say("it changed the submodule {files}", files=some_of(submodules))
    if not night.rules.allow_delete and (deleted := _deleted(night, after, code)):
        return say("it deleted {files}", files=some_of(deleted))
    if not intact:
        return say("it damaged the notes or earlier records")
    if wiped := _wiped(night, begun, after, code):
        return say("it threw away uncommitted work in {files}", files=some_of(wiped))
    if _is_bare_tick(night, begun, after, code):
        return say("it ticked the step with no code and no evidence")
    return say("a retrospective may change no code") if code and begun.item.kind == "retrospective" else ""


def _is_bare_tick(night: NightTree, begun: RoundStart, after: str, code: Sequence[TreeChange]) -> bool:
    """A task list such as TODO.md counts as code, but ticking it proves nothing."""
    if not (code and begun.item.key.startswith(LISTED_ELSEWHERE)) or any(each.how != "M" for each in code):
        return False
    texts = ([night.snapshots.text(tree, each.path) for tree in (begun.tree, after)] for each in code)
    only_boxes = all(re.sub(_TICK, "[ ]", was) == re.sub(_TICK, "[ ]", now) != now for was, now in texts)
    return only_boxes and not _evidence(night, round_notes.read_notes(night.read(), begun.notes))


def _deleted(night: NightTree, after: str, code: Sequence[TreeChange]) -> list[str]:
    """The deleted files that were part of the work, rather than something that a probe left behind."""
    gone = [change for change in code if change.how == "D"]
    missing = set(night.snapshots.changes(night.kept_tree, after) if gone and not night.in_place else gone)
    return [night.local(change.path) for change in gone if change in missing]


def _wiped(night: NightTree, begun: RoundStart, after: str, code: Sequence[TreeChange]) -> list[str]:
    """The owner's edited files that are as committed again, as after `git restore`. That may mend a red probe."""
    if not (night.in_place and code and begun.head.commit) or begun.item.kind == "probe":
        return []
    uncommitted = {change.path for change in night.snapshots.changes(begun.head.commit, after)}
    tonights = {path for each in night.history.kept for path in each.files}
    return [path for c in code if c.path not in uncommitted and (path := night.local(c.path)) not in tonights]
