"""A git remote as the arbiter among clones.

Each handoff has a ref outside the branches, whose commit message lists its steps. The remote moves a ref for only one
of the clones that expect its old value. Objects go to a scratch folder, so `.git` may be read-only and gains nothing.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from shiftkit.base.errors import Refused, ShiftkitError
from shiftkit.base.text import clip
from shiftkit.git import repository
from shiftkit.handoffs.copies import keep_heard, remote_name
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.state import KIND
from shiftkit.store.log_reader import parse_log
from shiftkit.store.records import Record, texts_of, to_line
from shiftkit.workspace.workspace import Workspace

TIMEOUT_SECONDS = 6
_NO_PROMPT = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "shiftkit"), ("EMAIL", "shiftkit@example.invalid"))
}
_FETCH = ("--quiet", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-auto-gc", "--no-recurse-submodules")
_PUSH = ("--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")


class NotPublished(Refused):
    """The remote is out of reach, would not take the push, or had moved on."""


class Arbiter:
    """`steps` are those on the remote when it was last read or written."""

    def __init__(self, ws: Workspace, handoff_id: str, scratch: Path) -> None:
        self.remote = remote_name(ws)
        self.steps: list[Record] = []
        self.reachable = False
        self._ws, self._id, self._scratch = ws, handoff_id, scratch
        self._ref = "refs/shiftkit/handoffs/" + re.sub(r"[^\w-]", "_", handoff_id)
        self._env = {"GIT_OBJECT_DIRECTORY": str(scratch)} | _NO_PROMPT
        self._commit = ""

    def read(self) -> None:
        self.reachable = False
        # Only a name from the clone's own settings: an address in a tracked file could make git run a program.
        if self.remote not in (self._ws.git.read("remote") or "").split("\n"):
            raise NotPublished(f"this clone has no git remote named {clip(self.remote, 40)!r}")
        listed = (line.split() for line in self._call("ls-remote", "--", self.remote, self._ref).splitlines())
        commit = next((fields[0] for fields in listed if fields[1:] == [self._ref]), "")
        if commit and commit != self._commit:
            # Should the ref move on meanwhile, this commit still arrives, as an ancestor.
            self._call("fetch", *_FETCH, "--", self.remote, self._ref)
            self.steps = self._steps_in(commit)
        self._commit, self.reachable = commit, True

    def publish(self, steps: Sequence[Record]) -> None:
        """Put these steps on the remote, if no one has since it was read. Otherwise it is read again."""
        commit = self._commit_of(steps)
        try:
            lease = f"--force-with-lease={self._ref}:{self._commit}"
            self._call("push", *_PUSH, lease, "--", self.remote, f"{commit}:{self._ref}")
            self._commit, self.steps = commit, list(steps)
        except NotPublished:
            # A push that timed out may have arrived all the same.
            self.read()
            if not any(step["id"] == steps[-1]["id"] for step in self.steps):
                raise

    def _steps_in(self, commit: str) -> list[Record]:
        found = self._ws.git.attempt("cat-file", "commit", commit, env=self._env)
        lines = "".join(f"{line}\n" for line in found.stdout.split("\n") if line.startswith("- {"))
        parsed = parse_log(lines.encode("utf-8", "replace"), self._ref)
        if found.code or parsed.damage:
            raise NotPublished(f"{self._ref} on {self.remote} cannot be read and could hide a claim")
        records = (entry.record for entry in parsed.entries)
        return [r for r in records if r["kind"].startswith(KIND) and texts_of(r, "of") == (self._id,)]

    def _commit_of(self, steps: Sequence[Record]) -> str:
        """The last step's random id makes it unique: git would report an identical push as a success."""
        file, run = self._scratch / "text", self._ws.git.run
        file.write_bytes(b"")
        tree = run("hash-object", "-w", "-t", "tree", str(file), env=self._env)
        lines = [f"{steps[-1]['kind']} {self._id}", "", *(f"- {to_line(step, ascii_only=True)}" for step in steps)]
        file.write_bytes("\n".join([*lines, ""]).encode())
        parents = ("-p", self._commit) if self._commit else ()
        return run("commit-tree", "--no-gpg-sign", *parents, "-F", str(file), tree, env=self._env | _IDENTITY)

    def _call(self, *args: str) -> str:
        from shiftkit.store import process

        seconds = self._ws.settings.table("sync").positive("timeout", TIMEOUT_SECONDS)
        command = ["git", "-c", "credential.interactive=false", "-c", "fetch.writeCommitGraph=false", *args]
        done = process.run(command, cwd=self._ws.root, timeout=seconds, env=git.environment(self._env), grace=0.5)
        if done.timed_out:
            raise NotPublished(f"{self.remote} did not answer within {seconds:g}s", code="timeout")
        if done.code != 0:
            raise NotPublished(f"git {args[0]} to {self.remote} failed: {clip(done.tail, 140)}")
        return done.output


@contextmanager
def arbiter_for(ws: Workspace, handoff_id: str) -> Iterator[Arbiter]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="shiftkit-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        if ws.git.location:
            (scratch / "info").mkdir()
            (scratch / "info" / "alternates").write_bytes(bytes(ws.git.location.common_dir / "objects") + b"\n")
        arbiter = Arbiter(ws, handoff_id, scratch)
        try:
            yield arbiter
        finally:
            if arbiter.steps:
                keep_heard(ws, handoff_id, arbiter.steps)


def tell_of_renewal(ws: Workspace, handoff_id: str) -> None:
    """After a capture, which must never fail for this. A claim that the remote has given to another is left so."""
    with suppress(ShiftkitError), arbiter_for(ws, handoff_id) as arbiter:
        arbiter.read()
        handoff = Ledger(ws, arbiter.steps).handoffs[handoff_id]
        if handoff.recorded == "accepted" and handoff.plays(ws.me, "holder"):
            arbiter.publish(handoff.records[1:])
