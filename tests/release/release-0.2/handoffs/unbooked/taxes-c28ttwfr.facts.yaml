# shiftkit log
# prettier-ignore
- {"v": 1, "id": "f-rkj8vjoju3", "at": "2026-03-04T15:00:00Z", "by": "codex", "kind": "fact", "text": "COLUMNS is 4", "baseline": {"at": "a282df138bc6", "ties": [["value", "COLUMNS", "export.py", "4"]]}, "tree": "6967de55", "session": "3cb2cccb"}
