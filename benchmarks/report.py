"""The targets, and the Markdown tables that say whether they are met."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from benchmarks.timing import Sample

SIZES = SMALL, MEDIUM, LARGE = (100, 10_000, 100_000)
MANY_FILES = 50_000
TIMES_BASELINE = {"hook": 5, "open": 7.5, "context": 7.5, "capture": 12, "relay": 11}
TIMES_SMALL = {MEDIUM: 1.3, LARGE: 2}
TIMES_WARM = 2.5
TIMES_GIT_STATUS = 1.5
MOST_MEGABYTES = 150

BASELINE = "`python -c pass`"
TYPER = "an empty Typer program"
FRESH_CLONE = f"`open` in a fresh clone, {MEDIUM:,} facts"
BIG_OPEN = f"`open` among {MANY_FILES:,} files"
BIG_STATUS = f"`git status` among {MANY_FILES:,} files"

Timings = Mapping[str, Sample]


class Briefing(NamedTuple):
    name: str
    size: int
    shows: Sequence[str]
    omits: Sequence[str]


class Results(NamedTuple):
    timings: Timings
    resumes: Sequence[str]  # the names of the peers' commands in `timings`
    saves: Sequence[str]
    briefing: Briefing
    peer_briefings: Sequence[Briefing]


class Row(NamedTuple):
    what: str
    target: str
    figure: str = ""
    met: bool | None = None


def label(command: str, facts: int) -> str:
    return f"`{command}`, {facts:,} facts"


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def _megabytes(sample: Sample) -> float:
    return sample.peak_bytes / 10**6


def ratio(timings: Timings, what: str, base: str, limit: float, of: str) -> Row:
    row = Row(what, f"{limit}x {of}")
    if what not in timings:
        return row
    times = timings[what].seconds / timings[base].seconds
    return row._replace(figure=f"{times:.2f}x ({_ms(timings[what].seconds)})", met=times <= limit)


def ahead(timings: Timings, what: str, rivals: Sequence[str]) -> Row:
    row = Row(what, "ahead of every peer")
    if not rivals:
        return row
    best = min(rivals, key=lambda name: timings[name].seconds)
    ours, theirs = timings[what].seconds, timings[best].seconds
    return row._replace(figure=f"{_ms(ours)}; quickest peer {_ms(theirs)} ({best})", met=ours < theirs)


def memory(timings: Timings, what: str) -> Row:
    row = Row(what, f"within {MOST_MEGABYTES} MB")
    if what not in timings:
        return row
    peak = _megabytes(timings[what])
    return row._replace(figure=f"{peak:.0f} MB", met=peak <= MOST_MEGABYTES)


def _many_files(timings: Timings) -> Row:
    row = Row(BIG_OPEN, f"its time in a small one + {TIMES_GIT_STATUS}x `git status`")
    if BIG_OPEN not in timings:
        return row
    ours = timings[BIG_OPEN].seconds
    allowed = timings[label("open", SMALL)].seconds + TIMES_GIT_STATUS * timings[BIG_STATUS].seconds
    return row._replace(figure=f"{_ms(ours)}; allowed {_ms(allowed)}", met=ours <= allowed)


def _fewest_bytes(ours: Briefing, peers: Sequence[Briefing]) -> Row:
    row = Row("the briefing of a two-day project", "fewer bytes than any peer that shows the same items")
    rivals = [peer for peer in peers if set(ours.shows) <= set(peer.shows)]
    if not rivals:
        return row
    best = min(rivals, key=lambda peer: peer.size)
    figure = f"{ours.size:,} bytes; smallest peer {best.size:,} ({best.name})"
    return row._replace(figure=figure, met=ours.size < best.size)


def judge(results: Results) -> Iterator[Row]:
    timings = results.timings
    rivals = {"open": results.resumes, "context": results.resumes, "capture": results.saves, "relay": results.saves}
    for command, limit in TIMES_BASELINE.items():
        yield ratio(timings, label(command, SMALL), BASELINE, limit, "the baseline")
    for command, names in rivals.items():
        yield ahead(timings, label(command, SMALL), names)
    for facts, limit in TIMES_SMALL.items():
        for command in TIMES_BASELINE:
            yield ratio(timings, label(command, facts), label(command, SMALL), limit, f"its time at {SMALL}")
    for command in TIMES_BASELINE:
        yield memory(timings, label(command, LARGE))
    yield ratio(timings, FRESH_CLONE, label("open", MEDIUM), TIMES_WARM, "its warm time")
    yield _many_files(timings)
    yield _fewest_bytes(results.briefing, results.peer_briefings)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def targets(rows: Iterable[Row]) -> str:
    verdicts = {True: "met", False: "**missed**", None: "not measured"}
    return _table(("what", "figure", "target", "result"), [(r.what, r.figure, r.target, verdicts[r.met]) for r in rows])


def processes(timings: Timings) -> str:
    baseline = timings[BASELINE].seconds
    rows = [
        (name, f"{each.seconds * 1000:,.1f} ms", f"{each.seconds / baseline:.1f}x", f"{_megabytes(each):.0f} MB")
        for name, each in timings.items()
    ]
    return _table(("process", "median wall time", "times the baseline", "peak memory"), rows)


def render(results: Results) -> str:
    briefings = [
        (each.name, f"{each.size:,}", str(len(each.shows)), "; ".join(each.omits) or "none")
        for each in (results.briefing, *results.peer_briefings)
    ]
    return "\n\n".join(
        [
            targets(judge(results)),
            processes(results.timings),
            _table(("briefing", "bytes", "items shown", "items not shown"), briefings),
        ]
    )
