"""The owner's controls: decisions, rules, independent review, paid actions and model tiers."""
