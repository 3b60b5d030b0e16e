"""What unmerged branches, local or fetched, have recorded. It is read from git, with no checkout and no network."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Final, NamedTuple

from shiftkit.base import files
from shiftkit.base.git.branches import branch_of
from shiftkit.base.git.history import NIGHT_BRANCHES
from shiftkit.base.records import FORMAT_VERSION, Record, in_order
from shiftkit.workspace.folds.ledger import Ledger
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.logs.log import Log, LogFiles
from shiftkit.workspace.logs.log_reader import parse_log
from shiftkit.workspace.paths import FACTS_SUFFIX
from shiftkit.workspace.settings import schema
from shiftkit.workspace.site import Site

ABANDONED_AFTER = timedelta(days=14)
_LOGS = ("trail", "facts")


class LiveBranch(NamedTuple):
    """Not merged here, and not long silent. `news` has its own records by log, and its open `questions`."""

    ref: str
    tip: str
    news: dict[str, Any]


class OtherBranch:
    """Its logs hold only what is news here. `open_questions` has the ids that its own lines of Markdown name."""

    def __init__(self, site: Site, ref: str, tip: str, news: dict[str, Any]) -> None:
        self._site = site
        self.name: Final = ref.split("/", 2)[2]
        self.tip: Final = tip
        no_file = LogFiles("", (), lambda _: b"", site.cache, lambda working: working)
        self.trail: Final = Log(no_file, tuple(news["trail"]))
        self.facts: Final = Log(no_file, tuple(news["facts"]))
        self.open_questions: Final[list[str]] = news["questions"]

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.from_json({}).after(self.trail.of_kind(*SHIFT_KINDS))

    def read(self, name: str) -> files.TextFile | None:
        data = self._site.git.file_at(self.tip, name)
        return None if data is None else files.decode(data, name)


def live_branches(site: Site, now: datetime, trees: int) -> list[LiveBranch]:
    """Git is asked again only once a branch moves or a worktree goes."""
    git, tips = site.git, site.git.branch_tips()
    head = tips and (tips.get(f"refs/heads/{git.current_branch()}") or git.head())
    if not head or set(tips.values()) == {head} or site.settings[schema.PRIVATE]:
        return []
    cutoff, default = now - ABANDONED_AFTER, git.default_branch() or ""

    def make(earlier: Any) -> dict[str, Any]:
        lasting = {branch_of(default), git.current_branch()}
        dates = git.unmerged(tips, cutoff.timestamp(), lasting)
        latest = {branch_of(ref): date for ref, date in sorted(dates.items(), key=lambda pair: pair[1])}
        # A record counts for the first that has it: the default branch, and a branch before one that builds on it.
        refs = sorted(
            (ref for ref in dates if not branch_of(ref).startswith(NIGHT_BRANCHES)),
            key=lambda ref: (0 if branch_of(ref) == branch_of(default) else latest[branch_of(ref)], -dates[ref]),
        )
        # What a branch adds to the default one holds until it moves. What that one adds to HEAD does not.
        keys = {r: tips[r] + (f" {head}" if branch_of(r) == branch_of(default) or not default else "") for r in refs}
        news = _news(site, list(keys.values()), tips.get(default, head), earlier["news"] if earlier else {})
        return {"keys": keys, "news": news}

    kept = site.cache.memo("branches", [tips, head, default, cutoff.date(), trees, site.paths], make)
    return [LiveBranch(ref, tips[ref], kept["news"][key]) for ref, key in kept["keys"].items() if key in kept["news"]]


def _news(site: Site, keys: list[str], default: str, earlier: dict[str, Any]) -> dict[str, Any]:
    """A key is a tip, with the commit to compare it with unless that is the `default`."""
    paths, news = site.paths, {key: earlier[key] for key in keys if key in earlier}
    wanted = {key if " " in key else f"{key} {default}": key for key in keys if key not in news}
    watched = (paths.trail, paths.facts, paths.unbooked, paths.status, paths.streams)
    for pair, added in site.git.lines_added(list(wanted), watched).items():
        notes = b"".join(lines for name, lines in added.items() if name.lower().endswith(".md"))
        logs = {name: lines for name, lines in added.items() if not name.lower().endswith(".md")}
        facts = [logs.pop(name) for name in list(logs) if name == paths.facts or name.endswith(FACTS_SUFFIX)]
        asked = re.findall(r"<!-- (q-\w+) -->", notes.decode(errors="replace"))
        news[wanted[pair]] = {"trail": _records([*logs.values()]), "facts": _records(facts), "questions": asked}
    # A squash leaves no mark in git, but the default branch has the records.
    apart = [each for key, each in news.items() if " " not in key and (each["trail"] or each["facts"])]
    merged = ids_at(site, default) if apart else set()
    for each in apart:
        each |= {log: [record for record in each[log] if record["id"] not in merged] for log in _LOGS}
    return news


def _records(added: Sequence[bytes]) -> list[Record]:
    lines = b"".join(line + b"\n" for each in added for line in each.split(b"\n") if line.startswith(b'- {"'))
    return in_order(entry.record for entry in parse_log(lines, "").entries if entry.record["v"] <= FORMAT_VERSION)


def ids_at(site: Site, commit: str) -> set[str]:
    """Of the records that shiftkit wrote into that commit's logs."""
    logs = site.git.files_at(commit, site.paths.trail, site.paths.facts, site.paths.unbooked) or {}
    return set(re.findall(r'"id": "([^"]+)"', b"".join(logs.values()).decode(errors="replace")))


def with_news(site: Site, live: Sequence[LiveBranch], own: Log, trees: Sequence[Log]) -> list[OtherBranch]:
    """Those that have records which no working tree has, nor an earlier branch."""
    heard = {record["id"] for trail in (own, *trees) for record in trail.recent()} if live else set()
    found = []
    for ref, tip, news in live:
        trail = [r for r in news["trail"] if r["id"] not in heard and not (own.has_older and own.holds(r["id"]))]
        heard.update(record["id"] for record in trail)
        if trail:
            found.append(OtherBranch(site, ref, tip, news | {"trail": trail}))
    return found
