"""What was committed since the notes were last brought up to date."""

from collections import Counter
from collections.abc import Sequence

from shiftkit.base.records import map_of
from shiftkit.base.text import clip
from shiftkit.evidence.drift.changes import commit_of
from shiftkit.evidence.drift.position import last_positions
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.budget import Part, bullet
from shiftkit.shift.render.relevance import Subject
from shiftkit.workspace.contents import short
from shiftkit.workspace.feature import BriefingOrder

_ROOM = 1500
_SUBJECT_COLUMNS = 80
_MOST_COMMITS = 1000
_MOST_PATHS = 100
_MOST_STEPS = 12
_WEIGHT = 6


def since_part(found: Survey, status_file: str | None) -> list[Part]:
    """Those that bear on a step come first, then the earliest: the next steps were most likely done next."""
    base, commits = _commits(found, status_file)
    if not commits:
        return []
    say, commits = found.state.say, commits[::-1]
    ranks = _ranks(found, commits)
    entries, room, listed = [], _ROOM - 100, 0
    # A bot's commits all say the same, and are told once.
    repeats = Counter(subject for _, subject, *_ in commits)
    for at in sorted(range(len(commits)), key=lambda at: -ranks[at]):
        name, subject, *_ = commits[at]
        if count := repeats.pop(subject, 0):
            entry = bullet(f"{name[:7]} {clip(subject, _SUBJECT_COLUMNS)}{f' (×{count})' * (count > 1)}", _WEIGHT)
            if (room := room - len(entry.text) - 1) < 0:
                break
            entries.append(entry)
            listed += count
    rest = f"`git log {base[:7]}..`" if base else "`git log`"
    return [Part(BriefingOrder.SINCE, say("What happened since"), entries, rest, len(commits) - listed)]


def _ranks(found: Survey, commits: Sequence[Sequence[str]]) -> list[float]:
    """Each step's best commit comes before any step's second best."""
    cited = {each.commit[:7] for each in found.stale if each.commit}
    ranks = [2.0 if name[:7] in cited else 0 for name, *_ in commits]
    texts = [" ".join(words) for _, *words in commits]
    for place, step in enumerate((*found.steps.mine, *found.steps.waiting)[:_MOST_STEPS]):
        scores = Subject(" ".join((step.text, *step.notes))).scores(texts)
        bearing = sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])
        for order, at in enumerate(bearing):
            ranks[at] = max(ranks[at], 1 / (1 + order + place / _MOST_STEPS))
    return ranks


def _commits(found: Survey, status_file: str | None) -> tuple[str, list[list[str]]]:
    """The commit that the notes stand at, and after it, latest first: an id, a subject and perhaps some paths."""
    state, relays = found.state, found.state.last_relays()
    # On an ordinary day nothing differs from what the relay saw.
    if not (state.tree and state.tree.head and status_file) or (relays and found.drift.state in ("none", "unknown")):
        return "", []
    key = [state.tree.head, status_file, [relay["id"] for relay in relays], found.drift.files]
    base, commits = state.cache.memo(
        "since", key, lambda _: _after_relays(found) if found.drift.files else _after_edit(found, status_file)
    )
    return base, commits


def _after_edit(found: Survey, status_file: str) -> tuple[str, list[list[str]]]:
    base = found.state.git.last_commit(status_file) or ""
    later = found.state.git.commits_touching(["."], since=[base], limit=_MOST_COMMITS) if base else []
    return base, [[commit.id, commit.subject] for commit in later]


def _after_relays(found: Survey) -> tuple[str, list[list[str]]]:
    """A commit that only saved files as a relay saw them is no news."""
    relays, changed = last_positions(found.state), set(found.drift.files)
    since = [name for key in ("head", "base") for relay in relays if (name := commit_of(relay, key))]
    seen = {(path, str(content)) for relay in relays for path, content in map_of(relay, "files").items()}
    paths = sorted(changed) if len(changed) <= _MOST_PATHS else ["."]
    commits = []
    for commit in found.state.git.commits_touching(paths, since=since, limit=_MOST_COMMITS):
        news = [path for path, new in commit.files.items() if path in changed and (path, short(new.after)) not in seen]
        commits += [[commit.id, commit.subject, *news[:5]]] if news else []
    return since[0] if since else "", commits
