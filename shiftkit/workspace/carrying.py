"""Carrying a write's changes over to a STATUS.md that was saved meanwhile."""

from shiftkit.status.document import Read


class Carrier:
    """Merges once, and then only moves the merged lines, since an editor can save faster than Markdown is merged."""

    def __init__(self, before: str, staged: str, read: Read) -> None:
        self._before, self._staged, self._read = before, staged, read
        self._base: list[str] = []
        # Where the last merge changed `_base`: from which line, up to which, and into what.
        self._hunks: list[tuple[int, int, list[str]]] = []

    def onto(self, current: str) -> str:
        """The staged changes on top of the file as it is now. Where both changed a line, the newer edit wins."""
        if current in (self._before, self._staged):
            return self._staged
        lines = current.splitlines(keepends=True)
        if moved := self._moved(lines):
            return moved
        from difflib import SequenceMatcher

        from shiftkit.status.merge import merge

        merged = merge(self._before, current, self._staged, self._read, prefer_ours=True).text
        result = merged.splitlines(keepends=True)
        steps = SequenceMatcher(None, lines, result).get_opcodes()
        self._base, self._hunks = lines, [(a, b, result[c:d]) for how, a, b, c, d in steps if how != "equal"]
        return merged

    def _moved(self, lines: list[str]) -> str | None:
        """None unless all that was typed since the last merge lies between the lines that it changed."""
        base, result = self._base, list(lines)
        start = _shared(base, lines)
        end = len(base) - _shared(base[start:][::-1], lines[start:][::-1])
        # A version that has some of our lines came from the file after we wrote it, and must not get them twice.
        typed = {line for line in lines[start : end + len(lines) - len(base)] if line.strip()}
        for first, last, new in reversed(self._hunks):
            shift = 0 if last <= start else len(lines) - len(base)
            if (last > start and first < end) or typed.intersection(new):
                return None
            if first + shift > 0 and not lines[first + shift - 1].endswith(("\n", "\r")):
                return None
            result[first + shift : last + shift] = new
        return "".join(result) if self._hunks else None


def _shared(one: list[str], other: list[str]) -> int:
    """How many lines both start with."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
