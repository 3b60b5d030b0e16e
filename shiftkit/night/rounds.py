"""The verdict on a round, and its record."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import clip, some_of
from shiftkit.night import guard, lessons
from shiftkit.night.agenda import FAILURES_TO_PARK, failures, unfinished
from shiftkit.night.audit import objection
from shiftkit.night.hand import Hand
from shiftkit.night.journal import patch_name
from shiftkit.night.lessons import Lessons
from shiftkit.night.rollback import keep_code, mend_notes, roll_back
from shiftkit.night.site import Site
from shiftkit.night.snapshots import Change
from shiftkit.night.story import IDLE, UNSERVED, Round
from shiftkit.owner.decisions.asking import ask_in
from shiftkit.probes.results import RED_STATES, ProbeResult
from shiftkit.shells.headless import Ending
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import UNVERIFIED, Notes
from shiftkit.store.records import Record
from shiftkit.store.secrets import mask
from shiftkit.workspace.transaction import Transaction, write

RunProbes = Callable[[], Sequence[ProbeResult]]
MOST_LISTED = 30


def timed_out(site: Site) -> Ending:
    say = site.owner.file_language
    length = times.span(timedelta(seconds=site.journal.story.limits.round_timeout), say)
    return Ending("timeout", say(f"no end after {length}", f"{length}后仍未结束"))


class _Verdict(NamedTuple):
    outcome: str
    why: str = ""
    probes: dict[str, str] | None = None


def judge_round(site: Site, hand: Hand, ending: Ending, run_probes: RunProbes, clock: Callable[[], datetime]) -> Round:
    """Audit the diff, run the probes, keep the code or roll it back, and record the round."""
    site.relink()
    after = site.snapshot()
    code = site.code(site.snapshots.changes(hand.tree, after))
    intact = lessons.is_intact(site.workspace(), hand.notes)
    if not intact:
        mend_notes(site, hand, after)
    _point_out_switch(site, hand)
    if ending.state != "finished":
        verdict = _Verdict(ending.state, ending.detail)
    elif why := objection(site, hand, after, code, intact=intact):
        verdict = _Verdict("rolled_back", why)
    else:
        verdict = _probe(site, run_probes)
    commit = None
    if verdict.outcome == "kept":
        commit = keep_code(site, hand, after, code)
    else:
        roll_back(site, hand, after)
    paths = listed_paths(site, code)
    began = times.parse_stamp(hand.at) or clock()
    draft = Round(
        number=hand.number,
        item=hand.item._replace(title=clip(mask(hand.item.title), 300), details=()),
        outcome=verdict.outcome,
        why=clip(mask(verdict.why), 300),
        agent=site.workspace().me.name,
        commit=commit,
        changed=len(code),
        files=paths[:MOST_LISTED],
        tests=tuple(path for path in paths if guard.is_test(path, site.rules))[:MOST_LISTED],
        denied=_masked(ending.denied),
        probes=verdict.probes,
        seconds=int((clock() - began).total_seconds()),
        cost=ending.cost,
    )
    return _record(site, hand, draft)


def listed_paths(site: Site, changes: Sequence[Change]) -> tuple[str, ...]:
    """As a record can hold them."""
    return tuple(mask(os.fsencode(site.local(change)).decode("utf-8", "replace")) for change in changes)


def _point_out_switch(site: Site, hand: Hand) -> None:
    """A rollback moves no branch but the one that the round began on."""
    if (ref := site.snapshots.head().ref) and ref != hand.head.ref:
        number, name = hand.number, ref.removeprefix("refs/heads/")
        site.warn(
            site.owner.say(
                f"round {number} switched to branch {name}, and any commit that it made there stays",
                f"第 {number} 轮切换到了分支 {name}，在那里的提交仍然保留",
            )
        )


def _masked(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(clip(mask(text), 500) for text in dict.fromkeys(texts))[:MOST_LISTED]


def _probe(site: Site, run_probes: RunProbes) -> _Verdict:
    """`kept` here only means that nothing speaks against the round."""
    say, before = site.owner.file_language, site.journal.story.probes_now
    results = run_probes()
    states = {result.name: result.state for result in results} or None
    if broken := [result for result in results if result.red and before.get(result.name) not in RED_STATES]:
        names, tail = some_of([result.name for result in broken]), broken[0].tail.strip().rpartition("\n")[2]
        why = say(f"probe {names} turned red", f"探针 {names} 变红") + (f": {tail}" if tail else "")
        return _Verdict("rolled_back", why, states)
    if any(result.state == "not_run" for result in results):
        return _Verdict("stopped", say("the night ended before the probes did", "探针跑完之前夜班就结束了"))
    return _Verdict("kept", probes=states)


def _record(site: Site, hand: Hand, draft: Round) -> Round:
    ws, journal = site.workspace(), site.journal
    with write(ws) as tx:
        # Lines that were typed into STATUS.md.
        save_notes(tx, Notes())
    learnt = lessons.read_lessons(ws, hand.notes)
    if draft.outcome == "kept" and hand.item.kind == "audit":
        # The claims that it was asked to check are settled, whether or not that is progress.
        asked = {text for text in learnt.done for label in UNVERIFIED if label + text in hand.item.details}
        learnt = learnt._replace(done=tuple(text for text in learnt.done if text not in asked))
    result = _with_lessons(site, draft, learnt)
    with write(ws) as tx:
        lessons.restore_questions(tx, hand.notes)
        if result.outcome != "kept":
            why = ws.file_language(f"night round {hand.number} was not kept", f"夜班第 {hand.number} 轮未保留")
            facts = () if result.outcome in IDLE else learnt.facts
            lessons.withdraw(tx, why, facts=facts, closed=learnt.closed, done=learnt.done)
        result = _parked(tx, site, result)
        journal.add(ws, "night.round", _summary(result) | result.fields())
        journal.copy_into(tx)
    journal.remove("hand")
    return result


def _with_lessons(site: Site, draft: Round, learnt: Lessons) -> Round:
    say, outcome, why = site.owner.file_language, draft.outcome, draft.why
    if outcome == "kept" and not (draft.changed or learnt.has_evidence or learnt.questions):
        outcome = "denied" if draft.denied else "no_progress"
        why = say("it was denied ", "权限被拒：") + some_of(draft.denied, 2) if draft.denied else ""
        why = why or say("no code, fact with evidence or question", "没有代码、带证据的事实或问题")
    if outcome == "kept":
        probes = draft.probes or site.journal.story.probes_now
        still_open = any(item.key == draft.item.key for item in unfinished(site.workspace(), probes))
        failed = still_open and not learnt.questions and (draft.item.kind == "probe" or not draft.changed)
        why = say("the item is still not done", "该事项仍未完成") if failed else ""
    else:
        failed = outcome not in (*UNSERVED, "stopped")
    doubted = () if outcome == "kept" else learnt.done + (() if outcome in IDLE else learnt.stated)
    return draft._replace(
        outcome=outcome,
        why=why,
        failed=failed,
        facts=learnt.facts,
        closed=tuple(map(mask, learnt.closed)),
        done=_masked(learnt.done),
        questions=_masked(learnt.questions),
        unverified=_masked(learnt.unverified + doubted),
    )


def _parked(tx: Transaction, site: Site, result: Round) -> Round:
    """Unfinished work that failed twice becomes a question for the owner."""
    attempts = failures(result.item, [*site.journal.story.rounds, result])
    if not (result.failed and result.item.is_unfinished_work) or len(attempts) < FAILURES_TO_PARK:
        return result
    say = tx.ws.file_language
    title = say("Failed twice at night: ", "夜班两次失败：") + clip(result.item.title, 120)
    tries = (
        say(f"round {each.number}: ", f"第 {each.number} 轮：")
        + each.why
        + (f" (`{site.journal.shown(patch_name(each.number))}`)" if each.changed else "")
        for each in attempts
    )
    question = ask_in(
        tx,
        title,
        details="; ".join(tries),
        decide=say("how to go on", "接下来怎么办"),
        options=[say("Do it by day", "白天再做"), say("Try another night", "下次夜班再试"), say("Drop it", "放弃")],
        recommend="A",
        why=say("another unattended try would likely fail too", "无人值守再试多半还会失败"),
    )
    return result._replace(parked=question["id"], questions=(*result.questions, title))


def _summary(result: Round) -> Record:
    return {"summary": f"Round {result.number}, {result.outcome}: {clip(result.item.title, 80)}"}
