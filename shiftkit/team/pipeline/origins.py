"""What a stage's files hold, and which inputs its outputs were made from. The trail keeps that for every clone."""

import os
from collections.abc import Sequence
from functools import cached_property

from shiftkit.base.git.fingerprints import LISTED_FILES
from shiftkit.base.records import Record, map_of, tag
from shiftkit.base.snapshot import UNREADABLE, Snapshot, is_litter, matching
from shiftkit.base.unchanged import WhileUnchanged
from shiftkit.workspace.commit import write
from shiftkit.workspace.state import State

MADE = "pipeline.made"


def in_unit(unit: str, name: str) -> str:
    return os.path.normpath(os.path.join(unit, name)).replace(os.sep, "/")


class StageFiles:
    """The files that a stage's `needs` or `makes` stand for, from the project's root. `lacking` names have none."""

    def __init__(self, state: State, unit: str, names: Sequence[str], but: Sequence[str] = ()) -> None:
        found = {name: _files(state, unit, name) for name in names}
        self._state = state
        self._by_name = {in_unit(unit, name): sorted(paths.difference(but)) for name, paths in found.items()}
        self.paths = sorted({path for paths in self._by_name.values() for path in paths})
        self.lacking = tuple(name for name in names if not found[name])

    @cached_property
    def ids(self) -> dict[str, str]:
        """By path. A name with very many files has one id for them all, since people read the trail."""
        root = self._state.root.resolve()
        ids: dict[str, str] = {}
        for name, paths in self._by_name.items():
            # A link counts as what it leads to.
            real = [os.path.relpath(os.path.realpath(root / path), root) for path in paths]
            taken = Snapshot.take(root, real, WhileUnchanged(root, self._state.cache, f"stage-{tag(name)}")).files
            own = {path: taken[target] for path, target in zip(paths, real, strict=True)}
            ids |= own if len(own) <= LISTED_FILES or UNREADABLE in own.values() else {name: tag(repr(own))}
        return ids

    def saved(self, name: str) -> list[int]:
        """The times of the files that one of `ids` stands for."""
        return [(self._state.root / path).stat().st_mtime_ns for path in self._by_name.get(name, [name])]


def _files(state: State, unit: str, pattern: str) -> set[str]:
    """An empty file is a placeholder."""
    paths = (in_unit(unit, name) for name in matching(state.root / unit, pattern) if is_meant(name, pattern))
    return {path for path in paths if (state.root / path).stat().st_size}


def is_meant(path: str, pattern: str) -> bool:
    """Litter and a file such as `.gitignore` count only where the pattern asks for the like."""
    name, asked = os.path.basename(path), os.path.basename(pattern)
    return (not is_litter(name) or is_litter(asked)) and (not name.startswith(".") or asked.startswith("."))


def compare(state: State, stage: str, inputs: StageFiles, outputs: StageFiles) -> tuple[list[str], Record]:
    """The inputs that an output was not made from, and the record's fields for the outputs that the trail lacks."""
    if outputs.lacking or not inputs.paths:
        return [], {}
    records = [record for record in state.trail.of_kind(MADE) if record.get("stage") == stage]
    changed, unseen = set(), {}
    for name, content in outputs.ids.items():
        origins = [_since(record, inputs) for record in records if map_of(record, "makes").get(name) == content]
        if not origins:
            unseen[name] = content
        elif all(origins):
            changed |= origins[-1]
    if not unseen:
        return sorted(changed), {}
    # Nothing was recorded since these appeared, so only times can tell whether an input changed after them.
    made = min(time for name in unseen for time in outputs.saved(name))
    doubtful = _since(records[-1], inputs) & inputs.ids.keys() if records else inputs.ids
    newer = {name for name in doubtful if max(inputs.saved(name)) > made}
    if newer and _only_checked_out(state, inputs.paths, outputs.paths):
        newer = set()
    fields = {"stage": stage, "needs": inputs.ids | dict.fromkeys(sorted(newer), ""), "makes": unseen}
    return sorted(changed | newer), {} if UNREADABLE in (inputs.ids | unseen).values() else fields


def _since(record: Record, inputs: StageFiles) -> set[str]:
    """An input that this tree lacks altogether, such as footage that git ignores, proves nothing."""
    changed = Snapshot(map_of(record, "needs")).diff(Snapshot(inputs.ids))
    return changed & inputs.ids.keys() if inputs.lacking else changed


def _only_checked_out(state: State, inputs: list[str], outputs: list[str]) -> bool:
    """A clone or a switch of branch sets the times anew. For committed files, the order of the commits counts."""
    paths = [*inputs, *outputs]
    if state.tree is None or not state.tree.changed.keys().isdisjoint(paths) or state.git.tracked(paths) != set(paths):
        return False
    return state.git.last_commit(*paths) == state.git.last_commit(*outputs)


def record_origins(state: State, origins: Sequence[Record]) -> None:
    with write(state) as changes:
        for fields in origins:
            summary = state.file_language("The inputs of {stage} were noted", stage=fields["stage"])
            changes.add_to_trail(changes.draft(MADE, "m", summary=summary, **fields))
