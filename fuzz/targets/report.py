"""Any text is a review report with one known verdict, or is refused."""

from contextlib import suppress

from shiftkit.base.errors import BadInput
from shiftkit.team.review.gate import VERDICTS
from shiftkit.team.review.report import checklist_items, read_report

SEEDS = [
    "**Verdict:** PASS\n\n## Findings\nNone\n\n## Checklist\n1. Ran the suite: 12 passed\n   in app.py\n",
    "Verdict: REVISE\n## Findings\n### Finding 1\n- Location: a.py\n- Basis: b; Observed: c\n- Impact:\n  d\n"
    "- Fix: e\n- Who: f\n## Checklist\n1) saw a.py\n",
    "结论：待拍板\n要拍板：发布吗？\n## 问题\n|位置|依据|事实|影响|修改|负责人|\n"
    "|-|-|\n|a|b|c|d|e|f|\n## 清单\n第1项 看了日志\n",
    "<!-- Verdict: PASS -->\n```\nVerdict: PASS\n```\n> quoted\nFinal verdict: needs evidence (缺证据)\n",
]


def check(data: bytes) -> None:
    text = data.decode(errors="replace")
    assert all(checklist_items(text))
    for checklist in ([], ["Do the tests pass?"]):
        with suppress(BadInput):
            assert read_report(text, "report.md", checklist).verdict in VERDICTS
