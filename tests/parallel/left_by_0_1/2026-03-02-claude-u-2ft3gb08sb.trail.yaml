# shiftkit log
# prettier-ignore
- {"v": 1, "id": "c-yalntyligr", "at": "2026-03-02T09:00:00Z", "by": "claude", "kind": "capture", "shift": "s-u89y938p4e", "after": ["c-11mlzf7wwp"], "tree": "27f4bbba", "edits": [{"op": "add", "in": "next", "text": "Price the fares"}, {"op": "add", "in": "pitfalls", "text": "Tides vary"}], "notes": "ca919d41"}
- {"v": 1, "id": "u-2ft3gb08sb", "at": "2026-03-02T09:00:00Z", "by": "claude", "kind": "status", "changes": [{"in": "next", "op": "add", "key": "a12de498", "text": "Price the fares"}, {"in": "pitfalls", "op": "add", "key": "2ec1dd5c", "text": "Tides vary"}], "after": ["u-hamnn8gclm"], "tree": "27f4bbba"}
