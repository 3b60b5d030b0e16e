"""Which ideas a project uses. One that it does not use is never imported, and prints nothing."""

from shiftkit.workspace.feature import Feature
from shiftkit.workspace.workspace import Workspace


def in_use(ws: Workspace) -> list[Feature]:
    """A feature owns the record kinds that start with its name, such as `spend.reserve`."""
    kinds = {record["kind"].partition(".")[0] for log in (ws.facts, ws.trail) for record in log.records}
    nearby = {record["kind"].partition(".")[0] for sibling in ws.siblings for record in sibling.trail.records}
    features: list[Feature] = []
    if "handoff" in kinds | nearby:
        from shiftkit.handoffs.feature import HandoffFeature

        features.append(HandoffFeature())
    if "question" in kinds | nearby or ws.status.items("decisions"):
        from shiftkit.owner.decisions.feature import DecisionFeature

        features.append(DecisionFeature())
    if "rule" in kinds:
        from shiftkit.owner.rules.feature import RuleFeature

        features.append(RuleFeature())
    if "review" in kinds:
        from shiftkit.owner.review.feature import ReviewFeature

        features.append(ReviewFeature())
    if "spend" in kinds or ws.local.names("spend"):
        from shiftkit.owner.spend.feature import SpendFeature

        features.append(SpendFeature())
    if "night" in kinds or ws.local.names("night"):
        from shiftkit.night.feature import NightFeature

        features.append(NightFeature())
    if ws.siblings or (not ws.locked and ws.tree and ws.tree.behind):
        from shiftkit.worktrees.feature import ParallelFeature

        features.append(ParallelFeature())
    return features
