"""A reviewer's report: its verdict, its findings, and its evidence for each checklist item."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shiftkit.errors import BadInput
from shiftkit.owner.review.rounds import VERDICTS
from shiftkit.store.records import tag
from shiftkit.text import clip, fold, one_line, some_of

_CHINESE_VERDICTS = {
    "PASS": "通过 合格",
    "REVISE": "返工 修改 需修改 需要修改 需返工 退回 退回修改 不通过",
    "NEEDS_EVIDENCE": "缺证据 缺少证据 证据不足 需补证据 需要证据 补证据 待补证据 需补证",
    "NEEDS_DECISION": "待拍板 需拍板 需要拍板 待用户拍板 需用户拍板 需决策 需要决策 待决策 需要决定 待裁决",
}
_VERDICT_LINE = r"(?:final |overall )?(verdict|(?:审查|评审|审核|最终)?(?:结论|判定|裁定|裁决))\s*:\s*(.*)"
# The parts of a finding, and what a report may call each.
PARTS = {
    "location": "location|where|位置",
    "basis": "basis|依据",
    "observed": "observed facts?|observed|observation|fact|观察到的事实|观察事实|观察|事实|现象|所见",
    "impact": "impact|影响",
    "who": "who fixes it|who fixes|who|fixer|fixed by|fix by|owner|assignee|由?谁来?(?:修改|改|修)|责任[方人]|负责人",
    "fix": "(?:suggested )?fix|修改建议|修改|修复|修法|改法|建议",
}
_LABEL = r"(?:^|(?<=[\s;|,.。(]))(?:" + "|".join(f"(?P<{part}>{names})" for part, names in PARTS.items()) + r")\s*:"
_NUMBERED = r"(?:item |check |第)?[#c]?(\d{1,3})(?:\s*[.):、|项](?!\d)|\s+[-—–]\s)\s*(.*)"
_NO_EVIDENCE = (
    r"\b(?:checked|check|ok|okay|pass|passed|passes|yes|done|verified|confirmed|reviewed|fine|good|correct|lgtm|looks"
    r"|all|it|is|was|i|and|this|evidence|no (?:issues?|problems?)|n/?a|x)\b"
    r"|已经?|检查|核对|核实|确认|通过|没问题|无问题|无误|符合|正常|证据|过|了|[\W_]"
)


class Report(NamedTuple):
    """`faults` names each finding by where it is and what was seen, so that a later round can be compared."""

    verdict: str
    faults: list[str]
    question: str


class _Line(NamedTuple):
    """`words` is the line folded, without Markdown's marks. `section` is `findings`, `checklist` or empty."""

    number: int
    raw: str
    words: str
    section: str
    is_heading: bool


def _bare(line: str) -> str:
    words = re.sub(r"[*`]|__", "", fold(line))
    return re.sub(r"^(?:#+\s|[-+•|]\s*|\[[ x]\]\s*)+", "", words).strip()


def _lines(text: str) -> Iterator[_Line]:
    """What is quoted, fenced or in a comment is not the reviewer's own word."""
    section, fenced, level = "", False, 0
    text = re.sub(r"(?s)<!--.*?-->", lambda found: "\n" * found[0].count("\n"), text)
    for number, raw in enumerate(text.splitlines(), 1):
        fence = raw.lstrip().startswith(("```", "~~~"))
        fenced ^= fence
        if fenced or fence or raw.lstrip().startswith(">") or not (words := _bare(raw)):
            continue
        depth = len(raw) - len(raw.lstrip("#")) if re.match(r"#+\s", raw) else 7
        named = re.fullmatch(r"(?:(findings?|问题|发现|问题清单)|checklist(?: \w+)?|检查清单|检查项|清单):?", words)
        ends = depth <= level and (depth < 7 or re.fullmatch(r"\*\*[^*]+\*\*:?|\w[\w ]*:", raw.strip()))
        if named:
            section, level = "findings" if named[1] else "checklist", depth
        elif ends and not re.match(r"(?:finding|问题)\s*\d", words):
            section = ""
        if not named:
            yield _Line(number, raw, words, section, depth < 7)


def read_report(text: str, name: str, checklist: Sequence[str]) -> Report:
    lines = list(_lines(text))
    verdict, findings = _verdict(lines, name), _findings(lines)
    for number, finding in findings:
        if missing := [part for part in PARTS if not finding.get(part)]:
            raise BadInput(
                f"{name}:{number}: this finding lacks {', '.join(missing)}; "
                "each needs Location:, Basis:, Observed:, Impact:, Fix: and Who:",
                code="report",
            )
    if bare := [str(place) for place, item in enumerate(checklist, 1) if not _has_evidence(lines, place, item)]:
        raise BadInput(
            f"{name}: no evidence for checklist item {some_of(bare, 10)}; write `{bare[0]}. what you saw, and where`. "
            '"Checked" is not evidence',
            code="report",
        )
    asks = (line.raw for line in lines if re.match(r"(?:question|to decide|decision|要拍板|待拍板)\s*:", line.words))
    question = re.split("[:：]", next(asks, ":"), maxsplit=1)[-1].strip("* ")
    return Report(verdict, [tag(f"{each['location']} {each['observed']}") for _, each in findings], question)


