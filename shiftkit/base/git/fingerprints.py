"""Fingerprints of a file, a folder or some lines of a file, and what differs from one now."""

import hashlib
import os
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, Literal, NamedTuple

from shiftkit.base.cache import Cache
from shiftkit.base.errors import BadInput
from shiftkit.base.files import MEGABYTE, encoding_of, error_handler, machine_errors
from shiftkit.base.git.repository import Git
from shiftkit.base.local import LocalFolder
from shiftkit.base.messages import joined, msg, msg_plural
from shiftkit.base.records import Record, maps_of, tag
from shiftkit.base.snapshot import Snapshot, content_of
from shiftkit.base.text import clip, some_of
from shiftkit.base.unchanged import WhileUnchanged

# A larger folder keeps no list of its files: the list is stored in a record that people read.
LISTED_FILES = 50

# These only keep a folder in git while all that matters in it is ignored.
_FOLDER_KEEPERS = (".gitignore", ".gitkeep", ".keep")
_LISTED_DIGITS = 8

Kind = Literal["file", "folder", "lines"]


class Fingerprint(NamedTuple):
    """A file's `size` and `sha256` are its real ones; `sha256_lf` is kept for text that has CRLF line ends.

    For a folder and for lines, both are taken with LF line ends, and `items` counts the files or the lines.
    """

    path: str
    kind: Kind
    size: int
    sha256: str
    sha256_lf: str | None = None
    words: tuple[str, ...] = ()
    items: int = 0
    files: tuple[tuple[str, str], ...] = ()
    portable: bool = True

    @property
    def spec(self) -> str:
        """What `take` needs to take it again."""
        return f"{self.path}#{','.join(self.words)}" if self.words else self.path

    @property
    def content(self) -> str:
        """The digest by which two versions are compared: line ends do not count."""
        return self.sha256_lf or self.sha256

    def to_json(self) -> dict[str, Any]:
        """Defaults are left out."""
        defaults = {**self._field_defaults, "kind": "file"}
        value = {key: each for key, each in self._asdict().items() if key not in defaults or each != defaults[key]}
        return value | {key: form(value[key]) for key, form in (("words", list), ("files", dict)) if key in value}

    @classmethod
    def from_json(cls, value: object) -> "Fingerprint":
        """Raises `BadInput` for a damaged one. Numbers and flags may be text, as front matter gives them."""
        if isinstance(value, Mapping):
            path, kind, sha256 = value.get("path"), value.get("kind", "file"), value.get("sha256")
            words, listed, lf = value.get("words", []), value.get("files", {}), value.get("sha256_lf")
            size, items = str(value.get("size")), str(value.get("items", 0))
            if (
                isinstance(path, str)
                and isinstance(sha256, str)
                and kind in ("file", "folder", "lines")
                and isinstance(words, list)
                and isinstance(listed, Mapping)
                and all(number.isdecimal() and len(number) < 20 for number in (size, items))
            ):
                files = tuple((str(name), str(digest)) for name, digest in listed.items())
                portable = value.get("portable") not in (False, "false")
                words = tuple(map(str, words))
                return cls(path, kind, int(size), sha256, str(lf) if lf else None, words, int(items), files, portable)
        raise BadInput(msg("{value} is not a fingerprint", value=clip(repr(value), 80)), code="fingerprint")


def listed_in(record: Record | None, key: str) -> list[Fingerprint]:
    return [Fingerprint.from_json(each) for each in maps_of(record or {}, key)]


def project_path(root: Path, given: str, *, base: Path) -> str:
    """A typed path as files hold it: from the root with forward slashes, or absolute when it is outside.

    A relative path is looked for under `base`, then under `root`. A `#word` suffix is kept.
    """
    if not given.strip() or "\0" in given:
        raise BadInput(msg("{path} is not a usable path", path=f"{given!r:.60}"))
    spellings = [(given, ""), *((path, given[len(path) :]) for path in _before_hashes(given))]
    spellings += [(path.replace("\\", "/"), suffix) for path, suffix in spellings]
    places = [(folder / os.path.expanduser(path), suffix) for path, suffix in spellings for folder in (base, root)]
    place, suffix = next((each for each in places if os.path.lexists(each[0])), places[0])
    written, resolved, real_root = Path(os.path.abspath(place)), Path(os.path.realpath(place)), root.resolve()
    if not resolved.is_relative_to(real_root):
        return resolved.as_posix() + suffix
    # A link within the project keeps its own name, so that pointing it elsewhere counts as a change.
    as_written = written.is_relative_to(root) and Path(os.path.realpath(written)) == resolved
    return (written.relative_to(root) if as_written else resolved.relative_to(real_root)).as_posix() + suffix


def is_within(path: str, folder: str) -> bool:
    """Whether the path is this file or folder, or lies under it. Both are as `project_path` gives them."""
    return f"{path}/".startswith(f"{folder}/")


def _before_hashes(spec: str) -> list[str]:
    return [spec[:index] for index in range(len(spec) - 1, 0, -1) if spec[index] == "#"]


