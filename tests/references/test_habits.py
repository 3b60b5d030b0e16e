"""Thirty true notes stay unmarked through everything that people do with git in a day."""

import shutil

from tests.support import Repo

FACTS = [
    "PAGE_SIZE is 100",
    "TIMEOUT_MS is 30 seconds",
    "REGION is eu-west-1 in config.py",
    "SHOP_WORKERS defaults to 4",
    "The app needs DATABASE_URL",
    "write_rows in shop/export.py makes the CSV",
    "导出逻辑在 export.py，入口是 write_rows",
    "`Cart.total_price` gives cents",
    "The function checkout takes a cart",
    "MAX_RETRIES=3 in the client",
]
PITFALLS = [
    "Run make seed before the tests",
    "`npm run build:css` needs sass",
    "--dry-run still writes a log",
    "fetchOrders does not retry",
    "maxConns is 50, so load tests stall",
]
STEPS = [
    "Add refunds to shop/cart.py",
    "Delete shop/cli.py",
    "Raise POOL_LIMIT to 16",
    "Write tests for gift wrapping",
    "Add shop/tax.py with `vat_rate()`",
]
TYPED = [
    "The design is in docs/设计.md",
    "The Go service is under `svc/`",
    "IdleWait is 30s",
    "drainQueue in Pool.java blocks",
    "BUFFER_LEN is 4096",
    "The port is 8080 (settings.yaml)",
    "`make lint` runs ruff",
    "We use Next.js, with low/medium/high priorities",
    "Removed `old_export.py` in March",
    "There is no rate limiting yet",
]


def habits(repo):
    """Each yields the repository to look at."""
    git = repo.git
    yield repo
    repo.commit("Write the notes down")
    yield repo
    git("commit", "-q", "--amend", "-m", "Relay")
    yield repo
    git("switch", "-qc", "feature")
    repo.edit("shop/cart.py", "return 0", "return PAGE_SIZE * 0")
    yield repo
    git("stash", "-q")
    yield repo
    git("stash", "pop", "-q")
    repo.commit("Tidy the cart")
    repo.edit(
        "shop/config.py", "PAGE_SIZE = 100\nTIMEOUT_MS = 30_000\n", "TIMEOUT_MS = 30000\nPAGE_SIZE = 100  # rows\n"
    )
    repo.commit("Format the settings")
    git("switch", "-q", "main")
    repo.write("svc/lib.rs", repo.read("svc/lib.rs").replace("\n", "\r\n"))
    (repo.path / "shop/export.py").chmod(0o755)
    repo.commit("Save from another editor")
    git("switch", "-q", "feature")
    git("rebase", "-q", "main")
    yield repo
    git("switch", "-q", "main")
    git("merge", "-q", "--squash", "feature")
    yield repo
    repo.commit("Tidy up (#12)")
    git("branch", "-qD", "feature")
    git("switch", "-qc", "second")
    git("mv", "web", "client")
    repo.commit("Move the client")
    git("switch", "-q", "main")
    git("merge", "-q", "--no-ff", "--no-edit", "second")
    yield repo
    repo.edit("shop/config.py", "= 100", "= 7")
    repo.commit("Try small pages")
    git("revert", "--no-edit", "HEAD")
    yield repo
    git("reset", "-q", "--soft", "HEAD~3")
    yield repo
    repo.commit("Move the client")
    git("switch", "-q", "--detach")
    yield repo
    git("switch", "-q", "main")
    git("reflog", "expire", "--expire=now", "--all")
    git("gc", "-q", "--prune=now")
    git("clean", "-qxdf")
    yield repo
    yield repo.worktree("other")
    yield repo.clone("full", "-c", "core.autocrlf=true")
    yield repo.clone("shallow", "--depth=1")
    sparse = repo.clone("sparse")
    sparse.git("sparse-checkout", "set", "handoffs", "docs")
    yield sparse
    git("archive", "-o", repo.path.parent / "copy.tar", "HEAD")
    shutil.unpack_archive(repo.path.parent / "copy.tar", repo.path.parent / "copy")
    yield Repo(repo.path.parent / "copy")


def test_true_notes_get_no_mark(shop):
    repo = shop.repo
    repo.ok("init")
    repo.write("AGENTS.md", "# Notes\n\n" + "".join(f"- {text}\n" for text in TYPED))
    options = (("--fact", FACTS), ("--pitfall", PITFALLS), ("--next", STEPS))
    repo.ok("relay", *(word for flag, texts in options for text in texts for word in (flag, text)))
    assert len(FACTS + PITFALLS + STEPS + TYPED) == 30
    for number, place in enumerate(habits(repo)):
        assert place.json("check")["stale"] == [], number
    # The same notes are still watched.
    repo.edit("shop/config.py", "= 100", "= 200")
    repo.edit("svc/lib.rs", "4096", "512")
    assert [each["text"] for each in repo.json("check")["stale"]] == ["PAGE_SIZE is 100", "BUFFER_LEN is 4096"]
