# shiftkit log
# prettier-ignore
- {"v": 1, "id": "f-q7bj2eb5qr", "at": "2026-03-01T09:00:00Z", "by": "ana", "kind": "fact", "text": "Nine cars fit", "baseline": {"at": "5573d1d439c0"}, "corrects": ["f-a2ebl587zu"], "tree": "f0917d0d", "after": ["f-a2ebl587zu"]}
- {"v": 1, "id": "f-thuzyq4orq", "at": "2026-03-01T09:00:00Z", "by": "ana", "kind": "fact", "text": "A page has 20 rows", "baseline": {"at": "5573d1d439c0"}, "tree": "f0917d0d", "after": ["f-q7bj2eb5qr"]}
