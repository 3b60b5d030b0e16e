import json
import os
import subprocess
import sys

import pytest

from tests.hook.chat import Chat
from tests.support import Repo

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def states(repo, *flags, **options):
    return {fact["text"]: fact["state"] for fact in repo.json("fact", "list", *flags, **options)["facts"]}


def add(repo, *args, **options):
    return repo.json("fact", "add", *args, **options)["id"]


def test_corrections_and_retractions_only_append(project):
    first = add(project, "Cap is 500", "--tag", "api", "--evidence", "app.py:1")
    before = project.read("FACTS.yaml")
    second = project.json("fact", "correct", first, "Cap is 200")["id"]
    assert project.json("fact", "list", "--tag", "api")["facts"][0]["id"] == second
    assert (f"Cap is 200 ({second})" in project.read(), "500" in project.read()) == (True, False)
    refused = project.run("fact", "correct", first, "Cap is 100")
    assert (refused.code, second in refused.err) == (1, True)
    project.ok("fact", "retract", second, "--why", "No cap now")
    assert (states(project), states(project, "--all")) == ({}, {"Cap is 500": "corrected", "Cap is 200": "retracted"})
    assert project.read("FACTS.yaml").startswith(before)
    assert all(text in project.ok("show", first) for text in ("Cap is 200", "No cap now", "app.py:1"))


def test_unknown_and_ambiguous_ids_are_bad_input(project):
    add(project, "One"), add(project, "Two")
    assert project.json("show", "f-")["error"]["code"] == "ambiguous"
    assert (project.run("show", "../../x").code, project.run("fact", "add", " ").code) == (2, 2)


def test_a_repeat_is_not_booked_and_a_near_repeat_points_to_correct(project):
    first = add(project, "The gateway caps a page at 500 rows")
    assert add(project, "The gateway caps a page at 500 rows") == first
    assert project.json("fact", "add", "The exporter writes CSV")["similar"] is None
    near = project.json("fact", "add", "The gateway caps a page at 200 rows")
    assert f"fact correct {first}" in near["remarks"][0]
    project.ok("fact", "correct", first, near["id"])
    assert list(states(project)) == ["The exporter writes CSV", "The gateway caps a page at 200 rows"]
    chinese = add(project, "网关每页最多返回五百行数据")
    assert project.json("fact", "add", "网关每页最多返回两百行数据")["similar"] == chinese


def test_doubt_shows_everywhere_until_confirmed(project):
    name = add(project, "Cap is 500", "--watch", "app.py#LIMIT")
    project.write("app.py", "LIMIT = 200\n")
    for command in (("fact", "list"), ("context",), ("show", name), ("search", "cap"), ("open",)):
        assert "doubtful" in project.ok(*command), command
    project.ok("fact", "confirm", name)
    assert states(project) == {"Cap is 500": "current"}
    project.write("app.py", "LIMIT = 100\n")
    project.ok("fact", "correct", name, "Cap is 100")
    assert states(project) == {"Cap is 100": "current"}
    project.write("app.py", "LIMIT = 1\n")
    assert states(project) == {"Cap is 100": "doubtful"}


def test_a_path_is_taken_from_the_callers_folder(project):
    project.write("src/a.py", "1")
    add(Repo(project.path / "src"), "Of a", "--watch", "a.py")
    assert project.json("fact", "list")["facts"][0]["watch"] == ["src/a.py"]
    for flags in (("--watch", "nowhere.py"), ("--watch", ".."), ("--watch", "STATUS.md"), ("--probe", "unknown")):
        assert project.run("fact", "add", "Refused", *flags).code == 2


def test_a_fact_holds_through_its_last_day(project):
    add(project, "Freeze", "--until", "2026年3月5日", now="2026-03-01T00:00:00Z")
    assert states(project, now="2026-03-05T23:00:00Z") == {"Freeze": "current"}
    assert states(project, "--all", now="2026-03-06T01:00:00Z") == {"Freeze": "lapsed"}
    assert "ambiguous" in project.run("fact", "add", "When?", "--until", "03/05/2026").err


