"""How states, criteria and moves read."""

from shiftkit.base.messages import Language, joined, msg
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.records import Record, maps_of, text_of, texts_of
from shiftkit.base.text import some_of
from shiftkit.team.handoffs.handoff import Handoff, move_of
from shiftkit.team.handoffs.table import ANY


def addressee(name: str, say: Language) -> str:
    return say.pick(("anyone", "任何人")) if name == ANY else name


def standing(phase: str, to: str, holder: str, say: Language) -> str:
    """`offered to codex`, `accepted by codex`, `verified`. These are read back from STATUS.md, and so are format."""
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


def criterion_flags(handoff: Handoff) -> list[str]:
    """What confirms each criterion that no probe decides."""
    return [f"--criterion {number}" for number, _ in enumerate(texts_of(handoff.offer, "acceptance"), 1)]


def complete_command(handoff: Handoff) -> str:
    """Promised outputs are evidence enough."""
    return f"shiftkit complete {handoff.id}" + ("" if texts_of(handoff.offer, "outputs") else " --artifact PATH")


def verify_command(handoff: Handoff) -> str:
    return " ".join(("shiftkit verify", handoff.id, *criterion_flags(handoff)))


def caveats(handoff: Handoff) -> list[str]:
    """What the verifier must know: the inputs that were accepted though they had changed."""
    claims = (claim for claim in handoff.claims if texts_of(claim, "changed"))
    why = ((claim["by"], noted(text_of(claim, "summary"), some_of(texts_of(claim, "changed"), 5))) for claim in claims)
    return [msg("{by} accepted changed inputs: {summary}", by=by, summary=summary) for by, summary in why]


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
    return [labelled(joined(" ", (r["at"], r["by"], word(move_of(r)))), text_of(r, "summary")) for r in told]
