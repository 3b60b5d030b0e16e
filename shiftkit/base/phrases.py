"""The small parts of a line, with the reader's punctuation and the reader's words for codes."""

from collections.abc import Iterable

from shiftkit.base.messages import Message, joined, msg

# A code is its own English. Files and JSON keep the code in every language.
_CHINESE = {
    # Probes
    "pass": "通过",
    "flaky": "不稳定",
    "fail": "失败",
    "timeout": "超时",
    "error": "出错",
    "not_run": "未运行",
    # Handoffs and their moves
    "offered": "待接手",
    "accepted": "已接手",
    "completed": "待验收",
    "verified": "已验收",
    "rejected": "已拒绝",
    "failed": "已失败",
    "cancelled": "已取消",
    "expired": "已过期",
    "urgent": "紧急",
    "high": "高",
    "normal": "普通",
    "low": "低",
    "offer": "发出",
    "refresh": "更新输入",
    "accept": "接手",
    "heartbeat": "续租",
    "complete": "完成",
    "verify": "验收",
    "revise": "退回",
    "reject": "拒绝",
    "cancel": "取消",
    "expire": "到期",
    # Questions, rules and reviews
    "open": "待拍板",
    "answered": "已答复",
    "removed": "已删除",
    "active": "生效中",
    "pending": "待确认",
    "replaced": "已被取代",
    "independent": "独立复核",
    "degraded": "非全新上下文",
    "self": "自查",
    "PASS": "通过",
    "REVISE": "需返工",
    "NEEDS_EVIDENCE": "证据不足",
    "NEEDS_DECISION": "待拍板",
    "RULED": "已放行",
    "APPROVED": "已批准",
    "SELF_REVIEW": "仅自查",
    "STALE": "已过时",
    "MISSING": "尚无结论",
    "LIMIT": "已到上限",
    # Tiers
    "light": "轻量",
    "standard": "标准",
    "complex": "复杂",
    "design": "设计",
    "deep": "深度",
    "script": "脚本",
    # Paid attempts
    "first": "首次",
    "retry": "重试",
    "autofix": "自动修正",
    "human": "用户指定",
    "reserved": "已预留",
    "submitted": "已提交",
    "unknown": "结果未知",
    "settled": "已结算",
    "refunded": "已退款",
    "released": "已释放",
    # Kinds of record, by the part before the dot
    "fact": "事实",
    "assumption": "假设",
    "correction": "更正",
    "confirm": "确认",
    "retract": "撤回",
    "redact": "抹除",
    "capture": "记录",
    "relay": "交班",
    "status": "状态文件",
    "tidy": "整理",
    "void": "作废",
    "handoff": "任务交接",
    "question": "问题",
    "decision": "拍板",
    "rule": "规则",
    "review": "复核",
    "spend": "花费",
    "tier": "定档",
    "night": "夜班",
    # Edits of the status file
    "progress": "进展",
    "facts": "事实",
    "next": "下一步",
    "pitfalls": "环境坑",
    "index": "文件索引",
    "add": "新增",
    "close": "完成",
    "drop": "删除",
    "keep": "仍成立",
    "take": "认领",
    "tried": "试过",
}


def word(code: str) -> Message:
    """A state, a priority or a kind. A handoff's states are read back from STATUS.md, so their words must stay."""
    return Message(lambda say: say.pick((code, _CHINESE.get(code.partition(".")[0], code))))


def names(texts: Iterable[str]) -> Message:
    """`a, b, c`. Chinese has a comma of its own for the things in a list."""
    parts = list(texts)
    return Message(lambda say: say.pick((", ", "、")).join(map(say.render, parts)))


def clauses(texts: Iterable[str]) -> Message:
    """`2 more, 1 waiting`, without the empty ones."""
    return joined(msg(", "), filter(None, texts))


def labelled(label: str, value: str | None) -> str:
    return msg("{label}: {value}", label=label, value=value) if value else label


def noted(text: str, note: str | None) -> str:
    return msg("{text} ({note})", text=text, note=note) if note else text
