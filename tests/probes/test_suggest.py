import json

import pytest

from shiftkit.evidence.probes.suggest import suggest_probes
from tests.support import Repo


def package(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"pyproject.toml": "[project]", "package.json": "[", "Makefile": "test := 1\nbuild:\n"}, []),
        ({"tests/test_app.py": ""}, ["pytest -q"]),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, ["uv run pytest -q"]),
        ({"package.json": package(test="echo no test specified", lint="eslint --fix")}, []),
        ({"package.json": package(test="jest", lint="eslint"), "yarn.lock": ""}, ["yarn run lint", "yarn test"]),
        ({"Cargo.toml": ""}, ["cargo check --quiet", "cargo test --quiet"]),
        ({"go.mod": "", "Makefile": "test:\n\tgo test -race ./...\n"}, ["go vet ./...", "go test ./..."]),
        ({"Makefile": "lint check: build\n\t./verify\n"}, ["make lint", "make check"]),
    ],
)
def test_only_what_the_project_has(tmp_path, files, commands):
    for name, text in files.items():
        Repo(tmp_path).write(name, text)
    assert [suggestion.command for suggestion in suggest_probes(tmp_path)] == commands


def test_names_are_distinct_and_suites_stay_out_of_open(tmp_path):
    for name, text in {"pytest.ini": "", "package.json": package(test="jest"), "go.mod": ""}.items():
        Repo(tmp_path).write(name, text)
    at_open = {suggestion.name: "open" in suggestion.when for suggestion in suggest_probes(tmp_path)}
    assert at_open == {"vet": True, "tests": False, "npm-tests": False, "go-tests": False}
