"""What was committed since the notes were last brought up to date."""

from collections import Counter

from shiftkit.base.records import map_of
from shiftkit.base.text import clip
from shiftkit.evidence.drift.changes import commit_of
from shiftkit.evidence.drift.position import last_positions
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.budget import Line, listed
from shiftkit.workspace.contents import short

_MOST_LISTED = 16
_SUBJECT_COLUMNS = 80
_MOST_COMMITS = 1000
_MOST_PATHS = 100


def commits_since(found: Survey, status_file: str | None) -> list[Line]:
    """Oldest first. Of many, the earliest and the latest: what was done next, and where the work is now."""
    base, commits = _commits(found, status_file)
    # A bot's commits all say the same, and are told once.
    repeats, names = Counter(subject for _, subject in commits[::-1]), {subject: name for name, subject in commits}
    subjects = list(repeats)
    del subjects[_MOST_LISTED // 2 : -_MOST_LISTED // 2]
    entries = [
        f"{names[each][:7]} {clip(each, _SUBJECT_COLUMNS)}{f' (×{repeats[each]})' * (repeats[each] > 1)}"
        for each in subjects
    ]
    say, rest = found.state.say, f"`git log {base[:7]}..`" if base else "`git log`"
    unlisted = len(commits) - sum(repeats[each] for each in subjects)
    return listed(say("What happened since"), entries, rest, say, unlisted=unlisted)


def _commits(found: Survey, status_file: str | None) -> tuple[str, list[list[str]]]:
    """The commit that the notes stand at, and after it, latest first: each id and subject."""
    state, relays = found.state, found.state.last_relays()
    # On an ordinary day nothing differs from what the relay saw.
    if not (state.tree and state.tree.head and status_file) or (relays and found.drift.state in ("none", "unknown")):
        return "", []
    key = [state.tree.head, status_file, [relay["id"] for relay in relays], found.drift.files]
    base, commits = state.cache.memo(
        "commits-since", key, lambda _: _after_relays(found) if found.drift.files else _after_edit(found, status_file)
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
        commits += [[commit.id, commit.subject]] if news else []
    return since[0] if since else "", commits
