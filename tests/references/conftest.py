from datetime import UTC, datetime

import pytest

from shiftkit.evidence.baselines import baselines
from shiftkit.evidence.model import Note
from shiftkit.evidence.notes import notes_in
from shiftkit.evidence.review import review
from shiftkit.workspace.state import Caller, State

CODE = {
    "shop/config.py": 'import os\n\nPAGE_SIZE = 100\nTIMEOUT_MS = 30_000\nREGION = "eu-west-1"\n'
    'DATABASE = os.environ["DATABASE_URL"]\nWORKERS = os.getenv("SHOP_WORKERS", "4")\n',
    "shop/export.py": "import csv\n\n\ndef write_rows(rows, out):\n"
    '    """One line each."""\n    csv.writer(out).writerows(rows)\n',
    "shop/cart.py": "class Cart:\n    def total_price(self):\n        return 0\n\n\n"
    "def checkout(cart):\n    return cart\n",
    "shop/cli.py": 'parser.add_argument("--dry-run", action="store_true")\nparser.add_argument("--jobs", default=4)\n',
    "web/api.ts": "export const MAX_RETRIES = 3;\n\nexport function fetchOrders(id: string) {\n  return id;\n}\n",
    "svc/main.go": "package main\n\nconst (\n\tmaxConns = 50\n\tIdleWait = 30 * time.Second\n)\n\n"
    "func (s *Server) ServeOrders() {}\n",
    "svc/Pool.java": "class Pool {\n    static final int POOL_LIMIT = 8;\n"
    "    public void drainQueue(int n) {\n    }\n}\n",
    "svc/lib.rs": "pub const BUFFER_LEN: usize = 4096;\npub fn parse_frame() {}\n",
    "settings.yaml": "server:\n  port: 8080\n  log_level: debug\n",
    "Makefile": "seed:\n\tpython -m shop.seed\n\nlint:\n\truff check\n",
    "package.json": '{\n  "scripts": {\n    "build:css": "sass a b",\n    "dev": "vite"\n  }\n}\n',
    "docs/设计.md": "# 设计\n",
}


class Shop:
    """A project in several languages, and the review of its notes."""

    def __init__(self, repo):
        self.repo = repo
        self.recorded = []

    def state(self):
        return State(self.repo.path, Caller(self.repo.path, lambda: datetime.now(UTC), lambda state: []))

    def type(self, *lines):
        self.repo.write("NOTES.md", "".join(f"{line}\n" for line in lines))
        self.repo.commit("Write notes")

    def record(self, *texts, role="note"):
        made = baselines(self.state(), texts)
        self.recorded += [
            Note("NOTES.md", 0, text, role, baseline=each) for text, each in zip(texts, made, strict=True)
        ]

    def review(self, budget=60):
        state = self.state()
        typed = notes_in(state, "NOTES.md", self.repo.read("NOTES.md")) if (state.root / "NOTES.md").exists() else []
        return review(state, [*typed, *self.recorded], budget=budget)

    def said(self):
        return [(mark.grade, mark.reason) for mark in self.review().marks]

    def change(self, path, old, new):
        """With no `old`, the file is written. With `old` as None, it is moved to `new`, or removed."""
        if old is None:
            text = self.repo.read(path)
            (self.repo.path / path).unlink()
            if new:
                self.repo.write(new, text)
        elif old:
            self.repo.edit(path, old, new)
        else:
            self.repo.write(path, new)

    def at(self, repo):
        other = Shop(repo)
        other.recorded = self.recorded
        return other


@pytest.fixture
def shop(repo):
    for path, text in CODE.items():
        repo.write(path, text)
    repo.commit("Open the shop")
    return Shop(repo)
