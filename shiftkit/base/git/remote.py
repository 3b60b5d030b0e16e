"""Texts kept on a remote, as the commit messages of refs outside the branches.

Objects go to a scratch folder, so `.git` may be read-only and gains nothing. Nothing prompts, and every call that
touches the network has a time limit.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shiftkit.base import process
from shiftkit.base.errors import Refused
from shiftkit.base.git.repository import Git
from shiftkit.base.git.runner import environment, fields_of
from shiftkit.base.messages import msg
from shiftkit.base.text import clip

_NO_PROMPT = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "shiftkit"), ("EMAIL", "shiftkit@example.invalid"))
}
_CONFIG = ("-c", "credential.interactive=false", "-c", "fetch.writeCommitGraph=false")
_FETCH = ("--quiet", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-auto-gc", "--no-recurse-submodules")
_PUSH = ("--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")


class NotPublished(Refused):
    """The remote is out of reach, would not take the push, or had moved on."""


class Remote:
    def __init__(self, git: Git, name: str, seconds: float, scratch: Path) -> None:
        self.name = name
        self._git, self._seconds, self._scratch = git, seconds, scratch
        self._env = {"GIT_OBJECT_DIRECTORY": str(scratch)} | _NO_PROMPT

    def tip(self, ref: str) -> str:
        """The commit that the ref names there; empty if it has none."""
        # Only a name from the clone's own settings: an address in a tracked file could make git run a program.
        if self.name not in fields_of(self._git.ask("remote"), "\n"):
            raise NotPublished(msg("this clone has no git remote named {name!r}", name=clip(self.name, 40)))
        listed = (line.split() for line in self._call("ls-remote", "--", self.name, ref).splitlines())
        return next((fields[0] for fields in listed if fields[1:] == [ref]), "")

    def fetch_text(self, ref: str, commit: str) -> str | None:
        """A commit of the ref, with its headers; None if it cannot be read."""
        # Should the ref move on meanwhile, this commit still arrives, as an ancestor.
        self._call("fetch", *_FETCH, "--", self.name, ref)
        found = self._git.attempt("cat-file", "commit", commit, env=self._env)
        return None if found.code else found.stdout

    def push_text(self, ref: str, text: str, *, onto: str) -> str:
        """Add a commit with this message, if the ref still names `onto`. Git takes an identical push for a success."""
        file, run = self._scratch / "text", self._git.run
        file.write_bytes(b"")
        tree = run("hash-object", "-w", "-t", "tree", str(file), env=self._env)
        file.write_bytes(text.encode())
        parents = ("-p", onto) if onto else ()
        commit = run("commit-tree", "--no-gpg-sign", *parents, "-F", str(file), tree, env=self._env | _IDENTITY)
        self._call("push", *_PUSH, f"--force-with-lease={ref}:{onto}", "--", self.name, f"{commit}:{ref}")
        return commit

    def _call(self, verb: str, *args: str) -> str:
        command = self._git.command(*_CONFIG, verb, *args)
        done = process.run(command, cwd=self._git.folder, timeout=self._seconds, env=environment(self._env), grace=0.5)
        if done.timed_out:
            reason = msg("{remote} did not answer within {seconds:g}s", remote=self.name, seconds=self._seconds)
            raise NotPublished(reason, code="timeout")
        if done.code != 0:
            reason = msg(
                "git {verb} to {remote} failed: {tail}", verb=verb, remote=self.name, tail=clip(done.tail, 140)
            )
            raise NotPublished(reason)
        return done.output


@contextmanager
def remote_of(git: Git, name: str, seconds: float) -> Iterator[Remote]:
    with tempfile.TemporaryDirectory(prefix="shiftkit-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        if git.location:
            (scratch / "info").mkdir()
            (scratch / "info" / "alternates").write_bytes(bytes(git.location.common_dir / "objects") + b"\n")
        yield Remote(git, name, seconds, scratch)
