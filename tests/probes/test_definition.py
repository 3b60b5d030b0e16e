import sys

import pytest

from shiftkit.base.errors import BadInput
from shiftkit.evidence.probes.definition import Probe, load_probes, select
from shiftkit.evidence.probes.editing import with_probe
from shiftkit.workspace.settings import parse_settings


def load(text):
    return load_probes(parse_settings(text))


def test_defaults_and_settings():
    text = '[probes.b]\nrun = "x"\n[probes.a]\nrun = "y"\ntimeout = 5\nwhen = []\ninputs = "src"\nparallel = true'
    assert load(text) == (Probe("b", "x", 120, ("open", "relay", "night")), Probe("a", "y", 5, (), ("src",), True))


@pytest.mark.parametrize(("platform", "command"), [("win32", "dir"), ("darwin", "ls")])
def test_each_platform_has_its_command(monkeypatch, platform, command):
    settings = parse_settings('[probes.a]\nrun = "ls"\nrun_windows = "dir"')
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        (probe,) = load_probes(settings)
    assert probe.command == command


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('command = "x"', "has no command"),
        ('run = ["x"]', "probes.a.run"),
        ('run = "x"\ntimeout = 0', "probes.a.timeout"),
        ('run = "x"\ntimeout = inf', "probes.a.timeout"),
        ('run = "x"\nwhen = ["rely"]', "did you mean `relay`"),
    ],
)
def test_a_bad_setting_is_refused_by_name(body, message):
    with pytest.raises(BadInput, match=message):
        load(f"[probes.a]\n{body}")


def test_selecting():
    lint, tests = probes = Probe("lint", "x"), Probe("tests", "y")
    assert select(probes, ["tests", "lint", "tests"]) == (tests, lint)
    with pytest.raises(BadInput, match="did you mean `tests`"):
        select(probes, ["test"])


@pytest.mark.parametrize("before", ["", "# ours", '# 注释\r\n[probes.a]\r\nrun  = "x" # why\r\n\r\n# [night]\r\n'])
@pytest.mark.parametrize("name", ["lint", "单元 测试", "py3.11"])
def test_adding_keeps_what_was_there(before, name):
    command = "echo \"a\\b\" 'c'\n[night]"
    after = with_probe(before, name, command, when=[], timeout=30.0, inputs=["src/**"])
    assert after.startswith(before)
    assert load(after) == (*load(before), Probe(name, command, 30, (), ("src/**",)))
    assert after.count("\r\n") == (after.count("\n") if "\r" in before else 0)


@pytest.mark.parametrize("before", ['probes = {a = {run = "x"}} # ours\n', 'probes.a.run = "x" # ours\n'])
def test_adding_to_other_spellings_of_the_table(before):
    after = with_probe(before, "b", "y")
    assert load(after) == (Probe("a", "x"), Probe("b", "y")) and "# ours" in after


@pytest.mark.parametrize(
    ("name", "command"), [("a", "y"), ("", "y"), ("b\nc", "y"), ("b", " "), ("b", "\udcff"), ("b", "ghp_" + "aB3" * 12)]
)
def test_what_cannot_be_added_is_refused(name, command):
    with pytest.raises(BadInput):
        with_probe('[probes.a]\nrun = "x"\n', name, command)


def test_occasions_may_be_listed_as_people_type_them(project):
    for name, typed in (("a", "open, never"), ("b", " never"), ("c", "open，relay")):
        project.ok("probe", "add", name, "true", "--when", typed)
    probes = load_probes(parse_settings(project.read("shiftkit.toml")))
    assert [probe.when for probe in probes] == [("open",), (), ("open", "relay")]
    assert project.run("probe", "add", "d", "true", "--when", "").code == 2
