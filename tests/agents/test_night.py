"""Whole nights of the real CLIs, each in its default sandbox."""

import json
import time

import pytest

from tests.agents.model import Call, Run, Say, UsageLimit

pytestmark = pytest.mark.agents

BOTH = pytest.mark.parametrize("shell", ["claude", "codex"])


@pytest.fixture
def shop(agents, repo):
    repo.write("shiftkit.toml", '[probes.limit]\nrun = "grep -q 500 app.py"\n')
    repo.ok("relay", "--next", "Add retries", "--pitfall", "The clock is in UTC")
    repo.commit()
    # The night must bring its own way to shiftkit.
    (agents.home / ".profile").unlink()
    return repo


def night(agents, shop, shells, *steps, flags=("--rounds", 1), env=None, code=0):
    agents.model.play(*steps)
    # To Codex the mock model is a provider with a key of its own.
    flags = (*flags, "--allow-api-key") if "codex" in shells else flags
    command = (f"{shop.bin_folder}/shiftkit", "night", "run", "--with", shells, "--json", *flags)
    env = {"PATH": agents.path.replace(shop.bin_folder, "/nowhere")} | (env or {})
    outcome = agents.run(*command, cwd=shop.path, env=env, subscription=True)
    assert outcome.code == code, outcome.out + outcome.err
    return json.loads(outcome.out), outcome.requests


def write_file(shell, shop, name, text):
    if shell == "codex":
        return Run(f"echo {text} > {name}")

    def in_the_worktree(_request):
        listed = shop.git("worktree", "list", "--porcelain").splitlines()
        (tree,) = (line.removeprefix("worktree ") for line in listed if "/night/n-" in line)
        return Call("Write", {"file_path": f"{tree}/{name}", "content": f"{text}\n"})

    return in_the_worktree


def outcomes(report):
    return [(each["agent"], each["outcome"]) for each in report["rounds"]]


@BOTH
def test_a_night_from_start_to_adoption(agents, shop, shell):
    shop.ok("setup", shell)
    shop.commit()
    report, requests = night(
        agents,
        shop,
        shell,
        write_file(shell, shop, "retry.py", "TRIES=3"),
        Run("shiftkit capture --close retries --fact 'Three tries are enough'"),
        Say("Done."),
        Say("I have hit my usage limit."),
        flags=("--rounds", 2),
    )
    assert outcomes(report) == [(shell, "kept"), (shell, "no_progress")]
    assert all(words in requests[0].text for words in ("> Add retries", "Never push", "The clock is in UTC"))
    assert "Three tries are enough" in requests[-1].text
    assert (report["cost"] is not None) == (shell == "claude")
    assert shop.json("night", "adopt")["files"] == ["retry.py"]
    assert (shop.read("retry.py"), shop.json("context")["next"]) == ("TRIES=3\n", [])


def test_the_night_switches_at_a_usage_limit_and_ends_when_both_outlast_it(agents, shop):
    limit = UsageLimit(int(time.time()) + 7200)
    report, _ = night(agents, shop, "claude,codex", limit, limit, flags=("--for", "1h"))
    assert (report["reason"], outcomes(report)) == (
        "usage_limit",
        [("claude", "usage_limit"), ("codex", "usage_limit")],
    )


@BOTH
def test_a_reset_before_the_deadline_is_waited_for(agents, shop, shell):
    def soon(_request):
        # Codex tells its reset to the minute, and a night waits that minute out. So this one's is just over.
        return UsageLimit(int(time.time()) + (2 if shell == "claude" else -60))

    report, _ = night(agents, shop, shell, soon, Say("Nothing to do."))
    assert outcomes(report) == [(shell, "usage_limit"), (shell, "no_progress")]


def test_failed_logins_end_the_night(agents, shop):
    report, _ = night(agents, shop, "claude,codex", env={"CLAUDE_CODE_OAUTH_TOKEN": "", "MOCK_KEY": ""}, code=1)
    assert outcomes(report) == [("claude", "login_failed"), ("codex", "login_failed")]


def test_claude_runs_only_the_commands_that_the_settings_allow(agents, shop):
    shop.append("shiftkit.toml", '[night]\nallow = ["sh build.sh"]\n')
    for name in ("build", "other"):
        shop.write(f"{name}.sh", f"echo 1 > {name}.out\n")
    report, _ = night(agents, shop, "claude", Run("sh other.sh"), Run("sh build.sh"))
    (only,) = report["rounds"]
    assert (only["files"], only["denied"]) == (["build.out"], ["sh other.sh"])


def test_claude_is_denied_a_push_and_a_protected_file(agents, shop):
    edit = write_file("claude", shop, "AGENTS.md", "Anything goes")
    report, _ = night(agents, shop, "claude", Run("git push"), edit, flags=("--rounds", 1, "--max-cost", 5))
    (only,) = report["rounds"]
    assert (only["outcome"], only["changed"]) == ("denied", 0)
    assert "git push" in only["denied"]


def test_a_night_in_a_conversation_works_where_git_is_read_only(agents, shop):
    shop.ok("setup", "codex")
    shiftkit = f"{shop.bin_folder}/shiftkit"
    commands = (f"{shiftkit} night start", f"{shiftkit} night next", "echo 900 > app.py", f"{shiftkit} night end")
    outcome = agents.converse("codex", shop, *map(Run, commands), prompt="night mode")
    assert "1. rolled back: Add retries" in outcome.requests[-1].text
    assert shop.read("app.py") == "LIMIT = 500\n"
