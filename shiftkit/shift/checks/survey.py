"""What the checks look at, and what the report and the briefing are made from."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from shiftkit.base.records import Record
from shiftkit.base.secrets import find_credential
from shiftkit.base.terms import mentions
from shiftkit.base.unchanged import WhileUnchanged
from shiftkit.evidence.drift.changes import Drift, find_drift
from shiftkit.evidence.model import Mark, Marks, is_within
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.evidence.review import BUDGET, OCCASIONAL, PATIENCE, review
from shiftkit.notes.facts.doubt import Fact, assess
from shiftkit.notes.facts.typed import typed_lines
from shiftkit.notes.steps import Steps, open_steps
from shiftkit.shift.checks.stale import Notebook, Stale, as_stale, notebook
from shiftkit.shift.interrupted import Interrupted, find_interrupted
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.folds.facts import RECENT_FACTS, Statement
from shiftkit.workspace.folds.shifts import LastRelay, as_last_relay
from shiftkit.workspace.state import State

_MOST_RANKED = 1000
_PACKAGES_AT_ONCE = 100


class Survey:
    """Each part is worked out when it is first needed, and once.

    `probes` is None for a caller that runs none. `base` is the commit that the logs are compared with, if not HEAD;
    with it, only what changed since counts as a mark. `only` names the files whose notes are reviewed, in place of
    the project's own. A `patient` review searches for instruction files, and takes the time that it needs.
    """

    def __init__(
        self,
        state: State,
        probes: Sequence[ProbeResult] | None = None,
        *,
        all_facts: bool = False,
        base: str | None = None,
        only: Sequence[str] = (),
        patient: bool = False,
    ) -> None:
        self.state = state
        self.contents = Contents(state)
        self.probes = tuple(probes or ())
        self.has_probes = probes is not None
        self.base = base
        self.only = only
        self._patient = patient
        self._all_facts = all_facts

    @cached_property
    def steps(self) -> Steps:
        return open_steps(self.state)

    @cached_property
    def relays(self) -> tuple[LastRelay, ...]:
        return tuple(map(as_last_relay, self.state.last_relays()))

    @cached_property
    def facts(self) -> list[Fact]:
        """Those that hold now, oldest first."""
        return [fact for fact in assess(self.state, self.notebook.facts, self.review.marks) if fact.holds]

    @cached_property
    def statements(self) -> dict[str, Statement]:
        return self.state.all_statements() if self._all_facts else self.state.statements

    @cached_property
    def notebook(self) -> Notebook:
        return notebook(self.state, self.statements, self.only, patient=self._patient)

    @cached_property
    def review(self) -> Marks:
        book, budget = self.notebook, PATIENCE if self._patient else BUDGET
        daily = [note for note in book.notes if note.file not in book.occasional]
        found = review(self.state, daily, self.probes, budget=budget)
        if others := [note for note in book.notes if note.file in book.occasional]:
            more = review(self.state, others, budget=budget, memo=OCCASIONAL)
            found = found._replace(marks=found.marks + more.marks, unknown=found.unknown + more.unknown)
        # Editing a fact's line settles its mark, even before a write has recorded the correction.
        shown = any(mark.note.key in self.notebook.shown for mark in found.marks)
        edited = {typed.corrects.id for typed in typed_lines(self.state) if typed.corrects} if shown else set()
        standing = [mark for mark in found.marks if mark.note.key not in edited or mark.grade == "lapsed"]
        return found._replace(marks=standing, unknown=[*self.notebook.unread, *found.unknown])

    @cached_property
    def marked(self) -> dict[Stale, list[Mark]]:
        marks = self.review.marks
        return as_stale(self.state, self.notebook, self._caused_since(self.base, marks) if self.base else marks)

    def _caused_since(self, base: str, marks: list[Mark]) -> list[Mark]:
        """A mark that names no commit goes by the files that show it."""
        git, tree = self.state.git, self.state.tree
        commits = set(git.commits_since(base))
        changed = {
            *(git.differences(git.merge_base(base, "HEAD") or base, "HEAD") or ()),
            *(tree.changed if tree else ()),
        }

        def is_caused(mark: Mark) -> bool:
            if mark.commit:
                return mark.commit in commits
            return any(is_within(path, place) for place in mark.paths for path in changed)

        return list(filter(is_caused, marks))

    @property
    def stale(self) -> tuple[Stale, ...]:
        return tuple(self.marked)

    @cached_property
    def clean_packages(self) -> set[str]:
        """Those that are known to be as their records say, and to hold no credential."""

        state = self.state
        named: dict[str | None, list[Record]] = {}
        for _, _, record in (*state.facts.parsed.entries, *state.trail.parsed.entries):
            if "package" in record:
                named.setdefault(state.package_of(record), []).append(record)
        known = WhileUnchanged(state.home, state.cache, "packages")
        questions = {
            name: f"{name} {[(record.get('digest'), record.get('words')) for record in named.get(name, ())]}"
            for name in state.package_files()
        }
        clean = {name for name, question in questions.items() if known.get(name, question)}
        unread = state.package_texts(questions.keys() - clean)
        while texts := dict(islice(unread, _PACKAGES_AT_ONCE)):
            # The checks themselves find which one it is.
            for name in () if find_credential("\n".join(texts.values())) else texts:
                if all(state.is_as_written(record, texts[name]) for record in named.get(name, ())):
                    known.put(questions[name], "clean")
                    clean.add(name)
        known.save()
        return clean

    @property
    def older_facts(self) -> int:
        """How many more hold, and were not read."""
        return 0 if self._all_facts else self.state.older_facts

    @cached_property
    def drift(self) -> Drift:
        """The changed files that a standing note or a recent fact names lead the list."""
        drift, status = find_drift(self.state, self.contents), self.state.status
        if not drift.files[1:]:
            return drift
        done = {number for item in status.outline.items if item.done for number in range(item.start, item.text_end)}
        done |= {number for item in status.items("progress") for number in range(item.start, item.end)}
        notes = [line for number, line in enumerate(status.lines) if number not in done]
        notes += [" ".join((f.text, *f.evidence, *f.watch)).replace("#", " ") for f in self.facts[-RECENT_FACTS:]]
        text = "\n".join(notes)
        first = [path for path in drift.files[:_MOST_RANKED] if mentions(text, path)]
        return drift._replace(files=tuple(dict.fromkeys([*first, *drift.files])))

    @cached_property
    def interrupted(self) -> Interrupted | None:
        return find_interrupted(self.state, self.contents, self.drift)
