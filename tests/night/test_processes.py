"""However a night ends, none of its processes is left, and there is a report."""

import signal
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from shiftkit.fronts.project import Project

# One in a session of its own, and one with an emptied environment.
STRAYS = """\
python -Sc "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(60)" > "$OUT/detached" &
env -i sleep 60 & echo $! > "$OUT/bare"
while [ ! -s "$OUT/detached" ]; do sleep 0.02; done
"""
HANG = f'echo half > half.py\n{STRAYS}echo $$ > "$OUT/agent"; sleep 60'


def wait_for(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def survivors(shop):
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    files = [path for name in ("detached", "bare", "agent") if (path := shop.path.parent / name).exists()]
    assert files
    return [path.name for path in files for pid in path.read_text().split() if is_alive(int(pid))]


@contextmanager
def supervisor(shop, *rounds):
    """A real supervisor, once its last round hangs."""
    with shop.spawn("night", "run", "--command", shop.script(*rounds), "--for", "2m") as process:
        try:
            wait_for(lambda: (shop.path.parent / "agent").exists() or process.poll() is not None)
            yield process
        finally:
            process.kill()


def test_a_hanging_round_times_out_and_what_a_finished_one_leaves_is_ended_at_once(shop):
    left = []

    def progress(line):
        if line.startswith(("1. ", "2. ")):
            left.append(survivors(shop))

    night = Project(shop.path, progress=progress).night
    report = night.run(command=shop.script(HANG, f'rm "$OUT/detached"\n{STRAYS}'), rounds=2, round_timeout="1s")
    assert (report.rounds[0].outcome, report.rounds[0].files) == ("timeout", ("half.py",))
    assert not (shop.night_tree().path / "half.py").exists()
    assert left == [[], []]


def test_stop_from_elsewhere_and_one_night_at_a_time(shop):
    other = shop.worktree("other")
    with supervisor(shop, HANG) as process:
        status = other.json("night", "status")
        assert (status["running"], status["doing"]) == (True, "round 1 (claude): Add retries")
        for refused in (
            other.run("night", "run", "--command", "true"),
            shop.run("night", "start"),
            shop.run("night", "adopt"),
        ):
            assert (refused.code, "night stop" in refused.err) == (1, True)

        report = other.json("night", "stop")

        assert (report["reason"], [each["outcome"] for each in report["rounds"]]) == ("stopped", ["stopped"])
        assert survivors(shop) == []
        assert process.wait(30) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_night(shop, number):
    with supervisor(shop, HANG) as process:
        process.send_signal(number)
        process.communicate(timeout=30)
    assert survivors(shop) == []
    assert shop.json("night", "report")["reason"] == "stopped"


def test_a_killed_supervisor_leaves_not_even_what_ignores_term_and_its_work_can_be_adopted(shop):
    with supervisor(shop, "echo 1 > one.py", f"trap '' TERM\n{HANG}") as process:
        process.kill()
    report = shop.json("night", "report")
    assert (report["state"], report["reason"]) == ("ended", "killed")
    assert shop.json("night", "adopt")["files"] == ["one.py"]
    assert "+half" in shop.read(f".shiftkit/night/{report['id']}/round-2.patch")
    wait_for(lambda: not survivors(shop))


def test_the_deadline_holds_across_a_sleep(shop):
    def clock():
        slept = (shop.path.parent / "asleep").exists()
        return datetime.now(UTC) + timedelta(hours=9 * slept)

    told = []
    project = Project(shop.path, clock=clock, progress=told.append)
    report = project.night.run(command=shop.script('touch "$OUT/asleep"; sleep 60'))
    assert (report.reason, [each.outcome for each in report.rounds]) == ("deadline", ["timeout"])
    assert "round 1 (night): Add retries" in told


def test_a_frozen_clock_is_no_way_past_the_deadline(shop):
    report = shop.night("sleep 60", flags=("--for", "1s"), now="2026-03-02T22:00:00Z")
    assert report["reason"] == "deadline"
