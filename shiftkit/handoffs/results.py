"""What a step answers with."""

from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.text import some_of
from shiftkit.handoffs import wording
from shiftkit.handoffs.advice import warnings_for
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.package import body, offer_package
from shiftkit.handoffs.state import Handoff, step_of
from shiftkit.handoffs.stepping import Taken
from shiftkit.handoffs.table import TARGETS
from shiftkit.store.records import Record, map_of, text_of, texts_of
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace


class HandoffStep(NamedTuple):
    """`id` is the handoff's and `record` the step's. `state` is the one that the step led to."""

    id: str
    state: str
    record: str
    package: str
    warnings: tuple[str, ...]
    lines: tuple[str, ...]


class Expired(NamedTuple):
    """The ids of the handoffs whose lapse was made final."""

    expired: tuple[str, ...]
    lines: tuple[str, ...]


def answer(ws: Workspace, taken: Taken) -> HandoffStep:
    ledger, record, say = Ledger(ws), taken.record, ws.say
    handoff, step = ledger.handoffs[taken.handoff_id], step_of(record)
    state, package = TARGETS[step], text_of(handoff.offer, "package")
    holder = record["by"] if step in ("accept", "complete") or not handoff.holder else handoff.holder.name
    lead = f"{handoff.id} {wording.standing(state, handoff.to, holder, say)}"
    if state == "accepted" and (start := times.parse_stamp(record["at"])):
        lead += say(", lease until ", "，租约到 ") + times.local_stamp(start + handoff.lease)
    elif step == "offer":
        lead += f": {package}"
    warnings = (*(warnings_for(ws, record) if step == "offer" else ()), *taken.remarks)
    lines = (lead, *warnings, *_details(ledger, handoff, record))
    return HandoffStep(handoff.id, state, record["id"], package, warnings, lines)


def _details(ledger: Ledger, handoff: Handoff, record: Record) -> list[str]:
    say = ledger.ws.say
    match step_of(record):
        case "refresh":
            return [say("Inputs, as they are now: ", "已按现状更新输入：") + some_of(wording.evidence(record), 10)]
        case "accept":
            return _briefing(ledger, handoff, record)
        case "complete":
            return [
                say(f"Next: {handoff.verifier} runs ", f"下一步：{handoff.verifier} 运行 ")
                + f"`shiftkit verify {handoff.id}`"
            ]
        case "verify":
            return [
                *_probe_lines(record, say),
                *wording.caveats(handoff, say),
                *_uncompared(handoff, record, say),
            ]
        case "fail" | "reject" | "expire":
            return [say("To pass it on: ", "如需转交：") + f"`shiftkit offer --again {handoff.id} --to NAME`"]
    return []


def _briefing(ledger: Ledger, handoff: Handoff, claim: Record) -> list[str]:
    say, notes = ledger.ws.say, []
    old = next((each for each in handoff.claims if each["id"] == claim.get("replaces")), None)
    if old and not Party.of(old).same_seat(Party.of(claim)):
        notes.append(say(f"Taken over from {old['by']}, whose lease ran out.", f"{old['by']} 的租约已过期，由你接管。"))
    if handoff.inputs is not handoff.offer:
        refreshed = [some_of(wording.evidence(handoff.inputs), 10), text_of(handoff.inputs, "summary")]
        notes.append(
            say("Inputs refreshed since the package: ", "交接包之后输入有更新：") + "; ".join(filter(None, refreshed))
        )
    notes += [*wording.caveats(handoff, say), *wording.findings(handoff, say)]
    package = ledger.package(handoff) or offer_package(ledger.ws, handoff.offer, ())
    done = say("When done: ", "完成后：") + f"`shiftkit complete {handoff.id} --artifact PATH --summary ...`"
    return [*notes, "", *body(package), "", done]


def _probe_lines(record: Record, say: Language) -> list[str]:
    edited = texts_of(record, "edited_probes")
    note = say(" (its command changed since the offer)", "（命令在发出任务后改过）")
    return [
        say(f"Probe {name}: {state}", f"探针 {name}：{state}") + (note if name in edited else "")
        for name, state in map_of(record, "probes").items()
    ]


def _uncompared(handoff: Handoff, verdict: Record, say: Language) -> Iterator[str]:
    if edited := texts_of(verdict, "edited_files"):
        yield say("Edited since it was completed: ", "完成后又有改动：") + some_of(edited, 10)
    if count := (handoff.completion or {}).get("unlisted"):
        yield say(f"{count} more changed files were not compared.", f"另有 {count} 个改动的文件未比对。")
