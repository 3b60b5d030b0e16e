"""The rules that hold for every command."""

import json
import os
import subprocess

import pytest

from tests.support import Repo

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
NOTE_FLAGS = ("summary", "goal", "done", "next", "next-first", "fact", "pitfall", "tried", "unverified", "file")


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["opne"], "did you mean `open`"),
        (["open", "--ful"], "--full"),
        (["fact", "retract", "f-1"], "--why"),
        (["context", "--budget", "many"], "--budget"),
        (["open", "--project", "nowhere"], "not a folder"),
        (["capture", "--done", "A", "--agent", "two\nlines"], "one line"),
        (["capture", "--input", "nowhere.yaml"], "does not exist"),
        (["--agent", "a", "open"], "goes after the command"),
        (["probe", "nothing"], "no probe"),
    ],
)
def test_bad_usage_is_one_line_and_one_object(project, words, told):
    result = project.run(*words, "--json")
    assert (result.code, len(result.err.splitlines()), told in result.err) == (2, 1, True)
    assert json.loads(result.out)["error"].keys() == {"code", "message"}


def test_who_is_calling(project):
    def author(*flags, **env):
        created = project.json("capture", "--done", repr((flags, env)), *flags, agent="", env=env)
        return project.json("show", created["id"])["record"]["by"]

    assert author() == "Tester"
    assert author(CLAUDECODE="1") == "claude"
    assert author(CLAUDECODE="1", SHIFTKIT_AGENT="checker") == "checker"
    assert author("--agent", "../小克", SHIFTKIT_AGENT="checker") == "../小克"
    assert project.json("relay", "--agent", "../小克")["package"].count("/") == 1


@pytest.mark.parametrize(
    "document",
    [
        b'{"summary": "It\'s \\"done\\"", "next": ["Fix: the bug #12", "no"], "fact": "1.10"}',
        b'summary: It\'s "done"\nNext:\n  - Fix: the bug #12\n  - no  # a comment\nfacts: [1.10]\ngoal:\n',
        "summary: It's \"done\"\r\nnext: ['Fix: the bug #12', no]\r\n--fact: 1.10\r\n".encode("utf-16"),
    ],
)
def test_input_documents(project, document):
    project.ok("relay", "--input", "-", "--next", "From a flag", stdin=document)
    report = project.json("open")
    assert [step["text"] for step in report["next"]] == ["Fix: the bug #12", "no", "From a flag"]
    assert (report["relays"][0]["summary"], project.json("fact", "list")["facts"][0]["text"]) == (
        'It\'s "done"',
        "1.10",
    )


def test_input_gives_arguments_too_and_refuses_what_it_cannot_use(project):
    project.ok("fact", "add", "--input", "-", stdin='{"text": "Two\\nlines", "assumption": true, "tags": ["a"]}')
    [fact] = project.json("fact", "list")["facts"]
    assert (fact["text"], fact["assumption"], fact["tags"]) == ("Two\nlines", True, ["a"])
    refusals = {"nxt: a": "did you mean `next`", "- a": "mapping", "next: [[a]]": "plain text", "a: b: c": "stdin:1"}
    for document, told in (refusals | {'{"next": "a", "next": "b"}': "twice", "": "mapping"}).items():
        result = project.run("capture", "--input", "-", stdin=document)
        assert (result.code, told in result.err) == (2, True), result


def test_a_credential_is_refused_on_every_route(project):
    before = project.files()
    routes = [("relay", f"--{flag}", f"Use {SECRET}") for flag in NOTE_FLAGS]
    routes += [
        ("fact", "add", SECRET),
        ("fact", "add", "A", "--evidence", SECRET),
        ("probe", "add", "a", f"x {SECRET}"),
    ]
    routes += [("capture", "--done", "A", flag, SECRET) for flag in ("--agent", "--idempotency-key")]
    for route in routes:
        result = project.run(*route)
        assert (result.code, SECRET in result.err, project.files()) == (2, False, before), route
    project.edit("STATUS.md", "## New facts\n", f"## New facts\n- Use {SECRET}\n")
    line = project.read("STATUS.md").splitlines().index(f"- Use {SECRET}") + 1
    assert f"STATUS.md:{line}:" in project.run("relay").err


