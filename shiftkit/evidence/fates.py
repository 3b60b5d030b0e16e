"""What became of a tie, and in which commit."""

import os
import re
from collections.abc import Callable

from shiftkit.evidence import cues, values
from shiftkit.evidence.definitions import (
    ASSIGNED,
    DECLARED,
    QUOTED,
    USED,
    declared_in,
    is_settings,
    is_test,
    sightings,
)
from shiftkit.evidence.mentions import mentions_in
from shiftkit.evidence.model import Evidence, Note, is_within
from shiftkit.evidence.ties import Tie, command_place, definitions_of, places
from shiftkit.evidence.trees import Tree, as_text

_MOST_RENAMES = 5
_ALIKE = 0.6


class Fates:
    """For one note. `since` is the commit of its baseline, which this clone may lack."""

    def __init__(self, note: Note, now: Tree, since: str) -> None:
        self.note = note
        self.now = now
        self.since = since
        self.has_history = bool(now.state.tree and now.state.tree.head)

    def of(self, ties: list[Tie]) -> list[Evidence]:
        found: dict[str, Evidence] = {}
        for tie in ties:
            if tie.name not in found and (evidence := self._fate(tie)):
                found[tie.name] = self._as_asked(evidence)
        # A name that went along with its file is the same news.
        moves = {each.paths for each in found.values() if each.kind in ("renamed", "replaced")}
        return [each for each in found.values() if not (each.kind in ("moved", "placed") and each.paths in moves)]

    def _fate(self, tie: Tie) -> Evidence | None:
        if tie.kind.startswith("no "):
            return self._arrival(tie)
        if tie.kind in ("value", "other"):
            return self._value(tie)
        if tie.kind == "path":
            return self._path(tie)
        if tie.kind == "command":
            return None if command_place(tie.name, self.now) else self._gone(tie, tie.name.split()[-1])
        return self._name(tie)

    def _as_asked(self, evidence: Evidence) -> Evidence:
        """A change that a step asks for does not outdate the step, and may finish it."""
        text = self.note.text
        start, end = cues.clause_at(text, max(text.find(evidence.subject), 0))
        clause = cues.without_code(text)[start:end]
        if self.note.role != "step" or cues.FORBIDDING.search(clause):
            return evidence
        if evidence.kind == "changed":
            is_asked = values.states(text, evidence.detail) or cues.SETTING.search(clause)
            return evidence._replace(kind="set") if is_asked else evidence
        # In "remove the retry from `net.py`", the file is only where the work is.
        is_site = re.search(r"\b(?:in|from|of) (?:the )?`?$", text[: text.find(evidence.subject)])
        if cues.REPLACING.search(clause) or (
            cues.REMOVING.search(clause) and not (is_site and evidence.kind != "gone")
        ):
            asked = {"gone": "removed", "renamed": "replaced", "moved": "placed", "left": "removed"}
            return evidence._replace(kind=asked.get(evidence.kind, evidence.kind))
        return evidence

    # Paths

    def _path(self, tie: Tie) -> Evidence | None:
        is_there = self.now.is_on_disk(tie.path) and not (tie.path.endswith("/") and self._is_husk(tie.path))
        if is_there or places(tie.name, self.note.file, self.now) or self._is_made_by_code(tie):
            return None
        path, commit = tie.path, None
        for _ in range(_MOST_RENAMES if self.has_history else 0):
            path, step = self._successor(path)
            commit = commit or step
            if path and (self.now.is_on_disk(path) or not step):
                # Say it as the note does, if that is still enough to find it.
                is_short = "/" not in tie.name and len(self.now.find(os.path.basename(path))) == 1
                name = (
                    os.path.basename(path) if is_short and os.path.dirname(path) == os.path.dirname(tie.path) else path
                )
                return Evidence("renamed", tie.name, name, (tie.path, path), commit)
            if not path:
                break
        return Evidence("gone", tie.name, "", (tie.path,), commit)

    def _is_husk(self, folder: str) -> bool:
        """Git leaves a folder behind for the sake of the caches in it."""
        return all("__pycache__" in at or not names for at, _, names in os.walk(self.now.state.root / folder))

    def _is_made_by_code(self, tie: Tie) -> bool:
        """An ignored file was only taken out of git, and may well be there when the project runs."""
        return self.has_history and bool(self.now.state.git.ignored([tie.path]))

    def _successor(self, path: str) -> tuple[str, str | None]:
        """The path's next name if it has one, and the commit that took it away."""
        pending = [each for each, at_head in self.now.uncommitted.items() if at_head and is_within(each, path)]
        commit = None if pending else self.now.git.removal(path)
        renames = self.now.git.renames_in(commit) if commit else self._uncommitted_renames(pending[:20])
        if not path.endswith("/"):
            return renames.get(path, ""), commit
        inside = {old[len(path) :]: new for old, new in renames.items() if old.startswith(path)}
        folders = {new.removesuffix(rest) for rest, new in inside.items() if new.endswith(f"/{rest}")}
        return folders.pop() if len(folders) == 1 else "", commit

    def _uncommitted_renames(self, paths: list[str]) -> dict[str, str]:
        """Git knows nothing of a move that is not staged."""
        added = [path for path, at_head in self.now.uncommitted.items() if not at_head][:200]
        renames = {}
        for path, data in self.now.git.contents("HEAD", paths).items():
            old = set(as_text(data).split())
            shares = {
                new: len(old & (words := set(self.now.text(new).split()))) / len(old | words) for new in added if old
            }
            if shares and max(shares.values()) >= _ALIKE:
                renames[path] = max(shares, key=shares.__getitem__)
        return renames

    # Names

    def _name(self, tie: Tie) -> Evidence | None:
        here = max((each.strength for each in self.now.sightings(tie.name, tie.path)), default=0)
        if here >= {"use": QUOTED, "word": DECLARED}.get(tie.kind, ASSIGNED) or self._is_unread(tie.path):
            return None
        holders = self.now.holders(tie.name)
        if tie.kind == "place":
            return self._place(tie, holders, is_used_here=here >= USED)
        return None if self._survives(tie, holders) else self._gone(tie, tie.name)

    def _is_unread(self, path: str) -> bool:
        """A file that has grown too large to read may still hold the name."""
        is_silent = self.now.is_on_disk(path) and not self.now.text(path)
        return is_silent and os.lstat(self.now.state.root / path).st_size > 4

    def _survives(self, tie: Tie, holders: list[str]) -> bool:
        """A definition does not live on in a string, nor in a test that still calls it."""
        for path in holders:
            least = QUOTED if tie.kind == "use" or tie.name.isupper() or is_settings(tie.path) else USED
            if tie.kind != "use" and is_test(path) and not is_test(tie.path):
                least = DECLARED
            if tie.kind == "word":
                # It may now come from a library, or be defined in a way that is not known here.
                is_called = re.search(
                    rf"(?m)(?<![\w.]){tie.name}\(|^\s*(?:from|import) .*\b{tie.name}\b", self.now.code(path)
                )
                least = least if is_called else DECLARED
            if any(each.strength >= least for each in self.now.sightings(tie.name, path)):
                return True
        return False

    def _place(self, tie: Tie, holders: list[str], *, is_used_here: bool) -> Evidence | None:
        defined = [
            each for each in definitions_of(tie.name, holders, self.now) if is_test(each[0]) <= is_test(tie.path)
        ]
        homes = list(dict.fromkeys(path for path, each in defined if each.strength == defined[0][1].strength))
        spelt = [each.text for each in mentions_in(self.note.text) if each.kind == "path"]
        named = {path for each in spelt for path in places(each, self.note.file, self.now)}
        is_ours = [path for path, _ in defined if path in named]
        if is_ours and not (self.note.role == "step" and cues.REPLACING.search(self.note.text)):
            return None
        if is_used_here and (not homes or re.search(r"(?i)import|export|\bcall|\buse|导入|导出|调用", self.note.text)):
            return None
        if not homes and not self._survives(tie, holders):
            return self._gone(tie, tie.name)
        commit, _ = self._edit(tie.name, [tie.path], lambda patch: _takes_definition(patch, tie.name, tie.path))
        if len(homes) == 1 and (commit is None or self._edit(tie.name, homes, lambda patch: True)[0]):
            return Evidence("moved", tie.name, homes[0], (tie.path, homes[0]), commit)
        return Evidence("left", tie.name, tie.path, (tie.path,), commit)

    def _gone(self, tie: Tie, word: str) -> Evidence:
        commit, patch = self._edit(word, [tie.path], lambda patch: any(word in line for line in _side(patch, "-")))
        if not patch and self.has_history:
            patch = self._uncommitted_patch(tie.path)
        if other := self._new_name(word, tie.path, patch):
            return Evidence("renamed", tie.name, tie.name.replace(word, other), (tie.path,), commit)
        return Evidence("gone", tie.name, "", (tie.path,), commit)

    def _new_name(self, word: str, path: str, patch: str) -> str | None:
        """The name on a line that took the place of its definition, and differs in nothing else."""
        for hunk in patch.split("\n@@"):
            old, new = _side(hunk, "-"), _side(hunk, "+")
            for line in old:
                if declared_in(line, path) == word and len(old) == len(new):
                    other = declared_in(new[old.index(line)], path)
                    is_same = other and line.replace(word, other, 1) == new[old.index(line)]
                    if other and is_same and other not in "\n".join(old).split() and self.now.sightings(other, path):
                        return other
        return None

    def _uncommitted_patch(self, path: str) -> str:
        import difflib

        old = as_text(self.now.git.contents("HEAD", [path]).get(path, b"")) if path in self.now.uncommitted else ""
        return "\n".join(difflib.unified_diff(old.splitlines(), self.now.text(path).splitlines(), n=0)) if old else ""

    def _edit(self, word: str, paths: list[str], is_it: Callable[[str], bool]) -> tuple[str | None, str]:
        """The commit that made the change, and its patch. None while the change is not committed."""
        if not self.has_history or any(is_it(self._uncommitted_patch(p)) for p in paths if p in self.now.uncommitted):
            return None, ""
        # It is most often the latest, and git then need not walk the rest of the history.
        edits = (each for limit in (1, 20) for each in self.now.git.edits(word, paths, self.since, limit))
        return next((each for each in edits if is_it(each[1])), (None, ""))

    # Values

    def _value(self, tie: Tie) -> Evidence | None:
        defined = definitions_of(tie.name, [tie.path], self.now)
        is_named = any(tie.path.endswith(each.text) for each in mentions_in(self.note.text) if each.kind == "path")
        if any(_gives(each.value, each.source, tie.value) for _, each in defined) or self._is_unread(tie.path):
            return None
        if not (defined and is_named):
            anywhere = definitions_of(tie.name, self.now.holders(tie.name), self.now)
            if any(_gives(each.value, each.source, tie.value) for _, each in anywhere):
                return None
            if not anywhere and not self._survives(tie, self.now.holders(tie.name)):
                return self._gone(tie, tie.name) if tie.kind == "value" else None
            defined = defined or (anywhere if len(anywhere) == 1 else [])
        valued = [(path, each.value) for path, each in defined if each.value]
        if len({values.plain(value) for _, value in valued}) != 1:
            return None
        path, value = valued[0]
        if tie.kind == "other" and not values.states(self.note.text, value):
            return None
        commit, _ = self._edit(tie.name, [path], lambda patch: _sets(patch, tie.name, value))
        return Evidence("changed", tie.name, value, (path,), commit)

    # What was asked for

    def _arrival(self, tie: Tie) -> Evidence | None:
        word = tie.name.split()[-1]
        if tie.kind == "no path":
            path = next(iter(places(tie.name, self.note.file, self.now)), None)
        elif tie.kind == "no command":
            path = command_place(tie.name, self.now)
        else:
            defined = definitions_of(word, self.now.holders(word), self.now)
            path = next((path for path, _ in defined if not is_test(path) or "test" in word.lower()), None)
        if path is None:
            return None
        commit = None
        if self.has_history and self.now.uncommitted.get(path, "tracked"):
            commit = self.now.git.arrival("" if tie.kind == "no path" else word.lstrip("-"), path, self.since)
        return Evidence("exists", tie.name, "", (path,), commit)


def _side(patch: str, sign: str) -> list[str]:
    return [line[1:] for line in patch.splitlines() if line[:1] == sign and line[:4] not in ("--- ", "+++ ")]


def _takes_definition(patch: str, word: str, path: str) -> bool:
    return any(each.strength >= ASSIGNED for each in sightings(word, path, "\n".join(_side(patch, "-"))))


def _sets(patch: str, word: str, value: str) -> bool:
    added, removed = ([line for line in _side(patch, sign) if word in line and value in line] for sign in "+-")
    return len(added) > len(removed) or (bool(added) and not any(values.states(line, value) for line in removed))


def _gives(value: str, source: str, wanted: str) -> bool:
    """A value that became the default of an expression still holds."""
    return values.plain(value) == values.plain(wanted) if value else values.states(source, wanted)
