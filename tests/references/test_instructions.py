"""Instruction files, as maintainers let them go stale. Each case is a history: a commit for each mapping of files."""

import pytest

LONG = "".join(f"line {number}\n" for number in range(20))
PACKAGES = {
    f"{name}/{file}": text
    for name in ("api", "web")
    for file, text in [
        ("package.json", '{"scripts": {\n"seed": "node seed.js",\n"test": "vitest"}}'),
        ("src/util.ts", f"export function format_day() {{}}\nexport const DAY_LIMIT = 5\n// {name}\n"),
    ]
}
CRATES = {f"crates/{name}/lib.rs": name for name in ("db", "mail", "web")}
LAYOUT = "```\nshop/\n├── src/\n│   ├── cart.py   # Carts\n│   └── jobs/\n│       └── mail.py\n└── Makefile\n```"
LAID_OUT = {"src/cart.py": "a", "src/jobs/mail.py": "b", "lib/cart.py": "c", "Makefile": "all:"}


def notes(text, file="AGENTS.md"):
    return {file: f"{text}\n"}


def depending(**versions):
    lines = ",\n".join(f'"{name}": "{version}"' for name, version in versions.items())
    return {"package.json": f'{{"devDependencies": {{\n{lines}\n}}}}'}


CASES = {
    "a whole path moves into a subfolder": (
        [notes("Edit `src/app.py`.") | {"src/app.py": LONG}, {"src/app.py": None, "core/src/app.py": LONG}],
        ["`src/app.py` is now `core/src/app.py`"],
    ),
    "a path under its folder's bullet": (
        [
            notes("- `core/`: the library\n  - `app.py` starts it") | {"core/app.py": LONG, "cli/app.py": "x"},
            {"core/app.py": None, "core/main.py": LONG},
        ],
        ["`app.py` is now `main.py`"],
    ),
    "a link stays relative": (
        [notes("[Plan](../plan.md)", "docs/AGENTS.md") | {"plan.md": LONG}, {"plan.md": None, "old/plan.md": LONG}],
        ["`../plan.md` is now `../old/plan.md`"],
    ),
    "a namesake keeps nothing alive": (
        [
            PACKAGES | notes("- `src/util.ts`\n- `npm run seed`\n- `format_day`", "api/AGENTS.md"),
            {"api/src/util.ts": None, "api/package.json": "{}"},
        ],
        ["`src/util.ts` is gone", "`npm run seed` is gone", "`format_day` is no longer in `api/`"],
    ),
    "a namesake breaks nothing": (
        [
            PACKAGES | notes("- `src/util.ts`\n- `npm run seed`\n- DAY_LIMIT is 5", "web/AGENTS.md"),
            {"api/src/util.ts": "export const DAY_LIMIT = 9\n", "api/package.json": "{}"},
        ],
        [],
    ),
    "notes move with their package": (
        [
            {"old/package.json": "{}", "old/src/a.ts": "a"} | notes("All is in `src/a.ts`.", "old/AGENTS.md"),
            {"old/src/a.ts": None, "web/src/a.ts": "b"},
            {"old/package.json": None, "old/AGENTS.md": None, "new/package.json": "{}"}
            | notes("All is in `src/a.ts`.", "new/AGENTS.md"),
        ],
        ["`src/a.ts` is gone"],
    ),
    "an entry of a tree": ([notes(LAYOUT) | LAID_OUT, {"src/cart.py": None}], ["`cart.py` is gone"]),
    "a folder of a tree speaks for its entries": (
        [notes(LAYOUT) | LAID_OUT, {"src/jobs/mail.py": None}],
        ["`jobs/` is gone"],
    ),
    "a whole list": (
        [notes("`crates/` has `db`, `mail` (SMTP) and `web`.") | CRATES, {"crates/tax/lib.rs": "x"}],
        ["`crates/` now also has `tax`"],
    ),
    "a list that never was whole": (
        [notes("`crates/` has `db`, `mail`, `web`.") | CRATES | {"crates/x/a": "x"}, {"crates/tax/lib.rs": "x"}],
        [],
    ),
    "a toolchain": (
        [notes("Built with Go 1.22.") | {"go.mod": "module a\n\ngo 1.22.1\n"}, {"go.mod": "module a\n\ngo 1.23.0\n"}],
        ["`Go 1.22` is now 1.23"],
    ),
    "a version that is not said so exactly": (
        [notes("We are on React 18.") | depending(react="^18.1.0"), depending(react="^18.3.0")],
        [],
    ),
    "a version as history": (
        [notes("Verified against vite@7.0.0.") | depending(vite="7.0.0"), depending(vite="8.0.0")],
        [],
    ),
    "a toolchain that is too old to build with": (
        [notes("Requires Python 3.8+.") | {"pyproject.toml": 'requires-python = ">=3.10"\n'}],
        ["`pyproject.toml` has 3.10, not `Python 3.8`"],
    ),
    "a dependency": (
        [notes("Lint with Biome.") | depending(biome="1.0.0"), depending(oxlint="1.0.0")],
        ["`Biome` is no longer in `package.json`"],
    ),
    "a dependency that a package took over": (
        [
            notes("Lint with Biome.") | depending(biome="1.0.0"),
            {"package.json": "{}", "web/package.json": depending(biome="1.0.0")["package.json"]},
        ],
        [],
    ),
    "a value in a mapping": (
        [
            notes("WEIGHTS in ship.py: BOX is 20") | {"ship.py": 'WEIGHTS = {"BAG": 2, "BOX": 20}\n'},
            {"ship.py": 'WEIGHTS = {"BAG": 2, "BOX": 25}\n'},
        ],
        ["`BOX` is now 25"],
    ),
    "a method with an annotation": (
        [
            notes("`findOwner` is slow.") | {"A.java": "class A {\n  @Nullable User findOwner(Id id) {\n  }\n}\n"},
            {"A.java": "class A {\n}\n"},
        ],
        ["`findOwner` is gone"],
    ),
    "a line is trimmed, rewrapped and moved to another file": (
        [
            notes("* Mind this. Rows are written by `write_rows` alone.", "CLAUDE.md")
            | {"a.py": "def write_rows(): 1"},
            {"a.py": None},
            {"CLAUDE.md": None} | notes("- Rows are written by\n  `write_rows` alone."),
        ],
        ["`write_rows` is gone"],
    ),
    "a line is restored": (
        [notes("See `db/a.sql`.") | {"db/a.sql": "a"}, notes("Hush"), {"db/a.sql": None}, notes("See `db/a.sql`.")],
        ["`db/a.sql` is gone"],
    ),
    "something new is said of what went": (
        [notes("See `db/a.sql`.") | {"db/a.sql": "a"}, {"db/a.sql": None}, notes("Forks may have `db/a.sql` still.")],
        [],
    ),
    "a module outlives a variable of its name": (
        [notes("Use `tests.fake_shop`.") | {"tests/fake_shop.py": "", "a.py": "fake_shop = 1"}, {"a.py": None}],
        [],
    ),
    "a variable that is put together": (
        [
            notes("Set `SHOP_BASE_URL`.") | {"a.go": 'Getenv("SHOP_BASE_URL")'},
            {"a.go": 'SetEnvPrefix("shop")\nGet("base-url")'},
        ],
        [],
    ),
    "how to write a changelog": (
        [notes("## Changelog\n\n- Entries go in `NEWS.txt`.") | {"NEWS.txt": "a"}, {"NEWS.txt": None}],
        ["`NEWS.txt` is gone"],
    ),
    "rules hold no steps": ([notes("## Next\n\n- [ ] Create `plan.md`"), {"plan.md": "a"}], []),
    "nor does a standing checklist": (
        [notes("## Release checklist\n\n- [ ] Create `notes.txt`", "HOW.md"), {"notes.txt": "a"}],
        [],
    ),
    "a slip of the pen": (
        [notes("Prices are in `shop/priceing.py`.") | {"shop/pricing.py": "a"}],
        ["there is no `shop/priceing.py`; the nearest is `shop/pricing.py`"],
    ),
    "a file to be made is no slip": (
        [notes("- Add a new `shop/prices.py`.\n- See `shop/price2.py`.") | {"shop/price1.py": "a"}],
        [],
    ),
    "a ticked step without its file": (
        [
            {"once.py": "a", "src/made.ts": "b"},
            {"once.py": None} | notes("- [x] Create never.py\n- [x] Create once.py\n- [x] Create made.js", "tasks.md"),
        ],
        ["`never.py` was never made"],
    ),
}


@pytest.mark.parametrize(("history", "reasons"), CASES.values(), ids=CASES)
def test_a_note_is_marked_only_with_proof(repo, history, reasons):
    for files in history:
        for path, text in files.items():
            repo.git("rm", "-q", path) if text is None else repo.write(path, text)
        repo.commit()
    checked = [path for path in repo.git("ls-files").split() if path.endswith(("AGENTS.md", "HOW.md", "tasks.md"))]
    assert [each["reason"].partition(" (")[0] for each in repo.json("check", *checked)["stale"]] == reasons


def test_a_ticked_step_can_be_kept(repo):
    repo.ok("init")
    repo.write("STATUS.md", repo.read("STATUS.md") + "\n- [x] Create never.py\n")
    repo.commit()
    assert len(repo.json("check")["stale"]) == 1
    repo.ok("capture", "--keep", "never.py")
    assert repo.json("check")["stale"] == []
