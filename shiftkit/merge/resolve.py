"""`resolve`: merge the state files that git left conflicted."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from shiftkit.base.errors import BadInput, MachineError, Problem, Refused
from shiftkit.base.text import some_of
from shiftkit.merge.bases import own_base
from shiftkit.merge.logs import merge_log
from shiftkit.merge.markers import Merge, Sides, settled_base, split_sides
from shiftkit.settings import SETTINGS_FILE
from shiftkit.status.merge import Merged, merge
from shiftkit.status.outline import split_lines
from shiftkit.store import files
from shiftkit.store.log_reader import LOG_LIMIT, decode_log
from shiftkit.workspace.attributes import MERGE_DRIVER
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.transaction import exclusive
from shiftkit.workspace.workspace import Workspace

_BASE, _OURS, _THEIRS = "123"


class Resolved(NamedTuple):
    """`conflicts` are those left in the state files, for a person to settle. `others` are git's in any other file."""

    resolved: tuple[str, ...]
    conflicts: tuple[Problem, ...]
    others: tuple[str, ...]
    lines: tuple[str, ...]


class _Outcome(NamedTuple):
    """`data` is None where the file stays as it is, and `line` is that of the first conflict left, or 0."""

    data: bytes | None
    line: int = 0


def resolve(ws: Workspace) -> Resolved:
    _require_settings(ws)
    with exclusive(ws):
        stages = _unmerged(ws)
        outcomes = {
            name: outcome
            for name, merger in _mergers(ws).items()
            if (outcome := _resolve_file(ws, name, stages.get(name, ""), merger))
        }
        for name, outcome in outcomes.items():
            if outcome.data is not None:
                files.replace(ws.path(name), outcome.data)
        resolved = [name for name, outcome in outcomes.items() if not outcome.line]
        staged = [name for name in resolved if ws.git.is_tracked(name)]
        if staged:
            ws.git.run("--literal-pathspecs", "add", "--force", "--", *staged)
    advice = ws.say(
        "both sides changed this; keep what is right, remove the markers, then `git add` it",
        "两边都改了这里；留下正确的内容，删掉冲突标记，再 `git add`",
    )
    conflicts = [Problem(name, outcome.line, advice) for name, outcome in outcomes.items() if outcome.line]
    others = [name for name in stages if name not in outcomes]
    kept = [name for name in resolved if stages.get(name) in (_BASE + _OURS, _BASE + _THEIRS)]
    lines = [*_resolved_lines(ws, resolved, bool(staged), kept), *map(str, conflicts), *_other_lines(ws, others)]
    nothing = ws.say("No conflict in the state files.", "状态文件没有冲突。")
    return Resolved(tuple(resolved), tuple(conflicts), tuple(others), tuple(lines if outcomes else [nothing, *lines]))


def _require_settings(ws: Workspace) -> None:
    file = files.read_text(ws.path(SETTINGS_FILE), SETTINGS_FILE)
    if file and split_sides(file.text):
        raise Refused(
            f"{SETTINGS_FILE} has a conflict, and says where the other files are; "
            "mend it by hand, then run `shiftkit resolve` again",
            code="conflict",
        )


def _unmerged(ws: Workspace) -> dict[str, str]:
    """Each path that git calls conflicted, with the numbers of its versions in the index."""
    stages: dict[str, str] = {}
    for entry in ws.git.read_fields("ls-files", "--unmerged", "-z"):
        info, _, name = entry.partition("\t")
        stages[name] = stages.get(name, "") + info[-1]
    return stages


def _mergers(ws: Workspace) -> dict[str, Merge]:
    """By the name that git knows, which for a symlink is that of its target."""
    mergers: dict[str, Merge] = {ws.paths.status: partial(merge, read=ws.outlines.read)}
    for log in (ws.facts, ws.trail):
        mergers |= {name: partial(merge_log, name=name) for name in (log.name, *log.unbooked_files)}
    mergers[ATTRIBUTES_FILE] = _merge_attributes
    return {ws.path(name).relative_to(ws.root).as_posix(): merger for name, merger in mergers.items()}


