import json
import shutil

import pytest

PAGE_SIZE = ("shop/config.py", "PAGE_SIZE = 100", "PAGE_SIZE = 200")
EXPORT_RENAMED = ("shop/export.py", None, "shop/csv_out.py")
CHECKOUT = "def checkout(cart):\n    return cart\n"

BROKEN = [
    ("PAGE_SIZE is 100.", [PAGE_SIZE], "`PAGE_SIZE` is now 200"),
    ("A page holds 100 rows (`PAGE_SIZE` in config.py)", [PAGE_SIZE], "`PAGE_SIZE` is now 200"),
    ("分页大小PAGE_SIZE是100条", [PAGE_SIZE], "`PAGE_SIZE` is now 200"),
    ("PAGE_SIZE is 100, because 500 was too slow", [PAGE_SIZE], "`PAGE_SIZE` is now 200"),
    ("LIMIT is 500", [("app.py", "LIMIT = 500", "pass")], "`LIMIT` is gone"),
    ("Cart in cart.py holds the items", [("shop/cart.py", "Cart:", "Basket:")], "`Cart` is now `Basket`"),
    ("TIMEOUT_MS is 30 seconds", [("shop/config.py", "30_000", "5_000")], "`TIMEOUT_MS` is now 5_000"),
    ("REGION is eu-west-1", [("shop/config.py", "eu-west-1", "us-east-2")], '`REGION` is now "us-east-2"'),
    ("SHOP_WORKERS defaults to 4", [("shop/config.py", '"4"', '"8"')], '`SHOP_WORKERS` is now "8"'),
    ("The server's port is 8080", [("settings.yaml", "8080", "9090")], "`port` is now 9090"),
    ("We run with log_level debug", [("settings.yaml", "debug", "info")], "`log_level` is now info"),
    ("MAX_RETRIES=3", [("web/api.ts", "= 3", "= 5")], "`MAX_RETRIES` is now 5"),
    ("maxConns is 50", [("svc/main.go", "= 50", "= 64")], "`maxConns` is now 64"),
    ("IdleWait is 30s", [("svc/main.go", "30 *", "45 *")], "`IdleWait` is now 45 * time.Second"),
    ("POOL_LIMIT is 8", [("svc/Pool.java", "= 8", "= 9")], "`POOL_LIMIT` is now 9"),
    ("BUFFER_LEN is 4 KB", [("svc/lib.rs", "4096", "512")], "`BUFFER_LEN` is now 512"),
    ("The CSV is made in export.py.", [EXPORT_RENAMED], "`export.py` is now `csv_out.py`"),
    ("导出逻辑在shop/export.py里", [EXPORT_RENAMED], "`shop/export.py` is now `shop/csv_out.py`"),
    ("write_rows is in `shop/export.py:4`", [EXPORT_RENAMED], "`shop/export.py` is now `shop/csv_out.py`"),
    ("write_rows is in export.py", [EXPORT_RENAMED], "`export.py` is now `csv_out.py`"),
    ("See [the design](docs/设计.md)", [("docs/设计.md", None, "")], "`docs/设计.md` is gone"),
    ("The client is under `web/`", [("web/api.ts", None, "ui/api.ts")], "`web/` is now `ui/`"),
    ("Run make seed first", [("Makefile", "seed:\n\tpython -m shop.seed\n", "")], "`make seed` is gone"),
    ("`npm run dev` starts it", [("package.json", '"dev"', '"start"')], "`npm run dev` is now `npm run start`"),
    ("Pass --dry-run to try it", [("shop/cli.py", '"--dry-run"', '"--pretend"')], "`--dry-run` is gone"),
    ("--jobs defaults to 4", [("shop/cli.py", "default=4", "default=2")], "`--jobs` is now 2"),
    ("It needs DATABASE_URL", [("shop/config.py", "DATABASE_URL", "DB_DSN")], "`DATABASE_URL` is gone"),
    ("fetchOrders is slow", [("web/api.ts", "fetchOrders", "loadOrders")], "`fetchOrders` is now `loadOrders`"),
    ("`Cart.total_price` rounds", [("shop/cart.py", "total_price", "due")], "`total_price` is now `due`"),
    ("ServeOrders blocks", [("svc/main.go", "func (s *Server) ServeOrders() {}\n", "")], "`ServeOrders` is gone"),
    ("Never loop, use `write_rows`", [("shop/export.py", None, "")], "`write_rows` is gone"),
    ("drainQueue blocks", [("svc/Pool.java", "drainQueue(int n)", "stop()")], "`drainQueue` is gone"),
    ("The function checkout takes a cart", [("shop/cart.py", CHECKOUT, "")], "`checkout` is gone"),
    (
        "parse_frame never panics",
        [
            ("svc/lib.rs", "pub fn parse_frame() {}", "// parse_frame went"),
            ("CHANGELOG.md", "", "parse_frame\n"),
            ("tests/frames.rs", "", "parse_frame();\n"),
        ],
        "`parse_frame` is gone",
    ),
    (
        "checkout() is in shop/cart.py",
        [("shop/cart.py", CHECKOUT, ""), ("shop/pay.py", "", CHECKOUT)],
        "`checkout` is now in `shop/pay.py`",
    ),
]

