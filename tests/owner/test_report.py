import pytest

from shiftkit.base.errors import BadInput
from shiftkit.team.review.report import checklist_items, read_report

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
        ("复核结论：通过", "PASS"),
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


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("```markdown\nVerdict: PASS\n```\n", "PASS"),
        ("## Verdict\n\n**PASS**", "PASS"),
        ("**Verdict:** ✅ PASS — every shot fits", "PASS"),
        ("Verdict: REVISE (2 findings)", "REVISE"),
        ("Verdict: NEEDS\\_EVIDENCE", "NEEDS_EVIDENCE"),
        ("【结论】需要补充证据", "NEEDS_EVIDENCE"),
        ("Basis: the brief\nOwner: Mei\n\nVerdict: PASS\n## Findings (0)\n- No blocking issues found.", "PASS"),
        ("## Findings\n### Major\nNone.\n### Minor\n- none\n\n- Verdict: PASS", "PASS"),
        ("结论：通过\n## 二、问题\n- 未发现问题。", "PASS"),
    ],
)
def test_fair_reports_as_models_write_them(text, verdict):
    assert read_report(text, "r.md", []) == (verdict, [], "", "")


@pytest.mark.parametrize("rest", [", but fix shot 2", " — once the logo is in", " (or REVISE)", "，但要先改标题"])
def test_a_pass_with_a_reservation_is_no_pass(rest):
    with pytest.raises(BadInput, match="not one of"):
        read_report(f"Verdict: PASS{rest}", "r.md", [])


@pytest.mark.parametrize(
    "finding",
    [
        "### Major\n#### 1. No logo\n" + "\n".join(PARTS),
        "### No logo\n" + "\n".join(f"**{part.replace(': ', '** — ')}" for part in PARTS),
        "### No logo\n" + "\n".join(f"#### {part.replace(': ', chr(10))}" for part in PARTS),
        "\n".join(PARTS).replace("no logo", "\n```\nframe 96: empty\n```").replace("add it", "\n- draw\n- add"),
        "\n".join(PARTS).replace("Who:", "Who should fix it:").replace("Fix:", "Recommended fix:"),
        "### 1. No logo\n| Part | Text |\n|-|-|\n" + "\n".join(f"| {part.replace(':', ' |', 1)} |" for part in PARTS),
    ],
)
def test_a_layout_does_not_change_what_was_found(finding):
    assert len(read_report(f"Verdict: REVISE\n## Findings\n{finding}", "r.md", []).faults) == 1


@pytest.mark.parametrize(
    "second",
    ["2. It is short\nEvidence: 28 seconds", "**2. It is short**\n- 28 seconds", "✅ (2) 28 seconds", "2.\n> 0:28"],
)
def test_evidence_below_its_item(second):
    assert read_report(f"Verdict: PASS\n## Checklist results\n1. Frame 96\n{second}", "r.md", ITEMS).verdict == "PASS"


@pytest.mark.parametrize(
    "second",
    ["2. I have checked it, looks good to me", "2. 已检查，符合要求", "2. Not enough evidence", "2. OK\nThe end"],
)
def test_what_was_not_seen_does_not_pass(second):
    with pytest.raises(BadInput, match="checklist item 2"):
        read_report(f"Verdict: PASS\n1. Frame 96\n{second}", "r.md", ITEMS)


def test_a_checklist_may_be_a_table():
    table = "| # | Check |\n|-|-|\n| 1 | The logo shows |\n| 2 | It is short |"
    assert checklist_items(table) == list(zip("12", ITEMS, strict=True))
