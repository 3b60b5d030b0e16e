"""The search for the notes that people keep, in a project that has no STATUS.md or HANDOFF.md."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files, trust
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.repository import Git
from shiftkit.status.document import read_plain

# Names without their separators, the likeliest first.
_STATUS = r"(?:project|current|dev|work|session|agent|ai|claude)?"
_WRITTEN = (
    rf"{_STATUS}(?:status|hand(?:off|over)(?:notes)?)|(?:项目|工作)?(?:交接|交班)(?:文档|文件|说明|记录)?|引き?継ぎ?|인수인계",
    rf"{_STATUS}progress|(?:project|current|session)state|(?:项目|專案|开发|開發|当前)?(?:进度|進度|状态|狀態)|進捗",
    r"(?:whats)?next(?:steps?|session|actions)?|sessionnotes|下一步",
)
_ONLY_READ = r"todos?(?:list)?|tasks|backlog|待办(?:事项)?|待辦(?:事項)?"
_DOCUMENTS = ("docs", "doc")
# Other tools keep these up, and would trip over our lines. Of one folder, the first name is its account of the work.
_TOOL_FOLDERS = ("memory-bank", "memory_bank", "cline_docs", ".planning")
_TOOL_NAMES = ("activecontext", "currenttask", "state", "progress")

_COMMITS = 30
_HALF_LIFE = 14 * 24 * 3600
_PER_COMMIT = 0.7
_TOOL_WEIGHT = 0.8
_LIST_WEIGHT = 0.4


class Candidate(NamedTuple):
    """Of two that are kept up alike, the likelier name wins. A `weight` of 0 marks one that is only ever named."""

    rank: int
    name: str
    writable: bool
    weight: float


def candidates(root: Path) -> list[Candidate]:
    found = list(_named(root, ""))
    for folder in _listed(root):
        if folder.lower() in _DOCUMENTS and not (root / folder / "FACTS.yaml").exists():
            found += (each for each in _named(root, f"{folder}/") if _is_notes(root, each.name))
        elif folder.lower() in _TOOL_FOLDERS:
            own = dict(_markdown(root, f"{folder}/"))
            names = [own[stem] for stem in _TOOL_NAMES if stem in own]
            found += (Candidate(len(_WRITTEN), name, False, _TOOL_WEIGHT * (name == names[0])) for name in names)
    return sorted(found, key=lambda each: (each.rank, "/" in each.name, each.name))


def is_written(name: str) -> bool:
    """Whether the search would let shiftkit write to a file of this name."""
    folder, _, base = name.rpartition("/")
    return folder.lower() in ("", *_DOCUMENTS) and any(re.fullmatch(names, _stem(base)) for names in _WRITTEN)


def kept_up(root: Path, found: list[Candidate]) -> Candidate:
    """The one with the most changes of late. An uncommitted change counts as the newest commit."""
    rivals = [each for each in found if each.weight]
    if len(rivals) == 1:
        return rivals[0]
    git, names = Git(root), [each.name for each in rivals]
    tree = git.status()
    commits = git.commits_touching(names, since=(), limit=_COMMITS) if tree and tree.head else []
    changes = [(name, commit.time, age) for age, commit in enumerate(commits, 1) for name in commit.files]
    committed = {name for name, _, _ in changes}
    # Git says nothing of an ignored file, and has no log of a new one.
    edited = [
        name for name in names if not tree or name in tree.changed or not (name in committed or git.is_tracked(name))
    ]
    changes += [(name, int((root / name).stat().st_mtime), 0) for name in edited]
    newest = max((time for _, time, _ in changes), default=0)
    scores = dict.fromkeys(names, 0.0)
    for name, time, age in changes:
        scores[name] += _PER_COMMIT**age * 0.5 ** ((newest - time) // 3600 * 3600 / _HALF_LIFE)
    return max(rivals, key=lambda each: each.weight * scores[each.name])


def _named(root: Path, folder: str) -> Iterator[Candidate]:
    for stem, name in _markdown(root, folder):
        if re.fullmatch(_ONLY_READ, stem):
            yield Candidate(len(_WRITTEN) + 1, name, False, _LIST_WEIGHT)
        yield from (
            Candidate(rank, name, True, 1 - rank / 10)
            for rank, names in enumerate(_WRITTEN)
            if re.fullmatch(names, stem)
        )


def _is_notes(root: Path, name: str) -> bool:
    """A manual may have a page on its progress bar. Notes are named in capitals, have our sections, or no heading."""
    if (
        not name.rpartition("/")[2][:-3].lower().startswith(("status", "progress", "next", "tasks"))
        or name[-5:-3].isupper()
    ):
        return True
    with suppress(ShiftkitError):
        outline = read_plain((files.read_text(root / name, name) or files.TextFile("")).text)
        has_notes = any(each.role in ("next", "progress") for each in outline.sections) or any(
            item.role == "next" for item in outline.items
        )
        return has_notes or all(block.kind != "heading" or block.is_label for block in outline.blocks)
    return False


def _markdown(root: Path, folder: str) -> Iterator[tuple[str, str]]:
    """The stem and path of each Markdown file that is the project's own and is not empty."""
    for name in _listed(root / folder):
        stem, path = _stem(name), root / folder / name
        with suppress(OSError, ShiftkitError):
            if stem and path.is_file() and path.stat().st_size and trust.inside(root, folder + name):
                yield stem, folder + name


def _stem(name: str) -> str:
    return re.sub(r"[-_ ]", "", name[:-3].lower()) if name.lower().endswith(".md") else ""


def _listed(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
