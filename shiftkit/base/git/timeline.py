"""When lines were written, and what was committed after them."""

import re
from contextlib import suppress

from shiftkit.base.git.runner import Runner, fields_of
from shiftkit.base.git.timed import OutOfTime, Timed

_SECONDS = 1.0


def line_times(git: Runner, path: str) -> list[tuple[str, int]]:
    """Each committed line of a file, with when it was written, in seconds. Nothing, if that takes long to find."""
    listing, options = "", ("-w", "--line-porcelain", "--ignore-revs-file=", "--no-textconv")
    with suppress(OutOfTime):
        listing = Timed(git.folder, _SECONDS).read("blame", *options, "HEAD", "--", path) or ""
    lines = re.finditer(r"^author-time (\d+)\n(?:[^\t\n].*\n)*\t(.*)", listing, re.MULTILINE)
    return [(line[2], int(line[1])) for line in lines]


def subjects_since(git: Runner, commit: str, limit: int) -> list[tuple[str, str]]:
    """The id and subject of later commits in this folder, latest first, without merges."""
    lines = fields_of(git.read("log", f"-{limit}", "--no-merges", "--format=%H %s", f"{commit}..HEAD", "--", "."), "\n")
    return [(name, subject) for name, _, subject in (line.partition(" ") for line in lines)]
