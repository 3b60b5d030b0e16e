"""Clones that work at random and merge in random order, with real git.

    python -m tests.parallel.simulation [SEED...]

The seed fixes what is done, and the record ids. Every other clone has no driver and no `merge=union`.
With an even seed, branches keep to their own files. With a multiple of three, nobody writes on main either.
A run that fails leaves its clones behind.
"""

import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

from shiftkit import Project
from shiftkit.base.errors import Refused
from shiftkit.status.outline import item_key
from tests.support import Repo

VERBS = ("Parse", "Print", "Price", "Check", "Draw", "Import", "Test", "Rename")
THINGS = ("dates", "posters", "fares", "tides", "berths", "tickets", "routes", "crews")
WEIGHTS = {"capture": 5, "relay": 5, "correct": 2, "hand_off": 4, "edit": 3, "branch": 3, "stream": 2}
STREAMS = ("maps", "fares")


class Clone:
    """`knows` has what the clone should know by now, kept apart from shiftkit."""

    def __init__(self, world, number):
        self.repo = world.remote.clone(f"clone{number}")
        self.name = f"agent{number}"
        self.skew = timedelta(minutes=world.random.randint(-20, 20))
        self.project = Project(self.repo.path, agent=self.name, clock=lambda: world.now + self.skew)
        self.knows = {kind: set() for kind in ("opened", "closed", "excused", "pitfalls", "records")}
        if number % 2:
            self.repo.write(".git/info/attributes", "* merge=text\n")
        else:
            self.project.init()

    def steps(self):
        return self.project.context().next

    def all_steps(self):
        """Main's, and those of each stream that the file has."""
        streams = re.findall(r"(?m)^## Stream: `(\w+)`$", self.project._state().status.text)
        own = [step for name in dict.fromkeys(streams) for step in self.project.context(stream=name).next]
        main = self.steps()
        return [*main, *(step for step in own if step.text not in {each.text for each in main})]

    def state(self):
        # By one clock, since an offer may be about to expire.
        self.skew = timedelta()
        facts = [(fact.id, fact.text, fact.state) for fact in self.project.facts.list(all=True)]
        handoffs = self.project.handoffs.inbox(mermaid=True).lines
        return self.repo.files(), facts, self.all_steps(), handoffs


