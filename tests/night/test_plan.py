"""The agenda and the limits."""

from datetime import datetime

import pytest

from shiftkit.base.errors import BadInput
from shiftkit.night.limits import parse_deadline

NOW = "2026-03-02T22:00:00Z"


def agenda(shop, *flags):
    return [(item["kind"], item["title"]) for item in shop.json("night", "plan", *flags)["agenda"]]


def test_unfinished_work_comes_first_and_the_rest_takes_turns(shop):
    steps = (
        "Deploy it (not at night)",
        "上线（夜班不做）",
        "Write the guide @codex",
        "Ship it (blocked: waiting for the owner)",
        "Cache the gateway's pages",
    )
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


def test_notes_on_different_things_are_not_compared(shop):
    shop.ok("ask", "Renew the domain?", "--option", "Yes")
    shop.ok("ask", "Which font?", "--option", "Serif")
    shop.ok("decide", "1A", "2A", "--quote", "go on")
    shop.ok("capture", "--pitfall", "api/index.js must stay small", "--pitfall", "web/index.js is generated")
    assert "collision" not in dict(agenda(shop))


def test_the_audit_takes_what_a_person_marked_as_unverified(shop):
    marked = ["The feed is down (unverified)", "UNVERIFIED: it scales", "通道连续两天 0 条（未验证）"]
    lines = "".join(f"- {line}\n" for line in (*marked, "We reject unverified accounts"))
    shop.append("STATUS.md", f"\n## Findings\n{lines}")
    assert [item["details"] for item in shop.json("night", "plan")["agenda"] if item["kind"] == "audit"] == [marked]


def test_the_plan_says_when_no_test_can_be_run(shop):
    assert "unable to run any test" not in shop.ok("night", "plan")
    shop.write("shiftkit.toml", "")
    assert ["unable" in shop.ok("night", "plan", "--with", shell) for shell in ("claude", "codex")] == [True, False]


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


@pytest.mark.parametrize(
    ("now", "typed", "meant"),
    [
        (
            "2 22:00",
            ("7点", "七点整", "明早七点", "明天早上７點", "早上 7:00", "明早7点前", "tomorrow at 7am"),
            "3 07:00",
        ),
        ("2 22:00", ("六点半", "6点30", "明天六点三十分"), "3 06:30"),
        ("2 22:00", ("今晚十一点一刻", "晚上11点15", "二十三点十五"), "2 23:15"),
        ("2 22:00", ("今晚十二点", "零点", "半夜12点", "12am"), "3 00:00"),
        ("2 22:00", ("凌晨两点", "今晚两点", "tonight 2am"), "3 02:00"),
        ("2 22:00", ("明天下午一点", "中午1点"), "3 13:00"),
        ("3 00:30", ("明早七点", "7点", "今天七点"), "3 07:00"),
        ("3 00:30", ("今晚两点", "夜里2点"), "3 02:00"),
        ("3 06:00", ("明早七点",), "4 07:00"),
    ],
)
def test_times_as_people_say_them(now, typed, meant):
    now, meant = (datetime.strptime(f"2026-03-{text}", "%Y-%m-%d %H:%M").astimezone() for text in (now, meant))
    assert {text: parse_deadline(text, now) for text in typed} == dict.fromkeys(typed, meant)


@pytest.mark.parametrize("typed", ["25点", "七点六十", "明早", "七", "今天七点", "13pm"])
def test_what_is_no_time_to_come(typed):
    with pytest.raises(BadInput):
        parse_deadline(typed, datetime(2026, 3, 2, 22).astimezone())


def test_a_night_does_not_start_on_probes_that_are_not_approved(shop, wary):
    for command in (("run", "--command", "true"), ("start",)):
        assert shop.json("night", *command)["error"]["code"] == "unapproved"
    assert shop.json("night", "status")["state"] == "none"
    assert "`$ sh check.sh`. If the user agrees: `shiftkit trust --night`" in shop.ok("night", "plan")


@pytest.mark.parametrize(
    ("setting", "shown"),
    [
        ('setup = "touch ran"', "touch ran"),
        ('notify = "touch ran"', "touch ran"),
        ('allow = ["curl"]', "curl *"),
        ("skip_permissions = true", "skip_permissions"),
    ],
)
def test_nor_on_commands_of_its_own_until_they_are_approved(shop, wary, setting, shown):
    shop.write("shiftkit.toml", f"[night]\n{setting}\n")
    night = ("night", "run", "--command", "true", "--rounds", 1)
    error = shop.json(*night)["error"]
    assert (error["code"], shown in error["message"]) == ("unapproved", True)
    assert not (shop.path / "ran").exists()
    assert shown in shop.ok("trust", "--night")
    shop.ok(*night)
    assert (shop.path / "ran").exists() == setting.startswith("notify")


def test_a_nights_agent_runs_what_is_approved_and_approves_nothing(shop, wary):
    shop.append("shiftkit.toml", '[probes.other]\nrun = "touch ../ran"\nwhen = []\n')
    shop.ok("trust", "--night")
    commands = ("probe limit", "probe other", "trust --night", "trust .env", "probe add more true")
    shop.night("; ".join(f'shiftkit {each}; echo $? >>"$OUT/codes"' for each in commands))
    assert (shop.path.parent / "codes").read_text().split() == ["0", "1", "1", "1", "1"]
    shop.ok("night", "start")
    assert shop.run("probe", "other").code == 1
    assert not (shop.path.parent / "ran").exists()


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
