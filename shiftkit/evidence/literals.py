"""Literal values, and whether a sentence states one."""

import math
import re

from shiftkit.base.secrets import MASK, find_credential
from shiftkit.evidence import cues

_NUMBER = r"-?(?:0[xX]_?[\da-fA-F][\da-fA-F_]{0,15}|\d[\d_]{0,24}(?:\.\d{1,20})?(?:[eE]-?\d{1,2})?)"
_PRODUCT = rf"{_NUMBER}[fFLlun]?(?:\s*(?:\*|<<)\s*(?:{_NUMBER}|time\.\w+)){{0,5}}"
# Such as `timedelta(days=7)`.
_WRAPPED = rf"[\w.:]+\((?:\w+=)?({_NUMBER})\)"
_STRING = r"""[rb]?"(?:[^"\\]|\\.)*"|[rb]?'(?:[^'\\]|\\.)*'|`[^`$]*`"""
_WORDS = "(?i:true|false|none|null)"
_LIST = r"\[[^\[\]]{1,80}\]"
_LITERAL = f"{_PRODUCT}|{_STRING}|{_WORDS}|{_WRAPPED}|{_LIST}"
_SECONDS = {
    "ms|millisecond|毫秒": 0.001,
    "s|sec|second|秒": 1,
    "min|minute|分钟": 60,
    "h|hour|小时": 3600,
    "day|天": 86400,
}
_SCALES = {"k|kb|kib": (1e3, 2**10), "m|mb|mib": (1e6, 2**20), "gb|gib": (1e9, 2**30), "万": (1e4,), "%": (0.01,)}
_UNITS = _SCALES | {unit: (seconds, seconds * 1000) for unit, seconds in _SECONDS.items()}
_SAID_NUMBER = r"(?<![\w.#])(?<![A-Za-z\d]-)(-?\d{1,3}(?:,\d{3})+|" + _NUMBER + r")(?![\d_]|\.\d|-\d)"


def literal(source: str, *, unquoted: bool = False) -> str:
    """The value that this text of a definition gives, or nothing if it takes running the code to know."""
    found = re.match(rf"\s*({_LITERAL})\s*(?:as const)?\s*(?:[,;)}}]|$)", source)
    if found is None and unquoted:
        found = re.match(r"\s*([\w./^~][\w./:@+-]*),?\s*$", source)
    return found[1] if found and len(found[1]) <= 120 else ""


def _number(text: str) -> float:
    text = text.replace("_", "").replace(",", "").strip()
    return int(text.rstrip("Llun"), 16) if "x" in text.lower() else float(text.rstrip("fFLlun"))


def plain(value: str) -> str | float:
    """The form in which two values are compared: quotes, spacing and the spelling of a number do not count."""
    value = re.sub(r"""^[rb]?(["'`])(.*)\1$""", r"\2", value)
    if re.fullmatch(_PRODUCT, value) and "time." not in value and "<<" not in value:
        return float(math.prod(map(_number, value.split("*"))))
    if value.lower() in ("true", "false"):
        return value.lower()
    return re.sub(r"[\s\"']", "", value) if value.startswith("[") or "*" in value or "<<" in value else value


def bare(value: str) -> str:
    """As a sentence would spell it. Nothing for an expression, or for a string that would read as markup."""
    found = re.fullmatch(r"""[rb]?(["'`]?)[\^~]?([\w.:/@+-]+)\1""", value)
    return found[2] if found else ""


def shown(name: str, value: str) -> str:
    """A value from the code, or a mask where it is a credential. It may be one only beside its name."""
    return MASK if value and any(find_credential(f"{name} = {form}") for form in (value, plain(value))) else value


def _numbers_in(text: str) -> set[float]:
    numbers = set()
    text = re.sub(r"(?<=\.[a-z])\w*:\d+", " ", text)  # A line of a file.
    for found in re.finditer(_SAID_NUMBER, text, re.ASCII):
        after = text[found.end() : found.end() + 16]
        scales = (each for unit, each in _UNITS.items() if re.match(rf"(?ai)[ -]?(?:{unit})s?(?![a-z])", after))
        numbers |= {round(_number(found[1]) * scale, 9) for scale in (1, *next(scales, ()))}
    return numbers


def states(text: str, value: str) -> bool:
    """Whether the text holds this value, with a unit or without."""
    wanted = plain(value)
    if isinstance(wanted, float):
        return round(wanted, 9) in _numbers_in(text) or ("*" in value and value in text)
    if wrapped := re.fullmatch(rf"({_NUMBER})\*time\.\w+|{_WRAPPED}", wanted):
        return _number(wrapped[1] or wrapped[2]) in _numbers_in(text)
    if wanted.startswith("[") or "*" in wanted or "<<" in wanted:
        return wanted in re.sub(r"[\s\"']", "", text)
    if len(wanted) < 3 or wanted.lower() in cues.PROSE:
        return bool(wanted) and any(f"{quote}{wanted}{quote}" in text for quote in "\"'`")
    spelt = re.escape(wanted.lstrip("^~")) if wanted not in ("true", "false") else f"(?i:{wanted})"
    return re.search(rf"(?:(?<![\w./-])|(?<=\bv)){spelt}(?![\w/-]|\.\w)", text, re.ASCII) is not None


def said_after(text: str) -> str:
    """The value that this text, which follows a name, plainly gives to it."""
    # As in "`PAGE_SIZE` in `gateway.py` is 500".
    place = cues.FILE_AFTER.match(text := text.removeprefix("`"))
    text = text[place.end() :].lstrip("`)）中里") if place else text
    found = re.match(
        rf"""(?ai)({cues.LINK})(\d+(?:\.\d+){{2,}}|\d[\d,_]*(?:\.\d+)?|"[^"]*"|'[^']*'|true\b|false\b)""", text
    )
    return found[2].rstrip(",") if found and found[1].strip("`*(（ ") else ""
