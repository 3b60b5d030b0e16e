"""A list of steps that the rest of its file has overtaken.

A list with no checkboxes shows no progress. If its first step is ticked off elsewhere, it is older than those ticks,
and nothing in the file says how much of it is left.
"""

from itertools import takewhile

from shiftkit.base.terms import terms
from shiftkit.status.document import Document
from shiftkit.status.outline import Item, item_key
from shiftkit.workspace.state import State

_TICKS = ("[x]", "[X]", "✅")
_LEAST_WORDS = 3
# In a language whose endings are not known, so many letters stand for a word.
_STEM = 5


def overtaken(state: State, document: Document) -> tuple[list[Item], int]:
    """The steps in doubt until the first is kept or closed, and the line, from 1, that ticks it off."""
    plain = list(takewhile(lambda step: "[]" not in "".join(document.lines[step.start].split()), document.steps("")))
    if not plain or (key := item_key(plain[0].text)) in state.ledger.baselines or key in state.ledger.closed:
        return [], 0
    wanted = _words(plain[0].text)
    for number, line in enumerate(document.lines if len(wanted) >= _LEAST_WORDS else ()):
        is_ticked = (
            line.lstrip().lstrip("-*+").lstrip().startswith(_TICKS) and not plain[0].start <= number < plain[0].end
        )
        if is_ticked and wanted <= (said := _words(line)) and len(said) <= 2 * len(wanted):
            return _same_list(document, plain), number + 1
    return [], 0


def _words(text: str) -> set[str]:
    return {word if word.isascii() else word[:_STEM] for word in terms(text) if len(word) > 1 or word.isdecimal()}


def _same_list(document: Document, steps: list[Item]) -> list[Item]:
    source = document.steps_source
    return [step for step in steps if source is None or source.start <= step.start < source.end]
