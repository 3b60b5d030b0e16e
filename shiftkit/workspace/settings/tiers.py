"""The model and effort that a tier stands for in each shell."""

from shiftkit.workspace.settings.file import Settings
from shiftkit.workspace.settings.schema import TIER_EFFORT, TIER_MODEL

_DEFAULTS = {
    "light": {"claude": ("haiku", "low")},
    "standard": {"claude": ("sonnet", "medium")},
    "complex": {"claude": ("sonnet", "high")},
    "design": {"claude": ("opus", "medium")},
    "deep": {"claude": ("opus", "high")},
}


def tier_models(settings: Settings, tier: str) -> dict[str, tuple[str, str]]:
    """Either may be empty. A default effort belongs to the default model, so it goes when the user names another."""
    models = dict(_DEFAULTS.get(tier, {}))
    for shell in settings.names("tiers", tier):
        model, effort = settings[TIER_MODEL.of(tier, shell)], settings[TIER_EFFORT.of(tier, shell)]
        usual_model, usual_effort = models.get(shell, ("", ""))
        models[shell] = (model, effort) if model else (usual_model, effort or usual_effort)
    return models
