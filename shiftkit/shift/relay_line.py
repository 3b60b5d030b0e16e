"""The `Last relay:` line of STATUS.md."""

import re
from collections.abc import Sequence

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.probes import occasions
from shiftkit.probes.results import ProbeResult
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream

_STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d [+-]\d\d:\d\d"
_LINK = r"\[[^]]*]\([^)]*-r-[0-9a-z]{10}\.md\)"
_SEPARATORS = " ,，"


def relay_line(state: State, record: Record, results: Sequence[ProbeResult]) -> str:
    say = state.file_language
    who = _who(say, record, times.local_stamp(state.now))
    link = f"[{say('package')}]({state.paths.link(record['package'])})"
    return say(", ").join(filter(None, (who, say.render(occasions.score(results)), link))) + _typed(state)


def _who(say: Language, record: Record, when: str) -> str:
    name = record["by"]
    if other := text_of(record, "for"):
        name = say("{agent} for {other} (unverified)", agent=name, other=other)
    return say("{when} by {agent}", when=when, agent=name)


def _typed(state: State) -> str:
    """What a person typed anywhere in the line. It goes after the link, and stays there."""
    line = state.status.field("relay", current_stream(state)) or ""
    ours, *after = re.split(_LINK, line, maxsplit=1)
    relays = state.trail.of_kind("relay")
    linked = [record for record in relays if record["id"] in line]
    names = {_who(say, record, "").strip(_SEPARATORS) for record in linked or relays for say in Language}
    # The longest first, since one name may begin another. A relay that the trail lacks has a name of one word.
    unknown = [
        re.escape(_who(say, {"by": "NAME"}, "").strip(_SEPARATORS)).replace("NAME", "[^ ,，]+") for say in Language
    ]
    who = [*map(re.escape, sorted(names, key=len, reverse=True)), *(unknown if after and not linked else ())]
    for pattern in (_STAMP, "|".join(who), "|".join(_scores())):
        ours = re.sub(pattern, "", ours, count=1)
    words = re.sub(r"\s*([,，])[\s,，]*([,，])", r"\2", " ".join(ours.split())).strip(_SEPARATORS)
    return "".join(after) + (f" {words}" if words else "")


def _scores() -> list[str]:
    texts = [
        text
        for say in Language
        for text in (
            say("probes {passed}/{total} ({reused} reused)", passed=0, total=0, reused=0),
            say("probes {passed}/{total}", passed=0, total=0),
            say("probes not run"),
        )
    ]
    return [re.escape(text).replace("0", r"\d+") for text in texts]
