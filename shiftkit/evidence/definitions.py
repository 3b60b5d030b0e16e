"""How a file holds a name. Lines are read by their shape, which serves for most languages without a parser."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from shiftkit.evidence.literals import literal

# From the weakest way to the strongest.
QUOTED, USED, ASSIGNED, DECLARED = range(1, 5)

_NOT_CODE = re.compile(
    r"(?i)\.(?:mdx?|mdc|markdown|rst|adoc|org|lock|sum|map|svg|snap|log|po|csv|tsv|jsonl|patch|diff|orig|bak|min\.\w+)$"
    r"|(?<!requirements)(?<!cmakelists)\.txt$|[-.]lock\.\w+$|(?:^|/)(?:change(?:s|log)|history|news|readme|license)$"
    r"|(?:^|/)(?:node_modules|\.shiftkit)/|/cassettes/|/fixtures/.*\.json$"
)
# Those of them that are worth keeping from git's search.
BULKY = ("*.md", "*.mdx", "*.snap", "*.lock", "*-lock.*", "*.map", "*.svg", "*/cassettes/*", "*/fixtures/*.json")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|(?:__)?fixtures(?:__)?|examples?)/|(?:^|/)test_|[._](?:test|spec)\.\w+$"
)
_SETTINGS = re.compile(r"\.(?:ya?ml|toml|ini|cfg|conf|properties|sh|mk)$|(?:^|/)(?:\.env[\w.]*|Makefile|Dockerfile)$")
_MANIFEST = re.compile(
    r"package\.json|pnpm-workspace\.yaml|Cargo\.toml|rust-toolchain(?:\.toml)?|pyproject\.toml|requirements[\w-]*\.txt"
    r"|go\.mod|Gemfile|composer\.json|global\.json|Dockerfile|\.nvmrc|\.\w+-versions?|\.?mise\.toml"
)
_HASH_COMMENTS = re.compile(rf"\.(?:pyi?|rb|pl|r|exs?|tf|ps1|bash|zsh)$|(?:^|/)[^./]+$|{_SETTINGS.pattern}")
# An escaped quote opens no string. Tried as one, each costs a scan, and recorded JSON has thousands.
_STRING = r"""\\["']|"(?:[^"\\\n]|\\.){0,400}+"|'(?:[^'\\\n]|\\.){0,400}+'"""
_KEYWORDS = (
    "def|class|function\\*?|func|fn|fun|sub|struct|enum|interface|trait|type|typedef|module|object|protocol|record|"
    "namespace|union|defp|defmodule|macro_rules!|message|service|(?i:table|view|if not exists)"
)
_VARIABLES = r"(?:const|let|var|val|static|final|readonly|export|ENV|ARG|local)(?: mut)?"
_STATEMENTS = r"(?:return|await|new|throw|else|yield|if|raise|assert|go|defer|case|not|and|or|in|for|while|with|elif)\b"
_GIVEN = re.compile(
    r"""["']?\??\s*(?:[: ][^=\n]{1,60})?[:=]>?[\s(]*(?:[-\d"'`\[]|(?i:true|false|none|null)|[\w.:]+\(\w*=?\d)"""
)
_LONGEST_LINE = 1000


class Sighting(NamedTuple):
    """`source` is the text after the equals sign, and `value` the same where it is a literal."""

    strength: int
    value: str = ""
    source: str = ""


@lru_cache(1 << 15)
def is_code(path: str) -> bool:
    """A name that survives only in prose, a log or a lock file is gone."""
    return _NOT_CODE.search(path) is None


def is_settings(path: str) -> bool:
    return path.endswith(".json") or _SETTINGS.search(path) is not None


def is_manifest(path: str) -> bool:
    return _MANIFEST.fullmatch(path.rpartition("/")[2]) is not None


def manifests_among(paths: Iterable[str]) -> list[str]:
    """The shallowest first, without those of tests and examples."""
    return sorted((path for path in paths if is_manifest(path) and not is_test(path)), key=lambda p: (p.count("/"), p))


@lru_cache(1 << 15)
def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


@lru_cache(1024)
def without_comments(path: str, text: str) -> str:
    """Each line of one of Go's groups also gets the group's keyword, so that it reads like any definition."""
    text = text.replace("\r\n", "\n")
    if path.endswith(".go"):
        group = r"(?m)^(const|var|type) \(\n((?:(?:\t.*)?\n)*)"
        text = re.sub(group, lambda found: re.sub(r"(?m)^\t(?=\w)", f"{found[1]} ", found[2]), text)
    if _HASH_COMMENTS.search(path):
        long_string = r'''"""(?s:.*?)"""'''
        comment = rf"""\n[ \t]*r?(?:{long_string}|\'\'\'(?s:.*?)\'\'\')|(?<!\S)#.*"""
        kept = rf"""[^\n#"'\\]++|\n(?![ \t]*r?["'])|{long_string}|{_STRING}"""
    else:
        comment = r"(?<![^\s{(])/\*(?s:.*?)(?:\*/|\Z)|(?<![:\\])//.*|\n[ \t]*(?:-- |# ).*"
        kept = rf"""[^\n/"'`\\]++|\n(?![ \t]*[-#])|{_STRING}|`[^`\n]*`"""
    return "".join(re.findall(f"{comment}|((?:{kept})++|(?s:.))", f"\n{text}"))


def _lines_with(word: str, code: str) -> Iterator[tuple[str, str]]:
    """What stands before and after the word, each time."""
    at = code.find(word)
    while at >= 0:
        end = at + len(word)
        before, after = code[max(at - _LONGEST_LINE, 0) : at], code[end : end + _LONGEST_LINE]
        if not re.search(r"\w", before[-1:] + after[:1], re.ASCII):
            line, _, rest = after.partition("\n")
            if len(line) == _LONGEST_LINE and "\n" not in before and at > _LONGEST_LINE:
                # Generated code: one use says all that there is to say.
                yield "(", ")"
                at = code.find(word, code.find("\n", end) % (len(code) + 1))
                continue
            # A formatter may put a long value on a line of its own.
            yield before.rpartition("\n")[2], line + rest.partition("\n")[0] if line.endswith(("=", "= (")) else line
        at = code.find(word, end)


@lru_cache(8192)
def sightings(word: str, path: str, code: str) -> list[Sighting]:
    """`code` has no comments. A word that starts with two dashes is a flag."""
    if word.startswith("--"):
        return _flags(word[2:], code)
    return [_sighting(before, after, path) for before, after in _lines_with(word, code)]


def may_give_value(word: str, path: str, text: str) -> bool:
    """A quick look, which spares most files the reading of their comments."""
    if word.isupper() or word[0] == "-" or is_settings(path):
        return True
    return any(_GIVEN.match(after) for after in text.split(word)[1:])


def _flags(name: str, code: str) -> list[Sighting]:
    found = []
    for before, after in _lines_with(name, code):
        is_dashed, is_whole = before.endswith("--"), not after.startswith("-")
        is_listed = re.fullmatch(r"""\s*(?:["']-\w["'], *|-\w ?\| ?)?["']?--""", before) and after[:1] in "\"')|/"
        is_option = re.search(r"""(?i)(?:option|add_argument|flag|\barg|\blong)[^;]*["'/ ](?:--)?$""", before)
        if is_whole and (is_listed or (is_option and (is_dashed or before[-1] in "\"'"))):
            # Go's libraries take the default straight after the name.
            default = re.search(r"\bdefault\s*[=:(](.*)", after) or (not is_dashed and re.match(r'", (.*)', after))
            found.append(Sighting(DECLARED, literal(default[1]), default[1]) if default else Sighting(DECLARED))
        elif is_whole and is_dashed:
            found.append(Sighting(USED))
    # Typer, clap and their like make a flag of a parameter's name.
    for before, after in _lines_with(name.replace("-", "_"), code):
        if re.fullmatch(r"\s*(?:pub )?", before) and re.match(r":.*\bOption[(<]|: bool\b", after):
            found.append(Sighting(DECLARED))
    return found


@lru_cache(8192)
def _sighting(before: str, after: str, path: str) -> Sighting:
    if re.fullmatch(r"""(?:.*[{,])?\s*["']""", before) and re.match(r"""["']\s*(?::|=>?)""", after):
        before, after = " " * ("=" in before or "," in before), after[1:]
    elif re.search(r"""["']""", re.sub(_STRING, "", before)):
        default = re.match(r"""["'](?:,|\)? (?:\?\?|\|\||or)) (.*)""", after) if re.search(r"(?i)env", before) else None
        return Sighting(ASSIGNED, literal(default[1]), default[1]) if default else Sighting(QUOTED)
    if re.search(r"#\s*define\s+$", before):
        return Sighting(DECLARED, literal(after), after)
    if re.match(r"\s*(?:import|from|use|using|require)\b", before):
        return Sighting(USED)
    if re.search(rf"(?<![\w.])(?:{_KEYWORDS})\s+(?:self\.|\([^()]*\)\s*)?$", before):
        return Sighting(DECLARED)
    is_variable = re.search(rf"\b{_VARIABLES}\s+$", before) is not None
    is_first = re.fullmatch(r"\s*(?:- |self\.|this\.|[$@])?|.*\b(?:def|function) .*[(,] ?|.*[{,] ", before) is not None
    is_typed = re.fullmatch(rf"\s*(?!{_STATEMENTS})(?:[\w:<>\[\],.?*&@]+ +)+[*&]*", before) is not None
    given = re.match(r"\s*(?::[^=(){}]{1,60}?| [\w.\[\]]+)?\s*(?:[:?]?=)(?![=>~])(.*)", after) or re.match(
        r"\??:(?!:)(.*)", after
    )
    if given and (is_variable or is_first or (is_typed and after.lstrip()[0] != ":")):
        value = literal(given[1], unquoted=_SETTINGS.search(path) is not None)
        return Sighting(DECLARED if not before[:1].isspace() else ASSIGNED, value, given[1])
    if is_variable:
        return Sighting(ASSIGNED if before[:1].isspace() else DECLARED)
    is_signature = re.match(r"(?:<.*>)?\((?:[^()]|\([^()]*\))*\)[^;=()]*\{\s*\}?\s*$", after) is not None
    is_opened = is_typed and re.match(r"(?:<.*>)?\([^;]*$|\s*\{ get", after) and "," not in before
    return Sighting(DECLARED if (is_signature and (is_typed or not before.strip())) or is_opened else USED)


def declared_in(line: str, path: str) -> str | None:
    """The first name that a line defines."""
    keyword = rf"(?:{_KEYWORDS}|{_VARIABLES}|async|default|abstract|mut) "
    names = re.finditer(rf"\b(?!{keyword})[A-Za-z_][\w-]*", line[:200], re.ASCII)
    return next((n[0] for n in names if _sighting(line[: n.start()], line[n.end() :], path).strength >= ASSIGNED), None)
