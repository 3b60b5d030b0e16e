"""Forms that people type, and inputs that fuzzing found."""

import importlib
import random
import string

import pytest
import yaml

from fuzz.run import TARGETS
from shiftkit.base.errors import BadInput
from shiftkit.base.secrets import find_credential, mask
from shiftkit.workspace.logs.log_reader import parse_log
from shiftkit.workspace.logs.log_writer import with_records

NEW = {"v": 1, "id": "f-2", "at": "2026-03-02T10:00:00Z", "by": "claude", "kind": "fact", "text": "Two"}
FOUND = [
    ("log", b"\x01\x00\n\x01\x00"),
    ("log", b'\n  da"facts: []  # no"On..\n'),
    ("log", b"- ' te\na: #!Two!s'"),
    ("log", b"- |+\n  kept\n"),
    ("log", b'- {"text": "One"}\n...\n# the end\n'),
    ("document", b"%YAML 1.3\n---\nr"),
    ("jsonc", b"\x1d"),
    ("jsonc", b"[" * 2000),
    ("answers", b"1. Drop it,\n   or not? Answer: no"),
    ("answers", "1. Drop it\n\n  → no\n→ no".encode()),
    ("figures", b"3-4<!-- source: a.json#0 -->\0[-1e+30]"),
    ("figures", b"4<!-- source: a.json#0 -->\0[123456789012345678901]"),
]


def target(name):
    return importlib.import_module(f"fuzz.targets.{name}")


@pytest.mark.parametrize("name", TARGETS)
def test_a_fuzz_target_holds_for_its_seeds_and_for_what_it_found(name):
    inputs = [*(seed.encode() for seed in target(name).SEEDS), *(data for each, data in FOUND if each == name)]
    assert [target(name).check(data) for data in inputs] == [None] * len(inputs)


@pytest.mark.parametrize("empty", ["facts: []\nowner: ana\n", "version: 1\nfacts:\n# none yet\nowner: ana\n"])
def test_the_first_record_goes_under_its_key(empty):
    assert yaml.safe_load(with_records(empty.encode(), [NEW], "F"))["facts"] == [NEW]


def test_a_mapping_with_no_list_is_reported_and_left_alone():
    data = b"gateway: caps a page\n"
    assert [damage.line for damage in parse_log(data, "F").damage] == [1]
    with pytest.raises(BadInput, match="cannot add"):
        with_records(data, [NEW], "F")


def test_a_last_line_in_gbk_is_not_taken_for_a_torn_one():
    data = "- 网关每页五百行".encode("gbk")
    assert with_records(data, [NEW], "F").startswith(data + b"\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("facts:\n\t- One\n", "a tab"),
        ("```yaml\n- One\n```\n", "Markdown fence"),
        ("- text:\xa0One\n  by: ana\n", "no-break"),
        ('- {"text": "One", "x": ' + "[" * 100 + "]" * 100 + "}\n", "nested deeper"),
    ],
)
def test_damage_names_its_cause(text, cause):
    assert cause in parse_log(text.encode(), "F").damage[0].message


def test_what_json_could_not_write_again_is_read_as_text():
    entries = parse_log(b'- {"text": "a\\ud800"}\n- {"text": "b", "n": 1e999}\n', "F").entries
    assert {entry.record["text"]: entry.record.get("n") for entry in entries} == {"a\ufffd": None, "b": "1e999"}


@pytest.mark.parametrize("day", ["2026/2/28", "28 Feb 2026", "February 28, 2026", "28.02.2026", "02/28/2026"])
def test_a_typed_fact_lapses_however_its_date_is_spelt(project, day):
    project.write("FACTS.yaml", f"- text: Tea is free\n  date: {day}\n  until: {day}\n")
    [fact] = project.json("fact", "list", "--all", now="2026-03-02T10:00:00Z")["facts"]
    assert (fact["state"], fact["at"]) == ("lapsed", "2026-02-28T00:00:00Z")


def test_a_typed_fact_with_an_ambiguous_last_day_is_in_doubt(project):
    project.write("FACTS.yaml", "- text: Tea is free\n  until: 01/02/2026\n")
    [fact] = project.json("fact", "list")["facts"]
    assert (fact["state"], "01/02/2026" in fact["reason"]) == ("doubtful", True)


@pytest.mark.parametrize("text", ["```yaml\nnext: Retry\n```\n", '// for the night\n{"next": "Retry"}'])
def test_input_may_come_in_a_fence_or_under_a_comment(project, text):
    project.ok("capture", "--input", "-", stdin=text)
    assert "- [ ] Retry\n" in project.read()


@pytest.mark.parametrize(("before", "after"), [("温度-4", "温度-5"), ("87,4", "87,4"), ("3-4", "3-4")])
def test_a_figure_is_refreshed_whole_or_not_at_all(project, before, after):
    project.write("data.json", '{"n": -5}')
    project.append("STATUS.md", f"\n{before}<!-- source: data.json#n -->\n")
    project.ok("relay", "--done", "Measured")
    assert f"\n{after}<!--" in project.read()


@pytest.mark.parametrize("symbols", ["!@#$%^&*", string.punctuation])
def test_generated_passwords_are_masked_to_their_end(symbols):
    rng = random.Random(1)
    passwords = ["".join(rng.choices(string.ascii_letters + string.digits + symbols, k=16)) for _ in range(1000)]
    assert sum(password[-6:] in mask(f"password={password}") for password in passwords) < 30


def test_code_after_a_password_label_passes():
    values = [
        *("${DB_PW2:-x}", "$PW&sid=aB3dE5fG7hJ9", '"$PW","Id":"x9"}', "{0};Db={1}", "%s&Id=%d&Tz=%s", "args.pw2;"),
        *("Optional[str]=None", "kdf(PW,salt2,n)", "CFStringRef.in_dll(", "^(?=.*[A-Z])(?=.*\\d).{8,}$", "<PW-v2-Db>"),
    ]
    assert [value for value in values if find_credential(f"password={value}")] == []
