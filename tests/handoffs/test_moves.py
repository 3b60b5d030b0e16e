import json

from tests.handoffs.helpers import at, completed, inbox, offer, refused, state

PROBE = '[probes.tries]\nrun = "python check.py"\ninputs = ["app.py"]\nwhen = []\n'


def conversation(name):
    return {"env": {"SHIFTKIT_SESSION": name}}


def test_one_claude_hands_to_another_in_the_same_tree(project):
    name = offer(project, to="claude", **conversation("one"))
    assert "your own offer" in refused(project, "accept", name, **conversation("one"))
    project.ok("accept", name, **conversation("two"))
    refused(project, "complete", name, "--artifact", "app.py", **conversation("one"))
    project.ok("complete", name, "--artifact", "app.py", **conversation("three"))
    for worker in ("two", "three", "four"):
        assert "your own work" in refused(project, "verify", name, "--criterion", "1", **conversation(worker))
    project.ok("verify", name, "--criterion", "1", **conversation("one"))


def test_only_the_named_parties_may_move(project):
    name = offer(project, "--verifier", "claude:checker")
    assert "addressed to codex" in refused(project, "accept", name, agent="gemini")
    refused(project, "cancel", name, agent="codex")
    project.ok("accept", name, agent="codex")
    assert "another working tree" in refused(project.worktree("side"), "fail", name, agent="codex")
    project.ok("complete", name, "--source-ref", "commit 1a2b", agent="codex")
    assert "the verifier is claude:checker" in refused(project, "verify", name, "--criterion", "1")
    project.ok("verify", name, "--criterion", "1", agent="claude:checker")
    assert "already verified" in refused(project, "cancel", name)


def test_complete_needs_evidence_and_every_output(project):
    name = offer(project, "--output", "report.txt")
    project.ok("accept", name, agent="codex")
    unpromised = offer(project)
    project.ok("accept", unpromised, agent="codex")
    assert "evidence" in refused(project, "complete", unpromised, agent="codex")
    assert "report.txt" in refused(project, "complete", name, "--artifact", "app.py", agent="codex")
    project.write("report.txt", "done\n")
    project.ok("complete", name, "--artifact", "app.py", agent="codex")
    project.write("report.txt", "swapped\n")
    assert "report.txt changed" in refused(project, "verify", name, "--accept-all-criteria")


def test_verify_runs_probes_afresh_and_wants_each_other_criterion(project):
    project.write("shiftkit.toml", PROBE)
    project.write("check.py", "import os\nassert not os.path.exists('broken'), 'it broke'\n")
    name = completed(project, "--probe", "tries", "--acceptance", "It waits", "--acceptance", "It logs")
    project.ok("probe", "tries", agent="codex")
    assert "2. It logs" in refused(project, "verify", name, "--criterion", "1")
    refused(project, "verify", name, "--criterion", "4", code=2)
    project.write("broken", "")
    assert "it broke" in refused(project, "verify", name, "--accept-all-criteria")
    project.edit("shiftkit.toml", "check.py", "--version")
    assert "command changed" in project.ok("verify", name, "--criterion", "1", "--criterion", "2")
    assert state(project, name) == "verified"


def test_a_third_revision_is_the_owners(project):
    name = completed(project)
    refused(project, "revise", name, code=2)
    for finding in ("No delay", "No limit"):
        project.ok("revise", name, "--summary", finding)
        assert finding in project.ok("inbox", agent="codex")
        project.ok("complete", name, "--artifact", "retry.py", agent="codex")
    assert "goes to the owner" in refused(project, "revise", name, "--summary", "No log")
    assert project.json("revise", name, "--summary", "No log", "--quote", "One more")["state"] == "accepted"


