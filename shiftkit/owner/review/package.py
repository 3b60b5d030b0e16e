"""What the reviewer is given: the requirement, paths and rules, and none of the author's conclusions."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.text import clip, one_line
from shiftkit.owner.review.rounds import VERDICTS
from shiftkit.owner.review.scope import text_at
from shiftkit.owner.rules.book import describe, fold_rules
from shiftkit.probes.results import last_results
from shiftkit.store import packages
from shiftkit.store.fingerprints import Fingerprint
from shiftkit.store.packages import bullet, paragraph
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.workspace import Workspace

_QUOTED_LINES = 40


class Materials(NamedTuple):
    """`changes` is the changed part, where only that is to be reviewed. `earlier` is the report that sent it back."""

    products: Sequence[Fingerprint]
    basis: Sequence[Fingerprint]
    tool_reports: Sequence[str]
    changes: Sequence[str]
    earlier: str


def request_text(ws: Workspace, request: Record, materials: Materials) -> str:
    say, stage = ws.file_language, request["stage"]
    rules = [describe(rule) for rule in fold_rules(ws.facts.records) if rule.state == "active"]
    items = [f"{place}. {paragraph(item)}" for place, item in enumerate(texts_of(request, "items"), 1)]
    lead = say(
        "You check; you change nothing. Open each product yourself. Where you cannot see or hear something, "
        'say "not enough evidence".',
        "你只检查，不做任何修改。请亲自打开每个产物；看不到或听不到的，写“证据不足”。",
    )
    sections = [
        ("", [lead]),
        (say("Requirement", "要求"), _requirement(request, say)),
        (say("Products", "产物"), [_file(each) for each in materials.products]),
        (say("Basis", "依据"), [line for each in materials.basis for line in _basis(ws, each)]),
        (say("Rules", "规则"), [bullet(rule) for rule in rules]),
        (say("Checklist", "检查清单"), items),
        (
            say("Tool reports (a tool's output, not a verdict)", "工具报告（工具的输出，不是结论）"),
            _tools(ws, materials),
        ),
        (say("Scope", "范围"), _scope(request, materials, say)),
        (say("Your report", "你的报告"), _form(request, say)),
    ]
    meta = {key: request[key] for key in ("id", "kind", "by", "at", "stage", "scope")}
    return packages.render(meta, say(f"Review request: {stage}", f"审查请求：{stage}"), sections)


def _requirement(request: Record, say: Language) -> list[str]:
    words = text_of(request, "requirement")
    if not words:
        return []
    source = text_of(request, "source") or say(
        f"none given; typed by {request['by']}", f"未注明，由 {request['by']} 录入"
    )
    return [
        *(f"> {paragraph(line)}".rstrip() for line in words.splitlines()),
        "",
        say("Source: ", "出处：") + one_line(source),
    ]


def _file(file: Fingerprint) -> str:
    return bullet(f"`{file.spec}` ({file.size} bytes, SHA-256 {file.sha256})")


def _basis(ws: Workspace, file: Fingerprint) -> list[str]:
    lines = (text_at(ws, file) or "").splitlines() if file.words else []
    cut = [f"  > … +{len(lines) - _QUOTED_LINES}"] if lines[_QUOTED_LINES:] else []
    return [_file(file), *(f"  > {paragraph(clip(mask(line), 400))}" for line in lines[:_QUOTED_LINES]), *cut]


def _tools(ws: Workspace, materials: Materials) -> list[str]:
    probe = ws.file_language("probe", "探针")
    probes = [f"{probe} {name}: {last.state}, {times.stamp(last.at)}" for name, last in last_results(ws.local).items()]
    return [bullet(text) for text in (*(f"`{path}`" for path in materials.tool_reports), *probes)]


def _scope(request: Record, materials: Materials, say: Language) -> list[str]:
    whole = say("All of each product.", "每个产物的全部内容。")
    part = say(
        "Only the changed part below, and what it affects. The rest is as it was when it was last reviewed in full.",
        "只审下面的改动部分及其影响。其余内容与上次完整审查时相同。",
    )
    lines = [bullet(part if materials.changes else whole)]
    lines += [bullet(focus)] if (focus := text_of(request, "focus")) else []
    if materials.earlier:
        lines.append(bullet(say("The last round's report: ", "上一轮的报告：") + f"`{materials.earlier}`"))
    shown = [f"      {clip(line, 400)}".rstrip() for line in mask("\n".join(materials.changes)).splitlines()]
    return [*lines, "", *shown] if shown else lines


def _form(request: Record, say: Language) -> list[str]:
    stage, verdicts = request["stage"], ", ".join(VERDICTS)
    lines = [
        say(f"One line `Request: {request['id']}`.", f"一行 `请求：{request['id']}`。"),
        say(f"One line `Verdict: X`, where X is one of {verdicts}.", f"一行 `结论：X`，X 是 {verdicts} 之一。"),
        say(
            "Under `## Findings`, for each: `Location:`, `Basis:`, `Observed:`, `Impact:`, `Fix:` and `Who:` fixes it.",
            "在 `## 问题` 下，每条写明 `位置：`、`依据：`、`事实：`、`影响：`、`改法：`、`谁来改：`。",
        ),
        say(
            'Under `## Checklist`, a line for each number: what you saw, and where. "Checked" is not evidence.',
            "在 `## 检查清单` 下，每个编号一行：看到了什么、在哪里。“已检查”不算证据。",
        )
        * ("items" in request),
        say("For NEEDS_DECISION, a line `Question:` for the owner.", "NEEDS_DECISION 时，写一行 `要拍板：`。"),
        say("It is recorded with ", "记录命令：") + f"`shiftkit review record {stage} --report FILE --reviewer NAME`",
    ]
    return [bullet(line) for line in lines if line]


def report_text(record: Record, report: str, say: Language) -> str:
    """The report as the reviewer wrote it, under what shiftkit knows of it."""
    meta = {key: record.get(key) for key in ("id", "kind", "by", "at", "stage", "reviewer", "mode", "scope", "of")}
    title = say(f"Review report: {record['stage']}", f"审查报告：{record['stage']}")
    return packages.render(meta, title, [("", report.strip("\r\n").splitlines())])
