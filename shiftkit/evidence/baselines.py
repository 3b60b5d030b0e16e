"""What is noted about the code when a note is written, and what the writer is told."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from shiftkit.base.git.runner import OutOfTime
from shiftkit.base.messages import msg
from shiftkit.base.secrets import mask
from shiftkit.evidence import cues, values
from shiftkit.evidence.definitions import DECLARED
from shiftkit.evidence.mentions import EXTENSIONS, Mention, mentions_in
from shiftkit.evidence.model import FENCED, Baseline, Note
from shiftkit.evidence.ties import Tie, definitions_of, places, terms_of, ties_of
from shiftkit.evidence.trees import Tree
from shiftkit.workspace.state import State

BUDGET = 2.0
_MOST_TIES = 16
# How many fields each kind of tie has.
_FIELDS = {
    **dict.fromkeys(("no path", "no command", "no name"), 2),
    **dict.fromkeys(("path", "command", "use", "name", "word", "place"), 3),
    **dict.fromkeys(("value", "other"), 4),
}
# How many uncommitted files a baseline lists, and with how many characters of each content id.
MOST_SEEN, SEEN_LENGTH = 16, 4


def with_role(note: Note) -> Note:
    """A note that tells of something missing is a gap."""
    prose = cues.without_code(note.text)
    is_gap = (
        note.role == "note" and note.context != FENCED and cues.GAP.search(prose) and not cues.HAPPENED.match(prose)
    )
    return note._replace(role="gap") if is_gap else note


def baselines(state: State, texts: Sequence[str]) -> list[Baseline]:
    """For each text, what it is tied to in the working tree. An empty one means that the time ran out."""
    now = Tree(state, state.git.within(BUDGET))
    head = state.tree and state.tree.head
    # Whether a text is a step is known when it is checked, so what either kind needs is kept.
    notes = [Note(state.paths.status, 0, text, "step") for text in texts]
    found: list[Baseline] = []
    with suppress(OutOfTime):
        seen = _uncommitted(now) if head and texts else ""
        now.search(terms_of(notes))
        found.extend(stored(head or "none", seen, ties_of(note, now)) for note in notes)
    return found + [{} for _ in notes[len(found) :]]


def stored(commit: str, seen: str, ties: list[Tie]) -> Baseline:
    """A path that the note spells in full is not repeated, and no credential is copied from the code."""
    fields = [[*tie[:2]] if tie[:2] == ("path", tie.path) else list(filter(None, tie)) for tie in ties]
    lines = (" = ".join(each[1::2]) for each in fields)
    kept = [
        each for each, line in zip(fields, lines, strict=True) if "".join(each).isprintable() and mask(line) == line
    ]
    return {key: value for key, value in {"at": commit[:12], "seen": seen, "ties": kept[:_MOST_TIES]}.items() if value}


def _uncommitted(now: Tree) -> str:
    """Committing this work later finishes no step that was written with it in sight."""
    paths = [path for path in sorted(now.uncommitted) if now.is_searched(path) and now.text(path)][:MOST_SEEN]
    return "".join(each[:SEEN_LENGTH] for each in now.state.git.content_ids(paths) if each)


def recorded(baseline: object) -> tuple[str, str, list[Tie]]:
    """The commit, the uncommitted work and the ties. A record can be edited, so what is malformed is passed over."""
    fields = baseline if isinstance(baseline, dict) else {}
    at, seen, ties = str(fields.get("at")), str(fields.get("seen") or ""), fields.get("ties")
    lists = [each for each in ties if isinstance(each, list)] if isinstance(ties, list) else []
    sound = [each for each in lists if each and all(isinstance(f, str) and f.strip() for f in each)]
    sound = [
        each for each in sound if "".join(each).isprintable() and not re.search(r"(?:^|/)\.\./|^/", "".join(each[2:3]))
    ]
    sound = [[*each, each[1]] if each[0] == "path" and len(each) == 2 else each for each in sound]
    whole = [Tie(*each) for each in sound if len(each) == _FIELDS.get(each[0])]
    return at if re.fullmatch("[0-9a-f]{7,64}", at) else "", seen, whole


def remarks(state: State, texts: Sequence[str]) -> list[list[str]]:
    """For each text, where the code plainly says otherwise."""
    now = Tree(state, state.git.within(BUDGET))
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
    return values.said_after(after) if is_code else ""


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
            defined = definitions_of(mention.word, now.holders(mention.word), now)
            defined = [each for each in defined if each[1].strength == DECLARED] or defined
            given = {values.plain(each.value) for _, each in defined}
            if len(given) == 1 and (value := defined[0][1].value) and not values.states(text, value):
                yield msg("`{name}` is {value} in `{path}`", name=mention.word, value=mask(value), path=defined[0][0])


def _is_missing(text: str, mention: Mention, now: Tree) -> bool:
    path = mention.text
    is_quoted = text[: mention.start].endswith("`")
    # `Next.js` is a brand.
    is_brand = not is_quoted and "/" not in path and path.endswith(".js") and (path[0].isupper() or path in cues.BRANDS)
    if path.rpartition(".")[2] not in EXTENSIONS or is_brand or path.startswith((".", "@")) or " " in path:
        return False
    if not path.isascii() or path.endswith(".env") or re.match(r"[\w-]+\.\w+/", path):
        return False
    if places(path, "", now) or now.is_on_disk(path) or now.state.paths.is_state(path):
        return False
    # Code that spells the name may write the file when it runs.
    is_written = any(
        re.search(rf"[\"'/]{re.escape(mention.word)}[\"']", now.text(p)) for p in now.holders(mention.word)
    )
    return not is_written and not (now.state.tree and now.state.git.ignored([path]))
