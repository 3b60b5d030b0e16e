"""Any bytes read as a log. An append keeps every record, adds exactly the new one, and keeps valid YAML valid."""

from collections import Counter

import yaml

from shiftkit.base.errors import BadInput
from shiftkit.base.records import Record, in_order
from shiftkit.workspace.logs.log_reader import combine, parse_log
from shiftkit.workspace.logs.log_writer import HEADER, with_records

NEW = {"v": 1, "id": "f-appended00", "at": "2026-03-02T10:00:00Z", "by": "claude", "kind": "fact", "text": "新 'a': #b"}
_LINE = '- {"v": 1, "id": "f-1", "at": "2026-03-01T10:00:00Z", "by": "ana", "kind": "fact", "text": "One"}\n'
SEEDS = [
    HEADER + _LINE + _LINE[:30],
    _LINE.replace("\n", "\r\n") + '- {"kind": "redact", "of": ["f-1"], "after": "f-1"}\r\n',
    "%YAML 1.1\n---\n- text: One\n  date: 2026/3/5\n  tags: [a, b]\n- 'Two'\n...\n",
    "version: 1\nfacts:\n  - &a {text: One}\n  - <<: *a\n    by: ana\nowner: ana\n",
    "- text: |+\n    kept\n\n- >-\n  folded\n- ? a\n  : !!str b\n",
    '[\n  {"text": "One"}, # why\n  二\n]\n',
    "facts: []  # none yet\n",
    "\ufeff- a\n<<<<<<< HEAD\n- b\n=======\n- c\n>>>>>>> other\n",
]


def _records(data: bytes) -> list[Record]:
    parsed = parse_log(data, "log")
    in_order(entry.record for entry in combine([parsed]).entries)
    return [entry.record for entry in parsed.entries]


def _is_yaml_list(data: bytes) -> bool:
    try:
        value = yaml.load(data, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return False
    lists = value.values() if isinstance(value, dict) else [value]
    return value is None or any(isinstance(entry, list) for entry in lists)


def check(data: bytes) -> None:
    before = _records(data)
    try:
        longer = with_records(data, [NEW], "log")
    except BadInput:
        return
    after = _records(longer)
    assert NEW in after, "the new record is not read"
    after.remove(NEW)
    lost, gained = Counter(map(repr, before)) - Counter(map(repr, after)), len(after) - len(before)
    # Beside a damaged entry an alias does not resolve, so commenting out a torn tail can bring a record back.
    mended = b"*" in data and any(damage.torn for damage in parse_log(data, "log").damage)
    assert not lost and (mended or not gained), "the earlier records changed"
    assert _is_yaml_list(longer) or not _is_yaml_list(data), "no longer valid YAML"
