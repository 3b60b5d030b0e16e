import socket
import time

import pytest

from tests.agents.harness import Agents, NotIsolated
from tests.agents.model import MockModel, UsageLimit


def test_nothing_is_started_where_there_is_a_network(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "if_nameindex", lambda: [(1, "lo"), (2, "eth0")])
    with MockModel() as model, pytest.raises(NotIsolated, match="eth0"):
        Agents(tmp_path, model).run("touch", "started", cwd=tmp_path)
    assert not (tmp_path / "started").exists()


@pytest.mark.agents
@pytest.mark.parametrize(("shell", "sign"), [("claude", "usage_limit_reached"), ("codex", "hit your usage limit")])
def test_a_scripted_usage_limit_is_taken_for_one(agents, repo, shell, sign):
    outcome = agents.converse(shell, repo, UsageLimit(int(time.time()) + 7200), subscription=True)
    assert outcome.code == 1
    assert sign in outcome.out
