"""The `Last relay:` line of STATUS.md."""

import re
from collections.abc import Sequence

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.records import Record, text_of
from shiftkit.evidence.probes import occasions
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream

_STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d [+-]\d\d:\d\d"
_LINK = r"\[[^]]*]\([^)]*-r-[0-9a-z]{10}\.md\)"
_SEPARATORS = " ,，"


def relay_line(state: State, record: Record, results: Sequence[ProbeResult]) -> str:
    say = state.file_language
    who = _who(say, record, times.local_stamp(state.now))
    link = f"[{say('package')}]({state.paths.link(record['package'])})"
    return say(", ").join(filter(None, (who, say.render(occasions.score(results)), link))) + typed_words(state)


def _who(say: Language, record: Record, when: str) -> str:
    name = record["by"]
    if other := text_of(record, "for"):
        name = say("{agent} for {other} (unverified)", agent=name, other=other)
    return say("{when} by {agent}", when=when, agent=name)


def typed_words(state: State) -> str:
    """What a person typed anywhere in the line. It goes after the link, and stays there."""
    line = state.status.field("relay", current_stream(state)) or ""
    ours, *after = re.split(_LINK, line, maxsplit=1)
    relays = state.trail.of_kind("relay")
    linked = [record for record in relays if record["id"] in line]
    ours = re.sub(_STAMP, "", ours, count=1)
    # The line is nearly always in the file's language, and then the other's catalogue need not be loaded.
    for say in sorted(Language, key=lambda each: each != state.file_language):
        if ours.strip(_SEPARATORS):
            ours = _without_ours(ours, say, linked or relays, any_name=bool(after and not linked))
    words = re.sub(r"\s*([,，])[\s,，]*([,，])", r"\2", " ".join(ours.split())) if ours.strip(_SEPARATORS) else ""
    return "".join(after) + f" {words.strip(_SEPARATORS)}".rstrip()


def _without_ours(text: str, say: Language, relays: Sequence[Record], *, any_name: bool) -> str:
    """Take out who relayed, and how the probes did. A relay that the trail lacks has a name of one word."""
    # The longest first, since one name may begin another.
    names = sorted({_who(say, record, "").strip(_SEPARATORS) for record in relays}, key=len, reverse=True)
    if name := next((name for name in names if name in text), None):
        text = text.replace(name, "", 1)
    elif any_name:
        unknown = re.escape(_who(say, {"by": "NAME"}, "").strip(_SEPARATORS)).replace("NAME", "[^ ,，]+")
        text = re.sub(unknown, "", text, count=1)
    if not text.strip(_SEPARATORS):
        return text
    scores = (
        say("probes {passed}/{total} ({reused} reused)", passed=0, total=0, reused=0),
        say("probes {passed}/{total}", passed=0, total=0),
        say("probes not run"),
    )
    return re.sub("|".join(re.escape(score).replace("0", r"\d+") for score in scores), "", text, count=1)
