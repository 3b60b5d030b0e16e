"""A note that says that the owner approved something counts only with their words, or the record of them."""

import re

from shiftkit.base.text import clip
from shiftkit.status.outline import UNVERIFIED
from shiftkit.workspace.authority import is_owner
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State

_WHO = r"(?:(?:the|our)\ )?(?:owner|maintainer|user)"
_DID = r"(?:approved|authori[sz]ed|signed[ -]off|okayed|ok'?d|green-?li(?:gh)?t(?:ed)?|agreed)"
_CONSENT = r"(?:approval|sign-?off|go-ahead|ok|permission|consent)"
_WHO_ZH = r"(?:负责人|負責人|老板|老闆|用户|用戶)"
_DID_ZH = r"(?:批准|同意|拍板|认可|認可|点头|授权|授權|(?:审批|审核|确认|验收)通过)"
_CLAIM = rf"""(?ix)
      (?:^[\W\d]*|\b(?:and|but|as|since|because)\ ){_WHO}\ (?:(?:has|had|already|also|just|now|\w+ly)\ )*
        (?:{_DID}|said\ (?:yes|ok)|(?:gave|given)\ (?:\w+\ )?{_CONSENT})\b
    | \b{_DID}\ (?:to\ |on\ )?by\ {_WHO}\b(?!')
    | \b(?:got|have|has|received|obtained|with)\ (?:(?:the\ )?(?:owner|maintainer)(?:'s)?|the\ user's)\ {_CONSENT}\b
    | \b{_CONSENT}\ (?:received\ |obtained\ )from\ {_WHO}\b | \bowner-approved\b
    | (?:{_WHO_ZH}(?:也|都|刚|明确|口头)*(?:已经?(?:明确|口头)?{_DID_ZH}|{_DID_ZH}[了过])
        |(?:已经?(?:获得?|得到|征得|经过?|由)?|获得?了|得到了){_WHO_ZH}的?{_DID_ZH})(?!了?(?:的|之?后|以后|才|时|就|再))
"""
# In the same clause, these make it a wish, a condition, a denial or a question.
_NO_CLAIM = r"""(?ix)
    \b(?:if|once|when\w*|after|before|until|unless|whether|only|not|never|no|nothing|none|be|being|get|needs?|must
        |should|will|ask|check|verify|ensure|sure|assum\w+|wait\w*|pending|requires?)\b | n't
    | 如果|假如|假设|若|一旦|是否|只有|除非|等|待|需|须|未|没|不|确保|检查|核实|确认(?!通过)
"""
_ASKS = r"[?？吗]\W*$"
_QUOTED = r"""["“「『][^"”」』]+["”」』]|(?<!\w)['‘].+['’](?!\w)|原话\s*[:：]\s*\S"""
# Most notes have none of these, and never pay for compiling the patterns above.
_HINTS = ("owner", "maintainer", "user", "负责人", "負責人", "老板", "老闆", "用户", "用戶")


def claims_approval(text: str) -> bool:
    """Whether it states, with none of their words, that the owner has approved something."""
    if not any(hint in text.lower() for hint in _HINTS) or re.search(_QUOTED, text):
        return False
    prose = " ".join(re.sub(r"`[^`]*`", "code", text[:2000]).replace("’", "'").split())
    for clause in re.split(r"(?<=[,;:!?()—，；：。！？（）])|(?<=\.)\s|\s-\s", prose):
        found = re.search(_CLAIM, clause)
        if found and not re.search(_NO_CLAIM, clause[: found.start()]) and not re.search(_ASKS, clause):
            return True
    return False


def vetted(changes: Changes, text: str) -> str:
    """The note as it is saved. The mark is part of its text, and so goes wherever the note is shown."""
    state = changes.state
    if text.startswith(UNVERIFIED) or not claims_approval(text) or is_owner(state) or _cites_the_owner(state, text):
        return text
    remark = state.say("Marked as unverified until you quote the owner's words: {note}", note=clip(text, 60))
    changes.remarks.append(remark)
    return state.file_language.pick(UNVERIFIED) + text


def _cites_the_owner(state: State, text: str) -> bool:
    names = set(re.findall(r"[a-z]-[0-9a-z]{10}", text))
    records = (record for log in (state.facts, state.trail) if names for record in log.everything())
    return any(
        "authority" in record and (record["id"] in names or record.get("question") in names) for record in records
    )