def test_an_offer_expires_by_the_clock_alone(project):
    name, short = offer(project, now=at("10:00")), offer(project, "--expires-in", "90m", now=at("10:00"))
    lasting = offer(project, "--no-expiry", now=at("10:00"))
    assert [state(project, each, now=at("11:30")) for each in (name, short)] == ["offered", "expired"]
    refused(project, "expire", name, now=at("09:59", day=9))
    assert "--again" in refused(project, "accept", name, agent="codex", now=at("10:00", day=9))
    assert set(project.json("expire", now=at("10:00", day=9))["expired"]) == {name, short}
    assert [entry["id"] for entry in inbox(project, "--all", now=at("10:00", day=30))] == [lasting]


def test_a_late_holder_carries_on_unless_someone_took_over(project):
    name = offer(project, to="any", now=at("10:00"))
    claim = project.json("accept", name, agent="codex", now=at("10:00"))["record"]
    assert "accepted by codex" in refused(project, "accept", name, agent="gemini", now=at("10:59"))
    assert state(project, name, now=at("11:00")) == "expired"
    project.ok("heartbeat", name, agent="codex", now=at("12:00"))
    assert state(project, name, now=at("12:30")) == "accepted"
    assert inbox(project, agent="gemini", now=at("13:00"))[0]["action"] == "accept"
    assert "Taken over from codex" in project.ok("accept", name, agent="gemini", now=at("13:00"))
    assert f'"replaces": "{claim}"' in project.read("handoffs/TRAIL.yaml")
    assert "gemini took over" in project.ok("open", agent="codex", now=at("13:01"))
    assert "replaced" in refused(project, "complete", name, "--artifact", "app.py", agent="codex", now=at("13:01"))
    project.ok("complete", name, "--artifact", "app.py", agent="gemini", now=at("18:00"))


def test_the_holders_captures_renew_the_lease_once_each(project):
    name = offer(project, now=at("10:00"))
    project.ok("accept", name, agent="codex", now=at("10:00"))
    project.ok("relay", "--summary", "Half way", agent="codex", now=at("10:50"))
    project.ok("capture", "--done", "Something else", now=at("11:40"))
    assert project.read("handoffs/TRAIL.yaml").count("handoff.heartbeat") == 1
    assert [state(project, name, now=at(clock)) for clock in ("11:49", "11:50")] == ["accepted", "expired"]


def test_damage_shuts_the_gate_and_a_forged_move_counts_for_nothing(project):
    name = completed(project)
    forged = (
        f'"id": "k-forged", "at": "2099-01-01T00:00:00Z", "by": "gemini", "kind": "handoff.verify", "of": ["{name}"]'
    )
    project.append("handoffs/TRAIL.yaml", f'- {{"v": 1, {forged}}}\n')
    assert state(project, name) == "completed" and "k-forged is ignored" in project.ok("check")
    project.edit("handoffs/TRAIL.yaml", '"by": "gemini"', '"by": "gemini" "x"')
    assert "damaged" in refused(project, "verify", name, "--criterion", "1")


def test_fields_of_the_wrong_type_break_no_reader(project):
    name = completed(project, "--artifact", "app.py", "--lease", "2h", "--priority", "high", "--verifier", "claude")
    *header, offered, accepted, done = project.read("handoffs/TRAIL.yaml").splitlines()
    kept = ("v", "id", "at", "by", "kind", "of", "after", "tree")
    for junk in (None, 7, [[], {"path": 1}], {"a": []}):
        records = [json.loads(line[2:]) for line in (offered, accepted, done)]
        for record in records:
            record.update({key: junk for key in (*record, "parent", "again", "depends_on") if key not in kept})
        (project.path / ".git/.shiftkit/side-log.json").unlink()
        project.write("handoffs/TRAIL.yaml", "\n".join([*header, *(f"- {json.dumps(r)}" for r in records), ""]))
        for words in (("open", "--full"), ("inbox", "--mermaid"), ("show", name), ("cancel", name)):
            project.ok(*words)


def test_a_refusal_is_worded_in_chinese_throughout(project):
    name = offer(project)
    said = refused(project, "complete", name, "--artifact", "app.py", agent="codex", env={"SHIFTKIT_LANG": "zh"})
    assert f"无法对 {name} 执行 `complete`：它的状态是待接手，不是已接手" in said
