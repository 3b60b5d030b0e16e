"""What `open` says of the other working trees and the upstream."""

from collections.abc import Iterator

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.text import some_of
from shiftkit.checks.survey import age
from shiftkit.drift.contents import Contents
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.feature import Feature, Notice, Urgency
from shiftkit.workspace.workspace import Workspace
from shiftkit.worktrees import elsewhere


class ParallelFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        say, contents = ws.say, Contents(ws)
        working: list[str] = []
        shared: list[str] = []
        relays: list[tuple[str, Record]] = []
        for sibling in ws.siblings:
            try:
                if elsewhere.is_abandoned(sibling):
                    continue
                place = elsewhere.place_name(sibling)
                if paths := elsewhere.both_changed(ws, contents, sibling):
                    shared.append(say(f"on {place}: ", f"{place}：") + some_of(paths))
                if place.startswith("night/"):
                    # A night run has a notice of its own.
                    continue
                working += (
                    say(f"{shift.agent} on {place} ({when})", f"{shift.agent} 在 {place}（{when}）")
                    for shift in elsewhere.on_shift(sibling)
                    for when in [age(ws, shift.seen)]
                )
                if relay := elsewhere.newer_relay(ws, sibling.last_relays()):
                    relays.append((place, relay))
            except ShiftkitError:
                # A file that cannot be read there is for that tree's own `open` to report.
                continue
        return [*_shared_files(ws, shared), *_newer_relays(ws, relays), *_on_shift(ws, working)]


def _shared_files(ws: Workspace, shared: list[str]) -> Iterator[Notice]:
    if shared:
        text = ws.say("Changed both here and ", "这里和别的工作树都改了，") + ws.say("; ", "；").join(shared)
        yield Notice(Urgency.COLLISION, "both_changed", text)


def _on_shift(ws: Workspace, working: list[str]) -> Iterator[Notice]:
    if working:
        rest = " (`shiftkit open --all`)" if working[3:] else ""
        yield Notice(Urgency.OTHERS, "on_shift", ws.say("Also on shift: ", "同时在班：") + some_of(working) + rest)


def _newer_relays(ws: Workspace, relays: list[tuple[str, Record]]) -> Iterator[Notice]:
    if ws.tree and (relay := elsewhere.newer_relay(ws, elsewhere.upstream_relays(ws))):
        yield Notice(Urgency.DOUBT, "upstream_newer", _newer(ws, str(ws.tree.upstream), relay, "; `git pull`"))
    if relays:
        place, relay = max(relays, key=lambda pair: pair[1]["at"])
        others = len({each["id"] for _, each in relays}) - 1
        more = ws.say(f"; +{others} more", f"；另有 {others} 个") + ": `shiftkit open --all`" if others else ""
        yield Notice(Urgency.OTHERS, "sibling_newer", _newer(ws, place, relay, more))


def _newer(ws: Workspace, place: str, relay: Record, advice: str) -> str:
    say, who, when, summary = ws.say, relay["by"], age(ws, relay["at"]), text_of(relay, "summary")
    text = say(f"{place} has a newer relay ({when} by {who}{advice})", f"{place} 有更新的交班（{when}，{who}{advice}）")
    return text + (say(": ", "：") + summary if summary else "")
