"""How states, criteria and moves read."""

from collections.abc import Sequence

from shiftkit.base.messages import Language, Message, msg
from shiftkit.base.text import some_of
from shiftkit.handoffs.handoff import Handoff, move_of
from shiftkit.handoffs.table import ANY
from shiftkit.store.records import Record, maps_of, text_of, texts_of

# States are read back from the lines in STATUS.md, so these words, and `standing`, are format.
_CHINESE = {
    "offered": "待接手",
    "accepted": "已接手",
    "completed": "待验收",
    "verified": "已验收",
    "rejected": "已拒绝",
    "failed": "已失败",
    "cancelled": "已取消",
    "expired": "已过期",
    "urgent": "紧急",
    "high": "高",
    "normal": "普通",
    "low": "低",
}


def word(name: str) -> Message:
    """A state or a priority."""
    return Message(lambda say: say.pick((name, _CHINESE.get(name, name))))


def some(texts: Sequence[str], limit: int = 10) -> Message:
    """`some_of`, for texts that may be messages."""
    return Message(lambda say: some_of([say.render(text) for text in texts], limit))


def labelled(label: str, value: str) -> str:
    return msg("{label}: {value}", label=label, value=value)


def addressee(name: str, say: Language) -> str:
    return say.pick(("anyone", "任何人")) if name == ANY else name


def standing(phase: str, to: str, holder: str, say: Language) -> str:
    """`offered to codex`, `accepted by codex`, `verified`."""
    spellings = {
        "offered": (f"offered to {addressee(to, say)}", f"待 {addressee(to, say)} 接手"),
        "accepted": (f"accepted by {holder}", f"{holder} 已接手"),
        "completed": (f"completed by {holder}, not yet verified", f"{holder} 已完成，待验收"),
    }
    return say.pick(spellings[phase]) if phase in spellings else say.render(word(phase))


def criteria(offer: Record, say: Language) -> list[str]:
    """In the order that `verify --criterion N` counts them."""
    decided = [say("The probe `{name}` passes", name=name) for name in texts_of(offer, "probes")]
    return [*texts_of(offer, "acceptance"), *decided]


def caveats(handoff: Handoff) -> list[str]:
    """What the verifier must know: the inputs that were accepted though they had changed."""
    return [
        msg(
            "{by} accepted changed inputs: {summary} ({changed})",
            by=claim["by"],
            summary=text_of(claim, "summary"),
            changed=some_of(changed, 5),
        )
        for claim in handoff.claims
        if (changed := texts_of(claim, "changed"))
    ]


def findings(handoff: Handoff) -> list[str]:
    return [
        msg("Findings of round {number}: {summary}", number=number, summary=text_of(record, "summary"))
        for number, record in enumerate(handoff.revisions, 1)
    ]


def evidence(completion: Record) -> list[str]:
    return [*(text_of(each, "path") for each in maps_of(completion, "artifacts")), *texts_of(completion, "source_refs")]


def history(handoff: Handoff) -> list[str]:
    """A line for each move. Renewals that say nothing are left out."""
    told = (r for r in handoff.records[1:] if move_of(r) != "heartbeat" or text_of(r, "summary"))
    return [": ".join(filter(None, (f"{r['at']} {r['by']} {move_of(r)}", text_of(r, "summary")))) for r in told]
