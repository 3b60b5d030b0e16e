"""What a sentence seems to name. Only the code can tell which of these are real."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

from shiftkit.evidence import cues
from shiftkit.evidence.model import FENCED, TREE, Note

# A `name` looks like code and like nothing else. A `word` could be prose or a brand, so it counts only where the code
# defines it, and a `setting` only where the code also gives it the value, or the file, that follows.
MentionKind = Literal["path", "pattern", "command", "flag", "name", "word", "setting", "tool"]
NAMING: tuple[MentionKind, ...] = ("flag", "name", "word", "setting")

_MOST_CHARACTERS = 4000
_URL = r"\b[a-z][a-z+]{1,9}://[^\s`)>，。；）]+|[\w.+-]{1,64}@[a-z][\w-]*\.[\w.]+"
_COMMAND = r"\b(?:make|just|(?:npm|pnpm|yarn|bun|composer)(?: run(?:-script)?)?|deno task) +([A-Za-z]\w*(?:[:./-]\w+)*)"
_TOOL = r"@?[A-Za-z][\w./-]*\w"
_VERSIONED = (
    rf"(?<![\w./@-])(\.NET|{_TOOL})(?: SDK| version)?[`*]*(?:[:@]| |: )[`*(]*(?:>= ?|≥ ?|[v^~])?(\d+(?:\.\d+)*)\b(?!%)"
)
_RUN = rf"\b(?:npx|bunx|uvx|(?:pnpm|bundle) exec|(?:uv|poetry) run) ({_TOOL})"
_PACKAGE = r"`(@?[a-z][a-z\d]*[/-][a-z\d/-]+)`"
_BRAND = r"\b(?i:with|using|uses?|via|by) [`*]*((?:[A-Z]|(?<=`)[a-z])[A-Za-z]+)\b(?![./(-]\w)"
_PATH_CHARS = r"[\w.@+~$/\\-]"
_PATH = rf"(?:{_PATH_CHARS}|(?<=/)[\[(][\w.\[\]-]+[\])](?=[/.]))+"
_BARE_FILES = r"(?:(?:Make|Docker|Container|Just|Gem|Pip|Proc|Rake|Caddy|Jenkins|Vagrant)file|LICENSE|CODEOWNERS)"
_EXTENSIONS = """py pyi js jsx mjs cjs ts tsx go rs rb java kt swift c h cc cpp hpp cs php sh ps1 sql md rst txt json
yaml yml toml ini cfg conf xml html css scss vue svelte csv lock tf proto dart lua ex exs scala env example png svg"""
EXTENSIONS = frozenset(_EXTENSIONS.split())


class Mention(NamedTuple):
    """`start` and `end` are its place in the text. `word` is what to search the code for."""

    kind: MentionKind
    text: str
    word: str
    start: int
    end: int

    @property
    def term(self) -> str:
        """The name that the code would define: a flag keeps its dashes."""
        return self.text if self.kind == "flag" else self.word


@lru_cache(1 << 15)
def mentions_in(text: str) -> tuple[Mention, ...]:
    """In the order of the text, each once."""
    text, spans = _prepared(text)
    found = [Mention("command", m[0], m[1], *m.span()) for m in re.finditer(_COMMAND, text, re.ASCII)]
    found += _paths(text, spans)
    for flag in re.finditer(r"(?<![\w-])--([a-z][a-z0-9]+(?:-[a-z0-9]+)*)", text, re.ASCII):
        found.append(Mention("flag", flag[0], flag[1], *flag.span()))
    taken = [each for each in found if each.kind in ("command", "flag")]
    taken += [each for each in found if each.kind == "path" and _is_only_a_path(each.text)]
    for name in re.finditer(r"(?<![\w-])[A-Za-z_]\w*(?:-[A-Za-z]\w*)*", text, re.ASCII):
        if len(name[0]) > 1 and not any(each.start <= name.start() < each.end for each in taken):
            span = next((text[start:end] for start, end in spans if start <= name.start() < end), None)
            if kind := _kind_of(name, span):
                found.append(Mention(kind, name[0], name[0], *name.span()))
    first = {(each.kind, each.text): each for each in reversed(found)}
    return tuple(sorted(first.values(), key=lambda each: each.start))


@lru_cache(1 << 15)
def paths_in(text: str) -> tuple[Mention, ...]:
    """Only its mentions of paths and patterns, which are far quicker to find."""
    return tuple(_paths(*_prepared(text)))


def names_path(text: str, path: str) -> bool:
    """Whether a text names this file: by its path, by the end of that, or by one of its folders."""
    if path.rstrip("/").rpartition("/")[2] not in text and path.partition("/")[0] + "/" not in text:
        return False
    spelt = (each.text for line in text.split("\n") for each in paths_in(line))
    return any(f"/{path}".endswith(f"/{each}") or (each.endswith("/") and path.startswith(each)) for each in spelt)


def _prepared(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text with its addresses blanked, and the places of its code spans."""
    text = text[:_MOST_CHARACTERS]
    if "://" in text or "@" in text:
        text = re.sub(_URL, lambda url: " " * len(url[0]), text, flags=re.ASCII)
    return text, [span.span(1) for span in re.finditer(r"`+([^`]+)`+", text)] if "`" in text else []