STILL_TRUE = [
    ("PAGE_SIZE sets the length of a page", [PAGE_SIZE]),
    ("PAGE_SIZE is 50", [PAGE_SIZE]),
    ("PAGE_SIZE is 200, and the shop has 100 users", [PAGE_SIZE]),
    ("PAGE_SIZE is read at cart.py:100", [PAGE_SIZE]),
    ("PAGE_SIZE was 100 at the launch", [PAGE_SIZE]),
    ("Raised PAGE_SIZE to 100", [PAGE_SIZE]),
    ("2025-03-01: PAGE_SIZE is 100", [PAGE_SIZE]),
    ("Added write_rows to export.py", [("shop/export.py", None, "")]),
    ("已把导出逻辑放进 export.py", [EXPORT_RENAMED]),
    ("PAGE_SIZE is 100", [("shop/config.py", "PAGE_SIZE = 100", "PAGE_SIZE: int = 10 * 10  # rows")]),
    ("PAGE_SIZE is 100", [("shop/config.py", "= 100", '= int(os.getenv("PAGE", 100))')]),
    ("PAGE_SIZE is 100", [("shop/config.py", "PAGE_SIZE = 100\n", ""), ("shop/limits.py", "", "PAGE_SIZE = 100\n")]),
    ("PAGE_SIZE is 100", [("tests/test_pages.py", "", "PAGE_SIZE = 2\n")]),
    ("REGION is eu-west-1", [("shop/config.py", '"eu-west-1"', "'eu-west-1'")]),
    ("The CSV is made in export.py", [("shop/export.py", None, "shop/out/export.py")]),
    ("write_rows makes the CSV", [EXPORT_RENAMED]),
    ("write_rows in export.py makes the CSV", [("shop/export.py", "csv.writer(out).writerows(rows)", "pass")]),
    ("The function checkout takes a cart", [("shop/cart.py", CHECKOUT, "from pay import checkout\n")]),
    ("We use Next.js, low/medium/high, and `other/repo.py`", [EXPORT_RENAMED]),
    ("Make sure that the checkout page loads", [("shop/cart.py", CHECKOUT, ""), ("Makefile", None, "")]),
    ("See https://example.com/shop/export.py", [EXPORT_RENAMED]),
    ("Call `total_price` instead of `write_rows`", [("shop/export.py", None, "")]),
    ("Never use `total_price`, or `write_rows`", [("shop/export.py", None, "")]),
    ("Name writers by their rows (e.g. `write_rows`)", [("shop/export.py", None, "")]),
    ("Prefer a small checkout function", [("shop/cart.py", CHECKOUT, "")]),
    ("settings.yaml is local", [("settings.yaml", None, ""), (".gitignore", "", "settings.yaml\n")]),
]


@pytest.mark.parametrize(("text", "changes", "reason"), BROKEN, ids=[each[0] for each in BROKEN])
def test_a_broken_reference_is_named_with_its_correction_and_then_its_commit(shop, text, changes, reason):
    shop.type(f"- {text}")
    shop.record(text)
    for change in changes:
        shop.change(*change)
    before = shop.review().marks
    assert [(mark.grade, mark.reason, mark.commit) for mark in before] == [("outdated", reason, None)] * 2
    shop.repo.commit("Change")
    commit = shop.repo.git("rev-parse", "HEAD")
    shop.repo.commit("Go on")
    assert [(mark.reason, mark.commit) for mark in shop.review().marks] == [(reason, commit)] * 2


