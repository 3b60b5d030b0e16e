"""One answer to which project a call is about."""

import json
import subprocess

import pytest

from shiftkit import Project
from tests.hook.chat import Chat
from tests.support import Repo


def root_of(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return Project().root


def test_a_status_page_starts_no_second_project_until_it_has_state(project, monkeypatch):
    project.write("docs/STATUS.md", "# Service status\n")
    docs = Repo(project.path / "docs")
    docs.ok("capture", "--fact", "Lands at the top")
    assert (list(docs.files()), "Lands at the top" in project.read("FACTS.yaml")) == (["STATUS.md"], True)
    docs.ok("init")
    assert root_of(docs.path, monkeypatch) == docs.path


def test_state_that_the_settings_put_in_a_folder_belongs_to_the_project_above(repo, monkeypatch):
    repo.write("shiftkit.toml", '[paths]\nstatus = "docs/STATUS.md"\nfacts = "docs/FACTS.yaml"\n')
    repo.ok("relay", "--fact", "A")
    assert root_of(repo.path / "docs", monkeypatch) == repo.path


def test_a_submodule_is_part_of_the_project_but_another_repository_is_not(project, tmp_path, monkeypatch):
    library = Repo.create(tmp_path / "lib")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "vendor/my lib")
    assert root_of(project.path / "vendor/my lib", monkeypatch) == project.path
    Repo(project.path / "vendor/my lib").ok("init")
    assert root_of(project.path / "vendor/my lib", monkeypatch) == project.path / "vendor/my lib"
    stranger = Repo.create(project.path / "scratch")
    assert root_of(stranger.path, monkeypatch) == stranger.path


@pytest.mark.parametrize("where", ["main", "linked", "bare"])
def test_private_state_is_shared_by_all_worktrees_and_outlives_them(repo, where):
    main = repo.clone("bare.git", "--bare") if where == "bare" else repo
    one, two, head = main.worktree("one"), main.worktree("two"), main.git("rev-parse", "main")
    (main if where == "main" else one).ok("init", "--private")
    one.write("app.py", "LIMIT = 1\n")
    one.ok("probe", "add", "here", "grep -q 'LIMIT = 1' app.py")
    ended = one.json("relay", "--fact", "Gateway needs TLS", "--next", "Retry", "--commit")
    assert (ended["committed"], ended["probes"][0]["state"]) == (False, "pass")
    assert (one.git("rev-parse", "HEAD"), one.git("status", "--short", "--ignored", "--", ":!.shiftkit")) == (
        head,
        "M app.py",
    )
    main.git("worktree", "remove", "--force", one.path)
    assert "Gateway needs TLS" in two.ok("fact", "list")
    assert "Retry" in two.ok("open", "--no-probes")
    assert "Gateway needs TLS" in two.ok("show", ended["id"])
    assert two.ok("check").endswith("No problems found.\n")
    assert two.json(
        "accept", two.json("offer", "--to", "codex", "--summary", "A", "--acceptance", "B")["id"], agent="codex"
    )["id"]


class Client:
    """Speaks to `shiftkit mcp` as a process, and answers its questions about the roots."""

    def __init__(self, server, roots=None):
        self.server, self.roots = server, roots

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def ask(self, method, **params):
        self.send(id="asked", method=method, params=params)
        while "method" in (answer := json.loads(self.server.stdout.readline())) or answer["id"] != "asked":
            if answer.get("method") == "roots/list":
                self.send(id=answer["id"], result={"roots": [{"uri": root.as_uri()} for root in self.roots]})
        return answer["result"]

    def greet(self):
        able = {} if self.roots is None else {"roots": {}}
        self.ask(
            "initialize", protocolVersion="2025-06-18", capabilities=able, clientInfo={"name": "codex", "version": "1"}
        )
        self.send(method="notifications/initialized")

    def note(self, text, thread="t1", **more):
        return self.ask(
            "tools/call", name="relay_capture", arguments={"done": text, **more}, _meta={"threadId": thread}
        )


def test_tools_follow_their_arguments_the_roots_and_the_hooks(project):
    one, two = project.worktree("one"), project.worktree("二")
    with project.spawn("mcp", stdin=subprocess.PIPE, agent="") as server:
        client = Client(server, [project.path])
        client.greet()
        client.note("At the start")
        client.note("By argument", project=str(one.path), agent="checker")
        assert client.note("Nowhere", project="missing")["isError"]
        Chat(one, "t1", "codex").start("compact")
        assert client.note("By hook")["structuredContent"]["project"] == str(one.path)
        client.note("Another conversation", thread="t2")
        client.roots = [two.path]
        client.note("By roots")
    notes = ("At the start", "Another conversation", "By argument", "By hook", "By roots")
    assert [tuple(n for n in notes if n in tree.read()) for tree in (project, one, two)] == [
        notes[:2],
        notes[2:4],
        notes[4:],
    ]
    assert '"by": "checker"' in one.read("handoffs/TRAIL.yaml")


def test_a_client_that_gives_up_on_discovery_can_still_initialize(project):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    with project.spawn("mcp", stdin=subprocess.PIPE) as server:
        client = Client(server)
        client.send(id=0, method="server/discover", params={"_meta": meta})
        client.greet()
        client.note("Served")
    assert "Served" in project.read()
