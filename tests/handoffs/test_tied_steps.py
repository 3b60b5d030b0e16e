"""A handoff and the step that it does; and a claim that git cannot take back."""

import pytest

from tests.support import offered


@pytest.mark.parametrize("terms", [("--summary", "add KiB to `app.py`."), ("--summary", "Units", "--step", "KiB")])
def test_a_step_waits_for_its_handoff_and_closes_when_it_is_verified(project, terms):
    project.ok("relay", "--next", "Add KiB to app.py", "--next", "Other")
    assert "will close the step: Add KiB" in project.ok("offer", "--to", "codex", "--acceptance", "ok", *terms)
    project.edit("STATUS.md", "- [ ] Add KiB to app.py", "- [ ] Add KiB to app.py today")
    assert offered(project) == ["Other"]
    project.ok("accept", "h-", agent="codex")
    project.ok("complete", "h-", "--artifact", "app.py", agent="codex")
    verdict = project.json("verify", "h-", "--criterion", "1")
    assert verdict["closed"] == ["Add KiB to app.py today"] and "Closed its step" in str(verdict["lines"])
    assert "- [x] Add KiB to app.py today" in project.read()


def test_a_step_is_free_again_when_its_handoff_comes_to_nothing(project):
    project.ok("relay", "--next", "Add KiB")
    terms = ("offer", "--to", "codex", "--acceptance", "ok", "--summary", "Units", "--step")
    assert project.json(*terms, "MiB")["error"]["code"] == "no_match"
    project.ok(*terms, "KiB")
    project.ok("reject", "h-", agent="codex")
    assert offered(project) == ["Add KiB"]


@pytest.mark.parametrize("undoing", [("stash",), ("reset", "--hard"), ("switch", "main")], ids=lambda words: words[0])
def test_a_claim_holds_across_the_repository(project, undoing):
    project.ok("offer", "--to", "any", "--summary", "Task", "--acceptance", "ok")
    project.commit()
    side = project.worktree("side")
    project.git("switch", "-qc", "feature")
    project.ok("accept", "h-", agent="codex")
    if "switch" in undoing:
        project.commit()
    project.git(*undoing)
    assert side.json("accept", "h-", agent="gemini")["error"]["code"] == "held"
