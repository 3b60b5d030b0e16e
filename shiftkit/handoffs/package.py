"""The package of an offer: all that the receiver needs, also without shiftkit."""

import os
from collections.abc import Sequence

from shiftkit.base.messages import Language
from shiftkit.base.text import clip, plural
from shiftkit.handoffs import wording
from shiftkit.handoffs.artifacts import pinned
from shiftkit.handoffs.state import Handoff
from shiftkit.store import packages
from shiftkit.store.fingerprints import Fingerprint
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.workspace.workspace import Workspace

_RULE_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_FRONT = ("id", "kind", "by", "at", "to", "verifier", "priority", "tier", "gate", "parent", "again", "depends_on")


def offer_package(ws: Workspace, offer: Record, earlier: Sequence[Handoff]) -> str:
    """`earlier` are the attempts that this offer passes on, oldest first."""
    say, handoff = ws.file_language, Handoff.offered(offer)
    meta = {key: offer.get(key) for key in (*_FRONT, "head", "branch")} | {"fingerprints": offer.get("artifacts")}
    inputs = [*(_input(each, say) for each in pinned(offer)), *texts_of(offer, "source_refs")]
    inputs += [say(f"The verified result of {name}", f"{name} 验收通过的结果") for name in handoff.depends_on]
    criteria = [f"{n}. {packages.paragraph(text)}" for n, text in enumerate(wording.criteria(offer, say), 1)]
    history = [f"{old.id}: {line}" for old in earlier for line in wording.history(old)]
    sections = [
        (say("Read first", "先读"), _bullets([_rules(ws, say), *(f"`{p}`" for p in texts_of(offer, "read_first"))])),
        (say("Goal", "目标"), [packages.paragraph(handoff.summary), "", _terms(handoff, say)]),
        (say("Input", "输入"), _bullets(inputs)),
        (say("Output", "产出"), _bullets([f"`{path}`" for path in texts_of(offer, "outputs")])),
        (say("Scope", "范围"), _bullets(texts_of(offer, "scope"))),
        (say("Acceptance", "验收标准"), criteria),
        (say("Earlier attempts", "此前的尝试"), _bullets(history)),
    ]
    return packages.render(meta, say("Handoff: ", "任务交接：") + clip(handoff.summary, 80), sections)


def body(text: str) -> list[str]:
    """A package's lines, without its front matter."""
    return text.partition("\n---\n")[2].strip("\n").split("\n")


def _bullets(texts: Sequence[str]) -> list[str]:
    return [packages.bullet(text) for text in texts]


def _rules(ws: Workspace, say: Language) -> str:
    names = [name for name in _RULE_FILES if os.path.exists(ws.root / name)]
    names += [ws.paths.facts] if ws.facts.of_kind("rule") else []
    listed = ", ".join(f"`{name}`" for name in names) or say("`AGENTS.md` (if any)", "`AGENTS.md`（如果有）")
    return say(
        f"Load the skill `shiftkit-handoff` and the rules in {listed}. "
        "Where the rules conflict with this package, the rules win.",
        f"先加载技能 `shiftkit-handoff` 和 {listed} 里的规则。规则与本交接包冲突时，以规则为准。",
    )


def _terms(handoff: Handoff, say: Language) -> str:
    by, to, verifier = handoff.offerer.name, wording.addressee(handoff.to, say), handoff.verifier
    parts = [say(f"From {by} to {to}; {verifier} verifies.", f"由 {by} 交给 {to}，{verifier} 验收。")]
    if handoff.priority != "normal":
        parts.append(say(f"Priority: {handoff.priority}.", f"优先级：{wording.word(handoff.priority, say)}。"))
    if tier := text_of(handoff.offer, "tier"):
        parts.append(say(f"Tier: {tier}.", f"档位：{tier}。"))
    if parent := text_of(handoff.offer, "parent"):
        parts.append(say(f"Split from {parent}.", f"拆分自 {parent}。"))
    return packages.paragraph(say(" ", "").join(parts))


def _input(each: Fingerprint, say: Language) -> str:
    notes = [say(plural(each.items, "file"), f"{each.items} 个文件")] if each.kind == "folder" else []
    notes.append(say(plural(each.size, "byte"), f"{each.size} 字节"))
    if not each.portable:
        notes.append(say("outside the project, not portable", "在项目之外，换机器不可用"))
    return f"`{each.spec}` ({', '.join(notes)})"
