"""One conversation, as its shell's hooks and commands show it."""

import json
import subprocess


class Chat:
    def __init__(self, repo, name, shell="claude", **env):
        self.repo, self.name, self.shell, self.env = repo, name, shell, env

    def send(self, event, **fields):
        """What the hook said, to the model or to the user."""
        env = {"SHIFTKIT_DEBUG": "1"} | self.env
        process = self.repo.spawn("hook", "--shell", self.shell, agent="", stdin=subprocess.PIPE, env=env)
        payload = {"hook_event_name": event, "session_id": self.name, "cwd": str(self.repo.path)} | fields
        out, err = process.communicate(json.dumps(payload))
        assert (process.returncode, err) == (0, "")
        said = json.loads(out or "{}")
        return said.get("systemMessage") or said.get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def ask(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def stop(self, text=""):
        return self.send("Stop", last_assistant_message=text)

    def tool(self, name, **arguments):
        return self.send("PostToolUse", tool_name=name, tool_input=arguments)

    def read(self, path):
        return self.tool("Read", file_path=str(self.repo.path / path))

    def edit(self, path, text="changed\n"):
        self.repo.write(path, text)
        return self.tool("Edit", file_path=str(self.repo.path / path))

    def shell_command(self, command):
        subprocess.run(command, shell=True, cwd=self.repo.path, check=True, capture_output=True)
        return self.tool("Bash", command=command)

    def fail(self, command, output):
        return self.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=output)

    def shiftkit(self, *args, **options):
        return self.repo.json(*args, agent=self.shell, env={"SHIFTKIT_SESSION": self.name}, **options)


def local_text(repo):
    paths = (path for path in (repo.path / ".shiftkit").rglob("*") if path.is_file())
    return "\n".join(path.read_text(errors="replace") for path in paths)
