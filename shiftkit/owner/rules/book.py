"""The old name of `standing`."""

from shiftkit.owner.rules.standing import Rule, describe, fold_rules  # noqa: F401
