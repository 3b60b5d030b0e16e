"""Every type that `Project` can hand back. `shiftkit` exports these names, and loads this module on first use."""

from shiftkit.base.errors import Place, Problem
from shiftkit.base.findings import Urgency
from shiftkit.base.messages import Language
from shiftkit.checks.audit import CheckResult
from shiftkit.drift.changes import Commit, Drift
from shiftkit.facts.api import FactChange, Facts
from shiftkit.facts.doubt import Fact
from shiftkit.folds.shifts import LastRelay
from shiftkit.handoffs.api import Handoffs
from shiftkit.handoffs.inbox import Inbox, InboxEntry
from shiftkit.handoffs.results import ExpiredHandoffs, HandoffStep
from shiftkit.items.steps import Step
from shiftkit.lookup.search import SearchHit, SearchResult
from shiftkit.lookup.timeline import Timeline, TimelineEvent
from shiftkit.merge.resolve import ResolveResult
from shiftkit.night.adoption import NightSettlement
from shiftkit.night.api import Night
from shiftkit.night.conversation import NightTurn
from shiftkit.night.history import AgendaItem, NightRound
from shiftkit.night.limits import NightLimits
from shiftkit.night.planning import NightPlan
from shiftkit.night.report import NightReport
from shiftkit.owner.decisions.api import Answer, Asked, Decided, Decisions
from shiftkit.owner.decisions.card import CardQuestion, DecisionCard
from shiftkit.owner.decisions.layout import QuestionOption
from shiftkit.owner.review.api import Reviewed, Reviews
from shiftkit.owner.review.gate import ReviewGate
from shiftkit.owner.review.requesting import ReviewRequest
from shiftkit.owner.rules.api import Rules
from shiftkit.owner.rules.standing import Rule
from shiftkit.owner.spend.api import SpendAuthorization, Spending
from shiftkit.owner.spend.statement import SpendAttempt, SpendStatement
from shiftkit.owner.tiers.api import Delegation, TierModel, Tiers
from shiftkit.probes.results import ProbeResult
from shiftkit.setup.results import SetupChange, SetupResult
from shiftkit.shift.capture import Capture
from shiftkit.shift.initialising import InitResult
from shiftkit.shift.opening import Briefing, Report
from shiftkit.shift.relay import Relay
from shiftkit.shift.tidy import TidyResult
from shiftkit.workspace.feature import Notice
from shiftkit.workspace.feature import Shown as ShownRecord
from shiftkit.worktrees.interrupted import Interrupted
from shiftkit.worktrees.overview import Worktree, WorktreeOverview

__all__ = [
    "AgendaItem",
    "Answer",
    "Asked",
    "Briefing",
    "Capture",
    "CardQuestion",
    "CheckResult",
    "Commit",
    "Decided",
    "DecisionCard",
    "Decisions",
    "Delegation",
    "Drift",
    "ExpiredHandoffs",
    "Fact",
    "FactChange",
    "Facts",
    "HandoffStep",
    "Handoffs",
    "Inbox",
    "InboxEntry",
    "InitResult",
    "Interrupted",
    "Language",
    "LastRelay",
    "Night",
    "NightLimits",
    "NightPlan",
    "NightReport",
    "NightRound",
    "NightSettlement",
    "NightTurn",
    "Notice",
    "Place",
    "ProbeResult",
    "Problem",
    "QuestionOption",
    "Relay",
    "Report",
    "ResolveResult",
    "ReviewGate",
    "ReviewRequest",
    "Reviewed",
    "Reviews",
    "Rule",
    "Rules",
    "SearchHit",
    "SearchResult",
    "SetupChange",
    "SetupResult",
    "ShownRecord",
    "SpendAttempt",
    "SpendAuthorization",
    "SpendStatement",
    "Spending",
    "Step",
    "TidyResult",
    "TierModel",
    "Tiers",
    "Timeline",
    "TimelineEvent",
    "Urgency",
    "Worktree",
    "WorktreeOverview",
]
