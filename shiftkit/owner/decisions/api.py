from shiftkit.owner.decide import Answer, Decided, Decisions
from shiftkit.owner.decisions.card import Asked

__all__ = ["Answer", "Asked", "Decided", "Decisions"]
