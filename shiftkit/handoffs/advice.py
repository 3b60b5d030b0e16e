"""What is allowed in an offer, but likely to cause trouble."""

import re

from shiftkit.base.text import normalized
from shiftkit.handoffs import artifacts
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.workspace.state import State

_VERDICT = (
    r"(?i)\b(?:(?:all|everything)(?: is|'s| looks| seems)? (?:fine|good|ok|okay|done|green|correct|works|working)"
    r"|(?:looks|seems|works|is|are) (?:fine|good|ok|okay)|no (?:problems?|issues?|errors?|bugs?)|lgtm"
    r"|all (?:the )?tests pass|tests? (?:all pass|passed|are green))\b"
    r"|没有?问题|一切正常|都正常|都好了|[全都]部?通过|搞定了"
)
_PATH = r"[\w.-]+[/\\][\w.-]+|\w\.[A-Za-z]\w{0,4}(?![A-Za-z0-9])"


def warnings_for(state: State, offer: Record) -> list[str]:
    say, found = state.say, []
    text = " ".join((text_of(offer, "summary"), *texts_of(offer, "scope")))
    has_path = any(key in offer for key in ("artifacts", "read_first", "source_refs")) or re.search(_PATH, text)
    if not has_path and (verdict := re.search(_VERDICT, text)):
        advice = say(
            'Warning: "{verdict}" is a verdict with no path; give --artifact, so that the receiver can look.',
            verdict=verdict[0],
        )
        found.append(advice)
    for path in (each.path for each in artifacts.pinned(offer) if not each.portable):
        found.append(say("Warning: {path} is outside the project, so not portable.", path=path))
    to = text_of(offer, "to")
    if to and normalized(to) == normalized(text_of(offer, "verifier")) != normalized(offer["by"]):
        found.append(say("Warning: {to} is also the verifier, so only another {to} can verify it.", to=to))
    return found
