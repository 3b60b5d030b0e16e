import pytest

from shiftkit.errors import BadInput
from shiftkit.owner.review.report import read_report

PARTS = ("Location: 0:04", "Basis: the brief", "Observed: no logo", "Impact: off brand", "Fix: add it", "Who: executor")
ITEMS = ["The logo shows", "It is short"]


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("Verdict: PASS", "PASS"),
        ("- **Verdict:** revise", "REVISE"),
        ("## Verdict: `NEEDS_EVIDENCE`", "NEEDS_EVIDENCE"),
        ("* **Verdict: Needs decision**.", "NEEDS_DECISION"),
        ("结论：通过", "PASS"),
        ("- **审查结论**：不通过", "REVISE"),
        ("结论：PASS（通过）", "PASS"),
        ("```\nVerdict: PASS\n```\n> Verdict: PASS\n<!--\nVerdict: PASS\n-->\n结论：证据不足", "NEEDS_EVIDENCE"),
    ],
)
def test_verdicts(line, verdict):
    assert read_report(f"# Report\r\n\r\n{line}\r\n", "r.md", []).verdict == verdict


@pytest.mark.parametrize(
    "text",
    [
        "",
        "It is a PASS",
        "Verdict: PASS | REVISE",
        "Verdict: PASS if fixed",
        "Verdict: PASS (not really)",
        "Verdict: PASS\nVerdict: REVISE",
        "Verdict: PASS\nVerdict: FAIL",
    ],
)
def test_an_unclear_verdict_is_not_guessed(text):
    with pytest.raises(BadInput, match=r"verdict|not one of"):
        read_report(text, "r.md", [])


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("## Findings\nNone.", 0),
        ("## Findings\n- none\n## Notes\n- Owner: Mei", 0),
        ("\n".join(PARTS * 2), 2),
        ("## Findings\n" + "\n".join(f"- {part}" for part in PARTS), 1),
        ("## Findings\n### 1. No logo\n" + "\n".join(f"- **{part.replace(':', ':**', 1)}" for part in PARTS), 1),
        ("## Findings\n1. " + "; ".join(PARTS) + "\n2. " + " | ".join(PARTS), 2),
        ("## Findings\n1. No logo\n" + "\n".join(f"   - {part}" for part in PARTS), 1),
        (
            "|#|Location|Basis|Observed fact|Impact|Fix|Who|\n|-|-|-|-|-|-|-|\n|1|a|b|c|d|e|f|",
            1,
        ),
        ("## 问题\n- 位置：第 4 秒；依据：简报；事实：没有标志；影响：不合规；改法：加上；谁来改：执行者", 1),
    ],
)
def test_findings_in_several_layouts(text, count):
    assert len(read_report(f"Verdict: REVISE\n\n{text}\n", "r.md", []).faults) == count


@pytest.mark.parametrize("left_out", PARTS)
def test_a_finding_needs_every_part(left_out):
    text = "Verdict: REVISE\n" + "\n".join(part for part in PARTS if part != left_out)
    with pytest.raises(BadInput, match=f"r.md:2: this finding lacks {left_out.partition(':')[0].lower()};"):
        read_report(text, "r.md", [])


def test_a_bare_remark_is_no_finding():
    with pytest.raises(BadInput, match="lacks location"):
        read_report("Verdict: REVISE\n## Findings\n- It feels off", "r.md", [])


@pytest.mark.parametrize(
    "second", ["", "2. Checked", "2. It is short: checked, OK ✅", "2、已检查，没问题", "| 2 | yes |"]
)
def test_checked_is_not_evidence(second):
    with pytest.raises(BadInput, match="checklist item 2"):
        read_report(f"Verdict: PASS\n1. The logo is in frame 96\n{second}", "r.md", ITEMS)


@pytest.mark.parametrize(
    "second", ["2. 28 seconds", "- 2: 时长 28 秒", "| 2 | 28 seconds |", "2. It is short\n   - 28 seconds"]
)
def test_evidence(second):
    assert read_report(f"Verdict: PASS\n## Checklist\n1. Frame 96\n{second}", "r.md", ITEMS).verdict == "PASS"
