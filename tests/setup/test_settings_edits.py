import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftkit.setup import jsonc
from shiftkit.setup.entries import JsonEntry, TomlTable

HOOK = {"command": "shiftkit hook"}
PARTS = [
    JsonEntry(("hooks", "Start"), HOOK, listed=True, grouped=True, header=("version", 1)),
    JsonEntry(("hooks", "Stop"), HOOK, listed=True),
    JsonEntry(("servers", "shiftkit"), {"command": "shiftkit"}),
]
TABLE = TomlTable("servers", "shiftkit", {"command": "shiftkit", "args": ["mcp"]})
GAPS = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", " // a, } \n", "/* ] // */", "\n/* a\nb */\n"])


@st.composite
def container(draw, brackets, entries):
    chosen = [draw(GAPS) + draw(entry) + draw(GAPS) for entry in entries if draw(st.booleans())]
    trailing = "," + draw(GAPS) if chosen and draw(st.booleans()) else ""
    return brackets[0] + (",".join(chosen) or draw(GAPS)) + trailing + brackets[1]


def member(key, values):
    return st.tuples(GAPS, values).map(lambda drawn: f'"{key}":{drawn[0]}{drawn[1]}')


SCALARS = st.sampled_from(["1.50", "null", '"http://a/*b*/"', '"引号\\"}"', '{"hooks": []}'])
LISTS = container("[]", [SCALARS, SCALARS])
ROOTS = container(
    "{}",
    [
        member("version", st.just("1")),
        member("hooks", container("{}", [member("Stop", LISTS), member("Start", LISTS)])),
        member("servers", container("{}", [member("other", SCALARS)])),
        member("theme", SCALARS),
    ],
)
DOCUMENTS = st.one_of(st.sampled_from([None, "", "\n"]), *[st.tuples(GAPS, ROOTS, GAPS).map("".join)] * 3)


@settings(max_examples=200)
@given(DOCUMENTS)
def test_json_entries_only_add_and_come_out_without_a_trace(original):
    text = original
    for part in PARTS:
        text = part.put(text)
    assert [part.state(text) for part in PARTS] == ["current"] * 3
    remaining = iter(text)
    assert all(char in remaining for char in original or "")
    for part in reversed(PARTS):
        text = part.take(text)
    assert text == original


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_an_entry_is_written_in_the_files_own_style(indent):
    text = PARTS[2].put(json.dumps({"servers": {"a": 1}}, indent=indent))
    assert text == json.dumps({"servers": {"a": 1, "shiftkit": {"command": "shiftkit"}}}, indent=indent)


def test_what_the_user_added_since_stays():
    document = json.loads(PARTS[0].put("{}"))
    document["hooks"]["Start"][0]["hooks"].append({"command": "mine"})
    rest = PARTS[0].take(json.dumps(document, indent=2))
    assert rest == json.dumps({"hooks": {"Start": [{"hooks": [{"command": "mine"}]}]}}, indent=2)


def test_a_closing_bracket_never_ends_up_in_a_comment():
    assert jsonc.parse(jsonc.remove('{"a": 1, // why\n"b": 2}', ["b"])).value == {"a": 1}


@pytest.mark.parametrize(
    "text",
    ["{", "[]", '{"a" 1}', '{"a": 1 "b": 2}', "{a: 1}", "{} {}", "{,}", '{"hooks": []}', '{"hooks": {"Stop": 1}}'],
)
def test_json_that_cannot_take_a_hook_is_refused_with_its_line(text):
    with pytest.raises(ValueError, match="line 1"):
        PARTS[1].put(text)


@pytest.mark.parametrize(
    "original",
    [None, "", "\n", "a = 1", "a = 1 # why\n\n", "[servers.other]\r\nurl = 'x'\r\n# the end\r\n", "[servers]\n"],
)
def test_a_toml_table_comes_out_without_a_trace(original):
    text = TABLE.put(original)
    assert tomllib.loads(text)["servers"]["shiftkit"] == TABLE.value
    assert TABLE.take(text) == original


def test_toml_tables_added_since_stay_with_their_comments():
    later = "\n# mine\n[projects.shop]\ntrusted = true\n"
    assert TABLE.take(TABLE.put("a = 1\n") + "[servers.shiftkit.env]\nA = 'b'\n" + later) == "a = 1\n" + later


def test_inline_toml_servers_are_refused():
    with pytest.raises(ValueError, match="tables"):
        TABLE.put("servers = { other = { url = 'x' } }\n")
