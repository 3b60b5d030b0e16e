import re

import pytest
import yaml

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def relayed(project):
    project.ok("relay", "--fact", "First", "--fact", "Second", "--next", "Step", "--commit")
    assert project.ok("doctor").endswith("No problems found.\n")
    return project


def package(repo):
    return repo.json("log")["events"][0]["package"]


def without_last_line(repo, name):
    repo.write(name, "".join(repo.read(name).splitlines(keepends=True)[:-1]))


FAULTS = {
    "FACTS.yaml:5: damaged record": lambda r: r.append("FACTS.yaml", "- {oops\n"),
    "FACTS.yaml:5: f-9 refers to f-none": lambda r: r.append("FACTS.yaml", "- {id: f-9, text: a, after: [f-none]}\n"),
    "FACTS.yaml:3: f-.* was changed since HEAD": lambda r: r.edit("FACTS.yaml", "First", "Frist"),
    "FACTS.yaml:4: f-.* was removed": lambda r: without_last_line(r, "FACTS.yaml"),
    "handoffs/TRAIL.yaml:4: r-.* was removed": lambda r: without_last_line(r, "handoffs/TRAIL.yaml"),
    r"STATUS.md:\d+: Merge conflict": lambda r: r.append("STATUS.md", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"),
    r"STATUS.md:\d+: holds a credential": lambda r: r.append("STATUS.md", f"- {SECRET}\n"),
    "STATUS.md:1: not UTF-8": lambda r: r.write("STATUS.md", "下一步".encode("gbk")),
    r"handoffs/.*\.md:1: this package was changed": lambda r: r.append(package(r), "More\n"),
    "handoffs/TRAIL.yaml:4: the package .* is missing": lambda r: (r.path / package(r)).unlink(),
    "shiftkit.toml:3: unknown setting `probes.a.timout`; did you mean `timeout`": lambda r: r.write(
        "shiftkit.toml", '[probes.a]\nrun = "true"\ntimout = 5\n'
    ),
    "shiftkit.toml:1: unknown setting `commit`; it belongs under .relay.": lambda r: r.write(
        "shiftkit.toml", "commit = true"
    ),
    "shiftkit.toml:2: `open.probe_seconds` must be": lambda r: r.write("shiftkit.toml", "[open]\nprobe_seconds = 0\n"),
    "shiftkit.toml:2: not valid TOML": lambda r: r.write("shiftkit.toml", "\n[open\n"),
}


@pytest.mark.parametrize("expected", FAULTS)
def test_each_fault_is_placed(relayed, expected):
    FAULTS[expected](relayed)
    found = relayed.run("check")
    assert (found.code, SECRET in found.out) == (1, False)
    assert re.search(f"^{expected}", found.out, re.MULTILINE), found.out


def test_a_formatters_rewrite_and_an_overgrown_file_only_warn(relayed):
    relayed.write("FACTS.yaml", yaml.safe_dump(yaml.safe_load(relayed.read("FACTS.yaml"))))
    relayed.append("STATUS.md", "\n## Mine\n" + "line\n" * 300)
    out = relayed.ok("check")
    assert (out.count("warning"), "reformatted" in out, "tidy" in out) == (2, True, True)


def test_a_crlf_clone_is_clean(relayed):
    assert relayed.clone("windows", "-c", "core.autocrlf=true").ok("check").endswith("No problems found.\n")


@pytest.mark.parametrize("flags", [(), ("--base", "HEAD~1")])
def test_restore_brings_back_what_a_revert_removed(relayed, flags):
    relayed.ok("relay", "--fact", "Third", "--commit")
    relayed.git("revert", "--no-edit", "HEAD")
    assert (relayed.run("check").code, relayed.run("check", "--base", "HEAD~1").code) == (0, 1)
    assert len(relayed.json("check", "--restore", *flags)["restored"]) == 3
    assert ("Third" in relayed.ok("fact", "list"), relayed.run("check", "--base", "HEAD~1").code) == (True, 0)


def test_what_the_base_gained_later_was_not_removed(relayed):
    relayed.git("branch", "side")
    relayed.ok("relay", "--fact", "On main", "--commit")
    relayed.git("checkout", "-q", "side")
    assert (relayed.run("check", "--base", "main").code, relayed.run("check", "--base", "nope").code) == (0, 2)


def test_trail_damage_shuts_gates_until_the_owner_voids_it(relayed):
    relayed.append("handoffs/TRAIL.yaml", "- {oops\n")
    assert relayed.json("capture", "--take", "Step")["error"]["code"] == "damaged"
    assert relayed.json("check", "--void", 5)["error"]["code"] == "owner_only"
    relayed.ok("check", "--void", 5, "--quote", "That was my typo")
    relayed.ok("capture", "--take", "Step")


SHARED = {
    "conflict": lambda r: r.append("STATUS.md", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"),
    "missing": lambda r: (r.path / "STATUS.md").unlink(),
    "newer": lambda r: r.append("FACTS.yaml", '- {"v": 99, "id": "f-9", "kind": "fact", "text": "a"}\n'),
    "damage": lambda r: r.append("FACTS.yaml", "- {oops\n"),
    "index_gone": lambda r: (r.ok("capture", "--file", "app.py"), (r.path / "app.py").unlink()),
}


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("code", SHARED)
def test_open_and_check_word_a_problem_alike(relayed, code, language):
    SHARED[code](relayed)
    env = {"SHIFTKIT_LANG": language}
    [notice] = [each["text"] for each in relayed.json("open", env=env)["notices"] if each["code"] == code]
    checked = relayed.json("check", env=env)
    assert [each for each in checked["problems"] + checked["warnings"] if each["message"] in notice]
    assert notice.replace("→", "").isascii() == (language == "en")


def test_gone_files_share_a_notice_and_each_has_its_own_problem(project):
    project.write("b.py", "2")
    project.commit()
    project.ok("relay", "--file", "app.py", "--file", "b.py", "--commit")
    project.git("rm", "-q", "app.py", "b.py")
    assert "Indexed but gone: app.py, b.py" in project.ok("open")
    assert len({each["line"] for each in project.json("check")["warnings"]}) == 2


def test_an_unreadable_file_hides_no_other_problem(relayed):
    relayed.write("STATUS.md", "下一步".encode("gbk"))
    relayed.append("handoffs/TRAIL.yaml", "- {oops\n")
    assert [each["file"] for each in relayed.json("check")["problems"]] == ["STATUS.md", "handoffs/TRAIL.yaml"]


def test_a_bad_base_voids_nothing(relayed):
    relayed.append("handoffs/TRAIL.yaml", "- {oops\n")
    before = relayed.read("handoffs/TRAIL.yaml")
    assert relayed.run("check", "--void", 5, "--quote", "Mine", "--base", "nope").code == 2
    assert relayed.read("handoffs/TRAIL.yaml") == before


def test_a_cherry_picked_relay_only_warns(relayed):
    relayed.git("switch", "-qc", "side")
    for step in "XY":
        relayed.ok("relay", "--next", step, "--commit")
    relayed.git("switch", "-q", "main")
    relayed.git("cherry-pick", "side")
    assert "cherry-pick" in relayed.ok("check")


@pytest.mark.parametrize("undo", [("reset", "--hard"), ("stash",)])
def test_a_package_whose_records_were_reset_away_is_named(relayed, undo):
    name = relayed.json("relay", "--fact", "Precious")["package"]
    assert name not in relayed.ok("check")
    relayed.git(*undo)
    (relayed.path / ".shiftkit/side-log.json").unlink()
    assert (name in relayed.ok("open"), name in relayed.ok("check")) == (True, True)
