# shiftkit log
# prettier-ignore
- {"v": 1, "id": "f-g49otqm4oz", "at": "2026-03-04T09:00:00Z", "by": "codex", "kind": "fact", "text": "The guide has one page", "tree": "a2ec1e13"}