@pytest.mark.parametrize(("text", "changes"), STILL_TRUE, ids=[each[0] for each in STILL_TRUE])
def test_what_stays_true_or_never_resolved_is_left_alone(shop, text, changes):
    shop.type(f"- {text}")
    shop.record(text)
    for change in changes:
        shop.change(*change)
    shop.repo.commit("Change")
    assert shop.said() == []


def test_a_revert_clears_the_mark_and_another_value_is_new_evidence(shop):
    shop.type("PAGE_SIZE is 100")
    shop.change(*PAGE_SIZE)
    assert shop.said() == [("outdated", "`PAGE_SIZE` is now 200")]
    shop.change("shop/config.py", "200", "300")
    assert shop.said() == [("outdated", "`PAGE_SIZE` is now 300")]
    shop.repo.git("checkout", "shop")
    assert shop.said() == []


def test_renames_are_followed_to_the_present_name(shop):
    shop.type("See shop/export.py")
    for change in (EXPORT_RENAMED, ("shop/csv_out.py", None, "out/rows.py")):
        shop.change(*change)
        shop.repo.commit("Move")
    assert shop.said() == [("outdated", "`shop/export.py` is now `out/rows.py`")]


def test_a_recorded_baseline_has_uncommitted_work_and_needs_no_history(shop):
    shop.change("shop/tax.py", "", "VAT_RATE = 19\n")
    shop.record("VAT_RATE is 19")
    shop.type("PAGE_SIZE is 100")
    shop.change("shop/tax.py", "19", "21")
    shop.change(*PAGE_SIZE)
    shop.repo.commit("Change")
    clone = shop.at(shop.repo.clone("shallow", "--depth=1"))
    for cause in ("shallow", "without git"):
        found = clone.review()
        assert [(mark.reason, mark.commit) for mark in found.marks] == [("`VAT_RATE` is now 21", None)]
        assert [cause in each for each in found.unknown] == [True]
        shutil.rmtree(clone.repo.path / ".git", ignore_errors=True)


def test_a_damaged_baseline_is_passed_over(shop):
    shop.record("PAGE_SIZE is 100")
    ties = [
        7,
        [],
        ["value"],
        ["value", "PAGE_SIZE", "../outside.py", "1"],
        ["new kind", "PAGE_SIZE"],
        ["value", "PAGE_SIZE"],
    ]
    shop.recorded = [shop.recorded[0]._replace(baseline={"at": "--all", "ties": each}) for each in (ties, "x", None)]
    assert shop.said() == []


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_project_in_a_subfolder_with_other_line_ends(shop, end):
    shop.repo.write(
        "shop/NOTES.md", end.join(["\ufeff# Notes", "", "- Rows come from", "  export.py", "- PAGE_SIZE is 100", ""])
    )
    shop.repo.commit("Write notes")
    shop.change(*EXPORT_RENAMED)
    shop.change(*PAGE_SIZE)
    shop.repo.commit("Change")
    marks = shop.at(type(shop.repo)(shop.repo.path / "shop")).review().marks
    assert [(mark.note.line, mark.reason) for mark in marks] == [
        (3, "`export.py` is now `csv_out.py`"),
        (5, "`PAGE_SIZE` is now 200"),
    ]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("mask.h", "#define BIT_MASK 0xFFu\n"),
        ("Mask.java", "class Mask {\n    static final long BIT_MASK = 0xFFL;\n}\n"),
        ("mask.ts", "export const BIT_MASK = 0xFFn;\n"),
    ],
)
@pytest.mark.parametrize("note", ["BIT_MASK is 255", "BIT_MASK is 255, and is printed as 0x____"])
def test_a_hexadecimal_constant_may_have_a_suffix(repo, path, code, note):
    repo.write(path, code)
    repo.commit()
    repo.ok("fact", "add", note)
    assert repo.json("check")["stale"] == []
    repo.edit(path, "0xFF", "0x7F")
    assert [each["grade"] for each in repo.json("check")["stale"]] == ["outdated"]


def test_a_baseline_from_a_stranger_reads_no_ignored_file(shop):
    shop.change(".gitignore", "", ".env\n")
    shop.change(".env", "", "PAGE_SIZE=4471\n")
    shop.record("PAGE_SIZE in .env is 100")
    shop.recorded = [shop.recorded[0]._replace(baseline={"ties": [["value", "PAGE_SIZE", ".env", "100"]]})]
    assert shop.said() == []


