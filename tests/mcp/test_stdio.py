"""`shiftkit mcp` as a process."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from mcp import Client, StdioServerParameters

SLEEPER = "echo chatter; echo $$ > pid.new; mv pid.new pid; exec sleep 60"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def is_gone(repo):
    pid = int(repo.read("pid"))
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_relay_over_stdio_with_a_probe_that_times_out(project, tmp_path):
    project.ok("probe", "add", "slow", SLEEPER, "--timeout", "0.5")
    arguments = ["-m", "shiftkit", "mcp", "--project", str(project.path), "--agent", "克劳德"]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=tmp_path, env=dict(os.environ))

    async def converse():
        async with Client(server) as client:
            return await client.call_tool("relay_end", {"next": ["重试"]}), await client.call_tool("relay_context", {})

    ended, briefing = asyncio.run(converse())
    assert [probe["state"] for probe in ended.structured_content["probes"]] == ["timeout"]
    assert is_gone(project)
    assert "克劳德" in briefing.content[0].text
    assert "重试" in briefing.content[0].text


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_reads_go_on_during_a_probe_and_a_signal_ends_it_with_the_server(project, number):
    project.ok("probe", "add", "slow", SLEEPER)
    with project.spawn("mcp", stdin=subprocess.PIPE) as server:

        def send(method, params, **id):
            print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}), file=server.stdin)
            server.stdin.flush()

        send("initialize", HELLO, id=1)
        server.stdout.readline()
        send("notifications/initialized", {})
        send("tools/call", {"name": "relay_end", "arguments": {"facts": ["Saved before the probes"]}}, id=2)
        while not (project.path / "pid").exists() and server.poll() is None:
            time.sleep(0.02)
        send("tools/call", {"name": "relay_facts"}, id=3)
        assert "Saved before the probes" in server.stdout.readline()
        server.send_signal(number)
        assert server.wait(30) == -number
    assert is_gone(project)


def test_it_ends_quietly_with_its_input(project):
    server = project.spawn("mcp")
    assert server.communicate(timeout=60) == ("", "")
    assert server.returncode == 0


def test_without_the_extra_it_says_what_to_install(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = project.run("mcp")
    assert (result.code, result.out) == (3, "")
    assert "shiftkit[mcp]" in result.err
