"""`show` for a handoff or one of its steps."""

from shiftkit.base import times
from shiftkit.base.text import some_of
from shiftkit.handoffs import wording
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.state import Handoff
from shiftkit.store.records import map_of, maps_of, text_of, texts_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.feature import Shown


def shown(ledger: Ledger, handoff: Handoff) -> Shown:
    """The record is the offer, with the present `holder` and `verifier` added."""
    ws, say = ledger.ws, ledger.ws.say
    state, holder = handoff.state(ws.now), handoff.holder.name if handoff.holder else None
    lines = [
        f"{handoff.id} {wording.standing(state, handoff.to, holder or '', say)}: {handoff.summary}",
        *(f"{label}{say(': ', '：')}{value}" for label, value in _particulars(ledger, handoff) if value),
        say("Acceptance:", "验收标准："),
        *(f"  {number}. {text}" for number, text in enumerate(wording.criteria(handoff.offer, say), 1)),
        *wording.caveats(handoff, say),
    ]
    parts = [
        ledger.handoffs[name] for name, offer in ledger.handoffs.offers.items() if offer.get("parent") == handoff.id
    ]
    for title, listed in (
        (say("Split into:", "拆分为："), [f"{p.id} {wording.word(p.state(ws.now), say)}: {p.summary}" for p in parts]),
        (say("Steps:", "经过："), wording.history(handoff)),
    ):
        lines += [title, *(f"  {line}" for line in listed)] if listed else []
    record = handoff.offer | {"holder": holder, "verifier": handoff.verifier}
    return Shown(
        handoff.id, handoff.offer["kind"], state, handoff.summary, record, handoff.records, tuple(map(mask, lines))
    )


def _particulars(ledger: Ledger, handoff: Handoff) -> list[tuple[str, str]]:
    say, offer, done = ledger.ws.say, handoff.offer, handoff.completion or {}
    return [
        (say("From", "来自"), f"{offer['by']}, {offer['at']}"),
        (say("Verifier", "验收人"), handoff.verifier),
        (say("Until", "期限"), times.local_stamp(handoff.until) if handoff.until else ""),
        (say("Priority", "优先级"), wording.word(text_of(offer, "priority"), say)),
        (say("Tier", "档位"), text_of(offer, "tier")),
        (say("Package", "交接包"), text_of(offer, "package")),
        (say("Input", "输入"), ", ".join(text_of(each, "path") for each in maps_of(handoff.inputs, "artifacts"))),
        (say("Output", "产出"), ", ".join(texts_of(offer, "outputs"))),
        (say("Depends on", "依赖"), ", ".join(handoff.depends_on)),
        (say("Split from", "拆分自"), text_of(offer, "parent")),
        (say("Passes on", "转交自"), text_of(offer, "again")),
        (say("Passed on as", "已转交为"), ledger.successors.get(handoff.id, "")),
        (say("Evidence", "证据"), ", ".join(wording.evidence(done))),
        (say("Files changed", "改动的文件"), some_of(list(map_of(done, "files")), 20)),
        (say("Lost a collision", "撞车落选"), ", ".join(f"{claim['by']} ({claim['id']})" for claim in handoff.rivals)),
    ]
