import os
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from shiftkit.base.local import LocalFolder
from shiftkit.evidence.probes.definition import Probe
from shiftkit.evidence.probes.results import last_results, not_run
from shiftkit.evidence.probes.runner import run_probes
from tests.support import CHECKOUT

NOW = datetime(2026, 3, 2, tzinfo=UTC)


def run(repo, *probes, now=NOW, **options):
    return run_probes(probes, repo.path, now=now, **options)


def states(results):
    return [result.state for result in results]


def test_every_state(repo):
    started = []
    results = run(
        repo,
        Probe("good", "echo $SCORE; echo noise >&2"),
        Probe("bad", "echo broken; false"),
        Probe("shaky", "test -e seen || { touch seen; false; }"),
        Probe("slow", "sleep 60", timeout=0.2),
        Probe("absent", "./absent"),
        Probe("windows", ""),
        progress=started.append,
        env={"SCORE": "42"},
    )
    assert states(results) == ["pass", "fail", "flaky", "timeout", "error", "not_run"]
    assert [result.name for result in results if result.red] == ["bad", "slow", "absent"]
    assert started == ["good", "bad", "bad", "shaky", "shaky", "slow", "absent"]
    assert (results[1].tail, repo.read(results[1].log)) == ("broken", "broken\n")
    assert last_results(LocalFolder(repo.path))["good"][:3] == ("pass", NOW, "42")
    assert repo.git("status", "--porcelain") == "?? seen"


def test_a_probe_that_does_not_fit_keeps_its_last_result_and_then_gives_way(repo):
    slow, quick = Probe("slow", "test ! -e stall || sleep 60"), Probe("quick", "true")
    run(repo, slow)
    repo.write("stall", "")
    cut = run(repo, slow, quick, budget=1, now=NOW + timedelta(hours=1))
    assert states(cut) == ["not_run", "not_run"]
    assert (cut[0].last_state, cut[0].last_at, cut[1].last_state) == ("pass", NOW, None)
    assert states(run(repo, slow, quick, budget=1, now=NOW + timedelta(hours=2))) == ["not_run", "pass"]
    (repo.path / "stall").unlink()
    assert states(run(repo, slow, budget=1, now=NOW + timedelta(days=2))) == ["pass"]


def test_a_failure_with_no_time_for_a_second_run_stays_red(repo):
    (result,) = run(repo, Probe("bad", "test -e seen && sleep 60; touch seen; false"), budget=1.5)
    assert (result.state, result.unconfirmed) == ("fail", True)


def test_skipping_shows_the_last_result(repo):
    probe = Probe("bad", "false")
    run(repo, probe)
    (result,) = not_run([probe], repo.path)
    assert (result.state, result.red, result.last_state, result.last_at) == ("not_run", False, "fail", NOW)


@pytest.mark.parametrize("pattern", ["src", "src/", "src/**", "**/*.py", "src/**/*.py", "s*/*/a.py", "src/[id]/a.py"])
def test_a_pass_is_reused_while_its_inputs_are_the_same(repo, pattern):
    repo.write(".gitignore", "cache/\n")
    repo.write("src/[id]/a.py", "1")
    probe = Probe("lint", "true", inputs=(pattern,))
    assert not run(repo, probe)[0].reused
    for name in ("src/[id]/a.py", "notes.md", "src/cache/b.py"):
        repo.write(name, "1")
    (again,) = run(repo, probe, now=NOW + timedelta(hours=1))
    assert (again.state, again.reused, again.last_at) == ("pass", True, NOW)
    repo.write("src/[id]/a.py", "2")
    assert not run(repo, probe)[0].reused
    assert not run(repo, probe._replace(command="true # changed"))[0].reused


@pytest.mark.parametrize(("command", "pattern"), [("false", "app.py"), ("true", "typo/**")])
def test_neither_a_failure_nor_a_pass_on_no_files_is_reused(repo, command, pattern):
    probe = Probe("lint", command, inputs=(pattern,))
    assert [run(repo, probe)[0].reused for _ in range(2)] == [False, False]


def test_parallel_neighbours_run_together_and_others_wait(repo):
    def meeting(mine, other):
        return Probe(mine, f"touch {mine}; until test -e {other}; do sleep 0.02; done", timeout=10, parallel=True)

    results = run(repo, meeting("a", "b"), meeting("b", "a"), Probe("after", "test -e a -a -e b"))
    assert [result[:2] for result in results] == [("a", "pass"), ("b", "pass"), ("after", "pass")]
    assert set(last_results(LocalFolder(repo.path))) == {"a", "b", "after"}


@pytest.mark.parametrize("parallel", [False, True])
def test_a_signal_ends_the_probes_and_records_no_verdict(repo, parallel):
    script = (
        "import datetime, pathlib; from shiftkit.evidence.probes.runner import Probe, run_probes;"
        f"slow = Probe('slow', 'echo $$ > new; mv new pid; exec sleep 60', parallel={parallel});"
        "run_probes([slow, Probe('next', 'touch next')], pathlib.Path.cwd(), now=datetime.datetime.now(datetime.UTC))"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=repo.path) as caller:
        while caller.poll() is None and not (repo.path / "pid").exists():
            time.sleep(0.02)
        caller.terminate()
    assert caller.returncode == -signal.SIGTERM
    assert not psutil.pid_exists(int(repo.read("pid"))) and not (repo.path / "next").exists()
    assert last_results(LocalFolder(repo.path)) == {}


def test_any_name_gets_a_log_of_its_own(repo):
    names = ["../../up", "测试", "检查", "Lint", "lint", "nul", "x" * 300]
    logs = [result.log for result in run(repo, *(Probe(name, "true") for name in names))]
    assert len({log.lower() for log in logs}) == len(names)
    assert all(os.path.dirname(log) == ".shiftkit/probes" and (repo.path / log).is_file() for log in logs)


def test_probes_run_where_nothing_can_be_kept(repo):
    repo.write(".shiftkit", "a file in the folder's place")
    (result,) = run(repo, Probe("good", "echo fine", inputs=("app.py",)))
    assert (result.state, result.tail, result.log) == ("pass", "fine", None)


@pytest.mark.parametrize("damage", ["{", '{"good": 1}', '{"good": [1, 2, 3]}', '{"good": {"state": [], "at": 1}}'])
def test_damaged_memory_is_no_memory(repo, damage):
    for name in ("results", "pace"):
        repo.write(f".shiftkit/probes/{name}.json", damage)
    assert states(run(repo, Probe("good", "true"), budget=30)) == ["pass"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_example_probe(repo, language):
    probe = Probe("config", f'"{sys.executable}" "{CHECKOUT}/templates/{language}/probe.py"')
    repo.write("config/a.json", "{}")
    assert states(run(repo, probe)) == ["pass"]
    repo.write("config/b.json", "{")
    (result,) = run(repo, probe)
    assert result.state == "fail" and "config/b.json" in result.tail
