import json
import random
import tracemalloc

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from shiftkit.base.records import in_order, to_line
from shiftkit.workspace.logs.log_reader import combine, parse_log, parse_sound_log
from shiftkit.workspace.logs.log_writer import HEADER, with_records


def record(name, text="A fact", **fields):
    return {"v": 1, "id": name, "at": "2026-03-02T10:00:00Z", "by": "claude", "kind": "fact", "text": text} | fields


def line(*args, **fields):
    return f"- {to_line(record(*args, **fields))}\n"


def read(content):
    parsed = combine([parse_log(content.encode() if isinstance(content, str) else content, "FACTS.yaml")])
    return [entry.record["text"] for entry in sorted(parsed.entries, key=lambda entry: entry.line)], parsed.damage


ONE = line("f-1", "One")
SHAPES = {
    "ours": HEADER + ONE,
    "no final newline": ONE.rstrip(),
    "crlf": (HEADER + ONE).replace("\n", "\r\n"),
    "cr": (HEADER + ONE).replace("\n", "\r"),
    "bom": "\ufeff" + HEADER + ONE,
    "strings": "- One\n",
    "block": "---\n- text: One\n  date: 2026/3/5\n  tags: [a, b]\n",
    "another key for the text": "- fact: One\n",
    "dash on its own line": "-\n  text: One\n",
    "under a key": "facts:\n  - text: One\n",
    "under a key, not indented": "facts:\n- One\n",
    "between other keys": "version: 1\nfacts:\n    - One\nowner: ana\n",
    "document end": "- One\n...\n",
    "formatted": '- {\n    "v": 1,\n    "id": "f-1",\n    "text": "One",\n  }\n',
    "json array": '[\n  {"text": "One"}\n]\n',
    "flow list with a trailing comma": "facts: [One,]  # all\n",
    "utf-16": (HEADER + ONE).encode("utf-16"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_any_list_reads_and_stays_valid_yaml_when_added_to(shape):
    before = SHAPES[shape] if isinstance(SHAPES[shape], bytes) else SHAPES[shape].encode()
    assert read(before) == (["One"], [])
    after = with_records(with_records(before, [record("f-2", "二")], "F"), [record("f-3", "Three")], "F")
    assert read(after) == (["One", "二", "Three"], [])
    loaded = yaml.safe_load(after)
    assert (loaded["facts"] if isinstance(loaded, dict) else loaded)[1:] == [
        record("f-2", "二"),
        record("f-3", "Three"),
    ]


@pytest.mark.parametrize("empty", ["", HEADER, "[]\n", "[]", "facts: []  # none yet\n", "facts:\n", "---\n"])
def test_an_empty_list_can_be_added_to(empty):
    after = with_records(empty.encode(), [record("f-1", "One")], "F")
    assert read(after) == (["One"], [])
    assert yaml.safe_load(after) in ([record("f-1", "One")], {"facts": [record("f-1", "One")]})


def test_a_record_inside_a_text_block_is_only_text():
    assert read(f"- text: |\n    {line('f-9', 'Forged')}") == ([line("f-9", "Forged")], [])


def test_typed_values_are_not_guessed():
    assert read("- no\n- 1.10\n- 12:30\n- text: 007\n- Gateway: caps pages\n")[0] == [
        "no",
        "1.10",
        "12:30",
        "007",
        "Gateway: caps pages",
    ]


@pytest.mark.parametrize(
    ("broken", "why"),
    [
        ('- {"v": 1, "id": "f-9", "text": "cut\n', "not valid YAML"),
        ('- {"id": "f-9", "text": "a", "text": "b"}\n', "given twice"),
        ("- text: a\n  text: b\n", "given twice"),
        ("- [a, b]\n", "neither a record"),
        ("- {id: [1], text: a}\n", "`id` must be"),
        ("<<<<<<< HEAD\n", "conflict marker"),
        ("stray words\n", "must start with"),
        ("- " + "[" * 5000 + "\n", "nested deeper"),
        ('- {"text": "' + "x" * (1 << 20) + '"}\n', "limit of 1 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_damage_is_placed_and_spares_its_neighbours(broken, why):
    texts, [damage] = read(ONE + broken + "- Two\n")
    assert texts == ["One", "Two"]
    assert (damage.line, damage.torn) == (2, False)
    assert why in damage.message


def test_a_line_torn_at_any_byte_is_commented_out():
    whole = line("f-2", "网关 caps").encode()
    for cut in range(1, len(whole) - 1):
        after = with_records(ONE.encode() + whole[:cut], [record("f-3", "Three")], "F")
        assert read(after) == (["One", "Three"], []), cut
        assert len(yaml.safe_load(after)) == 2


def test_gbk_is_named_and_never_damaged():
    before = "- 网关每页五百行\n".encode("gbk")
    assert "not UTF-8" in read(before)[1][0].message
    after = with_records(before, [record("f-2", "二 🙂")], "F")
    assert read(after.decode("gbk")) == (["网关每页五百行", "二 🙂"], [])


def test_twice_counts_once_and_a_disputed_id_is_damage():
    assert read(ONE + ONE) == (["One"], [])
    texts, damage = read(ONE + line("f-1", "Other") + line("f-2", "Two"))
    assert (texts, [each.line for each in damage]) == (["Two"], [1, 2])


def test_an_alias_bomb_is_refused_in_little_memory():
    levels = "".join(f"  l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 25))
    read("- warm up\n")
    tracemalloc.start()
    texts, [damage] = read(f"- l0: &l0 x\n{levels}- Two\n")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (texts, "aliases" in damage.message, peak < 5 << 20) == (["Two"], True, True)


@given(st.text(min_size=1))
def test_any_text_comes_back_from_every_parser(text):
    data = with_records(b"", [record("f-1", text)], "F")
    assert data.count(b"\n") == 3
    assert read(data) == ([text], [])
    assert yaml.safe_load(data)[0]["text"] == YAML(typ="safe", pure=True).load(data)[0]["text"] == text


@given(st.integers())
def test_order_follows_after_whatever_the_lines_and_clocks_say(seed):
    rng = random.Random(seed)
    records = []
    for number in range(20):
        earlier = [each["id"] for each in rng.sample(records, min(len(records), 2))]
        records.append(record(f"f-{rng.random()}", after=earlier, at=f"2026-03-0{rng.randint(1, 9)}", n=number))
    ordered = in_order(records)
    assert ordered == in_order(rng.sample(records, len(records)))
    places = {each["id"]: place for place, each in enumerate(ordered)}
    assert all(places[earlier] < places[each["id"]] for each in records for earlier in each["after"])


def test_unknown_keys_and_kinds_are_kept():
    unknown = record("x-1", kind="weather", wind={"knots": 12})
    assert parse_log(f"- {json.dumps(unknown)}\n".encode(), "F").entries[0].record == unknown


@pytest.mark.parametrize(
    "shape", [*SHAPES.values(), HEADER + ONE + line("f-2", "二\u2028"), HEADER + ONE + "# x\n" + ONE]
)
def test_the_quick_reading_of_a_sound_log_agrees_or_declines(shape):
    data = shape.encode() if isinstance(shape, str) else shape
    assert parse_sound_log(data, "FACTS.yaml") in (None, parse_log(data, "FACTS.yaml"))


def test_our_own_lines_are_read_quickly():
    data = (HEADER + ONE + line("f-2", "二")).encode()
    assert parse_sound_log(data, "FACTS.yaml") == parse_log(data, "FACTS.yaml")
