import os
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.handoffs.helpers import at, inbox, offer, race, refused, state

posix = pytest.mark.skipif(os.name == "nt", reason="shell scripts stand in for git's helpers")


def exchange(one, two):
    for repo in (one, two):
        repo.commit()
    for repo, other in ((one, two), (two, one)):
        repo.git("pull", "-q", "--no-rebase", "--no-edit", other.path, "main", check=False)
        if repo.git("ls-files", "--unmerged"):
            repo.ok("resolve")
            repo.commit()


def holder(repo, **options):
    return inbox(repo, "--all", **options)[0]["holder"]


def script(repo, name, body):
    repo.write(name, f"#!/bin/sh\n{body}\n")
    (repo.path / name).chmod(0o755)
    return repo.path / name


@pytest.fixture
def apart(project):
    """Two clones that each accepted one handoff, and their claims by id."""
    name = offer(project, to="any")
    project.commit()
    clones = {agent: project.clone(agent) for agent in ("codex", "gemini")}
    claims = {repo.json("accept", name, agent=agent)["record"]: agent for agent, repo in clones.items()}
    return name, clones, [claims[claim] for claim in sorted(claims)]


def test_offline_claims_collide_and_the_lowest_id_holds(apart):
    name, clones, (winner, loser) = apart
    exchange(*clones.values())
    for repo in clones.values():
        assert holder(repo) == winner and repo.read("handoffs/TRAIL.yaml").count("handoff.accept") == 2
        checked = repo.run("check")
        assert checked.code == 1 and f"collision on {name}" in checked.out
        assert f"collision on {name}" in repo.ok("open")
    assert "stop your work" in clones[loser].ok("open", agent=loser)
    refused(clones[loser], "heartbeat", name, agent=loser)
    clones[winner].ok("heartbeat", name, agent=winner)
    assert "collision" in clones[winner].ok("check")


def test_the_furthest_claim_holds_and_keeps_it_through_a_revision(apart):
    name, clones, (_, further) = apart
    clones[further].ok("complete", name, "--artifact", "app.py", agent=further)
    exchange(*clones.values())
    assert [holder(repo) for repo in clones.values()] == [further, further]
    clones[further].ok("revise", name, "--summary", "No delay")
    assert holder(clones[further]) == further


def test_verify_in_another_clone_names_the_branch(project):
    name = offer(project)
    project.commit()
    other = project.clone("other")
    other.git("switch", "-qc", "retry")
    other.ok("accept", name, agent="codex")
    other.write("retry.py", "TRIES = 3\n")
    other.ok("complete", name, "--source-ref", "branch retry", agent="codex")
    project.write("handoffs/TRAIL.yaml", other.read("handoffs/TRAIL.yaml"))
    assert "branch retry of codex's clone" in refused(project, "verify", name, "--criterion", "1")


@pytest.fixture
def synced(project):
    """A bare remote that arbitrates, and a handoff on its main branch."""
    project.write("shiftkit.toml", '[sync]\nremote = "origin"\ntimeout = 60\n')
    name = offer(project, to="any", now=at("10:00"))
    lasting = offer(project, "--no-expiry", "--priority", "low", to="any")
    project.commit()
    return project.clone("remote.git", "--bare"), name, lasting


def test_eight_clones_race_and_one_wins(synced):
    remote, _, name = synced
    clones = [remote.clone(f"clone{number}") for number in range(8)]
    branches = remote.git("show-ref", "--heads")
    codes = race(clones, name)
    assert sorted(codes) == [0] + [1] * 7
    assert [bool(clone.git("status", "--porcelain")) for clone in clones] == [code == 0 for code in codes]
    assert remote.git("show-ref", "--heads") == branches


def test_a_lapsed_lease_is_taken_over_through_the_remote(synced):
    remote, name, _ = synced
    one, two = remote.clone("one"), remote.clone("two", "--depth=1")
    one.ok("accept", name, agent="codex", now=at("10:00"))
    one.ok("heartbeat", name, agent="codex", now=at("10:50"))
    assert "accepted by codex" in refused(two, "accept", name, agent="gemini", now=at("11:30"))
    assert name not in two.ok("inbox", agent="gemini", now=at("11:30"))
    two.ok("accept", name, agent="gemini", now=at("12:00"))
    assert "holder is gemini" in refused(one, "complete", name, "--artifact", "app.py", agent="codex", now=at("12:05"))
    two.ok("check")
    exchange(one, two)
    assert "collision" not in one.ok("check") and holder(one, now=at("12:05")) == "gemini"