class World:
    def __init__(self, folder, seed, clones, by_pull_request):
        self.by_pull_request = by_pull_request
        self.random = random.Random(seed)
        self.now = datetime(2026, 3, 2, tzinfo=UTC)
        self.counts = Counter()
        self.offers = []
        first = Repo.create(folder / "first")
        if by_pull_request:
            first.write("docs/pull_request_template.md", "What changed?\n")
        Project(first.path, agent="first").init()
        first.commit()
        self.remote = first.clone("remote.git", "--bare")
        self.clones = [Clone(self, number) for number in range(clones)]
        self.pushed = {kind: set() for kind in self.clones[0].knows}

    def text(self):
        self.counts["texts"] += 1
        return f"{self.random.choice(VERBS)} the {self.random.choice(THINGS)} of batch {self.counts['texts']}."

    def notes(self, clone, stream=None):
        step, pitfall, steps = self.text(), self.text(), clone.project.context(stream=stream).next
        notes = {self.random.choice(["next", "next", "next_first"]): [step], "done": [self.text()]}
        clone.knows["opened"].add(step)
        if self.random.random() < 0.4:
            notes |= {"pitfalls": [pitfall], "facts": [self.text()]}
            clone.knows["pitfalls"].add(pitfall)
        if steps and self.random.random() < 0.7:
            old = self.random.choice(steps[:4]).text
            notes[self.random.choice(["close", "close", "drop"])] = [old]
            clone.knows["closed"].add(old)
        return notes

    def capture(self, clone):
        saved = clone.project.capture(**self.notes(clone))
        return [saved.id, *saved.facts]

    def relay(self, clone, stream=None):
        clone.repo.write(f"work/{self.counts['texts']}.py", self.text())
        # Once a relay has reported a step that came back, the file wins.
        clone.knows["excused"].update(step.text for step in clone.all_steps() if step.closed_on)
        goal = self.text() if self.random.random() < 0.2 else None
        saved = clone.project.relay(goal=goal, stream=stream, **self.notes(clone, stream))
        return [saved.id, *saved.facts]

    def stream(self, clone):
        return self.relay(clone, self.random.choice(STREAMS))

    def branch(self, clone):
        """Work on a branch while main moves on, then merge or squash it. Main keeps its goal."""
        repo, name = clone.repo, f"{clone.name}-{self.random.choice(THINGS)}"
        repo.git("checkout", "-qB", name)
        records = [clone.project.capture(goal=self.text()).id]
        for _ in range(self.random.randint(1, 3)):
            records += self.relay(clone)
            repo.commit(f"On {name} at {self.now}")
        repo.git("checkout", "-q", "main")
        goal = self.text()
        clone.knows["excused"].update(step.text for step in clone.all_steps() if step.closed_on)
        records += [clone.project.relay(goal=goal).id]
        repo.commit(f"On main at {self.now}")
        repo.git("merge", self.random.choice(["--no-ff", "--squash"]), "--no-commit", name, check=False)
        if repo.git("ls-files", "--unmerged"):
            assert not self.by_pull_request, f"a pull request conflicts in {repo.path}"
            self.resolve(clone)
        repo.commit(f"Merge {name} at {self.now}")
        repo.git("branch", "-qD", name)
        assert goal in clone.project.context().text
        records += [clone.project.capture().id] if self.by_pull_request else []
        self.audit(clone)
        return records

    def correct(self, clone):
        facts = clone.project.facts
        known = sorted(facts.list(), key=lambda fact: fact.text)
        return [(facts.correct(self.random.choice(known).id, self.text()) if known else facts.add(self.text())).id]

    def hand_off(self, clone):
        handoffs = clone.project.handoffs
        moves = [
            lambda name: handoffs.verify(name, "Looked at it", accept_all_criteria=True),
            lambda name: handoffs.complete(name, "Done", source_refs=["the log"]),
            lambda name: handoffs.accept(name, lease="30d"),
        ]
        for name in [name for name in self.offers if name in clone.knows["records"]][-4:]:
            for move in moves if self.random.random() < 0.7 else ():
                try:
                    return [move(name).record]
                except Refused:
                    continue
        self.offers.append(handoffs.offer(self.text(), to="any", acceptance=["It works"]).id)
        return self.offers[-1:]

    def edit(self, clone):
        """Type a step, and tick or delete another. Half of the time no command sees it before the commit."""
        step, steps = self.text(), clone.steps()
        clone.repo.edit("STATUS.md", "## Next\n", f"## Next\n- [ ] {step}\n")
        clone.knows["opened"].add(step)
        if steps:
            old = self.random.choice(steps).text
            clone.repo.edit("STATUS.md", f"- [ ] {old}\n", self.random.choice([f"- [x] {old}\n", ""]))
            clone.knows["closed"].add(old)
        saved = [clone.project.capture().id] if self.random.random() < 0.5 else []
        if steps and item_key(old) not in clone.project._state().ledger.closed:
            # Only the trail flags a step that comes back.
            clone.knows["excused"].add(old)
        return saved

    def resolve(self, clone):
        path = clone.repo.path
        assert (path / ".git/info/attributes").exists(), f"the driver left a conflict in {path}"
        result = clone.project.resolve()
        assert not result.conflicts + result.others, (path, result.lines)
        self.counts["resolve"] += 1

    def take_in(self, clone, source, knows, way):
        repo = clone.repo
        repo.git("fetch", "-q", source.path, "main")
        repo.git(way, "FETCH_HEAD", check=False)
        self.counts[way] += 1
        while repo.git("ls-files", "--unmerged"):
            self.resolve(clone)
            repo.git("-c", "core.editor=true", way, "--continue", check=False)
        assert repo.git("status", "--porcelain", "--branch").count("\n") == 0
        assert repo.git("branch", "--show-current") == "main"
        for kind, known in knows.items():
            clone.knows[kind] |= known
        self.audit(clone)

    def sync(self, clone):
        """With the remote, or straight from another clone, which makes criss-cross histories."""
        if self.random.random() < 0.25:
            peer = self.random.choice([each for each in self.clones if each is not clone])
            self.take_in(clone, peer.repo, peer.knows, "merge")
        else:
            self.publish(clone, self.random.choice(["merge", "rebase"]))

    def publish(self, clone, way):
        self.take_in(clone, self.remote, self.pushed, way)
        clone.repo.git("push", "-q", "origin", "main")
        self.pushed = {kind: set(known) for kind, known in clone.knows.items()}

    def audit(self, clone):
        knows, repo, steps = clone.knows, clone.repo, clone.all_steps()
        logs = "".join(path.read_text("utf-8") for path in repo.path.rglob("*.yaml"))
        offered, status = {step.text for step in steps if not step.closed_on}, clone.project._state().status.text
        faults = {
            "records lost": {name for name in knows["records"] if f'"id": "{name}"' not in logs},
            "pitfalls lost": {text for text in knows["pitfalls"] if text not in status},
            "steps lost": knows["opened"] - knows["closed"] - offered,
            "closed steps back with no flag": (offered & knows["closed"]) - knows["excused"],
            "steps doubled": {text for text, count in Counter(step.text for step in steps).items() if count > 1},
        }
        assert not any(faults.values()), (repo.path, {name: found for name, found in faults.items() if found})

    def run(self, operations):
        for _ in range(operations):
            self.now += timedelta(minutes=self.random.randint(1, 180))
            clone = self.random.choice(self.clones)
            (action,) = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
            clone.knows["records"].update(filter(None, getattr(self, action)(clone)))
            clone.repo.commit(f"{action} by {clone.name} at {self.now}")
            self.counts[action] += 1
            if self.random.random() < 0.4:
                self.sync(clone)
        for clone in self.clones * 2:
            self.publish(clone, "merge")
        # A new clone has no cache, so it folds the logs from the start.
        states = [clone.state() for clone in (*self.clones, Clone(self, 99))]
        assert all(state == states[0] for state in states)
        del self.counts["texts"]
        flagged = sum(bool(step.closed_on) for step in self.clones[0].steps())
        return dict(self.counts, records=len(self.pushed["records"]), flagged=flagged)


