# shiftkit log
# prettier-ignore
- {"v": 1, "id": "f-hjpgo419al", "at": "2026-03-02T09:00:00Z", "by": "claude", "kind": "fact", "text": "No dogs", "tree": "27f4bbba"}
