"""A reviewer's report: its verdict, its findings, and its evidence for each checklist item."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import names
from shiftkit.base.records import tag
from shiftkit.base.text import clip, normalized, one_line, some_of
from shiftkit.team.review.findings import (
    CHECKLIST,
    LABELS,
    PARTS,
    ReportedFinding,
    ReportLine,
    bare,
    labelled,
    read_findings,
    read_lines,
)
from shiftkit.team.review.gate import VERDICTS

_SPELLINGS = {
    "PASS": "pass|通过|合格",
    "REVISE": "revise|需?要?(?:返工|修改|修订)|退回(?:修改)?|不通过|未通过",
    "NEEDS_EVIDENCE": r"needs\\?[ _-]evidence|证据不足|(?:缺少?|需要|[需待]?补充?|需要补充)证据|需补证",
    "NEEDS_DECISION": r"needs\\?[ _-]decision|(?:待|需要?)(?:用户)?(?:拍板|决策|决定|裁决)",
}
_CHOICES = names(VERDICTS)
_VERDICT = "|".join(f"(?P<{verdict}>{words})" for verdict, words in _SPELLINGS.items())
_VERDICT_LINE = (
    r"(?:\d[.)]\s*)?(?:final |overall |review )?"
    r"(verdict|(?:复核|审查|评审|审核|最终)?(?:结论|判定|裁定|裁决))\s*(?::\s*(.*))?"
)
_RESERVATION = (
    r"\b(?:if|not|but|unless|once|after|except|fail\w*|reject\w*|provided|pending|conditional\w*)\b"
    r"|\?|但|如果|前提|条件|后|除"
)
_NUMBERED = (
    r"(?:checklist )?(?:item |check |第|检查项\s*|清单\s*)?"
    r"[#(\[]?((?:[a-z]{1,2}-?)?\d{1,3})(?:\s*[.):\]、|项](?!\d)|\s+[-—–]\s|(?:(?<=[a-z]\d)|(?<=[a-z]\d\d))\s)\s*(.*)"
)
_EVIDENCE_LABEL = r"(?:evidence|证据)\s*:"
_FILLER = (
    r"\b(?:checked|check|ok|okay|pass|passed|passes|yes|done|verified|confirmed|reviewed|fine|good|correct|lgtm|looks"
    r"|met|satisfied|complete|true|as expected|to me|everything|item|all|it|is|was|i|have|has|been|the|and|this"
    r"|evidence|no (?:issues?|problems?)(?: found)?|n/?a|x)\b"
    r"|(?:没有?|无|未发现)问题|已经?|检查|核对|核实|确认|通过|完成|无误|符合|满足|合格|要求|正常|证据|[我是均过了]|[\W_]"
)
_FAILED = r"fail(?:ed|s)?|not (?:met|ok|passed)|unmet|ng|[不未没](?:通?过|合格|符合?|达标|满足|一致)|失败|×"
_UNSEEN = r"not enough evidence|insufficient evidence|\bnot (?:checked|verified)\b|证据不足|未检查|未核实"


class ReviewerReport(NamedTuple):
    """`faults` names each finding by where it is and what was seen, so that a later round can be compared.

    `request` is the id of the request that the report says it answers.
    """

    verdict: str
    faults: list[str]
    question: str
    request: str


def read_report(text: str, name: str, checklist: Sequence[str], numbers: Sequence[str] = ()) -> ReviewerReport:
    """`numbers` are the checklist's own, such as S01, where its items do not simply count from 1."""
    verdict, lines = _verdict(list(read_lines(text)), name)
    findings = read_findings(lines)
    for finding in findings:
        _require_all_parts(finding, name)
    _require_evidence(lines, checklist, numbers, verdict, name)
    faults = [tag(normalized(f"{each.parts['location']} {each.parts['observed']}")) for each in findings]
    asks = r"(?:question|to decide|decision)(?: needed| for the owner)?\s*:|(?:要|待|需要?)拍板\s*:"
    asked = next((line.raw for line in lines if not line.quoted and re.match(asks, line.words)), ":")
    named = (re.fullmatch(r"(?:request|请求)\s*:.*(v-[0-9a-z]{10}).*", line.words) for line in lines if not line.quoted)
    request = next((found[1] for found in named if found), "")
    return ReviewerReport(verdict, faults, re.split("[:：]", asked, maxsplit=1)[-1].strip("* "), request)


def _require_all_parts(finding: ReportedFinding, name: str) -> None:
    """The parts are named in the finding's own language, since its reviewer has to add them."""
    if missing := [part for part in PARTS if not finding.parts.get(part)]:
        is_chinese = re.search("[\u4e00-\u9fff]", finding.line.raw + "".join(finding.parts.values()))
        language = Language.ZH if is_chinese else Language.EN
        labels = {part: language.pick(pair) for part, pair in LABELS.items()}
        lacking = language.render(names(labels[part] if is_chinese else part for part in missing))
        needed = language.render(names(labels.values()))
        reason = msg("this finding lacks {missing}; each needs {labels}", missing=lacking, labels=needed)
        raise BadInput(reason, place=Place(name, finding.line.number), code="report")


def _named(words: str) -> str | None:
    """The verdict that these words start with, unless what follows takes it back."""
    first = re.match(rf"(?:{_VERDICT})\s*(?:$|(?=[(.,;!。—–]|-\s))", words)
    if not first:
        return None
    verdict, rest = str(first.lastgroup), words[first.end() :]
    others = {each.lastgroup for each in re.finditer(rf"(?<![a-z])(?:{_VERDICT})(?![a-z])", rest)} - {verdict}
    return None if others or (verdict == "PASS" and re.search(_RESERVATION, rest)) else verdict