def _is_only_a_path(text: str) -> bool:
    """`Cart.total` and `load_a/load_b` may be names as well."""
    return text.rpartition(".")[2] in EXTENSIONS or text.endswith("/") or text.count("/") > 1 or text[0] in "./"


def _paths(text: str, spans: list[tuple[int, int]]) -> list[Mention]:
    if not re.search(r"[/\\]|\.\w|file|[A-Z]{7}", text):
        return []
    found = {each.span(): each[0] for each in re.finditer(_PATH, text, re.ASCII)}
    found = {span: word for span, word in found.items() if not (word.isalpha() and word.islower())}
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
        is_run = start == 0 and re.match(r"\./\w", spelt)
        if (is_shaped or is_run) and not is_pattern and not path.startswith(("/", "~", "$")):
            paths.append(Mention("path", path, path.rstrip("/").rpartition("/")[2], start, end))
    for glob in re.finditer(r"(?a)[\w@.+/*-]*[\w*]", text) if "*" in text else ():
        spelt = glob[0][2:-2] if glob[0][:2] == glob[0][-2:] == "**" else glob[0].removeprefix("./")
        if "*" in spelt and re.search(r"\w/|\*\.\w", spelt):
            paths.append(Mention("pattern", spelt, "", *glob.span()))
    return paths


def is_called_code(text: str, start: int, end: int) -> bool:
    """Whether the note says that this word is a function, a class or the like."""
    before, after = text[max(start - 30, 0) : start].rstrip("`"), text[end : end + 30].lstrip("`")
    is_called = after.startswith("()") or (after.startswith("(") and text[start - 1 : start] == "`")
    # In "a helper function", the word before is an adjective.
    is_kind_after = cues.KIND_AFTER.match(after) and (text[end] == "`" or not text[start:end].islower())
    # "Type Parameter" is a title.
    is_kind_before = (kind := cues.KIND_BEFORE.search(before)) and not f"{kind[0]}{text[start - 1 : end]}".istitle()
    return bool(is_called or is_kind_after or is_kind_before or cues.DEFINED_AFTER.match(after))


def _is_among_prose(before: str, after: str) -> bool:
    """A quick answer for most words: nothing beside them could make code of them."""
    return (
        cues.ONLY_PROSE.match(after) is not None and before[-1:] in " \n" and not cues.KIND_BEFORE.search(before[-12:])
    )


def _kind_of(name: re.Match[str], span: str | None) -> MentionKind | None:
    word, before, after = name[0], name.string[max(name.start() - 30, 0) : name.start()], name.string[name.end() :][:40]
    if span is None and word.isalpha() and word[1:].islower() and _is_among_prose(before, after):
        return None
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


def live_mentions(note: Note, *kinds: MentionKind) -> Sequence[Mention]:
    """Those of these kinds, or of any, that do not tell how things were."""
    found = _live_mentions(note.text, note.role, note.context if note.context in (FENCED, TREE) else "")
    return [each for each in found if each.kind in kinds] if kinds else found


