"""How a night shows in `open` and `show`."""

from shiftkit.base import times
from shiftkit.base.text import plural
from shiftkit.night.journal import NightJournal, journals
from shiftkit.night.story import stories
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.workspace.feature import Feature, Notice, Shown, Urgency
from shiftkit.workspace.workspace import Workspace


class NightFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        return [notice for journal in reversed(journals(ws.root)) if (notice := _notice(ws, journal))][:2]

    def show(self, ws: Workspace, record: Record) -> Shown | None:
        if not record["kind"].startswith("night."):
            return None
        from shiftkit.night.report import night_report

        night = next(iter(texts_of(record, "of")), record["id"])
        history = tuple(r for r in ws.trail.records if night == r["id"] or night in texts_of(r, "of"))
        if not (found := stories(history)):
            return None
        report = night_report(ws, found[0], next((each for each in journals(ws.root) if each.id == night), None))
        text = text_of(record, "summary")
        return Shown(record["id"], record["kind"], report.state, text, record, history, report.lines)


def _notice(ws: Workspace, journal: NightJournal) -> Notice | None:
    say, story = ws.say, journal.story
    if story.settled:
        return None
    if journal.is_running(ws):
        until = times.local_stamp(story.limits.until)
        text = say(f"A night is running until {until}: ", f"夜班进行中，到 {until}：") + "`shiftkit night status`"
        return Notice(Urgency.NIGHT, "night_running", text)
    if story.is_open_in_place:
        text = say("A night was never closed: ", "夜班没有收尾：") + "`shiftkit night end`, `shiftkit night report`"
        return Notice(Urgency.INTERRUPTED, "night_unended", text)
    if not story.branch and story.end and not _is_last_relay(ws, story.end):
        return None
    command = f"`shiftkit night report{journal.argument}`"
    kept, count = len(story.kept), len(story.rounds)
    tally = say(f" ({kept} of {plural(count, 'round')} kept)", f"（{count} 轮中保留 {kept} 轮）")
    return Notice(Urgency.NIGHT, "night", say("Night over: ", "夜班已结束：") + command + tally)


def _is_last_relay(ws: Workspace, end: Record) -> bool:
    """A night in the checkout itself needs no adopting, so it is told of until someone else has relayed."""
    return any(relay.get("summary") == end.get("summary") for relay in ws.last_relays())
