"""The `Last relay:` line of STATUS.md. It is read back, so its words are a format and not messages."""

import re
from collections.abc import Sequence

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.records import Record, text_of
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream

_STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d [+-]\d\d:\d\d"
_SCORE = r"probes (?:not run|\d+/\d+(?: \(\d+ reused\))?)|探针(?:未运行| \d+/\d+(?:（\d+ 项沿用）)?)"
_LINK = r"\[[^]]*]\([^)]*-r-[0-9a-z]{10}\.md\)"
# A relay that the trail lacks is taken to have a name of one word.
_ANY_NAME = r"\bby [^ ,，]+|(?<=，)[^ ,，]+"
_SEPARATORS = " ,，"


def relay_line(state: State, record: Record, results: Sequence[ProbeResult]) -> str:
    language = state.file_language
    link = f"[{language.pick(('package', '交接包'))}]({state.paths.link(record['package'])})"
    parts = (times.local_stamp(state.now) + _who(record, language), _score(results, language), link)
    return language.pick((", ", "，")).join(filter(None, parts)) + typed_words(state)


def _who(record: Record, language: Language) -> str:
    name, other = record["by"], text_of(record, "for")
    if other:
        return language.pick((f" by {name} for {other} (unverified)", f"，{name} 代 {other}（未验证）"))
    return language.pick((f" by {name}", f"，{name}"))


def _score(results: Sequence[ProbeResult], language: Language) -> str:
    if all(result.state == "not_run" for result in results):
        return language.pick(("probes not run", "探针未运行")) if results else ""
    score = f"{language.pick(('probes', '探针'))} {sum(result.state == 'pass' for result in results)}/{len(results)}"
    reused = sum(result.reused for result in results)
    return score + language.pick((f" ({reused} reused)", f"（{reused} 项沿用）")) if reused else score


def typed_words(state: State) -> str:
    """What a person typed anywhere in the line. It goes after the link, and stays there."""
    line = state.status.field("relay", current_stream(state)) or ""
    ours, *after = re.split(_LINK, line, maxsplit=1)
    relays = state.trail.of_kind("relay")
    linked = [record for record in relays if record["id"] in line]
    names = {_who(record, each).strip(_SEPARATORS) for record in linked or relays for each in Language}
    # The longest first, since one name may begin another.
    name = next((name for name in sorted(names, key=len, reverse=True) if name in ours), None)
    ours = re.sub(_SCORE, "", re.sub(_STAMP, "", ours, count=1), count=1)
    if name:
        ours = ours.replace(name, "", 1)
    elif after and not linked:
        ours = re.sub(_ANY_NAME, "", ours, count=1)
    words = re.sub(r"\s*([,，])[\s,，]*([,，])", r"\2", " ".join(ours.split()))
    return "".join(after) + f" {words.strip(_SEPARATORS)}".rstrip()