def test_a_credential_typed_elsewhere_is_never_copied_or_shown(project):
    for heading in ("Progress", "Next", "Pitfalls", "File index"):
        project.edit("STATUS.md", f"## {heading}\n", f"## {heading}\n- Use {SECRET}\n")
    project.write("leak.txt", SECRET)
    project.ok("probe", "add", "leak", "cat leak.txt; exit 1")
    shown = [project.ok(*words) for words in (("open", "--full"), ("open", "--json"), ("relay", "--close", "Use"))]
    assert (SECRET not in "".join(shown), "holds a GitHub token" in shown[-1]) == (True, True)
    assert (project.run("relay", "--commit").code, project.git("rev-list", "--count", "HEAD")) == (1, "2")
    assert [name for name, data in project.files().items() if SECRET.encode() in data if name != "leak.txt"] == [
        "STATUS.md"
    ]


@pytest.mark.parametrize(
    "name", ["STATUS.md", "FACTS.yaml", "handoffs", ".shiftkit", "shiftkit.toml", ".gitattributes"]
)
def test_a_symlink_cannot_lead_reads_or_writes_outside(repo, tmp_path, name):
    outside = Repo(tmp_path / "outside")
    outside.write("file", "- Private words\n\n## Next\n- [ ] Private words\n")
    (repo.path / name).symlink_to(outside.path if "." not in name[1:] and name[1] != "g" else outside.path / "file")
    before = outside.files()
    results = [repo.run(*words) for words in (("open", "--full"), ("relay", "--fact", "A"), ("init",), ("check",))]
    assert ("Private words" in repr(results), outside.files(), results[1].code) == (False, before, 2)


@pytest.mark.parametrize("path", ["../outside.md", "/tmp/outside.md", ".git/hooks/post-commit", "a/../../b", "C:\\\\x"])
def test_a_path_setting_stays_inside(repo, path):
    repo.write("shiftkit.toml", f'[paths]\nstatus = "{path}"\n')
    assert repo.run("relay", "--done", "A").code == 2


def test_a_symlink_inside_the_project_is_kept(repo):
    repo.write("docs/state.md", "# State\n")
    (repo.path / "STATUS.md").symlink_to("docs/state.md")
    repo.ok("relay", "--next", "Step")
    assert ((repo.path / "STATUS.md").is_symlink(), "Step" in repo.read("docs/state.md")) == (True, True)


def test_chinese_survives_a_locale_that_is_not_utf8(project):
    env = {"LC_ALL": "POSIX", "LANG": "", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    out, err = project.spawn("relay", "--next", "重试", agent="小克", env=env).communicate()
    assert ("Next: 重试" in out, err, "小克" in project.read()) == (True, "", True)


def test_a_git_hooks_variables_do_not_redirect_git(project, tmp_path):
    other = Repo.create(tmp_path / "other")
    project.ok("relay", "--done", "A", "--commit", env={"GIT_DIR": str(other.path / ".git")})
    assert (project.git("status", "--porcelain"), other.git("rev-list", "--count", "HEAD")) == ("", "1")


def test_a_closed_pipe_is_no_traceback(project):
    reader, writer = os.pipe()
    os.close(reader)
    assert project.spawn("open", stdout=writer).communicate()[1] == ""


def test_the_daily_commands_load_no_slow_library(project):
    project.ok("relay", "--fact", "A", "--next", "B")
    for command in (["open"], ["context"], ["capture", "--fact", "C", "--next", "D"]):
        imports = project.spawn(
            *command, env={"PYTHONPROFILEIMPORTTIME": "1"}, stdout=subprocess.DEVNULL
        ).communicate()[1]
        loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
        assert "typer" in loaded
        assert not loaded & {"git", "markdown_it", "ruamel", "frontmatter", "tomlkit", "tomllib", "psutil", "rich"}
