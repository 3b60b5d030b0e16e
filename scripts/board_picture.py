"""Make docs/board.png again, from made-up projects: `python -m scripts.board_picture`. It needs Chromium."""

import os
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from shiftkit import Project
from tests.support import CHECKOUT, Repo

NOW = datetime.now(UTC)
NIGHT = """case $SHIFTKIT_ROUND in
1) echo 'RETRIES = 3' >>app.py; shiftkit relay --close 'Retry the upload' --done 'Uploads are retried three times';;
2) echo 'LIMIT = 5' >app.py;;
3) echo 'CACHE = True' >>app.py; shiftkit relay --close 'Cache the intro' --done 'The intro is cached';;
esac"""
STAGES = "".join(
    f'[[pipeline.stages]]\nname = "{name}"\nmakes = ["{file}"]\nneeds = {needs}\n'
    for name, file, needs in (
        ("script", "script.md", []),
        ("voice", "voice.wav", ["script.md"]),
        ("cut", "cut.mp4", ["voice.wav"]),
    )
)


def ago(hours):
    return (NOW - timedelta(hours=hours)).isoformat(timespec="seconds")


def start(folder, goal, settings, *steps):
    repo = Repo.create(folder)
    repo.write("shiftkit.toml", settings)
    repo.ok("relay", "--goal", goal, *(word for step in steps for word in ("--next", step)), now=ago(300))
    repo.commit()
    return repo


def shifts(repo, *rows):
    for hours, agent, done, *more in rows:
        repo.ok("relay", "--done", done, *more, agent=agent, now=ago(hours))
    repo.commit()


def billing(folder):
    probes = '[probes.tests]\nrun = "grep -q 500 app.py"\n[probes.lint]\nrun = "true"\n'
    steps = (
        "Backfill the March invoices",
        "Round tax per line in `app.py`",
        "Waiting for the owner to renew the API key",
    )
    repo = start(folder, "Move invoicing to the new gateway by the end of the quarter", probes, *steps)
    shifts(
        repo,
        (
            260,
            "claude",
            "Mapped the old invoice fields",
            "--fact",
            "`LIMIT` in `app.py` is 500, the gateway's page size",
        ),
        (215, "codex", "Added the sandbox client", "--pitfall", "The sandbox forgets its customers at midnight UTC"),
        (170, "claude", "Refunds go through the gateway", "--fact", "A refund needs the id of the original charge"),
        (120, "claude", "Webhooks are verified", "--pitfall", "Webhooks can arrive twice, and out of order"),
        (75, "codex", "Credit notes are numbered"),
    )
    repo.ok("rule", "add", "Never charge a live card from a test", "--quote", "no live cards, ever", now=ago(250))
    for summary in ("Check the VAT table against the 2025 rates", "Write the rollback steps"):
        offer = repo.json("offer", "--summary", summary, "--to", "codex", "--acceptance", "It is reviewed", now=ago(5))
    repo.ok("accept", offer["id"], agent="codex", now=ago(0.4))
    options = ("--option", "Keep them for a year", "--option", "Delete them at the switch")
    repo.ok("ask", "What happens to the old gateway's card tokens?", *options, "--due", ago(30)[:10], now=ago(70))
    repo.commit()
    repo.git("switch", "-qc", "dunning-emails")
    shifts(repo, (30, "gemini", "The first reminder goes out after seven days"))
    repo.git("switch", "-q", "main")
    repo.write("app.py", "LIMIT = 200\n")
    repo.commit("Lower the page size")
    shifts(repo, (26, "claude", "Lowered the page size"))
    repo.ok("capture", "--done", "January and February are backfilled", now=ago(9))


def podcast(folder):
    settings = f'[probes.tests]\nrun = "grep -q 500 app.py"\n[pipeline]\nunits = "episodes/*"\n{STAGES}'
    steps = ("Retry the upload when it times out", "Cache the intro music", "Trim the silence", "Record episode 3")
    repo = start(folder, "Publish an episode every Friday", settings, *steps)
    for number, made in enumerate((3, 2, 1), 1):
        for name in ("script.md", "voice.wav", "cut.mp4")[:made]:
            repo.write(f"episodes/ep{number}/{name}", name)
    shifts(
        repo,
        (190, "claude", "Episode 1 is out", "--fact", "The host takes MP3 at 128 kbit/s"),
        (50, "claude", "Voiced episode 2"),
    )
    repo.ok("spend", "authorize", "--limit", "40", "--unit", "USD", "--quote", "up to 40 dollars", now=ago(200))
    for item, cost in (("ep1-voice", "12.50"), ("ep2-voice", "11")):
        repo.ok("spend", "run", item, "--cost", cost, "--", "true", now=ago(52))
    repo.commit()
    repo.ok("night", "run", "--command", NIGHT, "--rounds", "3", now=ago(8))


def handbook(folder):
    repo = start(
        folder,
        "Every public function has an example that runs",
        '[probes.links]\nrun = "true"\n',
        "Rewrite the page on paging",
        "Check the examples in the FAQ",
    )
    shifts(repo, (98, "gemini", "Rewrote the quick start"), (20, "codex", "The examples on errors run"))
    repo.ok("rule", "add", "Use British spelling", now=ago(20))
    repo.ok("open", agent="codex", now=ago(0.05))


def make_projects(folder):
    """In an environment of their own, so that no setting or agent of the caller's has a say."""
    path = f"{Repo.bin_folder}{os.pathsep}{os.environ['PATH']}"
    os.environ.clear()
    os.environ.update(PATH=path, HOME=str(folder), SHIFTKIT_TRUST="all", LANG="C.UTF-8")
    (folder / ".gitconfig").write_text(
        "[user]\nname = Sam\nemail = sam@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    for make in (billing, podcast, handbook):
        make(folder / "code" / make.__name__)


def main():
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name).resolve()
        make_projects(folder)
        html = Project(folder).board(folder, html=True).html
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or sys.exit("Install Chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 1060})
        page.set_content(html)
        page.screenshot(path=CHECKOUT / "docs" / "board.png")


if __name__ == "__main__":
    main()
