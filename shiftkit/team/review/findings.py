"""A report's Markdown as lines of plain words, and the findings in them, from labelled text or from a table."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shiftkit.base.text import normalized

FINDINGS, CHECKLIST = "findings", "checklist"
_FENCES = ("```", "~~~")
_SECTION = (
    r"(?:\w{1,2}[.、)]\s*)?(?:"
    r"(?P<findings>(?:review |key )?(?:findings?|issues)(?: found)?"
    r"|(?:发现的?|复核|审查)?问题(?:清单|列表)?|(?:审查)?发现)"
    r"|checklist(?: \w+){0,2}|(?:检查)?清单(?:\w{2,4})?|检查项|逐项\w{2}"
    r")\s*(?:\([^)]*\))?:?"
)
_NO_HEADING = 7
# The parts of a finding, and what a report may call each.
PARTS = {
    "location": "location|where|(?:问题|所在)?位置|在哪里?|哪里|定位",
    "basis": "basis|(?:判断|判定)?依据|根据",
    "observed": "observed facts?|observed|observation|fact|(?:(?:观察|看)到的|观察|所见)?(?:事实|现象)"
    "|(?:观察|看)到(?:的|了?什么)?|观察|所见|实际情况|seen|what i saw",
    "impact": "impact|影响|后果",
    "who": r"who(?: (?:should |will )?fix(?:es)?(?: it| this)?)?\??|fixer|fixed by|fix by|(?:fix )?owner|assignee"
    "|responsible|由?谁来?(?:修改|修复|改|修)|(?:责任|负责|修改|修复)[方人者]|(?:责任|问题)?归属|归谁改?",
    "fix": "(?:suggested |recommended |proposed )?fix|(?:修改|修复)(?:建议|方案|方法)?|修法|改法|建议"
    "|(?:怎么|怎样|如何)(?:修改|修复|改|修)|how to fix(?: it)?",
}
# What a refusal calls the parts, in English and in Chinese.
LABELS = {
    "location": ("Location", "位置"),
    "basis": ("Basis", "依据"),
    "observed": ("Observed", "看到的事实"),
    "impact": ("Impact", "影响"),
    "fix": ("Fix", "怎么改"),
    "who": ("Who", "谁来改"),
}
_NAMES = "|".join(f"(?P<{part}>{names})" for part, names in PARTS.items())
_LABEL = rf"(?:^|(?<=[\s;|,.。(]))(?:{_NAMES})\s*:"
_NOTHING = (
    r"\(?_?(?:none|n/a|nothing)(?![a-z])|no (?:[\w-]+ ){0,2}(?:finding|issue|problem|fault|defect)s?\b"
    r"|\(?(?:暂?无|没有|未发现)(?:\w{0,8}问题|发现)?\W*$"
)


class ReportLine(NamedTuple):
    """`words` is the line normalized, with no Markdown. What is `quoted` or fenced is not the reviewer's word."""

    number: int
    raw: str
    words: str
    section: str
    is_heading: bool
    quoted: bool

    @property
    def is_listed(self) -> bool:
        return bool(re.match(r"[-*+]\s|\d+[.)、]|[A-Z]{1,2}-?\d+[.)、\s]", self.raw))

    @property
    def is_indented(self) -> bool:
        return self.quoted or self.raw[0].isspace()


def bare(line: str) -> str:
    words = re.sub(r"[*`【]|__|[✅✓✔❌]\ufe0f?", "", re.sub(r"】\s*:?", ":", normalized(line)))
    return re.sub(r"^(?:#+\s|[-+•|]?\s+|[-+•|]|\[[ x]\])+", "", words).strip()


def _unwrapped(lines: list[str]) -> list[str]:
    """Models often reply with the whole report in one fence."""
    filled = [place for place, line in enumerate(lines) if line.strip()]
    opens = filled[1:] and re.fullmatch(r"`{3,}\s*(?:markdown|md)", lines[filled[0]].strip())
    if opens and not lines[filled[-1]].strip("` "):
        lines[filled[0]] = lines[filled[-1]] = ""
    return lines


