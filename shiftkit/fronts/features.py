"""Which ideas a project uses. One that it does not use is never imported, and prints nothing."""

from shiftkit.base.records import family_of
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.state import State


def in_use(state: State) -> list[Feature]:
    """A feature owns the record kinds that start with its name, such as `spend.reserve`."""
    kinds, anywhere = state.facts.families() | state.trail.families(), state.known.families()
    features: list[Feature] = []
    if state.status.streams:
        from shiftkit.notes.streams import StreamFeature

        features.append(StreamFeature())
    if "handoff" in anywhere:
        from shiftkit.team.handoffs.feature import HandoffFeature

        features.append(HandoffFeature())
    if "question" in anywhere or state.status.items("decisions"):
        from shiftkit.team.decisions.feature import DecisionFeature

        features.append(DecisionFeature())
    if "rule" in kinds:
        from shiftkit.team.rules.standing import RuleFeature

        features.append(RuleFeature())
    if "review" in kinds:
        from shiftkit.team.review.gate import ReviewFeature

        features.append(ReviewFeature())
    if "spend" in kinds or "spend" in map(family_of, state.stored.side_log.records):
        from shiftkit.team.spend.statement import SpendFeature

        features.append(SpendFeature())
    if "pipeline" in state.settings.names():
        from shiftkit.team.pipeline.starting import PipelineFeature

        features.append(PipelineFeature())
    if "night" in kinds or state.local.names("night"):
        from shiftkit.night.feature import NightFeature

        features.append(NightFeature())
    if state.known.sources:
        from shiftkit.shift.parallel import ParallelFeature

        features.append(ParallelFeature())
    # Only a write needs it. It counts what the others leave, so it comes last.
    if state.locked:
        from shiftkit.shift.render.glance import GlanceFeature

        features.append(GlanceFeature())
    return features
