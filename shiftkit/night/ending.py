"""When a night is over, and its closing: the last record, the relay, and the owner's notification."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from shiftkit.base import process
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.runner import environment
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.base.trust import Approvals
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.night import shared
from shiftkit.night.history import NightHistory, Reason, idle_streak
from shiftkit.night.lessons import ROUND_IN_HAND
from shiftkit.night.limits import IDLE_ROUNDS
from shiftkit.night.night_tree import NightTree
from shiftkit.night.report import NightReport, headline, night_report
from shiftkit.shift.notes import Notes
from shiftkit.shift.relay import relay
from shiftkit.workspace.authority import NIGHT_MARK
from shiftkit.workspace.commit import write

_NOTIFY_SECONDS = 60


def limit_reached(history: NightHistory, now: datetime) -> Reason | None:
    """Why no further round may start, if there is a reason."""
    limits, served = history.limits, history.served
    if now >= limits.until:
        return "deadline"
    if limits.max_cost and (history.cost or 0) >= limits.max_cost:
        return "max_cost"
    if limits.max_cost and any(each.cost is None for each in served):
        # A run that was cut short reports nothing, and may have spent all that it was allowed.
        return "cost_unknown"
    if len(served) >= limits.rounds:
        return "rounds"
    idle = idle_streak(served)
    # Steps that cannot be done at night say nothing about other work. An agent that only crashes does.
    had_turn = any(each.item.kind == "exploration" for each in idle)
    crashes = all(each.outcome == "failed" for each in idle[-IDLE_ROUNDS:])
    return "no_progress" if len(idle) >= IDLE_ROUNDS and (had_turn or crashes) else None


def close_night(
    night: NightTree, reason: Reason, now: datetime, detail: str = "", unjudged: Sequence[str] = ()
) -> NightReport:
    folder, state, history = night.folder, night.read(), night.history
    summary = headline(history, state.file_language)
    with suppress(ShiftkitError):
        shared.audit(night.owner, folder)
    why = {"summary": summary, "reason": reason, "detail": clip(mask(detail), 200)}
    folder.add(state, "night.end", why | {"seconds": history.seconds_until(now), "unjudged": unjudged})
    folder.remove("doing")
    try:
        if night.is_ready:
            with write(state) as changes:
                folder.copy_into(changes)
            results = tuple(ProbeResult(n, "not_run" if unjudged else was) for n, was in history.probes_now.items())
            notes = Notes(summary=summary)
            relay(state.reread(), notes, probes=False, commit=False, stand_in_for=None, key=None, results=results)
            if not night.in_place:
                # What an error left unjudged counts as a later edit, and so is saved too.
                folder.save("last", {"tree": folder.load("hand").get("tree") or night.snapshot()})
    except ShiftkitError as error:
        night.warn(night.owner.say("The closing relay failed: {reason}", reason=error.message))
    finally:
        if night.in_place:
            state.local.remove(NIGHT_MARK)
            state.local.remove(ROUND_IN_HAND)
    if night.rules.notify and Approvals(night.owner.root).has("run", night.rules.notify):
        _notify(night, night_report(night.owner.reread(), folder.history))
    return night_report(night.owner.reread(), folder.history)


def _notify(night: NightTree, report: NightReport) -> None:
    env = environment({"SHIFTKIT_NIGHT": report.id, "SHIFTKIT_NIGHT_SUMMARY": report.lines[0]})
    text = "".join(f"{line}\n" for line in report.lines).encode()
    done = process.run(night.rules.notify, cwd=night.owner.root, timeout=_NOTIFY_SECONDS, env=env, stdin=text)
    if done.code != 0:
        night.warn(night.owner.say("[night] notify failed: {reason}", reason=done.tail or str(done.code)))
