# shiftkit log
# prettier-ignore
- {"v": 1, "id": "f-a2ebl587zu", "at": "2026-03-01T09:00:00Z", "by": "ana", "kind": "fact", "text": "Eight cars fit", "baseline": {"at": "f9f8f77f1fd3"}, "tree": "f0917d0d"}
