import subprocess
import sys
import zipfile

from tests.support import CHECKOUT


def test_the_wheel_carries_its_skills_and_templates_and_works_outside_the_checkout(repo, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path / "dist"]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    [wheel] = (tmp_path / "dist").iterdir()
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    env = {"PYTHONPATH": str(tmp_path / "site")}
    for command in (("init", "--language", "zh"), ("setup", "claude")):
        assert repo.spawn(*command, env=env).wait() == 0
    (tmp_path / "site" / "shiftkit" / "base" / "version.py").write_text('__version__ = "from the wheel"\n')
    assert "from the wheel" in repo.spawn("--version", env=env).communicate()[0]
    assert "AI 下一步" in repo.read()
    assert {path.name for path in (repo.path / ".claude" / "skills").iterdir()} == {
        path.name for path in (CHECKOUT / "skills").iterdir()
    }
    assert (tmp_path / "site" / "shiftkit" / "py.typed").exists()
