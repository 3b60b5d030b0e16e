# shiftkit log
# prettier-ignore
- {"v": 1, "id": "c-11mlzf7wwp", "at": "2026-03-02T09:00:00Z", "by": "claude", "kind": "capture", "shift": "s-u89y938p4e", "tree": "27f4bbba", "edits": [{"op": "add", "in": "next", "text": "Draw the map"}, {"op": "add", "in": "facts", "key": "f-hjpgo419al"}], "notes": "f6b12bb4"}
- {"v": 1, "id": "u-hamnn8gclm", "at": "2026-03-02T09:00:00Z", "by": "claude", "kind": "status", "changes": [{"in": "facts", "op": "add", "key": "7ad5e01d", "text": "No dogs (f-hjpgo419al)"}, {"in": "next", "op": "add", "key": "89b86e6c", "text": "Draw the map"}], "tree": "27f4bbba"}
