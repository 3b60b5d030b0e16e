"""How states, criteria and steps read, in both languages."""

from shiftkit.base.messages import Language
from shiftkit.base.text import some_of
from shiftkit.handoffs.state import Handoff, step_of
from shiftkit.handoffs.table import ANY
from shiftkit.store.records import Record, maps_of, text_of, texts_of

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


def word(name: str, say: Language) -> str:
    """A state or a priority."""
    return say(name, _CHINESE.get(name, name))


def addressee(name: str, say: Language) -> str:
    return say("anyone", "任何人") if name == ANY else name


def standing(state: str, to: str, holder: str, say: Language) -> str:
    """`offered to codex`, `accepted by codex`, `verified`."""
    if state == "offered":
        return say(f"offered to {addressee(to, say)}", f"待 {addressee(to, say)} 接手")
    if state == "accepted":
        return say(f"accepted by {holder}", f"{holder} 已接手")
    if state == "completed":
        return say(f"completed by {holder}, not yet verified", f"{holder} 已完成，待验收")
    return word(state, say)


def criteria(offer: Record, say: Language) -> list[str]:
    """In the order that `verify --criterion N` counts them."""
    decided = [say(f"The probe `{name}` passes", f"探针 `{name}` 通过") for name in texts_of(offer, "probes")]
    return [*texts_of(offer, "acceptance"), *decided]


def caveats(handoff: Handoff, say: Language) -> list[str]:
    """What the verifier must know: the inputs that were accepted though they had changed."""
    return [
        say(f"{claim['by']} accepted changed inputs: ", f"{claim['by']} 接手时输入已变：")
        + f"{text_of(claim, 'summary')} ({some_of(changed, 5)})"
        for claim in handoff.claims
        if (changed := texts_of(claim, "changed"))
    ]


def findings(handoff: Handoff, say: Language) -> list[str]:
    return [
        say(f"Findings of round {number}: ", f"第 {number} 轮意见：") + text_of(record, "summary")
        for number, record in enumerate(handoff.revisions, 1)
    ]


def evidence(completion: Record) -> list[str]:
    return [*(text_of(each, "path") for each in maps_of(completion, "artifacts")), *texts_of(completion, "source_refs")]


def history(handoff: Handoff) -> list[str]:
    """A line for each step. Renewals that say nothing are left out."""
    told = (r for r in handoff.records[1:] if step_of(r) != "heartbeat" or text_of(r, "summary"))
    return [
        f"{r['at']} {r['by']} {step_of(r)}" + (f": {said}" if (said := text_of(r, "summary")) else "") for r in told
    ]
