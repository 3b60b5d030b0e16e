"""The one list of checks. Each is a plain function from a survey to findings."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from shiftkit.base.errors import BadInput
from shiftkit.base.findings import Finding, Urgency
from shiftkit.shift.checks import history, integrity, losses, marks, news, notes
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace import obstacles
from shiftkit.workspace.streams import located

# The briefing has the checks of `open`, and `files` is `check FILE...`.
Occasion = Literal["open", "relay", "check", "files", "night"]
Check = Callable[[Survey], Iterable[Finding]]

_AUDITS: set[Occasion] = {"check", "night"}

# Equally urgent findings keep this order. The first checks read the logs, while `git status` is still running.
CHECKS: dict[Check, set[Occasion]] = {
    lambda survey: survey.state.settings.findings(): _AUDITS,
    lambda survey: obstacles.missing_files(survey.state): {"open", *_AUDITS},
    news.probes: {"open", "relay"},
    notes.contradictions: {"open", "relay", *_AUDITS},
    notes.doubtful_facts: {"open"},
    notes.unapproved_notes: {"open", *_AUDITS},
    marks.at_relay: {"relay"},
    notes.returned_steps: {"open", "relay"},
    notes.steps_in_a_circle: {"open", "relay", "check"},
    history.unreadable_git: {"open", "files", *_AUDITS},
    integrity.conflicts: {"open", *_AUDITS},
    lambda survey: obstacles.newer_logs(survey.state): {"open", *_AUDITS},
    integrity.damaged_records: {"open", *_AUDITS},
    losses.writes_taken_away: {"open", "check"},
    losses.vanished_notes: {"open", "relay", "check"},
    integrity.new_orphans: {"open"},
    integrity.orphans: _AUDITS,
    lambda survey: obstacles.shared_state(survey.state): {"open"},
    lambda survey: obstacles.unbooked_work(survey.state): {"open"},
    news.interruption: {"open"},
    news.drift: {"open"},
    marks.in_brief: {"open"},
    marks.in_full: {"files", *_AUDITS},
    marks.unknown: {"open", "files", *_AUDITS},
    notes.overgrown_status: _AUDITS,
    notes.redactions_undone: _AUDITS,
    notes.stale_figures: _AUDITS,
    integrity.credential_in_status: {"relay", *_AUDITS},
    integrity.credentials_elsewhere: _AUDITS,
    integrity.dangling_references: _AUDITS,
    integrity.unclear_mentions: _AUDITS,
    integrity.changed_packages: _AUDITS,
    integrity.merge_attributes: _AUDITS,
    history.rewritten_records: _AUDITS,
    history.packages_left_out: {"check"},
    lambda survey: (each for feature in survey.state.features() for each in feature.findings(survey.state)): {"open"},
    lambda survey: (each for feature in survey.state.features() for each in feature.audit(survey.state)): _AUDITS,
}


def findings(survey: Survey, occasion: Occasion) -> list[Finding]:
    """Worst first. Runs no probe."""
    return sorted(_run(survey, occasion), key=lambda finding: finding.urgency)


def _run(survey: Survey, occasion: Occasion) -> Iterator[Finding]:
    """A file that cannot be read stops a daily command. To an audit it is one more finding."""
    for check in (check for check, occasions in CHECKS.items() if occasion in occasions):
        try:
            for finding in check(survey):
                yield finding._replace(place=finding.place and located(survey.state, finding.place))
        except BadInput as error:
            if occasion not in _AUDITS:
                raise
            yield Finding(error.code, Urgency.DAMAGE, error.reason, error.place)
