"""What the owner types after `decide`: `1A 2C`, `1a,2c`, `１Ａ` or `2 only after June`. An id will do as well."""

import re
import unicodedata
from collections.abc import Container, Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import one_line

_WHICH = r"#?(\d{1,6}(?!\d)|[qQ]-[0-9a-z]+)"
_BETWEEN = r"[\s.:=)\-．：＝）、]*"
_PAIR = rf"#?(\d{{1,6}}){_BETWEEN}(?:选\s*)?([A-Za-z])(?![A-Za-z])[\s,;、。.]*"


class Said(NamedTuple):
    """`which` is a number, an id, or empty when the words name no question."""

    which: str
    words: str


def parse(arguments: Sequence[str], numbers: Container[int] = ()) -> list[Said]:
    """`1 wait 2 weeks` is one answer, unless 2 is among the `numbers` of open questions: that is not guessed."""
    found: list[Said] = []
    for argument in (piece for each in arguments for part in _apart(each, numbers) for piece in _pieces(part)):
        narrow = unicodedata.normalize("NFKC", argument)
        last = found[-1] if found else None
        start = re.match(rf"{_WHICH}{_BETWEEN}(.*)", argument)
        if last and not last.words:
            found[-1] = last._replace(words=argument)
        elif re.fullmatch(f"(?:{_PAIR})+", narrow):
            found += [Said(number, letter) for number, letter in re.findall(_PAIR, narrow)]
        elif start and (last is None or _is_complete(last) or re.match(rf"{_WHICH}(?:[:=](?!\d)|\W?\s)", narrow)):
            found.append(Said(unicodedata.normalize("NFKC", start[1]), start[2]))
        elif last:
            if start and start[1].isdecimal() and start[1] != last.which and int(start[1]) in numbers:
                reason = msg(
                    "{number} may start another answer; put each answer in quotes of its own, as in "
                    '`shiftkit decide "{which}: ..." "{number}: ..."`',
                    number=start[1],
                    which=last.which,
                )
                raise BadInput(reason, code="ambiguous")
            found[-1] = last._replace(words=f"{last.words} {argument}")
        else:
            found.append(Said("", argument))
    if not found or not all(said.words for said in found):
        raise BadInput(msg('give each question its answer, as in `shiftkit decide 1A "2: only after June"`'))
    return found


def _apart(argument: str, numbers: Container[int]) -> list[str]:
    """`1 按建议；2 不接`: after a semicolon or a line break, an open question's number starts its answer."""
    parts: list[str] = []
    for piece in re.split(r"(?<=[;；\n])\s*(?=#?\d+[\s:：.、])", argument):
        if parts and int(re.findall(r"\d+", piece)[0]) not in numbers:
            parts[-1] += piece if parts[-1].endswith("；") else f" {piece}"
        else:
            parts.append(piece)
    return [one_line(part).rstrip(";；") for part in parts]


def _pieces(argument: str) -> list[str]:
    """`1A, 2 only after June` comes as one argument when it is passed on as the owner wrote it."""
    lead = re.match(r"(?:\d{1,6}[A-Za-zＡ-Ｚａ-ｚ][\s,;，；、]+)+(?=\d)", argument)
    return [piece for piece in ((lead[0].strip(), argument[lead.end() :]) if lead else (argument,)) if piece]


def _is_complete(said: Said) -> bool:
    return len(said.words.rstrip(",，")) == 1
