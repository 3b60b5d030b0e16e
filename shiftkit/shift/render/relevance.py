"""Which notes bear on a step or a topic, out of all that were ever recorded."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from shiftkit.base.records import Record, in_order
from shiftkit.base.terms import mentions, terms
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.logs.log_reader import parse_log
from shiftkit.workspace.logs.log_writer import is_plain

# Any step may use these, so sharing one shows nothing.
_EMPTY_WORDS = """
add after all also before but can change check create do done each feat file finish first fix get implement into make
more move must need new next no not now one only out part remove run see set should so some step test than then there
up update use when will work write 添加 增加 实现 修复 完成 更新 使用 需要 一个 进行 文件 测试 支持 可以 问题
"""
_EMPTY = frozenset(terms(_EMPTY_WORDS))
_PATH = r"[\w./-]*[\w-]{2}\.[A-Za-z][A-Za-z0-9]{0,4}\b|[\w.-]+/[\w./-]*"
_SYMBOL = r"\b(?:[A-Za-z0-9]+_\w+|[A-Za-z][a-z0-9]+[A-Z]\w*)"
_NAME_WORTH = 10
_MOST_WANTED = 40
_MOST_RECALLED = 200


class Subject:
    """A text to find notes for. A `loose` one, which someone asked for, is content with any word in common."""

    def __init__(self, text: str, *, loose: bool = False) -> None:
        self._loose = loose
        self.paths = [path.removeprefix("./").rstrip(".") for path in re.findall(_PATH, text[:2000], re.ASCII)]
        self.symbols = re.findall(_SYMBOL, re.sub(_PATH, " ", text[:2000], flags=re.ASCII), re.ASCII)
        # Many files share a folder and an ending.
        own_names = text[:2000] if loose else re.sub(r"[\w.-]+/(?=[\w./-]+\.\w)", "", text[:2000], flags=re.ASCII)
        words = terms(re.sub(r"(?<=\w)\.[a-z]{1,4}\b", " ", own_names))
        wanted = (term for term in words if loose or (term not in _EMPTY and len(term) > 1 and not term.isdecimal()))
        self.terms = list(dict.fromkeys(wanted))[:_MOST_WANTED]

    def scores(self, texts: Sequence[str]) -> list[float]:
        """0 for a text that does not bear on it. A shared name counts most, then words by how rare they are."""
        shared = [self._shared(text) for text in texts]
        counts = Counter(term for each in shared for term in each)
        rare = max(3, len(texts) // 30)
        scores = []
        for text, common in zip(texts, shared, strict=True):
            names = self._names_in(text) if common or "/" in text else 0
            telling = sum(1 if counts[term] <= rare else 0.34 for term in common)
            worth = sum(math.log(1 + len(texts) / counts[term]) for term in common)
            scores.append(names * _NAME_WORTH + worth if names or telling >= 1 or self._loose else 0)
        return scores

    def _shared(self, text: str) -> set[str]:
        lowered = text.casefold()
        likely = [term for term in self.terms if _root(term) in lowered]
        return set(likely).intersection(terms(text)) if likely else set()

    def _names_in(self, text: str) -> float:
        """A note on a file's folder bears on the file, though less than one on the file itself."""
        on_paths = (1 if path.rpartition("/")[2] in text else 0.3 for path in self.paths if mentions(text, path))
        return sum(on_paths) + sum(mentions(text, name) for name in self.symbols)

    def recall(self, log: Log, holding: bytes = b"") -> list[Record]:
        """The records that have its rarest words, and those that speak of them, without reading the whole log."""
        if not is_plain(log.data) or log.unbooked_files or log.data.count(b"\n  ") or b"\\u" in log.data:
            return log.everything()
        data = b"\n".join([*(line for line in log.data.split(b"\n") if holding in line), b""]) if holding else log.data
        lowered = data.lower()
        names = [*(path.rpartition("/")[2] or path for path in self.paths), *self.symbols]
        needles = {word.lower().encode() for word in (*names[:_MOST_WANTED], *map(_root, self.terms))}
        starts: dict[int, None] = {}
        for needle in sorted(sorted(needles), key=lowered.count):
            at = len(data)
            while len(starts) < _MOST_RECALLED and (at := lowered.rfind(needle, 0, at)) >= 0:
                at = data.rfind(b"\n", 0, at) + 1
                starts[at] = None
        lines = [data[at : data.find(b"\n", at) + 1] for at in sorted(starts)]
        if not holding:
            amending = re.finditer(rb'"(?:of|corrects)": ', data)
            lines += (data[data.rfind(b"\n", 0, m.start()) + 1 : data.find(b"\n", m.start()) + 1] for m in amending)
        found = b"".join(dict.fromkeys(line for line in lines if line.startswith(b'- {"')))
        return in_order(entry.record for entry in parse_log(found, log.name).entries) if found else []


def _root(term: str) -> str:
    """What every form of a word contains: "retry" is the stem of "retries"."""
    return term[:-1] if term.endswith("y") and len(term) > 3 else term
