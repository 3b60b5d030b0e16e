"""The local files that release 0.2 kept beside the trail. They name their working tree, so they are written here."""

import json

import pytest

from shiftkit.workspace.identity import tree_tag
from tests.handoffs.helpers import offer, state

JOURNAL, MOVES = ".shiftkit/spend/journal.json", ".git/.shiftkit/handoffs/steps.json"


def journal(tree):
    frame = {"v": 1, "at": "2026-03-02T10:00:00Z", "by": "claude", "tree": tree, "unit": "USD"}
    records = [
        frame | {"id": "p-authorize0", "kind": "spend.authorize", "limit": "10", "authority": "relayed", "quote": "ok"},
        frame | {"id": "p-reserve000", "kind": "spend.reserve", "item": "shot", "cost": "8", "attempt": "first"},
    ]
    return json.dumps({"tree": tree, "authorization": "p-authorize0", "records": records})


def totals(repo):
    status = repo.json("spend", "status")
    return status["authorized"], status["held"], status["left"]


@pytest.fixture
def rewound(project):
    """Git has taken the spending out of the trail, and only the journal knows of it."""
    project.write(".shiftkit/.gitignore", "*\n")
    project.write(JOURNAL, journal(tree_tag(project.path)))
    return project


def test_spending_counts_before_anything_is_written(rewound):
    assert totals(rewound) == (True, "8", "2")
    assert "1 paid attempt open" in rewound.ok("open")
    assert (rewound.git("status", "--porcelain").strip(), (rewound.path / JOURNAL).exists()) == ("", True)


def test_the_next_payment_moves_the_spending_into_the_side_log(rewound):
    assert rewound.run("spend", "reserve", "more", "--cost", "3").code == 1
    rewound.ok("spend", "reserve", "more", "--cost", "1")
    rewound.git("stash", "--include-untracked")
    assert (totals(rewound), (rewound.path / JOURNAL).exists()) == ((True, "9", "1"), False)


def test_a_journal_that_came_with_a_copied_folder_grants_nothing(project):
    project.write(JOURNAL, journal("elsewher"))
    assert project.json("spend", "reserve", "more", "--cost", "1")["error"]["code"] == "not_authorized"


def test_a_claim_that_only_the_copies_hold_stands_before_and_after_they_are_moved(project):
    name = offer(project)
    project.commit()
    project.ok("accept", name, agent="codex")
    claim = json.loads(project.read("handoffs/TRAIL.yaml").splitlines()[-1][2:])
    project.git("checkout", ".")
    (project.path / ".git/.shiftkit/side-log.json").unlink()
    assert state(project, name) == "offered"
    project.write(MOVES, json.dumps({name: [claim]}))
    assert state(project, name) == "accepted"
    project.ok("accept", offer(project, summary="Another"), agent="codex")
    assert (state(project, name), (project.path / MOVES).exists()) == ("accepted", False)
