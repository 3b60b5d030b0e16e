import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

KEPT_VARIABLES = {"PATH", "SYSTEMROOT", "TMPDIR", "PYTHONPYCACHEPREFIX", "PYTEST_CURRENT_TEST"}
# Windows, and wine, need these too.
KEPT_VARIABLES |= {"COMSPEC", "PATHEXT", "TEMP", "TMP", "WINEPREFIX", "WINEDEBUG", "WINEDLLOVERRIDES"}


@pytest.fixture(autouse=True)
def bare_environment(tmp_path_factory, monkeypatch):
    """No test sees the real home folder, git settings, or the agent that may be running the suite."""
    for name in set(os.environ) - KEPT_VARIABLES:
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
    for name, value in {"HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1", "LANG": "C.UTF-8", "TZ": "UTC"}.items():
        monkeypatch.setenv(name, value)
    # Tests write their own settings, as CI does. Those of approval itself ask for `wary`.
    monkeypatch.setenv("SHIFTKIT_TRUST", "all")
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("PATH", Repo.bin_folder + os.pathsep + os.environ["PATH"])


@pytest.fixture
def wary(bare_environment, monkeypatch):
    """The default: nothing is approved yet."""
    monkeypatch.delenv("SHIFTKIT_TRUST")


@pytest.fixture
def repo(tmp_path):
    """A git repository with one commit and no shiftkit files."""
    return Repo.create(tmp_path / "shop")


@pytest.fixture
def project(repo):
    """A repository after `init`, committed."""
    repo.ok("init")
    repo.commit("Add shiftkit")
    return repo