def read_lines(text: str) -> Iterator[ReportLine]:
    """Blank lines, comments and the headings of the two sections are left out."""
    section, fenced, level = "", False, 0
    text = re.sub(r"(?s)<!--.*?-->|(<!--.*)", lambda found: found[1] or "\n" * found[0].count("\n"), text)
    for number, raw in enumerate(_unwrapped(text.splitlines()), 1):
        fence = raw.lstrip().startswith(_FENCES)
        fenced ^= fence
        if fence or not (words := bare(raw)):
            continue
        if fenced or raw.lstrip().startswith(">"):
            yield ReportLine(number, raw, words, section, False, True)
            continue
        depth = len(raw) - len(raw.lstrip("#")) if re.match(r"#+\s", raw) else _NO_HEADING
        if named := re.fullmatch(_SECTION, words):
            section, level = FINDINGS if named[FINDINGS] else CHECKLIST, depth
            continue
        is_title = depth < _NO_HEADING or re.fullmatch(r"\*\*[^*]+\*\*:?|\w[\w ]*:", raw.strip())
        if depth <= level and is_title and not re.match(r"(?:finding|问题)\s*\d", words):
            section = ""
        yield ReportLine(number, raw, words, section, depth < _NO_HEADING, False)


class ReportedFinding(NamedTuple):
    line: ReportLine
    parts: dict[str, str]


def labelled(words: str) -> list[tuple[str, str]]:
    """Each part that a line names, with its text."""
    if alone := re.fullmatch(rf"(?:{_NAMES})(?:\s*$|\s[-—–]\s(?P<text>.*))", words):
        return [(next(part for part in PARTS if alone[part]), alone["text"] or "")]
    labels = list(re.finditer(_LABEL, words))
    ends = [*(label.start() for label in labels[1:]), len(words)]
    spans = zip(labels, ends, strict=False)
    return [(str(label.lastgroup), words[label.end() : end].strip(" ;|,")) for label, end in spans]


def read_findings(lines: Sequence[ReportLine]) -> list[ReportedFinding]:
    found: list[ReportedFinding] = []
    columns: list[str | None] = []
    for line in (each for each in lines if each.section != CHECKLIST):
        is_row = line.raw.lstrip().startswith("|") and not line.quoted
        row = re.sub(r"[*`]", "", normalized(line.raw)).strip("|").split("|") if is_row else []
        cells = [cell.strip() for cell in row]
        header = [name.lastgroup if (name := re.fullmatch(_NAMES, cell)) else None for cell in cells]
        if not is_row or ("location" in header and len(header) > 2):
            columns = header
        if not columns:
            _read_text(found, line._replace(words=": ".join(cells)) if len(cells) == 2 and header[0] else line)
        elif columns is not header and any(cell.strip("-—: ") and not re.match(_NOTHING, cell) for cell in cells):
            parts = {part: cell for part, cell in zip(columns, cells, strict=False) if part}
            found.append(ReportedFinding(line, parts))
    return [each for each in found if _is_meant(each)]


def _is_meant(finding: ReportedFinding) -> bool:
    """Outside a findings section, a report's own head, such as `Basis: the brief` and `Owner: Mei`, is just prose."""
    parts = finding.parts.keys()
    if finding.line.section == FINDINGS or _starts_finding(finding.line) or "location" in parts:
        return True
    return len(parts) > 1 and not parts <= {"basis", "who"}


def _starts_finding(line: ReportLine) -> bool:
    if re.match(r"(?:finding|问题)\s*(?:#?\d|:(?!\s*(?:none|无)))", line.words):
        return True
    return line.section == FINDINGS and (line.is_heading or line.is_listed) and not re.match(_NOTHING, line.words)


def _read_text(found: list[ReportedFinding], line: ReportLine) -> None:
    parts = [] if line.quoted else labelled(line.words)
    last = found[-1].parts if found else {}
    if not parts and last and not line.is_heading:
        latest = next(reversed(last))
        # A label alone on its line has its text below, which may be a list.
        if not last[latest] or (last[latest].startswith("\n") and line.raw.startswith(("- ", "* "))):
            last[latest] += f"\n{line.words}"
            return
    if line.quoted:
        return
    leads = bool(re.match(_LABEL, line.words) or (parts and re.match(_NAMES, line.words) and ":" not in line.words))
    if not leads and (_starts_finding(line) or (line.section == FINDINGS and re.match(_NOTHING, line.words))):
        # A heading with nothing of its own, such as `### Minor`, only groups the findings below it.
        if found and not last and found[-1].line.is_heading and not re.search(r"\d", found[-1].line.words):
            found.pop()
        found += [ReportedFinding(line, {})] if _starts_finding(line) else []
    for place, (part, words) in enumerate(parts):
        if found and part in found[-1].parts and place:
            continue
        if not found or part in found[-1].parts:
            found.append(ReportedFinding(line, {}))
        found[-1].parts[part] = words
