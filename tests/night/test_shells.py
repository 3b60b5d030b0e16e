"""The supervisor with stand-ins that print what Claude Code and Codex do. `tests/agents` runs the real ones."""

import json
import os
import shlex
from datetime import UTC, datetime

import pytest

from shiftkit.night.headless import HEADLESS
from shiftkit.night.protection import load_rules
from shiftkit.workspace.settings import Settings

NOW = datetime(2026, 3, 2, 22, 0, tzinfo=UTC)
WORK = 'echo x > "work-$SHIFTKIT_ROUND.py"'


def claude_result(**fields):
    return {"type": "result", "subtype": "success", "is_error": False, "total_cost_usd": 0.4} | fields


def claude_limit(resets_at):
    window = {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": resets_at}}
    return [window, claude_result(is_error=True, api_error_status=429, api_error="usage_limit_reached")]


def codex_failure(message):
    return [{"type": "turn.failed", "error": {"message": message}}]


def command_of(shell, **settings):
    return HEADLESS[shell].command(load_rules(Settings({"night": settings})), None)


def prints(*events):
    return "; ".join(f"printf '%s\\n' {shlex.quote(json.dumps(event))}" for event in events)


@pytest.fixture
def run_with(shop, tmp_path, monkeypatch):
    def run(shells, *rounds, flags=()):
        command = shop.script(*rounds)
        (tmp_path / "bin").mkdir()
        for name in HEADLESS:
            (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/arguments\nexec {command}\n')
            (tmp_path / "bin" / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
        report = shop.json("night", "run", "--with", shells, *flags)
        return report["reason"], [(each["agent"], each["outcome"]) for each in report["rounds"]]

    return run


@pytest.mark.parametrize(
    ("shell", "events", "state"),
    [
        ("claude", [claude_result(result="429: usage_limit_reached")], "finished"),
        ("claude", [claude_limit(1)[0], claude_result()], "finished"),
        ("claude", claude_limit(1), "usage_limit"),
        ("claude", [claude_result(is_error=True, api_error_status=429)], "unavailable"),
        ("claude", [claude_result(is_error=True, api_error_status=529)], "unavailable"),
        ("claude", [claude_result(is_error=True, terminal_reason="api_error")], "unavailable"),
        ("claude", [claude_result(is_error=True, terminal_reason="api_error", api_error_status=400)], "failed"),
        ("claude", [{"type": "assistant", "error": "account_on_hold"}, claude_result(is_error=True)], "login_failed"),
        ("claude", [claude_result(is_error=True, api_error_status=401)], "login_failed"),
        ("claude", [{"type": "assistant", "error": "billing_error"}, claude_result(is_error=True)], "no_credit"),
        ("claude", [], "failed"),
        (
            "codex",
            [{"type": "error", "message": "You’ve hit your usage limit"}, {"type": "turn.completed"}],
            "finished",
        ),
        ("codex", codex_failure("You’ve hit your usage limit."), "usage_limit"),
        ("codex", codex_failure("exceeded retry limit, last status: 429"), "unavailable"),
        ("codex", codex_failure("Selected model is at capacity. Please try a different model."), "unavailable"),
        ("codex", codex_failure("Codex ran out of room in the model's context window."), "failed"),
        ("codex", codex_failure("unexpected status 401 Unauthorized"), "login_failed"),
        ("codex", codex_failure("Quota exceeded."), "no_credit"),
        ("codex", codex_failure("Your workspace is out of credits. Add credits to continue."), "no_credit"),
        ("codex", codex_failure("You hit your spend cap set in your workspace."), "no_credit"),
        ("codex", codex_failure("Your access token could not be refreshed. Please log out."), "login_failed"),
    ],
)
def test_how_a_run_ended(shell, events, state):
    assert HEADLESS[shell].ending(events, NOW).state == state


def test_codex_gives_its_reset_in_local_time():
    events = codex_failure("You’ve hit your usage limit. Or try again at Mar 3rd, 2026 12:30 AM.")
    assert HEADLESS["codex"].ending(events, NOW).resets_at == datetime(2026, 3, 3, 0, 31).astimezone()
    today = codex_failure("You’ve hit your usage limit. Try again at 11:05 PM.")
    assert HEADLESS["codex"].ending(today, NOW).resets_at == NOW.astimezone().replace(hour=23, minute=6)


@pytest.mark.parametrize("shell", HEADLESS)
def test_permission_checks_stay_on_unless_the_settings_say_otherwise(shell):
    off = {"bypassPermissions", "danger-full-access"}
    assert off.isdisjoint(command_of(shell))
    assert not off.isdisjoint(command_of(shell, skip_permissions=True))


def test_the_night_switches_at_a_limit_and_ends_when_no_one_is_left(run_with):
    rounds = (
        prints(*claude_limit(4_000_000_000)),
        f"{WORK}; {prints({'type': 'turn.completed'})}",
        prints(*codex_failure("unexpected status 401 Unauthorized")),
    )
    expected = [("claude", "usage_limit"), ("codex", "kept"), ("codex", "login_failed")]
    assert run_with("claude,codex", *rounds) == ("usage_limit", expected)


def test_a_reset_is_waited_for_and_each_round_gets_what_is_left_of_the_cost_cap(run_with, tmp_path):
    denied = claude_result(permission_denials=[{"tool_name": "Bash", "tool_input": {"command": "make"}}])
    rounds = prints(*claude_limit(1)), prints(denied)
    ended = run_with("claude", *rounds, flags=("--max-cost", 0.7, "--rounds", 1))
    assert ended == ("max_cost", [("claude", "usage_limit"), ("claude", "denied")])
    assert "--max-budget-usd 0.3 " in (tmp_path / "arguments").read_text()


def test_neither_a_missing_login_nor_an_outage_is_the_steps_failure(run_with, shop):
    busy = prints(claude_result(is_error=True, api_error_status=529))
    work = f'{WORK}; env > "$OUT/env"; {prints(claude_result())}'
    ended = run_with(
        "codex,claude", "echo 'Not logged in. Run codex login' >&2; exit 1", busy, work, flags=("--rounds", 1)
    )
    assert ended == ("rounds", [("codex", "login_failed"), ("claude", "unavailable"), ("claude", "kept")])
    assert "failed:" not in shop.prompt(3)
    assert ("in a sandbox" in shop.prompt(1), "`git diff`" in shop.prompt(3)) == (True, True)
    assert "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1" in (shop.path.parent / "env").read_text()


def test_claude_codes_rules_also_hold_for_powershell():
    assert "PowerShell(git push *)" in command_of("claude")


def test_a_round_that_reports_no_cost_ends_a_capped_night(run_with):
    assert run_with("claude", "exit 1", flags=("--max-cost", 5)) == ("cost_unknown", [("claude", "failed")])


@pytest.mark.parametrize("settings", [{"env": {"ANTHROPIC_API_KEY": "made-up"}}, {"apiKeyHelper": "cat key"}])
@pytest.mark.parametrize("name", ["home/settings.json", "shop/.claude/settings.local.json"])
def test_a_key_in_claude_codes_own_settings_is_refused(shop, tmp_path, name, settings):
    shop.write(f"../{name}", "\ufeff" + json.dumps(settings))
    error = shop.json("night", "run", "--with", "claude", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "home")})["error"]
    assert (error["code"], name in error["message"], "made-up" in error["message"]) == ("api_key", True, False)


def test_an_agent_that_turns_out_to_bill_per_use_gets_no_second_round(run_with):
    free, billed = ({"type": "system", "subtype": "init", "apiKeySource": each} for each in ("none", "apiKeyHelper"))
    ended = run_with("claude", prints(free, claude_result()), prints(billed, claude_result()))
    assert ended == ("error", [("claude", "no_progress")] * 2)


@pytest.mark.parametrize(("value", "code"), [("1", "api_key"), ("true", "api_key"), ("0", "no_agent")])
@pytest.mark.parametrize("cloud", ["BEDROCK", "VERTEX", "FOUNDRY"])
def test_a_cloud_provider_is_refused(shop, monkeypatch, cloud, value, code):
    monkeypatch.setattr("shutil.which", lambda _name: None)
    setting = {f"CLAUDE_CODE_USE_{cloud}": value}
    assert shop.json("night", "run", "--with", "claude", env=setting)["error"]["code"] == code
    shop.write(".claude/settings.json", json.dumps({"env": setting}))
    assert shop.json("night", "run", "--with", "claude")["error"]["code"] == code


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("config.toml", 'model_provider = "azure"', "api_key"),
        ("config.toml", 'profile = "work"\n[profiles.work]\nmodel_provider = "azure"', "api_key"),
        ("config.toml", 'model_provider = "ollama"', "no_agent"),
        ("auth.json", '{"OPENAI_API_KEY": "made-up"}', "api_key"),
        ("auth.json", '{"OPENAI_API_KEY": null, "tokens": {}}', "no_agent"),
    ],
)
def test_so_is_a_provider_or_a_key_in_codexs_own_settings(shop, tmp_path, monkeypatch, name, text, code):
    monkeypatch.setattr("shutil.which", lambda _name: None)
    shop.write(f"../codex/{name}", text)
    error = shop.json("night", "run", "--with", "codex", env={"CODEX_HOME": str(tmp_path / "codex")})["error"]
    assert error["code"] == code


def on_credits(resets_at=4_000_000_000):
    window = {"status": "rejected", "resetsAt": resets_at, "isUsingOverage": True}
    return {"type": "rate_limit_event", "rate_limit_info": window}


@pytest.mark.parametrize("resets_at", [4_000_000_000, 1, None])
def test_an_agent_is_ended_once_it_draws_on_usage_credits(run_with, resets_at):
    rounds = f"{prints(on_credits(resets_at))}; sleep 600", prints(*codex_failure("Quota exceeded."))
    assert run_with("claude,codex", *rounds)[1] == [("claude", "usage_limit"), ("codex", "no_credit")]


def test_the_owner_can_allow_usage_credits(run_with):
    paid = f"{WORK}; {prints(on_credits(), claude_result())}"
    assert run_with("claude", paid, paid, flags=("--allow-api-key", "--rounds", 2))[1] == [("claude", "kept")] * 2


def test_codex_has_no_network_whatever_the_user_set():
    command = " ".join(command_of("codex"))
    assert "-c sandbox_workspace_write.network_access=false -c sandbox_workspace_write.writable_roots=[]" in command
