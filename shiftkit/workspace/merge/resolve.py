"""`resolve`: merge the state files that git left conflicted."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from functools import cache, partial
from typing import NamedTuple

from shiftkit.base import files, trust
from shiftkit.base.errors import BadInput, MachineError, Problem, Refused
from shiftkit.base.messages import Language, msg
from shiftkit.base.text import shell_word, some_of
from shiftkit.status.merge import Merged, merge
from shiftkit.status.outline import split_lines
from shiftkit.workspace.attributes import GENERATED, MERGE_DRIVER
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write_files
from shiftkit.workspace.logs.log_reader import LOG_LIMIT, decode_log
from shiftkit.workspace.merge.logs import merge_log
from shiftkit.workspace.merge.markers import Merge, Sides, settled_base, split_sides
from shiftkit.workspace.paths import ATTRIBUTES_FILE, PAGE_SUFFIX
from shiftkit.workspace.settings import SETTINGS_FILE, schema
from shiftkit.workspace.state import State

_BASE, _OURS, _THEIRS = "123"
_MARKER = r"([<>|%+\\=-])\1{6,}(?:\s|$)"
_MENTIONED = "mentioned.json"


class ResolveResult(NamedTuple):
    """`conflicts` are those left in the state files, for a person to settle. `others` are git's in any other file."""

    resolved: tuple[str, ...]
    conflicts: tuple[Problem, ...]
    others: tuple[str, ...]
    lines: tuple[str, ...]


def resolve(state: State) -> ResolveResult:
    _require_settings(state)
    with write_files(state) as changes:
        stages = state.git.conflicts()
        outcomes = {
            name: line
            for name, merger in _mergers(changes.before).items()
            if (line := _resolve_file(changes, name, stages.get(name, ""), merger)) is not None
        }
    resolved = [name for name, line in outcomes.items() if not line]
    if staged := sorted(state.git.tracked(resolved)):
        state.git.stage(staged)
    say = state.reread().say
    advice = say("both sides changed this; keep what is right, remove the markers, then `git add` it")
    conflicts = [Problem(name, line, advice) for name, line in outcomes.items() if line]
    others = [name for name in stages if name not in outcomes]
    kept = [name for name in resolved if stages.get(name) in (_BASE + _OURS, _BASE + _THEIRS)]
    lines = [*_resolved_lines(say, resolved, bool(staged), kept), *map(str, conflicts), *_other_lines(say, others)]
    lines += _mention_of_mode(state, say) if staged else []
    nothing = say("No conflict in the state files.")
    return ResolveResult(
        tuple(resolved), tuple(conflicts), tuple(others), tuple(lines if outcomes else [nothing, *lines])
    )


def _mention_of_mode(state: State, say: Language) -> list[str]:
    """Once in a working tree."""
    if state.settings[schema.RELAY_ON_BRANCH] != "status" or state.local.load(_MENTIONED):
        return []
    state.local.try_save(_MENTIONED, {"on_branch": True})
    return [
        say(
            'If you merge by pull request, `on_branch = "package"` under [relay] in {file} avoids these conflicts.',
            file=SETTINGS_FILE,
        )
    ]


def _require_settings(state: State) -> None:
    file = files.read_text(trust.inside(state.home, SETTINGS_FILE), SETTINGS_FILE)
    if file and split_sides(file.text):
        reason = msg(
            "{file} has a conflict, and says where the other files are; "
            "mend it by hand, then run `shiftkit resolve` again",
            file=SETTINGS_FILE,
        )
        raise Refused(reason, code="conflict")


def _mergers(state: State) -> dict[str, Merge]:
    """By the name that git knows, which for a symlink is that of its target."""
    pages = [name for name in state.unbooked_files if name.endswith(PAGE_SUFFIX)]
    mergers: dict[str, Merge] = dict.fromkeys((state.paths.status, *pages), partial(merge, read=state.outlines.read))
    for log in (state.facts, state.trail):
        mergers |= {name: partial(merge_log, name=name) for name in (log.name, *log.unbooked_files)}
    mergers[ATTRIBUTES_FILE] = _merge_attributes
    return {state.stored_name(name): merger for name, merger in mergers.items()}


def _merge_attributes(base: str, ours: str, theirs: str) -> Merged | None:
    """Only where one side did nothing but add the lines that shiftkit writes."""
    old, ours_only = set(base.splitlines()), rf"\S+ (merge=union|merge={MERGE_DRIVER}|{GENERATED})"
    for side, rest in ((theirs, ours), (ours, theirs)):
        added = [line for line in side.splitlines() if line not in old]
        if old <= set(side.splitlines()) and all(re.fullmatch(ours_only, a) for a in added):
            lines = [*rest.splitlines(), *(line for line in added if line not in rest.splitlines())]
            return Merged("".join(line + files.newline_of(rest) for line in lines), 0)
    return None