def take(root: Path, spec: str, git: Git) -> Fingerprint:
    """The fingerprint of `PATH`, or of `PATH#word,word`: the lines that hold any of those words."""
    spec = project_path(root, spec, base=root)
    path = next((each for each in (spec, *_before_hashes(spec)) if os.path.exists(root / each)), None)
    if path is None:
        raise BadInput(msg("{path} does not exist", path=clip(spec, 200)), code="missing")
    words = tuple(dict.fromkeys(filter(None, map(str.strip, spec[len(path) + 1 :].replace("，", ",").split(",")))))
    if path != spec and not (words and (root / path).is_file()):
        given = clip(spec, 200)
        raise BadInput(msg("{path}: `#` needs a file before it and words after it, as in app.py#LIMIT", path=given))
    with machine_errors(msg("cannot read {file}", file=path)):
        found = _measure(root, path, words, git)
    if found is None:
        raise BadInput(msg("{path} is neither a regular file nor a folder", path=path))
    if found.kind != "file" and found.items == sum(name in _FOLDER_KEEPERS for name, _ in found.files):
        no_line = msg(
            "{path} has no line with {words}, so its fingerprint would check nothing", path=path, words=some_of(words)
        )
        no_file = msg("{path} holds no file, or only ignored ones, so its fingerprint would check nothing", path=path)
        raise BadInput(no_line if words else no_file, code="empty")
    portable = not _is_absolute(path)
    return found._replace(files=found.files if portable and found.items <= LISTED_FILES else (), portable=portable)


def difference(root: Path, fingerprint: Fingerprint, git: Git, *, with_sizes: bool = True) -> str | None:
    """What differs now, worded to follow the path ("is missing"); None when nothing does."""
    place = root / fingerprint.path
    if not os.path.exists(place):
        return msg("is missing")
    if not _is_absolute(fingerprint.path) and not place.resolve().is_relative_to(root.resolve()):
        return msg("now leads outside the project")
    if place.is_dir() != (fingerprint.kind == "folder"):
        return msg("is now a folder") if place.is_dir() else msg("is no longer a folder")
    try:
        now = _measure(root, fingerprint.path, fingerprint.words, git)
    except OSError as error:
        return msg("cannot be read ({reason})", reason=error.strerror)
    if now is None:
        return msg("is no longer a regular file")
    if now.content == fingerprint.content:
        return None
    # A record may come from a stranger, so nothing more is told of what lies outside the project.
    is_brief = _is_absolute(fingerprint.path) or (now.kind == "file" and not with_sizes)
    return msg("changed") if is_brief else _describe(fingerprint, now)


def _describe(then: Fingerprint, now: Fingerprint) -> str:
    sizes = msg("{before} -> {after} bytes", before=then.size, after=now.size)
    if then.size == now.size:
        sizes = msg_plural("same size, {count} byte", "same size, {count} bytes", now.size)
    if then.kind == "file":
        return msg("changed ({details})", details=sizes)
    if then.kind == "lines":
        words = some_of(then.words)
        if not now.items:
            return msg("no longer has a line with {words}", words=words)
        if then.items == now.items:
            return msg("changed in the lines with {words}", words=words)
        lines = msg_plural("{before} -> {count} line", "{before} -> {count} lines", now.items, before=then.items)
        return msg("changed in the lines with {words} ({lines})", words=words, lines=lines)
    if not then.files:
        counts = msg_plural("{before} -> {count} file", "{before} -> {count} files", now.items, before=then.items)
        said = {"files": counts, "sizes": sizes, "limit": LISTED_FILES}
        return msg("changed ({files}, {sizes}; names are kept only up to {limit} files)", **said)
    return msg("changed ({details})", details=_files_that_differ(dict(then.files), dict(now.files)) or sizes)


def _files_that_differ(before: dict[str, str], after: dict[str, str]) -> str:
    def few(names: Iterable[str]) -> str:
        return some_of([clip(name, 80) for name in sorted(names)], 5)

    added, removed = after.keys() - before, before.keys() - after
    changed = Snapshot(before).diff(Snapshot(after)) - added - removed
    parts = [msg("added {names}", names=few(added))] if added else []
    parts += [msg("removed {names}", names=few(removed))] if removed else []
    parts += [msg("changed {names}", names=few(changed))] if changed else []
    return joined(msg("; "), parts)


def _is_absolute(path: str) -> bool:
    return PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute()


def _measure(root: Path, path: str, words: tuple[str, ...], git: Git) -> Fingerprint | None:
    place = root / path
    if place.is_dir():
        return _folder(root, path, git)
    if not place.is_file():
        return None
    if words:
        return _lines(path, place, words)
    content = content_of(root, place.resolve())
    lf = content.sha256_lf if content.sha256_lf != content.sha256 else None
    return Fingerprint(path, "file", content.size, content.sha256, lf)


def _lines(path: str, place: Path, words: tuple[str, ...]) -> Fingerprint:
    digest = hashlib.sha256()
    size = count = 0
    with place.open("rb") as raw:
        encoding = encoding_of(raw.read(4))
    with place.open(encoding=encoding, errors=error_handler(encoding)) as file:
        while line := file.readline(16 * MEGABYTE):
            if any(word in line for word in words):
                data = line.removeprefix("\ufeff").removesuffix("\n").encode("utf-8", "surrogateescape") + b"\n"
                digest.update(data)
                size, count = size + len(data), count + 1
    return Fingerprint(path, "lines", size, digest.hexdigest(), words=words, items=count)


def _folder(root: Path, path: str, git: Git) -> Fingerprint:
    place, digest = root / path, hashlib.sha256()
    size, files, known = 0, [], WhileUnchanged(place, Cache(LocalFolder(root)), f"folder-{tag(path)}")
    # macOS may spell an accented name in another form.
    for name, entry in sorted((unicodedata.normalize("NFC", each), each) for each in git.files_in(place)):
        if not (held := known.get(entry, entry)):
            content = content_of(root, place / entry)
            known.put(entry, held := f"{content.size_lf} {content.sha256_lf}")
        length, sha256 = held.split()
        spelled = name.encode("utf-8", "surrogateescape")
        digest.update(spelled + b"\0" + sha256.encode() + b"\n")
        size += int(length)
        files.append((spelled.decode("utf-8", "backslashreplace"), sha256[:_LISTED_DIGITS]))
    known.save()
    return Fingerprint(path, "folder", size, digest.hexdigest(), items=len(files), files=tuple(files))
