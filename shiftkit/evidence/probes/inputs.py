"""The digest of a probe's command and `inputs`, by which a pass is reused."""

import glob
import hashlib
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from shiftkit.base.git.fingerprints import content_of, files_in
from shiftkit.base.git.repository import Git
from shiftkit.evidence.probes.definition import Probe


def inputs_digest(probe: Probe, root: Path, deadline: float) -> str:
    """Empty when nothing can be vouched for: no file matches, one cannot be read, or the time is up."""
    digest = hashlib.sha256(repr((probe.command, probe.inputs)).encode())
    git = Git(root)
    try:
        names = sorted({name for pattern in probe.inputs for name in _matching(root, pattern, git)})
        for name in names:
            content = content_of(root, root / name, deadline)
            digest.update(os.fsencode(name) + b"\0" + bytes.fromhex(content.sha256))
    except (OSError, ValueError):
        return ""
    return digest.hexdigest() if names else ""


def _matching(root: Path, pattern: str, git: Git) -> Iterator[str]:
    """The files of one glob. Folders are listed as for a fingerprint, so `**` enters no ignored folder."""
    parts = pattern.replace("\\", "/").rstrip("/").split("/")
    split = next((index for index, part in enumerate(parts) if "**" in part), len(parts))
    start, rest = "/".join(parts[:split]) or ".", parts[split:]
    if rest and rest[0] != "**":
        rest.insert(0, "**")
    # A name such as `app/[id]/page.tsx` means itself.
    found = [start] if (root / start).exists() else glob.glob(start, root_dir=root, include_hidden=True)
    for name in found:
        if (root / name).is_dir():
            inner = (each for each in files_in(root / name, git) if _matches(each.split("/"), rest))
            yield from (f"{name}/{each}" for each in inner if (root / name / each).is_file())
        elif not rest and (root / name).is_file():
            yield name


def _matches(path: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether the pattern names this file, or a folder that it is in."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_matches(path[skip:], pattern[1:]) for skip in range(len(path)))
    return bool(path) and fnmatchcase(path[0], pattern[0]) and _matches(path[1:], pattern[1:])
