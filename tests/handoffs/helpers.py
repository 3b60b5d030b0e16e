"""Short ways to bring a handoff to a state."""

import json


def at(clock, day=2):
    return f"2026-03-{day:02}T{clock}:00Z"


def offer(repo, *flags, to="codex", summary="Retry on 429", **options):
    criteria = () if "--probe" in flags else ("--acceptance", "It retries")
    return json.loads(repo.ok("offer", "--to", to, "--summary", summary, *criteria, *flags, "--json", **options))["id"]


def completed(repo, *flags):
    name = offer(repo, *flags)
    repo.ok("accept", name, agent="codex")
    repo.write("retry.py", "TRIES = 3\n")
    repo.ok("complete", name, "--artifact", "retry.py", agent="codex")
    return name


def state(repo, name, **options):
    return repo.json("show", name, **options)["state"]


def inbox(repo, *flags, **options):
    return repo.json("inbox", *flags, **options)["handoffs"]


def refused(repo, *args, code=1, **options):
    """The message of a call that must fail and write nothing."""
    before = repo.files()
    result = repo.run(*args, **options)
    assert (result.code, repo.files()) == (code, before), result
    assert len(result.err.splitlines()) <= 2
    return result.err


def race(repos, name):
    """The exit codes of one accept in each of these folders, all at once, each by another agent."""
    racers = [repo.spawn("accept", name, agent=f"agent{number}") for number, repo in enumerate(repos)]
    for racer in racers:
        racer.communicate(timeout=120)
    return [racer.returncode for racer in racers]
