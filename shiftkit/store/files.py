"""Read text as people save it, and replace files without ever leaving half of one."""

import codecs
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from shiftkit.base.errors import BadInput, MachineError

MEGABYTE = 1 << 20
DOCUMENT_LIMIT = 2 * MEGABYTE

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class TextFile(NamedTuple):
    """A file's text, line ends untouched, and how to write it back the same way."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding, "surrogateescape")


def encoding_of(data: bytes) -> tuple[str, bytes]:
    """The Unicode encoding of `data` and its byte-order mark."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding, mark
    # Our files start with an ASCII character, which gives away UTF-16 without a mark.
    if len(data) >= 2 and len(data) % 2 == 0 and (data[0] == 0) != (data[1] == 0):
        return ("utf-16-le" if data[0] else "utf-16-be"), b""
    return "utf-8", b""


def decode(data: bytes, name: str) -> TextFile:
    """Decode UTF-8, UTF-16 or UTF-32. Other encodings can only be guessed, so they are named and refused."""
    encoding, mark = encoding_of(data)
    body = data[len(mark) :]
    try:
        return TextFile(body.decode(encoding), encoding, mark)
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{name}:{line}: {describe_encoding(body)}", code="encoding") from None


def describe_encoding(data: bytes) -> str:
    """Say what bytes that are not UTF-8 probably are."""
    try:
        data.decode("gbk")
    except UnicodeDecodeError:
        return "not UTF-8 (it may be Windows-1252 or another local encoding); save the file as UTF-8"
    return "not UTF-8 (it may be GBK or another local encoding); save the file as UTF-8"


def read_bytes(path: Path, name: str, limit: int = DOCUMENT_LIMIT) -> bytes | None:
    """A regular file's bytes, or None when it does not exist. `name` is how messages call it."""
    # Readers hold no lock, so the file may be renamed away at any point.
    with machine_errors(f"read {name}"), suppress(FileNotFoundError, NotADirectoryError):
        info = path.stat()
        if not stat.S_ISREG(info.st_mode):
            raise BadInput(f"{name} is not a regular file; move it away or name another path")
        if info.st_size > limit:
            raise BadInput(f"{name} is larger than the limit of {limit // MEGABYTE} MB", code="too_large")
        return path.read_bytes()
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
    path.unlink(missing_ok=True)
    with path.open("xb") as file:
        file.write(data)
        if sync:
            file.flush()
            os.fsync(file.fileno())
    if like is not None and like.exists():
        path.chmod(like.stat().st_mode & 0o7777)


def replace(path: Path, data: bytes, *, sync: bool = True, scratch: Path | None = None) -> None:
    """Replace a file in one step. Pass a resolved path to keep a symlink that points to it.

    With a `scratch` file to go through, a kill leaves no temporary file beside `path`.
    """
    temporary = scratch or path.with_name(f".{path.name}.{os.getpid()}.tmp")
    with machine_errors(f"write {path.name}"):
        try:
            write_new(temporary, data, like=path, sync=sync)
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary.replace(path)
        finally:
            with suppress(OSError):
                temporary.unlink()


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
        raise BadInput(f"{relative!r} is not a usable path") from None
    if not resolved.startswith(base) or ".git" in resolved[len(base) :].lower().split(os.sep):
        raise BadInput(
            f"{relative} leads outside the project's files; mend the symlink or the path setting", code="outside"
        )
    return Path(resolved)


@contextmanager
def machine_errors(action: str) -> Iterator[None]:
    """Turn the operating system's refusals into a `MachineError` that says what was being done."""
    try:
        yield
    except OSError as error:
        raise MachineError(f"cannot {action}: {error.strerror or error}") from error
