"""Run the ```console blocks of a Markdown file, and put in the output that they really print.

`python -m tests.transcripts FILE...` rewrites the files; `--print FILE` shows one instead.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"^```console\n(.*?)^```$", re.DOTALL | re.MULTILINE)
MARK = "@@ next command @@"
RANDOM_ID = re.compile(r"\b[a-z]-(?=[a-z]*\d|[a-z]{10}\b)[0-9a-z]{10}\b")
COMMIT_ID = re.compile(r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,64}\b|\b[0-9a-f]{7}\b")


def commands_in(block):
    """A command starts with `$ `, and goes on after a backslash or to the end of its here-document."""
    commands, lines = [], iter(block.splitlines())
    for line in lines:
        if line.startswith("$ "):
            command = [line[2:]]
            while command[-1].endswith("\\"):
                command.append(next(lines))
            if here := re.search(r"<<-?\s*['\"]?(\w+)", "\n".join(command)):
                while command[-1] != here[1]:
                    command.append(next(lines))
            commands.append("\n".join(command))
    return commands


def outputs_of(commands, source):
    """One bash runs them all, in an empty folder with a home of its own. EXAMPLES is the file's own folder."""
    with tempfile.TemporaryDirectory() as scratch:
        home, work = Path(scratch).resolve() / "home", Path(scratch).resolve() / "work"
        home.mkdir()
        work.mkdir()
        identity = "[user]\nname = Owner\nemail = owner@example.invalid\n[init]\ndefaultBranch = main\n"
        (home / ".gitconfig").write_text(identity)
        env = {name: os.environ[name] for name in ("PYTHONPYCACHEPREFIX", "TMPDIR") if name in os.environ}
        env |= {"HOME": str(home), "TZ": "UTC", "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        env |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        env |= {"EXAMPLES": str(source.resolve().parent)}
        if source.name.startswith("README"):
            # An example sets its own clock; a README has no room for that line.
            env["SHIFTKIT_NOW"] = "2026-03-02T18:00:00Z"
        script = home / "script.sh"
        script.write_text("".join(f"{c}\nkept=$?; echo '{MARK}'; (exit $kept)\n" for c in commands), encoding="utf-8")
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", script], cwd=work, env=env, encoding="utf-8", timeout=300, **streams)
        return done.stdout.replace(str(work), "/work").split(f"{MARK}\n")


def rerun(source):
    """The file's text with fresh output under each command."""
    text = source.read_text(encoding="utf-8")
    blocks = [commands_in(block) for block in BLOCK.findall(text)]
    outputs = iter(outputs_of([command for block in blocks for command in block], source))
    fresh = iter(["".join(f"$ {command}\n{next(outputs)}" for command in block) for block in blocks])
    return BLOCK.sub(lambda _: f"```console\n{next(fresh)}```", text)


def normalised(text):
    """Ids are numbered in order of appearance, so a wrong id still shows."""
    seen = {}
    text = RANDOM_ID.sub(lambda found: seen.setdefault(found[0], f"{found[0][0]}-#{len(seen)}"), text)
    return re.sub(r"\b\d+\.\ds\b", "0.0s", COMMIT_ID.sub("HASH", text))


if __name__ == "__main__":
    if sys.argv[1] == "--print":
        print(rerun(Path(sys.argv[2])), end="")
    else:
        for path in map(Path, sys.argv[1:]):
            path.write_text(rerun(path), encoding="utf-8")
