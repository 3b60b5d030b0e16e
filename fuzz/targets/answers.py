"""Any text reads as answers, on the command line or under a question. Disarmed, it holds no answer."""

from contextlib import suppress

from shiftkit.base.errors import BadInput
from shiftkit.status.document import Document
from shiftkit.team.decisions import deciding
from shiftkit.team.decisions.blocks import disarmed, read_blocks

SEEDS = [
    "1A 2c,３Ｂ q-0123456789: wait 2 weeks",
    "### 1. Drop it? (due 2026-03-05) <!-- q-0123456789 -->\n- Details: two\n- [x] A. Keep (recommended: safe)\n"
    "- [ ] B. Drop\n- Answer: B\n- And the docs?\n",
    "1. 发布吗？ 答：好\n   - 【√】A、是（推荐）\n   - B\n   → 否\n- ~~Old?~~\n",
]


def check(data: bytes) -> None:
    text = data.decode(errors="replace")
    with suppress(BadInput):
        assert all(said.words for said in deciding.parse(text.split(" ")))
    document = Document(f"## Decisions for you\n{text}")
    for block in read_blocks(document)[:3]:
        assert all(block.item.start <= line < len(document.lines) for line, _ in block.ticks + block.answers)
        if block.ticks or block.answers:
            after = read_blocks(disarmed(document, block, document.language))
            same = [each for each in after if each.item.start == block.item.start]
            assert not any(each.ticks or each.answers for each in same), "an answer outlived disarming"
