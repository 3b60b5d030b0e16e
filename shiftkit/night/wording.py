"""What a night calls its kinds of work and its probes' states."""

from shiftkit.base.messages import msg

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
