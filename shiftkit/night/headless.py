"""How each shell is run with no one watching, and what its structured output says of the run."""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from shiftkit.base.records import Record, map_of, maps_of, text_of, texts_of
from shiftkit.night.protection import FORBIDDEN_COMMANDS, READING_COMMANDS, NightRules, protected


class Ending(NamedTuple):
    """`state` is `finished`, `failed`, or why the service did not serve it. `denied` lists refused calls."""

    state: str
    detail: str = ""
    cost: float | None = None
    resets_at: datetime | None = None
    denied: tuple[str, ...] = ()
    never_started: bool = False


class Headless(NamedTuple):
    """`command` takes a budget in US dollars, and the prompt goes to its stdin. `api_keys` make it bill per use.

    A shell that is not `sandboxed` runs only the commands that it is allowed.
    """

    command: Callable[[NightRules, float | None], list[str]]
    ending: Callable[[Sequence[Record], datetime], Ending]
    api_keys: tuple[str, ...]
    reports_cost: bool
    sandboxed: bool


def events_in(lines: Iterable[str]) -> list[Record]:
    """The lines that are JSON objects. What the model says is always inside one, never one of its own."""
    events = []
    for line in lines:
        with suppress(ValueError, RecursionError):
            events += [json.loads(line)] if line.startswith("{") else []
    return events


def _last(events: Sequence[Record], *kinds: str) -> Record:
    return next((event for event in reversed(events) if event.get("type") in kinds), {})


def _number(event: Record, key: str) -> float | None:
    value = event.get(key)
    return float(value) if isinstance(value, int | float) and 0 <= value < math.inf else None


# Claude Code