def _verdict(lines: Sequence[_Line], name: str) -> str:
    spellings = {
        word: verdict for verdict, words in _CHINESE_VERDICTS.items() for word in (fold(verdict), *words.split())
    }
    found: dict[str, int] = {}
    for line in lines:
        if stated := re.fullmatch(_VERDICT_LINE, line.words):
            words = [re.sub(r"[\s-]+", "_", word.strip()) for word in re.split(r"[()]", stated[2].rstrip(".。!✅❌ "))]
            meant = {spellings.get(word) for word in words if word}
            if len(meant) == 1 and (verdict := meant.pop()):
                found.setdefault(verdict, line.number)
            # The Chinese labels also start ordinary sentences.
            elif stated[1] == "verdict" or stated[2].startswith(tuple(spellings)):
                raise BadInput(
                    f"{name}:{line.number}: {clip(stated[2], 40)!r} is not one of {', '.join(VERDICTS)}", code="report"
                )
    if len(found) != 1:
        fault = (
            f"has more than one verdict (lines {', '.join(map(str, found.values()))})" if found else "has no verdict"
        )
        raise BadInput(f"{name} {fault}; it needs one line `Verdict: X`, X of {', '.join(VERDICTS)}", code="report")
    return next(iter(found))


def _labelled(words: str) -> list[tuple[str, str]]:
    labels = list(re.finditer(_LABEL, words))
    ends = [*(label.start() for label in labels[1:]), len(words)]
    return [
        (str(each.lastgroup), words[each.end() : end].strip(" ;|,")) for each, end in zip(labels, ends, strict=False)
    ]


def _findings(lines: Sequence[_Line]) -> list[tuple[int, dict[str, str]]]:
    """Each finding's line and parts, from labelled text or from a table."""
    found: list[tuple[int, dict[str, str]]] = []
    columns: list[str | None] = []
    for line in (each for each in lines if each.section != "checklist"):
        is_row = line.raw.lstrip().startswith("|")
        cells = [cell.strip() for cell in re.sub(r"[*`]", "", fold(line.raw)).strip("|").split("|")] if is_row else []
        header = [label.lastgroup if (label := re.fullmatch(_LABEL, f"{cell}:")) else None for cell in cells]
        if not is_row or "location" in header:
            columns = header
        if not columns:
            _read_labels(found, line)
        elif columns is not header and any(cell.strip("-: ") for cell in cells):
            found.append((line.number, {part: cell for part, cell in zip(columns, cells, strict=False) if part}))
    # Outside a findings section, one label alone, such as `Owner: Mei`, is just prose.
    inside = {line.number for line in lines if line.section == "findings" or _starts_finding(line)}
    return [(number, parts) for number, parts in found if number in inside or len(parts) > 1 or "location" in parts]


def _starts_finding(line: _Line) -> bool:
    if re.match(r"(?:finding|问题)\s*(?:#?\d|:(?!\s*(?:none|无)))", line.words):
        return True
    listed = line.is_heading or re.match(r"[-*+]\s|\d+[.)、]", line.raw)
    empty = re.match(r"(?:none|no findings?|n/a|nothing)\b|无\W*$|没有\W*$", line.words)
    return line.section == "findings" and bool(listed) and not empty and not re.match(_VERDICT_LINE, line.words)


def _read_labels(found: list[tuple[int, dict[str, str]]], line: _Line) -> None:
    parts, last = _labelled(line.words), found[-1][1] if found else {}
    if _starts_finding(line) and not re.match(_LABEL, line.words):
        found.append((line.number, {}))
    elif not parts and last and not last[latest := next(reversed(last))] and line.raw[0].isspace():
        last[latest] = line.words
    for place, (part, words) in enumerate(parts):
        if found and part in found[-1][1] and place:
            continue
        if not found or part in found[-1][1]:
            found.append((line.number, {}))
        found[-1][1][part] = words


def _has_evidence(lines: Sequence[_Line], place: int, item: str) -> bool:
    own = [line for line in lines if line.section == "checklist"]
    own = own or [line for line in lines if not line.section and len(_labelled(line.words)) < 2]
    for at, line in enumerate(own):
        numbered = re.fullmatch(_NUMBERED, line.words)
        if numbered and int(numbered[1]) == place:
            said = numbered[2]
            for more in own[at + 1 :]:
                if re.fullmatch(_NUMBERED, more.words) or not (more.raw[0].isspace() or line.is_heading):
                    break
                said += f" {more.words}"
            if len(re.sub(_NO_EVIDENCE, "", said.replace(_bare(item).rstrip(".?。"), " ")).encode()) >= 3:
                return True
    return False


def checklist_items(text: str) -> list[str]:
    """The numbered lines of a checklist. They go by position, since Markdown lets every one be `1.`."""
    numbered = (
        re.fullmatch(r"(?:[-*+#]+\s+)?(?:\[.\]\s*)?\**\d{1,3}[.)、．）:：](?!\d)\**\s*(.+)", one_line(line))
        for line in text.splitlines()
    )
    return [found[1] for found in numbered if found]
