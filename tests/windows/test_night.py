import sys

import psutil

AGENT = """
import os, subprocess, sys
sys.stdin.buffer.read()
if os.environ["SHIFTKIT_ROUND"] == "1":
    open("重试.py", "w").write("RETRIES = 3\\n")
    left = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    open(sys.argv[1], "w").write(str(left.pid))
    subprocess.run('shiftkit capture --close "Add retries" --pitfall "时钟是 UTC"', shell=True, check=True)
else:
    open("app.py", "w").write("LIMIT = 0\\n")
"""


def test_a_night_keeps_one_round_rolls_back_another_and_is_adopted(project, tmp_path):
    (tmp_path / "agent.py").write_text(AGENT, encoding="utf-8")
    project.write("shiftkit.toml", "[probes.limit]\nrun = 'python -B -c \"import app; assert app.LIMIT\"'\n")
    project.ok("relay", "--next", "Add retries", "--next", "Tune the limit", "--no-probes")
    project.commit()
    agent = f'"{sys.executable}" "{tmp_path / "agent.py"}" "{tmp_path / "pid"}"'
    report = project.json("night", "run", "--command", agent, "--rounds", 2)
    assert [each["outcome"] for each in report.get("rounds", ())] == ["kept", "rolled_back"], report
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    project.ok("night", "adopt")
    assert (project.read("重试.py").strip(), project.read("app.py")) == ("RETRIES = 3", "LIMIT = 500\n")
    assert "时钟是 UTC" in project.read()
    assert (project.git("branch", "--list", "night/*"), len(project.git("worktree", "list").splitlines())) == ("", 1)
