"""The agenda and the limits."""

import pytest

NOW = "2026-03-02T22:00:00Z"


def agenda(shop, *flags):
    return [(item["kind"], item["title"]) for item in shop.json("night", "plan", *flags)["agenda"]]


def test_unfinished_work_comes_first_and_the_rest_takes_turns(shop):
    steps = ("Deploy it (not at night)", "上线（夜班不做）", "Write the guide @codex", "Cache the gateway's pages")
    shop.ok("capture", *(word for step in steps for word in ("--next", step)), "--unverified", "Made it faster")
    shop.ok("fact", "add", "A page has 500 rows", "--evidence", "app.py")
    shop.ok("capture", "--pitfall", "app.py is read once", "--pitfall", "The sandbox gateway drops refunds")
    shop.ok("fact", "add", "Refunds reach the gateway in batches", "--assumption")
    shop.ok("offer", "--to", "any", "--summary", "Check totals", "--acceptance", "They add up", agent="codex")
    shop.write("app.py", "LIMIT = 1\n")
    shop.run("probe")
    before = shop.files()

    items = agenda(shop)

    assert [kind for kind, _ in items] == [
        "inbox",
        "probe",
        "step",
        "step",
        *["collision", "audit", "exploration"],
        "collision",
        "audit",
    ]
    assert [title for kind, title in items if kind in ("step", "collision")] == [
        "Add retries",
        "Cache the gateway's pages",
        "Compare 2 notes on app.py",
        "Compare 2 notes on Refunds, gateway",
    ]
    assert agenda(shop, "--goal", "caching")[0] == ("step", "Cache the gateway's pages")
    assert agenda(shop, "--goal", "invoices") == [("goal", "invoices"), ("exploration", "Explore one improvement")]
    assert (shop.files(), shop.git("branch", "--list", "night/*")) == (before, "")


@pytest.mark.parametrize(
    ("flags", "until"),
    [
        ((), "2026-03-03T03:00:00Z"),
        (("--for", "90m"), "2026-03-02T23:30:00Z"),
        (("--until", "07:00"), "2026-03-03T07:00:00Z"),
        (("--until", "11pm"), "2026-03-02T23:00:00Z"),
        (("--until", "2026-03-04 06:30"), "2026-03-04T06:30:00Z"),
    ],
)
def test_the_deadline(shop, flags, until):
    limits = shop.json("night", "plan", *flags, now=NOW)["limits"]
    assert limits == {"until": until, "rounds": 50, "round_timeout": 1800, "max_cost": None}


def test_no_limit_reads_as_unlimited(shop):
    flags = ["--for=0", "--for=", "--for=5x", "--until=25:00", "--until=7", "--until=2020-01-01 07:00", "--rounds=0"]
    flags += ["--rounds=-1", "--round-timeout=0s", "--max-cost=0", "--max-cost=nan", "--max-cost=inf"]
    assert {flag: shop.run("night", "run", "--command", "true", flag).code for flag in flags} == dict.fromkeys(flags, 2)
    for line in ("rounds = 0", "rounds = 1.5", 'rounds = "many"', "round = 3", 'for = "ever"', "max_cost = 0"):
        shop.write("shiftkit.toml", f"[night]\n{line}\n")
        assert shop.run("night", "run", "--command", "true").code == 2, line
    assert shop.json("night", "status")["state"] == "none"


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (("run",), "usage"),
        (("run", "--with", "claude", "--command", "true"), "usage"),
        (("run", "--with", "claud"), "bad_input"),
        (("run", "--with", "codex", "--max-cost", 5), "no_cost"),
        (("run", "--command", "true", "--max-cost", 5), "no_cost"),
        (("start", "--max-cost", 5), "no_cost"),
        (("run", "--with", "claude"), "api_key"),
    ],
)
def test_refusals(shop, words, code):
    assert shop.json("night", *words, env={"ANTHROPIC_API_KEY": "made-up"})["error"]["code"] == code
