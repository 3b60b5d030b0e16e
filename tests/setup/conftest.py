import shutil
from pathlib import Path

import pytest

from shiftkit.base import assets
from shiftkit.setup.install import set_up
from tests.support import Repo

REVIEWER = (
    '---\nname: shiftkit-reviewer\ndescription: Checks, 不改\ntools: Read, Grep\n---\n\nQuote """ and \\ as found.\n'
)


@pytest.fixture
def skills(tmp_path, monkeypatch):
    """Small skills and a reviewer in place of those that ship, so that a test can play a newer version."""
    shipped = Repo(tmp_path / "shipped")
    shutil.copytree(assets.asset_folder("templates"), shipped.path / "templates")
    shipped.write("templates/en/reviewer.md", REVIEWER)
    shipped.write("templates/zh/reviewer.md", REVIEWER)
    shipped.write("skills/shiftkit-open/SKILL.md", "---\nname: shiftkit-open\ndescription: Open.\n---\n\nRead first.\n")
    shipped.write("skills/shiftkit-more/SKILL.md", "| a | b |\n| --- | --- |\n| *More* | to read |\n")
    monkeypatch.setattr(assets, "asset_folder", shipped.path.joinpath)
    return Repo(shipped.path / "skills")


@pytest.fixture
def home():
    return Repo(Path.home())


@pytest.fixture
def install(repo, skills, home):
    def run(*shells, at=repo, language="en", env=None, **options):
        return set_up(at.path, shells, language=language, home=home.path, env=env or {}, **options)

    return run
