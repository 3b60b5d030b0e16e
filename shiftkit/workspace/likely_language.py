"""The reader's language where a project's settings or status file cannot be read."""

from contextlib import suppress
from pathlib import Path

from shiftkit.base.messages import Language, asked_language

_HEAD_BYTES = 4000


def likely_language(folder: Path) -> Language:
    """SHIFTKIT_LANG, or else that of the nearest STATUS.md, by how much of its start is Chinese."""
    if asked := asked_language():
        return asked
    with suppress(OSError, StopIteration):
        paths = (each / "STATUS.md" for each in (folder.resolve(), *folder.resolve().parents))
        with next(path for path in paths if path.is_file()).open("rb") as file:
            letters = list(filter(str.isalpha, file.read(_HEAD_BYTES).decode(errors="ignore")))
        if 4 * sum("\u4e00" <= letter <= "\u9fff" for letter in letters) > len(letters):
            return Language.ZH
    return Language.EN
