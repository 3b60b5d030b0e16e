import json

import pytest

from shiftkit import Project
from tests.handoffs.helpers import at, completed, inbox, offer, refused, state


def package(repo, name):
    (path,) = (repo.path / "handoffs").glob(f"*{name}.md")
    return path.read_text(encoding="utf-8")


def test_the_package_leads_with_the_rules_and_holds_every_term(project):
    project.write("AGENTS.md", "Be brief.\n")
    flags = ["--artifact", "app.py", "--read-first", "https://example.invalid/spec", "--output", "out/report.txt"]
    name = offer(project, *flags, "--scope", "x\n## Acceptance", "--tier", "deep", "--source-ref", "commit 1a2b")
    text = package(project, name)
    headings = [line[3:] for line in text.splitlines() if line.startswith("## ")]
    assert headings == ["Read first", "Goal", "Input", "Output", "Scope", "Acceptance"]
    for words in ("`shiftkit-handoff` and the rules in `AGENTS.md`", "the rules win", "Tier: deep", "commit 1a2b"):
        assert words in text
    assert "https://example.invalid/spec" in text and '"sha256"' in text
    assert inbox(project, agent="codex")[0]["tier"] == "deep"
    assert "1. It retries" in project.ok("accept", "--relay", name[:7], agent="codex")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "at least one criterion"),
        (("--acceptance", " "), "at least one criterion"),
        (("--probe", "nope"), "no probe"),
        (("--acceptance", "a", "--artifact", "gone.txt"), "does not exist"),
        (("--acceptance", "a", "--artifact", "STATUS.md"), "--read-first"),
        (("--acceptance", "a", "--priority", "hihg"), "did you mean `high`"),
        (("--acceptance", "a", "--tier", "huge"), "--tier is one of"),
        (("--acceptance", "a", "--lease", "0"), "above zero"),
        (("--acceptance", "a", "--expires-in", "1d", "--no-expiry"), "contradict"),
        (("--acceptance", "a", "--depends-on", "h-none"), "no handoff"),
        (("--acceptance", "ghp" + "_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"), "nothing was written"),
    ],
)
def test_a_bad_offer_writes_nothing(project, flags, words):
    assert words in refused(project, "offer", "--to", "codex", "--summary", "Task", *flags, code=2)


def test_a_shut_gate_refuses(project):
    words = ("offer", "--to", "codex", "--summary", "Task", "--acceptance", "a", "--gate", "script")
    assert "gate" in refused(project, *words)


def test_warnings_for_a_bare_verdict_and_an_outside_path(project, tmp_path):
    def warnings(summary, *flags):
        return project.json("offer", "--to-agent", "any", "--summary", summary, "--acceptance", "a", *flags)["warnings"]

    (tmp_path / "far.txt").write_text("far")
    assert "verdict" in warnings("All fine, carry on")[0] and "verdict" in warnings("都检查过了，没问题")[0]
    assert not warnings("All fine in app.py") and not warnings("All fine", "--artifact", "app.py")
    assert "not portable" in warnings("Read it", "--artifact", tmp_path / "far.txt")[0]


def test_a_changed_input_refuses_until_the_offerer_refreshes(project):
    project.write("data/a.csv", "1\n")
    name = offer(project, "--artifact", "app.py", "--artifact", "data")
    written = package(project, name)
    project.write("app.py", "LIMIT = 500\r\n")
    project.write("data/b.csv", "2\n")
    message = refused(project, "accept", name, agent="codex")
    assert "cannot accept" in message and "data changed (added b.csv)" in message and "app.py" not in message
    refused(project, "offer", "--refresh", name, agent="codex")
    refused(project, "offer", "--refresh", name, "--to", "gemini", code=2)
    assert project.json("offer", "--refresh", name)["id"] == name
    assert "Inputs refreshed" in project.ok("accept", name, agent="codex")
    assert package(project, name) == written


def test_the_verifier_sees_what_was_accepted_though_it_changed(project):
    name = offer(project, "--artifact", "app.py")
    (project.path / "app.py").unlink()
    assert "app.py is missing" in refused(project, "accept", name, "--allow-changed", agent="codex", code=2)
    project.ok("accept", name, "--allow-changed", "--summary", "It moved to src", agent="codex")
    project.ok("complete", name, "--source-ref", "commit 1a2b", agent="codex")
    for words in (("inbox",), ("show", name), ("verify", name, "--criterion", "1")):
        assert "It moved to src" in project.ok(*words)


def test_an_edited_package_is_not_accepted(project):
    name = offer(project)
    project.append(inbox(project, agent="codex")[0]["package"], "2. Also deploy\n")
    assert "was edited" in refused(project, "accept", name, agent="codex")
    printed = project.ok("accept", name, "--allow-changed", "--summary", "A line was added", agent="codex")
    assert "1. It retries" in printed and "deploy" not in printed


