"""What a capture records so that notes can check themselves: their baselines, and which marks are settled."""

from collections.abc import Sequence

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import clip
from shiftkit.evidence.model import Baseline
from shiftkit.notes.facts import marks
from shiftkit.notes.fragments import holds, match
from shiftkit.status.outline import Item, Role, item_key
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.folds.ledger import Edit
from shiftkit.workspace.state import State

_TIED: tuple[Role, ...] = ("next", "pitfalls", "index")


def typed_baselines(state: State, edits: Sequence[Edit], adopted: Sequence[str]) -> dict[str, Baseline]:
    """By key. A typed line goes by its own age, so that noticing it settles nothing."""
    # Git dates the lines that predate shiftkit, and copying that for a whole file would swamp the trail.
    labels = {edit.label for edit in edits if edit.op == "add"} | set(
        adopted if adopted and not state.git.last_commit(state.paths.status) else ()
    )
    items = [item for item in _open_items(state, labels) if item_key(item.text) not in state.ledger.baselines]
    found = marks.typed_baselines(state, [(item, item.text) for item in items])
    return {item_key(item.text): baseline for item, baseline in zip(items, found, strict=True) if baseline}


def written_baselines(changes: Changes, edits: Sequence[Edit]) -> dict[str, Baseline]:
    """By key. Moving a step to the top does not vouch for it."""
    state = changes.state
    own = (edit for edit in edits if edit.role in _TIED and edit.op in ("add", "first") and not edit.hand)
    added = {f"{edit.role}:{item_key(edit.text)}" for edit in own}
    moved = {item_key(item.text) for item in _open_items(changes.before, added)}
    moved -= {edit.item for edit in edits if edit.op in ("drop", "close")}
    texts = [item.text for item in _open_items(state, added) if item_key(item.text) not in moved]
    found = zip(texts, marks.fresh_baselines(state, texts), strict=True)
    return {item_key(text): baseline for text, baseline in found if baseline}


def _open_items(state: State, labels: set[str]) -> list[Item]:
    items = (item for role in _TIED for item in state.status.items(role) if not item.done) if labels else ()
    return [item for item in items if f"{item.role}:{item_key(item.text)}" in labels]


def keep(
    changes: Changes, fragments: Sequence[str], unverified: Sequence[Item]
) -> tuple[dict[str, Baseline], list[Item]]:
    """Settle the notes that hold these words. Returns their new baselines, and the unverified lines among them."""
    from shiftkit.evidence.baselines import settle
    from shiftkit.notes.facts.api import confirm
    from shiftkit.shift.checks.survey import Survey

    state, say = changes.state, changes.state.say
    survey = Survey(state, all_facts=True, patient=True)
    book, found = survey.notebook, survey.review.marks
    notes = {Item("next", note.text, number, number, done=False): note for number, note in enumerate(book.notes)}
    doubtful = {fact.id for fact in survey.facts if fact.state == "doubtful"}
    marked = {each.note[:3] for each in found if each.grade != "lapsed"}
    waiting = [item for item, note in notes.items() if note[:3] in marked or note.key in doubtful]
    baselines: dict[str, Baseline] = {}
    verified: list[Item] = []
    for fragment in fragments:
        by_id = (item for item, note in notes.items() if note.key == fragment.strip() and note.key in book.facts)
        # Words that several notes share mean the one that waits to be settled.
        item = next(by_id, None) or match(fragment, [*unverified, *waiting, *notes], prefer=waiting)
        if item is None:
            reason = msg(
                "no note holds {fragment!r}; `shiftkit check` lists those that are marked", fragment=clip(fragment, 40)
            )
            raise BadInput(reason, code="no_match")
        verified += [item] if item in unverified else []
        # The same words in two places are one note.
        twins = [notes[each] for each in (*waiting, item) if each in notes and each.text == item.text]
        for key, note in {note.key: note for note in twins}.items():
            if key in book.facts:
                confirm(changes, key)
            else:
                baselines[key] = settle(state, note)[0]["baseline"]
        changes.remarks.append(say("Kept: {text}", text=clip(item.text, 80)))
    return baselines, verified


def is_news(state: State, fragments: Sequence[str]) -> bool:
    """Whether these words still name a marked note: the same `--keep` on new evidence is no retry."""
    from shiftkit.shift.checks.survey import Survey

    survey = Survey(state)
    texts = [each.text for each in survey.stale] + [f"{f.text} {f.id}" for f in survey.facts if f.state == "doubtful"]
    return any(holds(text, fragment) for text in texts for fragment in fragments)
