"""Pure folds from records to state: one answer, whatever the order of the lines."""
