"""The small parts of a night's lines, with the reader's words and punctuation."""

from collections.abc import Sequence

from shiftkit.base.messages import joined, msg

KINDS: dict[str, str] = {
    "inbox": msg("inbox"),
    "probe": msg("probe"),
    "step": msg("step"),
    "goal": msg("goal"),
    "collision": msg("collision"),
    "audit": msg("audit"),
    "exploration": msg("exploration"),
}
PROBE_STATES: dict[str, str] = {
    "flaky": msg("flaky"),
    "fail": msg("fail"),
    "timeout": msg("timeout"),
    "error": msg("error"),
    "not_run": msg("not run"),
}


def listed(names: Sequence[str], most: int = 3) -> str:
    """The first few, and how many more there are."""
    shown, left = joined(msg(", "), names[:most]), len(names) - most
    return msg("{names} +{left}", names=shown, left=left) if left > 0 else shown


def labelled(label: str, value: str | None) -> str:
    return msg("{label}: {value}", label=label, value=value) if value else label


def noted(text: str, note: str) -> str:
    return msg("{text} ({note})", text=text, note=note) if note else text
