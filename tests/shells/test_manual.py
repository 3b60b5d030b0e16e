"""The manual's tables and the plugin's files say what the descriptions say."""

import json

import pytest

import shiftkit
from shiftkit.setup.catalog import CLAUDE, SHELLS
from shiftkit.setup.components import hook_entry
from tests.agents.harness import HEADLESS
from tests.support import CHECKOUT


def read(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


def files_row(shell):
    hooks, mcp, agents = shell.hooks, shell.mcp, shell.agents
    places = (shell.skills, shell.instructions.file, hooks and hooks.file, mcp and mcp.file, agents and agents.folder)
    return [f"`{shell.name}`", *(f"`{place.project}`" if place and place.project else "–" for place in places)]


def shell_row(shell):
    steps = "; ".join(step for step in (shell.project_trust, shell.trust) if step) or "–"
    return [f"`{shell.name}`", shell.title, "run by our tests" if shell.name in HEADLESS else "read from docs", steps]


TABLES = {
    "shells": [shell_row(shell) for shell in SHELLS.values()],
    "project": [files_row(shell) for shell in SHELLS.values()],
}


def markdown(rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


@pytest.mark.parametrize("name", TABLES)
def test_the_manual_has_the_table(name):
    table = markdown(TABLES[name])
    assert f"--- |\n{table}\n" in read("docs/shells.md"), f"docs/shells.md should have these rows:\n{table}"


def test_the_plugin_has_what_setup_installs():
    plugin = json.loads(read(".claude-plugin/plugin.json"))
    assert plugin["version"] == shiftkit.__version__
    assert plugin["mcpServers"] == {"shiftkit": CLAUDE.mcp.entry}
    hooks = {event: [{"hooks": [hook_entry(CLAUDE, CLAUDE.hooks, event).value]}] for event in CLAUDE.hooks.events}
    assert json.loads(read("hooks/hooks.json")) == {"hooks": hooks}