def _merge_attributes(base: str, ours: str, theirs: str) -> Merged | None:
    """Only where one side did nothing but add the lines that shiftkit writes."""
    old = set(base.splitlines())
    for side, rest in ((theirs, ours), (ours, theirs)):
        added = [line for line in side.splitlines() if line not in old]
        if old <= set(side.splitlines()) and all(re.fullmatch(rf"\S+ merge=(union|{MERGE_DRIVER})", a) for a in added):
            lines = [*rest.splitlines(), *(line for line in added if line not in rest.splitlines())]
            return Merged("".join(line + files.newline_of(rest) for line in lines), 0)
    return None


def _resolve_file(ws: Workspace, name: str, stages: str, merger: Merge) -> _Outcome | None:
    """None for a file that has no conflict, or none that shiftkit can speak to."""
    data = files.read_bytes(ws.path(name), name, LOG_LIMIT)
    if data is None:
        return None
    file = decode_log(data)
    is_status = ws.path(name) == ws.path(ws.paths.status)

    def split(text: str) -> Sides | None:
        # Markers in a code block are someone's example, unless git says that there is a conflict.
        return None if is_status and not ws.outlines.read(text).conflict_line else split_sides(text)

    marked = split_sides(file.text) if stages else split(file.text)
    sides = _sides(file.text, marked, _staged(ws, name, stages) if _OURS in stages and _THEIRS in stages else None)
    if sides is None:
        stray = ws.outlines.read(file.text).conflict_line if is_status else None
        return _Outcome(None, stray or 0) if stray or stages else None
    try:
        if is_status and stages:
            base = own_base(ws.git, lambda commit: _version(ws, commit, name) or "", sides, merger)
            sides = sides._replace(base=base)
        merged = _merge_nested(sides, merger, split)
    except BadInput:
        merged = None
    if merged is None:
        return _Outcome(None, _first_marker(file.text))
    return _Outcome(file.encode(merged.text), _first_marker(merged.text) if merged.conflicts else 0)


def _version(ws: Workspace, revision: str, name: str) -> str | None:
    """With the line ends that a checkout would give it."""
    data = ws.git.read_bytes("cat-file", "--filters", f"{revision}:./{name}")
    return None if data is None else decode_log(data).text


def _staged(ws: Workspace, name: str, stages: str) -> Sides:
    versions = (_version(ws, f":{stage}", name) if stage in stages else "" for stage in (_BASE, _OURS, _THEIRS))
    texts = [version for version in versions if version is not None]
    if len(texts) < len(Sides._fields):
        raise MachineError(f"git cannot read the conflicting versions of {name}; run `git fetch`", code="git")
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
    untouched = ((ours & theirs) - doubled) | ((ours | theirs) - base) <= present <= ours | theirs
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


def _first_marker(text: str) -> int:
    return next((number for number, line in enumerate(split_lines(text), 1) if line.startswith("<<<<<<<")), 1)


def _resolved_lines(ws: Workspace, resolved: list[str], staged: bool, kept: list[str]) -> Iterator[str]:
    say = ws.say
    if resolved:
        lead = say("Resolved and staged: ", "已解决并暂存：") if staged else say("Resolved: ", "已解决：")
        yield lead + some_of(resolved, 5)
    for name in kept:
        yield say(
            f"One side deleted {name} and the other changed it; it is kept (`git rm` removes it).",
            f"一边删除了 {name}，另一边改了它；已保留（要删除用 `git rm`）。",
        )


def _other_lines(ws: Workspace, others: list[str]) -> Iterator[str]:
    if others:
        yield ws.say("Still conflicted, and left to you: ", "仍有冲突，请自行解决：") + some_of(others, 5)
    for folder in (name.removesuffix("/STATUS.md") for name in others if name.endswith("/STATUS.md")):
        command = f"`shiftkit resolve --project {shlex.quote(folder)}`"
        yield ws.say(f"{folder} is a project of its own: ", f"{folder} 是另一个项目：") + command
