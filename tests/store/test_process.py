import os
import signal
import subprocess
import sys
import time
import tracemalloc

import psutil
import pytest

from shiftkit.base import process

SLEEPER = "sh -c 'trap \"\" TERM; echo $$ > pid; exec sleep 60'"


def written_pid(folder):
    for _ in range(1000):
        if (folder / "pid").exists() and (text := (folder / "pid").read_text()):
            return int(text)
        time.sleep(0.02)
    raise AssertionError("the command never started")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_text_goes_through_the_shell(tmp_path):
    done = process.run("echo $WHO; echo oops >&2; exit 3", cwd=tmp_path, timeout=20, env={"WHO": "世界"})
    assert (done.code, done.timed_out, done.output) == (3, False, "世界")
    assert sorted(done.tail.splitlines()) == ["oops", "世界"]


@pytest.mark.parametrize(("command", "output"), [(["wc", "-c"], "1000000"), (["echo", "$HOME"], "$HOME")])
def test_a_list_is_run_as_it_is_and_may_ignore_its_input(tmp_path, command, output):
    assert process.run(command, cwd=tmp_path, timeout=20, stdin=b"x" * 1_000_000).output.strip() == output


@pytest.mark.parametrize("command", ["./absent", ["./absent"], "./plain", ["./plain"], "a\0b"])
def test_a_command_that_cannot_start(tmp_path, command):
    (tmp_path / "plain").write_text("")
    done = process.run(command, cwd=tmp_path, timeout=20)
    assert done.could_not_start and done.tail


@pytest.mark.parametrize("start", ["{} &", "{detach} {} &", "({detach} {} &);", "env -i {detach} {} &"])
def test_a_time_out_ends_every_descendant(tmp_path, start):
    detach = f"{sys.executable} -S -c 'import os, sys; os.setsid(); os.execvp(sys.argv[1], sys.argv[1:])'"
    command = f"{start.format(SLEEPER, detach=detach)} echo begun; sleep 60"
    done = process.run(command, cwd=tmp_path, timeout=1.5, grace=0.1)
    assert (done.code, done.timed_out, done.output) == (None, True, "begun")
    assert is_gone(written_pid(tmp_path))


def test_term_comes_before_kill(tmp_path):
    done = process.run("trap 'echo tidied; exit' TERM; sleep 60 & wait", cwd=tmp_path, timeout=0.5)
    assert (done.timed_out, done.output) == (True, "tidied")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_tree_and_then_takes_effect(tmp_path, name):
    number = getattr(signal, name)
    script = (
        f"import signal, sys; from shiftkit.base.process import run; signal.signal({number}, signal.SIG_DFL);"
        "run(sys.argv[1], cwd='.', timeout=60, grace=0.1)"
    )
    with subprocess.Popen([sys.executable, "-c", script, f"{SLEEPER} & wait"], cwd=tmp_path) as caller:
        pid = written_pid(tmp_path)
        caller.send_signal(number)
    assert caller.returncode == -number
    assert is_gone(pid)


def test_a_background_child_is_neither_awaited_nor_ended(tmp_path):
    done = process.run(f"{SLEEPER} & printf done", cwd=tmp_path, timeout=30)
    pid = written_pid(tmp_path)
    survived = not is_gone(pid)
    os.kill(pid, signal.SIGKILL)
    assert (done.code, done.output, survived) == (0, "done", True)


def test_output_is_masked_even_when_split_or_coloured(tmp_path):
    half = "aB3" * 6
    command = f"printf 'use ghp_\\033[1m{half}'; sleep 0.1; printf '{half} \\377\\r\\n'"
    done = process.run(command, cwd=tmp_path, timeout=20, log=tmp_path / "logs" / "run.log")
    assert done.tail == "use [masked] \ufffd"
    assert (tmp_path / "logs" / "run.log").read_bytes().decode() == done.tail + "\n"


@pytest.mark.parametrize("filler", ["yes 0123456789", "cat /dev/zero"])
def test_huge_output_takes_little_memory_and_disk(tmp_path, monkeypatch, filler):
    monkeypatch.setattr(process, "LOG_LIMIT", 100_000)
    tracemalloc.start()
    done = process.run(f"{filler} | head -c 8000000; echo; echo last", cwd=tmp_path, timeout=60, log=tmp_path / "log")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    log = (tmp_path / "log").read_text()
    assert peak < 3_000_000 and len(log) < 300_000 and len(done.tail) <= process.TAIL_CHARACTERS
    assert done.tail.endswith("last") and log.endswith("last\n") and "the log stops here" in log


def test_a_log_that_cannot_be_written_is_skipped(tmp_path):
    (tmp_path / "file").write_text("")
    done = process.run("echo fine", cwd=tmp_path, timeout=20, log=tmp_path / "file" / "log")
    assert (done.code, done.output, done.logged) == (0, "fine", False)
