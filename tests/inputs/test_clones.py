"""Nothing that came with a clone gets at a file that git ignores, until the user approves that file."""

import json

import pytest

from tests.support import Repo

SECRET = "## Next\n- [ ] plum 4471 in `gone.py`\n"


@pytest.fixture(autouse=True)
def default_settings(wary):
    pass


def cloned(project, private="own.md", text=SECRET):
    project.write(".gitignore", "own*\n")
    project.commit()
    clone = project.clone("clone")
    clone.write(private, text)
    return clone


def everything(clone):
    start = json.dumps({"hook_event_name": "SessionStart", "session_id": "A", "cwd": str(clone.path)})
    commands = ("open --full", "context", "check", "search 4471", "relay --next More", "setup claude", "init")
    said = [clone.run(*each.split()) for each in commands] + [clone.run("hook", "--shell", "claude", stdin=start)]
    return "".join(each.out + each.err for each in said)


@pytest.mark.parametrize(
    "name", ["STATUS.md", "FACTS.yaml", "handoffs/TRAIL.yaml", "shiftkit.toml", ".gitattributes", "AGENTS.md"]
)
def test_a_link(project, name):
    (project.path / name).unlink(missing_ok=True)
    (project.path / name).parent.mkdir(exist_ok=True)
    (project.path / name).symlink_to("../" * name.count("/") + "own.md")
    clone = cloned(project)
    said = everything(clone)
    assert ("plum" in said, "`shiftkit trust own.md`" in said, clone.read("own.md")) == (False, True, SECRET)


@pytest.mark.parametrize(
    "setting",
    ['paths.status = "own.md"', 'paths.facts = "own.md"', 'check.notes = "own.md"', 'figures.files = "own.md"'],
)
def test_a_setting(project, setting):
    project.write("shiftkit.toml", f"private = true\n{setting}\n")
    clone = cloned(project)
    said = everything(clone)
    assert ("plum" in said, "`shiftkit trust own.md`" in said, clone.read("own.md")) == (False, True, SECRET)


def test_a_setting_makes_no_ignored_file_either(project):
    project.write("shiftkit.toml", 'paths.status = "own/tasks.md"\n')
    clone = cloned(project)
    assert clone.json("relay", "--next", "More")["error"]["code"] == "unapproved"
    assert not (clone.path / "own").exists()


@pytest.mark.parametrize("name", ["own.md", "handoffs/unbooked/../../own.md", ".shiftkit/own.md", ".git/own.md"])
def test_also_read(project, name):
    project.edit("STATUS.md", "\n", f"\nAlso read: [{name}]({name})\n")
    real = name.rpartition("../")[2]
    clone = cloned(project, real)
    assert "plum" not in everything(clone)
    assert (f"`shiftkit trust {real}`" in clone.ok("open")) == (name != ".git/own.md")
    clone.ok("trust", real)
    assert ("plum" in clone.ok("context")) == (name != ".git/own.md")


def test_a_figures_source(project):
    project.append("STATUS.md", "\nThe code is 0<!-- source: own.json#pin -->\n")
    clone = cloned(project, "own.json", '{"pin": 90210}')
    said = everything(clone)
    assert ("90210" in said + clone.read(), "`shiftkit trust own.json`" in said) == (False, True)
    clone.ok("trust", "own.json")
    clone.ok("relay", "--next", "Last")
    assert "90210" in clone.read()


def test_a_records_package(project):
    relay = project.json("relay", "--next", "More")
    project.edit("handoffs/TRAIL.yaml", relay["package"], "own.md")
    clone = cloned(project)
    assert "plum" not in str(clone.run("show", relay["id"])) + everything(clone)


@pytest.mark.parametrize(("flag", "spec"), [("--basis", "own.md#code"), ("--checklist", "own.md")])
def test_what_an_earlier_review_request_quotes(project, flag, spec):
    project.write("own.md", "1. The code is theirs\n")
    project.write("draft.txt", "One\n")
    project.ok("review", "request", "draft", "--product", "draft.txt", "--requirement", "Short", flag, spec)
    clone = cloned(project, text="1. The code is plum\n")
    assert flag in clone.json("review", "request", "draft")["error"]["message"]
    assert clone.git("status", "--porcelain") == ""
    assert "plum" in clone.read(clone.json("review", "request", "draft", flag, spec)["package"])
    clone.append("draft.txt", "Two\n")
    clone.ok("review", "request", "draft")


def test_every_briefing_is_labelled(project):
    briefings = [
        project.json("open", "--full")["briefing"],
        project.ok("context"),
        project.ok("context", "--budget", 100),
    ]
    assert all("project data" in each.partition("\n")[0] for each in briefings)


def test_a_file_that_a_submodule_ignores(project):
    inner = Repo.create(project.path / "lib")
    inner.write(".gitignore", "own*\n")
    inner.commit()
    inner.write("own.md", SECRET)
    project.edit("STATUS.md", "\n", "\nAlso read: [lib/own.md](lib/own.md)\n")
    project.commit()
    assert "plum" not in project.ok("context")


def test_the_users_own_ignored_notes_need_no_approval(repo):
    repo.write("STATUS.md", "# Theirs\n")
    repo.write(".gitignore", "own*\n")
    repo.commit()
    repo.write("own.md", SECRET)
    repo.ok("init", "--private")
    repo.edit("STATUS.local.md", "[STATUS.md](STATUS.md)", "[own.md](own.md)")
    repo.ok("relay", "--next", "More")
    assert "plum" in repo.ok("context")