def _resolve_file(changes: Changes, name: str, stages: str, merger: Merge) -> int | None:
    """The line of the first conflict left, or 0. None for a file that has none that shiftkit can speak to."""
    state = changes.before
    data = files.read_bytes(state.path(name), name, LOG_LIMIT)
    if data is None:
        return None
    file = decode_log(data)
    is_status = state.path(name) == state.path(state.paths.status)
    staged = _staged(state, name, stages) if _OURS in stages and _THEIRS in stages else None

    def split(text: str) -> Sides | None:
        # Markers in a code block are someone's example, unless git says that there is a conflict.
        return None if is_status and not state.outlines.read(text).conflict_line else split_sides(text)

    marked = split_sides(file.text) if stages else split(file.text)

    def marker_in(text: str) -> int:
        if not (is_status or name.endswith(PAGE_SUFFIX)):
            return _first_line(text, _MARKER)
        # In Markdown, a marker may be an underline or an example. One that neither side wrote is not.
        written = {line.strip() for side in staged or [text] for line in split_lines(side)}
        return state.outlines.read(text).conflict_line or _first_line(text, r"([<>|%])\1{6}", but=written)

    if (sides := _sides(file.text, marked, staged)) is None:
        return marker_in(file.text) or (0 if stages else None)
    try:
        if is_status and stages:
            sides = sides._replace(base=_own_base(state, name, sides, merger))
        merged = _merge_nested(sides, merger, split)
    except BadInput:
        merged = None
    if merged is None:
        return _first_line(file.text, "<{7}") or 1
    changes.rewrite(name, file.encode(merged.text), was=data)
    return (_first_line(merged.text, "<{7}") or 1) if merged.conflicts else marker_in(merged.text)


def _version(state: State, revision: str, name: str) -> str | None:
    data = state.git.checked_out(revision, name)
    return None if data is None else decode_log(data).text


def _own_base(state: State, name: str, sides: Sides, merger: Merge) -> str:
    """Merge the several ancestors of a criss-cross merge by item. Git's own merge of them, by line, doubles items."""

    @cache
    def merged(commits: tuple[str, ...]) -> str:
        if len(commits) < 2:
            text = (_version(state, commits[0], name) or "") if commits else ""
            return settled_base(text, sides.ours, sides.theirs, merger)
        first, rest = merged(commits[:1]), merged(commits[1:])
        result = merger(merged(state.git.merge_bases(*commits)), first, rest)
        return settled_base(result.text, sides.ours, sides.theirs, merger) if result else first

    common = state.git.merge_bases("HEAD", "MERGE_HEAD")
    return merged(common) if len(common) > 1 else sides.base


def _staged(state: State, name: str, stages: str) -> Sides:
    versions = (_version(state, f":{stage}", name) if stage in stages else "" for stage in (_BASE, _OURS, _THEIRS))
    texts = [version for version in versions if version is not None]
    if len(texts) < len(Sides._fields):
        reason = msg("git cannot read the conflicting versions of {file}; run `git fetch`", file=name)
        raise MachineError(reason, code="git")
    return Sides(*texts)


def _sides(text: str, marked: Sides | None, staged: Sides | None) -> Sides | None:
    """What to merge. Whatever was typed into the file since the conflict counts, so it may need no merge at all."""
    if staged is None:
        return marked
    if text.splitlines() == staged.ours.splitlines():
        # A driver that could not start leaves our side, with no markers.
        return staged
    if marked is None:
        return None
    base, ours, theirs = (set(version.splitlines()) for version in staged)
    present = {*marked.ours.splitlines(), *marked.theirs.splitlines()}
    # Git itself drops a line that the base has twice, as a criss-cross one can, when each side kept another copy.
    doubled = {line for line, count in Counter(staged.base.splitlines()).items() if count > 1}
    expected = ((ours & theirs) - doubled) | ((ours | theirs) - base)
    untouched = expected <= present <= (ours | theirs)
    return staged if untouched else marked._replace(base=staged.base)


def _merge_nested(sides: Sides, merger: Merge, split: Callable[[str], Sides | None]) -> Merged | None:
    """A side may hold markers of its own, which someone committed."""
    settled = []
    for text in (sides.ours, sides.theirs):
        inner = split(text)
        merged = _merge_nested(inner, merger, split) if inner else Merged(text, 0)
        if merged is None or merged.conflicts:
            return None
        settled.append(merged.text)
    ours, theirs = settled
    return merger(settled_base(sides.base, ours, theirs, merger), ours, theirs)


def _first_line(text: str, pattern: str, *, but: Container[str] = ()) -> int:
    lines = enumerate(split_lines(text), 1)
    return next((number for number, line in lines if re.match(pattern, line) and line.strip() not in but), 0)


def _resolved_lines(say: Language, resolved: list[str], staged: bool, kept: list[str]) -> Iterator[str]:
    if names := some_of(resolved, 5):
        yield say("Resolved and staged: {files}", files=names) if staged else say("Resolved: {files}", files=names)
    for name in kept:
        yield say("One side deleted {file} and the other changed it; it is kept (`git rm` removes it).", file=name)


def _other_lines(say: Language, others: list[str]) -> Iterator[str]:
    if others:
        yield say("Still conflicted, and left to you: {files}", files=some_of(others, 5))
    for folder in (name.removesuffix("/STATUS.md") for name in others if name.endswith("/STATUS.md")):
        command = f"shiftkit resolve --project {shell_word(folder)}"
        yield say("{folder} is a project of its own: `{command}`", folder=folder, command=command)
