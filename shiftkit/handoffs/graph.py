"""What waits for what, as a Mermaid flowchart."""

import re

from shiftkit.base.text import clip
from shiftkit.handoffs import wording
from shiftkit.handoffs.handoff import Handoff
from shiftkit.handoffs.ledger import Ledger
from shiftkit.store.records import texts_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.state import State


def graph(state: State) -> tuple[str, ...]:
    """Every open handoff, with those it depends on (solid) and was split from (dotted)."""
    ledger = Ledger(state)
    shown = {each.id: each for each in ledger.recent if each.is_open}
    arrows = []
    for handoff in list(shown.values()):
        for arrow, names in (("-->", handoff.depends_on), ("-.->", texts_of(handoff.offer, "parent"))):
            for other in filter(None, map(ledger.current, names)):
                shown[other.id] = other
                arrows.append(f"    {_node(other)} {arrow} {_node(handoff)}")
    nodes = [f'    {_node(each)}["{_label(state, each)}"]' for each in shown.values()]
    return ("flowchart TD", *nodes, *arrows)


def _node(handoff: Handoff) -> str:
    return re.sub(r"[^0-9A-Za-z]", "_", handoff.id)


def _label(state: State, handoff: Handoff) -> str:
    text = (
        f"{handoff.id} ({state.say.render(wording.word(handoff.state(state.now)))}): {clip(mask(handoff.summary), 50)}"
    )
    return re.sub(r'["#<>`&%\[\]]', lambda found: f"#{ord(found[0])};", text)
