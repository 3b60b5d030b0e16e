import pytest


@pytest.mark.parametrize("mode", ["status", "package"])
def test_a_branch_is_summed_up_without_what_main_has(project, mode):
    project.write("shiftkit.toml", f'[relay]\non_branch = "{mode}"\n')
    project.ok("relay", "--done", "Set up", "--next", "Retry on 429", "--next", "Print the posters", "--commit")
    project.git("switch", "-qc", "retry")
    project.ok(
        "capture", "--goal", "Survive throttling", "--unverified", "Works on Windows", "--done", "# <!-- Backoff"
    )
    project.ok("capture", "--unverified", "Honours Retry-After", "--next", "Add jitter")
    project.ok("ask", "How many tries?", "--option", "Three", "--option", "Five")
    project.ok("ask", "Log each retry?")
    project.ok("decide", "1B", "--quote", "five")
    project.ok("relay", "--summary", "Retries work", "--close", "Retry on 429", "--keep", "Honours")
    assert project.ok("log", "--summary").split("\n\n") == [
        "## Goal",
        "Survive throttling",
        "## Built",
        "- \\# <\\!-- Backoff\n- Retry on 429\n- Honours Retry-After\n- Retries work",
        "## Decided",
        "- Decided (relayed by claude): How many tries? → Five",
        "## Not checked",
        "- Works on Windows",
        "## Left",
        "- Add jitter\n- Question for the owner: Log each retry?\n",
    ]


def test_a_stretch_of_time_is_summed_up_and_on_main_a_week(project):
    first = project.json("relay", "--done", "Set up", "--next", "Print the posters", now="2026-03-01T09:00:00Z")
    project.ok("relay", "--done", "Drew the map", now="2026-03-09T09:00:00Z")
    now = "2026-03-10T09:00:00Z"
    for since in ((), ("--since", "2d"), (first["id"],)):
        found = project.json("log", "--summary", *since, now=now)
        assert (found["built"], found["left"]) == (["Drew the map"], ["Print the posters"])
    assert project.ok("log", "--summary", now=now).startswith("Since 2026-03-03.\n")
    assert project.json("log", "--summary", "--since", "30d", now=now)["built"] == ["Set up", "Drew the map"]
    assert project.run("log", "--summary", "--path", "app.py").code == 2


def test_a_step_that_was_added_again_is_not_built(project):
    project.ok("capture", "--next", "Page it", "--close", "Page it")
    project.ok("capture", "--next", "Page it")
    summary = project.json("log", "--summary")
    assert (summary["built"], summary["left"]) == ([], ["Page it"])
