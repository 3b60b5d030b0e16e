"""What `open` says of the other working trees and branches."""

from collections.abc import Iterator

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.git.history import NIGHT_BRANCHES
from shiftkit.base.messages import joined, msg
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import some_of
from shiftkit.shift import elsewhere
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.state import State

_MOST_NAMED = 3


class ParallelFeature(Feature):
    def findings(self, state: State) -> Iterator[Finding]:
        contents = Contents(state)
        working: list[str] = []
        shared: list[str] = []
        relays: list[tuple[str, Record]] = []
        places = elsewhere.places(state)
        forks = elsewhere.forks(state, (head for _, head in places.values()))
        for sibling in state.other_trees:
            try:
                if elsewhere.is_abandoned(sibling):
                    continue
                place, head = places.get(sibling.root, (sibling.root.name, ""))
                if paths := elsewhere.both_changed(state, contents, sibling, forks.get(head)):
                    shared.append(msg("on {place}: {files}", place=place, files=some_of(paths)))
                if place.startswith(NIGHT_BRANCHES):
                    # A night run has a finding of its own.
                    continue
                working += (
                    msg("{agent} on {place} ({when})", agent=agent, place=place, when=state.age(seen))
                    for agent, seen in elsewhere.on_shift(sibling).items()
                )
                if relay := elsewhere.newer_relay(state, sibling.last_relays()):
                    relays.append((place, relay))
            except ShiftkitError:
                # A file that cannot be read there is for that tree's own `open` to report.
                continue
        if shared:
            message = msg("Changed both here and {places}", places=joined(msg("; "), shared))
            yield Finding("both_changed", Urgency.COLLISION, message)
        yield from _newer_relays(state, relays)
        if working:
            shifts = joined(msg(", "), working[:_MOST_NAMED])
            message = msg("Also on shift: {shifts}", shifts=shifts)
            if more := len(working[_MOST_NAMED:]):
                message = msg("Also on shift: {shifts} +{more} (`shiftkit open --all`)", shifts=shifts, more=more)
            yield Finding("on_shift", Urgency.OTHERS, message)


def _newer_relays(state: State, relays: list[tuple[str, Record]]) -> Iterator[Finding]:
    upstream = state.tree and state.tree.upstream
    for branch in state.known.branches:
        if relay := elsewhere.newer_relay(state, branch.trail.of_kind("relay")):
            relays.append((branch.name, relay))
    if relay := next((relay for place, relay in relays if place == upstream), None):
        relays = [pair for pair in relays if pair[0] != upstream]
        about = {"place": upstream, "when": state.age(relay["at"]), "who": relay["by"]}
        message = msg("{place} has a newer relay ({when} by {who}; `git pull`)", **about)
        yield Finding("upstream_newer", Urgency.DOUBT, _with_summary(message, relay), mend="git pull")
    if relays:
        place, relay = max(relays, key=lambda pair: pair[1]["at"])
        about = {"place": place, "when": state.age(relay["at"]), "who": relay["by"]}
        message = msg("{place} has a newer relay ({when} by {who})", **about)
        if more := len({each["id"] for _, each in relays}) - 1:
            message = msg(
                "{place} has a newer relay ({when} by {who}; +{more} more: `shiftkit open --all`)", more=more, **about
            )
        yield Finding("sibling_newer", Urgency.OTHERS, _with_summary(message, relay))


def _with_summary(news: str, relay: Record) -> str:
    summary = text_of(relay, "summary")
    return msg("{news}: {summary}", news=news, summary=summary) if summary else news
