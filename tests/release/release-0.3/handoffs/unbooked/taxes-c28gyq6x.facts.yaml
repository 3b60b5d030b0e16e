# shiftkit log
# prettier-ignore
- {"v": 1, "id": "f-2xem58i7hg", "at": "2026-03-04T10:00:00Z", "by": "codex", "kind": "fact", "text": "COLUMNS is 4", "baseline": {"at": "0d0087d1e040", "ties": [["value", "COLUMNS", "export.py", "4"]]}, "tree": "814ac240"}