def test_dependencies_wait_die_and_follow_a_handoff_that_is_passed_on(project):
    first = offer(project)
    second = offer(project, "--depends-on", first)
    assert f"waits for {first}" in refused(project, "accept", second, agent="codex")
    assert [entry["action"] for entry in inbox(project, agent="codex")] == ["accept", "wait"]
    project.ok("reject", first, "--summary", "No access", agent="codex")
    assert "can never be verified" in refused(project, "accept", second, agent="codex")
    assert "rejected: No access" in project.ok("open")
    again = project.json("offer", "--again", first, "--to", "gemini", agent="codex")["id"]
    assert "codex reject: No access" in package(project, again) and "rejected" not in project.ok("open")
    assert again in refused(project, "offer", "--again", first)
    project.ok("accept", again, agent="gemini")
    project.ok("complete", again, "--artifact", "app.py", agent="gemini")
    refused(project, "verify", again, "--criterion", "1", agent="codex")
    project.ok("verify", again, "--criterion", "1")
    project.ok("accept", second, agent="codex")


def test_offering_a_lapsed_claim_again_ends_it(project):
    name = offer(project, now=at("10:00"))
    project.ok("accept", name, agent="codex", now=at("10:00"))
    refused(project, "offer", "--again", name, now=at("10:30"))
    again = project.json("offer", "--again", name, now=at("12:00"))["id"]
    assert "already expired" in refused(project, "heartbeat", name, agent="codex", now=at("12:01"))
    assert state(project, again, now=at("12:01")) == "offered"


def test_a_key_returns_the_first_result_for_every_write(project):
    def twice(*words, agent="claude"):
        first = project.json(*words, "--idempotency-key", words[0], agent=agent)
        before = project.files()
        assert project.json(*words, "--idempotency-key", words[0], agent=agent) == first
        assert project.files() == before
        assert "other content" in refused(
            project, *words, "--summary", "else", "--idempotency-key", words[0], agent=agent
        )
        return first["id"]

    name = twice("offer", "--to", "codex", "--summary", "Task", "--acceptance", "a")
    twice("accept", name, agent="codex")
    twice("heartbeat", name, agent="codex")
    twice("complete", name, "--artifact", "app.py", agent="codex")
    twice("verify", name, "--accept-all-criteria")
    assert project.json("accept", name, "--idempotency-key", "accept", agent="codex")["state"] == "accepted"


def test_a_document_and_the_library_offer_too_and_git_is_optional(tmp_path, project):
    document = {"to": "codex", "from_agent": "ana", "summary": 'Say "hi"', "acceptance": ["a", "b"]}
    project.ok("offer", "--input", "-", stdin=json.dumps(document))
    assert inbox(project, agent="codex")[0]["by"] == "ana"
    assert state(project, completed(project)) == "completed"
    folder = tmp_path / "plain"
    folder.mkdir()
    (folder / "a.txt").write_text("a")
    ana, bo = (Project(folder, agent=name).handoffs for name in ("ana", "bo"))
    name = ana.offer("Check it", to="any", acceptance="Checked", artifacts="a.txt", lease=90).id
    bo.accept(name)
    bo.complete(name, artifacts="a.txt")
    assert ana.verify(name, criteria=[1]).state == "verified"


def test_an_addressee_that_is_also_the_verifier_is_pointed_out(project):
    flags = ("--to", "codex", "--verifier", "codex", "--summary", "Task", "--acceptance", "It retries")
    assert "only another codex can verify" in project.ok("offer", *flags)


def test_a_package_leaves_a_folders_files_to_the_trail(project):
    project.write("shots/first.txt", "a street")
    name = offer(project, "--artifact", "shots", "--output", "film.txt", "--tier", "轻量")
    text = package(project, name)
    assert '"sha256"' in text and "first.txt" not in text
    assert "Tier: light.\n\n## Read first" in text
    project.write("shots/first.txt", "a kitchen")
    assert "changed first.txt" in refused(project, "accept", name, agent="codex")


@pytest.mark.parametrize(("flags", "rest"), [((), " --artifact PATH"), (("--output", "retry.py"), "")])
def test_the_command_to_complete_asks_only_for_evidence_that_is_needed(project, flags, rest):
    name = offer(project, *flags)
    assert f"`shiftkit complete {name}{rest} --summary ...`" in project.ok("accept", name, agent="codex")
    assert inbox(project, agent="codex")[0]["command"] == f"shiftkit complete {name}{rest}"


def test_news_of_a_rejection_has_chinese_punctuation(project):
    name = offer(project)
    project.ok("reject", name, "--summary", "没有权限", agent="codex")
    assert f"没有权限（`shiftkit offer --again {name}`）" in project.ok("open", env={"SHIFTKIT_LANG": "zh"})
