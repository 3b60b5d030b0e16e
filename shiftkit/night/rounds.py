"""One round, from the snapshot before it to the verdict: kept, or rolled back with its patch saved."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from shiftkit import times
from shiftkit.night import guard, lessons
from shiftkit.night.agenda import FAILURES_TO_PARK, failures, unfinished
from shiftkit.night.journal import patch_name
from shiftkit.night.lessons import Before, Lessons
from shiftkit.night.rollback import keep_code, mend_notes, roll_back
from shiftkit.night.site import Site
from shiftkit.night.snapshots import Change, Head
from shiftkit.night.story import IDLE, UNSERVED, Item, Round
from shiftkit.owner.decisions.asking import ask_in
from shiftkit.probes.results import RED_STATES, ProbeResult
from shiftkit.shells.headless import Ending
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.store import files
from shiftkit.store.records import Record
from shiftkit.store.secrets import mask
from shiftkit.text import clip, some_of
from shiftkit.workspace.transaction import Transaction, write

RunProbes = Callable[[], Sequence[ProbeResult]]
_MOST_LISTED = 30


class Hand(NamedTuple):
    """The round in hand. It is saved, so that another process can finish the round."""

    number: int
    item: Item
    at: str
    tree: str
    head: Head
    notes: Before


def begin_round(site: Site, item: Item, now: datetime) -> Hand:
    number, snapshots = len(site.journal.story.rounds) + 1, site.snapshots
    hand = Hand(number, item, times.stamp(now), site.snapshot(), snapshots.head(), Before.of(site.workspace()))
    if site.in_place:
        index = files.read_bytes(snapshots.place.git_dir / "index", "git's index", 1024 * files.MEGABYTE)
        files.replace(site.journal.path("git/index.before"), index or b"", sync=False)
    site.journal.save("hand", hand._asdict())
    return hand


def round_in_hand(site: Site) -> Hand | None:
    saved = site.journal.load("hand")
    if not saved or saved["number"] <= len(site.journal.story.rounds):
        return None
    item, head, notes = Item(*saved["item"]), Head(*saved["head"]), Before(*saved["notes"])
    return Hand(saved["number"], item, saved["at"], saved["tree"], head, notes)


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
        mend_notes(site, hand.tree, after, hand.notes)
    verdict = _audit(site, ending, code, intact) or _probe(site, run_probes)
    commit = None
    if verdict.outcome == "kept":
        commit = keep_code(site, hand.number, hand.item, hand.tree, after, code)
    else:
        roll_back(site, hand.number, hand.tree, after, hand.head)
    paths = [_printable(site.local(change)) for change in code]
    began = times.parse_stamp(hand.at) or clock()
    draft = Round(
        number=hand.number,
        item=hand.item._replace(title=clip(mask(hand.item.title), 300), details=()),
        outcome=verdict.outcome,
        why=clip(mask(verdict.why), 300),
        agent=site.workspace().me.name,
        commit=commit,
        changed=len(code),
        files=tuple(paths[:_MOST_LISTED]),
        tests=tuple(path for path in paths if guard.is_test(path, site.rules))[:_MOST_LISTED],
        denied=_masked(ending.denied),
        probes=verdict.probes,
        seconds=int((clock() - began).total_seconds()),
        cost=ending.cost,
    )
    return _record(site, hand, draft)


def _printable(path: str) -> str:
    return mask(path.encode("utf-8", "surrogateescape").decode("utf-8", "replace"))


def _masked(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(clip(mask(text), 500) for text in dict.fromkeys(texts))[:_MOST_LISTED]


def _audit(site: Site, ending: Ending, code: Sequence[Change], intact: bool) -> _Verdict | None:
    say = site.owner.file_language
    if ending.state != "finished":
        return _Verdict(ending.state, ending.detail)
    if touched := [path for change in code if guard.is_protected(path := site.local(change), site.rules)]:
        return _Verdict("rolled_back", say("it changed protected ", "改动了受保护的 ") + some_of(touched))
    if not site.rules.allow_delete and (deleted := _deleted(site, code)):
        return _Verdict("rolled_back", say("it deleted ", "删除了 ") + some_of(deleted))
    if not intact:
        return _Verdict("rolled_back", say("it damaged the notes or earlier records", "损坏了笔记或已有记录"))
    return None


def _deleted(site: Site, code: Sequence[Change]) -> list[str]:
    """The deleted files that were part of the work, rather than something that a probe left behind."""
    gone = [change for change in code if change.how == "D"]
    if not gone or site.in_place:
        return [site.local(change) for change in gone]
    missing = site.snapshots.changes(site.journal.story.tip, site.snapshot())
    return [site.local(change) for change in gone if change in missing]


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
