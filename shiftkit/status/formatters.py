"""Keeping Prettier and markdownlint quiet about a file that quotes people's words as they were typed."""

import re
from collections.abc import Sequence
from itertools import pairwise

_START, _END = "<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->"
_NO_LINT = "<!-- markdownlint-disable-file -->"
_WIDTH = 80
# A heading, a bullet or a sentence that has no markup, no address and no odd spacing.
_WORD = r"(?:`[^`\s]+`|[^\W_]|[.,;:!?'\"()/%=-]|(?<=[^\W_])_(?=[^\W_]))++"
_PLAIN = rf"(?!.*(?:://|www\.))(?:#+ (?!.*[.,;:!]$)|(?:  )?- (?:\[[ x]\] )?)?(?=[^\W\d]|`){_WORD}(?: {_WORD})*|"


def unformatted(lines: Sequence[str]) -> list[str]:
    """A title and what follows it. Unless that is plain enough to pass, comments exclude it."""
    headings = [line for line in lines if line.startswith("#")]
    is_plain = all(len(line) <= _WIDTH and re.fullmatch(_PLAIN, line) for line in lines)
    is_spaced = all(not (above and line) or ("- " in above[:4] and "- " in line[:4]) for above, line in pairwise(lines))
    if is_plain and is_spaced and len(set(headings)) == len(headings):
        return list(lines)
    return [_START, *lines, "", _END, _NO_LINT]


def without_exclusions(text: str) -> str:
    return re.sub(rf"(?m)^\ufeff?(?:{_START}|{_END}|{_NO_LINT})\s*", "", text)
