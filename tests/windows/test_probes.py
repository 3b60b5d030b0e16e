import ctypes
import sys

import psutil
import pytest

from shiftkit.base import process

PYTHON = f'"{sys.executable}"'


def probe(repo, command, timeout=60):
    repo.write("shiftkit.toml", f"[probes.p]\nrun = 'false'\nrun_windows = '''{command}'''\ntimeout = {timeout}\n")
    return repo.json("probe", "run", "p")["probes"][0]


@pytest.mark.parametrize(
    ("command", "state"),
    [
        (f'{PYTHON} -c "print(1)"', "pass"),
        ("tools\\check", "fail"),
        ("echo fine\nexit 1", "fail"),
        ("no-such-program", "error"),
        # The real cmd exits 1 by itself here, where wine's exits 9009.
        ("no-such-program --flag & exit 1", "error"),
    ],
)
def test_states(repo, command, state):
    repo.write("tools/check.cmd", "@exit /b 1\r\n")
    assert probe(repo, command)["state"] == state


def test_output_in_the_code_page_and_in_utf8(tmp_path):
    page = f"cp{ctypes.windll.kernel32.GetConsoleOutputCP() or ctypes.windll.kernel32.GetOEMCP()}"
    said = "25°\r\n".encode(page) + "通过".encode()
    (tmp_path / "say.py").write_text(f"import os; os.write(1, {said!r})")
    assert process.run(f"{PYTHON} say.py", cwd=tmp_path, timeout=60).tail == "25°\n通过"


def test_a_time_out_ends_children_and_orphans(repo):
    repo.write("sleeper.py", "import os, time\nopen(f'{os.getpid()}.pid', 'w').close()\ntime.sleep(600)\n")
    repo.write("parent.py", "import subprocess, sys\nsubprocess.Popen([sys.executable, 'sleeper.py'])\n")
    assert probe(repo, f"{PYTHON} parent.py & {PYTHON} sleeper.py", timeout=8)["state"] == "timeout"
    assert [psutil.pid_exists(int(path.stem)) for path in repo.path.glob("*.pid")] == [False, False]
