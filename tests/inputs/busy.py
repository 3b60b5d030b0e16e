"""A project that has used every feature, and ways to spoil its state."""

import json

NOW = "2026-03-02T10:00:00Z"
WRONG = [
    *(None, True, 0, -1, 1.5, 10**30, "", " ", "x", "²", "a\0b", "\ud800", "NaN", "9" * 5000, "--help", "../x.md", "."),
    *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", [], [None], [[]], [{}], ["x", 1], {}, {"x": None}, {"x": {}}),
]
FINDING = "- Location: app.py\n- Basis: brief\n- Observed: 500\n- Impact: slow\n- Fix: lower it\n- Who: executor\n"


def use_every_feature(repo):
    def run(*args, **options):
        return json.loads(repo.ok(*args, "--json", now=NOW, **options)).get("id")

    repo.write("docs/brief.md", "Pages are short\n")
    run("probe", "add", "smoke", "exit 0")
    watched = run("fact", "add", "A page holds 500 rows", "--watch", "app.py#LIMIT", "--until", "2027-01-01")
    old = run("fact", "add", "Docs are short", "--evidence", "docs/brief.md", "--watch", "docs", "--probe", "smoke")
    run("fact", "correct", old, "Docs are very short")
    run("fact", "confirm", watched)
    run("fact", "retract", run("fact", "add", "Tea is free", "--tag", "menu"), "--why", "It is not")
    run("fact", "redact", run("fact", "add", "The door code is on the wall"))
    run("rule", "add", "Ask before deleting", "--quote", "always ask me")
    run("capture", "--next", "Retry on 429", "--next", "Print receipts", "--take", "Retry", "--tried", "Sleeping")
    run("relay", "--summary", "Pages work", "--goal", "Sell tea", "--done", "Paging", "--file", "app.py:limits")
    offer = ("offer", "--to", "codex", "--artifact", "docs", "--acceptance", "It adds up", "--probe", "smoke")
    first = run(*offer, "--summary", "Add up the prices")
    run("accept", first, agent="codex")
    run("complete", first, "--artifact", "app.py", "--summary", "Added up", agent="codex")
    run("verify", first, "--accept-all-criteria")
    second = run(*offer, "--summary", "Round the prices", "--depends-on", first)
    run("accept", second, agent="codex")
    run("heartbeat", second, agent="codex")
    run("offer", "--to", "claude", "--summary", "Check the menu", "--acceptance", "No typos", agent="codex")
    run("spend", "propose", "photos", "--quantity", "2", "--model", "m", "--estimate", "4", "--limit=9", "--unit=USD")
    run("decide", "1A", "--quote", "Yes")
    run("spend", "settle", run("spend", "reserve", "photo-1", "--cost", "2"), "--charge", "2.10")
    run("spend", "unknown", run("spend", "reserve", "photo-2", "--cost", "2"))
    run("ask", "Drop v1?", "--option", "In June", "--option", "Now", "--recommend", "A", "--due", "2026-03-05")
    run("review", "request", "code", "--product", "app.py", "--basis", "docs/brief.md")
    repo.write("report.md", f"Verdict: REVISE\n{FINDING}")
    repo.run("review", "record", "code", "--report", "report.md", agent="codex", now=NOW)
    scores = (f"--{name}=1" for name in ("novelty", "coupling", "ambiguity", "failure", "existing"))
    run("tier", "Rename", *scores, "--why", "Routine")
    repo.commit()
    run("night", "start", "--for", "2h")
    run("night", "next")
    repo.write("retry.py", "TRIES = 3\n")
    run("night", "end")
    run("capture", "--done", "Half of the receipts")
    repo.commit()
    run("open", agent="codex")


def spoiled(value, rng, share):
    """`value` with about this share of its fields, at any depth, removed or given a wrong value."""
    if isinstance(value, list):
        return [rng.choice(WRONG) if rng.random() < share else spoiled(entry, rng, share) for entry in value]
    if not isinstance(value, dict):
        return value
    kept = {key: entry for key, entry in value.items() if rng.random() >= share / 3}
    return dict(zip(kept, spoiled(list(kept.values()), rng, share), strict=True))


def spoil_log(repo, name, rng, share):
    """Ids and kinds stay, so that each record still reaches the feature that reads it."""
    records = [json.loads(line[2:]) for line in repo.read(name).splitlines() if line.startswith("- ")]
    changed = (spoiled(each, rng, share) | {key: each[key] for key in ("v", "id", "kind")} for each in records)
    repo.write(name, "".join(f"- {json.dumps(record)}\n" for record in changed))


def spoil_local_files(repo, rng, share):
    for path in sorted((repo.path / ".shiftkit").rglob("*.json")):
        path.write_text(json.dumps(spoiled(json.loads(path.read_bytes()), rng, share)))
