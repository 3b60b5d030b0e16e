"""An entry added to any JSON with comments is found there, and removing it gives the text back."""

import json

from shiftkit.setup import jsonc

_VALUE = {"command": "shiftkit"}
SEEDS = [
    '{\n  // servers\n  "a": {"x": [1, 2.5e3, null],},\n  /* end */\n}\n',
    '{"a": {"b": []}, "c": "\\u00e9//"}',
    '{\r\n\t"a": {\r\n\t\t"b": [true // last\r\n\t\t]\r\n\t}\r\n}',
    "{ }",
]


def check(data: bytes) -> None:
    text = data.decode(errors="replace")
    for listed in (False, True):
        try:
            added = jsonc.add(text, ["a", "b"], _VALUE, listed=listed)
        except json.JSONDecodeError:
            continue
        node = jsonc.find(jsonc.parse(added), ["a", "b"])
        assert node is not None
        assert (node.value[-1] if listed else node.value) == _VALUE
        keys: jsonc.Keys = ["a", "b", len(node.value) - 1] if listed else ["a", "b"]
        assert jsonc.remove(added, keys) == text, "removing did not undo adding"
