"""Whether a step says that it cannot start yet. "Fix the blocked-users list" is work, and says no such thing."""

import re
from collections.abc import Sequence

from shiftkit.base.records import text_of, texts_of
from shiftkit.workspace.state import State

_OWNER = r"(?:the |an? |your )?(?:owner|maintainer)\b"
_ANSWER = r"(?:approval|sign-?off|go-ahead|decision|answer|reply|review|confirmation|feedback|handoff|question)s?\b"
_OWNER_ZH = r"(?:用户|用戶|老板|负责人|負責人|你|您)"
_ANSWER_ZH = r"(?:拍板|确认|確認|决定|決定|批准|审批|审核|答复|回复|回覆|回答|验收|反馈|提供|授权|同意)"
# Each of these is a status only where it opens a clause.
_STATUS = rf"""
    (?:(?:is|it's|currently|still|now|status)\W+)*
    (?: (?:blocked|on\ hold|waiting|stalled|parked|paused)(?=\s*(?:$|[)\]:：,;*—–]|-\s|\.(?!\w))
          |\ (?:by|on|for|until|pending)\b)
      | awaiting\b | can(?:not|'t)\ (?:start|begin|proceed)\ (?:until|before|without|yet)\b
      | (?:waits?\ (?:for|on|until)|pending|needs?|requires?|depends\ on)
          \ (?:(?-x:{_OWNER})|@\w|(?:the\ )?user(?:'s)?\ {_ANSWER})
      | (?:waits?\ (?:for|on)|pending)\ (?:\w+(?:'s)?\ ){{0,2}}{_ANSWER} | waits\ (?:for|on)\b
      | (?:目前|仍|还|正)?(?:[已被受]?(?:阻塞|受阻|卡住|暂缓|暫緩|搁置|擱置)中?(?:\W|$|于|於|在)
          |被.{{1,20}}(?:阻塞|卡住)(?:\W|$)|卡在)
      | (?:先|需要?|还?在|正在)?(?:等待?|待)(?:中(?:\W|$)|\W*$|[:：\]】]|{_OWNER_ZH}|.{{0,12}}(?:{_ANSWER_ZH}|交接))
      | 需要?{_OWNER_ZH}先?{_ANSWER_ZH}
    )"""
_OPENS = r"(?:^(?:\W*[A-Z]{1,2}-?\d+\b)?|[(\[（【:：,，;；—–。]|\s-\s|\.\s)[\W_]*"
_ANYWHERE = rf"""(?-i:\b(?<!NOT\ )BLOCKED\b(?!\ [a-z]+\ )) | ⛔ | ⏸ | \b(?:is|are)\ (?:still\ )?blocked\ (?:on|until)\b
    | \b(?:once|after|until)\ (?-x:{_OWNER})(?:'s)?\ (?:has\ )?
        (?:approv|decid|decision|answer|confirm|sign|repl|agree|choos|pick)"""
_LABEL = r"""(?ix)\W*(?:status\W+|状态\W+)?
    (?:blocked(?:\ by|\ on|\W*$|\**[:：])|on\ hold|waiting\ (?:for|on)|阻塞[:：]|等待?用户)"""
# Most steps have none of these, and never pay for compiling the patterns above.
_HINTS = ("block", "wait", "hold", "pending", "owner", "maintainer", "stalled", "parked", "paused", "user", "cannot")
_MORE_HINTS = ("can't", "@", "q-", "h-", *"等待阻卡缓緩搁擱需⛔⏸")
_NAMED = r"(?<![A-Za-z0-9-])[qh]-[0-9a-z]{4,10}(?![A-Za-z0-9])"
_NUMBERED = r"(?:question|decision|拍板|问题) ?#(\d+)"
_DEPENDS = r"(?i)\b(?:after|once|until|when|wait\w*|awaiting|needs?|depends?|blocked|pending)\b|[等待后後]|依赖|阻塞"
_ENDINGS = ("handoff.verify", "handoff.cancel", "handoff.reject", "handoff.fail")


def is_waiting(state: State, text: str, notes: Sequence[str] = ()) -> bool:
    """A step that waits for a question or a handoff by its id can start as soon as that is settled."""
    # An editor may have put no-break spaces between the words.
    text, *notes = (" ".join(each.split()) for each in (text, *notes))
    whole = " ".join((text, *notes)).lower()
    if not any(hint in whole for hint in (*_HINTS, *_MORE_HINTS)):
        return False
    if re.search(_DEPENDS, whole) and (named := _still_open(state, re.findall(_NAMED, whole))):
        return any(named)
    if (number := re.search(_NUMBERED, whole)) and state.trail.of_kind("question.answer"):
        asked = (state.status.lines[item.start] for item in state.status.items("decisions") if not item.done)
        if not any(re.match(rf"\W*q?{number[1]}\b", line.lower()) for line in asked):
            return False
    plain = re.sub(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」", "code", text[:2000])
    if re.search(f"(?ix){_OPENS}{_STATUS}|{_ANYWHERE}", plain):
        return True
    # Under a step, only a label speaks for the whole of it: one of its parts may wait while the others can start.
    return any(re.match(_LABEL, note) for note in notes if not note.startswith("["))


def waits_for_owner(text: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:owner|maintainer|user|you)\b|{_OWNER_ZH}|拍板", text))


def _still_open(state: State, names: Sequence[str]) -> list[bool]:
    """For each id that the trail knows, whether it is unsettled."""
    records = [record for tree in (state, *state.siblings) for record in tree.trail.records] if names else []
    settled = {name for record in records if record["kind"] in _ENDINGS for name in texts_of(record, "of")}
    settled |= {text_of(record, "question") for record in records if record["kind"] == "question.answer"}
    begun = (record["id"] for record in records if record["kind"] in ("question.ask", "handoff.offer"))
    return [name not in settled for name in begun if name.startswith(tuple(names))]