@pytest.mark.parametrize(("theirs", "expected"), [("Cap is 300", ["doubtful"] * 2), ("Cap is 200", ["current"])])
def test_two_branches_that_corrected_one_fact(project, theirs, expected):
    name = add(project, "Cap is 500")
    project.commit()
    other = project.clone("other")
    ours = project.json("fact", "correct", name, "Cap is 200")["id"]
    other.ok("fact", "correct", name, theirs)
    project.append("FACTS.yaml", other.read("FACTS.yaml").splitlines(keepends=True)[-1])
    assert [fact["state"] for fact in project.json("fact", "list")["facts"]] == expected
    assert ("Contradiction" in project.ok("open")) == (len(expected) == 2)
    project.ok("fact", "correct", ours, "Cap is 250")
    assert states(project) == {"Cap is 250": "current"}


def test_redact_blanks_every_copy_and_one_that_comes_back(project):
    secret = "The door code is plum-walrus-nine"
    project.ok("relay", "--fact", secret, "--fact", "Harmless", "--done", f"Noted: {secret}", "--commit")
    name = project.json("fact", "list")["facts"][0]["id"]
    old_line = next(line for line in project.read("FACTS.yaml").splitlines(keepends=True) if secret in line)
    project.ok("context")
    assert "git history" in project.ok("fact", "redact", name)
    stored = (path for path in project.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    assert not [path for path in stored if b"plum" in path.read_bytes()]
    assert (project.run("check").code, list(states(project))) == (0, ["Harmless"])
    project.append("FACTS.yaml", old_line)
    commands = (("fact", "list", "--all"), ("show", name), ("search", "door"), ("context",))
    assert "plum" not in "".join(project.ok(*command, "--json") for command in commands)
    assert "came back" in project.run("check").out
    project.ok("fact", "redact", name)
    assert ("plum" in project.read("FACTS.yaml"), project.run("check").code) == (False, 0)


def test_redact_takes_a_hand_typed_credential(project):
    project.append("FACTS.yaml", f"- text: |\n    Deploy with\n    {SECRET}\n# my comment\n- Other\n")
    project.commit()
    assert SECRET not in project.ok("fact", "list") + project.ok("context") + project.ok("search", "deploy")
    name = next(fact["id"] for fact in project.json("fact", "list")["facts"] if "Deploy" in fact["text"])
    project.ok("fact", "redact", name)
    assert (SECRET in project.read("FACTS.yaml"), "# my comment\n- Other\n" in project.read("FACTS.yaml")) == (
        False,
        True,
    )
    assert project.run("check").code == 0


def test_a_fact_that_cites_another_leaves_it_alone(project):
    cited = add(project, "Cap is 500")
    add(project, f"Because of the cap ({cited}) exports are paged")
    project.edit("STATUS.md", "## New facts\n", f"## New facts\n- Imports are paged too ({cited})\n")
    for day in (1, 2):
        assert "deleted" not in project.ok("relay", "--done", f"Day {day}")
    assert list(states(project, "--all").values()) == ["current"] * 3


def test_a_correction_keeps_the_ties_also_when_typed(project):
    add(project, "Cap is 500", "--watch", "app.py", "--until", "2099-01-01")
    project.edit("STATUS.md", "Cap is 500", "Cap is 600")
    project.ok("capture")
    [fact] = project.json("fact", "list")["facts"]
    assert (fact["text"], fact["watch"], fact["until"]) == ("Cap is 600", ["app.py"], "2099-01-01")


def test_stating_an_assumption_or_a_lapsed_fact_again_makes_it_current(project):
    lapsed = add(project, "Freeze is on", "--until", "2026-03-02", now="2026-03-01T00:00:00Z")
    add(project, "Files are UTF-8", "--assumption")
    assert project.run("fact", "confirm", lapsed).code == 1
    project.ok("relay", "--fact", "Freeze is on", "--fact", "Files are UTF-8")
    assert [(f["state"], f["assumption"]) for f in project.json("fact", "list")["facts"]] == [("current", False)] * 2


def test_striking_a_fact_through_retracts_it(project):
    name = add(project, "Cap is 500")
    project.edit("STATUS.md", "Cap is 500", "~~Cap is 500~~ wrong!")
    assert f"Retracted {name}" in project.ok("relay")
    assert project.json("fact", "list")["facts"] == []
    assert ("Retracted" in project.ok("relay", "--done", "More"), "wrong!" in project.read()) == (False, True)


def test_a_fact_that_only_quotes_a_redacted_one_stays_current(project):
    name = add(project, "plum-walrus-nine")
    add(project, "The code plum-walrus-nine opens the shed")
    assert "Blanked in STATUS.md, FACTS.yaml" in project.ok("fact", "redact", name)
    assert states(project) == {"The code [redacted] opens the shed": "current"}


@pytest.mark.parametrize("field", ["at", "package", "in"])
def test_redact_leaves_the_structure_that_has_the_same_words(project, field):
    project.ok("relay", "--pitfall", "Watch out")
    day = project.json("log")["events"][0]["at"][:10]
    name = add(project, {"at": day, "package": "handoffs", "in": "pitfalls"}[field])
    trail = project.read("handoffs/TRAIL.yaml")
    project.ok("fact", "redact", name)
    assert (project.read("handoffs/TRAIL.yaml"), states(project), project.run("check").code) == (trail, {}, 0)


def test_a_short_fact_with_another_figure_is_a_near_repeat(project):
    first = add(project, "cap is 500")
    assert project.json("fact", "add", "cap is 600")["similar"] == first


def stored(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts}


def test_a_refused_redaction_writes_nothing(project):
    project.ok("relay", "--fact", "plum-walrus-nine", "--done", "Used plum-walrus-nine")
    name = project.json("fact", "list")["facts"][0]["id"]
    records = [line[2:] for line in project.read("handoffs/TRAIL.yaml").splitlines() if line.startswith("- ")]
    project.write("handoffs/TRAIL.yaml", f"[{', '.join(records)}]\n")
    project.commit()
    assert "brackets" in project.run("fact", "redact", name).err
    assert not project.git("status", "--porcelain")


@pytest.mark.parametrize("merged", [False, True])
def test_redact_reaches_the_files_of_a_branch(project, merged):
    project.write("shiftkit.toml", '[relay]\non_branch = "package"\n')
    project.ok("relay", "--done", "Tried plum-walrus-nine")
    project.commit()
    project.git("checkout", "-qb", "side")
    project.ok("relay", "--fact", "plum-walrus-nine", "--commit")
    if merged:
        project.git("checkout", "-q", "main")
        project.git("merge", "-q", "side")
    project.ok("fact", "redact", project.json("fact", "list")["facts"][0]["id"])
    assert [path for path, data in stored(project).items() if b"plum" in data] == []
    assert project.run("check").code == 0


@pytest.mark.parametrize("pin", ["plumtiger4471", "90817"])
def test_redact_clears_later_records_checkpoints_and_logs(project, pin):
    project.write("conf.py", f'DOOR_PIN = "{pin}"\n')
    name = add(project, f"DOOR_PIN in conf.py is {pin}")
    project.ok("fact", "confirm", name)
    project.ok("fact", "retract", name, "--why", f"{pin} should not be here")
    project.commit()
    chat = Chat(project, "one")
    chat.start()
    chat.ask(f"Open the door with {pin}, please")
    project.write(".shiftkit/night/n-0123456789/round-1.log", json.dumps({"said": f"Tried\n{pin} twice"}))
    assert len([path for path, data in stored(project).items() if pin.encode() in data]) >= 4
    project.ok("fact", "redact", name)
    assert [path.name for path, data in stored(project).items() if pin.encode() in data] == ["conf.py"]
    assert b"Open the door with [redacted], please" in b"".join(stored(project).values())
    assert project.run("check").code == 0


def test_a_note_that_shares_a_redacted_value_does_not_bring_it_back(project):
    project.write("conf.py", 'DOOR_PIN = "plumtiger4471"\n')
    name = add(project, "DOOR_PIN in conf.py is plumtiger4471")
    project.ok("capture", "--pitfall", "DOOR_PIN is plumtiger4471, also for the shed")
    project.ok("fact", "redact", name)
    assert "DOOR_PIN is [redacted], also for the shed" in project.read()
    assert "plum" not in project.ok("check") + project.ok("context") + project.read("handoffs/TRAIL.yaml")


def test_many_watched_files_are_not_a_git_process_each(project, tmp_path):
    names = [f"src/module_{number}.py" for number in range(20)]
    for name in names:
        project.write(name, "LIMIT = 1\n")
    project.commit()
    add(project, "The limits agree", *(f"--watch={name}" for name in names))
    project.write(names[-1], "LIMIT = 2\n")
    trace = tmp_path / "git-trace"
    command = [sys.executable, "-m", "shiftkit", "open"]
    done = subprocess.run(command, cwd=project.path, env=os.environ | {"GIT_TRACE": str(trace)}, capture_output=True)
    assert b"src/module_19.py changed" in done.stdout
    assert 0 < trace.read_text().count("git ls-files") < 10
