"""A branch's relays refer to each other, and do not each list all of its files."""

import json

import pytest


def work(repo, shift):
    for number in range(8):
        repo.write(f"part{shift}/file{number}.py", f"SHIFT = {shift}\n")
    repo.commit()


def relays(repo):
    records = (json.loads(line[2:]) for line in repo.read("handoffs/TRAIL.yaml").splitlines() if line[0] == "-")
    return [record for record in records if record["kind"] == "relay"]


def drift(repo):
    found = repo.json("open")["drift"]
    return found["state"], found["files"]


@pytest.fixture
def branch(project):
    project.git("switch", "-qc", "feature")
    for shift in range(4):
        work(project, shift)
        if shift == 2:
            project.git("rm", "-q", "part0/file0.py", "app.py")
            project.write("part1/file1.py", "not committed at the relay\n")
        project.ok("relay", "--summary", f"Part {shift}")
        project.commit()
    return project


def test_a_relay_does_not_repeat_the_files_of_those_before_it(branch):
    last = json.dumps(relays(branch)[-1])
    assert ("part3/file0.py" in last, "part2/" in last, "part0/" in last) == (True, False, False)
    assert drift(branch) == ("none", [])
    branch.write("part0/file3.py", "changed later\n")
    assert drift(branch) == ("changed", ["part0/file3.py"])
    assert [event["summary"] for event in branch.json("log", "--path", "part3/file0.py")["events"]] == ["Part 3"]


def test_the_list_outlives_a_squash_in_a_clone_that_never_had_the_branch(branch):
    branch.git("switch", "-q", "main")
    branch.write("other.py", "meanwhile\n")
    branch.commit()
    branch.git("merge", "-q", "--squash", "feature")
    branch.commit()
    branch.git("branch", "-qD", "feature")
    elsewhere = branch.clone("elsewhere")
    assert drift(elsewhere) == ("changed", ["other.py"])
    assert elsewhere.json("log", "--since", relays(branch)[-1]["id"])["changed"] == ["other.py"]


@pytest.mark.parametrize("like", ["r-0000000000", "itself"])
def test_a_relay_whose_forerunner_is_missing_stands_by_itself(branch, like):
    last = relays(branch)[-1]
    named = last["id"] if like == "itself" else like
    branch.edit("handoffs/TRAIL.yaml", f'"like": "{last["fork"]["like"]}"', f'"like": "{named}"')
    branch.write("part0/file3.py", "changed later\n")
    assert drift(branch) == ("changed", ["part0/file3.py"])
