"""Any text reads as a status file, takes every edit, and merges. A NUL parts the versions of a merge."""

from shiftkit.status.document import Document
from shiftkit.status.merge import merge
from shiftkit.status.outline import Outline

_OURS = (
    "# Status: shop\n\nSells tea.\n\nLast relay: 2026-03-02 18:40 +08:00 by ana\n\n## Progress\n- Paid\n\n"
    "## Decisions for you\n### 1. Drop it?\n- [ ] A. Yes\n\n## Next\n- [ ] Retry\n  - soon\n- [x] Ship\n"
)
SEEDS = [
    _OURS,
    "# 状态\r\n\r\n## AI 下一步\r\n1. 重试\r\n2. ~~发布~~\r\n\r\n## 环境坑\r\n* 时区\r\n",
    "---\na: b\n---\nTODO\n====\n| Task | Status |\n|---|---|\n| Pack | done |\n| Send | open |\n",
    "\ufeff**Next:** call them\n\n> quote\n\n```\n## Next\n```\n<!-- c -->\n<details>\n\n- [ ] loose\n",
    "## Next\n- a\n- b\n\0## Next\n- b\n- a c\n\0## Next\n- [x] a\n\n## Pitfalls\n- b\n",
]


def check(data: bytes) -> None:
    text, *others = data.decode(errors="replace").split("\0")
    document = Document(text)
    assert Outline.from_json(document.outline._asdict()) == document.outline
    if len(others) > 1:
        assert merge(text, others[0], others[1], prefer_ours=True).conflicts == 0
        return
    added = document.add("next", ["Zebra step"], document.language, first=len(data) % 2 == 0)
    remaining = iter(added.text)
    assert all(char in remaining for char in text), "adding a step removed text"
    if document.conflict_line:
        return
    assert "Zebra step" in [step.text for step in added.steps()], "the new step is not read"
    edited = document.with_field("relay", "now", document.language)
    if steps := edited.steps():
        step = steps[len(data) % len(steps)]
        edits = (edited.tick(step), edited.retext(step, "Yak"), edited.add_child(step, "Yak"), edited.remove([step]))
        edited = edits[len(data) // 2 % len(edits)]
    assert "Zebra step" in merge(text, added.text, edited.text, prefer_ours=True).text, "the merge lost a new step"
