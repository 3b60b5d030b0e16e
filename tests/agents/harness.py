"""Run the real agent CLIs against `MockModel`: with no network, a scratch home, a bare environment and a fake key."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.agents.model import GEMINI_MODEL
from tests.support import CHECKOUT, Repo

# Read on import, since each test starts with an emptied environment.
CLI_FOLDER = Path(os.environ.get("SHIFTKIT_AGENT_CLIS", CHECKOUT / ".cache/agent-clis")) / "node_modules/.bin"
TIMEOUT = 120

CODEX_CONFIG = """\
model = "mock-model"
model_provider = "mock"

# Or Codex spends seconds after each turn on trying to send them.
[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""

HEADLESS = {
    "claude": ["-p", "--output-format", "stream-json", "--verbose", "--allowedTools", "Bash(shiftkit *)"],
    # Stands for the user who has trusted the project and approved its hooks. The sandbox is the default one.
    "codex": ["exec", "--json", "--trust", "--dangerously-bypass-hook-trust"],
    "gemini": ["--model", GEMINI_MODEL, "--approval-mode", "yolo"],
    "copilot": ["--allow-all-tools", "--no-auto-update"],
    # With a title, it does not ask the model for one.
    "opencode": ["run", "--title", "Work"],
}
OPENCODE_2 = [CLI_FOLDER.parent.parent / "opencode2/node_modules/.bin/opencode", *HEADLESS["opencode"], "--standalone"]


class NotIsolated(RuntimeError):
    pass


def require_isolation():
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        raise NotIsolated(
            f"a real CLI may only run where there is nothing but loopback, not {interfaces}; use scripts/test-agents"
        )


class Outcome(NamedTuple):
    """How a CLI ended, and the requests that it made of the model."""

    code: int
    out: str
    err: str
    requests: list

    @property
    def events(self):
        return [json.loads(line) for line in self.out.splitlines() if line.startswith("{")]


class Agents:
    """The CLIs as one user has them, all pointed at `model`."""

    def __init__(self, scratch, model):
        self.model = model
        self.home = scratch / "home"
        self.temporary = scratch / "tmp"
        self.bin_folder = scratch / "bin"
        for folder in (self.home / ".codex", self.temporary, self.bin_folder):
            folder.mkdir(parents=True)
        # Links to just these two, since their folders may also hold an agent CLI of the machine's own.
        for found in filter(None, map(shutil.which, ("node", "git"))):
            (self.bin_folder / Path(found).name).symlink_to(found)
        self.path = os.pathsep.join(map(str, (self.bin_folder, CLI_FOLDER, Repo.bin_folder, "/usr/bin", "/bin")))
        shutil.copy(Path.home() / ".gitconfig", self.home)
        (self.home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=model.url))
        # Codex runs commands in a login shell, and the system's profile may reset PATH.
        (self.home / ".profile").write_text(f"export PATH={shlex.quote(self.path)}\n")

        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{model.url}/v1", "apiKey": "fake"}}
        self.configure(
            ".config/opencode/opencode.json",
            {"model": "mock/mock", "snapshot": False, "provider": {"mock": provider | {"models": {"mock": {}}}}},
        )
        self.configure(
            ".gemini/settings.json",
            {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}},
        )

    def configure(self, name, settings):
        Repo(self.home).write(name, json.dumps(settings))

    def environment(self, *, subscription=False):
        """All that a CLI is given. Pass it to a program that starts the CLIs itself."""
        require_isolation()
        if not (CLI_FOLDER / "claude").exists():
            raise FileNotFoundError(f"no agent CLIs in {CLI_FOLDER}; use scripts/test-agents")
        return {
            "HOME": str(self.home),
            "PATH": self.path,
            "TMPDIR": str(self.temporary),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "DO_NOT_TRACK": "1",
            "SHIFTKIT_TRUST": "all",
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_OAUTH_TOKEN" if subscription else "ANTHROPIC_API_KEY": "fake",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "MOCK_KEY": "fake",
            "GEMINI_API_KEY": "fake",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            # Or it starts a second Node, only to give it more memory.
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "fake",
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "npm_config_offline": "true",
            # Copilot CLI unpacks itself there, which takes seconds.
            "XDG_CACHE_HOME": str(CLI_FOLDER.parent / ".cache"),
        }

    def run(self, *command, cwd, stdin="", env=None, subscription=False):
        """Run any program in that environment, and leave none of its process group behind."""
        seen = len(self.model.requests)
        with subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=self.environment(subscription=subscription) | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                out, err = process.communicate(stdin, timeout=TIMEOUT)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        return Outcome(process.returncode, out, err, self.model.requests[seen:])

    def converse(self, shell, repo, *steps, prompt="continue", flags=(), **options):
        """One headless conversation in `repo`, which the user trusts, and in which the model plays `steps`."""
        self.configure(".gemini/trustedFolders.json", {str(repo.path): "TRUST_FOLDER"})
        self.configure(".copilot/config.json", {"trustedFolders": [str(repo.path)]})
        self.model.play(*steps)
        command = OPENCODE_2 if shell == "opencode2" else [shell, *HEADLESS[shell]]
        return self.run(*command, *flags, cwd=repo.path, stdin=prompt, **options)
