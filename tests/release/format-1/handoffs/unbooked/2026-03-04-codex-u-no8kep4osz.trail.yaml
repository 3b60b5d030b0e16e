# shiftkit log
# prettier-ignore
- {"v": 1, "id": "c-uhgf0tmwwe", "at": "2026-03-04T09:00:00Z", "by": "codex", "kind": "capture", "shift": "s-3rkg80jtuq", "after": ["r-rtc744j4h1"], "tree": "a2ec1e13", "summary": "Guide is written", "edits": [{"op": "close", "in": "next", "text": "Write the guide"}, {"op": "add", "in": "facts", "key": "f-g49otqm4oz"}], "notes": "ad1916b3"}
- {"v": 1, "id": "u-no8kep4osz", "at": "2026-03-04T09:00:00Z", "by": "codex", "kind": "status", "changes": [{"in": "facts", "op": "add", "key": "35d65eed", "text": "The guide has one page (f-g49otqm4oz)"}, {"in": "next", "op": "close", "key": "068b59a8"}], "tree": "a2ec1e13"}
