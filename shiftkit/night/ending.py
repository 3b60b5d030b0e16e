"""When a night is over, and its closing: the last record, the relay, and the owner's notification."""

from collections.abc import Sequence
from datetime import datetime

from shiftkit.base import times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.text import clip
from shiftkit.git import repository
from shiftkit.night.limits import IDLE_ROUNDS
from shiftkit.night.report import NightReport, headline, night_report
from shiftkit.night.site import Site
from shiftkit.night.story import Story
from shiftkit.probes.results import ProbeResult
from shiftkit.shift.notes import Notes
from shiftkit.shift.relay import relay
from shiftkit.store import process
from shiftkit.store.secrets import mask
from shiftkit.workspace.authority import NIGHT_MARK
from shiftkit.workspace.transaction import write

_NOTIFY_SECONDS = 60


def limit_reached(story: Story, now: datetime) -> str | None:
    """Why no further round may start, if there is a reason."""
    limits, served = story.limits, story.served
    if now >= limits.until:
        return "deadline"
    if limits.max_cost and (story.cost or 0) >= limits.max_cost:
        return "max_cost"
    if limits.max_cost and any(each.cost is None for each in served):
        # A run that was cut short reports nothing, and may have spent all that it was allowed.
        return "cost_unknown"
    if len(served) >= limits.rounds:
        return "rounds"
    idle = len(served) >= IDLE_ROUNDS and all(each.outcome != "kept" for each in served[-IDLE_ROUNDS:])
    return "no_progress" if idle else None


def close_night(site: Site, reason: str, now: datetime, detail: str = "", unjudged: Sequence[str] = ()) -> NightReport:
    journal, ws = site.journal, site.workspace()
    story = journal.story
    seconds = int((now - (times.parse_stamp(story.start["at"]) or now)).total_seconds())
    summary = headline(story, ws.file_language)
    why = {"reason": reason, "detail": clip(mask(detail), 200)}
    journal.add(ws, "night.end", {"summary": summary} | why | {"seconds": seconds, "unjudged": unjudged})
    journal.remove("doing")
    try:
        if site.is_ready:
            with write(ws) as tx:
                journal.copy_into(tx)
            results = tuple(ProbeResult(name, "not_run" if unjudged else was) for name, was in story.probes_now.items())
            notes = Notes(summary=summary)
            relay(ws, notes, probes=False, commit=False, stand_in_for=None, key=None, results=results)
            if not site.in_place:
                # What an error left unjudged counts as a later edit, and so is saved too.
                journal.save("last", {"tree": journal.load("hand").get("tree") or site.snapshot()})
    except ShiftkitError as error:
        site.warn(site.owner.say("The closing relay failed: ", "收班失败：") + error.message)
    finally:
        if site.in_place:
            ws.local.remove(NIGHT_MARK)
    _notify(site)
    return night_report(site.owner, journal.story, journal)


def _notify(site: Site) -> None:
    if not site.rules.notify:
        return
    report = night_report(site.owner, site.journal.story, site.journal)
    env = repository.environment({"SHIFTKIT_NIGHT": report.id, "SHIFTKIT_NIGHT_SUMMARY": report.lines[0]})
    text = "".join(f"{line}\n" for line in report.lines).encode()
    done = process.run(site.rules.notify, cwd=site.owner.root, timeout=_NOTIFY_SECONDS, env=env, stdin=text)
    if done.code != 0:
        site.warn(site.owner.say("[night] notify failed: ", "[night] notify 失败：") + (done.tail or str(done.code)))
