"""Findings as the report's notices, and as the problems that `check` lists."""

from collections.abc import Iterable, Sequence

from shiftkit.base.errors import Place, Problem
from shiftkit.base.findings import Finding, Listed
from shiftkit.base.messages import Language
from shiftkit.base.phrases import labelled, noted
from shiftkit.base.secrets import mask
from shiftkit.base.text import some_of
from shiftkit.workspace.feature import Notice

# These are worded to follow their place, and those of one code share a notice.
_OF_A_PLACE = ("damage", "credential")


def notices(findings: Iterable[Finding], say: Language) -> list[Notice]:
    groups: dict[str | int, list[Finding]] = {}
    for number, finding in enumerate(findings):
        shares = finding.code in _OF_A_PLACE or isinstance(finding.message, Listed)
        groups.setdefault(finding.code if shares else number, []).append(finding)
    return [Notice(group[0].urgency, group[0].code, _notice(group, say)) for group in groups.values()]


def _notice(group: Sequence[Finding], say: Language) -> str:
    first = group[0]
    if isinstance(first.message, Listed):
        names = [each.message.name for each in group if isinstance(each.message, Listed)]
        return _with_mend(first._replace(message=first.message.sentence(some_of(names))), say)
    if first.code not in _OF_A_PLACE:
        return _with_mend(first, say)
    # The message may be long, and the report cuts its end.
    places = noted(some_of([str(each.place) for each in group], 2), first.mend and f"`{first.mend}`")
    return say.render(labelled(places, first.message))


def problems(findings: Iterable[Finding], say: Language) -> list[Problem]:
    """In the order of the files, and each once."""
    found = set()
    for finding in findings:
        file, line = finding.place or Place(".")
        message = say.render(finding.message) if finding.mend == "shiftkit check" else _with_mend(finding, say)
        found.add(Problem(file, line or 1, mask(message), finding.warning))
    return sorted(found)


def _with_mend(finding: Finding, say: Language) -> str:
    text = say.render(finding.message)
    if not finding.mend or finding.mend in text:
        return text
    return say("{problem}; run `{command}`", problem=text, command=finding.mend)
