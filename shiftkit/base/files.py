"""Read text as people save it, and replace files without ever leaving half of one."""

import codecs
import json
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from shiftkit.base.errors import BadInput, MachineError, Place
from shiftkit.base.messages import msg

MEGABYTE = 1 << 20
DOCUMENT_LIMIT = 2 * MEGABYTE

_T = TypeVar("_T")

# What to say of bytes that are no Unicode. Any other encoding could only be guessed.
NOT_UNICODE = msg("not UTF-8; save the file as UTF-8")


class TextFile(NamedTuple):
    """A file's text, line ends untouched, and how to write it back the same way. `start` is its first two bytes."""

    text: str
    encoding: str = "utf-8"
    start: bytes = b""

    def encode(self, text: str) -> bytes:
        if self.encoding in ("utf-16", "utf-32"):
            # These codecs would write this machine's byte order; the file's own is in its mark.
            return f"\ufeff{text}".encode(f"{self.encoding}-{'le' if self.start == codecs.BOM_LE else 'be'}")
        return text.encode(self.encoding, "surrogateescape")


def encoding_of(data: bytes) -> str:
    """A file may be torn at any length, and the NULs that a crash leaves tell nothing."""
    return json.detect_encoding(data[:4].ljust(4) if any(data[:4]) else b"")


def decode(data: bytes, name: str) -> TextFile:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Anything else is refused."""
    encoding = encoding_of(data)
    try:
        return TextFile(data.decode(encoding), encoding, data[:2])
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise BadInput(NOT_UNICODE, code="encoding", place=Place(name, line)) from None


def error_handler(encoding: str) -> str:
    """For reading on past bytes that make no sense. Only UTF-8 can carry them along, to be written back."""
    return "surrogateescape" if encoding.startswith("utf-8") else "replace"


def read_bytes(path: Path, name: str, limit: int = DOCUMENT_LIMIT) -> bytes | None:
    """A regular file's bytes, or None when it does not exist. `name` is how messages call it."""
    # Readers hold no lock, so the file may be renamed away at any point.
    with machine_errors(msg("cannot read {file}", file=name)), suppress(FileNotFoundError, NotADirectoryError):
        info = path.stat()
        if not stat.S_ISREG(info.st_mode):
            raise BadInput(msg("this is not a regular file; move it away or name another path"), place=Place(name))
        if info.st_size > limit:
            message = msg("the file is larger than the limit of {size} MB", size=limit // MEGABYTE)
            raise BadInput(message, code="too_large", place=Place(name))
        return patiently(path.read_bytes)
    return None


def read_text(path: Path, name: str, limit: int = DOCUMENT_LIMIT) -> TextFile | None:
    """A text file, or None when it does not exist."""
    data = read_bytes(path, name, limit)
    return None if data is None else decode(data, name)


def newline_of(text: str) -> str:
    """The line end that most of `text` uses."""
    crlf = text.count("\r\n")
    counts = {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}
    return max(counts, key=counts.__getitem__)


def write_new(path: Path, data: bytes, *, like: Path | None = None, sync: bool = True) -> None:
    """Create `path`, never through a symlink, with the permissions of `like` if that exists."""
    path.parent.mkdir(parents=True, exist_ok=True)
    patiently(lambda: path.unlink(missing_ok=True))
    model = like.stat() if like is not None and like.exists() else None
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if model else 0o666)) as file:
        file.write(data)
        if sync:
            file.flush()
            os.fsync(file.fileno())
    if model:
        path.chmod(stat.S_IMODE(model.st_mode))


def keep_mode(path: Path, was: int) -> None:
    """Give what git has written the mode that it `was` in. Git keeps its say on whether it is executable."""
    now = path.lstat().st_mode
    if stat.S_IFMT(now) == stat.S_IFMT(was) and not stat.S_ISLNK(now):
        if (now ^ was) & stat.S_IXUSR:
            was = was | (was & 0o444) >> 2 if now & stat.S_IXUSR else was & ~0o111
        path.chmod(stat.S_IMODE(was) | (stat.S_IRWXU if stat.S_ISDIR(now) else 0))


def replace(path: Path, data: bytes, *, sync: bool = True, scratch: Path | None = None) -> None:
    """Replace a file in one step. Pass a resolved path to keep a symlink that points to it.

    With a `scratch` file to go through, a kill leaves no temporary file beside `path`.
    """
    temporary = scratch or path.with_name(f".{path.name}.{os.getpid()}.tmp")
    with machine_errors(msg("cannot write {file}", file=path.name)):
        try:
            write_new(temporary, data, like=path, sync=sync)
            path.parent.mkdir(parents=True, exist_ok=True)
            rename(temporary, path)
        finally:
            with suppress(OSError):
                temporary.unlink()


def rename(source: Path, target: Path) -> None:
    patiently(lambda: source.replace(target))


def patiently(act: Callable[[], _T]) -> _T:
    """Windows refuses while another process, such as a reader or a virus scanner, has the file open."""
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return act()
        time.sleep(0.05)
    return act()


def with_lines(path: Path, lines: list[str]) -> bytes | None:
    """The contents of a line-based file with the missing `lines` added, or None when it has them all."""
    existing = read_bytes(path, path.name) or b""
    present = {b" ".join(line.split()) for line in existing.removeprefix(codecs.BOM_UTF8).splitlines()}
    missing = [line.encode() for line in lines if line.encode() not in present]
    if not missing:
        return None
    newline = b"\r\n" if b"\r\n" in existing else b"\n"
    gap = newline if existing and not existing.endswith(b"\n") else b""
    return existing + gap + b"".join(line + newline for line in missing)


def inside(root: Path, relative: str) -> Path:
    """Resolve a project path, refusing one that leads out of the project or into `.git`."""
    base = os.path.join(root, "")
    try:
        resolved = os.path.join(os.path.realpath(os.path.join(base, relative)), "")
    except ValueError:
        raise BadInput(msg("{path} is not a usable path", path=repr(relative))) from None
    if not resolved.startswith(base) or ".git" in resolved[len(base) :].lower().split(os.sep):
        message = msg("the path leads outside the project's files; mend the symlink or the path setting")
        raise BadInput(message, code="outside", place=Place(relative))
    return Path(resolved)


@contextmanager
def machine_errors(failure: str) -> Iterator[None]:
    """Turn the operating system's refusals into a `MachineError`. `failure` says what cannot be done."""
    try:
        yield
    except OSError as error:
        raise MachineError(msg("{failure}: {reason}", failure=failure, reason=error.strerror or error)) from error