def test_out_of_reach_a_claim_refuses_and_the_rest_works(synced):
    remote, name, lasting = synced
    clone = remote.clone("one")
    clone.ok("accept", name, agent="codex", now=at("10:00"))
    remote.path.rename(remote.path.with_name("gone"))
    assert "origin" in refused(clone, "accept", lasting, agent="codex")
    offer(clone)
    clone.ok("capture", "--done", "Half way", agent="codex", now=at("10:50"))
    assert state(clone, name, now=at("11:30")) == "accepted"
    assert "origin was not told" in clone.ok("complete", name, "--artifact", "app.py", agent="codex", now=at("11:30"))


@posix
def test_a_remote_that_hangs_is_given_up_and_none_is_called_without_the_setting(synced):
    remote, _, name = synced
    clone = remote.clone("one")
    clone.git("config", "remote.origin.uploadpack", script(remote, "hang", "sleep 600"))
    clone.edit("shiftkit.toml", "60", "0.3")
    assert "did not answer" in refused(clone, "accept", name, agent="codex")
    clone.write("shiftkit.toml", "")
    clone.ok("accept", name, agent="codex")


@posix
def test_other_writers_go_on_while_a_push_is_under_way(synced):
    remote, _, name = synced
    clone = remote.clone("one")
    clone.write("shiftkit.toml", "lock_seconds = 1\n" + clone.read("shiftkit.toml"))
    capture = f"shiftkit capture --done Meanwhile --project {shlex.quote(str(clone.path))}"
    clone.git("config", "remote.origin.receivepack", script(remote, "slow", f'{capture} >&2 && git receive-pack "$1"'))
    clone.ok("accept", name, agent="codex")
    assert "Meanwhile" in clone.read() and "accepted by codex" in clone.read()


def test_a_capture_renews_the_lease_for_other_clones_too(synced):
    remote, name, _ = synced
    one, two = remote.clone("one"), remote.clone("two")
    one.ok("accept", name, agent="codex", now=at("10:00"))
    one.ok("capture", "--done", "Half way", agent="codex", now=at("10:50"))
    assert "accepted by codex" in refused(two, "accept", name, agent="gemini", now=at("11:30"))
    two.ok("accept", name, agent="gemini", now=at("12:00"))
    one.ok("capture", "--done", "Too late", agent="codex", now=at("12:10"))
    assert "gemini took over" in one.ok("open", agent="codex", now=at("12:10"))
    two.ok("heartbeat", name, agent="gemini", now=at("12:20"))


@posix
def test_the_users_hook_is_skipped_git_gains_nothing_and_a_refusing_remote_refuses(synced):
    remote, _, name = synced
    clone = remote.clone("one")
    script(clone, ".git/hooks/pre-push", "exit 1")
    hook = script(remote, "hooks/pre-receive", "exit 1")
    assert "git push" in refused(clone, "accept", name, agent="codex")
    hook.unlink()
    before = set((clone.path / ".git").rglob("*"))
    clone.ok("accept", name, agent="codex")
    assert {path for path in (clone.path / ".git").rglob("*") if ".shiftkit" not in path.parts} == before


def test_a_claim_that_only_reached_the_remote_is_finished_by_a_repeat(synced):
    remote, _, name = synced
    clone = remote.clone("one")
    first = clone.json("accept", name, "--idempotency-key", "once", agent="codex")
    clone.git("checkout", ".")
    clone.git("clean", "-xfdq")
    assert clone.json("accept", name, "--idempotency-key", "once", agent="codex") == first
    assert first["record"] in clone.read("handoffs/TRAIL.yaml")


def test_the_setting_names_a_remote_and_never_an_address(synced):
    remote, _, name = synced
    clone = remote.clone("one")
    clone.edit("shiftkit.toml", "origin", remote.path.as_posix())
    assert "no git remote named" in refused(clone, "accept", name, agent="codex")


class WantsPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="test"')
        self.end_headers()

    def log_message(self, *_):
        """Keep the command's stderr to itself."""


@posix
def test_no_one_is_asked_for_a_password(synced):
    remote, _, name = synced
    clone = remote.clone("one")
    ask = script(remote, "ask", 'touch "$0.called"')
    clone.git("config", "core.askPass", ask)
    with HTTPServer(("127.0.0.1", 0), WantsPassword) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        clone.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/shop.git")
        message = refused(clone, "accept", name, agent="codex", env={"GIT_ASKPASS": str(ask)})
        server.shutdown()
    assert "ls-remote to origin failed" in message and not (remote.path / "ask.called").exists()
