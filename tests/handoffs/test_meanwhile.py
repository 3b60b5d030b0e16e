"""Another agent acts between a command's first look and its write."""

import pytest

from shiftkit import Project, Refused
from shiftkit.team.handoffs import artifacts
from tests.handoffs.helpers import at, inbox, offer


def meanwhile(monkeypatch, act):
    """Run `act` once, during the slow checks, when the handoffs have been read and no lock is held."""
    position, acts = artifacts.git_position, [act]

    def interrupted(state):
        while acts:
            acts.pop()()
        return position(state)

    monkeypatch.setattr("shiftkit.team.handoffs.work.git_position", interrupted)
    monkeypatch.setattr(artifacts, "git_position", interrupted)


@pytest.mark.parametrize("with_remote", [False, True])
@pytest.mark.parametrize("in_worktree", [False, True])
def test_a_claim_made_meanwhile_holds(project, monkeypatch, tmp_path, in_worktree, with_remote):
    if with_remote:
        project.git("init", "-q", "--bare", tmp_path / "hub.git")
        project.git("remote", "add", "hub", tmp_path / "hub.git")
        project.append("shiftkit.toml", '\n[sync]\nremote = "hub"\n')
    name = offer(project, to="any")
    project.commit()
    rival = project.worktree("rival") if in_worktree else project
    meanwhile(monkeypatch, lambda: rival.ok("accept", name, agent="gemini"))
    with pytest.raises(Refused, match="already accepted by gemini"):
        Project(project.path, agent="codex").handoffs.accept(name, idempotency_key="mine")
    assert [each["holder"] for each in inbox(project, "--all")] == ["gemini"]
    assert "by: codex" not in project.read("handoffs/TRAIL.yaml").replace('"', "")


def test_an_offer_that_runs_out_meanwhile_is_not_accepted(project, monkeypatch):
    name = offer(project, "--expires-in", "1h", now=at("10:00"))
    monkeypatch.setenv("SHIFTKIT_NOW", at("10:59"))
    meanwhile(monkeypatch, lambda: monkeypatch.setenv("SHIFTKIT_NOW", at("11:01")))
    with pytest.raises(Refused, match="the offer expired"):
        Project(project.path, agent="codex").handoffs.accept(name)


def test_a_handoff_passed_on_meanwhile_is_not_passed_on_twice(project, monkeypatch):
    name = offer(project)
    project.ok("reject", name, agent="codex")
    meanwhile(monkeypatch, lambda: project.ok("offer", "--again", name, "--to", "gemini"))
    with pytest.raises(Refused, match="already passed on"):
        Project(project.path, agent="claude").handoffs.offer(again=name, to="aider")
    assert [each["to"] for each in inbox(project, "--all")] == ["gemini"]
