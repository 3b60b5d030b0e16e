"""What is noted about the code when a note is written or settled, and what the writer is told."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from shiftkit.base.git.runner import OutOfTime
from shiftkit.base.messages import msg
from shiftkit.base.records import Record
from shiftkit.base.secrets import find_credential
from shiftkit.evidence import cues, literals
from shiftkit.evidence.definitions import DECLARED
from shiftkit.evidence.mentions import EXTENSIONS, Mention, live_mentions, mentions_in, terms_of
from shiftkit.evidence.model import Baseline, Note, Tie
from shiftkit.evidence.past import Dates, History
from shiftkit.evidence.review import BUDGET
from shiftkit.evidence.ties import given, kinds
from shiftkit.evidence.trees import Tree
from shiftkit.workspace.state import State

_MOST_TIES = 16


def present_ties(state: State, notes: Sequence[Note]) -> list[list[Tie]]:
    """What each note is tied to in the working tree, for as many as the time allows."""
    now = Tree(state, BUDGET)
    found: list[list[Tie]] = []
    with suppress(OutOfTime):
        now.search(terms_of(notes))
        found.extend(kinds.ties_of(note, now) for note in notes)
    return found


def baselines(state: State, texts: Sequence[str], file: str = "") -> list[Baseline]:
    """As of now, for notes of the status file or of this one. An empty one means that the time ran out."""
    # Whether a text is a step is known when it is checked, so what either kind needs is kept.
    notes = [Note(file or state.paths.status, 0, text, "step") for text in texts]
    found = [_stored((state.tree and state.tree.head) or "none", ties) for ties in present_ties(state, notes)]
    return found + [{} for _ in notes[len(found) :]]


def inherited(state: State, notes: Sequence[Note]) -> list[Baseline]:
    """For lines that were typed by hand: as of the commit that wrote each, or of now. Empty where the time ran out."""
    now = Tree(state, BUDGET)
    found: dict[Note, Baseline] = {}
    with suppress(OutOfTime):
        dates = Dates(now, notes)
        new = [note for note in notes if not dates.last(note)]
        found.update(zip(new, baselines(state, [note.text for note in new]), strict=True))
        old = {note: dates.last(note) for note in notes if note not in found}
        now.search(terms_of(old))
        lost: dict[str, set[str]] = {}
        for note, commit in old.items():
            lost.setdefault(commit, set()).update(kinds.lost_words(note, live_mentions(note), now))
        history = History(now, lost)
        found.update((note, _stored(commit, kinds.ties_of(note, history.at[commit]))) for note, commit in old.items())
    return [found.get(note, {}) for note in notes]


def settle(state: State, note: Note) -> tuple[Record, list[str]]:
    """The note holds as things are now, so it is tied anew. Returns the fields to record, and the paths let go."""
    fields, gone = given.retaken(state, note.given)
    return fields | {"baseline": baselines(state, ["" if note.is_ticked else note.text], note.file)[0]}, gone


def _stored(commit: str, ties: list[Tie]) -> Baseline:
    """A path that the note spells in full is not repeated."""
    safe = (tie for tie in ties if not (tie.value and find_credential(f"{tie.name} = {tie.value}")))
    fields = ([*tie[:2]] if tie[:2] == ("path", tie.path) else list(filter(None, tie[:4])) for tie in safe)
    kept = [each for each in fields if "".join(each).isprintable()][:_MOST_TIES]
    return {"at": commit[:12]} | ({"ties": kept} if kept else {})


def remarks(state: State, texts: Sequence[str]) -> list[list[str]]:
    """For each text, where the code plainly says otherwise."""
    now = Tree(state, BUDGET)
    found: list[list[str]] = []
    with suppress(OutOfTime):
        now.search(each.word for text in texts for each in mentions_in(text) if _value_said(text, each))
        found.extend(list(dict.fromkeys(_remarks(text, now))) for text in texts)
    return found + [[] for _ in texts[len(found) :]]


def _value_said(text: str, mention: Mention) -> str:
    is_name = mention.kind in ("name", "word") or (mention.kind == "setting" and not mention.word.isalpha())
    is_code = is_name or (mention.kind == "setting" and (mention.word.isupper() or "`" in text[: mention.start][-1:]))
    after = re.sub(
        r"^(`?) ?(?:from|从) ?\S+? ?(?:to|改[为成到]|[提调升降]\w?[为到]|→|->)", r"\1 to", text[mention.end :]
    )
    return literals.said_after(after) if is_code else ""


def _remarks(text: str, now: Tree) -> Iterator[str]:
    prose = cues.without_code(text)
    for mention in mentions_in(text):
        clause = prose[slice(*cues.clause_at(prose, mention.start))]
        if mention.kind == "path":
            # Where something was moved to has to be there.
            is_target = re.search(r"(?:\b(?:in)?to|为|到|成) ?`?$", text[: mention.start])
            denials = (*(() if is_target else (cues.PAST,)), cues.GAP, cues.REMOVING, cues.FORBIDDING, cues.ELSEWHERE)
            if not any(cue.search(clause) for cue in denials) and _is_missing(text, mention, now):
                yield msg("there is no file `{path}`", path=mention.text)
        elif _value_said(text, mention) and not re.search(r"\b(?:was|were)\b|原来|曾|以前", clause):
            defined = now.definitions(mention.word, now.holders(mention.word))
            defined = [each for each in defined if each[1].strength == DECLARED] or defined
            given = {literals.plain(each.value) for _, each in defined}
            if len(given) == 1 and (value := defined[0][1].value) and not literals.states(text, value):
                shown = literals.shown(mention.word, value)
                yield msg("`{name}` is {value} in `{path}`", name=mention.word, value=shown, path=defined[0][0])


def _is_missing(text: str, mention: Mention, now: Tree) -> bool:
    path = mention.text
    is_quoted = text[: mention.start].endswith("`")
    # `Next.js` is a brand.
    is_brand = not is_quoted and "/" not in path and path.endswith(".js") and (path[0].isupper() or path in cues.BRANDS)
    if path.rpartition(".")[2] not in EXTENSIONS or is_brand or path.startswith((".", "@")) or " " in path:
        return False
    if not path.isascii() or path.endswith(".env") or re.match(r"[\w-]+\.\w+/", path):
        return False
    if now.find(path) or now.is_on_disk(path) or now.state.paths.is_state(path):
        return False
    # Code that spells the name may write the file when it runs.
    is_written = any(
        re.search(rf"[\"'/]{re.escape(mention.word)}[\"']", now.text(p)) for p in now.holders(mention.word)
    )
    return not is_written and not (now.state.tree and now.state.git.ignored([path]))