def _verdict(lines: Sequence[ReportLine], name: str) -> tuple[str, list[ReportLine]]:
    """The one verdict, and the lines that do not state it."""
    found: dict[str, int] = {}
    stating = set()
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        stated = None if line.quoted else re.fullmatch(_VERDICT_LINE, line.words)
        if not stated:
            continue
        words = stated[2] or (below.words if below and not below.quoted else "")
        if verdict := _named(words):
            found.setdefault(verdict, line.number)
            stating.add(line.number)
        # The Chinese labels also start ordinary sentences.
        elif stated[2] and (stated[1] == "verdict" or re.match(_VERDICT, words)):
            reason = msg("{words!r} is not one of {verdicts}", words=clip(words, 40), verdicts=_CHOICES)
            raise BadInput(reason, code="report", place=Place(name, line.number))
    if len(found) != 1:
        places = names(map(str, found.values()))
        several = msg("{name} has more than one verdict (lines {places})", name=name, places=places)
        fault = several if found else msg("{name} has no verdict", name=name)
        reason = msg("{fault}; it needs one line `Verdict: X`, X of {verdicts}", fault=fault, verdicts=_CHOICES)
        raise BadInput(reason, code="report")
    return next(iter(found)), [line for line in lines if line.number not in stating]


def _require_evidence(
    lines: Sequence[ReportLine], checklist: Sequence[str], numbers: Sequence[str], verdict: str, name: str
) -> None:
    places = numbers or [str(place) for place in range(1, len(checklist) + 1)]
    said = {
        own: _said_about(lines, (own, str(place)), item)
        for place, (own, item) in enumerate(zip(places, checklist, strict=False), 1)
    }
    if verdict == "PASS" and (failed := [place for place, words in said.items() if _says_failed(words)]):
        reason = msg("checklist item {failed} failed, so the verdict is REVISE, not PASS", failed=some_of(failed, 10))
        raise BadInput(reason, place=Place(name), code="report")
    if lacking := [place for place, words in said.items() if len(re.sub(_FILLER, "", words).encode()) < 3]:
        reason = msg(
            "no evidence for checklist item {lacking}; write `{first}. what you saw, and where`. "
            '"Checked" is not evidence',
            lacking=some_of(lacking, 10),
            first=lacking[0],
        )
        raise BadInput(reason, place=Place(name), code="report")
    if verdict == "PASS" and (unseen := [place for place, words in said.items() if re.search(_UNSEEN, words)]):
        reason = msg(
            "checklist item {unseen} was not seen, so the verdict is NEEDS_EVIDENCE, not PASS",
            unseen=some_of(unseen, 10),
        )
        raise BadInput(reason, place=Place(name), code="report")


def _says_failed(words: str) -> bool:
    """A result stands alone: in a cell, or before or after a colon or a dash. In a sentence, 不过 means "however"."""
    clauses = (re.split(r"[,;.。]", part)[0].strip() for part in re.split(r"[|:()\[\]—–]|\s-\s|→", words))
    return any(re.fullmatch(_FAILED, clause) for clause in clauses) or bool(re.search("[❌✗✘]", words))


def _number(spelt: str) -> str:
    """`S01` and `s-1` are one number."""
    return re.sub(r"-|(?<!\d)0+(?=\d)", "", spelt.lower())


def _said_about(lines: Sequence[ReportLine], numbers: Sequence[str], item: str) -> str:
    """What the report says under this number, less the item's own words."""
    own = [line for line in lines if line.section == CHECKLIST]
    own = own or [line for line in lines if not line.section and len(labelled(line.words)) < 2]
    wanted = set(map(_number, numbers))
    said, start = [], None
    for line in own:
        if not line.quoted and (numbered := re.fullmatch(_NUMBERED, line.words)):
            number = _number(numbered[1])
            start = line if wanted & {number, number.removeprefix("c")} else None
            if start:
                # `words` has lost its marks, and this one is a result.
                said.append(f"{numbered[2]}❌" if "❌" in line.raw else numbered[2])
        elif start and _belongs_under(start, line):
            said.append(line.words)
        else:
            start = None
    return " ".join(said).replace(bare(item).rstrip(".?。"), " ")


def _belongs_under(start: ReportLine, line: ReportLine) -> bool:
    if line.is_heading:
        return False
    is_bullet_below = line.is_listed and not start.raw.startswith(line.raw[:2])
    return start.is_heading or line.is_indented or is_bullet_below or bool(re.match(_EVIDENCE_LABEL, line.words))


def checklist_items(text: str) -> list[tuple[str, str]]:
    """The number and the words of each numbered line or table row.

    Plain numbers go by position, since Markdown lets every one be `1.`. One such as S01 is kept.
    """
    number = r"(?:\d{1,3}(?:[.)、．）:：](?!\d)|\s*\|)|([A-Z]{1,2}-?\d{1,3})(?:[.)、．）:：](?!\d)|\s*\||(?=[\s*])))"
    item = rf"(?:[-*+#]+\s+|\|\s*)?(?:\[.\]\s*)?\**[(（]?{number}\**\s*(?:\[.\]\s*)?(.+)"
    numbered = (re.fullmatch(item, one_line(line)) for line in text.splitlines())
    items = [(found[1], words) for found in numbered if found and (words := found[2].strip("| "))]
    return [(own or str(place), words) for place, (own, words) in enumerate(items, 1)]
