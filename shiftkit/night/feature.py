"""How a night shows in `open` and `show`."""

from shiftkit.base import times
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg, msg_plural
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.night.folder import NightFolder, night_folders
from shiftkit.night.history import fold_nights
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import Feature, Shown
from shiftkit.workspace.state import State


class NightFeature(Feature):
    def findings(self, state: State) -> list[Finding]:
        return [found for folder in reversed(night_folders(state.root)) if (found := _finding(state, folder))][:2]

    def after_write(self, changes: Changes) -> None:
        answers = [record for record in changes.state.trail.added if record["kind"] == "question.answer"]
        rules = [record for record in changes.state.facts.added if record["kind"] == "rule" and record.get("night")]
        if not (answers or rules):
            return
        from shiftkit.night import lessons, parking

        parking.drop_as_answered(changes)
        # A record that was only copied here has had its effect.
        for answer in (each for each in answers if each["id"] in changes.drafted):
            lessons.follow_answer(changes, answer)
        for rule in (each for each in rules if each["id"] in changes.drafted):
            lessons.propose_rule(changes, rule)

    def show(self, state: State, record: Record) -> Shown | None:
        if not record["kind"].startswith("night."):
            return None
        from shiftkit.night.report import night_report

        night = next(iter(texts_of(record, "of")), record["id"])
        history = tuple(r for r in state.trail.of_family("night") if night == r["id"] or night in texts_of(r, "of"))
        if not (found := fold_nights(history)):
            return None
        report = night_report(state, found[0])
        text = text_of(record, "summary")
        return Shown(record["id"], record["kind"], report.state, text, record, history, report.lines)


def _finding(state: State, folder: NightFolder) -> Finding | None:
    history = folder.history
    if history.settled:
        return None
    if folder.is_running(state):
        until = times.local_stamp(history.limits.until)
        text = msg("A night is running until {until}: `shiftkit night status`", until=until)
        return Finding("night_running", Urgency.NIGHT, text)
    if history.is_open_in_place:
        text = msg("A night was never closed: `shiftkit night end`, `shiftkit night report`")
        return Finding("night_unended", Urgency.INTERRUPTED, text, mend="shiftkit night end")
    if not history.branch and history.end and not _is_last_relay(state, history.end):
        return None
    command = f"shiftkit night report{folder.argument}"
    text = msg_plural(
        "Night over: `{command}` ({kept} of {count} round kept)",
        "Night over: `{command}` ({kept} of {count} rounds kept)",
        len(history.rounds),
        command=command,
        kept=len(history.kept),
    )
    return Finding("night", Urgency.NIGHT, text, mend=command)


def _is_last_relay(state: State, end: Record) -> bool:
    """A night in the checkout itself needs no adopting, so it is told of until someone else has relayed."""
    return any(relay.get("summary") == end.get("summary") for relay in state.last_relays())