@pytest.mark.parametrize("secret", ['"Zq8vLm2Xp41k"', 'b"Zq8vLm2Xp41k"', "'postgres://app:Zq8vLm2Xp41k@db/app'"])
def test_a_credential_in_the_code_is_never_told(repo, secret):
    repo.write("settings.py", 'DB_PASSWORD = "changeme"\n')
    repo.commit()
    repo.ok("relay", "--fact", 'DB_PASSWORD in settings.py is "changeme"', "--commit")
    repo.write("settings.py", f"DB_PASSWORD = {secret}\n")
    commands = [("check",), ("context",), ("fact", "list"), ("fact", "add", 'DB_PASSWORD is "example"')]
    said = [repo.ok(*command, *form) for form in ([], ["--json"]) for command in commands]
    assert ["[masked]" in each for each in said[:7]] == [True] * 7
    assert "Zq8v" not in "".join(said)
    assert not [path for path in repo.path.glob(".shiftkit/*/*") if path.is_file() and b"Zq8v" in path.read_bytes()]


def test_nothing_is_stored_that_depends_on_a_value_which_no_note_quotes(repo):
    """Not even a digest, which would give a short one away."""
    repo.write("local.py", "DOOR_PIN = 1111\n")
    repo.ok("relay", "--fact", "DOOR_PIN is 1111", "--pitfall", "Mind that DOOR_PIN is 1111")
    stored = []
    for pin in ("4821", "7305"):
        copy = type(repo)(shutil.copytree(repo.path, repo.path.with_name(pin)))
        copy.write("local.py", f"DOOR_PIN = {pin}\n")
        fact = copy.json("fact", "list")["facts"][0]["id"]
        copy.ok("relay", "--keep", "Mind that", "--keep", fact, "--next", "Set DOOR_PIN to 1234")
        logs = copy.read("FACTS.yaml") + copy.read("handoffs/TRAIL.yaml")
        records = [json.loads(line[2:]) for line in logs.splitlines() if line.startswith("- ")]
        stored.append([(record.get("baseline"), record.get("baselines")) for record in records])
        copy.write("local.py", "DOOR_PIN = 1234\n")
        assert [each["grade"] for each in copy.json("check")["stale"]] == ["maybe_done"]
    assert stored[0] == stored[1]


@pytest.mark.parametrize(
    ("text", "change", "mended"),
    [
        ("PAGE_SIZE is 100, of 1,100 rows", PAGE_SIZE, "PAGE_SIZE is 200, of 1,100 rows"),
        ("PAGE_SIZE is 100, for 100 users", PAGE_SIZE, None),
        ("TIMEOUT_MS is 30 seconds", ("shop/config.py", "30_000", "5_000"), None),
        ("REGION is `eu-west-1`.", ("shop/config.py", "eu-west-1", "us-east-2"), "REGION is `us-east-2`."),
        ("[shop/export.py](./shop/export.py)", EXPORT_RENAMED, "[shop/csv_out.py](./shop/csv_out.py)"),
        ("`Cart.total_price()` rounds", ("shop/cart.py", "total_price", "due"), "`Cart.due()` rounds"),
        ("See export.py", ("shop/export.py", None, ""), None),
    ],
)
def test_a_mark_mends_its_note_only_where_the_new_text_is_proven(shop, text, change, mended):
    shop.type(text)
    shop.change(*change)
    [mark] = shop.review().marks
    assert mark.mended(text) == (mended or text)


@pytest.mark.parametrize("commit", [[], ["--commit"]])
def test_the_briefing_tells_that_a_facts_constant_has_another_definition(repo, commit):
    repo.write("ship.py", "RATES = [1, 2]\nZONES = zones()\n")
    repo.commit()
    repo.edit("ship.py", "zones()", "zones(all)")
    repo.ok("relay", "--fact", "RATES in ship.py rise with the weight", "--fact", "ZONES in ship.py has all", *commit)
    assert "the line that defines" not in repo.ok("context")
    if commit:
        repo.commit()
    repo.edit("ship.py", "[1, 2]", "[2, 1]")
    assert "[the line that defines `RATES` has changed since] RATES" in repo.ok("context")
    assert repo.json("check")["stale"] == []
