"""Whether a stage's gate is open for the files as they are now, and who acts next."""

from typing import NamedTuple

from shiftkit.base.errors import Refused
from shiftkit.base.messages import Language
from shiftkit.base.text import normalized, some_of
from shiftkit.owner.review.rounds import REWORKS, RULING, VERDICTS, Stage, fold_stages, is_pass
from shiftkit.owner.wording import on_whose_word
from shiftkit.store.records import Record, maps_of, tag, text_of, texts_of
from shiftkit.store.unchanged import WhileUnchanged
from shiftkit.workspace.workspace import Workspace

OPEN_STATES = ("PASS", "RULED")


class Gate(NamedTuple):
    """`next` is `executor`, `reviewer` or `owner`, and None for an open gate. `approved` is only ever the owner's act.

    `scope` is `changes` after a review of the changed part only. `changed` says what differs from what was reviewed.
    """

    stage: str
    state: str
    open: bool
    next: str | None
    approved: bool
    reviewer: str | None
    mode: str | None
    scope: str | None
    report: str | None
    changed: tuple[str, ...]
    lines: tuple[str, ...]


def stage_of(ws: Workspace, name: str) -> Stage:
    return fold_stages(ws.trail.records).get(normalized(name), Stage())


def changes(ws: Workspace, record: Record) -> list[str]:
    """How the files differ from the fingerprints in a record."""
    known = WhileUnchanged(ws.root, ws.cache, f"review-{tag(text_of(record, 'stage') + record['kind'])}")
    found = [] if maps_of(record, "files") else [f"{record['id']} names no files"]
    for then in maps_of(record, "files"):
        path = text_of(then, "path")
        question = f"{path} {texts_of(then, 'words')} {text_of(then, 'sha256')}"
        differs = known.get(path, question)
        if differs is None:
            from shiftkit.store.fingerprints import Fingerprint, difference

            differs = difference(ws.root, Fingerprint.from_json(then), ws.git) or ""
            known.put(question, differs)
        found += [f"{path} {differs}"] if differs else []
    known.save()
    return found


def _state(stage: Stage, changed: list[str]) -> str:
    deciding = stage.deciding
    if stage.limit or deciding is None:
        return "LIMIT" if stage.limit else "MISSING"
    if changed:
        return "STALE"
    if stage.request and _is_unanswered(stage) and stage.request.get("subject") != deciding.get("subject"):
        return "MISSING"
    if deciding["kind"] == RULING:
        return "RULED"
    verdict = text_of(deciding, "verdict")
    if verdict == "PASS" and not is_pass(deciding):
        return "SELF_REVIEW"
    return verdict if verdict in VERDICTS else "MISSING"


def _is_unanswered(stage: Stage) -> bool:
    return stage.request is not None and stage.request["id"] not in texts_of(stage.deciding or {}, "of")


def gate(ws: Workspace, name: str, say: Language) -> Gate:
    stage = stage_of(ws, name)
    deciding = stage.deciding or {}
    changed = changes(ws, deciding) if deciding else []
    state = _state(stage, changed)
    actor, advice = _next(ws, name, stage, state, say)
    lines = [f"{name}: {state}{_grounds(stage, state, changed, say)}", *([advice] if advice else [])]
    approved = bool(stage.approval and not changes(ws, stage.approval))
    if stage.approval:
        source = on_whose_word(stage.approval, say)
        current = say(f"This version is approved ({source}).", f"这一版已获批准（{source}）。")
        lines.append(current if approved else say("The approval is stale: files changed.", "批准已失效：文件有变动。"))
    reviewer, mode, scope, report = (text_of(deciding, key) or None for key in ("reviewer", "mode", "scope", "package"))
    is_open = state in OPEN_STATES
    return Gate(name, state, is_open, actor, approved, reviewer, mode, scope, report, tuple(changed), tuple(lines))


def _grounds(stage: Stage, state: str, changed: list[str], say: Language) -> str:
    deciding = stage.deciding or {}
    if state == "STALE":
        return f" ({some_of(changed)})"
    if state == "LIMIT":
        used_up = say(f" ({REWORKS} reworks are used up)", f"（{REWORKS} 次返工已用完）")
        return used_up if stage.limit == "reworks" else say(" (two rounds, no improvement)", "（两轮没有改善）")
    if state == "RULED":
        return f" ({on_whose_word(deciding, say)})"
    if state == "MISSING":
        return ""
    part = [say("changed part only", "只审了改动部分")] if deciding.get("scope") == "changes" else []
    return f" ({', '.join([text_of(deciding, 'reviewer'), text_of(deciding, 'mode'), *part])})"


def _next(ws: Workspace, name: str, stage: Stage, state: str, say: Language) -> tuple[str | None, str]:
    if state in OPEN_STATES:
        return None, ""
    word = f'"{name}"' if " " in name else name
    request, report = f"`shiftkit review request {word}`", text_of(stage.deciding or {}, "package")
    if state == "LIMIT":
        rule = f"`shiftkit review rule {word}`"
        return "owner", say(
            f"Next, the owner: {rule} lets it through, or with --rework sends it back",
            f"下一步，用户：{rule} 放行，加 --rework 则继续返工",
        )
    if stage.request and (state == "SELF_REVIEW" or (_is_unanswered(stage) and not changes(ws, stage.request))):
        package, record = (
            text_of(stage.request, "package"),
            f"`shiftkit review record {word} --report FILE --reviewer NAME`",
        )
        return "reviewer", say(
            f"Next, a reviewer in a fresh context: read {package}, then {record}",
            f"下一步，全新上下文的审查者：读 {package}，然后 {record}",
        )
    if state == "NEEDS_DECISION" and not _is_answered(ws, stage):
        return "owner", say("Next, the owner: `shiftkit decide`", "下一步，用户：`shiftkit decide`")
    steps = {
        "REVISE": say(f"fix the findings in {report}, then ", f"按 {report} 修改，然后 "),
        "NEEDS_EVIDENCE": say(f"supply what {report} asks for, then ", f"补齐 {report} 要的证据，然后 "),
        "NEEDS_DECISION": say("carry out the owner's answer, then ", "落实用户的答复，然后 "),
    }
    request = request if stage.request else f"{request[:-1]} --product PATH`"
    return "executor", say("Next, the executor: ", "下一步，执行者：") + steps.get(state, "") + request


def _is_answered(ws: Workspace, stage: Stage) -> bool:
    from shiftkit.owner.decisions.questions import answers

    return text_of(stage.deciding or {}, "question") in answers(ws)


def require_open(ws: Workspace, stage: str, *, full: bool = False) -> Gate:
    """Refuse unless the gate is open. With `full`, a review of the changed part only is not enough."""
    ws.require_sound_trail("a verdict")
    found = gate(ws, stage, Language.EN)
    if not found.open:
        raise Refused(f"the gate is shut. {found.lines[0]}\n{found.lines[1]}", code="gate")
    if full and found.scope == "changes":
        raise Refused(
            f"{stage} passed a review of the changed part only, and paying needs a full one: "
            f"`shiftkit review request {stage} --full`",
            code="gate",
        )
    return found