class Forge(World):
    """Nobody writes on main. Each clone has a branch open most of the time, and a button merges them in any order."""

    def __init__(self, folder, seed, clones):
        super().__init__(folder, seed, clones, by_pull_request=True)
        self.button = Clone(self, 101)
        self.open = {}

    def begin(self, clone):
        self.counts["branch"] += 1
        self.open[clone] = f"{self.random.choice(THINGS)}/{clone.name}"
        clone.repo.git("checkout", "-qB", self.open[clone], "origin/main")
        clone.knows = {kind: set(known) for kind, known in self.button.knows.items()}

    def press(self, clone):
        name, repo = self.open.pop(clone), self.button.repo
        repo.git("fetch", "-q")
        repo.git("merge", self.random.choice(["--no-ff", "--squash"]), "--no-commit", f"origin/{name}")
        repo.commit(f"Merge {name} at {self.now}")
        repo.git("push", "-q", "origin", "main", f":{name}")
        clone.repo.git("checkout", "-q", "--detach")
        clone.repo.git("branch", "-qD", name)
        for kind, known in clone.knows.items():
            self.button.knows[kind] |= known
        self.audit(self.button)

    def audit(self, clone):
        """A step that another branch has finished is not offered, and is not lost."""
        knows, finished = clone.knows, (each.knows["closed"] for each in (*self.open, self.button))
        clone.knows = knows | {"opened": knows["opened"].difference(*finished)}
        super().audit(clone)
        clone.knows = knows

    def run(self, operations):
        for _ in range(operations):
            self.now += timedelta(minutes=self.random.randint(1, 180))
            clone = self.random.choice(self.clones)
            clone.repo.git("fetch", "-qp")
            if clone not in self.open:
                self.begin(clone)
            action = self.random.choice(["capture", "relay", "relay", "correct", "hand_off", "stream"])
            clone.knows["records"].update(filter(None, getattr(self, action)(clone)))
            clone.repo.commit(f"{action} by {clone.name} at {self.now}")
            clone.repo.git("push", "-q", "origin", "HEAD")
            self.counts[action] += 1
            self.audit(clone)
            if self.random.random() < 0.4:
                self.press(clone)
        for clone in list(self.open):
            self.press(clone)
        # The next branch's first write leaves nothing behind.
        last = self.clones[0]
        last.repo.git("fetch", "-qp")
        self.begin(last)
        last.project.capture(done=["Looked around"])
        self.audit(last)
        assert all(
            text in last.repo.read() for text in last.knows["pitfalls"] | last.knows["opened"] - last.knows["closed"]
        )
        assert len(list(last.repo.path.glob("handoffs/streams/*.md"))) == 1
        del self.counts["texts"]
        return dict(self.counts, records=len(last.knows["records"]))


def simulate(folder, seed, *, clones=8, operations=500, on_main=True):
    """How often each thing happened. An assertion fails as soon as a clone has lost something."""
    with mock.patch("shiftkit.base.records.os", urandom=random.Random(f"ids {seed}").randbytes):
        world = World(folder, seed, clones, by_pull_request=seed % 2 == 0) if on_main else Forge(folder, seed, clones)
        return world.run(operations)


if __name__ == "__main__":
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Simulation", f"GIT_{role}_EMAIL": "simulation@example.invalid"}
    os.environ |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "init.defaultBranch", "GIT_CONFIG_VALUE_0": "main"}
    # Git finds the merge driver there.
    os.environ["PATH"] = Repo.bin_folder + os.pathsep + os.environ["PATH"]
    for seed in sys.argv[1:] or ["1"]:
        scratch = Path(tempfile.mkdtemp(prefix="shiftkit-simulation-")).resolve()
        print(f"seed {seed}:", simulate(scratch, int(seed), on_main=int(seed) % 3 > 0), flush=True)
        shutil.rmtree(scratch)
