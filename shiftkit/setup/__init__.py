"""Wire shiftkit into the agent shells, and take it out again."""
