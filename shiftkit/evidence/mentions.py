"""What a sentence seems to name. Only the code can tell which of these are real."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

from shiftkit.evidence import cues

# A `name` looks like code and like nothing else. A `word` could be prose or a brand, so it counts only where the code
# defines it, and a `setting` only where the code also gives it the value, or the file, that follows.
Kind = Literal["path", "command", "flag", "name", "word", "setting"]

MOST_CHARACTERS = 4000
_URL = r"\b[a-z][a-z+]{1,9}://[^\s`)>，。；）]+|[\w.+-]{1,64}@[a-z][\w-]*\.[\w.]+"
_COMMAND = r"\b(?:make|just|(?:npm|pnpm|yarn|bun|composer)(?: run(?:-script)?)?|deno task) +([A-Za-z]\w*(?:[:./-]\w+)*)"
_PATH_CHARS = r"[\w.@+~$/\\-]"
_PATH = rf"(?:{_PATH_CHARS}|(?<=/)[\[(][\w.\[\]-]+[\])](?=[/.]))+"
_BARE_FILES = r"(?:Makefile|Dockerfile|Justfile|Gemfile|Procfile|Rakefile|Caddyfile|Jenkinsfile|Vagrantfile)"
_EXTENSIONS = """py pyi js jsx mjs cjs ts tsx go rs rb java kt swift c h cc cpp hpp cs php sh ps1 sql md rst txt json
yaml yml toml ini cfg conf xml html css scss vue svelte csv lock tf proto dart lua ex exs scala env example png svg"""
EXTENSIONS = frozenset(_EXTENSIONS.split())


class Mention(NamedTuple):
    """`start` and `end` are its place in the text. `word` is what to search the code for."""

    kind: Kind
    text: str
    word: str
    start: int
    end: int


@lru_cache(1 << 15)
def mentions_in(text: str) -> tuple[Mention, ...]:
    """In the order of the text, each once."""
    text = re.sub(_URL, lambda url: " " * len(url[0]), text[:MOST_CHARACTERS], flags=re.ASCII)
    spans = [span.span(1) for span in re.finditer(r"`+([^`]+)`+", text)]
    found = [Mention("command", m[0], m[1], *m.span()) for m in re.finditer(_COMMAND, text, re.ASCII)]
    found += _paths(text, spans)
    for flag in re.finditer(r"(?<![\w-])--([a-z][a-z0-9]+(?:-[a-z0-9]+)*)", text, re.ASCII):
        found.append(Mention("flag", flag[0], flag[1], *flag.span()))
    taken = [each for each in found if each.kind != "path" or _is_only_a_path(each.text)]
    for name in re.finditer(r"(?<![\w-])[A-Za-z_]\w*(?:-[A-Za-z]\w*)*", text, re.ASCII):
        if len(name[0]) > 1 and not any(each.start <= name.start() < each.end for each in taken):
            span = next((text[start:end] for start, end in spans if start <= name.start() < end), None)
            if kind := _kind_of(name, span):
                found.append(Mention(kind, name[0], name[0], *name.span()))
    first = {(each.kind, each.text): each for each in reversed(found)}
    return tuple(sorted(first.values(), key=lambda each: each.start))


def _is_only_a_path(text: str) -> bool:
    """`Cart.total` and `load_a/load_b` may be names as well."""
    return text.rpartition(".")[2] in EXTENSIONS or text.endswith("/") or text.count("/") > 1 or text[0] in "./"


def _paths(text: str, spans: list[tuple[int, int]]) -> list[Mention]:
    found = {each.span(): each[0] for each in re.finditer(_PATH, text, re.ASCII)}
    if not text.isascii():
        # A name in another script is told from the prose around it only by a folder before it, or by spaces.
        wide = re.finditer(rf"(?<![^\s`(（：:，])(?=\S*[^\x00-\x7f]){_PATH_CHARS}+\.[a-z]{{1,5}}(?![a-z])", text)
        found |= {each.span(): each[0] for each in wide}
        found |= {each.span(): each[0] for each in re.finditer(r"(?a:\b\w[\w/.-]*)/[\w/-]+\.[a-z]{1,5}(?![a-z])", text)}
    found |= {span: text[slice(*span)] for span in spans if re.fullmatch(r"[\w./ -]+\.\w{1,5}", text[slice(*span)])}
    found |= {link.span(1): unquote(link[1]) for link in re.finditer(r"\]\(<?([^\s()#<>]+)", text)}
    paths = []
    for (start, end), spelt in found.items():
        path = spelt.replace("\\", "/").rstrip(".-").removeprefix("@").removeprefix("./")
        is_shaped = re.search(rf"\w/|^\.\w\w|\w\.[A-Za-z]\w{{0,9}}$|^{_BARE_FILES}$", path)
        is_pattern = text[start - 1 : start] in ("*", "}", ">") and path[:1] in "./_-"
        is_pattern = is_pattern or (path.endswith("/") and any(a == start and b > end for a, b in found))
        if is_shaped and not is_pattern and not path.startswith(("/", "~", "$")):
            paths.append(Mention("path", path, path.rstrip("/").rpartition("/")[2], start, end))
    return paths


def is_called_code(text: str, start: int, end: int) -> bool:
    """Whether the note says that this word is a function, a class or the like."""
    before, after = text[max(start - 30, 0) : start].rstrip("`"), text[end : end + 30].lstrip("`")
    is_called = after.startswith("()") or (after.startswith("(") and text[start - 1 : start] == "`")
    return bool(is_called or cues.KIND_BEFORE.search(before) or cues.KIND_AFTER.match(after))


def _kind_of(name: re.Match[str], span: str | None) -> Kind | None:
    word, before, after = name[0], name.string[max(name.start() - 30, 0) : name.start()], name.string[name.end() :][:40]
    is_humped = re.search(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}", word) is not None
    if "_" in word.strip("_") or (span is not None and is_humped):
        return "name"
    is_alone = span is not None and re.fullmatch(r"[@$<]?[\w.:#-]+(?:\(.*\)| ?/?>)?", span) is not None
    is_called = after.startswith("()") or (word.startswith("_") and not word.endswith("_"))
    is_member = re.match(r"\.[A-Za-z_]\w", after) or re.search(r"\w\w(?:\.|::)$", before, re.ASCII)
    if is_alone or is_called or is_member or (is_humped and "-" not in word):
        return "word"
    if word.lower() in cues.PROSE:
        return None
    if is_called_code(name.string, *name.span()):
        return "word"
    is_told = cues.VALUE_AFTER.match(after) or cues.FILE_AFTER.match(after)
    return "setting" if span is not None or word.isupper() or is_told else None