_CLOUDS = ("BEDROCK", "MANTLE", "VERTEX", "FOUNDRY", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD")
_CLAUDE_BILLS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", *(f"CLAUDE_CODE_USE_{cloud}" for cloud in _CLOUDS))
_CLAUDE_LOCKED_OUT = (
    *("no_credential", "authentication_failed", "oauth_org_not_allowed"),
    *("account_on_hold", "verification_required", "cloud_credential_error"),
)


def _claude_command(rules: NightRules, budget: float | None) -> list[str]:
    def shell_rules(commands: Sequence[str]) -> list[str]:
        return [f"{tool}({command} *)" for tool in ("Bash", "PowerShell") for command in commands]

    return [
        *("claude", "-p", "--output-format", "stream-json", "--verbose"),
        *("--permission-mode", "bypassPermissions" if rules.skip_permissions else "acceptEdits"),
        *(("--max-budget-usd", f"{budget:.6g}") if budget else ()),
        *("--allowedTools", "mcp__shiftkit", *shell_rules((*READING_COMMANDS, *rules.allow))),
        *("--disallowedTools", *shell_rules(FORBIDDEN_COMMANDS)),
        *(f"Edit(./{path}{below})" for path in protected(rules) for below in ("", "/**")),
    ]


def reset_of(window: Record) -> datetime | None:
    reset = _number(window, "resetsAt")
    return datetime.fromtimestamp(reset, UTC) if reset and reset < 2**33 else None


def _claude_ending(events: Sequence[Record], _now: datetime) -> Ending:
    result, window = _last(events, "result"), map_of(_last(events, "rate_limit_event"), "rate_limit_info")
    denied = tuple(
        text_of(map_of(denial, "tool_input"), "command") or text_of(denial, "tool_name")
        for denial in maps_of(result, "permission_denials")
    )
    ending = Ending("failed", cost=_number(result, "total_cost_usd"), denied=denied)
    if result and not result.get("is_error"):
        return ending._replace(state="finished")
    status, cause = result.get("api_error_status"), text_of(result, "api_error")
    error = text_of(_last(events, "assistant"), "error")
    unstarted, errors = text_of(result, "startup_failure_reason"), "; ".join(texts_of(result, "errors"))
    ending = ending._replace(detail=text_of(result, "result") or errors or unstarted or text_of(result, "subtype"))
    rejected = window.get("status") == "rejected"
    if cause == "usage_limit_reached" or (rejected and (status == 429 or not result)):
        return ending._replace(state="usage_limit", resets_at=reset_of(window) if rejected else None)
    if status == 401 or cause in _CLAUDE_LOCKED_OUT or error in _CLAUDE_LOCKED_OUT:
        return ending._replace(state="login_failed")
    if error == "billing_error":
        return ending._replace(state="no_credit")
    is_busy = status in (408, 429, *range(500, 600)) or error in ("overloaded", "server_error", "rate_limit")
    is_unreached = result.get("terminal_reason") == "api_error" and not status and error in ("", "unknown")
    return ending._replace(state="unavailable") if is_busy or is_unreached or unstarted else ending


# Codex

_CODEX_FAILURES = {
    "usage_limit": r"You['’]ve hit your usage limit",
    "login_failed": r"unexpected status 401|Missing environment variable|Your access token could not be refreshed"
    r"|(?:Error: )?Not logged in",
    "no_credit": r"Quota exceeded|Your workspace is out of credits|You hit your spend cap|To use Codex with your",
    "unavailable": r"Selected model is at capacity|We['’]re currently experiencing high demand|unexpected status 5"
    r"|exceeded retry limit|stream disconnected|Connection failed|request timed out"
    r"|[\w-]+ capacity (?:is )?unavailable",
}
_CODEX_SETTINGS = (
    'approval_policy="never"',
    # A login shell's profile may reset PATH, and with it lose shiftkit.
    "allow_login_shell=false",
    # What the user opened up for the day would hold at night too.
    "sandbox_workspace_write.network_access=false",
    "sandbox_workspace_write.writable_roots=[]",
    'web_search="disabled"',
)
_CODEX_RESET = r"(?i)try again at (?:([a-z]{3} \d\d?)[a-z]{2}(, \d{4}) )?(\d\d?:\d\d)\s([AP]M)"


def _codex_command(rules: NightRules, _budget: float | None) -> list[str]:
    """Codex takes no list of commands. Its sandbox has no network, and writes nothing under `.git`."""
    sandbox = "danger-full-access" if rules.skip_permissions else "workspace-write"
    overrides = (word for setting in _CODEX_SETTINGS for word in ("-c", setting))
    return ["codex", "exec", "--json", "-s", sandbox, *overrides, "-"]


def _codex_ending(events: Sequence[Record], now: datetime) -> Ending:
    items = (map_of(event, "item") for event in events if event.get("type") == "item.completed")
    denied = tuple(text_of(item, "command") for item in items if item.get("status") == "declined")
    turn = _last(events, "turn.completed", "turn.failed")
    if turn.get("type") == "turn.completed":
        return Ending("finished", denied=denied)
    message = text_of(map_of(turn, "error") or _last(events, "error"), "message")
    state = next((state for state, start in _CODEX_FAILURES.items() if re.match(start, message)), "failed")
    return Ending(state, message, None, _codex_reset(message, now) if state == "usage_limit" else None, denied)


def _codex_reset(message: str, now: datetime) -> datetime | None:
    """The message has local time, cut to the minute, and a date only when it is not today."""
    with suppress(ValueError, OverflowError):
        if found := re.search(_CODEX_RESET, message):
            day = found[1] + found[2] if found[1] else f"{now.astimezone():%b %d, %Y}"
            moment = datetime.strptime(f"{day} {found[3]} {found[4]}", "%b %d, %Y %I:%M %p").astimezone()
            return moment + timedelta(minutes=1)
    return None


HEADLESS = {
    "claude": Headless(_claude_command, _claude_ending, _CLAUDE_BILLS, True, False),
    "codex": Headless(_codex_command, _codex_ending, ("CODEX_API_KEY", "OPENAI_API_KEY"), False, True),
}
