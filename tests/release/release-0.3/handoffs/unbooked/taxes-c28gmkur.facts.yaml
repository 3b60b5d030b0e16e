# shiftkit log
# prettier-ignore
- {"v": 1, "id": "f-mtgghomzjt", "at": "2026-03-04T10:00:00Z", "by": "codex", "kind": "fact", "text": "COLUMNS is 4", "baseline": {"at": "6869aaa3659c", "ties": [["value", "COLUMNS", "export.py", "4"]]}, "tree": "814ac240"}