@lru_cache(1 << 15)
def _live_mentions(text: str, role: str, block: str) -> Sequence[Mention]:
    if role == "history":
        return ()
    if block == TREE:
        entry = re.match(r"[^\w.@]*([\w.@+/-]*[\w/])(?!\S)", text)
        return [Mention("path", entry[1], entry[1].rstrip("/").rpartition("/")[2], *entry.span(1))] if entry else []
    found = [*mentions_in(text), *_tools(text, block)]
    found = [each for each in found if not (block and each.kind in NAMING) or span_at(text, each.start)]
    prose = cues.without_code(text)
    if not found or (role != "step" and cues.HAPPENED.match(prose)):
        return ()
    return tuple(each for each in found if not _is_past(prose, each)) if cues.PAST.search(prose) else found


def _tools(text: str, block: str) -> Iterable[Mention]:
    """What a manifest may declare. The `text` of one that is given a version has that too."""
    text = _prepared(text)[0]
    for found in re.finditer(_VERSIONED, text, re.ASCII):
        if not cues.VERSION_OF_THEN.search(text[max(found.start() - 20, 0) : found.start()]):
            yield Mention("tool", found[0], found[1].lower(), *found.span())
    for pattern in (_RUN,) if block else (_RUN, _PACKAGE, _BRAND):
        yield from (Mention("tool", each[1], each[1].lower(), *each.span(1)) for each in re.finditer(pattern, text))


def span_at(text: str, position: int) -> str:
    """The code span that holds this position, if one does."""
    return next((span[1] for span in re.finditer(r"`+([^`]+)`+", text) if span.start() < position < span.end()), "")


def _is_past(prose: str, mention: Mention) -> bool:
    """In "LIMIT is 5, because 9 was too slow", what is said of LIMIT is not."""
    start, end = cues.clause_at(prose, mention.start)
    turn = cues.TURN.search(prose[mention.end : end])
    return cues.PAST.search(prose[start : mention.end + turn.start() if turn else end]) is not None


def terms_of(notes: Iterable[Note]) -> set[str]:
    """What the code is searched for, on behalf of these notes."""
    return {each.term for note in notes for each in live_mentions(note, *NAMING) if is_searched_for(note, each)}


def is_searched_for(note: Note, mention: Mention) -> bool:
    """A plain word is worth a search only if a value follows it."""
    is_plain = mention.kind == "setting" and not mention.word.isupper()
    return not is_plain or cues.VALUE_AFTER.match(note.text[mention.end : mention.end + 40]) is not None


def _around(note: Note, start: int, end: int) -> tuple[str, str]:
    """The prose of its clause before and after a place in the note."""
    prose = cues.without_code(note.text)
    first, last = cues.clause_at(prose, start)
    return prose[first:start], prose[end:last]


def is_asked_for(note: Note, mention: Mention) -> bool:
    """Whether the note wants this very thing made, or says that it is missing. What it builds on is neither."""
    if note.role == "note" and not any(word in note.text for word in ("yet", "还", "尚", "未")):
        return False
    before, after = _around(note, mention.start, mention.end)
    is_entry = mention.kind == "path" and not re.search(r"\w", note.text[: mention.start])
    if is_entry and (not re.search(r"\w", after) or cues.TO_MAKE.search(note.context)):
        return note.role != "note"
    if note.role != "step":
        return bool((cues.NONE_YET.search(before) and cues.THING_ENDS.match(after)) or cues.NOT_THERE.match(after))
    is_made = cues.MAKING.search(before) or cues.RENAMING_TO.search(before)
    return bool(is_made and cues.THING_ENDS.match(after) and not cues.FORBIDDING.search(before))


def is_only_cited(note: Note, name: str) -> bool:
    """Whether the note forbids this, or gives it as an example of a name, and so stays true when it goes."""
    found = re.search(rf"(?<!\w){re.escape(name)}", note.text, re.ASCII)
    before, after = _around(note, *found.span()) if found else ("", "")
    is_listed = cues.RULED_OUT_BELOW.match(note.context) and not re.search(r"(?i)\buse\b|—|→", before)
    is_example = "/" not in name and cues.FOR_EXAMPLE.search(note.text[: found.start() if found else 0])
    # "Never call it twice" takes it to be there.
    is_forbidden = cues.RULING_OUT.search(before) and not cues.MANNER.match(after)
    return bool(is_listed or is_example or is_forbidden or cues.RULED_OUT.match(after))
